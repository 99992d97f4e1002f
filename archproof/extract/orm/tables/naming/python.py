"""Table names in SQLAlchemy, SQLModel, Django, Peewee, Tortoise, MongoEngine and Beanie."""

import posixpath
import re

from inflection import underscore

from archproof.extract.orm.scopes import Scope
from archproof.extract.orm.tables.naming.base import (
    MONGODB,
    Naming,
    Tables,
    given_name,
    member_of,
    name_of,
    named,
)
from archproof.languages import ir
from archproof.languages.ir import Expr


class PythonNaming(Naming):
    def of_class(self, model: Scope, library: str) -> Tables:
        bases = self.code.tracer.libraries((model,))
        dotted = {".".join((base.module, *base.names)) for base in bases}
        packages = {name.partition(".")[0] for name in dotted}
        if declared := self._declared(model):
            return declared
        if any(n.startswith("django.") and n.endswith(("Model", "User")) for n in dotted):
            return self._django(model)
        if any(name.endswith(("Manager", "QuerySet")) for name in dotted):
            return []
        name = name_of(model)
        if "sqlmodel" in packages:
            return named(name.lower())
        if "flask_sqlalchemy" in packages:
            return named(underscore(name))
        if not packages.isdisjoint(("peewee", "playhouse", "tortoise")):
            return self._set_in(model, "Meta", "table_name", "table") or named(name.lower())
        if "beanie" in packages:
            return self._set_in(model, "Settings", "name", store=MONGODB) or named(name, MONGODB)
        if "mongoengine" in packages:
            return self._mongoengine(model)
        return []

    def _mongoengine(self, model: Scope) -> Tables:
        """A hierarchy of documents is kept in the collection of its first concrete class."""
        documents = [scope for scope in self.lineage(model) if self.code.tracer.libraries((scope,))]
        root = [model, *(s for s in documents if _meta_of(s).get("abstract") is not True)][-1]
        if value := _meta_of(root).get("collection"):
            return self.spelt(value, root, MONGODB)
        # Each capital starts a word, so `APIKey` gives `a_p_i_key`.
        return named(re.sub("(?=[A-Z])", "_", name_of(root)).strip("_").lower(), MONGODB)

    def _declared(self, model: Scope) -> Tables:
        """In SQLAlchemy, a class without a table of its own shares that of its base."""
        for holder in self.lineage(model):
            value = member_of(holder, "__tablename__")
            if isinstance(value, ir.Function):
                return named(_derived(name_of(model), holder.file.scopes[id(value)].returns))
            if value:
                return self.spelt(value, holder)
            if table := member_of(holder, "__table__"):
                return (
                    self.spelt(given_name(table, "name"), holder)
                    if isinstance(table, ir.Call)
                    else [None]
                )
        return []

    def _django(self, model: Scope) -> Tables:
        if explicit := self._set_in(model, "Meta", "db_table"):
            return explicit
        if self._option(model, "Meta", "proxy") is True:
            concrete = (b for b in self.lineage(model)[1:] if not self._is_abstract(b))
            return self._django(base) if (base := next(concrete, None)) else [None]
        if self._is_abstract(model):
            return [None]
        label = self.code.texts.name(self._option(model, "Meta", "app_label"), model)
        return named(f"{label or self._app_label(model.file.path)}_{name_of(model).lower()}")

    def _is_abstract(self, model: Scope) -> bool:
        is_model = bool(self.code.tracer.libraries((model,)))
        return not is_model or self._option(model, "Meta", "abstract") is True

    def _app_label(self, path: str) -> str:
        """It is the name of the application's package, unless its `AppConfig` gives another."""
        above, models, _ = f"/{path}".rpartition("/models/")
        folder = above[1:] if models else posixpath.dirname(path)
        if (configuration := posixpath.join(folder, "apps.py")) in self.code.index.paths:
            for scope in self.code.load([configuration])[0].scopes.values():
                if scope.is_type and (label := member_of(scope, "label")):
                    return self.code.texts.name(label, scope) or posixpath.basename(folder)
        return posixpath.basename(folder)

    def _option(self, model: Scope, inner: str, *keys: str) -> Expr:
        options = model.file.scopes.get(id(member_of(model, inner)))
        return (
            next(filter(None, (member_of(options, key) for key in keys)), None) if options else None
        )

    def _set_in(self, model: Scope, inner: str, *keys: str, store: str | None = None) -> Tables:
        value = self._option(model, inner, *keys)
        return self.spelt(value, model, store) if value else []


def _meta_of(document: Scope) -> dict[Expr, Expr]:
    meta = member_of(document, "meta")
    return dict(meta.entries) if isinstance(meta, ir.Map) else {}


def _derived(name: str, returned: list[Expr]) -> str | None:
    """Reads the usual `declared_attr`, which returns `cls.__name__.lower()`."""
    is_lowered = [ir.dotted(value) for value in returned] == ["cls.__name__.lower"]
    return name.lower() if is_lowered else None
