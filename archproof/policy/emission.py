"""The facts that queries emit and that plugins report, in one check."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import NamedTuple, cast

from archproof.model import ids
from archproof.model.errors import did_you_mean
from archproof.model.fact_data import StatementData
from archproof.model.facts import Fact, FactKind, Gap
from archproof.model.graph import Graph, PlacedFact
from archproof.model.refs import ComponentRef
from archproof.model.statements import Statement, statement
from archproof.model.violations import Notice, RuleNote
from archproof.policy.inputs import Inputs
from archproof.policy.matching import KEYS, KINDS, Match, Matches, matches_of
from archproof.spec.entities import Entities
from archproof.spec.queries import PHASES, PLACEHOLDER, Query
from archproof.spec.receivers import receivers
from archproof.spec.rules import Selector
from archproof.spec.spelling import Speller
from archproof.spec.vocabulary import RELATIONS

_PLUGIN_FLOWS = ("flow", "accesses_technology", "accesses_component", "direct_component_access")
_ACROSS_FILES = ("flow", "event")  # a rule on these looks beyond the files in scope


class Emitted(NamedTuple):
    values: Mapping[str, str]  # the keys of the query's `emit`, filled in
    fact: Statement
    query: Query
    match: Match

    @property
    def detected(self) -> dict[str, object]:
        query = self.query
        return {
            "query": {
                "id": query.id,
                "version": query.version,
                "file": query.file,
                "graphFactId": self.fact.id,
            }
        }


def filled(query: Query, match: Match) -> tuple[dict[str, str], str | None]:
    """What the query emits for a match. If there is none, the reason why not."""
    values = {}
    for key, text in query.emit.items():
        absent = [name for name in PLACEHOLDER.findall(text) if match.get(name) is None]
        if not absent:
            values[key] = PLACEHOLDER.sub(lambda found: match.get(found[1]) or "", text)
        elif (query.kind, key) != ("transition", "from"):
            return {}, f"it has no ${absent[0]}"
    if values.get("relation", "==") not in RELATIONS or values.get("phase", "after") not in PHASES:
        return {}, "its relation or phase is none that rules know"
    return values, None


class Emission:
    """Runs a query when a rule first asks for the kind of fact that it emits."""

    def __init__(
        self, graph: Graph, entities: Entities, inputs: Inputs, scope: Set[str] | None
    ) -> None:
        self.gaps: list[Gap] = list(inputs.reported()[1])
        self.notices: list[Notice] = []
        self.files: set[str] = set()  # those that were searched
        self._graph, self._entities, self._inputs, self._scope = graph, entities, inputs, scope
        self._speller = Speller(entities.spec)
        self._by_kind: dict[str, list[Emitted]] = {}
        self._matched: dict[str, Matches] = {}
        self._numbers: Counter[tuple[str | None, str, str]] = Counter()

    def of_kind(self, kind: str) -> list[Emitted]:
        if kind not in self._by_kind:
            queries = [query for query in self._inputs.queries if query.kind == kind]
            self._by_kind[kind] = [fact for query in queries for fact in self._run(query)]
        return self._by_kind[kind]

    def flows(self) -> list[PlacedFact]:
        facts: list[PlacedFact] = [emitted.fact for emitted in self.of_kind("flow")]
        spec = self._entities.spec
        for reported in self._inputs.reported()[0]:
            named = reported.properties.get("target") or reported.properties.get("technology")
            if reported.kind in _PLUGIN_FLOWS and named:
                fact = Fact("flow", reported.line, reported.evidence, reported.confidence)
                targets = receivers(spec, named[0]) or [named[0]]
                extractor, about = reported.properties["extractor"][0], "A plugin"
                facts += [
                    self._statement(source, target, reported.file, fact, extractor)
                    for source in self._members(
                        reported.properties["subject"][0], about, reported.file, fact
                    )
                    for name in targets
                    for target in self._members(name, about, reported.file, fact)
                ]
        return [placed for placed in facts if placed.subject != placed.target]

    def notes(self) -> Iterator[RuleNote]:
        """The queries that contributed nothing."""
        for query in self._inputs.queries:
            name, matches = ids.join("query", query.id), self._matched.get(query.id)
            if matches is None:
                yield RuleNote(name, f"no rule reads the {query.kind} facts that it emits", False)
            elif not matches.found and self._scope is None:
                mistake = None if self._inputs.reported()[0] else mistake_in(query)
                mistake = mistake or self._unknown_subject(query)
                reason = f"it matched no fact: {mistake}" if mistake else "it matched no fact"
                yield RuleNote(name, reason, mistake is not None)

    def _unknown_subject(self, query: Query) -> str | None:
        known = {*self._entities.components, *self._entities.spec.components}
        for name in query.match.get("subject", ()):
            if name not in known:
                hint = did_you_mean(name, known)
                return f"there is no component '{name}'" + (f" ({hint})" if hint else "")
        return None

    def _run(self, query: Query) -> Iterator[Emitted]:
        scope = None if query.kind in _ACROSS_FILES else self._scope
        matches = self._matched[query.id] = matches_of(query, self._graph, self._inputs, scope)
        self.gaps += matches.gaps
        self.files.update(matches.files)
        if matches.found and not self._inputs.reported()[0] and (mistake := mistake_in(query)):
            self.notices.append(Notice("query", f"The query {query.id}: {mistake}", query.file))
        for match in matches.found:
            values, why_not = filled(query, match)
            if why_not is None:
                yield from self._emit(query, match, values)
            elif self._scope is None or match.file in self._scope:
                message = f"The query {query.id} matches this but emits nothing, since {why_not}"
                self.notices.append(Notice("skipped_match", message, match.file, match.fact.line))

    def _emit(self, query: Query, match: Match, values: dict[str, str]) -> Iterator[Emitted]:
        kind = cast(FactKind, query.kind)
        function = None if kind == "flow" else match.get("function")
        fact = Fact(
            kind,
            match.fact.line,
            f"{match.fact.evidence} (query {query.id})",
            query.confidence,
            type_only=match.fact.type_only,
            data=StatementData(function),
        )
        about = f"The query {query.id}"
        values, undeclared = self._speller.respelt(query, values)
        for name in undeclared:
            self._undeclared(name, about, match.file, fact)
        pairs: Sequence[tuple[str | None, str]] = [(match.get("subject"), _described(kind, values))]
        if kind == "operation":
            places = self._members(values["component"], about, match.file, fact)
            pairs = [(place, pairs[0][1]) for place in places or [values["component"]]]
        elif kind in ("flow", "auth", "encryption", "dependency"):
            sources, targets = (
                self._members(values[k], about, match.file, fact) for k in ("from", "to")
            )
            pairs = [(source, target) for source in sources for target in targets]
        for subject, target in pairs:
            placed = self._statement(subject, target, match.file, fact, match.get("extractor"))
            yield Emitted(values, placed, query, match)

    def _members(self, name: str, about: str, file: str, fact: Fact) -> list[str]:
        found = sorted(self._entities.select(Selector(name)))
        if not found and name not in self._entities.spec.components:
            self._undeclared(name, about, file, fact)
        return found

    def _undeclared(self, name: str, about: str, file: str, fact: Fact) -> None:
        message = f"{about} names '{name}', which the spec does not declare"
        self.gaps.append(Gap("undeclared_name", file, fact.line, message, ComponentRef(name)))

    def _statement(
        self, subject: str | None, target: str, file: str, fact: Fact, extractor: str | None
    ) -> Statement:
        self._numbers[subject, f"{fact.kind} {target}", file] += 1
        number = self._numbers[subject, f"{fact.kind} {target}", file]
        # The kind keeps its id apart from that of an import between the same two.
        repo_id, extractor = self._graph.repo_id, extractor or "archproof"
        return statement(repo_id, subject, target, file, fact, extractor, f"{fact.kind}:{number}")


def _described(kind: str, values: Mapping[str, str]) -> str:
    if kind == "transition":
        return f"{values['data']}.{values['field']} {values.get('from', '*')} -> {values['to']}"
    if kind == "operation":
        return " on ".join(filter(None, [values["operation"], values.get("data")]))
    if kind == "event":
        return values["event"]
    keys = ("phase", "operation", "path", "relation", "value")
    shown = {**values, "path": f"{values.get('subject')}.{values.get('path')}"}
    return " ".join(shown[key] for key in keys if key in shown)


def mistake_in(query: Query) -> str | None:
    """A kind or a key that only a plugin's facts could have."""
    used = [
        *query.match,
        *(name for text in query.emit.values() for name in PLACEHOLDER.findall(text)),
    ]
    wrong = [
        (kind, "kind", KINDS)
        for kind in query.match.get("kind", ())
        if kind not in (*KINDS, "flow")
    ]
    for name, what, known in [*wrong, *((key, "key", KEYS) for key in used if key not in KEYS)]:
        hint = did_you_mean(name, known)
        return f"no built-in fact has the {what} '{name}'" + (f" ({hint})" if hint else "")
    return None
