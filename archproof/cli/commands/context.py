"""archproof context."""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from archproof.cli.commands import PASSED
from archproof.cli.local import perform
from archproof.cli.terminal import print_lines
from archproof.engine.roots import project_root
from archproof.model.errors import ArchproofError
from archproof.onboarding.context import with_section
from archproof.source.writing import update


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--write",
        nargs="?",
        const="",
        metavar="FILE",
        help="add or refresh the section in FILE (default: AGENTS.md), in place of printing it",
    )


def run(arguments: Namespace) -> int:
    section: str = perform("agent_context", {})["markdown"]
    if arguments.write is None:
        sys.stdout.buffer.write(section.encode())
        return PASSED
    root = project_root(Path.cwd())
    named = Path(os.path.abspath(arguments.write or root / "AGENTS.md"))
    # AGENTS.md and CLAUDE.md are often one file, but a link must not lead a write elsewhere.
    real = Path(os.path.realpath(named))
    target = real if real.is_relative_to(root) else Path(os.path.realpath(named.parent), named.name)

    def refreshed(before: bytes | None) -> bytes:
        try:
            return with_section((before or b"").decode(), section, named.name).encode()
        except UnicodeDecodeError:
            raise ArchproofError("invalid_file", f"{named.name} is not UTF-8") from None

    update(target.parent, target.name, refreshed)
    print_lines([["Wrote the rules to ", (os.path.relpath(named), "bold"), "."]])
    return PASSED
