"""archproof index."""

import os
from argparse import ArgumentParser, Namespace

from archproof.cli.commands import PASSED
from archproof.cli.local import perform
from archproof.cli.terminal import print_json, print_lines
from archproof.ingest.clones import is_url
from archproof.model.text import counted


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="PATH_OR_URL")
    add(
        "--repo-id",
        metavar="ID",
        help="default: owner/name from its origin, else its folder's name",
    )
    add("--ref", help="the branch, tag or commit to index (default: HEAD)")
    add("--wait", action="store_true", help="wait until it is indexed, as the embedded store does")
    add("--format", choices=["text", "json"], default="text")


def run(arguments: Namespace) -> int:
    url = arguments.source if is_url(arguments.source) else None
    repo = {
        "repo_id": arguments.repo_id,
        "root": None if url else os.path.abspath(arguments.source),
        "ref": {"kind": "branch", "branch": arguments.ref} if arguments.ref else None,
    }
    answer = perform("index_repo", {"repo": repo, "url": url, "wait": arguments.wait}, remote=True)
    if arguments.format == "json":
        print_json(answer)
    elif "commit" in answer:
        counts = f"{counted(answer['files'], 'file')}, {counted(answer['facts'], 'fact')}"
        print_lines([[f"Indexed {answer['repo_id']} at {answer['commit'][:12]}: {counts}."]])
    else:
        print_lines(
            [[f"Registered {answer['repo_id']}. It has no commit, so it is read from disk."]]
        )
    return PASSED
