"""Parses a spec file and everything that it imports."""

import posixpath
from collections.abc import Callable, Iterable

from archproof.formats.decoding import decode
from archproof.model.errors import ArchproofError
from archproof.spec.parsing.lexer import lex
from archproof.spec.parsing.parser import parse
from archproof.spec.problems import Problems
from archproof.spec.syntax import ParsedFile
from archproof.spec.tokens import Source, Token, quoted

# A link from a folder to itself gives one file endless names, and no cycle ever shows.
MAX_IMPORT_DEPTH = 100
MAX_FILES = 5000


class Loader:
    def __init__(self, read: Callable[[str], bytes | None], problems: Problems) -> None:
        self.sources: dict[str, Source] = {}  # each before its imports
        self.files: list[ParsedFile] = []  # each after its imports
        self.complete = True  # false if an import failed, which may be where a name is declared
        self._read = read
        self._problems = problems

    def load(self, name: str, content: bytes, importers: tuple[str, ...] = ()) -> None:
        source = self.sources[name] = self._source(name, decode(content), is_root=not importers)
        tokens, imports = lex(source, self._problems)
        if "\ufffd" in source.text:
            self._refuse_garbled_paths(tokens)
        parsed, misplaced_imports = parse(tokens, self._problems)
        for path in (*imports, *misplaced_imports):
            self._follow(path, (*importers, name))
        self.files.append(parsed)

    def _source(self, name: str, text: str, is_root: bool) -> Source:
        if (
            is_root
            and not name.endswith(".ag")
            and (name.endswith(".o") or text.lstrip()[:1] == "{")
        ):
            from archproof.spec.artifact import as_source

            return as_source(name, text, self._problems)
        return Source(name, text)

    def _refuse_garbled_paths(self, tokens: Iterable[Token]) -> None:
        """Such a glob would match no file. In a comment or a reason, the damage is harmless."""
        for token in tokens:
            if token.kind == "string" and "\ufffd" in token.text and "/" in token.text:
                message = "this path has a character that is not UTF-8"
                self._problems.error(token, message, "save the spec as UTF-8")

    def _follow(self, path: Token, chain: tuple[str, ...]) -> None:
        relative = path.value.replace("\\", "/")
        name = posixpath.normpath(posixpath.join(posixpath.dirname(chain[-1]), relative))
        if name in chain:
            cycle = " -> ".join((*chain[chain.index(name) :], name))
            self._problems.error(path, f"the imports form a cycle: {cycle}")
        elif name not in self.sources:
            content = self._content(path, name, len(chain))
            if content is None:
                self.complete = False
            else:
                self.load(name, content, chain)

    def _content(self, path: Token, name: str, depth: int) -> bytes | None:
        if not path.value.endswith(".ag"):
            reason = "its name must end in '.ag'"
        elif not path.value.isprintable():
            reason = "its name holds a control character"
        elif depth > MAX_IMPORT_DEPTH:
            reason = f"imports are nested more than {MAX_IMPORT_DEPTH} deep"
        elif len(self.sources) >= MAX_FILES:
            reason = f"the spec has more than {MAX_FILES} files"
        else:
            try:
                content = self._read(name)
            except ArchproofError as error:
                reason = error.message
            else:
                if content is not None:
                    return content
                reason = "there is no such file" if name == path.value else f"{name} does not exist"
        self._problems.error(path, f"cannot import {quoted(path.value)}: {reason}")
        return None
