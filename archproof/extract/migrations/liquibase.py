"""The steps in a Liquibase changelog, in XML, YAML or JSON."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from archproof.extract.migrations import sql
from archproof.extract.migrations.steps import Step
from archproof.formats.yaml_tree import Table, documents_of
from archproof.languages.manifests import BadManifest
from archproof.languages.xml_manifests import xml_root
from archproof.model.errors import ArchproofError


class _Change(NamedTuple):
    kind: str
    line: int
    options: Mapping[str, Any]
    columns: tuple[str, ...]


def steps_in(path: str, text: str) -> Iterator[Step]:
    if "databaseChangeLog" in text:
        for change in _in_xml(text) if path.endswith(".xml") else _in_yaml(path, text):
            yield from _steps(change)


def _steps(change: _Change) -> Iterator[Step]:
    kind, line, options, columns = change

    def option(*names: str) -> str:
        return str(next(filter(None, map(options.get, names)), ""))

    table = option("tableName", "viewName", "oldTableName", "oldViewName")
    if kind in ("createTable", "createView"):
        yield Step("add", line, table, columns=columns or None)
    elif kind in ("dropTable", "dropView"):
        yield Step("drop", line, table)
    elif kind in ("renameTable", "renameView"):
        yield Step("rename", line, table, new_name=option("newTableName", "newViewName"))
    elif kind == "addColumn":
        yield from (Step("add", line, table, column) for column in columns)
    elif kind == "dropColumn":
        yield from (Step("drop", line, table, name) for name in columns or [option("columnName")])
    elif kind == "renameColumn":
        yield Step("rename", line, table, option("oldColumnName"), option("newColumnName"))
    elif kind == "mergeColumns":
        yield from (
            Step("drop", line, table, option(key)) for key in ("column1Name", "column2Name")
        )
        yield Step("add", line, table, option("finalColumnName"))
    elif kind == "sql":
        yield from (step._replace(line=line) for step in sql.steps_in(option("sql")))


def _in_xml(text: str) -> Iterator[_Change]:
    try:
        root = xml_root(text)
    except BadManifest as error:
        raise ArchproofError("invalid_file", f"it {error}") from None
    forward = {change for group in root.iter("changeSet") for change in group}
    offset, line = 0, 1
    for element in root.iter():  # An element does not know its line, so its tag is sought.
        start = max(text.find(f"<{element.tag}", offset), offset)
        line, offset = line + text.count("\n", offset, start), start + 1
        if element in forward:
            options = {**element.attrib, "sql": "".join(element.itertext())}
            yield _Change(element.tag, line, options, _names(element))


def _names(change: Element) -> tuple[str, ...]:
    return tuple(column.get("name", "") for column in change.iterfind("column"))


def _in_yaml(path: str, text: str) -> Iterator[_Change]:
    roots = (root for root in documents_of(path, text) if isinstance(root, Table))
    for entry in (entry for root in roots for entry in root.tables("databaseChangeLog")):
        for change in entry.table("changeSet").tables("changes"):
            for kind in change:
                options = change.table(kind) or {"sql": change.text(kind)}
                listed = change.table(kind).tables("columns")
                names = tuple(column.table("column").text("name") or "" for column in listed)
                yield _Change(kind, change.lines[kind], options, names)
