"""A draft, tried on the code: its text, the baseline that it needs, and what still fails."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from archproof.engine.checking import CheckOptions, check_with
from archproof.engine.context import RequestContext
from archproof.engine.revisions import Revision
from archproof.model.exemptions import Covered
from archproof.model.graph import Edge, PlacedFact
from archproof.model.violations import Coverage
from archproof.onboarding.drafts import Draft
from archproof.onboarding.survey import compiled
from archproof.policy.covers import recorded
from archproof.policy.findings import Finding
from archproof.policy.network import Network, Successors

Excuses = Callable[[PlacedFact], bool]


class Trial(NamedTuple):
    baseline: list[Covered]
    failing: int  # violations that the baseline does not cover
    coverage: Coverage


def try_draft(context: RequestContext, revision: Revision, draft: Draft) -> Trial:
    # As history is judged: without any waivers or baseline that an earlier spec left behind.
    # Strictly, so that the baseline serves a strict check as well as a plain one.
    checked = check_with(
        context, revision, compiled(draft), CheckOptions(strict=True, historical=True)
    )
    excuses = {block.name: _with_inferences(block.excuses) for block in draft.blocks}
    baseline, failing = [], 0
    for finding in checked.judgement.findings.values():
        if finding.rule.block not in excuses:
            continue
        entry, unexcused = recorded(finding), set(_unexcused(finding, excuses[finding.rule.block]))
        failing += bool(unexcused)
        if edges := tuple(edge for edge in entry.edges if edge not in unexcused):
            baseline.append(entry._replace(edges=edges))
    return Trial(baseline, failing, checked.verdict.coverage)


def _with_inferences(excuses: Excuses) -> Excuses:
    """Another tool sees only the imports that are written, and not what archproof infers."""

    def is_excused(placed: PlacedFact) -> bool:
        fact = placed.fact
        return fact.confidence != "definite" or bool(fact.via) or excuses(placed)

    return is_excused


def _unexcused(finding: Finding, excuses: Excuses) -> Iterator[Edge]:
    """The edges that would break the rule even if the excused ones were gone.

    A baseline must hold every edge of a path to excuse it. Holding all but these is safe: a path
    that is made of the others alone runs through an excused one.
    """
    route = finding.route
    if route is None:
        return (fact.edge for fact in finding.occurrences if not excuses(fact))

    def load(nodes: list[str]) -> Mapping[str, Successors]:
        route.network.load(nodes)
        return {node: _without(route.network.links[node], excuses) for node in nodes}

    network = Network(route.network.predicate, load)
    routes = [route._replace(network=network)]
    if route.is_cycle:
        routes = [
            routes[0]._replace(sources=frozenset(t)) for t in network.cycle_groups(route.sources)
        ]
    return (f.edge for part in routes for a, b in part.edges() for f in network.links[a][b])


def _without(links: Successors, excuses: Excuses) -> Successors:
    kept = {end: [fact for fact in facts if not excuses(fact)] for end, facts in links.items()}
    return {end: facts for end, facts in kept.items() if facts}
