"""Which table a value stands for: a model, one of its objects, a repository or a collection."""

import re
from collections.abc import Iterable

from archproof.extract.orm.origins import LibraryObject, Origin, Step, type_text_of
from archproof.extract.orm.scopes import Scope
from archproof.extract.orm.tables.code import Code
from archproof.extract.orm.tables.columns import of_table
from archproof.extract.orm.tables.naming.base import MONGODB, Naming, Tables, named, with_columns
from archproof.languages import ir
from archproof.languages.ir import Expr

_COLLECTIONS = ("collection", "Collection", "getCollection", "GetCollection", "get_collection", "C")
# These take a table's name, or its model.
_TABLES = re.compile(
    r"(?:pg|mysql|sqlite|update)?Table|table|(?:select|delete)From|insertInto|from|into|batchInsert"
)
_MODELS = re.compile(r"Model|Set|(?:get|getTree|getMongo|getCustom)Repository|getModelForClass")
# These take any number of models, or their columns.
_SELECTING = ("select", "query", "select_from")
_REPOSITORY = re.compile(r"\w*(?:Repository\w*|Mapper|Dao|DAO|Executor)\s*[<\[](.*)")
_ATTRIBUTE_COLLECTIONS = ("pymongo", "motor", "flask_pymongo")


class Subjects:
    """`library` is the module through which the query runs."""

    def __init__(self, code: Code, naming: Naming) -> None:
        self._code, self._naming, self._tracer = code, naming, code.tracer
        self._open: set[Step] = set()

    def of(self, value: Expr, scope: Scope, library: str) -> Tables:
        return self.of_origins(self._tracer.trace(value, scope), library)

    def of_origins(self, origins: Iterable[Origin], library: str) -> Tables:
        tables = (table for origin in origins for table in self._of_origin(origin, library))
        return list(dict.fromkeys(tables))

    def of_argument(self, value: Expr, scope: Scope, library: str) -> Tables:
        """An attribute of a model's object, such as `order.customer`, is not that model."""
        origins = self._tracer.elements(self._tracer.trace(value, scope))
        whole = (o for o in origins if not isinstance(o, LibraryObject) or o.is_instance)
        return self.of_origins(whole, library)

    def of_columns(self, value: Expr, scope: Scope, library: str) -> Tables:
        """Finds the model in `Order`, `Order.total` and `func.sum(Order.total)`."""
        if isinstance(value, ir.Get) and (tables := self.of_columns(value.holder, scope, library)):
            return tables
        if isinstance(value, ir.Call):
            parts = (value.callee, *value.arguments)
            return [table for part in parts for table in self.of_columns(part, scope, library)]
        return self.of(value, scope, library)

    def chosen_by(self, call: ir.Call, scope: Scope, library: str) -> Tables:
        """The tables of a call such as `collection("orders")` or `getRepository(Order)`."""
        method, first = ir.last_name(call), call.arguments[0] if call.arguments else None
        if tables := self._naming.of_call(call, scope, library):
            return tables
        if method in _COLLECTIONS and call.arguments:
            return self._naming.spelt(first, scope, MONGODB)
        if method in _SELECTING and "sql" in library:
            return [t for value in call.arguments for t in self.of_columns(value, scope, library)]
        if call.arguments and (_TABLES.fullmatch(method) or self._is_knex(call, scope, library)):
            models = self.of_argument(first, scope, library)
            return models or with_columns(self.written(first, scope), of_table(call))
        if _MODELS.fullmatch(method):
            by_type = self.of_type(" ".join(call.type_texts), scope, library)
            return by_type or self.of_argument(first, scope, library) or [None]
        return []

    def written(self, value: Expr, scope: Scope) -> Tables:
        """Reads `orders`, `shop.orders` and `orders as o`."""
        words = (self._code.texts.name(value, scope) or "").split()
        name = words[0].rpartition(".")[2].strip('`"') if words else ""
        return named(name if re.fullmatch(r"[\w$-]+", name) else None)

    def _is_knex(self, call: ir.Call, scope: Scope, library: str) -> bool:
        """Whether it calls the client itself, as in `db("orders")`."""
        origins = self._tracer.trace(call.callee, scope) if library == "knex" else ()
        return any(isinstance(origin, LibraryObject) and origin.is_instance for origin in origins)

    def _of_origin(self, origin: Origin, library: str) -> Tables:
        if isinstance(origin, Scope):
            return self._of_class(origin, library) if origin.is_type else []
        if not isinstance(origin, LibraryObject):
            return []
        if origin.module.partition(".")[0] in _ATTRIBUTE_COLLECTIONS:
            return self._of_pymongo(origin, library)
        if origin.module == "django.contrib.auth.models" and origin.names[:1] in (
            ("User",),
            ("Group",),
        ):
            return named(f"auth_{origin.names[0].lower()}")
        if any(name.endswith("_set") for name in origin.names):
            return [None]  # Django's way back along a foreign key, to another model
        for step in reversed(origin.steps):
            if step not in self._open:
                self._open.add(step)
                try:
                    if tables := self._of_step(step, library):
                        return tables
                finally:
                    self._open.remove(step)
        return []

    def _of_pymongo(self, origin: LibraryObject, library: str) -> Tables:
        """A collection is `db.orders`, `db["orders"]` or `db.get_collection("orders")`."""
        if not origin.is_instance:
            return named(origin.names[-1], MONGODB) if origin.names else []
        for step in origin.steps[-1:]:
            if isinstance(step.node, ir.Index):
                return self._naming.spelt(step.node.key, step.scope, MONGODB)
            return self._of_step(step, library)
        return []

    def _of_step(self, step: Step, library: str) -> Tables:
        node, scope = step.node, step.scope
        if isinstance(node, ir.Class):
            return self._of_class(scope, library)
        if isinstance(node, ir.Call):
            # `session.get(Order, 1)` gives an order.
            is_lookup = ir.last_name(node) in ("get", "get_object_or_404") and node.arguments[1:]
            if is_lookup or (
                ir.last_name(node) in ("exec", "scalar", "scalars", "execute") and node.arguments
            ):
                return self.of_argument(node.arguments[0], scope, library)
            return self.chosen_by(node, scope, library)
        for mark in node.annotations if isinstance(node, ir.Parameter | ir.Field) else ():
            if isinstance(mark, ir.Call) and ir.last_name(mark) in (
                "InjectModel",
                "InjectRepository",
            ):
                return self._injected(mark, scope, library)
        return self.of_type(type_text_of(node), scope, library)

    def _injected(self, mark: ir.Call, scope: Scope, library: str) -> Tables:
        """NestJS names a model by its class, or for Mongoose by any text."""
        if not mark.arguments:
            return []
        if name := self._code.texts.name(mark.arguments[0], scope):
            return self._naming.of_name(name, scope.file.path, library)
        return self.of_columns(mark.arguments[0], scope, library)

    def _of_class(self, holder: Scope, library: str) -> Tables:
        """A class is a model, or a repository whose base says which model it keeps."""
        for scope in self._naming.lineage(holder):
            for base in scope.node.base_texts if isinstance(scope.node, ir.Class) else ():
                if generic := _REPOSITORY.search(base):
                    return self.of_type(generic[1].partition(",")[0], scope, library) or [None]
        return self._naming.of_model(holder, library)

    def of_type(self, type_text: str, scope: Scope, library: str) -> Tables:
        models = self._code.classes_in(type_text, scope)
        return next(filter(None, (self._naming.of_model(model, library) for model in models)), [])
