"""archproof import."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from archproof.cli.commands import PASSED
from archproof.cli.terminal import print_lines
from archproof.formats.openapi import read_openapi
from archproof.formats.proto import read_proto
from archproof.links.importing import Written, from_openapi, from_proto
from archproof.model.errors import ArchproofError
from archproof.model.text import printable
from archproof.source.checkout import read_file
from archproof.source.writing import writing


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("kind", choices=["openapi", "proto"])
    add("file", metavar="FILE", help="OpenAPI 2 or 3 in YAML or JSON, or a .proto file")
    add("--name", help="the contract's name; by default the title, or each service's name")
    add("--base-path", metavar="PATH", help="OpenAPI: in place of the first server's path")
    add("-o", "--output", "--out", metavar="FILE", help="write this file, not standard output")
    add("--force", action="store_true", help="replace the output file if it exists")


def run(arguments: Namespace) -> int:
    written = _imported(arguments)
    source = printable(Path(arguments.file).name)
    text = f"// Written by `archproof import {arguments.kind}` from {source}\n\n{written.text}"
    if arguments.output is None:
        sys.stdout.write(text)
    else:
        _write(arguments.output, text, arguments.force)
        print_lines([[f'Wrote {arguments.output}. Add `import "…"` with its path to your spec.']])
    print_lines(([("left out: ", "yellow"), item] for item in written.left_out), sys.stderr)
    return PASSED


def _imported(arguments: Namespace) -> Written:
    path = arguments.file
    if arguments.kind == "proto" and arguments.base_path is not None:
        raise ArchproofError("invalid_request", "--base-path is for OpenAPI")
    if (content := read_file(Path(path), path)) is None:
        raise ArchproofError("unreadable_path", f"there is no file '{path}'")
    if arguments.kind == "proto":
        return from_proto(read_proto(path, content), arguments.name)
    document = read_openapi(path, content)
    written = from_openapi(document, Path(path).stem, arguments.name, arguments.base_path)
    outside = [
        f"{path}:{line}: whatever '{ref}' holds, since it is in another file"
        for line, ref in document.unread
    ]
    return written._replace(left_out=[*written.left_out, *outside])


def _write(path: str, text: str, force: bool) -> None:
    with writing(path):
        try:
            with open(path, "w" if force else "x", encoding="utf-8") as file:
                file.write(text)
        except FileExistsError:
            raise ArchproofError("write_failed", f"'{path}' exists; --force replaces it") from None
