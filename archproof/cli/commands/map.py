"""archproof map."""

import io
import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Literal

from archproof.cli.commands import PASSED
from archproof.cli.local import local_context
from archproof.cli.map_summary import MapSummary
from archproof.cli.systems import add_system_arguments, system_fields
from archproof.cli.terminal import print_json, print_lines
from archproof.operations.system_map import MapRequest, system_map
from archproof.operations.wire.maps import MapResponse
from archproof.source.writing import writing

_PICTURES: tuple[Literal["mermaid", "dot", "svg"], ...] = ("mermaid", "dot", "svg")
_EXPORTS: tuple[Literal["backstage", "structurizr", "calm"], ...] = (
    "backstage",
    "structurizr",
    "calm",
)
_BY_SUFFIX = {
    ".svg": "svg",
    ".html": "html",
    ".json": "json",
    ".mmd": "mermaid",
    ".dot": "dot",
    ".dsl": "structurizr",
}


def configure(parser: ArgumentParser) -> None:
    add_system_arguments(parser)
    add = parser.add_argument
    formats = ["text", "json", *_PICTURES, "html", *_EXPORTS]
    add("--format", choices=formats, help="default: by FILE's suffix, or text")
    add("-o", "--output", metavar="FILE", type=Path, help="default: standard output")
    add("--platform", action="store_true", help="also show discovery, configuration and monitoring")
    add("-v", "--verbose", action="store_true", help="give every line of evidence, and every gap")


def run(arguments: Namespace) -> int:
    output: Path | None = arguments.output
    form = arguments.format or _BY_SUFFIX.get(output.suffix.lower() if output else "", "text")
    request = MapRequest(
        **system_fields(arguments),
        export=next((name for name in _EXPORTS if name == form), None),
        picture=next((name for name in _PICTURES if name == form), None),
        platform=arguments.platform,
        evidence_limit=10_000 if arguments.verbose else 30,
    )
    with local_context() as context:
        answer = system_map(request, context)
    if output is not None:
        with writing(output):
            output.write_bytes(_document(answer, form, arguments).encode())
    elif form == "text":
        print_lines(MapSummary(answer, arguments.platform, arguments.verbose).lines())
    elif form == "json":
        print_json(answer.as_json())
    else:
        sys.stdout.buffer.write(_document(answer, form, arguments).encode())
    return PASSED


def _document(answer: MapResponse, form: str, arguments: Namespace) -> str:
    if form == "html":
        from archproof.api.pages.map_page import map_page

        return map_page(answer, arguments.platform)
    if form == "text":
        text = io.StringIO()
        print_lines(MapSummary(answer, arguments.platform, arguments.verbose).lines(), text)
        return text.getvalue()
    if form == "json":
        return json.dumps(answer.as_json(), indent=2) + "\n"
    return answer.picture or answer.export or ""
