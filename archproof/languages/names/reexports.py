"""How names pass from file to file in Kotlin and Swift: by `typealias`."""

from collections.abc import Hashable, Iterator, Sequence

from archproof.languages.analysis import SourceFile
from archproof.languages.exports import UNREADABLE, Export, Exports, Symbol, Taken
from archproof.languages.names.index import Entry
from archproof.languages.names.world import World


class AliasNames:
    def __init__(self, world: World) -> None:
        self._world = world
        self.reader = world.reader

    def at_most(self, file: SourceFile, imported: Sequence[str]) -> list[Symbol]:
        return [Symbol(each, ()) for each in imported]

    def taken(self, file: SourceFile) -> Iterator[Taken]:
        survey = self._world.survey(file)
        for entry, line in survey.types.items():
            if entry.declared.kind == "alias":
                yield Taken(line, _symbol(entry, survey.is_certain(entry.outline.path)))

    def prepare(self, files: Sequence[str]) -> None:
        """The analysis of their importers has read them."""

    def exports(self, file: str, scope: Hashable) -> Exports:
        if (outline := self._world.index.outlines.get(file)) is None:
            return UNREADABLE
        entries = (entry for several in outline.entries.values() for entry in several)
        rows = []
        for alias in (each for each in entries if each.declared.kind == "alias"):
            for base in filter(None, alias.declared.bases):
                types = (
                    self._world.lookup(outline).resolve(alias.declared.scope, base, "type").types
                )
                rows += [Export((alias.full_name,), _symbol(t, len(types) == 1)) for t in types]
        return Exports(rows)


def _symbol(entry: Entry, certain: bool) -> Symbol:
    return Symbol(entry.outline.path, (entry.full_name,), certain=certain)
