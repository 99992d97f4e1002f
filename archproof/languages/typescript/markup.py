"""The code inside a Vue or Svelte file: its script blocks and the expressions in its markup."""

import re
from typing import NamedTuple

from archproof.languages.nodes import line_at
from archproof.languages.typescript.lexer import Lexer
from archproof.languages.typescript.nodes import Dialect, dialect_of
from archproof.languages.typescript.references import Doubt, Reference

_VUE_TOKEN = re.compile(rb"<!--|\{\{|<(/?)([A-Za-z][^\s/>]*)")
_SVELTE_TOKEN = re.compile(rb"<!--|\{|<(/?)([A-Za-z][^\s/>{]*)")
_ATTRIBUTE_NAME = re.compile(rb"[\s/]*([^\s/>={]*)(\s*=\s*)?")
_VUE_VALUE = re.compile(rb""""[^"]*"|'[^']*'|[^\s>]*""")
_VALUE_ENDS = {b'"': re.compile(rb'["{]'), b"'": re.compile(rb"['{]")}
_BARE_VALUE_END = re.compile(rb"[\s>{]")
_LOADS = re.compile(rb"\b(?:import|require)\s*[(.]")
_SCRIPT_TAG = re.compile(rb"^</?script\b", re.MULTILINE)
_SCRIPT_TYPE = re.compile(r"|module|.*(?:script|babel|[jt]sx?)")
_PUG_TAG = re.compile(rb"(?:^[ \t]*|: )([A-Za-z][\w-]*)", re.MULTILINE)
_DIRECTIVE = (":", "@", "#", ".", "v-", "generic")
_MAX_DOUBTS = 20  # each can cost a search to the end of the file


class Block(NamedTuple):
    start: int
    end: int
    dialect: Dialect


