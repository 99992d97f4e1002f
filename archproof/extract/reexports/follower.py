"""The search from a name to the first files on its way that are in a component."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from archproof.languages.exports import (
    MAX_PARTS,
    WILDCARD,
    Export,
    Name,
    Names,
    Symbol,
    Taken,
)
from archproof.model.graph import Outline

_MAX_VISITS = 32  # of one name in one search, each with other members


class Origin(NamedTuple):
    symbol: Symbol  # it is type-only if any step is, and certain if all are
    through: tuple[str, ...]  # the files that pass it on, nearest to the importer first


class Trail(NamedTuple):
    origins: list[Origin]
    problems: list[tuple[str, str]]  # each file at which the name was lost, and why


class _Members(NamedTuple):
    names: Set[str]
    is_open: bool


class _Table:
    """One module's exports, indexed by the first part of their names."""

    def __init__(self, names: Names, file: str, scope: Hashable) -> None:
        self.exports = names.exports(file, scope)
        self.unnamed: list[Export] = []  # wildcards, and what stands for the whole module
        self._named: dict[str, list[Export]] = defaultdict(list)
        for row in self.exports.rows:
            (self._named[row.name[0]] if _stem(row.name) else self.unnamed).append(row)

    def rows_about(self, name: Name) -> Sequence[Export]:
        """Returns the rows that hold `name`, and those that it holds."""
        if not name:
            return self.exports.rows
        named = self._named.get(name[0], ())
        return [*(row for row in named if _overlap(_stem(row.name), name)), *self.unnamed]


class _Visits:
    """The symbols that one search has met. A cycle such as `a = a.b` would make endless ones."""

    def __init__(self) -> None:
        self._seen: set[Symbol] = set()
        self._counts: Counter[Symbol] = Counter()

    def first(self, symbol: Symbol) -> Symbol | None:
        """Returns `symbol`, or one that holds it, unless that was met before."""
        symbol = symbol._replace(name=symbol.name[:MAX_PARTS])
        if symbol not in self._seen:
            head = symbol._replace(name=symbol.name[:1])
            self._counts[head] += 1
            symbol = head if self._counts[head] > _MAX_VISITS else symbol
        if symbol in self._seen:
            return None
        self._seen.add(symbol)
        return symbol


