"""Splits things into groups that have nothing in common."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def clusters(items: Sequence[T], parts_of: Callable[[T], Iterable[Hashable]]) -> list[list[T]]:
    """Groups the items that share a part. Items keep their order."""
    parts = [list(parts_of(item)) for item in items]
    holders: dict[Hashable, list[int]] = defaultdict(list)
    for number, held in enumerate(parts):
        for part in held:
            holders[part].append(number)
    groups, placed = [], set()
    for first in range(len(items)):
        if first in placed:
            continue
        members = [first]
        placed.add(first)
        for member in members:
            joining = {n for part in parts[member] for n in holders.pop(part, ())} - placed
            members += joining
            placed |= joining
        groups.append([items[number] for number in sorted(members)])
    return groups
