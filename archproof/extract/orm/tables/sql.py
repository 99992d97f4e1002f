"""The tables that a text of SQL reads and writes."""

import logging
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from archproof.model.facts import TableKind

if TYPE_CHECKING:
    from sqlglot import exp

HOLE = "archproof_hole"  # stands for what is known only at run time, and parses as a name
_MAX_CHARACTERS = 20_000  # of a statement that is parsed whole
_DIALECTS = ("postgres", "mysql", "tsql", "sqlite", "oracle")

_STRING_OR_COMMENT = re.compile(r"('[^']*+')|--[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_PLACEHOLDER = re.compile(
    r"%\(\w+\)s|%(?:\[\d\]|\d\$)?[sdvq]|\?\??\d*(?![#\w])|\$\d+|[:?]?[#$]?\{(?:[^{}]|\{[^{}]*\})*\}"
    r"|(?<![:\w])(?::(?:\.\.\.)?|[@$])[\w.]+"
)
# MyBatis allows these tags in an annotation. The first three stand for a keyword.
_TAG = re.compile(
    r"<(where|set)>|</?(?:script|if|where|set|foreach|choose|when|otherwise)\b[^<>]*>"
)
_START = re.compile(
    r"[\s(]*+(?:(select|with\s+(?:recursive\s+)?\S+\s*(?:\([^()]*\)\s*)?as\s*(?:\w+\s+){0,2}(?=\())"
    r"|(?:insert|replace|upsert)\s+(?:\w+\s+){0,2}into|insert|update|delete|merge|truncate"
    r"|copy\s+[\w.\"]+\s*(?:\([^()]*\)\s*)?from)(?!\w)",
    re.IGNORECASE,
)
# What follows the first word of a statement, and seldom that of a sentence.
_SHAPE = re.compile(
    r"[\s(]*+(?:select\b.*\bfrom\s|with\b|(?:insert|replace|upsert)\s+(?:\w+\s+){0,2}into\s"
    r"|update\s+(?:\S+\s+){1,12}set\s|delete\s+(?:\w+\s+)?from\s|merge\b.*\busing\b|truncate\s"
    r"|copy\b.*\bstdin\b)",
    re.IGNORECASE | re.DOTALL,
)
_CAPITALS = re.compile(r"[\s(]*+[A-Z]{4,}\b")
_SIGN = re.compile(
    r"(?i)[*=]|\bcount\(|\b(?:values|in)\s*\(|\b(?:order|group) by\b|^truncate table"
)
_COMMAND = re.compile(
    r"(?i)\s*+(?:create|alter|drop|comment|grant|revoke|begin|start|commit|rollback|savepoint|release"
    r"|set|reset|pragma|show|use|vacuum|analyze|optimize|reindex|explain|(?:un)?lock|(?:un)?listen"
    r"|end|close|deallocate|discard)\b"
)
_ROUTINE = re.compile(r"(?i)\bcreate\s+(?:\w+\s+){0,3}(?:trigger|function|procedure|rule)\b")
_CLAUSE = re.compile(
    r"(?i)[()]|\b(?:where|set|values|(?:order|group)\s+by|on\s+(?:conflict|duplicate)|limit)\b"
)
# The database's tables about itself hold none of a system's data.
_CATALOG = re.compile(r"(?i)(?:information_schema|pg_catalog|sys)\.|\.(?:pg_|sqlite_|dual$)")
_SOURCE = re.compile(r"(?i)\b(?:from|join)\b")


class Reference(NamedTuple):
    kind: TableKind
    name: str | None  # None if it is computed, or the statement cannot be parsed
    owner: str | None = None  # in JPQL's `join o.pets`, the entity that `o` stands for
    columns: tuple[str, ...] | None = None  # None if it could use any


def has_no_tables(text: str) -> bool:
    """Whether it is DDL, a command such as `begin`, or a statement such as `select 1`."""
    is_command = _COMMAND.match(_STRING_OR_COMMENT.sub(" ", text))
    return bool(is_command or (any(_statements(text)) and not references(text, True)))


@lru_cache(maxsize=1024)
def references(text: str, is_sql: bool) -> tuple[Reference, ...]:
    """Unless the text `is_sql`, it may as well be a sentence, and counts only if it shows more."""
    by_statement = []
    for statement in _statements(text):
        in_capitals = _CAPITALS.match(statement)
        if is_sql or (_SHAPE.match(statement) and (in_capitals or _SIGN.search(statement))):
            by_statement.append(_references_in(statement, bool(is_sql or in_capitals)))
    return tuple(dict.fromkeys(reference for group in by_statement for reference in group))


def _statements(text: str) -> Iterator[str]:
    """Leaves out DDL, and with it the statements in the body of a trigger."""
    text = _STRING_OR_COMMENT.sub(lambda match: "''" if match[1] else " ", text)
    if not _ROUTINE.search(text):
        text = _TAG.sub(lambda tag: f" {tag[1] or ''} ", text)
        yield from (part.strip() for part in text.split(";") if _START.match(part))


def _references_in(statement: str, may_be_broken: bool) -> list[Reference]:
    start = _START.match(statement)
    unknown = Reference("reads_table" if start and start[1] else "writes_table", None)
    statement = _PLACEHOLDER.sub(HOLE, statement)
    statement = re.sub(r"(?i)^(?:replace|upsert)\b", "insert", statement)
    if tree := _parsed(statement):
        tables = list(_tables_of(tree))
        # A hole may hold the whole `from` clause.
        is_cut_short = not tables and statement.endswith(HOLE) and not _SOURCE.search(statement)
        return [unknown] if is_cut_short and not _selects_a_value(statement) else tables
    # A statement that is built in pieces is often whole up to its conditions.
    head, rest = _split_at_clause(statement)
    tree = _parsed(head) if rest else None
    if tree is None:
        return [unknown] if may_be_broken else []
    hidden = [Reference("reads_table", None)] if _SOURCE.search(rest) else []
    return [*(table._replace(columns=None) for table in _tables_of(tree)), *hidden]


