"""archproof graph."""

import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path

from archproof.cli.commands import PASSED
from archproof.cli.local import perform
from archproof.cli.terminal import print_lines
from archproof.source.writing import writing

_BY_SUFFIX = {".svg": "svg", ".dot": "dot", ".gv": "dot"}


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--format", choices=["mermaid", "dot", "svg"], help="default: by FILE's suffix, or mermaid")
    add("-o", "--output", metavar="FILE", type=Path, help="default: standard output")
    add("--focus", metavar="NAME", action="append", help="only this entity and its neighbours")
    add("--fold", action=BooleanOptionalAction, help="draw each family as one node")


def run(arguments: Namespace) -> int:
    output: Path | None = arguments.output
    form = arguments.format or _BY_SUFFIX.get(output.suffix.lower() if output else "")
    answer = perform(
        "draw_graph", {"format": form, "focus": arguments.focus, "fold": arguments.fold}
    )
    if output is None:
        sys.stdout.buffer.write(answer["text"].encode())
    else:
        with writing(output):
            output.write_bytes(answer["text"].encode())
    print_lines(([("warning: ", "yellow"), w["message"]] for w in answer["warnings"]), sys.stderr)
    return PASSED
