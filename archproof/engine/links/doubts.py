"""What a verdict on flows has to say about the links that it could not follow."""

from collections.abc import Iterator, Set
from functools import cache

from archproof.engine.links.graphs import LinkedGraph
from archproof.engine.links.occasion import ON_FLOWS, ON_ONE_FLOW, reads_flows
from archproof.engine.links.paths import foreign_path
from archproof.engine.trees import Tree
from archproof.ingest.languages import is_test
from archproof.links.values import ANSWERED_BY
from archproof.model.errors import ArchproofError
from archproof.model.facts import DEPENDENCY_KINDS, ENDPOINT_KINDS, Gap
from archproof.model.links import is_foreign
from archproof.model.remotes import remote_path
from archproof.model.text import counted
from archproof.model.violations import Notice, RuleNote, Violation
from archproof.policy.evidence import Evidence
from archproof.policy.rules.flows import bans
from archproof.policy.verdict import Judgement
from archproof.spec.rules import Rule, selectors_of


def with_doubts(judgement: Judgement, tree: Tree, strict: bool) -> Judgement:
    verdict, graph = judgement.verdict, judgement.evidence.graph
    assert isinstance(graph, LinkedGraph)
    troubles = _Troubles(graph, judgement.evidence, tree)
    notes = [note for rule in judgement.rules if (note := troubles.about(rule))]
    idle = _gaps_in_unused_links(judgement)
    unseen = [gap for rule in judgement.rules for gap in troubles.hiding_providers(rule)]
    gaps = dict.fromkeys([*verdict.coverage.gaps, *graph.flows.gaps, *unseen])
    gaps = {each: None for each in gaps if each not in idle}
    coverage = verdict.coverage._replace(
        gaps=tuple(gaps),
        harmless_gaps=tuple(g for g in (*verdict.coverage.harmless_gaps, *idle) if g not in gaps),
        rules_without_evidence=(*verdict.coverage.rules_without_evidence, *notes),
    )
    warnings = list(verdict.warnings)
    if any(rule.kind in ON_FLOWS for rule in judgement.rules):
        warnings += graph.unresolved_notices()
        warnings += graph.organisation.warnings() if graph.outline.elsewhere else ()
    # A repository that shares a spec is not failed for what the others do among themselves.
    ours = [v for v in verdict.violations if not troubles.is_member or _takes_part(v, judgement)]
    if theirs := {v.id for v in verdict.violations}.difference(v.id for v in ours):
        message = f"Not counted: {counted(len(theirs), 'violation')} wholly in other repositories"
        warnings.append(Notice("violations_elsewhere", message))
    outdated = set(verdict.coverage.doubts).difference(coverage.doubts)
    doubts = dict.fromkeys([*verdict.incomplete, *(coverage.doubts if strict else ())])
    verdict = verdict._replace(violations=tuple(ours), warnings=tuple(warnings), coverage=coverage)
    # Scans, drift and baselines start from the findings.
    findings = {key: each for key, each in judgement.findings.items() if key not in theirs}
    verdict = verdict._replace(incomplete=tuple(each for each in doubts if each not in outdated))
    return judgement._replace(verdict=verdict, findings=findings)


def _gaps_in_unused_links(judgement: Judgement) -> list[Gap]:
    """Those that hide only calls, where no rule reads flows or looked for calls in the file."""
    if reads_flows(judgement):
        return []
    gaps, searched = judgement.verdict.coverage.gaps, judgement.evidence.searched
    return [g for g in gaps if not g.could_hide(DEPENDENCY_KINDS) and g.file not in searched]


def _takes_part(violation: Violation, judgement: Judgement) -> bool:
    outline, finding = judgement.evidence.graph.outline, judgement.findings[violation.id]
    if finding.predicate is None or not all(is_foreign(outline, n) for n in violation.path[:-1]):
        return True
    return bool(outline.files.get(violation.target)) or finding.involves(outline.owners.keys())


