"""The part of a graph that the rules ask for, and a record of which files that took."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property, partial
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

from archproof.formats.globs import matcher
from archproof.model.facts import CALL_KINDS, MESSAGE_KINDS, FactKind, Gap
from archproof.model.graph import FileRecord, Graph, Outline, PlacedFact
from archproof.model.links import is_foreign, is_link
from archproof.policy.inputs import Inputs
from archproof.policy.network import Links, Network
from archproof.spec.entities import Entities, is_router
from archproof.spec.rules import DenyFlow, IgnoredImport, Rule

if TYPE_CHECKING:
    from archproof.policy.emission import Emission

T = TypeVar("T")

UNOWNED = "(no component)"  # the node of the files that no component has
NO_CALLS: frozenset[FactKind] = frozenset()


class FactReader:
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
        self.calls_sought: dict[str, frozenset[FactKind]] = {}  # by file
        self.inputs = inputs
        self.searched: set[str] = set()  # the files that rules read other than through `read`
        self.gaps: list[Gap] = []  # in configuration files
        self.met_probable = False
        self._shared: dict[object, Any] = {}

    def read(self, paths: Iterable[str], calls: frozenset[FactKind] = NO_CALLS) -> list[FileRecord]:
        """Files with their dependencies, and with the flows that these kinds of call give."""
        wanted = list(paths)
        if missing := [path for path in dict.fromkeys(wanted) if path not in self.records]:
            self.records.update(self.graph.records(missing, self.kinds))
        sought = self.calls_sought
        if missing := [path for path in wanted if not calls <= sought.get(path, NO_CALLS)]:
            for path, sent in self.graph.records(missing, CALL_KINDS).items():
                if sent.facts or sent.gaps:
                    new_kinds = calls - sought.get(path, NO_CALLS)
                    self.records[path] = _with_calls(self.records[path], sent, new_kinds)
                sought[path] = calls | sought.get(path, NO_CALLS)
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
        targets = [placed.fact.target_file, *placed.fact.via[:1]]
        files = map(self.entities.outline.files_at, targets)
        return any(all(map(matcher(line.target), file)) for file in files)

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
        self.gaps += [gap for gap in found if isinstance(gap, Gap)]
        return [placed for placed in found if isinstance(placed, PlacedFact)]

    def flows_beside_the_graph(self) -> tuple[list[PlacedFact], list[Gap]]:
        """All that queries, plugins and configuration files give, and what could hide more."""
        facts = [flow for flows in self.emitted_flows.values() for flow in flows]
        for name in self.entities.outline.components:
            facts += self.configured_flows(name)
        return facts, [*self.gaps, *(self.emission.gaps if self.emits else ())]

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
        for flow in self.emission.flows() if self.emits else ():
            found.setdefault(flow.subject or "", []).append(flow)
        return found


class View(NamedTuple):
    """The evidence as one rule sees it."""

    evidence: FactReader
    type_only: bool  # type-only imports count
    probable: bool  # probable facts count
    ignored: tuple[IgnoredImport, ...] = ()
    calls: frozenset[FactKind] = CALL_KINDS  # the kinds of call that count

    @classmethod
    def of(cls, evidence: FactReader, rule: Rule, probable: bool) -> "View":
        calls = calls_seen_by(rule, evidence.entities)
        return cls(evidence, not rule.ignore_type_only, probable, rule.ignored_imports, calls)

    @property
    def entities(self) -> Entities:
        return self.evidence.entities

    @property
    def inputs(self) -> Inputs:
        return self.evidence.require_inputs()

    def counts(self, placed: PlacedFact) -> bool:
        if placed.fact.type_only and not self.type_only:
            return False
        if placed.fact.kind in CALL_KINDS:
            if placed.fact.kind not in self.calls:
                return False
        elif self.ignored and any(
            self.evidence.ignores(ignored_import, placed) for ignored_import in self.ignored
        ):
            return False
        if placed.fact.confidence == "probable":
            self.evidence.met_probable = True
            return self.probable
        return placed.fact.confidence == "definite"

    def flows(self) -> Network:
        """For rules on paths, which may leave the scope and come back.

        Its nodes are entities and, each under its own path, the files that are in no component.
        """
        return self._flow_network(None, through_unowned=True)

    def scoped_flows(self) -> Network:
        """Between entities, for a rule on single edges, which only a file in scope can break."""
        return self._flow_network(self.evidence.flow_scope, through_unowned=False)

    def scoped_imports(self, ends: Callable[[PlacedFact], Iterable[str]]) -> Network:
        """From each component, or from UNOWNED, to whatever `ends` makes of its imports."""

        def links(node: str, records: Sequence[FileRecord]) -> Links:
            facts = (fact for record in records for fact in self._counted(record, "imports"))
            return _links((fact for fact in facts if (fact.subject or UNOWNED) == node), ends)

        load = partial(self._load, self.evidence.scope, NO_CALLS, links)
        return self.evidence.shared((ends, *self[1:]), lambda: Network("Imports", load))

    def file_imports(self) -> Network:
        outline = self.entities.outline

        def ends(placed: PlacedFact) -> Sequence[str]:
            target = placed.fact.target_file
            return () if target is None else outline.files_at(target)

        def load(paths: list[str]) -> dict[str, Links]:
            records = self.evidence.read(path for path in paths if path in outline.owners)
            found = {
                record.path: _links(self._counted(record, "imports"), ends) for record in records
            }
            return {path: found.get(path, {}) for path in paths}

        return self.evidence.shared(("files", *self[1:]), lambda: Network("Imports", load))

    def _flow_network(self, scope: Set[str] | None, through_unowned: bool) -> Network:
        outline = self.entities.outline
        step_ends = partial(unowned_step_ends, outline)

        def links(node: str, records: Sequence[FileRecord]) -> Links:
            subject = None if node in outline.unowned else node
            own = [fact for record in records for fact in record.facts if fact.subject == subject]
            flows = [fact for fact in own if fact.kind == "flow"]
            flows += self.evidence.emitted_flows.get(node, ())
            if subject and scope is None and is_foreign(outline, node):
                flows += self.evidence.graph.flows_at("subject", {node})
            flows = [*filter(self.counts, flows), *self.evidence.configured_flows(node)]
            successors = _links(flows, lambda flow: [flow.target or ""])
            if through_unowned and outline.unowned:
                steps = (f for f in own if f.kind != "flow" and step_ends(f) and self.counts(f))
                successors = {**_links(steps, step_ends), **successors}
            return successors

        key = ("flows", scope is None, through_unowned and bool(outline.unowned), *self[1:])
        load = partial(self._load, scope, self.calls, links)
        return self.evidence.shared(key, lambda: Network("Flow", load))

    def _load(
        self,
        scope: Set[str] | None,
        calls: frozenset[FactKind],
        links: Callable[[str, Sequence[FileRecord]], Links],
        nodes: list[str],
    ) -> dict[str, Links]:
        files = {node: self._files_of(node, scope) for node in nodes}
        self.evidence.read(chain(*files.values()), calls)  # in one batch
        return {node: links(node, self.evidence.read(paths)) for node, paths in files.items()}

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
    """Where a dependency leads without being a flow, since one end is in no component."""
    target = placed.fact.target_file
    ends = [f for f in outline.files_at(target) if f in outline.unowned] if target else []
    return [*ends, placed.target] if placed.target and not placed.subject else ends


def calls_seen_by(rule: Rule, entities: Entities) -> frozenset[FactKind]:
    """A call ends at a component, so a rule on one flow to a database need not look for any."""
    body = rule.body
    if isinstance(body, DenyFlow) and entities.select(body.target).isdisjoint(entities.components):
        return NO_CALLS
    if rule.ignore_calls:
        return NO_CALLS
    return CALL_KINDS - MESSAGE_KINDS if rule.ignore_messages else CALL_KINDS


def _with_calls(record: FileRecord, sent: FileRecord, kinds: frozenset[FactKind]) -> FileRecord:
    linked = (placed for placed in sent.facts if placed.fact.kind in kinds and is_link(placed))
    gaps = (gap for gap in sent.gaps if gap.could_hide(kinds))
    return record._replace(
        status=sent.status if record.status == "read" else record.status,
        facts=(*record.facts, *linked),
        gaps=tuple(dict.fromkeys([*record.gaps, *gaps])),
    )


def _links(facts: Iterable[PlacedFact], ends: Callable[[PlacedFact], Iterable[str]]) -> Links:
    found = defaultdict(list)
    for placed in facts:
        for end in ends(placed):
            found[end].append(placed)
    return found
