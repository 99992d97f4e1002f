"""Parses the command line, runs one subcommand, and turns every failure into exit status 2."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from archproof import __version__
from archproof.cli.commands import COMMANDS, FAILED, INTERRUPTED
from archproof.cli.terminal import print_error, print_json
from archproof.model.errors import ArchproofError, did_you_mean, failure_json


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ArchproofError("invalid_request", f"{message}. See `{self.prog} --help`")


def main(words: Sequence[str]) -> int:
    try:
        return dispatch(words)
    except ArchproofError as error:
        failure = error
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return FAILED
    except Exception as error:
        if os.environ.get("ARCHPROOF_DEBUG"):
            raise
        advice = "Please report this bug; ARCHPROOF_DEBUG=1 shows where it happened"
        failure = ArchproofError("internal_error", f"{type(error).__name__}: {error}. {advice}")
    # The words are searched as text, since the failure may be that they could not be parsed.
    command_line = " ".join(words).replace("--format=", "--format ")
    if words[:1] == ["call"] or "--format json" in command_line:
        print_json(failure_json(failure))
    else:
        print_error(failure)
    return FAILED


def dispatch(words: Sequence[str]) -> int:
    """Runs the command, and raises if it fails."""
    listing = "".join(f"\n  {name:<11}{summary}" for name, summary in COMMANDS.items())
    name = words[0] if words else "--help"
    if name not in COMMANDS:
        parser = _Parser(
            prog="archproof",
            usage="archproof COMMAND [OPTIONS]",
            description=f"Checks that code obeys its declared architecture.\n\ncommands:{listing}",
            epilog="Exit status: 0 passed or answered, 1 violations found, 2 could not check.",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        parser.add_argument("--version", action="version", version=f"archproof {__version__}")
        if not words:
            parser.print_help(sys.stderr)
            return FAILED
        parser.parse_known_args([name])
        hint = did_you_mean(name, COMMANDS)
        parser.error(f"unknown command '{name}'" + (f" ({hint})" if hint else ""))
    command = import_module(f"archproof.cli.commands.{name}")
    # Each argument makes a formatter, and one without a width imports shutil to learn it.
    parser = _Parser(
        prog=f"archproof {name}",
        description=COMMANDS[name],
        allow_abbrev=False,
        formatter_class=lambda prog: argparse.HelpFormatter(prog, width=80),
    )
    command.configure(parser)
    parser.formatter_class = argparse.HelpFormatter
    status: int = command.run(parser.parse_args(words[1:]))
    return status
