"""A part of an artifact's JSON, which knows its place and checks its own shape."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from archproof.model.errors import ArchproofError
from archproof.spec.tokens import Source, quoted

_WORD = r"[A-Za-z_][A-Za-z0-9_]*"
_SEPARATORS = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class Value(NamedTuple):
    source: Source
    data: object  # None if it is absent
    path: str
    start: int  # where it stands in the file; if it is absent, where its parent does

    @classmethod
    def root(cls, source: Source, data: object) -> "Value":
        return cls(source, data, "", len(source.text) - len(source.text.lstrip()))

    def fields(self) -> dict[str, "Value"]:
        if self.data is None:
            return {}
        if not isinstance(self.data, dict):
            raise self.error("must be an object")
        parts = self._parts()
        return {
            str(key): Value(self.source, data, self._below(str(key)), start)
            for (_, key), (start, data) in zip(parts, parts, strict=True)
        }

    def field(self, key: str) -> "Value":
        if isinstance(self.data, dict) and key not in self.data:
            return Value(self.source, None, self._below(key), self.start)
        return self.fields().get(key) or Value(self.source, None, self._below(key), self.start)

    def items(self) -> list["Value"]:
        if self.data is None:
            return []
        if not isinstance(self.data, list):
            raise self.error("must be a list")
        parts = enumerate(self._parts())
        return [Value(self.source, data, f"{self.path}[{n}]", start) for n, (start, data) in parts]

    def matching(self, pattern: str, what: str) -> str:
        """Only text of a known shape goes into a spec, so that none can pass for a rule."""
        if self.data is None:
            raise self.error("is missing")
        if not isinstance(self.data, str) or not re.fullmatch(pattern, self.data):
            raise self.error(f"must be {what}, not {quoted(self.data)}")
        return self.data

    def word(self) -> str:
        return self.matching(rf"{_WORD}|\*", "a name")

    def words(self, separator: str) -> str:
        return separator.join(value.word() for value in self.items())

    def string(self) -> str:
        text = self.matching(r'[^"\r\n\ud800-\udfff]*', "one line of text without double quotes")
        return f'"{text}"'

    def type(self) -> str:
        return self.matching(r"[A-Za-z0-9_<>,|()\[\]. ]+", "a type")

    def error(self, complaint: str) -> ArchproofError:
        span = self.source.span(self.start, self.start)
        place = f"{span.file}:{span.line}:{span.column}"
        subject = quoted(self.path) if self.path else "an artifact"
        return ArchproofError("invalid_spec", f"{place}: {subject} {complaint}", span)

    def _below(self, key: str) -> str:
        return f"{self.path}.{key}" if self.path else key

    def _parts(self) -> Iterator[tuple[int, object]]:
        """The items, or the keys and values, each with its place. The text is known to be JSON."""
        text, position = self.source.text, self.start + 1
        while (gap := _SEPARATORS.match(text, position)) and text[gap.end()] not in "]}":
            data, position = _DECODER.raw_decode(text, gap.end())
            yield gap.end(), data
