"""The top-level declarations of code, found by name, in a form that layout does not affect."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from posixpath import basename, commonpath, splitext
from typing import NamedTuple

from archproof.extract.endpoints.data_types.lowering import TREES
from archproof.formats.decoding import decode
from archproof.languages import Family, ir, is_test, running_language
from archproof.links.values import FileSet
from archproof.model.errors import ArchproofError

_DECLARED = re.compile(
    r"\b(?:class|record|struct|enum|interface|type|def|function|const|let|var)\s+(?=(\w+))"
    r"|^(\w+)\s*[:=]",
    re.MULTILINE,
)
_POSITIONS = {"line", "start_line", "declaration_line", "span"}
_NOTES = {"description", "deprecation_reason", "deprecationReason"}
_RESOLVING = {"resolve", "subscribe"}  # the keys of functions that only give a field its value


class Declaration(NamedTuple):
    path: str
    name: str
    node: ir.Node


def spelling(node: object) -> str:
    """Equal for two pieces of code that differ only in positions, descriptions and resolvers."""
    if not isinstance(node, tuple):
        return "" if node is None or node is False else str(node)
    if not (fields := getattr(node, "_fields", None)):
        is_ignored = len(node) == 2 and type(node[0]) is str and node[0] in _NOTES | _RESOLVING
        return "" if is_ignored else " ".join(filter(None, map(spelling, node)))
    parts = (part for name, part in zip(fields, node, strict=True) if name not in _POSITIONS)
    inner = [*map(spelling, parts)][fields[0] == "form" :]
    return f"({','.join(inner)})"


class Code:
    """One state of a repository's code in one family of languages, outside tests."""

    def __init__(self, files: FileSet, family: Family) -> None:
        self._files, self._family = files, family
        self.statements = cache(self._statements)

    @cached_property
    def texts(self) -> dict[str, str]:
        texts = {}
        for path in sorted(self._files.paths):
            language = running_language(path)
            if language and language.family == self._family and not is_test(path):
                try:
                    texts[path] = decode(self._files.read(path) or b"")
                except ArchproofError:  # Its declarations are missing, which is a change too.
                    continue
        return texts

    @cached_property
    def _paths_by_name(self) -> dict[str, set[str]]:
        """A search of the text, so that only the files that matter are parsed."""
        paths = defaultdict(set)
        for path, text in self.texts.items():
            for after_keyword, assigned in _DECLARED.findall(text):
                paths[after_keyword or assigned].add(path)
        return paths

    def _statements(self, path: str) -> tuple[ir.Expr, ...]:
        lowered = TREES.read(splitext(path)[1], self.texts.get(path, "").encode())
        return ir.read_all(lowered[0]) if lowered else ()

    def declared_in(self, path: str) -> Iterator[Declaration]:
        for node in (pending := list(self.statements(path))):
            if isinstance(node, ir.Module):
                pending += node.statements
            elif isinstance(node, ir.Class | ir.Function | ir.Const | ir.Interface):
                yield Declaration(path, node.name, node)
            elif isinstance(node, ir.Let) and isinstance(node.pattern, str):
                yield Declaration(path, node.pattern, node)

    def find(self, name: str, path: str) -> list[Declaration]:
        """What a name may mean in a file. Of several files that declare it, the nearest count."""
        own = (each.node for each in self.declared_in(path) if each.name == name)
        imports = [value for node in own if isinstance(value := _value(node), ir.Import)]
        names = {name, *(each.name for each in imports)}
        found = [
            each
            for other in sorted({p for n in names for p in self._paths_by_name.get(n, ())})
            for each in self.declared_in(other)
            if each.name in names
        ]
        # A default export has another name at home, so all that its file declares counts.
        stems = {basename(each.module) for each in imports if each.name == "default"}
        for other in self.texts if stems and not found else ():
            found += self.declared_in(other) if splitext(basename(other))[0] in stems else ()
        found = [each for each in found if not isinstance(_value(each.node), ir.Import)]
        nearest = max((len(commonpath([each.path, path])) for each in found), default=0)
        return [each for each in found if len(commonpath([each.path, path])) == nearest]

    def named_in(self, text: str, path: str) -> list[Declaration]:
        """A type may be named in a string, so every word counts."""
        words = dict.fromkeys(re.findall(r"\w+", text))
        return [each for word in words for each in self.find(word, path)]


def _value(node: ir.Node) -> ir.Expr:
    return node.value if isinstance(node, ir.Let | ir.Const) else None
