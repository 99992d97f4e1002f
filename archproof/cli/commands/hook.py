"""archproof hook."""

import json
import sys
from argparse import ArgumentParser, Namespace

from archproof.cli.commands import PASSED
from archproof.cli.lifetime import process
from archproof.model.errors import ArchproofError
from archproof.onboarding.agents.known import AGENTS, edited_files


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("agent", choices=list(AGENTS), help="the one whose event is on stdin")


def run(arguments: Namespace) -> int:
    """The edit is made already, so the verdict goes to the model and not in the exit status."""
    agent = AGENTS[arguments.agent]
    try:
        event = json.loads(sys.stdin.buffer.read())
    except (ValueError, RecursionError):
        event = None
    if not isinstance(event, dict):
        raise ArchproofError("invalid_request", "expected a hook's event as JSON on standard input")
    message = ""
    if agent.has_edited(event):
        from archproof.cli.after_edits import not_checked, remarks_on

        try:
            files = list(edited_files(event.get("tool_input")))
            message = remarks_on(str(event.get("cwd") or "."), files)
        except Exception as error:  # Most agents hide a hook's failure from the model.
            if process.is_daemon:  # What it remembers could be the cause, so the caller retries.
                raise
            message = not_checked(f"{type(error).__name__}: {error}")
    print(json.dumps(agent.reply(message) if message else {}))
    return PASSED
