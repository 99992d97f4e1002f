"""Writes a snapshot from the leaves up, so that whatever exists is whole.

A file is written with its facts, a part with its files, and the snapshot with its parts, each in
one transaction and named by its content. A run that dies leaves only what the next can reuse.
"""

import json
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, partial
from typing import Any

from archproof.formats.fact_rows import gap_row
from archproof.links.values import Address
from archproof.model.errors import ArchproofError
from archproof.model.snapshots import Snapshot, digest_of
from archproof.store.base import Contents, file_digest
from archproof.store.fields import contract_properties, endpoint_key
from archproof.store.neo4j.connection import Connection, Run
from archproof.store.neo4j.edges import Target, edge_properties, runs_of, target_of
from archproof.store.neo4j.links import write_entry

EDGES_PER_BATCH = 5000
_PARTS_PER_BATCH = 100
_PRUNED_PER_BATCH = 500
_ATTEMPTS = 5


class _Pruned(Exception):
    """Another job pruned something that this one had found, or written, and not yet linked."""


def lock_of(repo_id: str) -> str:
    return f"graph {digest_of(repo_id)}"


class SnapshotWriter:
    def __init__(self, connection: Connection, snapshot: Snapshot, contents: Contents) -> None:
        self._connection = connection
        self._snapshot = snapshot
        self._contents = contents
        self._repo_id = repo_id = snapshot.repo_id
        self._key = cache(lambda target: target.key)
        self._files = {file_digest(repo_id, contents.outline, r): r for r in contents.records}
        digests = {record.path: digest for digest, record in self._files.items()}
        runs = ([digests[path] for path in paths] for paths in runs_of(digests))
        self._parts = {digest_of(files): files for files in runs}

    def write(self, progress: Callable[[int, int], None] | None) -> None:
        for _ in range(_ATTEMPTS):
            try:
                return self._write_what_is_missing(progress)
            except _Pruned:
                continue
        raise ArchproofError("unavailable", "the repository was pruned during each try to index it")

    def _write_what_is_missing(self, progress: Callable[[int, int], None] | None) -> None:
        read, write = self._connection.read, partial(self._connection.write, lock_of(self._repo_id))
        parts = _missing(read, "parts", self._parts)
        files = _missing(read, "files", [file for part in parts for file in self._parts[part]])
        done = 0
        for batch in self._batches(files):
            write(partial(self._write_files, batch))
            done += len(batch)
            if progress:
                progress(done, len(files))
        for start in range(0, len(parts), _PARTS_PER_BATCH):
            write(partial(self._write_parts, parts[start : start + _PARTS_PER_BATCH]))
        write(self._write_snapshot)

    def _batches(self, digests: list[str]) -> Iterator[list[str]]:
        batch, edges = [], 0
        for digest in digests:
            batch.append(digest)
            edges += len(self._files[digest].facts) + 2
            if edges >= EDGES_PER_BATCH or digest == digests[-1]:
                yield batch
                batch, edges = [], 0

    def _write_files(self, digests: list[str], run: Run) -> None:
        targets: set[Target] = set()
        # Asked again under the lock, since another job may be writing the same commit.
        rows = [self._file_row(digest, targets) for digest in _missing(run, "files", digests)]
        self._write_targets(targets, run)
        _expect(sum(len(row["edges"]) for row in rows), run("write/files", files=rows))

    def _file_row(self, digest: str, targets: set[Target]) -> dict[str, Any]:
        record, outline, repo_id = self._files[digest], self._contents.outline, self._repo_id
        owners = outline.owners[record.path]
        edges: list[tuple[str, Target, dict[str, Any]]] = [
            ("VERSION_OF", Target("Path", record.path, repo_id), {}),
            *(("IN_COMPONENT", Target("Component", name, repo_id), {}) for name in owners),
        ]
        for position, fact in enumerate(record.facts):
            target = target_of(repo_id, outline.components, fact)
            edges.append((fact.kind.upper(), target, edge_properties(position, fact)))
        targets.update(edge[1] for edge in edges)
        properties = {
            "digest": digest,
            "repo_id": repo_id,
            "path": record.path,
            "owners": owners,
            "opaque": record.path in outline.opaque,
            "status": record.status,
            "kinds": sorted({placed.fact.kind for placed in record.facts}),
            "gaps": [json.dumps(gap_row(gap)) for gap in record.gaps] or None,
        }
        return {"properties": properties, "edges": [(t, self._key(to), p) for t, to, p in edges]}

    def _write_targets(self, targets: Iterable[Target], run: Run) -> None:
        rows = [{"key": self._key(target), **target._asdict()} for target in targets]
        # In one order, so that jobs which share endpoints seldom deadlock.
        run("write/targets", targets=sorted(rows, key=lambda row: row["key"]))

    def _write_parts(self, digests: list[str], run: Run) -> None:
        missing = _missing(run, "parts", digests)
        rows = [{"digest": digest, "files": self._parts[digest]} for digest in missing]
        written = run("write/parts", parts=rows, repo_id=self._repo_id)
        _expect(sum(len(self._parts[digest]) for digest in missing), written)

    def _write_snapshot(self, run: Run) -> None:
        snapshot, outline = self._snapshot, self._contents.outline
        if run("read/snapshot", snapshot=snapshot.key):
            return
        properties = {
            "key": snapshot.key,
            **snapshot._asdict(),
            **self._contents.size._asdict(),
            "components": list(outline.components),
            "declared_as": list(outline.components.values()),
            "empty_components": list(outline.empty),
        }
        contracts = self._write_contracts(run)
        parts = list(self._parts)
        _expect(
            len(parts),
            run("write/snapshot", properties=properties, parts=parts, contracts=contracts),
        )
        if self._contents.entry:
            write_entry(run, snapshot, self._contents.entry)

    def _write_contracts(self, run: Run) -> list[str]:
        """Returns their digests."""
        entry, targets = self._contents.entry, set[Target]()
        roles = entry.profile.roles if entry else ()

        def key(target: Target) -> str:
            targets.add(target)
            return target.key

        rows: list[dict[str, Any]] = []
        for contract in self._contents.contracts:
            addresses = (Address.declared(e.kind, e.name) for e in contract.endpoints)
            row = {
                "properties": contract_properties(self._repo_id, contract),
                "endpoints": sorted({key(Target("Address", endpoint_key(a))) for a in addresses}),
                "parties": [
                    {
                        "key": key(Target("Component", role.component, self._repo_id)),
                        "implements": role.implements,
                        "properties": {"repo_path": role.repo_path or None},
                    }
                    for role in roles
                    if role.contract == contract.name
                ],
            }
            rows.append({"digest": digest_of(row), **row})
        if rows:
            self._write_targets(targets, run)
            run("write/contracts", contracts=rows)
        return [row["digest"] for row in rows]


def prune(connection: Connection, repo_id: str, newest: int, keys: Collection[str]) -> None:
    """Deletes from the root down, so that whatever still exists is whole."""

    def deleted(what: str, **parameters: object) -> int:
        def delete(run: Run) -> int:
            return int(run(f"write/prune_{what}", repo_id=repo_id, **parameters)[0][0])

        return connection.write(lock_of(repo_id), delete)

    if deleted("snapshots", newest=newest, keys=list(keys)):
        connection.write(lock_of(repo_id), lambda run: run("links/prune_profiles", repo_id=repo_id))
        for what in ("parts", "files", "contracts", "targets"):
            while deleted(what, limit=_PRUNED_PER_BATCH):
                pass


def _missing(run: Run, what: str, digests: Collection[str]) -> list[str]:
    known = set(run(f"read/known_{what}", digests=list(digests))[0][0])
    return [digest for digest in digests if digest not in known]


def _expect(edges: int, answer: list[list[Any]]) -> None:
    """Checks the count of written edges, since MATCH silently drops a row whose node is gone."""
    if answer[0][0] != edges:
        raise _Pruned