class _Troubles:
    def __init__(self, graph: LinkedGraph, evidence: Evidence, tree: Tree) -> None:
        self._graph, self._entities, self._tree = graph, evidence.entities, tree
        own = (name for name, paths in graph.outline.files.items() if paths)
        self.is_member = any(evidence.entities.declaration(name).repo for name in own)
        needed = (each for each in graph.unresolved if each.file in evidence.records)
        self._unresolved = [*needed, *graph.flows.unresolved]
        self._unlinked = [each for each in graph.unlinked if each.file in evidence.records]
        self._with, self._unread_in = cache(self._trouble_with), cache(self._endpoint_gaps)
        inputs = evidence.require_inputs()
        self._emits_flows = any(q.kind == "flow" for q in inputs.queries) or any(inputs.reported())

    def about(self, rule: Rule) -> RuleNote | None:
        named = self._entities.select(*selectors_of(rule.body)) & self._graph.outline.elsewhere
        if rule.kind in ON_FLOWS:
            reasons = list(dict.fromkeys(self._on_flows(rule)))
        else:  # a shared spec has such a rule judged in the component's own repository
            reasons = [f"'{name}' lives in another repository" for name in sorted(named)]
        could_hide = rule.kind in ON_FLOWS or not self.is_member
        return RuleNote(rule.id, "; ".join(reasons), could_hide) if reasons else None

    def hiding_providers(self, rule: Rule) -> Iterator[Gap]:
        """A call that gave no flow may be answered by code that was not read."""
        if rule.kind not in ON_FLOWS or not self._unlinked:
            return
        everyone = self._graph.outline.components.keys()
        pairs = bans(rule, self._entities) if rule.kind in ON_ONE_FLOW else [(everyone, everyone)]
        for sources, targets in pairs:
            calls = {(f.subject, f.fact.kind) for f in self._unlinked if f.subject in sources}
            for target in sorted(targets) if calls else ():
                kinds = {ANSWERED_BY[kind] for subject, kind in calls if subject != target}
                yield from (g for g in self._unread_in(target) if kinds and g.could_hide(kinds))

    def _endpoint_gaps(self, component: str) -> list[Gap]:
        graph, flows = self._graph, self._graph.flows
        home = flows.home_of(component) if component in graph.outline.elsewhere else None
        paths = flows.files_of(component) if home else graph.outline.files.get(component, ())
        code = [path for path in paths if not is_test(path)]
        return [
            gap._replace(file=foreign_path(home.repo_id, gap.file)) if home else gap
            for record in (home.graph if home else graph).records(code, ENDPOINT_KINDS).values()
            for gap in record.gaps
            if record.status == "skipped" or not gap.could_hide(DEPENDENCY_KINDS)
        ]

    def _on_flows(self, rule: Rule) -> Iterator[str]:
        matter: Set[str] = self._graph.outline.elsewhere  # a path may lead through any
        calls, leaves_abroad = self._unresolved, self._graph.flows.went_abroad
        if rule.kind in ON_ONE_FLOW:
            pairs = list(bans(rule, self._entities))
            matter = matter & {name for ends in pairs for end in ends for name in end}
            sources = {name for each, _ in pairs for name in each}
            calls = [each for each in calls if each.subject in sources]
            # Under a shared spec, the source's own repository runs the queries on it.
            leaves_abroad = not self.is_member and not matter.isdisjoint(sources)
        yield from filter(None, map(self._with, sorted(matter)))
        if rule.kind not in ON_ONE_FLOW:
            organisation = self._graph.organisation
            passed = organisation.trouble().items()
            yield from (f"'{name}' {why}" for name, why in passed if name in organisation.pins)
        if leaves_abroad and self._emits_flows:
            yield "queries and plugins were not run on the files of other repositories"
        if matter and calls:
            place = f"{calls[0].file}:{calls[0].fact.line}"
            yield f"the target of {counted(len(calls), 'call')} is unknown, as at {place}"

    def _trouble_with(self, component: str) -> str | None:
        flows, organisation = self._graph.flows, self._graph.organisation
        repo = self._entities.spec.repos[self._entities.declaration(component).repo or ""]
        start = f"'{component}' lives in {remote_path(repo.url)}, which"
        if cause := self._tree.repository.offline:
            raise ArchproofError("unavailable", f"{start} is out of reach: {cause}")
        if (home := flows.home_of(component)) is None:
            # The same words for both, since a token may not learn which repositories exist.
            hidden = "" if organisation.host.repo_ids is None else ", or is hidden from this token"
            return f"{start} is not indexed{hidden}"
        if why := organisation.trouble().get(home.repo_id) or organisation.lag(home):
            return f"{start} {why}"
        files, opaque = flows.files_of(component), home.graph.outline.opaque
        if all(path in opaque for path in files):
            return f"{start} has no file of it that archproof can read"
        return None
