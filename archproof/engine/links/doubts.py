"""What a verdict on flows has to say about the links that it could not follow."""

from collections.abc import Iterator

from archproof.engine.links.graphs import LinkedGraph
from archproof.engine.links.occasion import ON_FLOWS, ON_ONE_FLOW
from archproof.engine.trees import Tree
from archproof.model.errors import ArchproofError
from archproof.model.remotes import remote_path
from archproof.model.text import counted
from archproof.model.violations import RuleNote, Violation
from archproof.policy.entities import Entities
from archproof.policy.verdict import Judgement
from archproof.spec.rules import Rule, selectors_of


def with_doubts(judgement: Judgement, tree: Tree, strict: bool) -> Judgement:
    graph, verdict, entities = (
        judgement.evidence.graph,
        judgement.verdict,
        judgement.evidence.entities,
    )
    assert isinstance(graph, LinkedGraph)
    troubles = _Troubles(graph, entities, tree)
    notes = [note for rule in judgement.rules if (note := troubles.about(rule))]
    coverage = verdict.coverage._replace(
        gaps=(*verdict.coverage.gaps, *graph.flows.gaps),
        rules_without_evidence=(*verdict.coverage.rules_without_evidence, *notes),
    )
    warnings = list(verdict.warnings)
    if any(rule.kind in ON_FLOWS for rule in judgement.rules):
        warnings += graph.unresolved_notices()
    verdict = verdict._replace(
        violations=tuple(v for v in verdict.violations if _is_ours(v, judgement, graph)),
        warnings=tuple(warnings),
        coverage=coverage,
        incomplete=tuple(
            dict.fromkeys([*verdict.incomplete, *(coverage.doubts if strict else ())])
        ),
    )
    return judgement._replace(verdict=verdict)


def _is_ours(violation: Violation, judgement: Judgement, graph: LinkedGraph) -> bool:
    """A repository that shares a spec is not failed for what others do among themselves."""
    outline, finding = graph.outline, judgement.findings[violation.id]
    components = judgement.evidence.entities.spec.components
    own = {name for name, declared in outline.components.items() if outline.files[name]}
    is_member = any(components[outline.components[name]].repo for name in own)
    if not is_member or finding.predicate is None or not own.isdisjoint(violation.path):
        return True
    return finding.involves(outline.owners.keys())


class _Troubles:
    def __init__(self, graph: LinkedGraph, entities: Entities, tree: Tree) -> None:
        self._graph, self._entities, self._tree = graph, entities, tree
        self._known: dict[str, str | None] = {}
        self.unresolved = graph.unresolved

    def about(self, rule: Rule) -> RuleNote | None:
        outline = self._graph.outline
        named = self._entities.select(*selectors_of(rule.body)) & outline.elsewhere
        if rule.kind not in ON_FLOWS:
            reasons = [f"'{name}' lives in another repository" for name in sorted(named)]
        else:
            reasons = list(dict.fromkeys(self._on_flows(rule, named)))
        return RuleNote(rule.id, "; ".join(reasons)) if reasons else None

    def _on_flows(self, rule: Rule, named: frozenset[str]) -> Iterator[str]:
        graph, is_on_paths = self._graph, rule.kind not in ON_ONE_FLOW
        # `only` bans every component that it does not name, and a path may lead through any.
        matter = graph.outline.elsewhere if is_on_paths or rule.kind == "Only" else named
        if rule.kind == "Only":
            source, *allowed = selectors_of(rule.body)
            matter = (matter - self._entities.select(*allowed)) | (
                named & self._entities.select(source)
            )
        yield from filter(None, map(self._with, sorted(matter)))
        if is_on_paths:
            passed = graph.organisation.trouble().items()
            yield from (f"'{r}' {why}" for r, why in passed if r in graph.organisation.pins)
        if matter and self.unresolved:
            first = self.unresolved[0]
            calls = counted(len(self.unresolved), "call")
            yield f"the target of {calls} is unknown, as at {first.file}:{first.fact.line}"

    def _with(self, component: str) -> str | None:
        if component not in self._known:
            self._known[component] = self._trouble_with(component)
        return self._known[component]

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
