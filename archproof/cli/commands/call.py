"""archproof call."""

import os
import sys
from argparse import ArgumentParser, Namespace

from archproof.cli.commands import FAILED, PASSED
from archproof.cli.local import answer_to
from archproof.cli.terminal import print_json
from archproof.operations.registry import MAX_REQUEST_BYTES, find


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("operation", metavar="OPERATION", help="`archproof call manifest` describes them all")
    add("request", nargs="?", default="{}", metavar="JSON", help="the request, or - for stdin")


def run(arguments: Namespace) -> int:
    find(arguments.operation)  # before waiting for a request on stdin
    body = os.fsencode(arguments.request)
    if arguments.request == "-":
        body = sys.stdin.buffer.read(MAX_REQUEST_BYTES + 1)
    answer = answer_to(arguments.operation, body, remote=True)
    print_json(answer)
    return FAILED if "error" in answer else PASSED
