"""archproof doctor."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from archproof.cli.commands import PASSED
from archproof.cli.local import perform
from archproof.cli.probes import ServiceStatus, probe_services
from archproof.cli.terminal import Line, print_json, print_lines
from archproof.model.errors import ArchproofError

_TITLES = {
    "file": "Files",
    "unowned": "Files in no component",
    "component": "Components with no file",
    "rule": "Rules that say less than they seem to",
    "gap": "Gaps that could hide a violation",
    "warning": "Warnings",
}
_SHOWN = 10


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="only say whose these files are, and why")
    add("--format", choices=["text", "json"], default="text")
    add("-v", "--verbose", action="store_true", help="cut no list short")


def run(arguments: Namespace) -> int:
    files = [os.path.abspath(f) if os.path.lexists(f) else f for f in arguments.files]
    services = [] if files else probe_services()
    if arguments.format == "text":
        print_lines(_services(services))
    try:
        answer = perform("diagnose", {"files": files or None})
    except ArchproofError as error:
        # On a server's machine there may be services to examine, and no repository.
        if error.code != "spec_not_found" or not services:
            raise
        answer = {"diagnoses": [{"topic": "warning", "subject": "spec", "cause": error.message}]}
    if arguments.format == "json":
        print_json({**answer, "services": [service._asdict() for service in services]})
    else:
        print_lines(_diagnoses(answer["diagnoses"], arguments.verbose))
    return PASSED


def _services(services: list[ServiceStatus]) -> Iterator[Line]:
    yield from [[("Services", "bold")]] if services else ()
    for service in services:
        state = (service.problem, "red") if service.problem else ("answers", "green")
        yield ["  ", (f"{service.name} at {service.address}", "cyan"), ": ", state]
        yield from _fix(service.fix)
    yield from [[]] if services else ()


def _fix(text: str | None) -> list[Line]:
    return [[("    Fix: ", "green"), text]] if text else []


def _diagnoses(diagnoses: list[dict[str, Any]], verbose: bool) -> Iterator[Line]:
    for topic, title in _TITLES.items():
        on_topic = [diagnosis for diagnosis in diagnoses if diagnosis["topic"] == topic]
        if not on_topic:
            continue
        yield [(title, "bold")]
        shown = on_topic if verbose or topic == "file" else on_topic[:_SHOWN]
        for diagnosis in shown:
            yield ["  ", (diagnosis["subject"], "cyan")]
            yield [f"    {diagnosis['cause']}"]
            yield from _fix(diagnosis.get("fix"))
        if len(on_topic) > len(shown):
            yield [(f"  ... and {len(on_topic) - len(shown):,} more; --verbose shows all.", "dim")]
        yield []
    if not diagnoses:
        yield [("Every code file has a component, and every rule met evidence.", "green")]
