"""Holds archproof's HTTP calls and routes against labelled lists from real repositories.

A label file is a YAML list of repositories:

    - repo: acme/shop
      commit: "0123456789abcdef0123456789abcdef01234567"
      scope: [web/src/]
      calls:
      - [GET, "/api/orders/{}"]
      optional_calls:
      - [GET, "/logo"]

`calls` lists every request in the files whose paths start with one of `scope`, tests excluded.
`optional_calls` are arguable, and count as neither missed nor extra. `routes` and `optional_routes`
say the same of what is served. A list that is left out is not scored; an empty one is.

An endpoint is a method and a whole path, and counts once in a repository. Letter case, the names of
parameters and a trailing slash make no difference. Nothing is downloaded, and no repository is
written or built.
"""

import re
import tempfile
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from benchmarks.corpus import Edges, copy_commit, list_facts, read_labels, score

Endpoint = tuple[str, str]


class Repository(BaseModel):
    """Other keys, such as notes, are for the reader."""

    repo: str
    commit: str
    scope: tuple[str, ...] = Field(min_length=1)
    calls: list[Endpoint] | None = None
    optional_calls: list[Endpoint] = []
    routes: list[Endpoint] | None = None
    optional_routes: list[Endpoint] = []


class Result(NamedTuple):
    """Both sets hold (repository, method, path), so that results can be pooled."""

    kind: str
    ours: Edges
    true: Edges


def comparable(repository: Repository, endpoints: Iterable[Sequence[str]]) -> Edges:
    return {
        (
            repository.repo,
            method.upper(),
            re.sub(r"\{[^}]*}", "{}", path).lower().rstrip("/") or "/",
        )
        for method, path in endpoints
    }


def compare(repository: Repository, facts: Iterable[Mapping[str, Any]]) -> list[Result]:
    """Gives a result for each kind of fact that is labelled."""
    scored = [
        fact
        for fact in facts
        if fact.get("route")
        and not fact.get("test")
        and fact["provenance"]["file"].startswith(repository.scope)
    ]
    results = []
    for kind, required, optional in (
        ("calls_route", repository.calls, repository.optional_calls),
        ("serves_route", repository.routes, repository.optional_routes),
    ):
        if required is not None:
            endpoints = (fact["route"].split(" ", 1) for fact in scored if fact["kind"] == kind)
            true = comparable(repository, required)
            arguable = comparable(repository, optional) - true
            results.append(Result(kind, comparable(repository, endpoints) - arguable, true))
    return results


def measure(folder: Path, repository: Repository) -> list[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        root = copy_commit(folder, repository.repo, repository.commit, Path(scratch))
        return compare(repository, list_facts(root, "calls_route", "serves_route"))


def print_scores(title: str, results: list[Result]) -> None:
    """Each endpoint weighs the same, so a larger repository weighs more."""
    for kind in sorted({result.kind for result in results}):
        ours = {endpoint for result in results if result.kind == kind for endpoint in result.ours}
        true = {endpoint for result in results if result.kind == kind for endpoint in result.true}
        if ours or true:
            print(f"{title} {kind}: {len(true)} labelled, {score(ours, true)}", flush=True)


def print_endpoint_differences(results: list[Result]) -> None:
    for kind, ours, true in results:
        for word, endpoints in (("missed", true - ours), ("extra", ours - true)):
            for _, method, path in sorted(endpoints):
                print(f"  {word}: {kind} {method} {path}")


def main() -> None:
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument(
        "folder", type=Path, help="holds each git repository at owner+name or owner+name/repo"
    )
    parser.add_argument("labels", type=Path, nargs="+", help="a YAML file of labelled repositories")
    arguments = parser.parse_args()
    repositories = read_labels(arguments.labels, list[Repository], lambda entry: entry.repo)
    all_results = []
    for name, repository in repositories.items():
        results = measure(arguments.folder, repository)
        print_scores(name, results)
        print_endpoint_differences(results)
        all_results += results
    print()
    print_scores("overall", all_results)


if __name__ == "__main__":
    main()
