"""Which file a name means, in the languages whose files name declarations and not other files."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from archproof.languages.analysis import Project
from archproof.languages.names.index import Entry
from archproof.languages.names.lookup import Lookup, Meaning, SymbolTable
from archproof.languages.names.outline import (
    NOT_CALLED,
    TYPE_KINDS,
    Reference,
    references_in,
    shown,
)
from archproof.languages.resolver import CodeFiles, Definition, Resolved, Resolver, nearest


class NameResolver(Resolver):
    def __init__(self, project: Project, sources: CodeFiles, table: SymbolTable) -> None:
        super().__init__(project, sources)
        self._table = table
        self._scopes: dict[str, list[tuple[Lookup, int]]] = {}

    def visible(self, path: str, name: str) -> Resolved:
        for meaning in self._meanings(path, "", name):
            if entry := self.chosen(path, meaning.steps[-1]):
                file, names = self.definition_of(entry)
                # A static import brings in a member, and the lookup then gives the member's type.
                is_member = not meaning.types and entry.declared.kind in TYPE_KINDS
                return Definition(file, (*names, name) if is_member else names)
        return None

    def qualified(self, path: str, package: str, name: str) -> Resolved:
        for meaning in self._meanings(path, f"{package}.", name) if self.is_declared(name) else ():
            entry = self.chosen(path, meaning.steps[0])
            # With any other first step, `package` is a type and `name` is its member.
            if entry and len(meaning.steps) == 1 and shown(entry.declared.name) == name:
                return self.definition_of(entry)
        return None

    def declaring(self, path: str, name: str, candidates: Sequence[str]) -> Sequence[str]:
        scopes, summaries = self.scopes_of(path), self.project.summaries(self._table.reader, [path])
        files = {
            entry.outline.path
            for lookup, _ in scopes[:1]
            for reference in references_in(summaries[path])
            if reference.role != "member" and name in shown(reference.name).split(".")
            for step in lookup.resolve_reference(reference)[0].steps
            for entry in step
            if shown(entry.declared.name) == name
        }
        return [file for file in candidates if file in files]

    def opened(self, path: str) -> Sequence[str]:
        return [name for lookup, _ in self.scopes_of(path)[:1] for name in lookup.opened]

    def is_declared(self, name: str) -> bool:
        """Whether any file declares this name. It spares most lookups."""
        return name in self._spellings

    def scopes_of(self, path: str) -> list[tuple[Lookup, int]]:
        """Returns the file's innermost namespaces. Lowered code does not say which it is in."""
        if path not in self._scopes:
            outline = self._table.index.outlines.get(path) if self._spellings else None
            if outline is None:
                return []
            namespaces = {at: scope for at, scope in enumerate(outline.scopes) if not scope.is_type}
            outer = {scope.parent for scope in namespaces.values()}
            lookup = self._table.lookup(outline)
            self._scopes[path] = [(lookup, at) for at in namespaces if at not in outer]
        return self._scopes[path]

    def chosen(self, path: str, entries: Sequence[Entry]) -> Entry | None:
        """Picks one of a name's declarations: a type before a function, and then the nearest."""
        usable = [entry for entry in entries if self.is_handwritten(entry.outline.path)]
        types = [entry for entry in usable if entry.declared.kind in TYPE_KINDS]
        by_file = {entry.outline.path: entry for entry in types or usable}
        return by_file[nearest(path, by_file)[0]] if by_file else None

    def definition_of(self, entry: Entry) -> Definition:
        scopes, at = entry.outline.scopes, entry.declared.scope
        while scopes[at].is_type:
            at = scopes[at].parent
        within_namespace = shown(entry.full_name.removeprefix(scopes[at].container))
        return Definition(entry.outline.path, tuple(within_namespace.split(".")))

    def _meanings(self, path: str, prefix: str, name: str) -> Iterator[Meaning]:
        for lookup, scope in self.scopes_of(path):
            for spelling in self._spellings.get(name, ()):
                reference = Reference(scope, "any", prefix + spelling, NOT_CALLED, "", False, 0)
                if (meaning := lookup.resolve_reference(reference)[0]).steps:
                    yield meaning
            may_be_imported = not self.is_declared(name) and _may_import(lookup, scope, name)
            if may_be_imported and (meaning := lookup.resolve(scope, name, "any")).steps:
                yield meaning

    @cached_property
    def _spellings(self) -> Mapping[str, list[str]]:
        """Each declared name, as the index spells it. Lowered code has `List` for ``List`1``."""
        index, paths = self._table.index, list(filter(self.is_handwritten, self.sources.paths))
        index.load(paths)
        outlines = (index.outlines[path] for path in paths if path in index.outlines)
        spellings = defaultdict(list)
        for name in sorted({name for outline in outlines for _, name in outline.entries}):
            spellings[name.partition("`")[0]].append(name)
        return dict(spellings)


def _may_import(lookup: Lookup, scope: int, name: str) -> bool:
    """Whether the name can be an alias, or a member that a static import brings in."""
    return any(name in lookup.imports(at) for at in lookup.outward(scope)) or lookup.opens_types
