"""The part of a graph that the rules ask for, and a record of which files that took."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar, cast

from archproof.model.facts import CALL_KINDS, FactKind, Gap
from archproof.model.graph import FileRecord, Outline, PlacedFact
from archproof.model.links import is_link
from archproof.model.sources import SourceFiles
from archproof.policy.facts import CheckScope, Facts
from archproof.policy.network import Network, Successors
from archproof.spec.entities import Entities
from archproof.spec.rules import IgnoredImport, Rule

if TYPE_CHECKING:
    from archproof.spec.query_results import Emission

T = TypeVar("T")

UNOWNED = "(no component)"  # the node of the files that no component has
NO_CALLS: frozenset[FactKind] = frozenset()


class Needs(NamedTuple):
    """What the rules of one spec need from the graph. policy/plan.py works it out."""

    kinds: frozenset[FactKind]  # of dependencies
    follows_libraries: bool  # into the other repositories that publish them
    calls_for: Callable[[Rule], frozenset[FactKind]]  # the kinds of call that can break a rule


class FactReader:
    """Shared by all rules of one check, so that each file is fetched once."""

    def __init__(self, graph: Facts, needs: Needs, scope: CheckScope | None = None) -> None:
        self.graph = graph
        self.entities = graph.entities
        self.needs = needs
        self.request_scope = scope
        self.scope = scope.code_files if scope else None
        self.records: dict[str, FileRecord] = {}
        self.calls_sought: dict[str, frozenset[FactKind]] = {}  # by file
        self.searched: set[str] = set()  # the files that rules read other than through `read`
        self.emissions: dict[str, Emission] = {}  # by kind of fact, for those that a rule read
        self.configuration_gaps: list[Gap] = []
        self.met_probable = False
        self._shared: dict[object, Any] = {}

    def peek(self, paths: Sequence[str]) -> Mapping[str, FileRecord]:
        """Returns files with their dependencies, and does not note them as needed by a rule."""
        graph = self.graph if self.needs.follows_libraries else self.graph.extracted
        return graph.records(paths, self.needs.kinds) if paths else {}

    def read(self, paths: Iterable[str], calls: frozenset[FactKind] = NO_CALLS) -> list[FileRecord]:
        """Returns files with their dependencies, and the flows from these kinds of call."""
        wanted = list(paths)
        self.records |= self.peek([p for p in dict.fromkeys(wanted) if p not in self.records])
        sought = self.calls_sought
        if missing := [path for path in wanted if not calls <= sought.get(path, NO_CALLS)]:
            for path, sent in self.graph.records(missing, CALL_KINDS).items():
                if sent.facts or sent.gaps:
                    new_kinds = calls - sought.get(path, NO_CALLS)
                    self.records[path] = _with_calls(self.records[path], sent, new_kinds)
                sought[path] = calls | sought.get(path, NO_CALLS)
        return [self.records[path] for path in wanted]

    def shared(self, key: object, make: Callable[[], T]) -> T:
        """Makes something that several rules need, once."""
        if key not in self._shared:
            self._shared[key] = make()
        return cast(T, self._shared[key])

    @property
    def flow_scope(self) -> Set[str] | None:
        """The files to search for single flows. One in no component may pass a name to any file."""
        is_owned = self.scope is not None and self.scope.isdisjoint(self.entities.outline.unowned)
        return self.scope if is_owned else None

    def ignores(self, line: IgnoredImport, placed: PlacedFact) -> bool:
        """An import of a package folder, as in Go, is ignored only if all its files are."""
        from archproof.formats.path_patterns import match

        from_source, from_target = line.exceptions
        if placed.fact.target_file is None:
            return False
        if (groups := match(line.source, placed.file, but=from_source)) is None:
            return False
        # A name that is passed on goes with the import that takes it.
        targets = [placed.fact.target_file, *placed.fact.via[:1]]
        return any(
            all(match(line.target, file, groups, from_target) is not None for file in files)
            for files in map(self.entities.outline.files_at, targets)
        )

    def emitted(self, kind: str) -> "Emission":
        self.emissions[kind] = self.graph.emitted(kind, self.scope)
        return self.emissions[kind]

    def added_flows(self, entity: str, follow_foreign: bool) -> list[PlacedFact]:
        """Returns the entity's flows beyond those that `read` gives for its files."""
        if self.graph.queries or self.graph.has_plugin_facts:
            self.emitted("flow")  # so that the verdict reports the gaps of these queries
        flows, gaps = self.graph.added_flows(entity, follow_foreign)
        self.configuration_gaps += gaps
        if follow_foreign or (self.request_scope and self.request_scope.other_files):
            flows += self.graph.referenced_flows(entity)
        return flows


class FlowView(Protocol):
    """What the judges of flows, paths and cycles need, be it of components or of services."""

    @property
    def reader(self) -> FactReader: ...

    @property
    def entities(self) -> Entities: ...

    def flows(self) -> Network: ...

    def scoped_flows(self) -> Network: ...


