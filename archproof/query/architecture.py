"""The prelude's functions on components, flows, facts, violations, contracts and repositories."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from archproof.model.errors import unknown_name
from archproof.model.graph import PlacedFact
from archproof.query import limits
from archproof.query.machine import Builtin, Machine
from archproof.query.subjects import Flows, Subject
from archproof.query.types import BOOL, NUM, STR, Named, Type, arrow, list_of
from archproof.query.values import Record, Value
from archproof.spec.declarations import Component

REPOSITORY, COMPONENT, FLOW, FACT, VIOLATION, CONTRACT, FINDING = map(
    Named, ("Repository", "Component", "Flow", "Fact", "Violation", "Contract", "Finding")
)
_CELLS_PER_RECORD = 4


class Found(NamedTuple):
    """What `finding` makes."""

    subject: str
    message: str
    facts: tuple[PlacedFact, ...]


class _Flow(NamedTuple):
    source: str
    target: str
    facts: Sequence[PlacedFact]


# A record's content is its repository and the thing itself.
_Lister = Callable[[Machine, Subject, Any], Iterable[tuple[str, object]]]


def records(
    machine: Machine, type_: Named, home: Subject, contents: Iterable[tuple[str, object]]
) -> tuple[Record, ...]:
    listed = [Record(type_.name, label, home.repo_id, (home, item)) for label, item in contents]
    machine.reserve(len(listed) * _CELLS_PER_RECORD)
    return tuple(listed)


def _lists(name: str, type_: Named, lister: _Lister) -> dict[str, Builtin]:
    """`(flows)` for the repository at hand, and `(repository-flows r)` for any."""

    def at_home(machine: Machine) -> Value:
        home = machine.context.home()
        return records(machine, type_, home, lister(machine, home, None))

    elsewhere = related(REPOSITORY, type_, lister)
    return {name: graph_function([], list_of(type_), at_home), f"repository-{name}": elsewhere}


def related(owner: Named, type_: Named, lister: _Lister) -> Builtin:
    def run(machine: Machine, record: Record) -> Value:
        return records(machine, type_, record.content[0], lister(machine, *record.content))

    return graph_function([owner], list_of(type_), run)


def field(owner: Named, type_: Type, get: Callable[[Any], Value]) -> Builtin:
    return graph_function([owner], type_, lambda _, record: get(record.content[1]))


def _texts(owner: Named, **getters: Callable[[Any], str | None]) -> dict[str, Builtin]:
    """Text that is absent is empty."""

    def text(get: Callable[[Any], str | None]) -> Builtin:
        return field(owner, STR, lambda item: get(item) or "")

    prefix = owner.name.lower()
    return {f"{prefix}-{name.strip('_').replace('_', '-')}": text(g) for name, g in getters.items()}


def _declared(key: str) -> Builtin:
    def run(_: Machine, record: Record) -> str:
        home, name = record.content
        is_declared = name in home.graph.outline.components
        return getattr(_declaration(home, name), key) or "" if is_declared else ""

    return graph_function([COMPONENT], STR, run)


def graph_function(parameters: Sequence[Type], result: Type, run: Callable[..., Value]) -> Builtin:
    return Builtin(arrow(parameters, result, "Graph"), run)


def _allow_for(machine: Machine, home: Subject, part: str, facts: Callable[[], int]) -> None:
    """Raises the limits once for each part of a repository that the program reads."""
    if (home.repo_id, part) not in machine.granted:
        machine.granted.add((home.repo_id, part))
        count = facts()
        machine.steps.grant(count * limits.STEPS_PER_FACT)
        machine.memory.grant(count * limits.MEMORY_PER_FACT)


def _declaration(home: Subject, name: str) -> Component:
    return home.spec.components[home.graph.outline.components[name]]


def _components(home: Subject, names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Those of `names` that are components, and not nodes or resources."""
    outline = home.graph.outline
    return ((n, n) for n in sorted(names) if n in outline.components or outline.is_foreign(n))


def _component(machine: Machine, name: str) -> Value:
    home = machine.context.home()
    known = home.graph.outline.components
    if name not in known:  # a misspelt name must not read as "nothing depends on it"
        raise unknown_name("unknown_component", "component", name[:200], known)
    return records(machine, COMPONENT, home, [(name, name)])[0]


def _links(machine: Machine, home: Subject, outward: bool = True) -> Flows:
    facts = (flows for targets in home.outgoing.values() for flows in targets.values())
    _allow_for(machine, home, "flows", lambda: sum(map(len, facts)))
    return home.outgoing if outward else home.incoming


def _flows(links: Flows, names: Iterable[str], outward: bool) -> Iterator[tuple[str, _Flow]]:
    for name in names:
        for other, facts in links.get(name, {}).items():
            flow = _Flow(name, other, facts) if outward else _Flow(other, name, facts)
            yield f"{flow.source} -> {flow.target}", flow


def _own_flows(machine: Machine, home: Subject, _: None) -> Iterator[tuple[str, _Flow]]:
    """Leaves out what starts elsewhere, so that a sum over all repositories has each flow once."""
    sources = (name for name in home.outgoing if not home.graph.outline.is_foreign(name))
    return _flows(_links(machine, home), sources, outward=True)


def _flows_at(outward: bool) -> Builtin:
    return related(
        COMPONENT, FLOW, lambda m, home, name: _flows(_links(m, home, outward), [name], outward)
    )


def _neighbours(outward: bool) -> Builtin:
    def lister(machine: Machine, home: Subject, name: str) -> Iterator[tuple[str, str]]:
        return _components(home, _links(machine, home, outward).get(name, ()))

    return related(COMPONENT, COMPONENT, lister)


