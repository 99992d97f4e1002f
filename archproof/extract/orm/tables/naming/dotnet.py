"""Table names in Entity Framework Core."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from inflection import underscore

from archproof.extract.orm.origins import type_text_of
from archproof.extract.orm.scopes import File, Scope
from archproof.extract.orm.tables.code import chain_of, receivers_of
from archproof.extract.orm.tables.columns import ANY_KEY, Columns, listed
from archproof.extract.orm.tables.naming.base import (
    Naming,
    Tables,
    annotations_of,
    given_name,
    name_of,
    named,
)
from archproof.languages import ir
from archproof.languages.resolver import nearest

_BUILT = re.compile(r"\bEntity(?:TypeBuilder)?<(?:[\w.]*\.)?(\w+)>")
_RENAMED = re.compile(r'\bProperty[^;]*?[."](\w+)"?\s*\)[^;]*?HasColumnName\(\s*"([^"]+)"')
_SHADOW = re.compile(r'\bProperty(?:<[^(]*>)?\(\s*"(\w+)"')
# For the name of an entity, the name of its table in each file that gives one.
_Names = Mapping[str, Mapping[str, str | None]]


class DotnetNaming(Naming):
    def of_class(self, model: Scope, library: str) -> Tables:
        if "EntityFramework" not in library:
            return []
        for holder in (lineage := self.lineage(model)):
            if names := self._configured.get(name_of(holder)):
                return named(names[nearest(model.file.path, names)[0]])
            for mark in annotations_of(holder, "Table", "TableAttribute"):
                return self.spelt(given_name(mark, "name"), holder)
        # By default, a hierarchy of entities is kept in the table of its root.
        sets = next(filter(None, (self._sets.get(name_of(s)) for s in reversed(lineage))), None)
        if not sets and name_of(model) not in self._entities:
            return []
        name = sets[nearest(model.file.path, sets)[0]] if sets else name_of(model)
        return named(underscore(name) if name and self._is_snake_case else name)

    def columns(self, model: Scope, library: str) -> Columns:
        """A model builder may rename a property's column, or add one that no property has."""
        names = set(super().columns(model, library) or ())
        for text in self._builders:
            if names and re.search(rf"\b{name_of(model)}>", text):
                if re.search(r"\b(?:Owns(?:One|Many)|ComplexProperty|HasDiscriminator)\b", text):
                    return None
                renamed = [(old, new) for old, new in _RENAMED.findall(text) if old in names]
                # A file that builds several entities does not show whose property is meant.
                if len(set(_BUILT.findall(text))) == 1:
                    names.difference_update(old for old, _ in renamed)
                names.update([*(new for _, new in renamed), *_SHADOW.findall(text)])
        return listed([ANY_KEY, *names]) if names else None

    @cached_property
    def _builders(self) -> list[str]:
        paths = sorted(self.code.mentioning("Entity", "EntityTypeBuilder"))
        return [self.code.project.text(path) or "" for path in paths]

    @cached_property
    def _is_snake_case(self) -> bool:
        return bool(self.code.mentioning("UseSnakeCaseNamingConvention"))

    @cached_property
    def _entities(self) -> set[str]:
        """The classes that a model builder is told about."""
        return {name for text in self._builders for name in _BUILT.findall(text)}

    @cached_property
    def _sets(self) -> _Names:
        names: dict[str, dict[str, str | None]] = defaultdict(dict)
        for file in self.code.load(sorted(self.code.mentioning("DbSet"))):
            for scope in file.scopes.values():
                for member in scope.node.members if isinstance(scope.node, ir.Class) else ():
                    if not isinstance(member, ir.Field | ir.Function):
                        continue
                    entity = _argument_of("DbSet", type_text_of(member))
                    if entity and not {"property", "getter"}.isdisjoint(member.traits):
                        names[entity].setdefault(file.path, member.name)
        return names

    @cached_property
    def _configured(self) -> _Names:
        names: dict[str, dict[str, str | None]] = defaultdict(dict)
        for file in self.code.load(sorted(self.code.mentioning("ToTable"))):
            for call, scope in file.calls:
                value = given_name(call, "name") if ir.last_name(call) == "ToTable" else None
                if value and not isinstance(value, ir.Function):
                    for entity in _configured_by(call, scope, file):
                        names[entity][file.path] = self.code.texts.name(value, scope)
        return names


def _configured_by(call: ir.Call, scope: Scope, file: File) -> Iterator[str]:
    """Yields the entity on whose builder `ToTable` is called."""
    chain = chain_of(call)
    if any(ir.last_name(link).startswith(("Owns", "UsingEntity")) for link in chain):
        return
    *_, builder = receivers_of(call)
    for binding in scope.bindings.get(ir.last_name(builder), ()):
        if entity := _argument_of("EntityTypeBuilder", type_text_of(binding.declaration)):
            yield entity
        elif isinstance(binding.value, ir.Call):
            chain.append(binding.value)
    # In `Entity<Order>(order => order.ToTable(…))`, the builder is the lambda's parameter.
    chain += (outer for outer, _ in file.calls if any(a is scope.node for a in outer.arguments))
    for link in chain:
        if ir.last_name(link) == "Entity" and link.type_texts:
            yield link.type_texts[0].rpartition(".")[2]


def _argument_of(generic: str, type_text: str) -> str | None:
    match = re.search(rf"\b{generic}<(?:[\w.]*\.)?(\w+)>", type_text)
    return match[1] if match else None
