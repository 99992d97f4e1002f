"""The part of a graph that the rules ask for, and a record of which files that took."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

from archproof.model.facts import FactKind, Gap
from archproof.model.graph import FileRecord, Graph, PlacedFact
from archproof.model.links import is_foreign
from archproof.policy.entities import Entities, is_router
from archproof.policy.inputs import Inputs
from archproof.policy.network import Links, Network
from archproof.spec.globs import matcher
from archproof.spec.rules import IgnoredImport, Rule

if TYPE_CHECKING:
    from archproof.policy.emission import Emission

T = TypeVar("T")

UNOWNED = "(no component)"  # the node of the files that no component has


class Evidence:
    """Shared by all rules of one check, so that each file is fetched once."""

    def __init__(
        self,
        graph: Graph,
        entities: Entities,
        kinds: frozenset[FactKind],
        scope: Set[str] | None,
        inputs: Inputs | None = None,
    ) -> None:
        self.graph = graph
        self.entities = entities
        self.kinds = kinds
        self.scope = scope
        self.records: dict[str, FileRecord] = {}
        self.inputs = inputs
        self.searched: set[str] = set()  # the files that rules read other than through `read`
        self.gaps: list[Gap] = []  # in configuration files
        self.met_probable = False
        self._shared: dict[object, Any] = {}

    def read(self, paths: Iterable[str]) -> list[FileRecord]:
        wanted = list(paths)
        if missing := [path for path in dict.fromkeys(wanted) if path not in self.records]:
            self.records.update(self.graph.records(missing, self.kinds))
        return [self.records[path] for path in wanted]

    def shared(self, key: object, make: Callable[[], T]) -> T:
        """Something that several rules need, made once."""
        if key not in self._shared:
            self._shared[key] = make()
        return cast(T, self._shared[key])

    @property
    def flow_scope(self) -> Set[str] | None:
        """Where to look for single flows. A file in no component may pass a name on to any file."""
        is_owned = self.scope is not None and self.scope.isdisjoint(self.entities.outline.unowned)
        return self.scope if is_owned else None

    def ignores(self, line: IgnoredImport, placed: PlacedFact) -> bool:
        """An import of a package folder, as in Go, is ignored only if all its files are."""
        if placed.fact.target_file is None or not matcher(line.source)(placed.file):
            return False
        # A name that is passed on goes with the import that takes it.
        targets = filter(None, [placed.fact.target_file, placed.fact.detail("via")])
        files = map(self.entities.outline.files_at, targets)
        return any(all(map(matcher(line.target), each)) for each in files)

    def is_configuration(self, name: str) -> bool:
        """Whether its configuration files say where it leads: it has no code, or is a router."""
        entities = self.entities
        if self.inputs is None or name not in entities.components:
            return False
        if entities.outline.files[name] and not is_router(
            entities.spec, entities.declaration(name)
        ):
            return False
        return bool(self.inputs.configuration(name))

    def configured_flows(self, name: str) -> list[PlacedFact]:
        if not self.is_configuration(name):
            return []
        from archproof.policy.configuration import named_by

        found = list(named_by(name, self.graph, self.require_inputs()))
        self.gaps += [each for each in found if isinstance(each, Gap)]
        return [each for each in found if isinstance(each, PlacedFact)]

    def flows_beside_the_graph(self) -> tuple[list[PlacedFact], list[Gap]]:
        """All that queries, plugins and configuration files give, and what could hide more."""
        found = [each for flows in self.emitted_flows.values() for each in flows]
        for name in self.entities.outline.components:
            found += self.configured_flows(name)
        return found, [*self.gaps, *(self.emission.gaps if self.emits else ())]

    def require_inputs(self) -> Inputs:
        assert self.inputs is not None
        return self.inputs

    @property
    def emits(self) -> bool:
        """Whether there is a query or a plugin."""
        return self.inputs is not None and bool(self.inputs.queries or any(self.inputs.reported()))

    @cached_property
    def emission(self) -> "Emission":
        from archproof.policy.emission import Emission

        return Emission(self.graph, self.entities, self.require_inputs(), self.scope)

    @cached_property
    def emitted_flows(self) -> Mapping[str, Sequence[PlacedFact]]:
        """Those from queries and plugins, by their source."""
        found: dict[str, list[PlacedFact]] = {}
        for each in self.emission.flows() if self.emits else ():
            found.setdefault(each.subject or "", []).append(each)
        return found


class View(NamedTuple):
    """The evidence as one rule sees it."""

    evidence: Evidence
    type_only: bool  # type-only imports count
    probable: bool  # probable facts count
    ignored: tuple[IgnoredImport, ...] = ()

    @classmethod
    def of(cls, evidence: Evidence, rule: Rule, probable: bool) -> "View":
        return cls(evidence, not rule.ignore_type_only, probable, rule.ignored_imports)

    @property
    def entities(self) -> Entities:
        return self.evidence.entities

    @property
    def inputs(self) -> Inputs:
        return self.evidence.require_inputs()

    def counts(self, placed: PlacedFact) -> bool:
        if placed.fact.type_only and not self.type_only:
            return False
        if self.ignored and any(self.evidence.ignores(each, placed) for each in self.ignored):
            return False
        if placed.fact.confidence == "probable":
            self.evidence.met_probable = True
            return self.probable
        return placed.fact.confidence == "definite"

    def flows(self) -> Network:
        """Between entities, from every file: a path may leave the scope and come back."""
        return self._between_components("Flow", "flow", _flow_target, None)

    def scoped_flows(self) -> Network:
        """For a rule on single edges, which only a file in scope can break."""
        return self._between_components("Flow", "flow", _flow_target, self.evidence.flow_scope)

    def scoped_imports(self, ends: Callable[[PlacedFact], Iterable[str]]) -> Network:
        """From each component, or from UNOWNED, to whatever `ends` makes of its imports."""
        return self._between_components("Imports", "imports", ends, self.evidence.scope)

    def file_imports(self) -> Network:
        outline = self.entities.outline

        def ends(placed: PlacedFact) -> Sequence[str]:
            target = placed.fact.target_file
            return () if target is None else outline.files_at(target)

        def load(paths: list[str]) -> dict[str, Links]:
            records = self.evidence.read(path for path in paths if path in outline.owners)
            found = {each.path: _links(self._counted(each, "imports"), ends) for each in records}
            return {path: found.get(path, {}) for path in paths}

        return self.evidence.shared(("files", *self[1:]), lambda: Network("Imports", load))

    def _between_components(
        self,
        predicate: str,
        kind: str,
        ends: Callable[[PlacedFact], Iterable[str]],
        scope: Set[str] | None,
    ) -> Network:
        outline = self.entities.outline

        def files_of(node: str) -> Sequence[str]:
            if scope is None and node != UNOWNED:
                return outline.files.get(node, ())
            paths = outline.owners if scope is None else sorted(scope)
            return [path for path in paths if node in (outline.owners[path] or (UNOWNED,))]

        def load(nodes: list[str]) -> dict[str, Links]:
            files = {node: files_of(node) for node in nodes}
            self.evidence.read(path for paths in files.values() for path in paths)  # in one batch
            found = {}
            for node, paths in files.items():
                facts = [f for each in self.evidence.read(paths) for f in self._counted(each, kind)]
                if kind == "flow":
                    facts += filter(self.counts, self.evidence.emitted_flows.get(node, ()))
                    facts += self.evidence.configured_flows(node)
                if kind == "flow" and scope is None and is_foreign(outline, node):
                    facts += filter(self.counts, self.evidence.graph.flows_at("subject", {node}))
                found[node] = _links((f for f in facts if (f.subject or UNOWNED) == node), ends)
            return found

        key = (ends, scope is None, *self[1:])
        return self.evidence.shared(key, lambda: Network(predicate, load))

    def _counted(self, record: FileRecord, kind: str) -> Iterator[PlacedFact]:
        return (placed for placed in record.facts if placed.kind == kind and self.counts(placed))


def _flow_target(placed: PlacedFact) -> Sequence[str]:
    return (placed.target or "",)


def _links(facts: Iterable[PlacedFact], ends: Callable[[PlacedFact], Iterable[str]]) -> Links:
    found = defaultdict(list)
    for placed in facts:
        for end in ends(placed):
            found[end].append(placed)
    return found
