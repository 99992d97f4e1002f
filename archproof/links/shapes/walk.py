"""Finds the paths from a request or a response to each of its types that changed.

Types refer to each other, so the pairs of an old and a new type form a graph. Each pair is compared
once, however many endpoints share it.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from posixpath import commonprefix
from typing import Generic, NamedTuple, TypeVar

Pair = TypeVar("Pair", bound=Hashable)
Place = tuple[str, int]  # a file and a line
NOWHERE: Place = ("", 0)  # A change to what is not written gets the place of what holds it.

_MOST_VISITS = 4
_MOST_REPEATS = 10


class Change(NamedTuple):
    field: str  # from the root, such as ".items[].name". It is empty for the root itself.
    change: str  # such as "was removed"
    place: Place  # in the new version
    keys: tuple[str, ...] = ()  # those of the fields that lead to it
    is_gap: bool = False  # It is not known whether this hurts anyone, and `change` says why.

    @property
    def response_path(self) -> tuple[str, ...] | None:
        """What a `Break` calls so, if this is a change to a response."""
        return self.keys or None

    def below(self, parent: "Change") -> "Change":
        return self._replace(field=parent.field + self.field, keys=parent.keys + self.keys)


class Edge(NamedTuple, Generic[Pair]):
    """Leads from a pair of types to a pair that they hold."""

    pair: Pair
    field: str  # such as ".name" or "[]"
    place: Place
    keys: tuple[str, ...] = ()


class Walk(Generic[Pair]):
    def __init__(self, compare: Callable[[Pair], Iterable[Change | Edge[Pair]]]) -> None:
        self._compare = compare
        self._found: dict[Pair, list[Change | Edge[Pair]]] = {}
        self._holders: dict[Pair, list[Pair]] = defaultdict(list)
        self._changed: set[Pair] = set()  # those that lead to a change
        self._explored: set[Pair] = set()  # those below which every pair was compared
        self._under_way = 0

    def is_compatible(self, root: Pair) -> bool:
        """A comparison may ask this itself. The pairs that are under way then count as equal."""
        pending, seen = [root], set()
        while pending:
            if (pair := pending.pop()) in seen or pair in self._explored:
                continue
            seen.add(pair)
            pending += (item.pair for item in self._items(pair) if isinstance(item, Edge))
        if not self._under_way:
            self._explored |= seen
        return root not in self._changed

    def _items(self, pair: Pair) -> list[Change | Edge[Pair]]:
        if pair not in self._found:
            self._found[pair] = []
            self._under_way += 1
            try:
                self._found[pair] = list(self._compare(pair))
            except RecursionError:
                self._found[pair] = [Change("", "is nested too deeply", NOWHERE, is_gap=True)]
            self._under_way -= 1
            for item in self._found[pair]:
                if isinstance(item, Edge):
                    self._holders[item.pair].append(pair)
                if isinstance(item, Change) or item.pair in self._changed:
                    self._mark(pair)
        return self._found[pair]

    def _mark(self, pair: Pair) -> None:
        pending = [pair]
        while pending:
            if (pair := pending.pop()) not in self._changed:
                self._changed.add(pair)
                pending += self._holders[pair]

    def changes(self, root: Pair, is_response: bool) -> list[Change]:
        """A change to a request is named once, by its shortest path. One to a response is named
        on every path, since a caller may read any of them."""
        if self.is_compatible(root):
            return []
        repeats: list[Change] = []
        changes = list(self._visit(root, _MOST_VISITS if is_response else 1, repeats))
        if len(repeats) > _MOST_REPEATS:
            keys = tuple(commonprefix([repeat.keys for repeat in repeats]))
            text = f"holds what changed in {len(repeats)} more places"
            repeats = [Change("".join(f".{key}" for key in keys), text, repeats[0].place, keys)]
        if is_response and not all(change.is_gap for change in changes):
            changes += repeats
        return list({(c.field, c.change, c.keys): c for c in changes}.values())

    def _visit(self, root: Pair, most_visits: int, repeats: list[Change]) -> Iterator[Change]:
        """Breadth first. Paths that are not followed to their ends are put in `repeats`."""
        pending = deque([(root, Change("", "", NOWHERE), frozenset([root]))])
        visits: dict[Pair, set[tuple[str, ...]]] = defaultdict(set, {root: {()}})
        while pending:
            pair, path, holders = pending.popleft()
            for item in self._found[pair]:
                if isinstance(item, Change):
                    yield item.below(path)._replace(
                        place=item.place if item.place[1] else path.place
                    )
                elif item.pair in self._changed:
                    step = Change(item.field, "holds what changed", item.place, item.keys)
                    step, earlier = step.below(path), visits[item.pair]
                    if step.keys in earlier:
                        continue
                    earlier.add(step.keys)
                    if item.pair in holders or len(earlier) > most_visits:
                        repeats.append(step)
                    else:
                        pending.append((item.pair, step, holders | {item.pair}))
