"""archproof map."""

from argparse import ArgumentParser, Namespace

from archproof.cli.commands import PASSED
from archproof.cli.local import perform
from archproof.cli.terminal import print_json, print_lines


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", metavar="PATH", nargs="*", help="a repository; default: this one")
    add("--indexed", action="store_true", help="map all indexed repositories")
    add("--format", choices=["text", "json"], default="text")


def run(arguments: Namespace) -> int:
    answer = perform("system_map", {"roots": arguments.paths, "indexed": arguments.indexed})
    if arguments.format == "json":
        print_json(answer)
    else:
        names = {node["id"]: node["name"] for node in answer["nodes"]}
        print_lines(
            [f"{names[edge['from']]} → {names[edge['to']]} ({edge['kind']}, {edge['confidence']})"]
            for edge in answer["edges"]
        )
    return PASSED
