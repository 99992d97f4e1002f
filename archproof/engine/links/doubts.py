"""What a verdict on flows has to say about the links that it could not follow."""

from collections.abc import Iterator, Sequence, Set
from functools import cache

from archproof.engine.links.graphs import LinkedGraph, unresolved_notices
from archproof.engine.revisions import Revision
from archproof.languages import is_test
from archproof.model.errors import ArchproofError
from archproof.model.facts import ANSWERED_BY, DEPENDENCY_KINDS, ENDPOINT_KINDS, FactKind, Gap
from archproof.model.graph import FileRecord, PlacedFact
from archproof.model.links import foreign_path, is_foreign
from archproof.model.remotes import remote_path
from archproof.model.text import counted
from archproof.model.violations import Notice, RuleNote, Violation
from archproof.policy.evidence import FactReader, calls_seen_by
from archproof.policy.rules.flows import bans
from archproof.policy.verdict import Judgement
from archproof.spec.rules import Rule, selectors_of


def with_doubts(judgement: Judgement, revision: Revision) -> Judgement:
    verdict, evidence, graph = judgement.verdict, judgement.evidence, judgement.evidence.graph
    assert isinstance(graph, LinkedGraph)
    troubles = _Troubles(graph, evidence, revision)
    on_flows = [rule for rule in judgement.rules if rule.traits.is_on_flows]
    seen = frozenset[FactKind]().union(*(calls_seen_by(r, evidence.entities) for r in on_flows))
    notes = [note for rule in judgement.rules if (note := troubles.about(rule))]
    if cause := revision.repository.offline:
        notes.append(RuleNote("Links", f"{cause}, so the users of this repository are not known"))
    abroad = graph.flows.gaps if graph.spans_repositories else ()
    gaps = dict.fromkeys(verdict.coverage.gaps)
    gaps |= dict.fromkeys(gap for gap in abroad if gap.could_hide(DEPENDENCY_KINDS | seen))
    gaps |= dict.fromkeys(gap for rule in on_flows for gap in troubles.hiding_providers(rule))
    coverage = verdict.coverage._replace(
        gaps=tuple(gaps),
        harmless_gaps=tuple(gap for gap in verdict.coverage.harmless_gaps if gap not in gaps),
        rules_without_evidence=(*verdict.coverage.rules_without_evidence, *notes),
        calls_left_out=bool(on_flows) and all(rule.ignore_calls for rule in on_flows),
    )
    warnings = [*verdict.warnings]
    warnings += unresolved_notices([call for call in troubles.unresolved if call.kind in seen])
    if on_flows and graph.outline.elsewhere:
        warnings += graph.organisation.warnings()
    # A repository that shares a spec is not failed for what the others do among themselves.
    ours = [v for v in verdict.violations if not troubles.is_member or _takes_part(v, judgement)]
    if theirs := {v.id for v in verdict.violations}.difference(v.id for v in ours):
        message = f"Not counted: {counted(len(theirs), 'violation')} wholly in other repositories"
        warnings.append(Notice("violations_elsewhere", message))
    verdict = verdict._replace(violations=tuple(ours), warnings=tuple(warnings), coverage=coverage)
    # Scans, drift and baselines start from the findings.
    findings = {key: finding for key, finding in judgement.findings.items() if key not in theirs}
    return judgement._replace(verdict=verdict, findings=findings)


def _takes_part(violation: Violation, judgement: Judgement) -> bool:
    outline, finding = judgement.evidence.graph.outline, judgement.findings[violation.id]
    if finding.predicate is None or not all(is_foreign(outline, n) for n in violation.path[:-1]):
        return True
    return bool(outline.files.get(violation.target)) or finding.involves(outline.owners.keys())