def _selects_a_value(statement: str) -> bool:
    return statement.lower().split() == ["select", HOLE]


def _split_at_clause(statement: str) -> tuple[str, str]:
    depth = 0
    for mark in _CLAUSE.finditer(statement):
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        if depth == 0 and mark[0] != ")":
            return statement[: mark.start()], statement[mark.start() :]
    return statement, ""


def _parsed(statement: str) -> "exp.Expr | None":
    if len(statement) > _MAX_CHARACTERS:
        return None
    import sqlglot

    # It would log each statement that it cannot parse, with the text.
    logging.getLogger("sqlglot").disabled = True
    has_brackets = re.search(r"[\s.]\[\w", statement)
    for dialect in ("tsql", *_DIALECTS) if has_brackets else _DIALECTS:
        try:
            tree = sqlglot.parse_one(statement, read=dialect)
        except Exception:  # on odd text, its parsers raise more than their own errors
            continue
        if isinstance(tree, sqlglot.exp.Query | sqlglot.exp.DML | sqlglot.exp.TruncateTable):
            return tree
    return None


def _tables_of(tree: "exp.Expr") -> Iterator[Reference]:
    from sqlglot import exp

    tables = [
        table
        for table in tree.find_all(exp.Table, bfs=False)
        # The others are table functions, and the names in `for update of`.
        if isinstance(table.this, exp.Identifier | exp.Dot) and not table.find_ancestor(exp.Lock)
    ]
    aliased = {table.alias.lower(): table for table in tables if table.alias}
    # `delete o from orders o` and `update o … from orders o` name their target by its alias.
    written = [
        table if table.alias else aliased.get(table.name.lower(), table)
        for table in tables
        if _is_target(table)
    ]
    for table in written:
        if not _is_temporary(table):
            yield Reference("writes_table", _name_of(table), None, _columns_of(table, tables))
    for table in tables:
        if _is_target(table) or any(table is target for target in written):
            continue
        if not _is_temporary(table) and not _CATALOG.match(f"{table.db}.{table.name}"):
            owner = aliased.get(table.db.lower())
            columns = _columns_of(table, tables)
            yield Reference("reads_table", _name_of(table), owner.name if owner else None, columns)


def _columns_of(table: "exp.Table", tables: Sequence["exp.Table"]) -> tuple[str, ...] | None:
    """A column that is written without its table counts for each table of the statement."""
    from sqlglot import exp

    tree, own = table.root(), {table.name.lower(), table.alias.lower()}
    others = {t.alias_or_name.lower() for t in tables if t.name.lower() != table.name.lower()} - own
    if isinstance(tree, exp.Insert | exp.Copy) and tree.this is table:
        return None  # It gives a value for every column.
    names = set()
    for node in tree.find_all(exp.Star, exp.Identifier):
        place = node.parent
        if isinstance(place, exp.Column) and (
            node is not place.this or place.table.lower() in others
        ):
            continue
        if isinstance(node, exp.Star):
            if not isinstance(place, exp.Count):
                return None
        elif HOLE in node.name:
            if not isinstance(place, exp.Table) and not _is_value(place):
                return None
        elif not isinstance(place, exp.Table | exp.TableAlias | exp.Alias):
            if node.name.lower() in own and not (isinstance(place, exp.Column) and place.table):
                return None  # The whole row is taken, as in `to_json(orders)`.
            names.add(node.name)
    return tuple(sorted(names))


def _is_value(hole: "exp.Expr | None") -> bool:
    """Whether a part that is known only at run time stands where a parameter does."""
    from sqlglot import exp

    while isinstance(hole, exp.Expr) and isinstance(hole.parent, exp.Cast | exp.Paren | exp.Any):
        hole = hole.parent
    if hole is None or isinstance(hole, exp.Schema | exp.TableAlias):
        return False
    is_operand = (
        isinstance(hole.parent, exp.Binary | exp.In | exp.Between) and hole.arg_key != "this"
    )
    is_listed = isinstance(hole.parent, exp.Tuple | exp.Limit | exp.Offset)
    return is_listed or (is_operand and not isinstance(hole.parent, exp.Connector))


def _is_target(table: "exp.Table") -> bool:
    from sqlglot import exp

    place = table.parent if isinstance(table.parent, exp.Schema) else table
    statement = place.parent
    if isinstance(statement, exp.Delete) and statement.args.get("tables"):
        return place.arg_key == "tables"
    if isinstance(statement, exp.DML | exp.Into):
        return place.arg_key == "this"
    return isinstance(statement, exp.TruncateTable)


def _is_temporary(table: "exp.Table") -> bool:
    """Whether it is a common table expression that is in scope, or T-SQL's `#name`."""
    from sqlglot import exp

    if table.this.args.get("temporary"):
        return True
    node: exp.Expr = table
    while not table.db and not _is_target(table) and (outer := node.parent):
        if isinstance(outer, exp.With):
            # In its own body, the name means the real table, unless the expression is recursive.
            is_recursive = outer.recursive or isinstance(node.this, exp.Union)
            visible = outer.expressions if is_recursive else outer.expressions[: node.index]
        else:
            clause = outer.args.get("with_")
            visible = clause.expressions if clause and clause is not node else []
        if any(expression.alias.lower() == table.name.lower() for expression in visible):
            return True
        node = outer
    return False


def _name_of(table: "exp.Table") -> str | None:
    return None if HOLE in table.name else table.name
