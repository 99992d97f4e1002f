"""Which of the links that could not be followed could hide a violation of a rule."""

from collections.abc import Iterator, Sequence, Set
from functools import cache

from archproof.model.facts import ANSWERED_BY, DEPENDENCY_KINDS, ENDPOINT_KINDS, FactKind, Gap
from archproof.model.graph import FileRecord, PlacedFact
from archproof.model.links import unanswered_gap, unresolved_notices
from archproof.model.text import counted
from archproof.model.violations import Notice, RuleNote
from archproof.policy.reader import FactReader
from archproof.policy.rules.flows import bans
from archproof.spec.rules import Rule, selectors_of


class LinkGaps:
    """Make it after the search, since it is about the calls that the search has met."""

    def __init__(self, reader: FactReader, rules: Sequence[Rule]) -> None:
        self._graph, self._links, self._entities = reader.graph, reader.graph.links, reader.entities
        self._rules = rules
        self._on_flows = [rule for rule in rules if rule.traits.is_on_flows]
        self._calls_for = reader.needs.calls_for
        self._call_kinds = frozenset[FactKind]().union(*map(self._calls_for, self._on_flows))
        self._foreign = self._links.foreign_reading()
        sought = reader.calls_sought
        self._unresolved = [call for call in self._links.unresolved_calls() if call.file in sought]
        self._unresolved += self._foreign.unresolved_calls
        self._unlinked = [call for call in self._links.unlinked_calls() if call.file in sought]
        self._unread_deployments = self._links.deployment_gaps(sought.keys())
        self._sought = sought
        self._why_incomplete = cache(self._links.why_incomplete)
        self._endpoints_in = cache(self._read_endpoints)

    def notes(self) -> Iterator[RuleNote]:
        yield from filter(None, map(self._note_on, self._rules))
        if cause := self._links.offline:
            yield RuleNote("Links", f"{cause}, so the users of this repository are not known")

    def gaps(self) -> Iterator[Gap]:
        kinds = DEPENDENCY_KINDS | self._call_kinds
        yield from (gap for gap in self._foreign.gaps if gap.could_hide(kinds))
        for rule in () if self._links.is_partial else self._on_flows:
            yield from self._hiding_providers(rule)
        for rule in self._on_flows:
            yield from self._hiding_destinations(rule)
            yield from self._hiding_subscribers(rule)
            yield from self._hiding_accesses(rule)

    def warnings(self) -> Iterator[Notice]:
        yield from unresolved_notices([c for c in self._unresolved if c.kind in self._call_kinds])
        if self._on_flows and self._entities.outline.external_components:
            yield from self._links.warnings()

    def _note_on(self, rule: Rule) -> RuleNote | None:
        if rule.traits.is_on_flows:
            reasons = dict.fromkeys([*self._missing_flows(rule), *self._unknown_targets(rule)])
            return RuleNote(rule.id, "; ".join(reasons)) if reasons else None
        named = (
            self._entities.select(*selectors_of(rule.body))
            & self._entities.outline.external_components
        )
        reason = "; ".join(f"'{name}' lives in another repository" for name in sorted(named))
        # Under a shared spec, the component's own repository judges such a rule.
        return RuleNote(rule.id, reason, not self._entities.shares_spec) if named else None

    def _hiding_providers(self, rule: Rule) -> Iterator[Gap]:
        """A call that gave no flow may be answered by code that was not read."""
        for target, calls in self._possible_ends(rule, self._unlinked):
            kinds = {ANSWERED_BY[call.fact.kind] for call in calls}
            unread = [
                gap
                for record in self._endpoints_in(target)
                for gap in record.gaps
                if gap.could_hide(kinds)
                if record.status == "skipped" or not gap.could_hide(DEPENDENCY_KINDS)
            ]
            yield from unread or self._unanswered(target, calls)
        if rule.traits.reads == "paths" and (kinds_sought := self._calls_for(rule)):
            # A path may lead through a repository that the spec does not name.
            calls = [call for call in self._unlinked if call.fact.kind in kinds_sought]
            yield from self._links.unanswered_elsewhere(calls)

    def _unanswered(self, target: str | None, calls: list[PlacedFact]) -> Iterator[Gap]:
        for call in calls:
            if target and self._links.is_aimed_at(call, target):
                yield unanswered_gap(call.file, call.fact.line, target)

    def _hiding_destinations(self, rule: Rule) -> Iterator[Gap]:
        """A deployment that was not read may send a call to any component that could answer it."""
        for target, calls in self._possible_ends(rule, list(self._unread_deployments)):
            for call in self._answerable_by(target, calls):
                yield from self._unread_deployments[call]

    def _hiding_subscribers(self, rule: Rule) -> Iterator[Gap]:
        """It may also make a component listen to a topic that the rule's source publishes."""
        records = self._links.calls(list(self._sought)).values()
        sent = [f for r in records for f in r.facts if f.kind == "publishes_topic" and not f.test]
        for target, _ in self._possible_ends(rule, sent):
            for placed in (f for record in self._endpoints_in(target) for f in record.facts):
                if placed.kind == "subscribes_topic":
                    yield from self._links.subscription_gaps(placed, target)

    def _hiding_accesses(self, rule: Rule) -> Iterator[Gap]:
        """It may also give a connection the address of a node that the known settings rule out."""
        for (source, node), gaps in self._links.access_gaps().items():
            if rule.traits.reads == "paths" or any(
                source in sources and node in targets
                for sources, targets in bans(rule, self._entities)
            ):
                yield from gaps

    def _unknown_targets(self, rule: Rule) -> Iterator[str]:
        hiding = {
            call: None
            for target, calls in self._possible_ends(rule, self._unresolved)
            for call in self._answerable_by(target, calls)
        }
        if hiding:
            first = min(hiding, key=lambda call: (call.file, call.fact.line))
            place = f"{first.file}:{first.fact.line}"
            yield f"the target of {counted(len(hiding), 'call')} is unknown, as at {place}"

    def _possible_ends(
        self, rule: Rule, calls: Sequence[PlacedFact]
    ) -> Iterator[tuple[str | None, list[PlacedFact]]]:
        """Yields each component, with the calls that would break the rule by ending there.

        None stands for the files in no component.
        """
        kinds = self._calls_for(rule)
        if not (calls := [call for call in calls if call.fact.kind in kinds]):
            return
        anywhere = {*self._entities.components, None}
        pairs: list[tuple[Set[str | None], Set[str | None]]] = [*bans(rule, self._entities)]
        if rule.traits.reads == "paths":  # a path may lead through anything
            pairs = [({call.subject for call in calls}, anywhere)]
        for sources, targets in pairs:
            leaving = [call for call in calls if call.subject in sources]
            for target in sorted(targets & anywhere, key=str) if leaving else ():
                if arriving := [c for c in leaving if c.subject != target or target is None]:
                    yield target, arriving

    def _answerable_by(self, target: str | None, calls: list[PlacedFact]) -> list[PlacedFact]:
        """No call can end at a component that serves nothing of its kind."""
        is_declared = target is not None and bool(self._entities.declaration(target).implements)
        if (
            is_declared
            or self._links.is_partial
            or target in self._entities.outline.external_components
        ):
            return calls
        served = {fact.kind for record in self._endpoints_in(target) for fact in record.facts}
        return [call for call in calls if ANSWERED_BY[call.fact.kind] in served]

    def _read_endpoints(self, component: str | None) -> list[FileRecord]:
        outline = self._entities.outline
        if component and component in outline.external_components:
            return self._links.foreign_endpoints(component)
        paths = outline.files[component] if component else sorted(outline.unowned)
        code = [path for path in paths if not self._graph.files.is_test(path)]
        return list(self._graph.records(code, ENDPOINT_KINDS).values())

    def _missing_flows(self, rule: Rule) -> Iterator[str]:
        """Says why flows in other repositories may be missing."""
        foreign = self._entities.outline.external_components
        if rule.traits.reads == "paths":  # a path may lead through any repository
            yield from filter(None, map(self._why_incomplete, sorted(foreign)))
            yield from (f"'{name}' {why}" for name, why in self._links.stale_repositories().items())
            starts_in_others = self._foreign.has_begun
        else:
            pairs = list(bans(rule, self._entities)) if foreign else []
            named = {name for sources, targets in pairs for name in foreign & (sources | targets)}
            yield from filter(None, map(self._why_incomplete, sorted(named)))
            # Under a shared spec, the source's own repository runs the queries on it.
            has_foreign_source = any(sources & foreign for sources, _ in pairs)
            starts_in_others = has_foreign_source and not self._entities.shares_spec
        graph = self._graph
        has_plugins = graph.has_plugin_facts or graph.plugin_gaps
        if starts_in_others and (has_plugins or any(q.kind == "flow" for q in graph.queries)):
            yield "queries and plugins were not run on the files of other repositories"
