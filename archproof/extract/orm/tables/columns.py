"""The columns that a model maps. Where that is not sure, there is no answer.

A name too many only makes a change look more harmful, so a doubtful one is included.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from archproof.extract.orm.scopes import Scope
from archproof.extract.orm.tables.code import Code, option_of
from archproof.languages import ir
from archproof.languages.ir import Expr

Columns = tuple[str, ...] | None
ANY_KEY = "*_id"  # stands for the foreign keys that an ORM adds for relations declared elsewhere
TIMESTAMPS = ("created_at", "updated_at", "deleted_at")

_OPTIONS = ("name", "db_column", "column_name", "source_field", "field", "fieldName", "value")
_NAMING = re.compile(r"(?:Join)?Column(?:Info)?|mapped_column|Table(?:Field|Id)")
_RELATION = re.compile(r"(?:Many|One)ToOne(?:Field)?|ForeignKey(?:Field)?|BelongsTo")
# With these, the table has columns that the class does not show.
_HIDING = re.compile(
    r"\b(?:Embedded(?:Id)?|embedded|(?:Table)?Inheritance|SecondaryTable|Owned|__table__"
    r"|polymorphic_on|Formula)\b|@Column\(\s*\(\)\s*=>"
)
_PLAIN_BASE = re.compile(
    r"\w*(?:Model|Base|BaseEntity)|declarative_base|Serializable|Comparable|Cloneable|Generic"
    r"|AsyncAttrs|MappedAsDataclass|object|I[A-Z]\w+"
)
# The IR has neither Go's tags nor the attributes of a C# property.
_WRITTEN_BESIDE = (
    re.compile(r"(?m)^\s*(?P<field>\w+)\s[^`\n]*`[^`]*\bcolumn:(?P<column>\w+)"),
    re.compile(r'[\[,]\s*Column\(\s*"(?P<column>[^"]+)"[^{;]*?(?P<field>\w+)\s*\{'),
)


def of_model(lineage: Sequence[Scope], code: Code) -> Columns:
    """`lineage` is a model, and the classes of the repository that it extends."""
    bases = {base.names[-1] for base in code.tracer.libraries(tuple(lineage[:1])) if base.names}
    texts = [code.project.text(holder.file.path) or "" for holder in lineage]
    if not all(map(_PLAIN_BASE.fullmatch, bases)) or any(map(_HIDING.search, texts)):
        return None
    names: list[str | None] = []
    for holder, text in zip(lineage, texts, strict=True):
        written = [match for pattern in _WRITTEN_BESIDE for match in pattern.finditer(text)]
        for field, calls, type_text in _fields(holder):
            given = [code.texts.name(value, holder) for value in _given_names(calls, holder)]
            names += given or [m["column"] for m in written if m["field"] == field] or [field]
            is_relation = any(_RELATION.fullmatch(ir.last_name(call)) for call in calls)
            if is_relation or any(code.classes_in(type_text, holder)):
                names.append(f"{field}_id")
    if not names or None in names:
        return None
    implicit = TIMESTAMPS if "Model" in bases and not lineage[0].file.path.endswith(".py") else ()
    return listed(["id", *implicit, *filter(None, names)])


def of_attributes(attributes: Expr) -> Columns:
    """Reads the object that Sequelize is given, which has an entry for each attribute."""
    if not isinstance(attributes, ir.Map):
        return None
    names = [
        dict(value.entries).get("field", key) if isinstance(value, ir.Map) else key
        for key, value in attributes.entries
    ]
    known = [name for name in names if isinstance(name, str)]
    return listed(["id", ANY_KEY, *TIMESTAMPS, *known]) if known == names else None


def of_table(call: ir.Call) -> Columns:
    """Reads SQLAlchemy's `Table("orders", metadata, Column("total"))`."""
    parts = call.arguments[2:]
    if option_of(call, "autoload_with") or not all(isinstance(part, ir.Call) for part in parts):
        return None
    calls = (part for part in _calls(*parts) if ir.last_name(part) == "Column")
    names = [next(iter(column.arguments), None) for column in calls]
    known = [name for name in names if isinstance(name, str)]
    return listed(known) if known and known == names else None


def listed(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({name.strip('`"') for name in names}))


def _fields(holder: Scope) -> Iterator[tuple[str, list[ir.Call], str]]:
    """Yields each field's name, the calls in its annotations and its value, and its type."""
    for member in holder.node.members if isinstance(holder.node, ir.Class) else ():
        if isinstance(member, ir.Field) and "static" not in member.traits:
            if not member.name.startswith("__"):
                yield member.name, _calls(*member.annotations, member.value), member.type_text
        elif isinstance(member, ir.Function):
            for given in (given for given in member.parameters if given.kind == "field"):
                yield str(given.pattern), _calls(*given.annotations), given.type_text
            # JPA allows its annotations on getters, and SQLAlchemy a column in a `declared_attr`.
            calls = _calls(*member.annotations, member.body)
            if marks := [call for call in calls if _NAMING.fullmatch(ir.last_name(call))]:
                yield member.name.removeprefix("get"), marks, ""


def _calls(*roots: Expr) -> list[ir.Call]:
    return [node for node in ir.descendants(*roots) if isinstance(node, ir.Call)]


def _given_names(calls: Sequence[ir.Call], holder: Scope) -> Iterator[Expr]:
    # In TypeORM, the first argument is the column's type.
    is_name_first = not holder.file.path.endswith((".ts", ".js"))
    for call in calls:
        name = ir.last_name(call)
        if _NAMING.fullmatch(name) or name.endswith(("Column", "Property")):
            first = call.arguments[0] if call.arguments and is_name_first else None
            is_python = holder.file.path.endswith(".py")  # There it may be a type too.
            value = option_of(call, *_OPTIONS) or (
                None if is_python and type(first) is not str else first
            )
        else:
            value = option_of(call, "db_column", "column_name", "source_field")
        if value:
            yield value
