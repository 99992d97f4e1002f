"""Holds `archproof map` against labelled maps of real systems, with no spec and no configuration.

Calls, messages, stores and brokers are scored together, and platform wiring beside them. Nothing is
downloaded, and no repository is written or built. map_labels.py describes the label files.
"""

import json
import sys
import tempfile
import time
from argparse import ArgumentParser
from pathlib import Path
from typing import NamedTuple, get_args

from benchmarks.corpus import (
    Edges,
    copy_commit,
    print_differences,
    read_labels,
    score,
)
from benchmarks.map_labels import Edge, Kind, System
from tests.support import run_cli

_OVERALL = set(get_args(Kind)) - {"platform"}


class Result(NamedTuple):
    ours: set[Edge]
    true: set[Edge]
    map_seconds: float = 0
    index_seconds: float = 0


def read_systems(files: list[Path]) -> dict[str, System]:
    return read_labels(files, list[System], lambda system: system.name)


def run_cold(*commands: list[str | Path]) -> tuple[str, float]:
    """Runs archproof from an empty cache and store. Gives the last output, and all the seconds."""
    with tempfile.TemporaryDirectory() as folder:
        folders = {"ARCHPROOF_CACHE_DIR": f"{folder}/cache", "ARCHPROOF_DATA_DIR": f"{folder}/data"}
        start = time.perf_counter()
        for words in commands:
            done = run_cli(folder, *words, env=folders)
            if done.returncode:
                sys.exit(f"archproof {words[0]} failed on {Path(words[1]).name}: {done.stderr}")
        return done.stdout, time.perf_counter() - start


def time_index(roots: list[Path]) -> float:
    return run_cold(*(["index", root] for root in roots))[1]


def measure(folder: Path, system: System, timed: bool) -> Result:
    with tempfile.TemporaryDirectory() as scratch:
        roots = [
            copy_commit(folder, entry.repo, entry.commit, Path(scratch)) for entry in system.repos
        ]
        output, map_seconds = run_cold(["map", *roots, "--format", "json"])
        index_seconds = time_index(roots) if timed else 0
    ours = system.our_edges(json.loads(output))
    return Result(ours, system.true_edges(), map_seconds, index_seconds)


def pooled_score(results: list[Result], kinds: set[str]) -> str:
    """Each edge weighs the same, so a larger system weighs more."""
    ours: Edges = set()
    true: Edges = set()
    for number, result in enumerate(results):
        # Two systems may have services of one name.
        ours |= {(str(number), *edge) for edge in result.ours if edge[2] in kinds}
        true |= {(str(number), *edge) for edge in result.true if edge[2] in kinds}
    return f"{len(true)} edges, {score(ours, true)}"


def print_total(title: str, results: list[Result]) -> None:
    line = f"{title}: {pooled_score(results, _OVERALL)}"
    if indexing := sum(result.index_seconds for result in results):
        mapping = sum(result.map_seconds for result in results)
        line += f"; map {mapping:.1f} s, index {indexing:.1f} s, ratio {mapping / indexing:.2f}"
    print(line, flush=True)


def print_summary(results: list[Result]) -> None:
    labelled = {kind for result in results for _, _, kind in result.true}
    scored = labelled | ({kind for result in results for _, _, kind in result.ours} & _OVERALL)
    for kind in get_args(Kind):
        if kind in scored:
            print(f"{kind}: {pooled_score(results, {kind})}")
    print_total("all but platform", results)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", type=Path, help="holds each git repository at owner+name or owner+name/repo"
    )
    parser.add_argument("labels", type=Path, nargs="+", help="a YAML file of labelled systems")
    parser.add_argument(
        "--system", action="append", metavar="NAME", help="only this system; may be repeated"
    )
    parser.add_argument(
        "--time", action="store_true", help="time mapping beside indexing, both from a cold cache"
    )
    arguments = parser.parse_args()
    systems = read_systems(arguments.labels)
    names = dict.fromkeys(arguments.system or systems)
    if unknown := names.keys() - systems.keys():
        parser.error(f"no system is called {min(unknown)}; there are {', '.join(systems)}")
    results = []
    for name in names:
        result = measure(arguments.folder, systems[name], arguments.time)
        print_total(name, [result])
        print_differences(result.ours, result.true)
        results.append(result)
    print()
    print_summary(results)


if __name__ == "__main__":
    main()
