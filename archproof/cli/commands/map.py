"""archproof map."""

import io
import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from archproof.cli.commands import PASSED
from archproof.cli.drift_summary import DriftSummary
from archproof.cli.local import local_context
from archproof.cli.map_summary import MapSummary
from archproof.cli.systems import add_system_arguments, system_fields
from archproof.cli.terminal import Line, print_json, print_lines
from archproof.engine.retrying import retried_if_outdated
from archproof.model.errors import ArchproofError
from archproof.operations.registry import parse_request
from archproof.operations.system_map import MapRequest, system_map
from archproof.operations.wire.maps import MapResponse
from archproof.source.writing import writing

_PICTURES = ("mermaid", "dot", "svg")
_EXPORTS = ("backstage", "structurizr", "calm")
_BY_SUFFIX = {
    ".svg": "svg",
    ".html": "html",
    ".json": "json",
    ".mmd": "mermaid",
    ".dot": "dot",
    ".dsl": "structurizr",
    ".md": "markdown",
}


def configure(parser: ArgumentParser) -> None:
    add_system_arguments(parser)
    add = parser.add_argument
    add("--diff", metavar="REF", help="show what appeared or went since the merge base with REF")
    add("--since", metavar="DATE", help="the same for all that is indexed, from a date")
    add("--until", metavar="DATE", help="with --since; default: now")
    formats = ["text", "json", "markdown", *_PICTURES, "html", *_EXPORTS]
    add("--format", choices=formats, help="default: by FILE's suffix, or text")
    add("-o", "--output", metavar="FILE", type=Path, help="default: standard output")
    add("--platform", action="store_true", help="also show discovery, configuration and monitoring")
    add("-v", "--verbose", action="store_true", help="give every line of evidence, and every gap")


def run(arguments: Namespace) -> int:
    output: Path | None = arguments.output
    form = arguments.format or _BY_SUFFIX.get(output.suffix.lower() if output else "", "text")
    is_drift = arguments.diff is not None or arguments.since is not None
    if form == ("html" if is_drift else "markdown"):
        message = "drift is shown as text, json or markdown, and markdown needs --diff or --since"
        raise ArchproofError("invalid_request", message)
    fields = {
        **system_fields(arguments),
        **{name: getattr(arguments, name) for name in ("diff", "since", "until", "platform")},
        "picture": form if form in _PICTURES else None,
        "export": form if form in _EXPORTS else None,
        "evidence_limit": 10_000 if arguments.verbose else 30,
    }
    request = parse_request(MapRequest, json.dumps(fields))
    with local_context() as context:
        answer = retried_if_outdated(system_map)(request, context)
    if output is not None:
        with writing(output):
            output.write_bytes(_document(answer, form, arguments).encode())
    elif form == "text":
        print_lines(_lines(answer, arguments))
    elif form == "json":
        print_json(answer.as_json())
    else:
        sys.stdout.buffer.write(_document(answer, form, arguments).encode())
    return PASSED


def _lines(answer: MapResponse, arguments: Namespace) -> Iterator[Line]:
    if answer.drift is not None:
        return DriftSummary(answer, arguments.diff is not None).lines()
    return MapSummary(answer, arguments.platform, arguments.verbose).lines()


def _document(answer: MapResponse, form: str, arguments: Namespace) -> str:
    if form == "html":
        from archproof.api.pages.map_page import map_page

        return map_page(answer, arguments.platform)
    if form == "text":
        text = io.StringIO()
        print_lines(_lines(answer, arguments), text)
        return text.getvalue()
    if form == "markdown":
        return "\n".join(DriftSummary(answer, arguments.diff is not None).markdown()) + "\n"
    if form == "json":
        return json.dumps(answer.as_json(), indent=2) + "\n"
    return answer.picture or answer.export or ""
