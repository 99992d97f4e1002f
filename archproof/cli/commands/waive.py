"""archproof waive."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from archproof.cli.commands import PASSED
from archproof.cli.local import perform
from archproof.cli.terminal import Line, print_json, print_lines
from archproof.model.errors import ArchproofError
from archproof.model.text import counted
from archproof.operations.wire.paging import MAX_LIMIT

_ACTIONS = {
    "list": "list the waivers",
    "renew": "give the waiver a new expiry",
    "revoke": "delete the waiver",
}


def configure(parser: ArgumentParser) -> None:
    add, one_of = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("id", nargs="?", metavar="ID", help="a violation's id, or a waiver's to renew or revoke")
    for action, summary in _ACTIONS.items():
        one_of(f"--{action}", dest="action", action="store_const", const=action, help=summary)
    add("--owner", help="who answers for the exception")
    add("--reason")
    add("--expires", "--expires-at", metavar="DATE", help="such as 2027-06-30")
    add("--strict", action="store_true", help="the violation was found by a strict check")
    add("--format", choices=["text", "json"], default="text")


def run(arguments: Namespace) -> int:
    needs = {
        None: ["id", "owner", "reason", "expires"],
        "renew": ["id", "expires"],
        "revoke": ["id"],
    }
    missing = [name for name in needs.get(arguments.action, ()) if not getattr(arguments, name)]
    if missing:
        words = ", ".join("an ID" if name == "id" else f"--{name}" for name in missing)
        raise ArchproofError("invalid_request", f"this needs {words}. See `archproof waive --help`")
    request = {
        "action": arguments.action,
        "waiver_id" if arguments.action else "violation_id": arguments.id,
        "owner": arguments.owner,
        "reason": arguments.reason,
        "expires_at": arguments.expires,
        "options": {"strict": arguments.strict},
        "limit": MAX_LIMIT,
    }
    answer = perform("manage_waiver", request)
    if arguments.format == "json":
        print_json(answer)
    else:
        lines = [line for waiver in answer["waivers"] for line in _describe(waiver)]
        print_lines(lines or [["There is no waiver."]])
    return PASSED


def _describe(waiver: dict[str, Any]) -> Iterator[Line]:
    status = waiver["status"] + (", matches no violation" if waiver.get("stale") else "")
    yield [
        (waiver["waiver_id"], "bold"),
        (f"  {status}", "green" if status == "active" else "yellow"),
    ]
    edges = counted(waiver["edges"], "dependency", "dependencies")
    yield [f"  {waiver['owner']}: {waiver['reason']} ({edges}, until {waiver['expires_at']})"]
