"""Rules on single flows: `deny flow`, `layers`, `independent` and `only`."""

from collections.abc import Iterator

from archproof.model.violations import Hop
from archproof.policy.findings import Finding, Outcome, by_file, firmest
from archproof.policy.network import Absence
from archproof.policy.reader import FlowView
from archproof.spec.entities import Entities
from archproof.spec.rules import DenyFlow, Independent, Layers, Only, Rule

_WORDING = {
    "DenyFlow": ("flow_violation", "{} '{}' must NOT directly access '{}'"),
    "Layers": ("layer_violation", "{} '{}' must NOT access the higher layer '{}'"),
    "Independent": ("independence_violation", "{} '{}' must stay independent of '{}'"),
    "Only": ("allow_list_violation", "{} '{}' accesses '{}', which is not on its list"),
}


def violation_type(rule: Rule) -> str:
    return _WORDING[rule.kind][0]


def bans(rule: Rule, entities: Entities) -> Iterator[tuple[frozenset[str], frozenset[str]]]:
    """Yields pairs of sources and targets, between which a rule on single flows allows no flow."""
    select = entities.select
    match rule.body if entities.are_subject_to(rule) else None:
        case DenyFlow(source, target):
            yield select(source), select(target)
        case Layers(tiers):
            higher = select(*tiers[0])
            for tier in tiers[1:]:
                yield select(*tier), higher
                higher |= select(*tier)
        case Independent(members):
            yield select(*members), select(*members)
        case Only(source, allowed):
            yield select(source), entities.unlisted(allowed)


def judge(rule: Rule, view: FlowView) -> Outcome:
    network, entities = view.scoped_flows(), view.entities
    type_, message = _WORDING[rule.kind]
    for sources, targets in bans(rule, entities):
        network.load(sources)
        clean = set()
        for source in sorted(sources):
            hit = [target for target in network.links[source] if target in targets]
            if hit:
                yield Absence(network, frozenset([source]), targets.difference(hit))
            else:
                clean.add(source)
            for target in hit:
                for file, facts in by_file(network.links[source][target]).items():
                    name = (rule.kind, source, target, file)
                    yield Finding(
                        rule,
                        type=type_,
                        name=(*name[1:], "1") if rule.kind == "DenyFlow" else name,
                        key=(rule.block, rule.kind),
                        source=source,
                        target=target,
                        message=message.format(entities.noun, source, target),
                        predicate=network.predicate,
                        hops=(Hop(source, target, firmest(facts)),),
                        occurrences=facts,
                    )
        yield Absence(network, frozenset(clean), targets)
