"""The one comparison of two maps. It goes by ids, so a line that moves changes nothing."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from archproof.links.drift.values import MapDrift, Subject
from archproof.links.system_map.values import Edge, Node, SystemMap
from archproof.links.values import Evidence
from archproof.model.links import is_unanswered


class Change(NamedTuple):
    change: Literal["appeared", "went"]
    node: Node | None  # None if the edge itself has changed
    edge: Edge | None  # for a node that is no service, an edge that leads to it
    doubt: str | None = None

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        return self.edge.evidence if self.edge else ()

    @property
    def repo_ids(self) -> set[str]:
        nodes = (self.node, *(self.edge[:2] if self.edge else ()))
        homes = (node.repo_id for node in nodes if isinstance(node, Node))
        return {*filter(None, homes), *(line.repo_id for line in self.evidence)}

    def caused(self, repo_id: str, base: str | None, tip: str | None) -> MapDrift:
        """The change, as caused by one of a repository's commits after `base`, up to `tip`."""
        change, node, edge, doubt = self
        start, end = (edge.source, node or edge.target) if edge else (node, node)
        assert start and end
        drift = MapDrift(
            change,
            edge.kind if edge and not node else end.kind,
            end.id,
            end.name,
            start.repo_id or repo_id,
            confidence=edge.confidence if edge else "definite",
            doubt=doubt,
            caused_by=repo_id,
            commit=tip,
            after_commit=base,
            repo_ids=tuple(sorted(self.repo_ids)),
        )
        if node is None:
            drift = drift._replace(source=start.id, source_name=start.name)
        if self.evidence:
            home, file, line, _ = min(self.evidence, key=lambda line: line.repo_id != repo_id)
            return drift._replace(line_repo_id=home, file=file, line=line)
        return drift._replace(line_repo_id=start.repo_id, file=start.root)


def subjects_of(mapped: SystemMap) -> dict[Subject, Node | Edge]:
    subjects: dict[Subject, Node | Edge] = {(None, n.id, n.kind): n for n in mapped.nodes}
    return subjects | {edge.key: edge for edge in mapped.edges}


def compare_maps(old: SystemMap, new: SystemMap) -> list[Change]:
    """Nodes come before edges, and what appeared before what went."""
    return [*_only_in(new, old, "appeared"), *_only_in(old, new, "went")]


def _only_in(
    having: SystemMap, lacking: SystemMap, change: Literal["appeared", "went"]
) -> Iterator[Change]:
    known = subjects_of(lacking)
    edges_to = {edge.target.id: edge for edge in reversed(having.edges)}
    # A gap that both maps have hides the same things in both.
    shared = {(repo_id, gap.file, gap.kind) for repo_id, gap in having.gaps}
    unread = {
        (repo_id, gap.file): f"{gap.place} was not wholly read on the other side"
        for repo_id, gap in lacking.gaps
        if (repo_id, gap.file, gap.kind) not in shared and not is_unanswered(gap)
    }
    for subject, part in subjects_of(having).items():
        if subject in known:
            continue
        if isinstance(part, Edge):
            yield Change(change, None, part, _doubt(part, unread))
        else:
            edge = None if part.kind == "service" else edges_to.get(part.id)
            yield Change(change, part, edge, edge and _doubt(edge, unread))


def _doubt(edge: Edge, unread: Mapping[tuple[str, str], str]) -> str | None:
    return next((unread[line[:2]] for line in edge.evidence if line[:2] in unread), None)


def new_blind_spots(old: SystemMap, new: SystemMap) -> SystemMap:
    """The new map, with only the gaps and unresolved calls that the old one lacks."""
    gaps = {(repo_id, gap.file, gap.message) for repo_id, gap in old.gaps}
    calls = {call._replace(line=0) for call in old.unresolved}
    return new._replace(
        gaps=[p for p in new.gaps if (p.repo_id, p.gap.file, p.gap.message) not in gaps],
        unresolved=[call for call in new.unresolved if call._replace(line=0) not in calls],
    )


def part_that_appeared(mapped: SystemMap, drift: Iterable[MapDrift]) -> SystemMap:
    """These nodes and edges, and the nodes at the edges' ends."""
    subjects = {change.subject for change in drift if change.change == "appeared"}
    node_ids = {node_id for subject in subjects for node_id in subject[:2]}
    return mapped._replace(
        nodes=[node for node in mapped.nodes if node.id in node_ids],
        edges=[edge for edge in mapped.edges if edge.key in subjects],
    )
