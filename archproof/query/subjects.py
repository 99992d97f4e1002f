"""The repositories that a program can ask about. Nothing is read until a function needs it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from functools import cached_property
from typing import NamedTuple

from archproof.model.facts import ALL_KINDS, CALL_KINDS, DEPENDENCY_KINDS, FactKind, Gap
from archproof.model.graph import FileRecord, PlacedFact
from archproof.model.links import is_link
from archproof.model.services import MapEdge, MapNode
from archproof.policy.facts import Facts
from archproof.policy.reader import unowned_step_ends
from archproof.spec.declarations import Spec

Flows = Mapping[str, Mapping[str, Sequence[PlacedFact]]]  # by one end, then by the other


class Broken(NamedTuple):
    """A violation, as far as a program can see it."""

    id: str
    type: str
    rule: str
    message: str
    source: str | None
    target: str
    file: str


class Subject:
    """One state of one repository."""

    def __init__(
        self,
        repo_id: str,
        load: Callable[[], Facts],
        violations: Callable[[], Sequence[Broken]],
        probable: bool = False,
        follows_links: bool = False,
    ) -> None:
        """With `probable`, facts of that confidence make flows too.

        With `follows_links`, it also has the flows that its own lead to in other repositories.
        """
        self._follows_links = follows_links
        self._services: dict[str, MapNode] = {}  # those whose edges have been read, by id
        self.repo_id = repo_id
        self.records: dict[str, FileRecord] = {}  # all that has been read
        self.met_probable = False
        self._other_gaps: Sequence[Gap] = ()  # of queries, plugins and configuration files
        self._steps: dict[str, set[str]] = {}  # by file: where it leads without a flow
        self._load = load
        self._violations = violations
        self._counted = ("definite", "probable") if probable else ("definite",)

    @cached_property
    def graph(self) -> Facts:
        return self._load()

    @property
    def spec(self) -> Spec:
        return self.graph.entities.spec

    @cached_property
    def violations(self) -> Sequence[Broken]:
        return self._violations()

    def facts(self, paths: Sequence[str]) -> list[PlacedFact]:
        return [fact for fact in self._read(paths, ALL_KINDS) if fact.kind != "flow"]

    @cached_property
    def outgoing(self) -> Flows:
        owned = [path for path, owners in self.graph.outline.owners.items() if owners]
        by_source: dict[str, dict[str, list[PlacedFact]]] = defaultdict(lambda: defaultdict(list))
        emitted, self._other_gaps = self.graph.all_added_flows()
        own = [*self._read(owned, DEPENDENCY_KINDS), *self._sent(owned), *emitted]
        for placed in (*own, *(self._foreign_flows(own) if self._follows_links else ())):
            self.met_probable |= placed.kind == "flow" and placed.fact.confidence == "probable"
            if placed.kind == "flow" and placed.fact.confidence in self._counted:
                by_source[placed.subject or ""][placed.target or ""].append(placed)
        return {source: dict(sorted(by_source[source].items())) for source in sorted(by_source)}

    def _foreign_flows(self, own: Sequence[PlacedFact]) -> Iterator[PlacedFact]:
        outline = self.graph.outline
        ends = {*outline.external_components, *(placed.target or "" for placed in own)}
        seen: set[str] = set()
        while names := sorted(filter(outline.is_foreign, ends - seen)):
            seen.update(names)
            flows = [flow for name in names for flow in self.graph.links.leaving(name)]
            ends = {flow.target or "" for flow in flows}
            yield from flows

    def edges_from(self, service: MapNode) -> list[MapEdge]:
        self._services[service.id] = service
        edges = [e for e in self.graph.links.services.leaving(service) if e.source.id == service.id]
        self.met_probable |= any(edge.fact.fact.confidence == "probable" for edge in edges)
        return [edge for edge in edges if edge.fact.fact.confidence in self._counted]

    def unknown_calls(self) -> list[str]:
        """The places of the calls beyond this repository's components that lead nowhere known."""
        links = self.graph.links
        places = [f"{c.file}:{c.fact.line}" for c in links.foreign_reading().unresolved_calls]
        doubts = (links.services.doubts(service) for service in self._services.values())
        return [*places, *(place for doubt in doubts for place in doubt.unknown_calls)]

    @cached_property
    def incoming(self) -> Flows:
        by_target: dict[str, dict[str, Sequence[PlacedFact]]] = {}
        for source, targets in self.outgoing.items():
            for target, facts in targets.items():
                by_target.setdefault(target, {})[source] = facts
        return by_target

    @cached_property
    def leads_to(self) -> Mapping[str, Set[str]]:
        """For each component, where its flows and its paths through files in no component end."""
        outline = self.graph.outline
        targets_of = {source: set(targets) for source, targets in self.outgoing.items()}
        for name in outline.components if outline.unowned else ():
            reached: set[str] = set()
            ends = self._step_ends(outline.files[name])
            while ends:
                reached |= ends
                ends = self._step_ends(sorted(ends & outline.unowned)) - reached
            targets_of[name] = (targets_of.get(name, set()) | reached) - outline.unowned - {name}
        return targets_of

    @cached_property
    def led_from(self) -> Mapping[str, Set[str]]:
        sources: dict[str, set[str]] = {}
        for source, targets in self.leads_to.items():
            for target in targets:
                sources.setdefault(target, set()).add(source)
        return sources

    def _step_ends(self, paths: Sequence[str]) -> set[str]:
        outline = self.graph.outline
        if missing := [path for path in paths if path not in self._steps]:
            self._steps.update({path: set() for path in missing})
            calls = filter(is_link, self._sent(missing))
            for placed in (*self._read(missing, DEPENDENCY_KINDS), *calls):
                if placed.kind != "flow" and (ends := unowned_step_ends(outline, placed)):
                    self.met_probable |= placed.fact.confidence == "probable"
                    if placed.fact.confidence in self._counted:
                        self._steps[placed.file].update(ends)
        return {end for path in paths for end in self._steps[path]}

    def gaps(self) -> list[Gap]:
        """What could hide a fact in the files that have been read."""
        records = (self.records[path] for path in sorted(self.records))
        gaps = [*(gap for record in records for gap in record.gaps), *self._other_gaps]
        gaps += self.graph.links.foreign_reading().gaps if self._follows_links else ()
        for service in self._services.values():
            gaps += self.graph.links.services.doubts(service).gaps
            gaps += self.graph.links.services.deployment_gaps(service)
        return gaps

    def _sent(self, paths: Sequence[str]) -> list[PlacedFact]:
        records = self.graph.records(paths, CALL_KINDS).values()
        self._other_gaps = list(
            dict.fromkeys([*self._other_gaps, *(gap for r in records for gap in r.gaps)])
        )
        return [fact for record in records for fact in record.facts]

    def _read(self, paths: Sequence[str], kinds: frozenset[FactKind]) -> list[PlacedFact]:
        records = self.graph.records(paths, kinds)
        if kinds == ALL_KINDS:
            self.records.update(records)
        else:  # a fuller reading has more gaps, so it stays
            self.records = {**records, **self.records}
        return [fact for path in paths for fact in records[path].facts]


class QueryContext(NamedTuple):
    home: Callable[[], Subject]  # the repository that the program is run on
    repositories: Callable[[], Sequence[Subject]]  # all that it may see, that one included