def _closure(outward: bool) -> Builtin:
    def lister(machine: Machine, home: Subject, name: str) -> Iterator[tuple[str, str]]:
        _links(machine, home)  # raises the limits
        links, pending = home.leads_to if outward else home.led_from, [name]
        seen: set[str] = set()
        while pending:
            ends = links.get(pending.pop(), frozenset())
            machine.steps.spend(1 + len(ends) // 8)
            pending += ends - seen
            seen.update(ends)
        return _components(home, seen)

    return related(COMPONENT, COMPONENT, lister)


def labelled(facts: Iterable[PlacedFact]) -> Iterator[tuple[str, PlacedFact]]:
    return ((fact.id, fact) for fact in facts)


def _facts(machine: Machine, home: Subject, name: str | None) -> Iterator[tuple[str, PlacedFact]]:
    outline = home.graph.outline
    paths = list(outline.owners) if name is None else outline.files.get(name, ())
    facts = home.facts(paths)
    _allow_for(machine, home, f"facts of {name or ''}", lambda: len(facts) + len(paths))
    machine.steps.spend(len(paths) * 10 + len(facts))
    return labelled(placed for placed in facts if name in (None, placed.subject))


def _parties(role: str) -> Builtin:
    def lister(machine: Machine, home: Subject, contract: Any) -> Iterator[tuple[str, str]]:
        names = home.graph.outline.components
        machine.steps.spend(len(names))
        chosen = (n for n in names if contract.name in getattr(_declaration(home, n), role))
        return _components(home, chosen)

    return related(CONTRACT, COMPONENT, lister)


def _repository(machine: Machine, home: Subject) -> Record:
    return records(machine, REPOSITORY, home, [(home.repo_id, None)])[0]


def _finding(machine: Machine, subject: str, message: str, facts: Sequence[Record]) -> Value:
    machine.reserve(_CELLS_PER_RECORD + len(facts))
    finding = Found(subject, message, tuple(record.content[1] for record in facts))
    return Record(FINDING.name, machine.text([subject, ": ", message]), "", finding)


FUNCTIONS: dict[str, Builtin] = {
    "repository": graph_function([], REPOSITORY, lambda m: _repository(m, m.context.home())),
    "repositories": graph_function(
        [],
        list_of(REPOSITORY),
        lambda m: m.listed(_repository(m, r) for r in m.context.repositories()),
    ),
    "repository-id": graph_function([REPOSITORY], STR, lambda _, record: record.label),
    **_lists(
        "components", COMPONENT, lambda m, home, _: _components(home, home.graph.outline.components)
    ),
    "component": graph_function([STR], COMPONENT, _component),
    **_texts(COMPONENT, name=str),
    "component-family": _declared("name"),
    "component-owner": _declared("owner"),
    "component-role": _declared("role"),
    "component-layer": _declared("layer"),
    "component-node": _declared("runs_on"),
    "component-files": graph_function(
        [COMPONENT],
        list_of(STR),
        lambda m, c: m.listed(c.content[0].graph.outline.files.get(c.label, ())),
    ),
    "component-facts": related(COMPONENT, FACT, _facts),
    "dependencies": _neighbours(outward=True),
    "dependants": _neighbours(outward=False),
    "all-dependencies": _closure(outward=True),
    "all-dependants": _closure(outward=False),
    **_lists("flows", FLOW, lambda m, home, _: _flows(_links(m, home), home.outgoing, True)),
    "repository-flows": related(REPOSITORY, FLOW, _own_flows),
    "flows-from": _flows_at(outward=True),
    "flows-into": _flows_at(outward=False),
    **_texts(FLOW, from_=lambda flow: flow.source, to=lambda flow: flow.target),
    "flow-facts": related(FLOW, FACT, lambda m, home, flow: labelled(flow.facts)),
    **_lists("facts", FACT, _facts),
    **_texts(
        FACT,
        id=lambda placed: placed.id,
        kind=lambda placed: placed.fact.kind,
        subject=lambda placed: placed.subject,
        target=lambda placed: placed.target,
        file=lambda placed: placed.file,
        target_file=lambda placed: placed.fact.target_file,
        package=lambda placed: placed.fact.package,
        technology=lambda placed: placed.fact.technology,
        endpoint=lambda placed: placed.fact.endpoint,
        confidence=lambda placed: placed.fact.confidence,
        evidence=lambda placed: placed.fact.evidence,
    ),
    "fact-line": field(FACT, NUM, lambda placed: placed.fact.line),
    "fact-test?": field(FACT, BOOL, lambda placed: placed.test),
    "fact-type-only?": field(FACT, BOOL, lambda placed: placed.fact.type_only),
    "fact-standard?": field(FACT, BOOL, lambda placed: placed.fact.standard),
    **_lists("violations", VIOLATION, lambda m, home, _: ((v.id, v) for v in home.violations)),
    **_texts(
        VIOLATION,
        id=lambda violation: violation.id,
        type=lambda violation: violation.type,
        rule=lambda violation: violation.rule,
        message=lambda violation: violation.message,
        from_=lambda violation: violation.source,
        to=lambda violation: violation.target,
        file=lambda violation: violation.file,
    ),
    **_lists("contracts", CONTRACT, lambda m, home, _: sorted(home.spec.contracts.items())),
    **_texts(CONTRACT, name=lambda contract: contract.name),
    "contract-endpoints": graph_function(
        [CONTRACT], list_of(STR), lambda m, c: m.listed(e.name for e in c.content[1].endpoints)
    ),
    "implementers": _parties("implements"),
    "consumers": _parties("consumes"),
    "finding": Builtin(arrow([STR, STR, list_of(FACT)], FINDING), _finding),
}
