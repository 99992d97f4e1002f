"""A snapshot in Neo4j as a graph. It never changes, so what was read once is remembered."""

import json
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cached_property
from operator import itemgetter
from typing import Any, Literal

from archproof.graph.neo4j.connection import Connection
from archproof.graph.neo4j.edges import PROPERTY_DEFAULTS, Target, positioned_fact
from archproof.graph.store import Snapshot, pruned_in_use
from archproof.model.facts import FactKind, Gap
from archproof.model.graph import FactQuery, FileRecord, Outline, PlacedFact

_FILES_PER_QUERY = 1000
_NO_LIMIT = 2**31 - 1


class StoredGraph:
    def __init__(self, connection: Connection, snapshot: Snapshot) -> None:
        self.repo_id = snapshot.repo_id
        self.weight = 1  # about how many files and facts are remembered
        self._connection = connection
        self._key = snapshot.key
        self._records: dict[frozenset[FactKind], dict[str, FileRecord]] = {}

    @property
    def outline(self) -> Outline:
        return self._files[0]

    def records(self, paths: Sequence[str], kinds: frozenset[FactKind]) -> Mapping[str, FileRecord]:
        known, digests = self._records.setdefault(kinds, {}), self._files[1]
        missing = [digests[path] for path in paths if path not in known]
        for start in range(0, len(missing), _FILES_PER_QUERY):
            files = missing[start : start + _FILES_PER_QUERY]
            (rows,) = self._read("policy_subgraph", files=files, kinds=sorted(kinds))
            for path, status, gaps, edges in rows:
                found = sorted([positioned_fact(path, *each) for each in edges], key=itemgetter(0))
                facts = tuple(fact for _, fact in found)
                gaps = tuple(Gap(*json.loads(each)) for each in gaps or ())
                known[path] = FileRecord(path, status, facts, gaps)
                self.weight += len(facts) + 1
        return {path: known[path] for path in paths}

    def facts(self, query: FactQuery) -> list[tuple[int, PlacedFact]]:
        paths, (first, position) = self._candidates(query.equal), query.after or ("", -1)
        kind, limit = query.equal.get("kind"), _NO_LIMIT if query.limit is None else query.limit
        equal = {name: value for name, value in query.equal.items() if name not in ("kind", "file")}
        found: list[tuple[int, PlacedFact]] = []
        for start in range(bisect_left(paths, first), len(paths), _FILES_PER_QUERY):
            if len(found) >= limit:
                break
            (rows,) = self._read(
                "list_facts",
                files=[self._files[1][path] for path in paths[start : start + _FILES_PER_QUERY]],
                after=position if paths[start] == first else -1,
                type=None if kind is None else str(kind).upper(),
                equal=equal,
                defaults={name: PROPERTY_DEFAULTS.get(name) for name in equal},
                limit=limit - len(found),
            )
            found += [positioned_fact(*row) for row in rows]
        return found

    def flows_at(self, end: Literal["subject", "target"], names: Set[str]) -> list[PlacedFact]:
        statement = f"graph_component_{'outgoing' if end == 'subject' else 'incoming'}"
        (rows,) = self._read(statement, snapshot=self._key, entities=self._entities(names))
        found = sorted((positioned_fact(*row) for row in rows), key=lambda f: (f[1].file, f[0]))
        return [fact for _, fact in found]

    @cached_property
    def _files(self) -> tuple[Outline, dict[str, str]]:
        """The outline, and each file's digest."""
        components, declared_as, empty, rows = self._read("outline", snapshot=self._key)
        rows.sort()
        self.weight += len(rows)
        owners = {path: tuple(names) for path, _, names, _ in rows}
        opaque = {path for path, _, _, is_opaque in rows if is_opaque}
        declared = dict(zip(components, declared_as, strict=True))
        return Outline(declared, owners, opaque, empty), {row[0]: row[1] for row in rows}

    def _candidates(self, equal: Mapping[str, object]) -> Sequence[str]:
        """The files that could hold a matching fact, sorted."""
        outline, digests = self._files
        if "file" in equal:
            return [path for path in [str(equal["file"])] if path in digests]
        if "subject" in equal:
            return outline.files.get(str(equal["subject"]), ())
        if "target_file" in equal:
            path = Target("Path", str(equal["target_file"]), self.repo_id)
            found = set(self._read("dependants", targets=[path.key])[0])
            return [path for path, digest in digests.items() if digest in found]
        if "target" in equal:
            name = str(equal["target"])
            found = set(self._read("dependants", targets=self._entities([name]))[0])
            # A dependency gives no flow if it starts in its own target, or in no component.
            without_flow = {p for p, names in outline.owners.items() if name in names or not names}
            return [p for p, digest in digests.items() if digest in found or p in without_flow]
        return list(digests)

    def _entities(self, names: Iterable[str]) -> list[str]:
        return [Target("Component", name, self.repo_id).key for name in names]

    def _read(self, name: str, /, **parameters: object) -> list[Any]:
        rows = self._connection.read(f"read/{name}", **parameters)
        # Pruning takes the snapshot before its files, so if it is still there, so were they.
        if not self._connection.read("read/snapshot", snapshot=self._key):
            raise pruned_in_use()
        return rows[0]