class Markup:
    def __init__(self, source: bytes, suffix: str) -> None:
        self._source = source
        self._is_vue = suffix == ".vue"
        self._lexer = Lexer(source, jsx=False)
        self._open_templates = 0
        self._plain_until = 0
        self.scripts: list[Block] = []
        self.expressions: list[Block] = []  # only those that may load a module
        self.all_expressions: list[tuple[int, int]] = []
        self.tags: list[tuple[str, int]] = []  # each with its offset
        self.sources: list[Reference] = []  # the `src` of a block
        self.doubts: list[Doubt] = []
        self._scan()

    def _scan(self) -> None:
        at = 0
        pattern = _VUE_TOKEN if self._is_vue else _SVELTE_TOKEN
        while token := pattern.search(self._source, at):
            if len(self.doubts) >= _MAX_DOUBTS:
                self._doubt(at, "its markup has too many faults to read on")
                return
            if token[0] == b"<!--":
                at = self._past(b"-->", token, "a comment")
            elif token[0] == b"{{":
                at = self._interpolation(token.end())
            elif token[0] == b"{":
                at = self._braces(token.start())
            else:
                at = self._tag(token)

    def _doubt(self, offset: int, cause: str) -> None:
        self.doubts.append(Doubt(line_at(self._source, offset), cause))

    def _past(self, closer: bytes, opener: re.Match[bytes], what: str) -> int:
        end = self._source.find(closer, opener.end() - 2)
        if end < 0:
            self._doubt(opener.start(), f"{what} is never closed")
        return opener.end() if end < 0 else end + len(closer)

    def _expression(self, start: int, end: int) -> None:
        self.all_expressions.append((start, end))
        if _LOADS.search(self._source, start, end):
            self.expressions.append(Block(start, end, "ts"))

    def _interpolation(self, start: int) -> int:
        if start <= self._plain_until:
            return start
        end = self._source.find(b"}}", start)
        tag = _SCRIPT_TAG.search(self._source, start, max(end, 0))
        if end < 0 or tag:  # Plain text, as under v-pre.
            self._plain_until = tag.start() if tag else len(self._source)
            return start
        self._expression(start, end)
        return end + 2

    def _braces(self, start: int) -> int:
        if re.match(rb"\{\s*/\w", self._source[start : start + 8]):  # {/if}
            return start + 1
        end = self._lexer.scan(start + 1, nested=True)
        if end is None:
            self._doubt(start, "an expression in the markup is never closed")
            return start + 1
        self._expression(start + 1, end - 1)
        return end

    def _tag(self, token: re.Match[bytes]) -> int:
        attributes, at = self._attributes(token.end())
        if _SCRIPT_TAG.search(self._source, token.end(), at):
            self._doubt(token.start(), "a tag is never closed")
            return token.end()
        name = token[2]
        if token[1]:
            if name == b"script":
                self._doubt(token.start(), "a script block ends here, and its start was not found")
            self._open_templates -= name == b"template" and self._open_templates > 0
            return at
        is_top_level = self._is_vue and not self._open_templates
        self.tags.append((name.decode("utf-8", "replace"), token.start()))
        src = attributes.get("src", "")
        if (is_top_level and src) or (name == b"script" and src.startswith(".")):
            line = line_at(self._source, token.start())
            self.sources.append(Reference(token.start(), line, src, "static"))
        if self._source.endswith(b"/>", 0, at):
            return at
        if name == b"template" and attributes.get("lang", "html") == "html":
            self._open_templates += 1
        elif is_top_level or name in (b"script", b"style"):
            return self._raw_block(name, attributes, at)
        return at

    def _raw_block(self, name: bytes, attributes: dict[str, str], start: int) -> int:
        close = re.compile(rb"</%b\s*>" % re.escape(name)).search(self._source, start)
        if close is None:
            self._doubt(start, f"<{name.decode()}> is never closed")
        end = close.start() if close else len(self._source)
        if name == b"template":  # Pug's tags start their lines.
            self.tags += (
                (tag[1].decode(), tag.start(1))
                for tag in _PUG_TAG.finditer(self._source, start, end)
            )
        script_type = attributes.get("type", "")
        language = attributes.get("lang") or ("ts" if "typescript" in script_type else "js")
        is_script = name == b"script" and _SCRIPT_TYPE.fullmatch(script_type)
        if is_script and language in ("js", "jsx", "javascript", "ts", "tsx", "typescript"):
            dialect = "ts" if language == "typescript" else dialect_of(f".{language}")
            self.scripts.append(Block(start, end, dialect))
        elif is_script or (name == b"template" and _LOADS.search(self._source, start, end)):
            cause = f"its <{name.decode()}> is in {language}, which cannot be read"
            self.doubts.append(Doubt(line_at(self._source, start), cause, "unsupported_language"))
        return close.end() if close else start

    def _attributes(self, at: int) -> tuple[dict[str, str], int]:
        """Returns the attributes from here on, and the end of their tag."""
        attributes: dict[str, str] = {}
        while match := _ATTRIBUTE_NAME.match(self._source, at):
            name, at = match[1].decode(), match.end()
            if match[2]:
                start, at = at, self._value(at)
                quoted = self._source.startswith((b'"', b"'"), start)
                attributes[name] = self._source[start + quoted : at - quoted].decode(
                    "utf-8", "replace"
                )
                if name == "generics" or (self._is_vue and name.startswith(_DIRECTIVE)):
                    self._expression(start + quoted, at - quoted)
            elif self._source.startswith(b"{", at):
                at = at + 1 if self._is_vue else self._braces(at)
            elif not name:
                break
        return attributes, min(at + 1, len(self._source))

    def _value(self, start: int) -> int:
        if self._is_vue:
            value = _VUE_VALUE.match(self._source, start)
            return value.end() if value else start
        quoted_end = _VALUE_ENDS.get(self._source[start : start + 1])
        at = start + (quoted_end is not None)
        while stop := (quoted_end or _BARE_VALUE_END).search(self._source, at):
            if stop[0] != b"{":
                return stop.end() if quoted_end else stop.start()
            at = self._braces(stop.start())
        return len(self._source)
