"""Values in JSON and YAML files that know their place, and that `$ref` can lead to."""

import posixpath
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple
from urllib.parse import unquote

from archproof.formats.decoding import decode
from archproof.formats.yaml_tree import Items, Table, documents_of
from archproof.model.errors import ArchproofError


class Files:
    """The files that references may lead to. Each is parsed once, and nothing is downloaded."""

    def __init__(self, read: Callable[[str], bytes | None] = lambda _: None) -> None:
        self._read = read
        self._roots: dict[str, Any] = {}
        self._named: dict[str, dict[str, Node]] = {}
        self.documents: list[str] = []  # those that were added, and not reached by a reference
        self.errors: dict[str, ArchproofError] = {}
        self.unread: set[str] = set()  # the references that led to nothing

    def add(self, path: str, value: Any) -> "Node":
        self._roots[path] = value
        self.documents.append(path)
        return self.root(path)

    def root(self, path: str) -> "Node":
        """Its value is None if the file is missing or invalid."""
        if path not in self._roots:
            self._roots[path] = None
            try:
                text = decode(self._read(path) or b"")
                self._roots[path] = next(iter(documents_of(path, text)), None)
            except ArchproofError as error:
                self.errors[path] = error
        return Node(None, path, 1, self).child(self._roots[path], 1)

    def named(self, path: str) -> Mapping[str, "Node"]:
        """The schemas of a file that have an `$id` or an anchor, by the reference to each."""
        if path not in self._named:
            self._named[path] = named = {}
            for node in self.root(path).descendants():
                for key, start in (("$id", ""), ("$anchor", "#"), ("$dynamicAnchor", "#")):
                    if name := node.text(key):
                        named[start + name] = node
        return self._named[path]


class Node(NamedTuple):
    """Asking for what is not there gives a node whose value is None, at its parent's place."""

    value: Any
    file: str
    line: int
    files: Files

    def child(self, value: Any, line: int) -> "Node":
        return Node(value, self.file, line, self.files)

    @property
    def place(self) -> tuple[str, int]:
        """A schema that was made from code says where its type or field is declared."""
        if isinstance(line := self.names.get("x-line"), int):
            return self.names.get("x-file", self.file), line
        return self.file, self.line

    @property
    def names(self) -> Mapping[str, Any]:
        return self.value if isinstance(self.value, dict) else {}

    def at(self, key: str) -> "Node":
        lines = self.value.lines if isinstance(self.value, Table) else {}
        return self.child(self.names.get(key), lines.get(key, self.line))

    def entries(self) -> dict[str, "Node"]:
        return {key: self.at(key) for key in self.names}

    def items(self) -> list["Node"]:
        values = self.value if isinstance(self.value, list | tuple) else ()
        lines = values.lines if isinstance(values, Items) else [self.line] * len(values)
        return list(map(self.child, values, lines))

    def text(self, key: str) -> str | None:
        return scalar_text(self.names.get(key))

    def texts(self, key: str) -> list[str]:
        """The scalars of a list, or the one scalar."""
        value = self.names.get(key)
        values = value if isinstance(value, list | tuple) else [value]
        return [text for text in map(scalar_text, values) if text is not None]

    def flag(self, key: str) -> bool:
        return (self.text(key) or "").lower() == "true"

    def descendants(self) -> Iterator["Node"]:
        """This node and each mapping and list below it, once, however often YAML aliases it."""
        pending, seen = [self], set()
        while pending:
            node = pending.pop()
            if isinstance(node.value, dict | list) and id(node.value) not in seen:
                seen.add(id(node.value))
                yield node
                pending += [*node.entries().values(), *node.items()]

    def target(self, ref: str) -> "Node | None":
        """What a reference that is written here leads to, if that is among the files."""
        found = self._target(ref)
        if found is None and ref.startswith("#/") and self.file not in self.files.documents:
            # A part that is pasted into its document may refer to that as if it were there.
            documents = sorted(self.files.documents, key=self._nearness, reverse=True)
            found = next(filter(None, (self.files.root(p)._target(ref) for p in documents)), None)
        if found is None:
            self.files.unread.add(ref)
        return found

    def _nearness(self, path: str) -> int:
        return len(posixpath.commonpath([self.file, path]))

    def _target(self, ref: str) -> "Node | None":
        address, _, pointer = ref.partition("#")
        path = posixpath.normpath(posixpath.join(posixpath.dirname(self.file), unquote(address)))
        is_outside = ":" in address or path.startswith(("/", "../"))
        node = None if is_outside else self.files.root(path if address else self.file)
        if node is None or node.value is None:
            node = self.files.named(self.file).get(address)
        if node and pointer[:1] not in ("", "/"):
            return self.files.named(node.file).get(f"#{pointer}")
        for segment in unquote(pointer).split("/")[1:] if node else ():
            assert node is not None
            key = segment.replace("~1", "/").replace("~0", "~")
            by_index = {str(index): item for index, item in enumerate(node.items())}
            node = by_index.get(key) or node.at(key)
        return node if node and node.value is not None else None


def scalar_text(value: object) -> str | None:
    """Files give scalars as text, and code gives them as numbers and flags."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, str | int | float) else None
