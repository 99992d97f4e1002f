"""Runs every enforced rule's search over a graph."""

from collections.abc import Callable, Iterator, Sequence, Set
from itertools import chain
from typing import NamedTuple

from archproof.model import ids
from archproof.model.facts import FactKind, Gap
from archproof.model.violations import Notice, RuleNote
from archproof.policy.facts import CheckScope, Facts
from archproof.policy.findings import Finding, Outcome, Unchecked, Unjudged
from archproof.policy.network import Claim
from archproof.policy.plan import needs_of
from archproof.policy.reader import NO_CALLS, FactReader, View
from archproof.policy.rules import Judge, flows, load_judge
from archproof.policy.statements import merged
from archproof.spec.declarations import Spec
from archproof.spec.rules import Rule, implicit_rule


class ExtraRule(NamedTuple):
    """A rule from outside the spec, with its judge."""

    rule: Rule
    judge: Callable[[Rule, View], Outcome]


class Search(NamedTuple):
    reader: FactReader
    findings: list[Finding]
    absences: list[tuple[str, Claim]]  # each with its rule's id
    notices: list[Notice]
    gaps: list[Gap]
    idle: list[RuleNote]  # rules that met no evidence
    unchecked: list[RuleNote]
    rules: list[Rule]  # all that were judged
    unjudged: list[str]  # why a rule on services could not be checked


def contract_rules(spec: Spec) -> Iterator[ExtraRule]:
    """Makes rules of each `implements` and `consumes`. Their block is the contract."""
    for name, component in spec.components.items():
        implemented, consumed = (
            tuple(dict.fromkeys(listed)) for listed in (component.implements, component.consumes)
        )
        duties: list[tuple[Sequence[str], str, str, str]] = [
            ((listed,), "ServesContract", "serves all of", "judge_complete")
            for listed in implemented
        ]
        duties += [(implemented, "ServesOnlyContract", "serves only", "judge_declared")]
        duties += [(consumed, "CallsOnlyContract", "calls only", "judge_calls")]
        for contracts, kind, words, judge in duties:
            if block := ", ".join(contracts):
                span = spec.contracts[contracts[0]].span
                rule = implicit_rule(block, kind, f"{name} {words} {block}", span, component=name)
                yield ExtraRule(rule, load_judge(f"contracts.{judge}"))


def reader_for(graph: Facts, scope: CheckScope | None = None) -> FactReader:
    return FactReader(graph, needs_of(graph), scope)


def search(reader: FactReader, probable: bool, extra: Sequence[ExtraRule] = ()) -> Search:
    result = Search(reader, [], [], [], [], [], [], [], [])
    stated = [(rule, _judge_of(rule)) for rule in reader.entities.spec.rules if rule.traits.judge]
    read_ahead(reader)
    for rule, judge in (*stated, *contract_rules(reader.entities.spec), *extra):
        findings = []
        for outcome in judge(rule, View.of(reader, rule, probable)):
            if isinstance(outcome, Finding):
                findings.append(outcome)
            elif isinstance(outcome, Claim):
                result.absences.append((rule.id, outcome))
            elif isinstance(outcome, Notice):
                result.notices.append(outcome)
            elif isinstance(outcome, Gap):
                result.gaps.append(outcome)
            elif isinstance(outcome, Unchecked):
                result.unchecked.append(outcome.note)
            elif isinstance(outcome, Unjudged):
                result.unjudged.append(outcome.reason)
            else:
                result.idle.append(outcome)
        result.findings.extend(merged(findings))
        result.rules.append(rule)
    result.gaps.extend([*reader.configuration_gaps, *reader.graph.plugin_gaps])
    for emission in reader.emissions.values():
        result.gaps.extend(emission.gaps)
        result.notices.extend(n for n in emission.notices if _is_wanted(n, reader.scope))
        reader.searched.update(emission.searched_files)
    result.idle.extend(_idle_queries(reader))
    return result


def _judge_of(rule: Rule) -> Judge:
    if rule.level == "components":
        return load_judge(rule.traits.judge or "")
    from archproof.policy.service_rules import judge as on_services

    if rule.level == "services":
        return on_services
    on_components = load_judge(rule.traits.judge or "")
    return lambda rule, view: chain(on_components(rule, view), on_services(rule, view))


def _is_wanted(notice: Notice, scope: Set[str] | None) -> bool:
    return notice.code != "skipped_match" or scope is None or notice.file in scope


def _idle_queries(reader: FactReader) -> Iterator[RuleNote]:
    for query in reader.graph.queries:
        name, emission = ids.join("query", query.id), reader.emissions.get(query.kind)
        if emission is None:
            yield RuleNote(name, f"no rule reads the {query.kind} facts that it emits", False)
        elif query.id in emission.unmatched and reader.scope is None:
            mistake = emission.unmatched[query.id]
            reason = f"it matched no fact: {mistake}" if mistake else "it matched no fact"
            yield RuleNote(name, reason, mistake is not None)


def read_ahead(reader: FactReader) -> None:
    """Reads the sources of all rules on single flows. One batch uses the cores best."""
    if reader.scope is None:
        entities, files = reader.entities, reader.entities.outline.files
        sources: dict[frozenset[FactKind], set[str]] = {NO_CALLS: set()}
        for rule in (rule for rule in entities.spec.rules if rule.traits.judge):
            for banned, _ in flows.bans(rule, entities):
                sources[NO_CALLS] |= banned
                sources.setdefault(reader.needs.calls_for(rule), set()).update(banned)
        for calls, names in sources.items():
            reader.read((path for name in sorted(names) for path in files.get(name, ())), calls)
