"""Imports from the tokens alone, for code that the grammar cannot parse."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from itertools import pairwise

from archproof.languages.nodes import line_at
from archproof.languages.typescript.references import (
    IDENTIFIER,
    Doubt,
    Form,
    Reference,
    ScriptImports,
    is_import_type,
    string_value,
)

_STRING = rb"""(?P<literal>"_*"|'_*'|`_*`)"""
_FROM = re.compile(rb"from\s*" + _STRING)
_SIDE_EFFECT = re.compile(rb"(?<![\w$#.])import\s*" + _STRING)
_AUGMENTATION = re.compile(rb"declare\s+module\s*" + _STRING)
_ARGUMENT = re.compile(_STRING + rb"\s*(?:\)|,(?:[^()]*\))?)")
_STATEMENT_WORD = re.compile(rb"(?:im|ex)port\b")
_IMPORT_CLAUSE = re.compile(
    rb"import(?:\s*[{*]|[ \t]+(?!(?:type\s+)?" + IDENTIFIER + rb"\s*=|as\b|in\b)[\w$])"
)
_TYPE_CLAUSE = re.compile(rb"(?:im|ex)port\s+type(?:of)?\b\s*[^\s,]")
_ONLY_BRACES = re.compile(rb"(?:im|ex)port\s*\{([^{}]*)\}\s*")
_TYPE_SPECIFIER = re.compile(rb"type(?:of)?\s+(?!as\s+\S+$)\S")
_TYPE_EQUALS = re.compile(rb"\bimport\s+type\s+" + IDENTIFIER + rb"\s*=\s*$")
_IMPORT_CALL = re.compile(rb"import\s*(?:\.\s*(?:defer|source)\s*)?\(\s*")
_WILDCARD = re.compile(
    rb"import\s*\.\s*meta\s*\.\s*(?:glob|globEager|webpackContext)\b"
    rb"|require\s*\.\s*(?:context|call|apply|main\s*\.\s*require)\b"
)
_WORKER = re.compile(rb"Worker\s*\(\s*new\s+URL\s*\(\s*(?=[^()]*import\.meta\.url)")
_PARAMETERS = re.compile(rb"\)|(?:\.\.\.)?[\w$]+\??\s*:|[\w$, ]*\)[ \t]*\{")
_PART_OF_NAME = re.compile(rb"(?:[\w$#\x80-\xff]|(?<!\.\.)\.\s*)\Z")
_LOADER_OWNER = re.compile(rb"\b(?:module|globalThis|global|window|meta)\s*\??\.\s*$")


def recover(
    source: bytes, mask: bytes, start: int, loaders: Iterable[bytes], typed: bool
) -> ScriptImports:
    """Returns what is imported from `start` on. `loaders` are the names that `require` goes by."""
    tokens = _Tokens(source, mask, start)
    references = [*tokens.statements(), *tokens.import_calls(typed), *tokens.require_calls(loaders)]
    return ScriptImports(references, list(tokens.unfinished_statements()))


class _Tokens:
    def __init__(self, source: bytes, mask: bytes, start: int) -> None:
        self._source = source
        self._mask = mask
        self._start = start
        self._statement_starts = [match.start() for match in self._words(_STATEMENT_WORD)]

    def _before(self, match: re.Match[bytes]) -> bytes:
        return self._mask[max(match.start() - 80, 0) : match.start()]

    def _words(self, pattern: re.Pattern[bytes]) -> Iterator[re.Match[bytes]]:
        for match in pattern.finditer(self._mask, self._start):
            if not _PART_OF_NAME.search(self._before(match)):
                yield match

    def _literal(
        self, start: int, match: re.Match[bytes], form: Form, type_only: bool
    ) -> Reference:
        specifier = string_value(self._source[match.start("literal") : match.end("literal")])
        line = line_at(self._source, start)
        return Reference(match.start("literal"), line, specifier, form, type_only, recovered=True)

    def _computed(self, match: re.Match[bytes], construct: str) -> Reference:
        line = line_at(self._source, match.start())
        return Reference(match.end(), line, construct, "computed", recovered=True)

    def statements(self) -> Iterator[Reference]:
        for word in self._words(_FROM):
            index = bisect(self._statement_starts, word.start())
            start = self._statement_starts[index - 1] if index else word.start()
            yield self._literal(
                start, word, "static", _only_types(self._mask[start : word.start()])
            )
        for match in _SIDE_EFFECT.finditer(self._mask, self._start):  # even after a stray dot
            yield self._literal(match.start(), match, "static", False)
        for keyword in self._words(_AUGMENTATION):
            yield self._literal(keyword.start(), keyword, "augmentation", True)

    def unfinished_statements(self) -> Iterator[Doubt]:
        for start, end in pairwise([*self._statement_starts, len(self._mask)]):
            if _IMPORT_CLAUSE.match(self._mask, start) and not _FROM.search(self._mask, start, end):
                yield Doubt(line_at(self._source, start), "an import names no module")

    def import_calls(self, typed: bool) -> Iterator[Reference]:
        for word in self._words(_IMPORT_CALL):
            if argument := _ARGUMENT.match(self._mask, word.end()):
                is_type = typed and is_import_type(self._mask, word.start(), argument.end())
                yield self._literal(
                    word.start(), argument, "static" if is_type else "dynamic", is_type
                )
            elif not _PARAMETERS.match(self._mask, word.end()):
                yield self._computed(word, "import()")
        for match in self._words(_WILDCARD):
            yield self._computed(match, b"".join(match[0].split()).decode())
        for call in _WORKER.finditer(self._mask, self._start):
            if argument := _ARGUMENT.match(self._mask, call.end()):
                yield self._literal(call.start(), argument, "path", False)
            else:
                yield self._computed(call, "new Worker()")

    def require_calls(self, loaders: Iterable[bytes]) -> Iterator[Reference]:
        callees = [*map(re.escape, loaders), rb"createRequire\s*\([^()]*\)"]
        call = re.compile(rb"(?:%b)\s*(?:\?\.\s*)?(?:<[^()]*>)?\(\s*" % b"|".join(callees))
        for match in call.finditer(self._mask, self._start):
            before = self._before(match)
            if _PART_OF_NAME.search(before) and not _LOADER_OWNER.search(before):
                continue
            if argument := _ARGUMENT.match(self._mask, match.end()):
                is_type = bool(_TYPE_EQUALS.search(before))
                yield self._literal(match.start(), argument, "require", is_type)
            elif not _PARAMETERS.match(self._mask, match.end()):
                yield self._computed(match, "require()")


def _only_types(clause: bytes) -> bool:
    """Whether a statement, cut off before its `from`, takes nothing but types."""
    if b";" in clause or b"=" in clause:  # The keyword belongs to an earlier statement.
        return False
    if _TYPE_CLAUSE.match(clause):
        return True
    braces = _ONLY_BRACES.fullmatch(clause)
    names = list(filter(None, map(bytes.strip, braces[1].split(b",")))) if braces else []
    return bool(names) and all(map(_TYPE_SPECIFIER.match, names))
