"""The repository around the file that is being edited."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from archproof.edit.documents import Document
from archproof.engine.context import RequestContext
from archproof.engine.revisions import Revision
from archproof.engine.specs import load_spec, ownership_in
from archproof.extract.extraction import Extraction
from archproof.model.errors import ArchproofError, unknown_name
from archproof.model.facts import Fact
from archproof.source import Unreadable
from archproof.source.overlay import Overlay
from archproof.source.writing import is_gits_own


class EditContext:
    def __init__(self, context: RequestContext, revision: Revision) -> None:
        self.context = context
        self.revision = revision

    def open(self, written: str) -> Document:
        """A symlink stands for the file that it leads to, which must be in the working tree."""
        revision, root = self.revision, self.revision.checkout.root
        path = revision.repository.relative(written)
        listing = revision.listing
        if revision.kind == "working_tree":
            real = Path(os.path.realpath(root / path))
            if not real.is_relative_to(root) or is_gits_own(real):
                raise ArchproofError("forbidden", f"'{written}' leads out of the working tree")
            path = real.relative_to(root).as_posix()
        content = revision.read(path)
        if content is None:
            name = path.rpartition("/")[2]
            folder = path.removesuffix(name)
            near = (
                p for p in listing.files if p.endswith(name) or p.rpartition("/")[0] == folder[:-1]
            )
            raise unknown_name("unknown_file", "file", path, near)
        return Document(path, content)

    def with_documents(self, documents: Iterable[Document]) -> "EditContext":
        """The context as it would be once these documents were written."""
        changes: dict[str, bytes | None] = {
            document.path: document.content for document in documents
        }
        revision = self.revision._replace(
            source=Overlay(self.revision.source, changes),
            overlaid=self.revision.overlaid.union(changes),
        )
        return EditContext(self.context, revision)

    def paths(self, suffixes: tuple[str, ...]) -> list[str]:
        return [path for path in self.revision.listing.ordered if path.endswith(suffixes)]

    def mentioning(self, words: Iterable[str], suffixes: tuple[str, ...]) -> Iterator[Document]:
        """The files that hold one of these as a whole word."""
        words = list(words)
        # A pattern that starts with its word is searched for many times faster.
        spelt = map(re.escape, words)
        pattern = re.compile("|".join(rf"{word}(?<![\w$]{word})(?![\w$])" for word in spelt))
        plain = [word.encode() for word in words] if "".join(words).isascii() else [b""]
        for path in self.paths(suffixes):
            try:
                content = self.revision.source.read(path).content
            except Unreadable as error:
                message = f"cannot tell whether '{path}' uses {words[0]}: {error}"
                raise ArchproofError("unreadable_path", message) from error
            # UTF-16 and UTF-32 have a zero beside each ASCII character.
            if any(word in content for word in plain) or b"\0" in content[:8]:
                document = Document(path, content)
                if pattern.search(document.text):
                    yield document

    def imports_of(self, path: str) -> Sequence[Fact]:
        return self._extraction.facts(self.revision.source, [path], frozenset({"imports"}))[
            path
        ].facts

    def component_of(self, path: str) -> str | None:
        try:
            return next(
                iter(ownership_in(self.revision, load_spec(self.revision)).owners(path)), None
            )
        except ArchproofError:
            return None

    @cached_property
    def _extraction(self) -> Extraction:
        return Extraction(None)
