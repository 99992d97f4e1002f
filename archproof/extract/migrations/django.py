"""The steps of Django's migrations. They name models and fields, which earlier ones have placed."""

from collections import defaultdict
from collections.abc import Iterator

from archproof.extract.migrations.calls import Script, argument
from archproof.extract.migrations.steps import Step
from archproof.extract.orm.tables.code import option_of
from archproof.languages import ir
from archproof.languages.ir import Expr

_KEYS = ("ForeignKey", "OneToOneField")


class Application:
    """The models of one application, as the migrations that were read so far leave them."""

    def __init__(self, label: str) -> None:
        self._label = label
        self._tables: dict[str, str] = {}  # of the models that name their own
        self._fields: dict[str, dict[str, Expr]] = defaultdict(dict)
        self._without_table: set[str] = set()  # proxies, and models that Django does not manage

    def steps_in(self, script: Script) -> Iterator[Step]:
        only_in_state: set[int] = set()
        for call, _ in script.calls():
            name = ir.last_name(call)
            if name in ("SeparateDatabaseAndState", "RunSQL"):
                position = 2 if name == "RunSQL" else 1
                operations = script.value(argument(call, position, "state_operations"))
                only_in_state.update(map(id, ir.descendants(operations)))
            if name == "RunSQL":
                yield from script.sql_steps(argument(call, 0, "sql"), call.line)
            elif name.endswith(("Model", "ModelTable", "Field")):
                is_field = name.endswith("Field")
                keys = ("model_name",) if is_field else ("name", "old_name")
                model = script.text(argument(call, 0, *keys)).lower()
                steps = list((self._on_field if is_field else self._on_model)(script, call, model))
                if id(call) not in only_in_state and model not in self._without_table:
                    yield from steps

    def _table(self, model: str) -> str:
        return self._tables.get(model) or f"{self._label}_{model}"

    def _on_model(self, script: Script, call: ir.Call, model: str) -> Iterator[Step]:
        name, line, table = ir.last_name(call), call.line, self._table(model)
        if name == "CreateModel":
            given, listed = argument(call, 2, "options"), argument(call, 1, "fields")
            options = dict(given.entries) if isinstance(given, ir.Map) else {}
            self._tables[model] = script.text(options.get("db_table", ""))
            self._without_table.discard(model)
            if options.get("proxy") is True or options.get("managed") is False:
                self._without_table.add(model)
            pairs = (pair.items for pair in _items(listed) if isinstance(pair, ir.List))
            fields = self._fields[model] = {script.text(pair[0]): pair[-1] for pair in pairs}
            columns = (_column(script, *field) for field in fields.items())
            yield Step("add", line, self._table(model), columns=tuple(filter(None, columns)))
        elif name == "DeleteModel":
            yield Step("drop", line, table)
        elif name == "RenameModel":
            new = script.text(argument(call, 1, "new_name")).lower()
            self._tables[new], self._fields[new] = self._tables.get(model, ""), self._fields[model]
            yield Step("rename", line, table, new_name=self._table(new))
        elif name == "AlterModelTable":
            value = argument(call, 1, "table")
            self._tables[model] = "" if value in (None, ir.NULL) else script.text(value)
            yield Step("rename", line, table, new_name=self._table(model))

    def _on_field(self, script: Script, call: ir.Call, model: str) -> Iterator[Step]:
        name, line, table = ir.last_name(call), call.line, self._table(model)
        if name not in ("AddField", "RemoveField", "RenameField", "AlterField"):
            return
        field, fields = script.text(argument(call, 1, "name", "old_name")), self._fields[model]
        definition = fields.pop(field, None)
        column = _column(script, field, definition)
        if name == "RemoveField":
            dropped = (table, column) if column else (f"{table}_{field}", None)
            yield Step("drop", line, *dropped)
            return
        if name == "RenameField":
            field = script.text(argument(call, 2, "new_name"))
        is_known = definition is not None or name == "RenameField"
        fields[field] = definition if name == "RenameField" else argument(call, 2, "field")
        new = _column(script, field, fields[field])
        if name == "AddField":
            yield Step("add", line, table, new) if new else Step("add", line, f"{table}_{field}")
        elif column and new and is_known:
            yield Step("rename", line, table, column, new)


def _items(node: Expr) -> tuple[Expr, ...]:
    return node.items if isinstance(node, ir.List) else ()


def _column(script: Script, field: str, definition: Expr) -> str | None:
    """None for a field that has a table of its own."""
    if not isinstance(definition, ir.Call):
        return field
    if (kind := ir.last_name(definition)) == "ManyToManyField":
        return None
    if explicit := option_of(definition, "db_column"):
        return script.text(explicit)
    return f"{field}_id" if kind.endswith(_KEYS) else field
