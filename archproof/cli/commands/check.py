"""archproof check. It starts the scan of the files on another core before it imports the engine."""

import os
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from importlib import import_module
from itertools import takewhile
from pathlib import Path

from archproof.cli.lifetime import process, short_lived
from archproof.engine.roots import project_root
from archproof.source.ahead import comparing_ahead, early_scans, scanning_ahead
from archproof.source.version import digesting_ahead

_LIKELY_NEEDED = (
    "archproof.languages.syntax",
    "archproof.extract.endpoints.frameworks",
    "archproof.extract.endpoints.analyser",
    "archproof.languages.ir",
    "archproof.extract.endpoints.evaluation.values",
    "archproof.extract.endpoints.evaluation.interpreter",
    "archproof.extract.endpoints.evaluation.exploration",
    "archproof.extract.endpoints.running",
    "archproof.extract.endpoints.frameworks.basics",
    "archproof.languages.lowering",
)


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "path", nargs="?", metavar="PATH", help="a folder of the project (default: the current one)"
    )
    add("--spec", metavar="FILE", help="the spec (default: the nearest architecture.ag)")
    change = parser.add_mutually_exclusive_group().add_argument
    change("--diff", metavar="REF", help="report only what is new since the merge base with REF")
    change("--staged", action="store_true", help="report only what the index adds to HEAD")
    add("--locked", action="store_true", help="take the spec, waivers and baseline from the base")
    add(
        "--accept-exceptions",
        action="store_true",
        help="let the change's own spec, waivers and baseline excuse the violations that it adds",
    )
    add("--strict", action="store_true", help="probable facts block, and a gap is exit status 2")
    formats = ["text", "json", "sarif", "github", "gitlab", "markdown"]
    add("--format", choices=formats, default="text")
    add("-v", "--verbose", action="store_true", help="cut no list short")


def run(arguments: Namespace) -> int:
    root = _likely_root(arguments)
    with short_lived(), ExitStack() as ahead:
        if not process.is_daemon:  # A daemon has both already.
            ahead.enter_context(scanning_ahead(root))
            ahead.enter_context(digesting_ahead())
        ahead.enter_context(comparing_ahead(root))
        from archproof.cli.checking import run_check

        # Listing a large tree takes a while, and its check most likely needs these too.
        for module in takewhile(lambda _: early_scans.is_at_work(), _LIKELY_NEEDED):
            import_module(module)
        return run_check(arguments)


def _likely_root(arguments: Namespace) -> Path | None:
    """Guesses the working tree that will be read. The check itself reports a bad path."""
    if arguments.staged:
        return None
    try:
        start = Path(os.path.realpath(arguments.path or "."))
        return start if arguments.spec and arguments.path else project_root(start)
    except (OSError, ValueError):
        return None
