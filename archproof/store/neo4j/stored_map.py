"""The platform's map, as the nodes and edges that an architect queries."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from typing import Any

from archproof.links.keys import KeyRange
from archproof.links.stored_map.values import End, MapState, MapUpdate, Mark, Outlook, Scope, Share
from archproof.links.system_map.merging import merged
from archproof.links.system_map.values import Edge, Node, RepositoryMap
from archproof.model.refs import FileRef
from archproof.model.snapshots import digest_of
from archproof.store import map_rows
from archproof.store.map_rows import Difference, ShareTexts
from archproof.store.neo4j.connection import Connection, Run
from archproof.store.neo4j.records import put_record
from archproof.store.records import Record

_LOCK = "map"
_TYPES = {
    "call": "CALLS",
    "message": "SENDS_TO",
    **dict.fromkeys(["store", "broker", "external"], "USES"),
    "library": "DEPENDS_ON",
    "platform": "WIRED_TO",
    "serves": "SERVES",
    "consumes": "CONSUMES",
    "imports": "IMPORTS_FROM",
    "listens": "LISTENS_TO",
    "reads": "READS",
    "writes": "WRITES",
    "owns": "OWNS",
}


def mark(run: Run, repo_id: str) -> None:
    run("write/lock", name=_LOCK)
    run("map/mark", repo_ids=[repo_id])


class Neo4jMap:
    def __init__(self, connection: Connection) -> None:
        self._connection, self._read = connection, connection.read

    def state(self) -> MapState:
        """Takes the lock, since a reader without it can see a part of a commit."""
        return self._connection.write(_LOCK, _state)

    def shares(self, repo_ids: Collection[str]) -> Mapping[str, Share]:
        rows = self._of_shares(ShareTexts._fields, repo_ids)
        return {repo_id: map_rows.share_from(ShareTexts(*texts)) for repo_id, texts in rows}

    def outlooks(self, repo_ids: Collection[str]) -> Mapping[str, Outlook]:
        rows = self._of_shares(["outlook"], repo_ids)
        return {repo_id: map_rows.outlook_from(text) for repo_id, (text,) in rows}

    def outlooks_since(self, generation: int) -> Mapping[str, Outlook]:
        rows = self._read("map/outlooks_since", after=generation)
        return {repo_id: map_rows.outlook_from(text) for repo_id, text in rows}

    def maps(self, repo_ids: Collection[str] | None) -> Iterable[RepositoryMap]:
        def read(run: Run) -> list[list[Any]]:
            if repo_ids is None:
                return run("map/all_maps")
            return run("map/shares", parts=["map"], repo_ids=list(repo_ids))

        rows = self._connection.write(_LOCK, read)
        return [map_rows.map_from(text) for _, (text,) in rows if text]

    def listed(self, ranges: Sequence[KeyRange]) -> set[str]:
        return set(self._read("map/listed", ranges=list(map(list, ranges)))[0][0])

    def edges_at(
        self, node_ids: Collection[str], kinds: Set[str], end: End, scope: Scope
    ) -> list[Edge]:
        name = "edges_from" if end == "source" else "edges_to"
        return self._edges(name, scope, nodes=list(map(digest_of, node_ids)), kinds=kinds)

    def paths_at(
        self, node_ids: Collection[str], kinds: Set[str], end: End, scope: Scope
    ) -> list[Edge]:
        name = "paths_from" if end == "source" else "paths_to"
        return self._edges(name, scope, nodes=list(map(digest_of, node_ids)), kinds=kinds)

    def uses_of(self, repo_ids: Collection[str], scope: Scope) -> list[Edge]:
        return self._edges("uses_of", scope, providers=repo_ids)

    def mark_all(self, version: str) -> None:
        def mark_each(run: Run) -> None:
            if _state(run).version != version:
                run("map/mark", repo_ids=run("map/set_version", version=version)[0][0])

        self._connection.write(_LOCK, mark_each)

    def publish(self, update: MapUpdate, records: Sequence[Record] = ()) -> bool:
        differences = list(map_rows.differences(update.changes))

        def write(run: Run) -> bool:
            if not update.fits(_state(run)):
                return False
            run("map/advance", done=[done.repo_id for done in update.done])
            if differences:
                shares = list(map(_share_row, differences))
                run("map/write_shares", shares=shares, generation=update.before.generation + 1)
                _write_graph(run, update, differences)
            for record in records:
                put_record(run, record)
            return True

        return self._connection.write(_LOCK, write)

    def _of_shares(self, parts: Sequence[str], repo_ids: Collection[str]) -> list[list[Any]]:
        if not repo_ids:
            return []
        return self._read("map/shares", parts=list(parts), repo_ids=list(repo_ids))

    def _edges(self, name: str, scope: Scope, **lists: Collection[str]) -> list[Edge]:
        given = {**scope._asdict(), **lists}
        parameters = {key: None if items is None else list(items) for key, items in given.items()}
        return list(map(map_rows.edge_from, self._read(f"map/{name}", **parameters)[0][0]))


def _state(run: Run) -> MapState:
    ((generation, version, marks),) = run("map/state")
    return MapState(generation, version, tuple(sorted(map(Mark._make, marks))))


def _share_row(difference: Difference) -> dict[str, Any]:
    repo_id, texts = difference.repo_id, difference.texts
    return {
        "repo_id": repo_id,
        "texts": texts and texts._asdict(),
        "listed": [[name, digest_of(repo_id, name)] for name in difference.listed],
        "unlisted": [digest_of(repo_id, name) for name in difference.unlisted],
    }


def _write_graph(run: Run, update: MapUpdate, differences: Sequence[Difference]) -> None:
    ends = {
        node.id: node
        for difference in differences
        for edge in (*difference.dropped, *difference.put)
        for node in (edge.source, edge.target)
    }
    ends |= {n.id: n for d in differences for edge in d.put for n in (edge.source, edge.target)}
    was_own = {node for change in update.changes for node in change.old.services}
    is_own = {node for change in update.changes for node in change.new.services}
    # Only a service's own share knows its owners, and keeps it on the map without any edge.
    own = {node.id: (node, False) for node in was_own - is_own}
    own |= {node.id: (node, True) for node in is_own - was_own}
    nodes = {node.id: node for node, _ in own.values()} | ends
    nodes |= {node.id: node for node in is_own - was_own}
    rows = [
        {
            "key": digest_of(node.id),
            "label": node.kind.capitalize(),
            "properties": _properties(node) | (_details(*own[node.id]) if node.id in own else {}),
        }
        for node in nodes.values()
    ]
    if rows:
        run("map/write_nodes", nodes=rows)
        run("map/write_edges", edges=_edge_rows(run, differences))
        for tidying in ("settle_technologies", "drop_unused_nodes"):
            run(f"map/{tidying}", nodes=[row["key"] for row in rows])


def _properties(node: Node) -> dict[str, Any]:
    properties: dict[str, Any] = {"id": node.id, "name": node.name, "repo_id": node.repo_id}
    if node.kind == "endpoint":
        return properties | {"protocol": node.technology}
    if node.kind == "service":
        properties |= {"root": node.root, "is_platform": node.is_platform}
    return properties | {"technology": node.technology}


def _details(service: Node, is_listed: bool) -> dict[str, Any]:
    details = {"owners": service.owners, "tags": service.tags, "system": service.system}
    return details if is_listed else dict.fromkeys(details)


def _edge_rows(run: Run, differences: Sequence[Difference]) -> list[dict[str, Any]]:
    """Deletes the changed edges, and returns their successors.

    Several shares may hold one edge. It keeps the part of each, and shows them merged.
    """
    changed: dict[tuple[str, str, str], dict[str, Edge | None]] = defaultdict(dict)
    for difference in differences:
        for edge in difference.dropped:
            changed[edge.key][difference.repo_id] = None
        for edge in difference.put:
            changed[edge.key][difference.repo_id] = edge
    keys = [[digest_of(source), digest_of(target), kind] for source, target, kind in changed]
    stored = {tuple(key): parts for key, *parts in run("map/take_edges", edges=keys)}
    rows = []
    for key, new_parts in zip(keys, changed.values(), strict=True):
        repo_ids, texts = stored.get(tuple(key), ((), ()))
        parts = dict(zip(repo_ids, map(map_rows.edge_from, texts), strict=True)) | new_parts
        if kept := {repo_id: part for repo_id, part in sorted(parts.items()) if part}:
            rows.append({"key": key, "type": _TYPES[key[2]], "properties": _edge_properties(kept)})
    return rows


def _edge_properties(parts: Mapping[str, Edge]) -> dict[str, Any]:
    (edge,) = merged(parts.values())
    return {
        "kind": edge.kind,
        "confidence": edge.confidence,
        "evidence": [
            f"{FileRef(line.file, line.repo_id).label}:{line.line} {line.text}"
            for line in edge.evidence
        ],
        "variants": edge.variants,
        "uses": edge.uses,
        "technology": edge.target.technology if edge.target.repo_id is None else None,
        "repo_ids": list(parts),
        "parts": list(map(map_rows.edge_text, parts.values())),
    }
