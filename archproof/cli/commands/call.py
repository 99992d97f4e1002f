"""archproof call."""

import os
import sys
from argparse import ArgumentParser, Namespace

from archproof.cli.commands import FAILED, PASSED
from archproof.cli.local import local_host
from archproof.cli.terminal import print_json
from archproof.model.text import decode
from archproof.operations.registry import MAX_REQUEST_BYTES, find


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("operation", metavar="OPERATION", help="`archproof call manifest` describes them all")
    add("request", nargs="?", default="{}", metavar="JSON", help="the request, or - for stdin")


def run(arguments: Namespace) -> int:
    operation = find(arguments.operation)
    from_stdin = arguments.request == "-"
    raw = (
        sys.stdin.buffer.read(MAX_REQUEST_BYTES + 1)
        if from_stdin
        else os.fsencode(arguments.request)
    )
    # PowerShell pipes UTF-16, or UTF-8 with a byte-order mark.
    request = operation.parse(raw if len(raw) > MAX_REQUEST_BYTES else decode(raw))
    with local_host() as host:
        answer = operation.run(request, host).as_json()
    print_json(answer)
    return FAILED if "error" in answer else PASSED
