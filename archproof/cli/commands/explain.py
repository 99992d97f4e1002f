"""archproof explain."""

from argparse import ArgumentParser, Namespace

from archproof.cli.commands import PASSED
from archproof.cli.local import perform
from archproof.cli.terminal import Line, print_json, print_lines


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("violation_id", metavar="VIOLATION_ID", help="from a check; it may be cut at a colon")
    add("--strict", action="store_true", help="the violation was found by a strict check")
    add("--format", choices=["text", "json"], default="text")


def run(arguments: Namespace) -> int:
    request = {"violation_id": arguments.violation_id, "options": {"strict": arguments.strict}}
    answer = perform("explain_violation", request)
    if arguments.format == "json":
        print_json(answer)
        return PASSED
    lines: list[Line] = [
        [(answer["summary"], "bold")],
        [],
        [("Rule   ", "cyan"), answer["rule"], (f"  {answer['rule_location']}", "dim")],
        *([[("Why    ", "cyan"), answer["because"]]] if "because" in answer else []),
        *_labelled("Code", answer["evidence"]),
        [("Fix    ", "green"), answer["suggested_fix"]],
        *_labelled("Files", answer["likely_fix_area"]),
    ]
    if answer["requires_architecture_approval"]:
        lines += [[], [("No change to code alone will do: this needs an architect.", "yellow")]]
    print_lines(lines)
    return PASSED


def _labelled(label: str, items: list[str]) -> list[Line]:
    return [[(f"{'' if index else label:<7}", "cyan"), item] for index, item in enumerate(items)]
