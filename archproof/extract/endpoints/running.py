"""One evaluation, from the surveys of a family's files to their facts."""

from importlib import import_module

from archproof.extract.endpoints.evaluation.exploration import Exploration
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.world import World
from archproof.extract.endpoints.findings import Findings, findings, requests, routers
from archproof.extract.endpoints.frameworks import registered
from archproof.extract.endpoints.survey import Index
from archproof.languages import Family, is_test
from archproof.languages.analysis import Project
from archproof.languages.resolver import Resolver
from archproof.model.budget import NOWHERE, Bound, Site
from archproof.model.fact_data import EndpointData
from archproof.model.facts import Fact, Gap

_BOUNDS: dict[Bound, str] = {
    "steps": "this code takes too many steps to evaluate",
    "fault": "this code could not be evaluated",
    "syntax": "this code could not be parsed",
    "size": "this file is minified, too large or too intricate",
    "depth": "the calls from here go too deep",
    "copies": "there are too many instances of this",
    "alternatives": "a value here has too many alternatives, or a route too many prefixes",
    "length": "a path or URL here is too long",
    "rounds": "this file is too many wrappers away from a request",
}


def evaluate(project: Project, family: Family, index: Index, resolver: Resolver) -> Findings:
    """Tests are evaluated apart, so that what they mount or configure changes nothing else."""
    shown = {name for survey in index.surveys.values() for name in survey.frameworks}
    shown |= {"grpc"} if project.with_suffix(".proto") else set()
    rules = Rules()
    for name in ["basics", *(each for each in registered() if each in shown)]:
        rules.add(import_module(f"archproof.extract.endpoints.frameworks.{name}").rules)
    starts = [path for path, survey in index.surveys.items() if survey.frameworks]
    found = Findings()
    for of_tests in (False, True):
        own = [path for path in starts if is_test(path) == of_tests]
        if of_tests and not own:
            break
        world = World(project, family, index, resolver, rules)
        _run(world, own, searches=not of_tests)
        cuts = world.budget.cuts
        facts = findings(world).facts + [_unfinished(*each) for each in cuts.items()]
        found.facts += [(path, fact) for path, fact in facts if is_test(path) == of_tests]
        found.gaps |= findings(world).gaps
        if not of_tests:
            found.gaps |= {_gap(site, cuts[site]) for site in cuts if not is_test(site.path)}
    return found


def _run(world: World, starts: list[str], searches: bool) -> None:
    budget = world.budget
    with budget.in_use():
        world.bounded(NOWHERE, Exploration(world, searches).run, starts)
        for conclude in (routers.conclude, requests.conclude):
            budget.renew()
            world.bounded(NOWHERE, conclude, world)
    # A failure that belongs to no one file may cost the facts of any, so each one has to say so.
    if bound := budget.cuts.pop(NOWHERE, None):
        budget.cuts |= dict.fromkeys((Site(path, 1) for path in sorted(world.wanted)), bound)


def _gap(site: Site, bound: Bound) -> tuple[str, Gap]:
    return site.path, Gap("unevaluated_code", *site, f"Endpoints may be hidden: {_BOUNDS[bound]}")


def _unfinished(site: Site, bound: Bound) -> tuple[str, Fact]:
    evidence = _gap(site, bound)[1].message
    data = EndpointData(framework="unknown", bound=bound)
    return site.path, Fact("calls_route", site.line, evidence, "possible", data=data)