class _Troubles:
    def __init__(self, graph: LinkedGraph, evidence: FactReader, revision: Revision) -> None:
        self._graph, self._entities, self._revision = graph, evidence.entities, revision
        own = (name for name, paths in graph.outline.files.items() if paths)
        self.is_member = any(evidence.entities.declaration(name).repo for name in own)
        self.unresolved = [call for call in graph.unresolved if call.file in evidence.calls_sought]
        self.unresolved += graph.flows.unresolved if graph.spans_repositories else ()
        self._unlinked = [call for call in graph.unlinked if call.file in evidence.calls_sought]
        self._with, self._endpoints_in = cache(self._trouble_with), cache(self._endpoint_records)
        inputs = evidence.require_inputs()
        self._emits_flows = any(q.kind == "flow" for q in inputs.queries) or any(inputs.reported())

    def about(self, rule: Rule) -> RuleNote | None:
        named = self._entities.select(*selectors_of(rule.body)) & self._graph.outline.elsewhere
        if rule.traits.is_on_flows:
            reasons = list(dict.fromkeys([*self._abroad(rule), *self._unknown_targets(rule)]))
        else:  # a shared spec has such a rule judged in the component's own repository
            reasons = [f"'{name}' lives in another repository" for name in sorted(named)]
        could_hide = rule.traits.is_on_flows or not self.is_member
        return RuleNote(rule.id, "; ".join(reasons), could_hide) if reasons else None

    def hiding_providers(self, rule: Rule) -> Iterator[Gap]:
        """A call that gave no flow may be answered by code that was not read."""
        for target, calls in () if self._graph.is_partial else self._aimed(rule, self._unlinked):
            kinds = {ANSWERED_BY[call.fact.kind] for call in calls}
            for record in self._endpoints_in(target):
                gaps = (gap for gap in record.gaps if gap.could_hide(kinds))
                is_skipped = record.status == "skipped"
                yield from (g for g in gaps if is_skipped or not g.could_hide(DEPENDENCY_KINDS))

    def _unknown_targets(self, rule: Rule) -> Iterator[str]:
        hiding = {
            call: None
            for target, calls in self._aimed(rule, self.unresolved)
            for call in self._answerable_by(target, calls)
        }
        if hiding:
            first = min(hiding, key=lambda call: (call.file, call.fact.line))
            place = f"{first.file}:{first.fact.line}"
            yield f"the target of {counted(len(hiding), 'call')} is unknown, as at {place}"

    def _aimed(
        self, rule: Rule, calls: Sequence[PlacedFact]
    ) -> Iterator[tuple[str | None, list[PlacedFact]]]:
        """Each component, with those of the calls that could break the rule by ending there. None
        stands for the files in no component."""
        kinds = calls_seen_by(rule, self._entities)
        if not (calls := [call for call in calls if call.fact.kind in kinds]):
            return
        components = self._entities.components
        pairs: list[tuple[Set[str | None], Set[str | None]]] = [*bans(rule, self._entities)]
        if not pairs:  # a path may lead through anything
            pairs = [({call.subject for call in calls}, {*components, None})]
        for sources, targets in pairs:
            leaving = [call for call in calls if call.subject in sources]
            for target in sorted(targets & {*components, None}, key=str) if leaving else ():
                if arriving := [c for c in leaving if c.subject != target or target is None]:
                    yield target, arriving

    def _answerable_by(self, target: str | None, calls: list[PlacedFact]) -> list[PlacedFact]:
        """No call can end at a component that serves nothing of its kind."""
        is_declared = target is not None and bool(self._entities.declaration(target).implements)
        if is_declared or self._graph.is_partial or target in self._graph.outline.elsewhere:
            return calls
        served = {fact.kind for record in self._endpoints_in(target) for fact in record.facts}
        return [call for call in calls if ANSWERED_BY[call.fact.kind] in served]

    def _endpoint_records(self, component: str | None) -> list[FileRecord]:
        graph, outline = self._graph, self._graph.outline
        home = graph.flows.home_of(component or "") if component in outline.elsewhere else None
        if home and component:
            paths = graph.flows.files_of(component)
        else:
            paths = list(outline.files[component]) if component else sorted(outline.unowned)
        code = [path for path in paths if not is_test(path)]
        records = (home.graph if home else graph).records(code, ENDPOINT_KINDS).values()
        if home is None:
            return list(records)
        return [
            record._replace(
                gaps=tuple(g._replace(file=foreign_path(home.repo_id, g.file)) for g in record.gaps)
            )
            for record in records
        ]

    def _abroad(self, rule: Rule) -> Iterator[str]:
        """Why the flows of other repositories may be missing."""
        if not self._graph.spans_repositories:
            return
        matter: Set[str] = self._graph.outline.elsewhere  # a path may lead through any
        leaves_abroad = self._graph.flows.followed_other_repos
        if pairs := list(bans(rule, self._entities)):
            matter = matter & {name for ends in pairs for end in ends for name in end}
            sources = {name for each, _ in pairs for name in each}
            # Under a shared spec, the source's own repository runs the queries on it.
            leaves_abroad = not self.is_member and not matter.isdisjoint(sources)
        yield from filter(None, map(self._with, sorted(matter)))
        if not pairs:
            organisation = self._graph.organisation
            passed = organisation.stale_reasons().items()
            yield from (f"'{name}' {why}" for name, why in passed if name in organisation.pins)
        if leaves_abroad and self._emits_flows:
            yield "queries and plugins were not run on the files of other repositories"

    def _trouble_with(self, component: str) -> str | None:
        flows, organisation = self._graph.flows, self._graph.organisation
        repo = self._entities.spec.repos[self._entities.declaration(component).repo or ""]
        start = f"'{component}' lives in {remote_path(repo.url)}, which"
        if cause := self._revision.repository.offline:
            raise ArchproofError("unavailable", f"{start} is out of reach: {cause}")
        if (home := flows.home_of(component)) is None:
            # The same words for both, since a token may not learn which repositories exist.
            hidden = ", or is hidden from this token" if organisation.is_limited else ""
            return f"{start} is not indexed{hidden}"
        if why := organisation.stale_reasons().get(home.repo_id) or organisation.lag(home):
            return f"{start} {why}"
        files, opaque = flows.files_of(component), home.graph.outline.opaque
        if all(path in opaque for path in files):
            return f"{start} has no file of it that archproof can read"
        return None
