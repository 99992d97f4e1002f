"""YAML or JSON as dicts, lists and text, with the line of every key.

Scalars stay text, since YAML would read the status `200` as a number and the country `NO` as
false. The tree is built from events, so that no depth of nesting can overflow a stack.
"""

import re
from typing import Any

import yaml

from archproof.formats.errors import error_at

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
# Valid in JSON but not in YAML: escaped halves of a surrogate pair, and some control characters.
_JSON_ONLY = re.compile(r"\\u[dD][89a-fA-F]\w\w|[\x7f-\x9f\ufffe\uffff]")
_MAX_DEPTH = 200


class Table(dict[str, Any]):
    def __init__(self, line: int = 1) -> None:
        super().__init__()
        self.line = line
        self.lines: dict[str, int] = {}

    def table(self, key: str) -> "Table":
        """The mapping under `key`, or an empty one."""
        value = self.get(key)
        return value if isinstance(value, Table) else Table(self.line)

    def text(self, key: str) -> str | None:
        value = self.get(key)
        return value if isinstance(value, str) else None

    def texts(self, key: str) -> tuple[str, ...]:
        value = self.get(key)
        items = value if isinstance(value, list) else [value]
        return tuple(each for each in items if isinstance(each, str))

    def tables(self, key: str) -> list["Table"]:
        value = self.get(key)
        return [e for e in value if isinstance(e, Table)] if isinstance(value, list) else []

    def flag(self, key: str) -> bool:
        return (self.text(key) or "").lower() == "true"


def documents_of(path: str, text: str) -> list[Any]:
    is_json = text.lstrip().startswith("{")
    source = _JSON_ONLY.sub("\ufffd", text).replace("\t", " ") if is_json else text
    try:
        return _build(path, source)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or getattr(error, "reason", "it cannot be parsed")
        line, column = (mark.line + 1, mark.column + 1) if mark else (1, 1)
        message = f"not valid {'JSON' if is_json else 'YAML'}: {cause}"
        raise error_at(path, text, line, message, column) from None


def _build(path: str, text: str) -> list[Any]:
    documents: list[Any] = []
    anchors: dict[str, Any] = {}
    # Each open collection, with its anchor and what it holds so far, as values and their lines.
    open_: list[tuple[Any, list[tuple[Any, int]]]] = []
    event: Any
    for event in yaml.parse(text, _LOADER):
        line = event.start_mark.line + 1
        value: Any
        if isinstance(event, yaml.CollectionStartEvent):
            if len(open_) > _MAX_DEPTH:
                raise error_at(path, text, line, "it is nested too deeply")
            open_.append((event, []))
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            event, items = open_.pop()
            line = event.start_mark.line + 1
            is_list = isinstance(event, yaml.SequenceStartEvent)
            value = [item for item, _ in items] if is_list else _table(line, items)
        elif isinstance(event, yaml.ScalarEvent):
            value = None if not event.style and event.value in ("", "~", "null") else event.value
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise error_at(path, text, line, f"the anchor '{event.anchor}' is not defined")
            value = anchors[event.anchor]
        else:
            continue
        if event.anchor:
            anchors[event.anchor] = value
        if open_:
            open_[-1][1].append((value, line))
        else:
            documents.append(value)
    return documents


def _table(line: int, items: list[tuple[Any, int]]) -> Table:
    table = Table(line)
    for (key, at), (value, _) in zip(items[::2], items[1::2], strict=True):
        if key == "<<":
            for merged in value if isinstance(value, list) else [value]:
                for name in merged if isinstance(merged, Table) else ():
                    if name not in table:
                        table[name], table.lines[name] = merged[name], merged.lines[name]
        elif isinstance(key, str):
            table[key], table.lines[key] = value, at
    return table
