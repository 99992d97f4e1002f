"""A snapshot in Neo4j as a graph. It never changes, so what was read once is remembered."""

import json
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cache, cached_property
from operator import itemgetter
from typing import Any, Literal, NamedTuple

from archproof.formats.fact_rows import gap_from
from archproof.languages import IMPORT_STYLES
from archproof.model.facts import ALL_KINDS, FactKind
from archproof.model.graph import FactQuery, FileRecord, Outline, PlacedFact
from archproof.model.snapshots import Snapshot, pruned_in_use
from archproof.store.neo4j.connection import Connection
from archproof.store.neo4j.edges import PROPERTY_DEFAULTS, Target, positioned_fact

_FILES_PER_QUERY = 1000
_NO_LIMIT = 2**31 - 1


class _Files(NamedTuple):
    outline: Outline
    digests: Mapping[str, str]
    kinds: Mapping[str, frozenset[FactKind]]  # of the facts that each has


@cache
def _shared(first: frozenset[FactKind], second: frozenset[FactKind]) -> frozenset[FactKind]:
    return first & second


def _with_gaps_in(record: FileRecord, kinds: frozenset[FactKind]) -> FileRecord:
    if not record.gaps:
        return record
    return record._replace(gaps=tuple(gap for gap in record.gaps if gap.could_hide(kinds)))


class StoredGraph:
    def __init__(self, connection: Connection, snapshot: Snapshot) -> None:
        self.repo_id = snapshot.repo_id
        self.weight = 1  # about how many files and facts are remembered
        self._connection = connection
        self._key = snapshot.key
        self._records: dict[tuple[str, frozenset[FactKind]], FileRecord] = {}

    @property
    def outline(self) -> Outline:
        return self._files.outline

    def remember(self, records: Iterable[FileRecord]) -> None:
        """Takes these files, each with all its facts, as they are stored."""
        for record in records:
            self._records[record.path, self._files.kinds[record.path]] = record
            self.weight += len(record.facts) + 1

    def records(self, paths: Sequence[str], kinds: frozenset[FactKind]) -> Mapping[str, FileRecord]:
        known, (_, digests, kinds_in) = self._records, self._files
        # By the kinds that the file has, so that questions which differ in others share a record.
        keys = {path: (path, _shared(kinds, kinds_in[path])) for path in paths}
        for path, key in keys.items():
            if key not in known and (whole := known.get((path, kinds_in[path]))):
                facts = tuple(placed for placed in whole.facts if placed.fact.kind in kinds)
                known[key] = whole._replace(facts=facts)
                self.weight += 1
        missing = [digests[path] for path, key in keys.items() if key not in known]
        for start in range(0, len(missing), _FILES_PER_QUERY):
            files = missing[start : start + _FILES_PER_QUERY]
            rows = self._read("policy_subgraph", files=files, kinds=sorted(kinds))
            for path, status, gaps, edges in rows:
                positioned = sorted(
                    [positioned_fact(path, *edge) for edge in edges], key=itemgetter(0)
                )
                facts = tuple(fact for _, fact in positioned)
                gaps = tuple(gap_from(json.loads(gap)) for gap in gaps or ())
                known[keys[path]] = FileRecord(path, status, facts, gaps)
                self.weight += len(facts) + 1
        return {path: _with_gaps_in(known[key], kinds) for path, key in keys.items()}

    def facts(self, query: FactQuery) -> list[tuple[int, PlacedFact]]:
        paths, (first, position) = self._candidates(query.equal), query.after or ("", -1)
        kind, limit = query.equal.get("kind"), _NO_LIMIT if query.limit is None else query.limit
        equal = {name: value for name, value in query.equal.items() if name not in ("kind", "file")}
        facts: list[tuple[int, PlacedFact]] = []
        for start in range(bisect_left(paths, first), len(paths), _FILES_PER_QUERY):
            if len(facts) >= limit:
                break
            rows = self._read(
                "list_facts",
                files=[
                    self._files.digests[path] for path in paths[start : start + _FILES_PER_QUERY]
                ],
                after=position if paths[start] == first else -1,
                type=None if kind is None else str(kind).upper(),
                equal=equal,
                defaults={name: PROPERTY_DEFAULTS.get(name) for name in equal},
                limit=limit - len(facts),
            )
            facts += [positioned_fact(*row) for row in rows]
        return facts

    def flows_at(self, end: Literal["subject", "target"], names: Set[str]) -> list[PlacedFact]:
        statement = f"graph_component_{'outgoing' if end == 'subject' else 'incoming'}"
        rows = self._read(statement, entities=self._entities(names))
        positioned = sorted(
            (positioned_fact(*row) for row in rows), key=lambda f: (f[1].file, f[0])
        )
        return [fact for _, fact in positioned]

    @cached_property
    def _files(self) -> _Files:
        components, declared_as, empty, rows = self._read("outline")
        rows.sort()
        self.weight += len(rows)
        owners = {path: tuple(names) for path, _, names, *_ in rows}
        opaque = {path for path, _, _, is_opaque, _ in rows if is_opaque}
        declared = dict(zip(components, declared_as, strict=True))
        digests = {row[0]: row[1] for row in rows}
        kinds = {row[0]: _shared(ALL_KINDS, frozenset(row[4])) for row in rows}
        return _Files(Outline(declared, owners, opaque, empty, IMPORT_STYLES), digests, kinds)

    def _candidates(self, equal: Mapping[str, object]) -> Sequence[str]:
        """The files that could hold a matching fact, sorted."""
        outline, digests, _ = self._files
        if "file" in equal:
            return [path for path in [str(equal["file"])] if path in digests]
        if "subject" in equal:
            return outline.files.get(str(equal["subject"]), ())
        if "target_file" in equal:
            target = str(equal["target_file"])
            targets = [Target("Path", target, self.repo_id).key]
            if outline.unowned:  # a name that is passed on has a flow, and no edge to its file
                owners = (
                    outline.owners.get(f, outline.components) for f in outline.files_at(target)
                )
                targets += self._entities({name for names in owners for name in names})
            dependants = set(self._read("dependants", targets=targets))
            return [path for path, digest in digests.items() if digest in dependants]
        if "target" in equal:
            name = str(equal["target"])
            dependants = set(self._read("dependants", targets=self._entities([name])))
            # A dependency gives no flow if it starts in its own target, or in no component.
            without_flow = {p for p, names in outline.owners.items() if name in names or not names}
            return [p for p, digest in digests.items() if digest in dependants or p in without_flow]
        return list(digests)

    def _entities(self, names: Iterable[str]) -> list[str]:
        return [Target("Component", name, self.repo_id).key for name in names]

    def _read(self, name: str, /, **parameters: object) -> list[Any]:
        rows = self._connection.read(f"read/{name}", snapshot=self._key, **parameters)
        if not rows:
            raise pruned_in_use()
        return list(rows[0][0])