class View(NamedTuple):
    """The evidence as one rule sees it."""

    reader: FactReader
    type_only: bool  # type-only imports count
    probable: bool  # probable facts count
    ignored: tuple[IgnoredImport, ...] = ()
    calls: frozenset[FactKind] = CALL_KINDS  # the kinds of call that count

    @classmethod
    def of(cls, reader: FactReader, rule: Rule, probable: bool) -> "View":
        calls = reader.needs.calls_for(rule)
        return cls(reader, not rule.ignore_type_only, probable, rule.ignored_imports, calls)

    @property
    def entities(self) -> Entities:
        return self.reader.entities

    @property
    def files(self) -> SourceFiles:
        return self.reader.graph.files

    def counts(self, placed: PlacedFact) -> bool:
        if placed.fact.type_only and not self.type_only:
            return False
        if placed.fact.kind in CALL_KINDS:
            if placed.fact.kind not in self.calls:
                return False
        elif self.ignored and any(
            self.reader.ignores(ignored_import, placed) for ignored_import in self.ignored
        ):
            return False
        if placed.fact.confidence == "probable":
            self.reader.met_probable = True
            return self.probable
        return placed.fact.confidence == "definite"

    def flows(self) -> Network:
        """Returns the network for rules on paths, which may leave the scope and come back.

        Its nodes are entities and, each under its own path, the files that are in no component.
        """
        return self._flow_network(None, through_unowned=True)

    def scoped_flows(self) -> Network:
        """Returns the flows between entities that start in scope, for rules on single flows."""
        return self._flow_network(self.reader.flow_scope, through_unowned=False)

    def scoped_imports(self, ends: Callable[[PlacedFact], Iterable[str]]) -> Network:
        """Returns edges from each component, or UNOWNED, to what `ends` makes of its imports."""

        def links(node: str, records: Sequence[FileRecord]) -> Successors:
            facts = (fact for record in records for fact in self._counted(record, "imports"))
            return _links((fact for fact in facts if (fact.subject or UNOWNED) == node), ends)

        load = partial(self._load, self.reader.scope, NO_CALLS, links)
        return self.reader.shared((ends, *self[1:]), lambda: Network("Imports", load))

    def file_imports(self) -> Network:
        outline = self.entities.outline

        def ends(placed: PlacedFact) -> Sequence[str]:
            target = placed.fact.target_file
            files = () if target is None else outline.files_at(target)
            return [file for file in files if file != placed.file]

        def load(paths: list[str]) -> dict[str, Successors]:
            records = self.reader.read(path for path in paths if path in outline.owners)
            by_file = {
                record.path: _links(self._counted(record, "imports"), ends) for record in records
            }
            return {path: by_file.get(path, {}) for path in paths}

        return self.reader.shared(("files", *self[1:]), lambda: Network("Imports", load))

    def _flow_network(self, scope: Set[str] | None, through_unowned: bool) -> Network:
        outline = self.entities.outline
        step_ends = partial(unowned_step_ends, outline)

        def links(node: str, records: Sequence[FileRecord]) -> Successors:
            subject = None if node in outline.unowned else node
            own = [fact for record in records for fact in record.facts if fact.subject == subject]
            flows = [fact for fact in own if fact.kind == "flow"]
            flows += self.reader.added_flows(node, follow_foreign=scope is None)
            successors = _links(filter(self.counts, flows), lambda flow: [flow.target or ""])
            if through_unowned and outline.unowned:
                steps = (f for f in own if f.kind != "flow" and step_ends(f) and self.counts(f))
                successors = {**_links(steps, step_ends), **successors}
            return successors

        key = ("flows", scope is None, through_unowned and bool(outline.unowned), *self[1:])
        load = partial(self._load, scope, self.calls, links)
        return self.reader.shared(key, lambda: Network("Flow", load))

    def _load(
        self,
        scope: Set[str] | None,
        calls: frozenset[FactKind],
        links: Callable[[str, Sequence[FileRecord]], Successors],
        nodes: list[str],
    ) -> dict[str, Successors]:
        files = {node: self._files_of(node, scope) for node in nodes}
        self.reader.read(chain(*files.values()), calls)  # in one batch
        return {node: links(node, self.reader.read(paths)) for node, paths in files.items()}

    def _files_of(self, node: str, scope: Set[str] | None) -> Sequence[str]:
        outline = self.entities.outline
        if node in outline.unowned:
            return [node]
        if scope is None and node != UNOWNED:
            return outline.files.get(node, ())
        paths = outline.owners if scope is None else sorted(scope)
        return [path for path in paths if node in (outline.owners[path] or (UNOWNED,))]

    def _counted(self, record: FileRecord, kind: str) -> Iterator[PlacedFact]:
        return (placed for placed in record.facts if placed.kind == kind and self.counts(placed))


def unowned_step_ends(outline: Outline, placed: PlacedFact) -> list[str]:
    """Returns where a dependency leads without being a flow, since one end is in no component."""
    target = placed.fact.target_file
    ends = [f for f in outline.files_at(target) if f in outline.unowned] if target else []
    return [*ends, placed.target] if placed.target and not placed.subject else ends


def _with_calls(record: FileRecord, sent: FileRecord, kinds: frozenset[FactKind]) -> FileRecord:
    linked = (placed for placed in sent.facts if placed.fact.kind in kinds and is_link(placed))
    gaps = (gap for gap in sent.gaps if gap.could_hide(kinds))
    return record._replace(
        status=sent.status if record.status == "read" else record.status,
        facts=(*record.facts, *linked),
        gaps=tuple(dict.fromkeys([*record.gaps, *gaps])),
    )


def _links(facts: Iterable[PlacedFact], ends: Callable[[PlacedFact], Iterable[str]]) -> Successors:
    successors = defaultdict(list)
    for placed in facts:
        for end in ends(placed):
            successors[end].append(placed)
    return successors
