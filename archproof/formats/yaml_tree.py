"""The one reader of YAML, and of JSON that needs line numbers.

Scalars stay text, since YAML would read the status `200` as a number and the country `NO` as false.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import yaml
from yaml.composer import Composer
from yaml.constructor import SafeConstructor

from archproof.formats.errors import error_at, error_between

# Valid in JSON but not in YAML: escaped halves of a surrogate pair, and some control characters.
_JSON_ONLY = re.compile(r"\\u[dD][89a-fA-F]\w\w|[\x7f-\x9f\ufffe\uffff]")
_MAX_DEPTH = 200
_MERGE_TAGS = ("!reset", "!override")  # Compose has these.


class _Loader(Composer, yaml.CSafeLoader):
    """It parses in C for speed, and composes in Python, where deep nesting cannot crash."""

    def __init__(self, text: str) -> None:
        yaml.CSafeLoader.__init__(self, text)
        Composer.__init__(self)

    def compose_node(self, parent: Any, index: Any) -> Any:
        if not self.check_event(yaml.AliasEvent):  # YAML lets an anchor be defined again
            self.anchors.pop(getattr(self.peek_event(), "anchor", None), None)
        return super().compose_node(parent, index)


class Items(list[Any]):
    lines: tuple[int, ...] = ()


class Table(dict[str, Any]):
    tags: Mapping[str, str] = {}  # of the values that are marked `!reset` or `!override`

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
        return tuple(item for item in items if isinstance(item, str))

    def texts_with_lines(self, key: str) -> list[tuple[str, int]]:
        value = self.get(key)
        if not isinstance(value, Items):
            return [(text, self.lines[key]) for text in self.texts(key)]
        return [row for row in zip(value, value.lines, strict=True) if isinstance(row[0], str)]

    def tables(self, key: str) -> list["Table"]:
        value = self.get(key)
        return [e for e in value if isinstance(e, Table)] if isinstance(value, list) else []

    def flag(self, key: str) -> bool:
        return (self.text(key) or "").lower() == "true"


def compose(path: str, text: str) -> list[yaml.Node]:
    """The root node of each document. A mistake is raised with its line."""
    is_json = text.lstrip().startswith("{")
    source = _JSON_ONLY.sub("\ufffd", text).replace("\t", " ") if is_json else text
    try:
        return list(yaml.compose_all(source, _Loader))
    except RecursionError:
        raise error_at(path, text, 1, "it is nested too deeply") from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        mark = getattr(error, "problem_mark", None)
        offset = mark.index if mark else getattr(error, "position", 0)
        cause = getattr(error, "problem", None) or getattr(error, "reason", "it cannot be parsed")
        message = f"not valid {'JSON' if is_json else 'YAML'}: {cause}"
        raise error_between(path, text, offset, offset, message, _hint_at(text, offset)) from None


def documents_of(path: str, text: str, is_typed: bool = False) -> list[Any]:
    """Each document as tables, lists and text. With `is_typed`, values may be flags and numbers."""
    converted: dict[yaml.Node, Any] = {}  # an alias is converted once

    def convert(node: yaml.Node, depth: int) -> Any:
        if isinstance(node, yaml.ScalarNode):
            return _typed(node) if is_typed else _text(node)
        if depth > _MAX_DEPTH:
            raise error_at(path, text, line_of(node), "it is nested too deeply")
        if node not in converted and isinstance(node, yaml.SequenceNode):
            converted[node] = Items(convert(item, depth + 1) for item in node.value)
            converted[node].lines = tuple(map(line_of, node.value))
        elif node not in converted:
            table, tags = Table(line_of(node)), {}
            for key, value in node.value:
                name = _text(key) if isinstance(key, yaml.ScalarNode) else None
                _add(table, name, convert(value, depth + 1), line_of(key))
                if name and value.tag in _MERGE_TAGS:
                    tags[name], table.tags = value.tag, tags
            converted[node] = table
        return converted[node]

    return [convert(root, 0) for root in compose(path, text)]


def scalars_in(root: yaml.Node) -> Iterator[yaml.ScalarNode]:
    """The values of a document in their order, without its keys."""
    pending, seen = [root], set()
    while pending:
        if (node := pending.pop()) in seen:  # an alias
            continue
        seen.add(node)
        if isinstance(node, yaml.ScalarNode):
            yield node
        else:
            is_mapping = isinstance(node, yaml.MappingNode)
            pending += (item[1] if is_mapping else item for item in reversed(node.value))


def line_of(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1


def _text(node: yaml.ScalarNode) -> Any:
    return None if not node.style and node.value in ("", "~", "null") else node.value


def _typed(node: yaml.ScalarNode) -> Any:
    if node.tag.endswith((":bool", ":int", ":float")):
        with suppress(ValueError, LookupError, yaml.YAMLError):  # The tag does not fit the text.
            return SafeConstructor().construct_object(node)
    return _text(node)


def _add(table: Table, key: Any, value: Any, line: int) -> None:
    if key == "<<":
        for merged in value if isinstance(value, list) else [value]:
            for name in merged if isinstance(merged, Table) else ():
                if name not in table:
                    table[name], table.lines[name] = merged[name], merged.lines[name]
    elif isinstance(key, str):
        table[key], table.lines[key] = value, line


def _hint_at(text: str, offset: int) -> str | None:
    """Names a cause that cannot be seen in the text."""
    if text[offset : offset + 1] == "\t":
        return "indent YAML with spaces, not tabs"
    # The parser stumbles only on the line after a key whose colon it did not take for one.
    if ":\xa0" in "".join(text[: offset + 2].splitlines()[-2:]):
        return "a no-break space follows a key; type a plain space"
    return None
