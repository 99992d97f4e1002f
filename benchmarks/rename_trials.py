"""What the rename benchmarks share: dry runs through the real operation, and their tally."""

import random
import re
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from archproof.engine.context import RequestContext
from archproof.model.errors import ArchproofError
from archproof.operations.registry import call

FRESH = "a_fresh_name"


class Local(NamedTuple):
    path: str
    at: int  # in code points
    name: str
    neighbours: Sequence[str]  # the other names in its function


class Trial(NamedTuple):
    local: Local
    to: str
    source: str | None  # None if it was refused
    reason: str = ""


def parser(description: str | None) -> ArgumentParser:
    found = ArgumentParser(description=description)
    found.add_argument("corpus", type=lambda path: Path(path).resolve(), help="it is not written")
    found.add_argument("--count", type=int, default=500)
    found.add_argument("--seed", type=int, default=0)
    return found


def trials(arguments: Namespace, known: Sequence[Local]) -> Iterator[Trial]:
    """Each chosen local is renamed to a fresh name, and to one that invites capture."""
    chance, context = random.Random(arguments.seed), RequestContext.local(arguments.corpus)
    for local in chance.sample(known, min(arguments.count, len(known))):
        taken = chance.sample(local.neighbours, min(1, len(local.neighbours)))
        for to in (FRESH, *taken):
            request = {"file_path": local.path, "at": local.at, "to": to, "dry_run": True}
            try:
                yield Trial(local, to, call("rename", request, context)["source"])
            except ArchproofError as error:
                yield Trial(local, to, None, error.message)


def report(done: Sequence[Trial], wrong: Sequence[Trial]) -> int:
    """Prints the tally, and returns the exit code."""
    fresh = [each for each in done if each.to == FRESH]
    for title, group in (("fresh", fresh), ("taken", [t for t in done if t.to != FRESH])):
        accepted = sum(each.source is not None for each in group)
        faults = sum(each in wrong for each in group)
        share = accepted / max(len(group), 1)
        print(
            f"to a {title} name: {accepted} of {len(group)} accepted ({share:.1%}), {faults} wrong"
        )
    reasons = (re.sub(r"^\S+|\S+:\d+|line \d+", "…", each.reason) for each in fresh if each.reason)
    for reason, count in Counter(reasons).most_common():
        print(f"  refused {count:>3}: {reason}")
    for each in wrong:
        print(f"WRONG: {each.local.name} to {each.to} in {each.local.path} at {each.local.at}")
    return int(bool(wrong) or sum(each.source is None for each in fresh) > len(fresh) / 10)