class Follower:
    def __init__(self, names: Names, outline: Outline, aliases: Mapping[str, str]) -> None:
        self.names = names
        self._outline = outline
        self._aliases = aliases
        self._tables: dict[tuple[str, Hashable], _Table] = {}
        self._members: dict[Symbol, _Members] = {}
        self._trails: dict[Symbol, Trail] = {}

    def trails(self, taken: Taken) -> Iterator[tuple[Name, Trail]]:
        """Yields where each name that is taken comes from.

        A file in a component is not looked into.
        """
        symbol = self._real(taken.symbol)
        if symbol.file not in self._outline.unowned_targets:
            return
        starts = [symbol]
        if taken.mentioned is not None:
            offered = self.members_of(symbol)
            starts = [symbol._replace(name=(name,)) for name in sorted(offered & taken.mentioned)]
            starts.append(symbol._replace(certain=False))
        for start in starts:
            if start not in self._trails:
                self._trails[start] = self._search(start)
            yield start.name, self._trails[start]

    def members_of(self, module: Symbol) -> Set[str]:
        """The names that a wildcard import of the module brings in."""
        return self._members_of(self._real(module)._replace(name=())).names

    def offers(self, module: Symbol, name: str) -> bool:
        """Whether the name leads from the module to a definition. In doubt, it does."""
        pending, visits = [module._replace(name=(name,))], _Visits()
        for symbol in map(self._real, pending):
            rows = list(self._next_steps(symbol, guesses=False)) if symbol.name else []
            if not symbol.name or (not rows and self._table(symbol).exports.is_open):
                return True
            exports = self._table(symbol).exports
            # After `module.exports = { a }`, the row of the object itself offers no other name.
            if not exports.is_open and any(r.name not in ((), ("default",)) for r in exports.rows):
                rows = [row for row in rows if row.name or row.source]
            for row in rows:
                if row.source is None:
                    return True
                pending += filter(None, [visits.first(row.source)])
        return False

    def _search(self, start: Symbol) -> Trail:
        trail, visits, outline = Trail([], []), _Visits(), self._outline
        pending = [Origin(start, ())]
        for symbol, through in pending:
            if through and any(f not in outline.unowned for f in outline.files_at(symbol.file)):
                trail.origins.append(Origin(symbol, through))
            if symbol.file not in outline.unowned_targets:
                continue
            for row in self._next_steps(symbol):
                file = row.file or symbol.file
                if row.file and row.file not in outline.unowned:
                    continue
                if row.problem:
                    trail.problems.append((file, row.problem))
                if row.source is None:
                    continue
                source = self._real(row.source)._replace(
                    type_only=symbol.type_only or row.source.type_only,
                    certain=symbol.certain and row.source.certain,
                )
                if unseen := visits.first(source):
                    pending.append(Origin(unseen, through if file in through else (*through, file)))
        return trail

    def _next_steps(self, symbol: Symbol, guesses: bool = True) -> Iterator[Export]:
        """Yields the rows that supply `symbol`, with sources narrowed to what is asked for."""
        table, name = self._table(symbol), _stem(symbol.name)
        exports, is_wildcard = table.exports, symbol.name == (WILDCARD,)
        if is_wildcard and exports.public is not None:
            yield from (Export((), symbol._replace(name=(n,))) for n in sorted(exports.public))
            return
        known: list[Export] = []
        possible: list[Export] = []
        unlikely: list[Export] = []
        rows = table.rows_about(name)
        for row in rows:
            stem = _stem(row.name)
            if len(row.name) > len(name):  # all of it lies inside what is asked for
                if not (is_wildcard and row.name[0] in exports.private):
                    inside = _extended(row, row.name[len(stem) :])
                    yield _doubted(inside) if exports.shows_imports and not symbol.name else inside
            elif stem == row.name:
                known.append(_extended(row, symbol.name[len(stem) :]))
            else:
                members = self._members_behind(row, rows)
                if name[len(stem)] in members.names:
                    known.append(_extended(row, symbol.name[len(stem) :]))
                else:
                    others = possible if members.is_open else unlikely
                    others.append(_extended(row, symbol.name[len(stem) :]))
        if name and not known and exports.submodule:
            known = [Export(name[:1], source) for source in exports.submodule(symbol.name)]
        if exports.problem and not known:
            yield Export((), problem=exports.problem)
        yield from _in_force(known, possible, exports.is_open)
        if guesses and not (known or possible):  # it may be declared in a way that no table shows
            yield from map(_doubted, unlikely)

    def _members_behind(self, wildcard: Export, siblings: Sequence[Export]) -> _Members:
        if wildcard.source is None:
            return _Members(frozenset(), True)
        if wildcard.source not in self._members:
            files = (self._real(row.source).file for row in siblings if row.source)
            if (self._real(wildcard.source).file, wildcard.source.scope) not in self._tables:
                self.names.prepare(list(files))
            self._members[wildcard.source] = self._members_of(wildcard.source)
        return self._members[wildcard.source]

    def _members_of(self, start: Symbol) -> _Members:
        """Returns the names that a wildcard import of `start` brings in, whoever owns the files."""
        names: set[str] = set()
        is_open, visits, pending = False, _Visits(), [start]
        for symbol in pending:
            table, depth = self._table(self._real(symbol)), len(symbol.name)
            exports = table.exports
            if not depth and exports.public is not None:
                names |= exports.public
                continue
            rows = table.rows_about(symbol.name)
            is_open |= exports.is_open or (depth > 0 and not rows)
            for row in rows:
                stem = _stem(row.name)
                if len(stem) > depth:
                    if depth or stem[0] not in exports.private:
                        names.add(stem[depth])
                elif (source := _extended(row, symbol.name[len(stem) :]).source) is None:
                    is_open = True
                elif unseen := visits.first(source):
                    pending.append(unseen)
        return _Members(names, is_open)

    def _table(self, symbol: Symbol) -> _Table:
        key = symbol.file, symbol.scope
        if key not in self._tables:
            self._tables[key] = _Table(self.names, *key)
        return self._tables[key]

    def _real(self, symbol: Symbol) -> Symbol:
        real = self._aliases.get(symbol.file)
        return symbol if real is None else symbol._replace(file=real)


def _in_force(known: list[Export], possible: list[Export], is_open: bool) -> Iterator[Export]:
    """Yields the rows that no other hides.

    `possible` ones are wildcards whose names cannot be listed.
    """

    def precedence(row: Export) -> tuple[int, int]:
        return len(row.name), row.rank

    least = max((precedence(row) for row in known if not row.conditional), default=(0, 0))
    yield from (row for row in known if precedence(row) >= least)
    possible = [row for row in possible if all(len(row.name) > len(k.name) for k in known)]
    # The name has to come from somewhere, so a lone candidate is certain.
    if len({row.statement for row in possible}) == 1 and not is_open:
        yield from possible
    else:
        yield from map(_doubted, possible)


def _doubted(row: Export) -> Export:
    return row._replace(source=row.source and row.source._replace(certain=False))


def _stem(name: Name) -> Name:
    return name[:-1] if name[-1:] == (WILDCARD,) else name


def _overlap(one: Name, other: Name) -> bool:
    return one[: len(other)] == other[: len(one)]


def _extended(row: Export, members: Name) -> Export:
    if row.source is None or not members:
        return row
    return row._replace(source=row.source._replace(name=row.source.name + members))
