"""One change of the map, with its cause. It is stored under its field names."""

from collections.abc import Iterable, Set
from typing import Any, Literal, NamedTuple

from archproof.model.facts import Confidence

Subject = tuple[str | None, str, str]  # an edge's source or None, its target or the node, its kind

_NOUNS = {"external": "outside host", "library": "shared package"}
VERBS = {
    "call": "calls",
    "message": "sends messages to",
    "store": "stores data in",
    "broker": "exchanges messages through",
    "external": "calls",
    "library": "imports",
    "platform": "is wired to",
}


class MapDrift(NamedTuple):
    change: Literal["appeared", "went"]
    kind: str  # of the node or the edge
    target: str  # the id of the node, or of the one at which the edge ends
    target_name: str
    repo_id: str  # that of the service that it is, starts at, or is used by
    source: str | None = None  # None for a node
    source_name: str | None = None
    confidence: Confidence = "definite"
    doubt: str | None = None  # why it may only seem to have changed
    # The line that shows it, or showed it.
    line_repo_id: str | None = None
    file: str | None = None
    line: int | None = None
    # The cause. If `after_commit` is set, it is some commit after that one, up to `commit`.
    caused_by: str = ""
    commit: str | None = None  # None for a change that is not committed
    after_commit: str | None = None
    repo_ids: tuple[str, ...] = ()  # all that it tells of, which a reader must be allowed to see
    # Only the history has these.
    drift_id: str = ""
    indexed_at: str | None = None
    is_pending: bool = False  # its commits have not been searched yet
    is_quiet: bool = False  # no commit caused it, so it only corrects the records before it

    @property
    def key(self) -> str:
        return self.drift_id

    @property
    def tag(self) -> str | None:
        return self.caused_by if self.is_pending else None

    @property
    def subject(self) -> Subject:
        return self.source, self.target, self.kind

    @property
    def description(self) -> str:
        if self.source is None:
            return f"the {_NOUNS.get(self.kind, self.kind)} {self.target_name}"
        return f"{self.source_name} {VERBS.get(self.kind, self.kind)} {self.target_name}"

    def concerns(self, repo_ids: Set[str]) -> bool:
        return not repo_ids.isdisjoint({self.repo_id, self.caused_by, *self.repo_ids})

    def is_visible(self, repo_ids: Set[str] | None) -> bool:
        return repo_ids is None or repo_ids >= {self.repo_id, self.caused_by, *self.repo_ids}

    def as_json(self) -> dict[str, Any]:
        """As answers and notifications show it."""
        ends = {"from": self.source, "to": self.target} if self.source else {"node": self.target}
        place = {"repo_id": self.line_repo_id, "file": self.file, "line": self.line}
        cause = {"repo_id": self.caused_by, "commit": self.commit}
        remarks = {"doubt": self.doubt, "indexed_at": self.indexed_at}
        return {
            "change": self.change,
            "kind": self.kind,
            **ends,
            "description": self.description,
            "confidence": self.confidence,
            "repo_id": self.repo_id,
            "place": place if self.file else None,
            "cause": cause | {"after_commit": self.after_commit},
            **{name: value for name, value in remarks.items() if value},
        }


def net_drift(history: Iterable[MapDrift]) -> list[MapDrift]:
    """What is left of a period's records at its end, newest first."""
    first: dict[Subject, MapDrift] = {}
    last: dict[Subject, MapDrift] = {}
    outcome: dict[Subject, str] = {}
    for record in sorted(history, key=lambda record: record.key):
        outcome[record.subject] = record.change
        if not record.is_quiet:
            first.setdefault(record.subject, record)
            last[record.subject] = record
    lasting = (r for s, r in last.items() if first[s].change == r.change == outcome[s])
    return sorted(lasting, key=lambda record: record.key, reverse=True)
