"""`value_policy` and `operation_policy`: Z3 compares numbers, enum values and guards."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from archproof.model.behaviour import ALWAYS, CodePosition, Guard, Path, without_oldest
from archproof.policy import solver, terms
from archproof.policy.findings import Outcome
from archproof.policy.reader import View
from archproof.policy.rules.emitted import emitted, fix_here, lack_of_facts, own_arguments
from archproof.policy.smt import Refutation, quoted, symbol
from archproof.policy.statements import finding_at
from archproof.spec.checks.fields import alternatives
from archproof.spec.declarations import Spec
from archproof.spec.query_results import Emitted
from archproof.spec.rules import Comparison, EnsureAfter, RequireBefore, RequireValue, Rule
from archproof.spec.spelling import folded, spelt_as_in
from archproof.spec.vocabulary import NUMERIC_TYPES

_LENGTHS = {"count": "length", "size": "length"}


def judge(rule: Rule, view: View) -> Outcome:
    body, spec = rule.body, view.entities.spec
    assert isinstance(body, RequireValue | RequireBefore | EnsureAfter)
    wanted, when, during = body.requirement, getattr(body, "when", None), {}
    if not isinstance(body, RequireValue):
        phase = "before" if isinstance(body, RequireBefore) else "after"
        during = {"operation": body.operation, "phase": phase}
    kind = "operation_event" if during else "value"

    def about(comparison: Comparison) -> dict[str, str]:
        return {"subject": comparison.subject, "path": ".".join(comparison.path), **during}

    facts, partners = emitted(view, kind, **about(wanted)), defaultdict(list)
    yield from lack_of_facts(
        rule, view, kind, facts, f"a value of {_field(wanted)}", **about(wanted)
    )
    for other in (
        emitted(view, kind, **about(when)) if when and _field(when) != _field(wanted) else ()
    ):
        partners[_whereabouts(other)].append(other)
    case_of = partial(_case, rule, spec, wanted, when)
    suspects = solver.refuted(
        ((fact, partner), case_of(fact, partner, _guard(fact)))
        for fact in facts
        for partner in [*_partners(fact, partners, when, wanted), None]
    )
    for (written, partner), _ in suspects:
        case = _possible(partial(case_of, written, partner), _guard(written))
        if case is None or not solver.contradictory([case])[0]:
            continue
        moment = (
            " ".join([during["phase"], during["operation"]]) if during else when and f"when {when}"
        )
        demand = f"{wanted} {moment}" if moment else str(wanted)
        actual = f"{_field(wanted)} {written.values['relation']} {written.values['value']}"
        fix = f"Change the value at {written.fact.file}:{written.fact.fact.line}, so that {demand}."
        yield finding_at(
            rule,
            "operation_policy_violation" if during else "value_policy_violation",
            own_arguments(rule),
            written.fact,
            f"The code has {actual}, where the rule demands {demand}",
            fix_here("fix_value", written, fix),
            refutation=case,
            support=[partner.fact] if partner else [],
            detected={
                "data": wanted.subject,
                "field": ".".join(wanted.path),
                "value": written.values["value"],
                **during,
                **written.detected,
            },
        )


def _possible(case_under: Callable[[Guard], Refutation], guard: Guard | None) -> Refutation | None:
    """Returns a case whose facts agree, if any. Contradictory ones would break any rule."""
    while guard is not None:
        case = case_under(guard)
        if not solver.contradictory([case._replace(rule="true")])[0]:
            return case
        guard = without_oldest(guard)
    return None


def _guard(written: Emitted) -> Guard:
    return written.match.act.guard if written.match.act else ALWAYS


def _field(comparison: Comparison) -> str:
    return ".".join([comparison.subject, *comparison.path])


def _place(written: Emitted) -> CodePosition:
    return (
        written.match.act.place
        if written.match.act
        else CodePosition(written.match.get("function") or "")
    )


def _object(written: Emitted) -> Path:
    """For `cart.payment.currency = …` as the path `payment.currency`, that is `cart`."""
    act, inner = written.match.act, written.values["path"].split(".")[:-1]
    if act is None:
        return (written.match.get("object") or "",)
    is_nested = inner and _plain(act.holder[-len(inner) :]) == _plain(inner)
    return act.holder[: -len(inner)] if is_nested else act.holder


def _plain(path: Sequence[str]) -> list[str]:
    return [_LENGTHS.get(name, name) for name in map(folded, path)]


def _whereabouts(written: Emitted) -> tuple[object, ...]:
    return written.fact.file, written.fact.subject, *_place(written)[:2]


def _partners(
    written: Emitted,
    by_place: dict[tuple[object, ...], list[Emitted]],
    when: Comparison | None,
    wanted: Comparison,
) -> Iterator[Emitted]:
    """Yields the facts on the condition that one run of the function can have with this one."""
    for other in by_place.get(_whereabouts(written), ()):
        is_same = (
            when is None or when.subject != wanted.subject or _object(other) == _object(written)
        )
        if is_same and not _place(written).excludes(_place(other)):
            yield other


def _case(
    rule: Rule,
    spec: Spec,
    wanted: Comparison,
    when: Comparison | None,
    written: Emitted,
    partner: Emitted | None,
    guard: Guard,
) -> Refutation:
    values = _Values(spec)
    formula = values.compared(wanted, wanted.relation, wanted.value)
    said = values.stated(wanted, written.values["relation"], written.values["value"])
    facts = [(written.fact.id, said)]
    if when:
        formula = f"(=> {values.compared(when, when.relation, when.value)} {formula})"
        if partner:
            met = values.stated(when, partner.values["relation"], partner.values["value"])
            facts.append((partner.fact.id, met))
        elif when.subject == wanted.subject and when.path != wanted.path:
            meant = _plain([*_object(written), *when.path])

            def comparison(path: Path, relation: str, value: str) -> str:
                fits = _plain(path) == meant and values.fits(when, relation, value)
                return values.compared(when, relation, value) if fits else "true"

            facts = [(written.fact.id, terms.all_of([said, terms.of_guard(guard, comparison)]))]
    steps = values.ranges()
    return Refutation(rule.id, formula, facts, steps, declared=values.declarations())


class _Values:
    """One sort for all values: a real number, a word that someone named, or something else."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._fields: dict[str, list[str]] = {}  # each with the names of its types
        self._words: dict[str, None] = {}
        self._off_type: set[str] = set()  # fields to which code gives what their type lacks

    def _types(self, about: Comparison) -> list[str]:
        """Lists a field's types, with "null" if it is optional and "length" for a list's length."""
        if _field(about) not in self._fields:
            names = [about.subject]
            for step in about.path:
                holders = (
                    self._spec.data_types[n].fields for n in names if n in self._spec.data_types
                )
                declared = [holder[step] for holder in holders if step in holder]
                names = [t.name for field_type in declared for t in alternatives(field_type)] or [
                    "length"
                ]
                names += (
                    ["null"]
                    if any("Optional" in str(field_type) for field_type in declared)
                    else []
                )
            self._fields[_field(about)] = names
        return self._fields[_field(about)]

    def _named(self, types: Sequence[str]) -> list[str]:
        enums = (
            self._spec.enums[type_name].values
            for type_name in types
            if type_name in self._spec.enums
        )
        words = {"Bool": ["true", "false"], "null": ["null"]}
        return [*(v for enum in enums for v in enum), *(w for t in types for w in words.get(t, ()))]

    def fits(self, about: Comparison, relation: str, value: str) -> bool:
        types = self._types(about)
        if terms.number_in(value) is not None:
            return any(type_name in (*NUMERIC_TYPES, "length") for type_name in types)
        is_named = spelt_as_in(self._named(types), value) in self._named(types)
        is_text = "String" in types and value not in ("true", "false")
        return relation in ("==", "!=") and (is_named or is_text)

    def stated(self, about: Comparison, relation: str, value: str) -> str:
        number, types = terms.number_in(value), self._types(about)
        is_odd = number is not None and (
            number.denominator > 1 or ("length" in types and number < 0)
        )
        if is_odd or not self.fits(about, relation, value):
            self._off_type.add(_field(about))
        return self.compared(about, relation, value)

    def compared(self, about: Comparison, relation: str, value: str) -> str:
        term, number = quoted(_field(about)), terms.number_in(value)
        value = spelt_as_in(self._named(self._types(about)), value)
        if relation in ("==", "!="):
            other = self._word(value) if number is None else f"(number {terms.real(number)})"
            return f"({'=' if relation == '==' else 'distinct'} {term} {other})"
        if number is None:
            return "false"
        return f"(and ((_ is number) {term}) ({relation} (amount {term}) {terms.real(number)}))"

    def _word(self, value: str) -> str:
        self._words[value] = None
        return symbol(value)

    def ranges(self) -> list[str]:
        """Returns formulas for the values that each field's declared type allows."""
        limits = []
        for field, types in self._fields.items():
            term = quoted(field)
            is_number, whole = f"((_ is number) {term})", f"(is_int (amount {term}))"
            numbers = dict.fromkeys(NUMERIC_TYPES, is_number)
            numbers["Int"] = f"(and {is_number} {whole})"
            numbers["length"] = f"(and {is_number} {whole} (>= (amount {term}) 0.0))"
            is_closed = all(type_name in numbers or self._named([type_name]) for type_name in types)
            if is_closed and field not in self._off_type:
                words = [f"(= {term} {self._word(member)})" for member in self._named(types)]
                limits.append(terms.any_of([*words, *(numbers[t] for t in types if t in numbers)]))
        return limits

    def declarations(self) -> list[str]:
        words = "".join(f" ({symbol(word)})" for word in self._words)
        sort = (
            f"(declare-datatypes ((value 0)) (((number (amount Real)) (other (code Int)){words})))"
        )
        return [sort, *(f"(declare-const {quoted(field)} value)" for field in self._fields)]
