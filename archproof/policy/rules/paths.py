"""Rules on paths of flows: `deny reach`, `via`, and those on data and trust."""

from collections.abc import Iterator
from typing import NamedTuple

from archproof.model import ids
from archproof.model.violations import RuleNote
from archproof.policy.findings import Finding, OffendingPaths, Outcome, hops_along
from archproof.policy.network import NOTHING, Absence, path_to
from archproof.policy.reader import FlowView
from archproof.policy.smt import Premise
from archproof.spec import rules
from archproof.spec.declarations import DataType
from archproof.spec.entities import Entities
from archproof.spec.rules import Rule

# By rule kind: the violation's type and message.
_WORDING = {
    "DenyReach": (
        "reach_violation",
        "{noun} '{source}' must NOT reach '{target}', even indirectly",
    ),
    "RequireFlowVia": (
        "require_flow_violation",
        "{noun} '{source}' must reach '{target}' only through '{via}'",
    ),
    "DenyDataFlow": (
        "dataflow_violation",
        "'{source}' handles {data}, and so must NOT reach '{target}'",
    ),
    "RequireDataFlowVia": (
        "require_dataflow_violation",
        "'{source}' handles {data}, and so must reach '{target}' only through '{via}'",
    ),
    "DenyClassification": (
        "data_policy_violation",
        "'{source}' handles {data} ({classification}), and so must NOT"
        " reach the {to_trust} '{target}'",
    ),
    "DenyJurisdiction": (
        "data_policy_violation",
        "'{source}' handles {data} ({jurisdiction}), and so must NOT reach '{target}'",
    ),
    "RequireAuth": (
        "trust_policy_violation",
        "The {from_trust} '{source}' reaches the {to_trust} '{target}', which declares no auth",
    ),
    "DenyFlowWhenData": (
        "trust_policy_violation",
        "The {from_trust} '{source}' handles {data} ({classification}), and so must NOT"
        " reach the {to_trust} '{target}'",
    ),
}


class PathBan(NamedTuple):
    """No path may lead from a source to a target, unless it passes through a gateway."""

    sources: frozenset[str]
    targets: frozenset[str]
    gateways: frozenset[str] = NOTHING


def path_ban(rule: Rule, entities: Entities) -> PathBan | None:
    """Resolves the ends of a rule on paths by the spec. It is None for any other rule."""
    select, trusted_as = entities.select, entities.trusted_as

    def handlers() -> frozenset[str]:
        meant = _data_meant(rule, entities)
        return frozenset(name for data in meant for name in entities.handlers(data.name))

    match rule.body if entities.are_subject_to(rule) else None:
        case rules.DenyReach(source, target):
            return PathBan(select(source), select(target))
        case rules.RequireFlowVia(source, target, via):
            return PathBan(select(source), select(target), select(via))
        case rules.DenyDataFlow(target=target) | rules.DenyJurisdiction(target=target):
            return PathBan(handlers(), select(target))
        case rules.RequireDataFlowVia(target=target, via=via):
            # Data that starts at the gateway has passed it.
            return PathBan(handlers() - select(via), select(target), select(via))
        case rules.DenyClassification(to_trust=to_trust):
            return PathBan(handlers(), trusted_as(to_trust))
        case rules.DenyFlowWhenData(from_trust, to_trust):
            return PathBan(handlers() & trusted_as(from_trust), trusted_as(to_trust))
        case rules.RequireAuth(from_trust, to_trust):
            unguarded = (
                n for n in trusted_as(to_trust) if entities.hosts[n].auth in (None, "none")
            )
            return PathBan(trusted_as(from_trust), frozenset(unguarded))
    return None


def _data_meant(rule: Rule, entities: Entities) -> list[DataType]:
    body, declared = rule.body, entities.spec.data_types
    if isinstance(body, rules.DenyDataFlow | rules.RequireDataFlowVia):
        return [declared[body.data]]
    keys = (key for key in ("classification", "jurisdiction") if hasattr(body, key))
    return [
        data_type
        for key in keys
        for data_type in entities.data_marked.get((key, getattr(body, key)), ())
    ]


def judge(rule: Rule, view: FlowView) -> Outcome:
    body, network, entities = rule.body, view.flows(), view.entities
    ban = path_ban(rule, entities)
    assert ban is not None
    is_named = isinstance(body, rules.DenyReach | rules.RequireFlowVia)
    if not is_named and not ban.sources & entities.components:
        yield RuleNote(rule.id, "by the spec, no component is its source", not ban.gateways)
    type_, wording = _WORDING[rule.kind]
    arguments = {key: str(value) for key, value in body._asdict().items()}
    # What tells it from the other rules of its kind and block that can join the same two.
    others = [value for key, value in arguments.items() if key not in ("source", "target")]
    for source in sorted(ban.sources):
        sources = frozenset([source])
        is_suspect = network.may_lead(source, ban.targets, ban.gateways)
        previous = network.explore(sources, ban.gateways) if is_suspect else {}
        yield Absence(network, sources, ban.targets.difference(previous), True, ban.gateways)
        for target in sorted(
            ban.targets.intersection(previous) - (NOTHING if is_named else sources)
        ):
            meant = (data_type.name for data_type in _data_meant(rule, entities))
            data = next((name for name in meant if source in entities.handlers(name)), None)
            subjects = (source, target, *others)
            relation = "Bypasses" if "via" in arguments else "CanReach"
            yield Finding(
                rule,
                type=type_,
                name=subjects if isinstance(body, rules.DenyReach) else (rule.kind, *subjects),
                key=(rule.block, rule.kind, *subjects),
                source=source,
                target=target,
                message=wording.format_map(
                    {**arguments, "source": source, "target": target, "data": data}
                    | {"noun": entities.noun}
                ),
                predicate=network.predicate,
                hops=hops_along(network, path_to(target, previous, sources)),
                route=OffendingPaths(network, relation, sources, frozenset([target]), ban.gateways),
                premises=tuple(_premises(view, arguments, source, target, data)),
                detected={"data": data} if data else {},
            )


def _premises(
    view: FlowView, arguments: dict[str, str], source: str, target: str, data: str | None
) -> Iterator[Premise]:
    """Yields the declarations by which the rule is about these two."""
    said = [
        ("Handles", source, data),
        ("Classified", data or "", arguments.get("classification")),
        ("Jurisdiction", data or "", arguments.get("jurisdiction")),
        ("Trust", source, arguments.get("from_trust")),
        ("Trust", target, arguments.get("to_trust")),
        ("Auth", target, "none" if "from_trust" in arguments and data is None else None),
    ]
    for relation, subject, value in said:
        if value is not None:
            name = f"{relation.lower()} {value}"
            identifier = ids.join("fact", view.reader.graph.repo_id, subject, name, "spec", 1)
            yield Premise(identifier, relation, subject, value)
