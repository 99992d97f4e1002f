"""The facts that queries emit and that plugins report, in one check."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import cast

from archproof.graph.matching import KEYS, KINDS, Matches, Reported
from archproof.model.errors import did_you_mean
from archproof.model.fact_data import StatementData
from archproof.model.facts import Fact, FactKind, Gap
from archproof.model.graph import PlacedFact
from archproof.model.refs import ComponentRef
from archproof.model.statements import Statement, statement
from archproof.model.violations import Notice
from archproof.spec.entities import Entities
from archproof.spec.queries import PHASES, PLACEHOLDER, Query
from archproof.spec.query_results import Emission, Emitted, Match
from archproof.spec.receivers import receivers
from archproof.spec.rules import Selector
from archproof.spec.spelling import Speller
from archproof.spec.vocabulary import RELATIONS

_PLUGIN_FLOWS = ("flow", "accesses_technology", "accesses_component", "direct_component_access")


def filled(query: Query, match: Match) -> tuple[dict[str, str], str | None]:
    """Returns what the query emits for a match, or else the reason why it emits nothing."""
    values = {}
    for key, text in query.emit.items():
        absent = [name for name in PLACEHOLDER.findall(text) if match.get(name) is None]
        if not absent:
            values[key] = PLACEHOLDER.sub(lambda placeholder: match.get(placeholder[1]) or "", text)
        elif (query.kind, key) != ("transition", "from"):
            return {}, f"it has no ${absent[0]}"
    if values.get("relation", "==") not in RELATIONS or values.get("phase", "after") not in PHASES:
        return {}, "its relation or phase is none that rules know"
    return values, None


class Emitter:
    """Turns matches into facts between the entities of a spec. Use one for each kind of fact."""

    def __init__(self, repo_id: str, entities: Entities, plugin_facts: Sequence[Reported]) -> None:
        self._repo_id, self._entities, self._plugin_facts = repo_id, entities, plugin_facts
        self._speller = Speller(entities.spec)
        self._numbers: Counter[tuple[str | None, str, str]] = Counter()
        self._emission = Emission([], [], [], [], set(), {})

    def emit(self, kind: str, matched: Sequence[tuple[Query, Matches]]) -> Emission:
        emission = self._emission
        for query, matches in matched:
            emission.facts.extend(self._from_query(query, matches))
        if kind == "flow":
            flows = [*(emitted.fact for emitted in emission.facts), *self._plugin_flows()]
            emission.flows.extend(flow for flow in flows if flow.subject != flow.target)
        return emission

    def _plugin_flows(self) -> Iterator[PlacedFact]:
        spec = self._entities.spec
        for reported in self._plugin_facts:
            named = reported.properties.get("target") or reported.properties.get("technology")
            if reported.kind in _PLUGIN_FLOWS and named:
                fact = Fact("flow", reported.line, reported.evidence, reported.confidence)
                targets = receivers(spec, named[0]) or [named[0]]
                extractor, about = reported.properties["extractor"][0], "A plugin"
                yield from [
                    self._statement(source, target, reported.file, fact, extractor)
                    for source in self._members(
                        reported.properties["subject"][0], about, reported.file, fact
                    )
                    for name in targets
                    for target in self._members(name, about, reported.file, fact)
                ]

    def _unknown_subject(self, query: Query) -> str | None:
        known = {*self._entities.components, *self._entities.spec.components}
        for name in query.match.get("subject", ()):
            if name not in known:
                hint = did_you_mean(name, known)
                return f"there is no component '{name}'" + (f" ({hint})" if hint else "")
        return None

    def _from_query(self, query: Query, matches: Matches) -> Iterator[Emitted]:
        emission = self._emission
        emission.gaps.extend(matches.gaps)
        emission.searched_files.update(matches.files)
        # A plugin's facts may have any kind and any key.
        mistake = None if self._plugin_facts else mistake_in(query)
        if not matches.hits:
            emission.unmatched[query.id] = mistake or self._unknown_subject(query)
        elif mistake:
            emission.notices.append(Notice("query", f"The query {query.id}: {mistake}", query.file))
        for match in matches.hits:
            values, why_not = filled(query, match)
            if why_not is None:
                yield from self._emit(query, match, values)
            else:
                message = f"The query {query.id} matches this but emits nothing, since {why_not}"
                emission.notices.append(
                    Notice("skipped_match", message, match.file, match.fact.line)
                )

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
        members = sorted(self._entities.select(Selector(name)))
        if not members and name not in self._entities.spec.components:
            self._undeclared(name, about, file, fact)
        return members

    def _undeclared(self, name: str, about: str, file: str, fact: Fact) -> None:
        message = f"{about} names '{name}', which the spec does not declare"
        self._emission.gaps.append(
            Gap("undeclared_name", file, fact.line, message, ComponentRef(name))
        )

    def _statement(
        self, subject: str | None, target: str, file: str, fact: Fact, extractor: str | None
    ) -> Statement:
        self._numbers[subject, f"{fact.kind} {target}", file] += 1
        number = self._numbers[subject, f"{fact.kind} {target}", file]
        # The kind keeps its id apart from that of an import between the same two.
        repo_id, extractor = self._repo_id, extractor or "archproof"
        return statement(
            repo_id,
            subject,
            target,
            file,
            fact,
            extractor=extractor,
            number=f"{fact.kind}:{number}",
        )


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
    """Names a kind or a key in the query that only a plugin's facts could have."""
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
