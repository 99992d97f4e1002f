"""The arguments that choose the repositories of a system."""

from argparse import ArgumentParser, Namespace
from typing import Any

from archproof.model.errors import ArchproofError


def add_system_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", metavar="PATH", nargs="*", help="a repository of the system; default: this one")
    add("--indexed", action="store_true", help="take all that is indexed")


def system_fields(arguments: Namespace) -> dict[str, Any]:
    if arguments.indexed and arguments.paths:
        raise ArchproofError("invalid_request", "give either paths or --indexed, not both")
    return {"roots": arguments.paths, "indexed": arguments.indexed}
