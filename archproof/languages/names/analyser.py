"""What the import analysers of C#, Java, Kotlin and Swift share."""

from collections.abc import Hashable, Iterator, Sequence

from archproof.languages.analysis import Project, SourceFile
from archproof.languages.exports import UNREADABLE, Export, Exports, Symbol, Taken
from archproof.languages.names.index import Entry
from archproof.languages.names.lookup import SymbolTable
from archproof.languages.names.resolved_file import ResolvedFile


class NameAnalyser(SymbolTable):
    def resolve_file(self, file: SourceFile) -> ResolvedFile:
        """Resolves all the declarations that the file names."""
        resolved = ResolvedFile(self, file.path, file.summary(self.reader))
        for scope, statement in resolved.imports():
            resolved.follow(scope, statement)
        resolved.resolve_references()
        return resolved

    def names(self, project: Project) -> "AliasNames":
        return AliasNames(self)


class AliasNames:
    """In Kotlin and Swift, a `typealias` passes a name on from file to file."""

    def __init__(self, analyser: NameAnalyser) -> None:
        self._analyser = analyser
        self.reader = analyser.reader

    def at_most(self, file: SourceFile, imported: Sequence[str]) -> list[Symbol]:
        return [Symbol(path, ()) for path in imported]

    def taken(self, file: SourceFile) -> Iterator[Taken]:
        resolved = self._analyser.resolve_file(file)
        for entry, line in resolved.types.items():
            if entry.declared.kind == "alias":
                yield Taken(line, _symbol(entry, resolved.is_certain(entry.outline.path)))

    def prepare(self, files: Sequence[str]) -> None:
        """Does nothing, since the analysis of their importers has read these files."""

    def exports(self, file: str, scope: Hashable) -> Exports:
        if (outline := self._analyser.index.outlines.get(file)) is None:
            return UNREADABLE
        entries = (entry for several in outline.entries.values() for entry in several)
        rows = []
        for alias in (entry for entry in entries if entry.declared.kind == "alias"):
            for base in filter(None, alias.declared.bases):
                types = (
                    self._analyser.lookup(outline).resolve(alias.declared.scope, base, "type").types
                )
                rows += [Export((alias.full_name,), _symbol(t, len(types) == 1)) for t in types]
        return Exports(rows)


def _symbol(entry: Entry, certain: bool) -> Symbol:
    return Symbol(entry.outline.path, (entry.full_name,), certain=certain)
