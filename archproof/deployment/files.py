"""The files of a repository as the readers of this package see them."""

import re
from collections import defaultdict
from collections.abc import Callable, Set
from functools import cached_property
from typing import Any

from archproof.model.errors import ArchproofError
from archproof.model.facts import Gap

_NOT_OURS = re.compile(
    r"(^|/)(node_modules|vendor|third_party|tests?|testdata|fixtures|examples?|samples?|docs?)/"
)


class Files:
    """Parses each file once, and collects the gaps of all readers."""

    def __init__(self, paths: Set[str], read: Callable[[str], str], name: str) -> None:
        """`read` raises an `ArchproofError` for a file that cannot be read."""
        self.paths, self.repository_name = paths, name
        self.gaps: dict[Gap, None] = {}
        self._read = read
        self._documents: dict[str, list[Any]] = {}

    def named(self, pattern: str) -> list[str]:
        """The files whose name fits, outside tests, examples and other people's code. Sorted."""
        fits = re.compile(pattern).fullmatch
        paths = (path for name, paths in self._by_name.items() if fits(name) for path in paths)
        return sorted(path for path in paths if not _NOT_OURS.search(path))

    def text(self, path: str) -> str | None:
        if path not in self.paths:
            return None
        try:
            return self._read(path)
        except ArchproofError as error:
            self.gaps[Gap("unreadable", path, None, f"Not read: {error.message}")] = None
            return None

    def documents(self, path: str) -> list[Any]:
        """The documents of a YAML file. One that is invalid has none, and gives a gap."""
        from archproof.formats.yaml_tree import documents_of

        if path not in self._documents:
            try:
                self._documents[path] = documents_of(path, self.text(path) or "")
            except ArchproofError as error:
                self._documents[path] = []
                # The error's own message quotes the line, which may hold a secret.
                self.add_gap(path, error.span and error.span.line, error.diagnostics[0].message)
        return self._documents[path]

    def add_gap(self, path: str, line: int | None, reason: str) -> None:
        self.gaps[Gap("unread_deployment", path, line, f"Not read: {reason}")] = None

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for path in self.paths:
            by_name[path.rpartition("/")[2]].append(path)
        return by_name
