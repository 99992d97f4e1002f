"""Architecture drift as text for a person, and as Markdown for a pull request."""

from collections.abc import Iterator, Sequence

from archproof.cli.markdown import MOST_ROWS, code, row
from archproof.cli.terminal import Line
from archproof.model.text import counted
from archproof.operations.wire.map_drift import ArchitectureChange
from archproof.operations.wire.maps import MapLine, MapResponse

_SIGNS = {"appeared": ("+ ", "green"), "went": ("- ", "red")}
_LISTED = 10


class DriftSummary:
    def __init__(self, answer: MapResponse, is_diff: bool) -> None:
        self._changes = answer.drift or []
        self._names_repository = len(answer.coverage.repositories) > 1
        self._blind_spots: dict[str, Sequence[MapLine]] = {}
        if is_diff:
            self._blind_spots = {
                "New calls that lead to no known service": answer.coverage.unresolved_calls,
                "Newly not read, so drift may be missing": answer.coverage.gaps,
            }

    def lines(self) -> Iterator[Line]:
        for change in self._changes:
            remarks = f"  ({'; '.join(change.remarks)})" if change.remarks else ""
            yield [_SIGNS[change.change], (change.description, "bold"), (remarks, "yellow")]
            where = filter(None, [self._place(change), self._cause(change), change.indexed_at])
            yield [(f"    {'  '.join(where)}", "dim")]
        for heading, lines in self._blind_spots.items():
            if lines:
                yield [(f"{heading} ({len(lines):,})", "yellow")]
            for line in lines:
                yield [(f"  {line.place(self._names_repository)}: ", "dim"), line.text]
        yield [(self._total(), "bold")]

    def markdown(self) -> Iterator[str]:
        yield from ("### Architecture drift", "", self._total())
        if self._changes:
            yield from ("", "| Change | What | Where | Commit |", "| --- | --- | --- | --- |")
        for change in self._changes[:MOST_ROWS]:
            what = " ".join(map(code, [change.description, *(f"({r})" for r in change.remarks)]))
            cells = change.change, what, code(self._place(change)), code(self._cause(change))
            yield row(cells)
        if len(self._changes) > MOST_ROWS:
            yield from ("", f"The first {MOST_ROWS} are shown.")
        for heading, lines in self._blind_spots.items():
            yield from ("", f"{heading} ({len(lines):,}):", "") if lines else ()
            for line in lines[:_LISTED]:
                yield f"- {code(line.place(self._names_repository))}: {code(line.text)}"

    def _total(self) -> str:
        if not self._changes:
            return "No service, edge, datastore or outside host appeared or went."
        appeared = sum(change.change == "appeared" for change in self._changes)
        total = counted(len(self._changes), "change")
        return f"{total} of the map: {appeared:,} appeared, {len(self._changes) - appeared:,} went."

    def _place(self, change: ArchitectureChange) -> str:
        if change.place is None:
            return ""
        return MapLine(**change.place.model_dump(), text="").place(self._names_repository)

    def _cause(self, change: ArchitectureChange) -> str:
        cause = change.cause
        return f"{cause.repo_id} {cause.label}" if self._names_repository else cause.label
