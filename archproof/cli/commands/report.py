"""archproof report."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from archproof.api.pages.report import report
from archproof.cli.commands import PASSED
from archproof.cli.local import local_context
from archproof.cli.terminal import print_lines
from archproof.source.writing import writing


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "-o",
        "--output",
        default="archproof-report.html",
        metavar="FILE",
        help="where to write it, or - for standard output (default: %(default)s)",
    )
    add("--repo-id", action="append", metavar="ID", help="review only this one; repeatable")


def run(arguments: Namespace) -> int:
    with local_context() as context:
        page = report(context, arguments.repo_id).encode()
    if arguments.output == "-":
        sys.stdout.buffer.write(page)
        return PASSED
    with writing(arguments.output):
        Path(arguments.output).write_bytes(page)
    print_lines([[f"Wrote {arguments.output}."]])
    return PASSED
