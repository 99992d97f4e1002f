"""Finds the facts that a query matches."""

from collections.abc import Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from archproof.languages import LANGUAGES
from archproof.model.behaviour import Act
from archproof.model.facts import DEPENDENCY_KINDS, ENDPOINT_KINDS, Confidence, Fact, Gap
from archproof.model.graph import BaseGraph, PlacedFact, field_of
from archproof.model.sources import SourceFiles, Words
from archproof.spec.queries import Query
from archproof.spec.query_results import Match

ACT_KINDS = ("assignment", "call", "di_registration")
KINDS = (*ACT_KINDS, *sorted(DEPENDENCY_KINDS | ENDPOINT_KINDS))
_FIELDS = (
    "technology",
    "package",
    "module",
    "target_file",
    "route",
    "rpc",
    "graphql",
    "topic",
    "host",
)
KEYS = (
    *("kind", "subject", "target", "file", "function", "extractor", "strategy", "model", *_FIELDS),
    *("object", "property", "value", "valueEnum", "valueMember", "previousMember"),
    *("receiver", "callee", "method", "argument", "argumentEnum", "argumentMember", "typeArgument"),
    *("service", "implementation", "lifetime"),
)
# A file has a match only if its text has the value of each of these keys.
_SPELT = ("property", "valueEnum", "valueMember", "callee", "method", "argumentEnum")
_ALSO_CALLED = {language.extractor: language.extractor_aliases for language in LANGUAGES}


class Reported(NamedTuple):
    """A fact from a plugin."""

    kind: str
    file: str
    line: int
    evidence: str
    confidence: Confidence
    properties: Mapping[str, tuple[str, ...]]  # `subject`, `target` and `extractor` among them


class Matches(NamedTuple):
    hits: list[Match]
    gaps: list[Gap]
    files: list[str]  # those that were searched


def matches_of(
    query: Query,
    graph: BaseGraph,
    files: SourceFiles,
    plugin_facts: Sequence[Reported],
    scope: Set[str] | None,
) -> Matches:
    owners, families, wanted = graph.outline.owners, graph.outline.components, query.match
    kinds = set(wanted.get("kind", (*ACT_KINDS, "accesses_technology")))

    def subjects(names: Sequence[str]) -> list[tuple[str, ...]]:
        """A family's member answers to the family's name too."""
        named = [(name, families[name]) for name in names]
        return [
            option for option in named if not set(option).isdisjoint(wanted.get("subject", option))
        ]

    paths = [p for p in owners if (scope is None or p in scope) and subjects(owners[p])]
    candidates: list[Match] = []
    gaps: list[Gap] = []
    if kinds.intersection(ACT_KINDS):
        words: Words = [wanted[key] for key in _SPELT if key in wanted]
        for path, behaviour in files.behaviour(paths, words).items():
            gaps += behaviour.gaps
            acts = [act for act in behaviour.acts if act.kind in kinds]
            for subject in subjects(owners[path]):
                extractor = files.extractor(path)
                candidates += (_of_act(act, path, subject, extractor) for act in acts)
    stored = kinds & ENDPOINT_KINDS
    stored |= DEPENDENCY_KINDS if kinds & {*DEPENDENCY_KINDS, "flow"} else set()
    if stored:
        asked = frozenset(
            option for option in DEPENDENCY_KINDS | ENDPOINT_KINDS if option in stored
        )
        for record in graph.records(paths, asked).values():
            gaps += (gap for gap in record.gaps if gap.could_hide(asked))
            candidates += (
                match for fact in record.facts for match in _of_placed(fact, kinds, families)
            )
    for reported in plugin_facts:
        if scope is None or reported.file in scope or reported.file not in owners:
            properties = {**reported.properties, "kind": (reported.kind,), "file": (reported.file,)}
            candidates.append(
                Match(properties, reported.file, Fact("custom", reported.line, reported.evidence))
            )
    matches = [
        candidate
        for candidate in candidates
        if all(
            not set(values).isdisjoint(candidate.properties.get(k, ()))
            for k, values in wanted.items()
        )
    ]
    return Matches(matches, gaps, paths if kinds.intersection(KINDS) else [])


def _common(kind: str, file: str, extractor: str, strategy: str) -> dict[str, tuple[str, ...]]:
    names = (extractor, *_ALSO_CALLED.get(extractor, ()))
    return {"kind": (kind,), "file": (file,), "extractor": names, "strategy": (strategy,)}


def _of_act(act: Act, path: str, subject: tuple[str, ...], extractor: str) -> Match:
    properties = {**_common(act.kind, path, extractor, "ast"), "subject": subject}
    properties |= {key: (value,) for key, value in act.properties.items()}
    for key in properties.keys() & {"receiver", "object"}:
        # `this.vault` is also `vault`.
        properties[key] += (properties[key][0].removeprefix("this.").removeprefix("self."),)
    if act.place.function:
        properties["function"] = (act.place.function, act.place.function.rpartition(".")[2])
    return Match(properties, path, Fact("custom", act.line, act.evidence), act)


def _of_placed(placed: PlacedFact, kinds: Set[str], families: Mapping[str, str]) -> Iterator[Match]:
    fact, subject = placed.fact, placed.subject or ""
    properties: dict[str, tuple[str, ...]]
    properties = {key: (str(value),) for key in _FIELDS if (value := field_of(placed, key))}
    properties["subject"] = (subject, families.get(subject, subject))
    if placed.target:
        properties["target"] = (placed.target, families.get(placed.target, placed.target))
    if placed.kind in kinds:
        common = _common(placed.kind, placed.file, placed.extractor, fact.strategy)
        yield Match(common | properties, placed.file, fact)
    elif placed.kind == "flow" and fact.kind == "imports" and "accesses_technology" in kinds:
        # As in aglc, the technology of an import is the component that it leads to.
        common = _common("accesses_technology", placed.file, placed.extractor, fact.strategy)
        yield Match(common | properties | {"technology": properties["target"]}, placed.file, fact)
