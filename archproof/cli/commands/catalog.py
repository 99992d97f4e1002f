"""archproof catalog."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from archproof.cli.commands import FAILED, PASSED, VIOLATED
from archproof.cli.local import local_context
from archproof.cli.systems import add_system_arguments, system_fields
from archproof.cli.terminal import Line, print_json, print_lines
from archproof.engine.retrying import retried_if_outdated
from archproof.model.text import counted
from archproof.operations.catalog import CatalogResponse, compare_catalog
from archproof.operations.registry import parse_request
from archproof.operations.wire.map_targets import SystemRequest
from archproof.operations.wire.maps import MapLine

_HEADINGS = {
    "not_found": "Declared, and not found in the code",
    "not_declared": "Found in the code, and not declared",
    "no_entry": "Services with no entry",
    "no_service": "Entries with no service",
}


def configure(parser: ArgumentParser) -> None:
    add_system_arguments(parser)
    add = parser.add_argument
    add("--strict", action="store_true", help="what could not be told is exit status 2")
    add("--format", choices=["text", "json"], default="text")


def run(arguments: Namespace) -> int:
    request = parse_request(SystemRequest, json.dumps(system_fields(arguments)))
    with local_context() as context:
        answer = retried_if_outdated(compare_catalog)(request, context)
    if arguments.format == "json":
        print_json(answer.as_json())
    else:
        print_lines(_lines(answer, names_repository=arguments.indexed or len(arguments.paths) > 1))
    if answer.differences:
        return VIOLATED
    return FAILED if answer.unread or (arguments.strict and answer.undecided) else PASSED


def _lines(answer: CatalogResponse, names_repository: bool) -> Iterator[Line]:
    def at(line: MapLine) -> tuple[str, str]:
        return f"  {line.place(names_repository)}: ", "dim"

    for kind, heading in _HEADINGS.items():
        if differences := [d for d in answer.differences if d.kind == kind]:
            yield [(f"{heading} ({len(differences):,})", "bold red")]
            for difference in differences:
                yield [at(difference.place), difference.message]
            yield []
    if answer.undecided:
        yield [(f"Could not tell ({len(answer.undecided):,})", "yellow")]
        for difference in answer.undecided:
            yield [at(difference.place), difference.message]
            yield [(f"    But {difference.doubt}", "dim")]
        yield []
    for line in answer.unread:
        yield [at(line), line.text]
    total = (
        counted(len(answer.differences), "difference") if answer.differences else "No difference"
    )
    scope = f"{counted(answer.entities, 'entity', 'entities')} of the catalog"
    rest = f", and {len(answer.undecided):,} more could not be told" if answer.undecided else ""
    unread = " Some of the catalog was not read." if answer.unread else ""
    yield [(f"{total} between the code and {scope}{rest}.{unread}", "bold")]
