"""What the judges of query facts share."""

from collections.abc import Iterator, Mapping, Sequence

from archproof.model import ids
from archproof.model.violations import Advice, RuleNote
from archproof.policy.reader import View
from archproof.spec.queries import PLACEHOLDER, Query
from archproof.spec.query_results import Emitted
from archproof.spec.rules import Rule
from archproof.spec.spelling import folded


def emitted(view: View, kind: str, **wanted: str) -> list[Emitted]:
    """Returns the facts of that kind that count, and that have these values."""
    return [
        candidate
        for candidate in view.reader.emitted(kind).facts
        if all(candidate.values.get(key) == value for key, value in wanted.items())
        and view.counts(candidate.fact)
    ]


def lack_of_facts(
    rule: Rule, view: View, kind: str, met: Sequence[object], about: str, **wanted: str
) -> Iterator[RuleNote]:
    """Notes a rule that met no facts. That hides nothing if a query looked and found none."""
    queries = [query for query in view.reader.graph.queries if query.kind == kind]
    if not queries:
        yield RuleNote(rule.id, f"no query in .aglang/extractors emits {kind} facts")
    elif not any(_could_emit(query, wanted) for query in queries):
        yield RuleNote(rule.id, f"no query in .aglang/extractors can emit {about}")
    elif not met and view.reader.scope is None:
        yield RuleNote(rule.id, f"no query found {about}", could_hide_violation=False)


def _could_emit(query: Query, wanted: Mapping[str, str]) -> bool:
    written = ((query.emit.get(key, ""), value) for key, value in wanted.items())
    return all(PLACEHOLDER.search(text) or folded(text) == folded(value) for text, value in written)


def own_arguments(rule: Rule) -> list[str]:
    return ids.split(rule.id)[2:]


def fix_here(fix_class: str, offence: Emitted, explanation: str) -> Advice:
    components = list(filter(None, [offence.match.get("subject")]))
    return Advice(
        fix_class, components, {offence.fact.file: "holds the offending line"}, explanation
    )
