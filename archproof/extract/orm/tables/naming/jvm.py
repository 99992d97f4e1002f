"""Table names in JPA, Spring Data, MyBatis-Plus and Room."""

import re
from functools import cached_property

from archproof.extract.orm.origins import type_text_of
from archproof.extract.orm.scopes import Scope
from archproof.extract.orm.tables.code import option_of
from archproof.extract.orm.tables.naming.base import (
    MONGODB,
    Naming,
    Tables,
    annotations_of,
    given_name,
    name_of,
    named,
)
from archproof.languages import ir
from archproof.languages.resolver import nearest

# Hibernate splits a name only at a capital that stands between two small letters or digits.
_WORD_BREAK = re.compile(r"(?<=[a-z\d])(?=[A-Z][a-z\d])")


class JvmNaming(Naming):
    has_entities = True

    def of_class(self, model: Scope, library: str) -> Tables:
        if not isinstance(model.node, ir.Class) or "interface" in model.node.traits:
            return []
        name = name_of(model)
        document = next(annotations_of(model, "Document"), None)
        if document or "mongodb" in library:
            if document and (value := given_name(document, "collection", "value")):
                collection = self.code.texts.name(value, model)
                return named(None if "#{" in (collection or "") else collection, MONGODB)
            return named(name[:1].lower() + name[1:], MONGODB)
        model = self._holder_of_rows(model)
        for mark in annotations_of(model, "Table", "TableName"):
            if value := given_name(mark, "name", "value"):
                text = self.code.texts.name(value, model)
                is_jpa = any(annotations_of(model, "Entity"))
                return named(text and (self._physical(text) if is_jpa else text))
        for mark in annotations_of(model, "Entity"):
            if value := option_of(mark, "tableName"):
                return self.spelt(value, model)
        if library.startswith("org.springframework") or any(
            annotations_of(model, "Entity", "Table")
        ):
            return named(self._physical(self._entity_name(model)))
        return []

    def of_name(self, name: str, path: str, library: str) -> Tables:
        entity = self._entity(name, path)
        return self.of_model(entity, library) if entity else []

    def of_field(self, entity: str, field: str, path: str) -> Tables:
        owner = self._entity(entity, path)
        for holder in self.lineage(owner) if owner else ():
            for binding in holder.bindings.get(field, ()):
                for target in self.code.classes_in(type_text_of(binding.declaration), holder):
                    return self.of_model(target, "")
        return []

    def _entity(self, name: str, path: str) -> Scope | None:
        files = [file for file in self._entity_files if self.code.index.mentions(file, name)]
        for file in self.code.load(nearest(path, files)):
            for scope in file.scopes.values():
                if any(annotations_of(scope, "Entity")) and self._entity_name(scope) == name:
                    return scope
        return None

    @cached_property
    def _entity_files(self) -> list[str]:
        return sorted(self.code.mentioning("Entity"))

    def _entity_name(self, model: Scope) -> str:
        values = (option_of(mark, "name") for mark in annotations_of(model, "Entity"))
        return self.code.texts.name(next(values, None), model) or name_of(model)

    def _holder_of_rows(self, model: Scope) -> Scope:
        """By default, a hierarchy of entities is kept in the table of its root."""
        entities = [scope for scope in self.lineage(model) if any(annotations_of(scope, "Entity"))]
        root = entities[-1] if entities else model
        marks = annotations_of(root, "Inheritance")
        strategies = {ir.last_name(option_of(mark, "strategy")) for mark in marks}
        return root if strategies.isdisjoint(("JOINED", "TABLE_PER_CLASS")) else model

    def _physical(self, name: str) -> str:
        """Spring Boot puts every name in snake case, even one that `@Table` gives."""
        if (unquoted := name.strip('`"')) != name or not self._is_spring:
            return unquoted
        return _WORD_BREAK.sub("_", name.replace(".", "_")).lower()

    @cached_property
    def _is_spring(self) -> bool:
        return bool(self.code.mentioning("springframework"))
