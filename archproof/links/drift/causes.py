"""The drift that one update of the stored map brings, with the repository that caused it."""

from collections.abc import Iterator, Mapping, Sequence, Set

from archproof.links.drift.comparison import Change, compare_maps
from archproof.links.drift.values import MapDrift
from archproof.links.stored_map.values import MapChange, Scope, StoredMap
from archproof.links.system_map.merging import joined
from archproof.links.system_map.values import MAP_KINDS, RepositoryMap, SystemMap

Commits = Mapping[str, tuple[str | None, str | None]]  # by repository, the ends of a range


def commits_in(update: Sequence[MapChange]) -> Commits:
    """The old and the new commit of each repository that has moved from one to another."""
    return {
        share.repo_id: (old.commit, new.commit)
        for share in update
        if (old := share.old.map) and (new := share.new.map) and old.commit != new.commit
    }


def drift_in(
    update: Sequence[MapChange], commits: Commits, stored: StoredMap
) -> Iterator[MapDrift]:
    """The store must still hold the old map.

    A change is quiet if none of `commits` caused it, as after a removal or an upgrade of archproof.
    """
    old = [share.old.map for share in update if share.old.map]
    new = [share.new.map for share in update if share.new.map]
    if not (candidates := compare_maps(joined(old), joined(new))):
        return
    rest = _rest_of_map(candidates, {share.repo_id for share in update}, stored)
    before, after = joined([*old, *rest]), joined([*new, *rest])
    changes = compare_maps(before, after)
    linked = {
        name
        for name, outlook in stored.outlooks({n for c in changes for n in c.repo_ids}).items()
        if outlook.snapshot
    }
    linked |= commits.keys()
    linked -= {share.repo_id for share in update if not share.new.map}
    lines_without = {"appeared": _lines(before), "went": _lines(after)}
    triggers = _triggers(update)
    for change in changes:
        # Of several repositories that were indexed at once, it is the one whose line has changed.
        suspects = [
            line.repo_id
            for line in change.evidence
            if line.repo_id in commits
            and (line.repo_id, line.file, line.text) not in lines_without[change.change]
        ]
        shown_by = change.edge.key if change.edge else change.node and change.node.id
        cause = suspects[0] if suspects else triggers.get(shown_by) or update[0].caused_by
        if cause in commits and change.repo_ids <= linked:
            yield change.caused(cause, *commits[cause])._replace(is_pending=True)
        else:
            yield change.caused(cause, None, None)._replace(is_quiet=True)


def _rest_of_map(
    candidates: Sequence[Change], relinked: Set[str], stored: StoredMap
) -> list[RepositoryMap]:
    """What other repositories hold of these nodes and edges. While one does, they stay."""
    scope = Scope(without=relinked)
    nodes = [change.node for change in candidates if change.node]
    homes = {node.repo_id for node in nodes if node.kind == "service" and node.repo_id} - relinked
    parts = [part._replace(edges=(), gaps=()) for part in stored.maps(homes)] if homes else []
    sources = {change.edge.source.id for change in candidates if change.edge and not change.node}
    targets = {node.id for node in nodes} - {node.id for part in parts for node in part.services}
    edges = stored.edges_at(sources, MAP_KINDS, "source", scope)
    edges += stored.edges_at(targets, MAP_KINDS, "target", scope)
    return [*parts, RepositoryMap("", None, edges=tuple(edges))]


def _lines(mapped: SystemMap) -> set[tuple[str, str, str]]:
    lines = (*mapped.unresolved, *(line for edge in mapped.edges for line in edge.evidence))
    return {(line.repo_id, line.file, line.text) for line in lines}


def _triggers(update: Sequence[MapChange]) -> dict[object, str]:
    """For each edge's key and each node's id, the repository that had its holder relinked."""
    triggers: dict[object, str] = {}
    for share in update:
        for edge in (*share.old.edges, *share.new.edges):
            triggers[edge.key] = triggers[edge.target.id] = share.caused_by
    for share in update:
        for service in (*share.old.services, *share.new.services):
            triggers[service.id] = share.caused_by
    return triggers
