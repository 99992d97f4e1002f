"""Findings that are no path of flows: something that one line of one file does, or fails to do."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType

from archproof.model import ids
from archproof.model.graph import PlacedFact, split_edge_end
from archproof.model.violations import Advice, Hop, ListName
from archproof.policy.findings import Finding
from archproof.policy.smt import Refutation
from archproof.spec.rules import Rule


def finding_at(
    rule: Rule,
    type_: str,
    subjects: Sequence[str],
    fact: PlacedFact,
    message: str,
    advice: Advice,
    *,
    refutation: Refutation | None = None,
    support: Sequence[PlacedFact] = (),
    detected: Mapping[str, object] = MappingProxyType({}),
    listed_in: ListName = "violations",
) -> Finding:
    """Makes a finding at `fact`, with the id `<block>:<Kind>:<subjects…>:<file>`.

    Those of one rule that share an id become one violation with several occurrences. Without a
    `refutation` it has no proof, and says so. Waivers, baselines and diffs compare `fact.edge`.
    """
    target = fact.target or split_edge_end(fact.edge[1])[1]
    return Finding(
        rule,
        type=type_,
        name=(rule.kind, *subjects, fact.file),
        key=tuple(ids.split(rule.id)),
        source=fact.subject,
        target=target,
        message=message,
        predicate=None,
        hops=(Hop(fact.subject or fact.file, target, fact),),
        occurrences=(fact,),
        refutation=refutation,
        support=tuple(support),
        advice=advice,
        detected=detected,
        listed_in=listed_in,
    )


def merged(findings: Iterable[Finding]) -> Iterator[Finding]:
    """Merges those of one rule's findings to which `finding_at` gave the same id."""
    by_name: dict[tuple[str, ...], dict[str, Finding]] = {}
    for finding in findings:
        if finding.predicate is None:
            by_name.setdefault(finding.name, {}).setdefault(finding.hops[0].fact.id, finding)
        else:
            yield finding
    for cases in by_name.values():
        first = next(iter(cases.values()))
        facts = tuple(case.hops[0].fact for case in cases.values())
        yield first._replace(occurrences=facts, cases=cases) if len(cases) > 1 else first
