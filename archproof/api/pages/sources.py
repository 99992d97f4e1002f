"""The source lines that pages show. Only files that a repository's tree lists are read."""

from collections.abc import Iterable
from typing import NamedTuple

from archproof.engine.revisions import Revision
from archproof.formats.decoding import lines_in
from archproof.model import ids
from archproof.model.errors import ArchproofError
from archproof.model.refs import FileRef, parse_label
from archproof.review.reviewer import Reviewer
from archproof.source import Unreadable

_LONGEST_LINE = 400


class Excerpt(NamedTuple):
    repo_id: str
    file: str
    line: int
    evidence: str
    lines: list[tuple[int, str]]  # empty if the file cannot be read


class Sources:
    def __init__(self, reviewer: Reviewer, known: Iterable[Revision] = ()) -> None:
        self._reviewer = reviewer
        self._revisions = {revision.repo_id: revision for revision in known}
        self._files: dict[tuple[str, str], list[str]] = {}

    def lines(self, repo_id: str, file: str) -> list[str]:
        if (repo_id, file) not in self._files:
            if repo_id not in self._revisions:
                self._revisions[repo_id] = self._reviewer.revision(repo_id)
            try:
                rows = lines_in(self._revisions[repo_id].source.read(file).content)
            except Unreadable as error:
                raise ArchproofError("unknown_file", f"cannot show '{file}': {error}") from None
            self._files[repo_id, file] = [
                row if len(row) <= _LONGEST_LINE else f"{row[:_LONGEST_LINE]} …" for row in rows
            ]
        return self._files[repo_id, file]

    def around(self, fact_id: str, file: str, line: int, evidence: str, margin: int) -> Excerpt:
        """Reads from the repository in the fact's id, since a path can cross repositories."""
        repo_id, first = ids.split(fact_id)[1], max(1, line - margin)
        if isinstance(named := parse_label(file), FileRef) and named.repo_id == repo_id:
            file = named.path
        try:
            rows = self.lines(repo_id, file)[first - 1 : line + margin]
        except ArchproofError:
            rows = []
        return Excerpt(repo_id, file, line, evidence, list(enumerate(rows, first)))
