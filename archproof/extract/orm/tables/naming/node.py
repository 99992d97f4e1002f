"""Table names in TypeORM, MikroORM, Sequelize, Mongoose and Prisma."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

from inflection import pluralize, underscore

from archproof.extract.orm.origins import LibraryObject
from archproof.extract.orm.scopes import Scope
from archproof.extract.orm.tables.code import option_of, receiver_of
from archproof.extract.orm.tables.columns import ANY_KEY, Columns, listed, of_attributes
from archproof.extract.orm.tables.naming.base import (
    MONGODB,
    Naming,
    Tables,
    annotations_of,
    given_name,
    member_of,
    name_of,
    named,
    with_columns,
)
from archproof.languages import ir
from archproof.languages.ir import Expr
from archproof.languages.resolver import nearest

_PRISMA_MODEL = re.compile(r"^[ \t]*(?:model|view)[ \t]+(\w+)\s*\{(.*?)^[ \t]*\}", re.M | re.S)
_PRISMA_MAP = re.compile(r'^[ \t]*@@map\(\s*(?:name:\s*)?"([^"]+)"', re.MULTILINE)
_PRISMA_FIELD = re.compile(r'^[ \t]*(\w+)[ \t]+\w(?:.*?@map\(\s*(?:name:\s*)?"([^"]+)")?', re.M)
# Where Mongoose differs from English: the first words stay as they are, and the others are regular.
_UNCOUNTABLE = re.compile(
    "advice|energy|excretion|digestion|cooperation|health|justice|labour|machinery|equipment"
    "|information|pollution|sewage|paper|money|rain|rice|fish|sheep|moose|deer|expertise|status"
    "|media|.*[^a-z]"
)
_REGULAR = re.compile(
    r".*(?:[ti]a|ff|[ei]x|virus|information|equipment|money|rice|fish|sheep|people|men)"
)
# For the name of a model, its table in each file that declares one of that name.
_Models = Mapping[str, Mapping[str, Tables]]


class NodeNaming(Naming):
    def of_class(self, model: Scope, library: str) -> Tables:
        name = name_of(model)
        for holder in self.lineage(model) if any(annotations_of(model, "ChildEntity")) else [model]:
            for mark in annotations_of(holder, "Entity", "ViewEntity"):
                value = given_name(mark, "name", "tableName", "collection")
                return self.spelt(value, holder) if value else named(underscore(name_of(holder)))
        for mark in annotations_of(model, "Schema"):
            value = option_of(mark, "collection")
            return self.spelt(value, model, MONGODB) if value else _collection_of(name)
        for mark in annotations_of(model, "Table"):
            return self._sequelize(name, mark, model)
        if value := member_of(model, "tableName"):  # Objection
            getter = model.file.scopes.get(id(value))
            return self.spelt(getter.returns[0] if getter and getter.returns else value, model)
        return self.of_name(name, model.file.path, library) if "sequelize" in library else []

    def columns(self, model: Scope, library: str) -> Columns:
        """Only a class with decorators declares its columns in its fields."""
        if not any(annotations_of(model, "Entity", "Table")):
            return None
        declared = super().columns(model, library)
        return declared and ((ANY_KEY, *declared) if "sequelize" in library else declared)

    def of_call(self, call: ir.Call, scope: Scope, library: str) -> Tables:
        method, arguments = ir.last_name(call), call.arguments
        if method == "model" and "goose" in library and arguments:
            if len(arguments) > 2:
                return self.spelt(arguments[2], scope, MONGODB)
            explicit = self._schema_collection(arguments[1], scope) if arguments[1:] else []
            return explicit or _collection_of(self._model_name(arguments[0], scope))
        if method == "define" and "sequelize" in library and arguments:
            return self._sequelize(self.code.texts.name(arguments[0], scope), call, scope)
        return []

    def of_name(self, name: str, path: str, library: str) -> Tables:
        if "goose" in library:
            return _collection_of(name)
        models = self._prisma_models if "prisma" in library else {}
        models = self._sequelize_models if "sequelize" in library else models
        by_file = models.get(name[:1].lower() + name[1:])
        return by_file[nearest(path, by_file)[0]] if by_file else []

    def _model_name(self, value: Expr, scope: Scope) -> str | None:
        if isinstance(value, ir.Get) and value.name == "name":  # `Order.name`, of a class
            origins = self.code.tracer.trace(value.holder, scope)
            if classes := [origin for origin in origins if isinstance(origin, Scope)]:
                return name_of(classes[0])
        return self.code.texts.name(value, scope)

    def _schema_collection(self, schema: Expr, scope: Scope) -> Tables:
        for origin in self.code.tracer.trace(schema, scope):
            for step in origin.steps if isinstance(origin, LibraryObject) else ():
                # The first argument holds the fields, and one of those may be called `collection`.
                call = step.node
                if (
                    isinstance(call, ir.Call)
                    and call.arguments[1:]
                    and (value := option_of(call, "collection"))
                ):
                    return self.spelt(value, step.scope, MONGODB)
        return []

    def _sequelize(self, name: str | None, call: ir.Call, scope: Scope) -> Tables:
        position = {"init": 0, "define": 1}.get(ir.last_name(call), len(call.arguments))
        attributes = next(iter(call.arguments[position:]), None)
        return with_columns(self._sequelize_table(name, call, scope), of_attributes(attributes))

    def _sequelize_table(self, name: str | None, options: ir.Call, scope: Scope) -> Tables:
        if value := option_of(options, "tableName"):
            return self.spelt(value, scope)
        if value := option_of(options, "modelName"):
            name = self.code.texts.name(value, scope)
        if name is None or self._is_set("freezeTableName", options):
            return named(name)
        plural = pluralize(name)
        return named(underscore(plural) if self._is_set("underscored", options) else plural)

    def _is_set(self, key: str, options: ir.Call) -> bool:
        own = option_of(options, key)
        return (self._sequelize_defaults.get(key) if own is None else own) is True

    @cached_property
    def _sequelize_calls(self) -> list[tuple[ir.Call, Scope]]:
        paths = sorted(self.code.mentioning("sequelize", "Sequelize", "DataTypes"))
        return [call for file in self.code.load(paths) for call in file.calls]

    @cached_property
    def _sequelize_defaults(self) -> dict[Expr, Expr]:
        """The options under `define` in `new Sequelize(…)`, which hold for every model."""
        given = (option_of(call, "define") for call, _ in self._sequelize_calls)
        return dict(
            entry for value in given if isinstance(value, ir.Map) for entry in value.entries
        )

    @cached_property
    def _sequelize_models(self) -> _Models:
        models: dict[str, dict[str, Tables]] = defaultdict(dict)
        for call, scope in self._sequelize_calls:
            method, name = ir.last_name(call), None
            if method == "define" and len(call.arguments) > 1:
                name = self.code.texts.name(call.arguments[0], scope)
            elif method == "init" and len(call.arguments) == 2:
                name, holder = ir.last_name(receiver_of(call)), scope.enclosing_type
                name = name_of(holder) if holder and name in ("this", "super") else name
            if name:
                tables = self._sequelize(name, call, scope)
                models[name[:1].lower() + name[1:]][scope.file.path] = tables
        return models

    @cached_property
    def _prisma_models(self) -> _Models:
        models: dict[str, dict[str, Tables]] = defaultdict(dict)
        for path in self.code.project.with_suffix(".prisma"):
            schema = self.code.project.text(path) or ""
            store = MONGODB if re.search(r'provider\s*=\s*"mongodb"', schema) else None
            for name, body in _PRISMA_MODEL.findall(schema):
                mapped = _PRISMA_MAP.search(body)
                tables = named(mapped[1] if mapped else name, store)
                fields = listed(given or field for field, given in _PRISMA_FIELD.findall(body))
                models[name[:1].lower() + name[1:]][path] = with_columns(tables, fields)
        return models


def _collection_of(model: str | None) -> Tables:
    name = (model or "").lower()
    if name and not _UNCOUNTABLE.fullmatch(name):
        ending = "es" if name.endswith(("x", "s")) else "s"
        name = name + ending if _REGULAR.fullmatch(name) else pluralize(name)
    return named(name, MONGODB)
