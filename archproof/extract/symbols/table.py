"""The symbols of a repository, with their names resolved."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property

from archproof.extract.project import RecordingProject
from archproof.extract.symbols.files import SymbolFile, SymbolFiles
from archproof.extract.symbols.lookup import TYPE_PARAMETER, Lookup, Meaning
from archproof.extract.symbols.receivers import possible_receivers
from archproof.extract.symbols.rows import ADDITION, LITERAL, UNKNOWN, Steps, Written
from archproof.model.facts import Gap
from archproof.model.symbols import Aspect, Reference, Symbol, Use, UseKind


class SymbolTable:
    """Implements `Symbols`, which describes the methods."""

    def __init__(self, project: RecordingProject) -> None:
        self._files = SymbolFiles(project)
        self._lookup = Lookup(self._files)
        self._members: dict[str, dict[str, list[Symbol]]] = {}  # by family, and then by name
        self._receivers = cache(self._find_receivers)
        self._by_source = cache(self._group_uses)
        self._uses: dict[str, Sequence[Use]] = {}

    def declared_in(self, paths: Sequence[str]) -> Mapping[str, Sequence[Symbol]]:
        self._files.load(paths)
        files = [file for file in map(self._files.get, paths) if file]
        for file in files:
            if file.dialect.HAS_DETACHED_METHODS:
                self._lookup.resolver(file)
        return {file.path: [s for s in file.symbols if s.kind != ADDITION] for file in files}

    def gaps(self, paths: Sequence[str]) -> list[Gap]:
        self._files.load(paths)
        return [gap for gap in map(self._files.gap, paths) if gap]

    def references(self, symbol: Symbol, aspect: Aspect) -> Sequence[Reference]:
        row, lookup = self._files.declared[symbol], self._lookup
        if aspect == "extends":
            return [*lookup.ancestors(symbol), *self._satisfied(symbol)]
        if aspect == "annotated":
            return [
                self._annotation(part, steps)._replace(arguments=arguments)
                for part in (lookup.parts(symbol) if symbol.is_class else [symbol])
                for steps, arguments in self._files.declared[part].annotations
            ]
        if aspect in ("parameter", "throws"):
            return self._types(symbol, row.parameters if aspect == "parameter" else row.throws)
        if symbol.kind not in (("field",) if aspect == "type" else ("function", "method")):
            return ()
        if row.types or not (symbol.kind == "field" or self._infers_results(symbol)):
            return self._types(symbol, row.types)
        result = lookup.result_of(symbol)
        return (
            () if result.is_literal else [result.reference if result.is_instance else Reference()]
        )

    def _infers_results(self, function: Symbol) -> bool:
        file = self._files.of(function)
        return file.language.family.is_scripted or file.dialect.CREATES_BY_CALL

    def _types(self, place: Symbol, written: Sequence[Steps]) -> list[Reference]:
        """Of a type that is written, the unknown half of `Declared.types` says nothing."""
        is_thrown = written is self._files.declared[place].throws
        meanings = (
            self._lookup.meaning(place, UNKNOWN if steps == LITERAL else steps)
            for steps in written
            if steps != UNKNOWN or is_thrown
        )
        references = [meaning.reference for meaning in meanings if meaning != TYPE_PARAMETER]
        return [*references, *(self._lookup.value_of(Meaning(r)).reference for r in references)]

    def _annotation(self, place: Symbol, steps: Steps) -> Reference:
        suffix, outer = self._files.of(place).dialect.ANNOTATION_SUFFIX, place.parent or place
        reference = self._lookup.meaning(outer, steps).reference
        if not suffix:
            return reference
        longer = self._lookup.meaning(outer, _with_suffix(steps, suffix)).reference
        symbols = longer.symbols or reference.symbols
        full = [name for symbol in symbols for name in symbol.full_names] or reference.names
        stems = [name.removesuffix(suffix) for name in full]
        names = (*stems, *(stem + suffix for stem in stems))
        return reference._replace(symbols=symbols, names=names)

    def _satisfied(self, symbol: Symbol) -> Iterator[Reference]:
        """The interfaces that a type implements just by having their methods, as in Go."""
        if symbol.is_class and self._files.of(symbol).language.family.has_implicit_interfaces:
            own = self._methods(symbol)
            for interface, needed in self._interfaces:
                if needed <= own and interface is not symbol:
                    yield Reference(interface.name, (interface,))

    @cached_property
    def _interfaces(self) -> list[tuple[Symbol, set[tuple[str, int]]]]:
        declared = [symbol for symbol in self._files.declared if symbol.kind == "interface"]
        implicit = (
            s for s in declared if self._files.of(s).language.family.has_implicit_interfaces
        )
        return [
            (interface, needed) for interface in implicit if (needed := self._methods(interface))
        ]

    def _methods(self, owner: Symbol) -> set[tuple[str, int]]:
        classes = [owner, *(s for base in self._lookup.ancestors(owner) for s in base.symbols)]
        members = (m for holder in classes for same in holder.members.values() for m in same)
        return {(m.name, self._files.declared[m].counts[0]) for m in members if m.kind == "method"}

    def members_called(self, name: str, path: str) -> Sequence[Symbol]:
        file = self._files.get(path)
        assert file is not None
        family = file.language.family
        if family.is_nominal:
            members = (m for owner in self._receivers(path) for m in owner.members.get(name, ()))
            return [m for m in members if "private" not in m.modifiers or m.file == path]
        if family.name not in self._members:
            by_name = self._members[family.name] = {}
            paths = list(self._lookup.resolver(file).sources.paths)
            for symbol in (s for symbols in self.declared_in(paths).values() for s in symbols):
                if len(symbol.enclosing) > 1:
                    by_name.setdefault(symbol.name, []).append(symbol)
        return self._members[family.name].get(name, ())

    def _find_receivers(self, path: str) -> list[Symbol]:
        def related(owner: Symbol) -> list[Symbol]:
            bases = self._lookup.ancestors(owner)
            return [*self._lookup.parts(owner), *(s for base in bases for s in base.symbols)]

        found = possible_receivers(self.uses(path), self.uses_by, related)
        return sorted((s for s in found if s.is_class), key=lambda owner: (owner.file, owner.line))

    def uses_by(self, symbol: Symbol) -> Sequence[Use]:
        return self._by_source(symbol.file).get(symbol, ())

    def _group_uses(self, path: str) -> dict[Symbol, list[Use]]:
        by_source: dict[Symbol, list[Use]] = {}
        for use in self.uses(path):
            by_source.setdefault(use.source, []).append(use)
        return by_source

    def uses(self, path: str) -> Sequence[Use]:
        if path not in self._uses:
            file = self._files.get(path)
            rows = map(Written._make, file.rows.uses) if file else ()
            uses = (use for row in rows if file for use in self._uses_in(file, row))
            self._uses[path] = sorted(dict.fromkeys(uses), key=lambda use: use.line)
        return self._uses[path]

    def _uses_in(self, file: SymbolFile, written: Written) -> Iterator[Use]:
        place, steps = file.symbols[written.source], written.steps
        source = place.parent or place if place.kind == ADDITION else place
        type_only = written.kind == "type" and file.language.family.is_scripted
        for at, (used, value) in enumerate(self._lookup.follow(place, steps)):
            following = steps[at + 1] if at + 1 < len(steps) else None
            if not (used and used.word and written.lines[at]):
                continue
            # Only the whole of a library's name counts, and a module only leads to its member.
            is_module = value.folder or any(symbol.kind == "file" for symbol in used.symbols)
            is_start = used.names and not used.receiver
            if isinstance(following, str) and not value.is_instance and (is_module or is_start):
                continue
            kind: UseKind = written.kind if following is None or written.kind == "type" else "read"
            if isinstance(following, tuple) or (at and isinstance(steps[at], tuple)):
                kind = "call"
            yield Use(source, written.lines[at], kind, used, type_only)
            suffix = file.dialect.ANNOTATION_SUFFIX
            if suffix and kind == "type" and following is None and not used.symbols:
                longer = self._lookup.meaning(place, _with_suffix(steps, suffix)).reference
                yield from [Use(source, written.lines[at], kind, longer)] if longer.symbols else ()


def _with_suffix(steps: Steps, suffix: str) -> Steps:
    *others, last = steps
    return (*others, last + suffix if isinstance(last, str) else ("type", f"{last[-1]}{suffix}"))
