"""Table names in GORM and ent."""

from functools import cached_property

from inflection import tableize, underscore

from archproof.extract.orm.scopes import Scope
from archproof.extract.orm.tables.naming.base import Naming, Tables, name_of, named


class GoNaming(Naming):
    def of_class(self, model: Scope, library: str) -> Tables:
        for method in self.code.tracer.members((model,), "TableName"):
            if isinstance(method, Scope):
                return self.spelt(method.returns[0], method) if len(method.returns) == 1 else [None]
        # A struct that holds or embeds the connection is a store, and no model.
        libraries = self.code.tracer.libraries((model,))
        if "gorm" not in library or any(base.names == ("DB",) for base in libraries):
            return []
        name = name_of(model)
        return named(
            underscore(name) if self._is_singular or name[-1:].isdigit() else tableize(name)
        )

    def of_name(self, name: str, path: str, library: str) -> Tables:
        return named(tableize(name)) if library.startswith("entgo.io") else []

    @cached_property
    def _is_singular(self) -> bool:
        return bool(self.code.mentioning("SingularTable"))
