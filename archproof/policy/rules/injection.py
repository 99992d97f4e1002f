"""`di_policy`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from archproof.model.behaviour import Behaviour
from archproof.model.fact_data import StatementData
from archproof.model.facts import Fact
from archproof.model.graph import PlacedFact
from archproof.model.statements import statement
from archproof.model.violations import Advice, Hop, RuleNote
from archproof.policy import solver, terms
from archproof.policy.findings import Finding, OffendingPaths, Outcome, by_file, firmest, hops_along
from archproof.policy.network import NOTHING, Absence, Network, path_to
from archproof.policy.reader import View
from archproof.policy.rules.services import Registration, Services
from archproof.policy.smt import Premise, Refutation
from archproof.policy.statements import finding_at
from archproof.spec.rules import (
    DenyInject,
    DenyInjectReach,
    DenyLifetime,
    DenyLifetimeReach,
    DenyResolve,
    Rule,
)

_TYPE = "di_violation"
_LOCATOR = "IServiceProvider"
_LOOKUPS = (
    "GetService",
    "GetRequiredService",
    "GetServices",
    "GetKeyedService",
    "GetRequiredKeyedService",
    "getBean",
)


class _Wiring(NamedTuple):
    services: Services
    between_components: Sequence[tuple[str, str, PlacedFact]]
    between_services: Sequence[tuple[str, str, PlacedFact]]
    registered: Mapping[str, Registration]  # by its node


def _wiring(view: View) -> _Wiring:
    def make() -> _Wiring:
        services, owners = Services(view.reader), view.entities.outline.owners
        components, chained = [], []
        registered: dict[str, Registration] = {}
        nodes: dict[object, str] = {}

        def node(entry: Registration) -> str:
            if (key := (entry.service, entry.declared)) not in nodes:
                name = entry.service
                if name in registered and entry.declared:
                    name += f" in {entry.declared.file}"
                nodes[key], registered[name] = name, entry
            return nodes[key]

        for injection in services.injections:
            file, holder = injection.holder
            place = (
                file,
                injection.line,
                f"{holder} injects {injection.type}",
                holder,
                injection.is_certain,
            )
            homes = {name for target in injection.targets for name in owners[target.file]}
            for source in owners[file]:
                for target in sorted(homes - {source}):
                    fact = services.statement("di_injection", source, target, *place)
                    components.append((source, target, fact))
            for start in dict.fromkeys(map(node, services.registrations.get(injection.holder, ()))):
                for end in dict.fromkeys(map(node, injection.registrations)):
                    if owners[file] and start != end:
                        fact = services.statement("di_injection", owners[file][0], end, *place)
                        chained.append((start, end, fact))
        return _Wiring(services, components, chained, registered)

    return view.reader.shared("wiring", make)


def _network(view: View, name: str, edges: Sequence[tuple[str, str, PlacedFact]]) -> Network:
    def make() -> Network:
        links: dict[str, dict[str, list[PlacedFact]]] = defaultdict(lambda: defaultdict(list))
        for source, target, fact in edges:
            if view.counts(fact):
                links[source][target].append(fact)
        return Network("Injects", lambda nodes: {node: links[node] for node in nodes})

    return view.reader.shared((name, view.probable), make)


def judge(rule: Rule, view: View) -> Outcome:
    body, wiring = rule.body, _wiring(view)
    assert isinstance(body, DenyInject | DenyInjectReach | DenyLifetime | DenyLifetimeReach)
    yield from wiring.services.gaps
    if isinstance(body, DenyInject | DenyInjectReach):
        network = _network(view, "injections", wiring.between_components)
        sources, targets = view.entities.select(body.source), view.entities.select(body.target)
        owners = view.entities.outline.owners
        if not any(
            sources.intersection(owners[injection.holder.file])
            for injection in wiring.services.injections
        ):
            yield RuleNote(
                rule.id, f"no class of '{body.source}' has a constructor parameter", False
            )
    else:
        network = _network(view, "services", wiring.between_services)
        sources, targets = (
            frozenset(
                node for node, entry in wiring.registered.items() if entry.lifetime == lifetime
            )
            for lifetime in (body.source, body.target)
        )
        if not wiring.services.registrations:
            yield RuleNote(
                rule.id, "no class of this repository is registered in a way that archproof knows"
            )
    is_chain = isinstance(body, DenyInjectReach | DenyLifetimeReach)
    for source in sorted(sources):
        start = frozenset([source])
        network.load(start)
        reached = (
            network.explore(start) if is_chain else dict.fromkeys(network.links[source], source)
        )
        yield Absence(network, start, targets.difference(reached), is_chain)
        for target in sorted(targets.intersection(reached)):
            hops = hops_along(network, path_to(target, reached, start))
            finding = _finding(rule, wiring, hops)
            if is_chain:
                yield finding._replace(
                    route=OffendingPaths(network, "CanReach", start, frozenset([target]), NOTHING)
                )
                continue
            for file, facts in by_file(network.links[source][target]).items():
                finding = _finding(rule, wiring, (Hop(source, target, firmest(facts)),))
                yield finding._replace(
                    name=(*finding.name, file), key=finding.key[:2], occurrences=facts
                )


def _finding(rule: Rule, wiring: _Wiring, hops: tuple[Hop, ...]) -> Finding:
    source, target, last = hops[0].source, hops[-1].target, hops[-1].fact
    way = ", even indirectly" if rule.kind.endswith("Reach") else ""
    files = {hop.fact.file: f"holds the injection {hop.source} -> {hop.target}" for hop in hops}
    ends = [
        wiring.registered[service]
        for service in (source, target)
        if rule.kind.startswith("DenyLifetime")
    ]
    if ends:
        first, second = ends
        message = f"The {first.lifetime} service {first.implementation} must NOT inject the"
        message += f" {second.lifetime} service {second.implementation}{way}"
        fix = f"Register {first.implementation} as {second.lifetime}, or have {last.file} take a"
        fix += f" factory of {second.implementation} and ask it each time."
        files |= {e.fact.file: "registers the services" for e in ends if e.fact.file not in files}
    else:
        message = f"Component '{source}' must NOT inject '{target}'{way}"
        fix = f"Remove the parameter at {last.file}:{last.fact.line}, and inject a service that"
        fix += f" {hops[-1].source} may use in its place."
    components = list(dict.fromkeys(hop.fact.subject or "" for hop in hops))
    return Finding(
        rule,
        type=_TYPE,
        name=(rule.kind, source, target),
        key=(rule.block, rule.kind, source, target),
        source=hops[0].fact.subject,
        target=target,
        message=message,
        predicate="Injects",
        hops=hops,
        premises=tuple(
            Premise(e.fact.id, "Lifetime", node, e.lifetime)
            for e, node in zip(ends, (source, target), strict=False)
        ),
        support=tuple(end.fact for end in ends),
        advice=Advice("move_registration", components, files, fix),
    )


def judge_resolve(rule: Rule, view: View) -> Outcome:
    body, outline, inputs = rule.body, view.entities.outline, view.files
    assert isinstance(body, DenyResolve)
    sources, repo_id = view.entities.select(body.source), view.reader.graph.repo_id
    is_source = terms.is_one_of("component", sources)
    formula = f"(not (and {is_source} {terms.has_values(service=body.service)}))"
    declared, tried = terms.strings("component", "service"), []
    for source in sorted(sources):
        view.reader.searched.update(outline.files[source])
        for path, behaviour in inputs.behaviour(outline.files[source], [[body.service]]).items():
            yield from behaviour.gaps
            for number, (line, service, evidence, function) in enumerate(_lookups(behaviour), 1):
                fact = Fact("di_resolution", line, evidence, data=StatementData(function))
                extractor, serial = inputs.extractor(path), f"di_resolution:{number}"
                placed = statement(
                    repo_id, source, service, path, fact, extractor=extractor, number=serial
                )
                said = placed.id, terms.has_values(component=source, service=service)
                tried.append((placed, Refutation(rule.id, formula, [said], declared=declared)))
    for lookup, case in solver.refuted(tried):
        source = lookup.subject or ""
        fix = f"Have {lookup.file} take the services that it needs as constructor parameters."
        advice = Advice("move_registration", [source], {lookup.file: "looks the service up"}, fix)
        message = f"Component '{source}' must NOT resolve '{body.service}'"
        yield finding_at(
            rule, _TYPE, [source, body.service], lookup, message, advice, refutation=case
        )


def _lookups(behaviour: Behaviour) -> Iterator[tuple[int, str, str, str]]:
    """Yields the line, the service, the evidence and the function of each service look-up."""
    for line in behaviour.locator_lines:
        yield line, _LOCATOR, f"Names {_LOCATOR}", ""
    for act in behaviour.acts:
        if act.properties.get("callee") in _LOOKUPS and (
            service := act.properties.get("typeArgument")
        ):
            evidence = f"Resolves {service} by {act.properties['callee']}"
            yield act.line, service.partition("<")[0], evidence, act.place.function
