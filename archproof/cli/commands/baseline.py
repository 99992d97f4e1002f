"""archproof baseline."""

from argparse import ArgumentParser, Namespace

from archproof.cli.commands import PASSED
from archproof.cli.local import perform
from archproof.cli.terminal import print_json, print_lines
from archproof.model.text import counted

_ACTIONS = {
    "prune": "only drop what has been fixed",
    "list": "list the baselines",
    "delete": "delete the baseline",
}


def configure(parser: ArgumentParser) -> None:
    add, one_of = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    for action, summary in _ACTIONS.items():
        one_of(f"--{action}", dest="action", action="store_const", const=action, help=summary)
    add("--name", help="keep it under this name for list_drift; checks do not apply it")
    add("--ref", help="record this commit's violations, not the working tree's")
    add("--strict", action="store_true", help="record probable violations too")
    add("--format", choices=["text", "json"], default="text")


def run(arguments: Namespace) -> int:
    repo = {"ref": {"kind": "commit", "commit": arguments.ref}} if arguments.ref else None
    request = {"action": arguments.action, "name": arguments.name, "strict": arguments.strict}
    answer = perform("manage_baseline", {**request, "repo": repo})
    if arguments.format == "json":
        print_json(answer)
        return PASSED
    lines = [
        f"{baseline['file']}: {counted(baseline['violations'], 'violation')},"
        f" {counted(baseline['edges'], 'offending dependency', 'offending dependencies')}"
        for baseline in answer["baselines"]
    ]
    is_new = arguments.action is None and arguments.name is None
    if is_new and answer["baselines"][0]["held_in"] == "file":
        lines.append("Commit it. From now on, checks fail only on what it does not cover.")
    nothing = (
        "The baseline is deleted." if arguments.action == "delete" else "There is no baseline."
    )
    print_lines([line] for line in lines or [nothing])
    return PASSED
