"""Rules on values, as arithmetic for Z3."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from archproof.policy.analysis.results import Flaw, Loosening, Open, follows_from
from archproof.policy.analysis.session import Session, any_of, declared
from archproof.policy.terms import real
from archproof.spec.checks.fields import alternatives
from archproof.spec.declarations import FieldType, Spec
from archproof.spec.rules import Comparison, EnsureAfter, RequireBefore, RequireValue, Rule
from archproof.spec.vocabulary import NUMERIC_TYPES

_Body = RequireValue | RequireBefore | EnsureAfter
_Field = tuple[str, ...]


class _Terms:
    """A field holds the number `n…` if its `w…` is 0, and else the word that has that index."""

    def __init__(self, comparisons: Iterable[Comparison]) -> None:
        fields = dict.fromkeys(map(_field, comparisons))
        self._fields = {field: number for number, field in enumerate(fields)}
        self._words: dict[object, int] = {}

    def declarations(self) -> Iterator[str]:
        for number in self._fields.values():
            yield f"(declare-const n{number} Real)(declare-const w{number} Int)"

    def types(self, spec: Spec) -> Iterator[str]:
        """Yields what the declared types let each field hold."""
        for field, number in self._fields.items():
            options = self._options(spec, _type_of(spec, field), number)
            yield f"(assert {any_of(options)})"
            if field[-1] == "length" and _type_of(spec, field[:-1])[0].name == "List":
                yield f"(assert (>= n{number} 0))"

    def holds(self, comparison: Comparison | None) -> str:
        if comparison is None:
            return "true"
        number, value = self._fields[_field(comparison)], comparison.literal
        relation = comparison.relation.replace("!=", "==").replace("==", "=")
        if value is None or isinstance(value, str | bool):
            atom = self._is(number, value) if relation == "=" else "false"
        else:
            bound = real(Fraction(str(value)))
            atom = f"(and (= w{number} 0) ({relation} n{number} {bound}))"
        return f"(not {atom})" if comparison.relation == "!=" else atom

    def _is(self, number: int, word: object) -> str:
        return f"(= w{number} {self._words.setdefault(word, len(self._words) + 1)})"

    def _options(self, spec: Spec, types: Iterable[FieldType], number: int) -> Iterator[str]:
        for type_name in types:
            if type_name.name in NUMERIC_TYPES:
                is_whole = f"(is_int n{number})" if type_name.name == "Int" else ""
                yield f"(and (= w{number} 0) {is_whole})"
            elif type_name.name == "Bool" or type_name.name in spec.enums:
                words = (
                    (True, False) if type_name.name == "Bool" else spec.enums[type_name.name].values
                )
                yield from (self._is(number, word) for word in words)
            elif type_name.name == "Optional":
                yield self._is(number, None)
                yield from self._options(spec, type_name.arguments, number)
            else:
                yield "true"


def compare(rule: Rule, old: Spec, new: Spec, session: Session) -> Iterator[Loosening | Open]:
    """Code states one comparison at a time, so only one rule can stand in for another."""
    rivals = _rivals(rule, new.rules)
    if _implying(rule, rivals, session):
        if any(
            _domain(old, comparison) != _domain(new, comparison)
            for comparison in _comparisons([rule])
        ):
            yield Open(rule, "the type of a field that it compares changed")
        return
    body, when = _body(rule), _when(rule)
    demands = [_body(rival).requirement for rival in rivals]
    terms = _Terms(_comparisons([rule, *rivals]))
    with session.scope():
        kept = (
            f"(=> {terms.holds(_when(r))} {terms.holds(d)})"
            for r, d in zip(rivals, demands, strict=True)
        )
        broken = f"(and {terms.holds(when)} (not {terms.holds(body.requirement)}) {' '.join(kept)})"
        session.tell([*terms.declarations(), *terms.types(new), f"(assert {broken})"])
        if not session.is_satisfiable():
            yield Open(rule, "it follows only from types or several rules, which code may not show")
            return
    condition = f" while {when}" if when else ""
    moment = "" if isinstance(body, RequireValue) else f" {_moment(rule)}"
    witness = f"a value fails {body.requirement}{condition}{moment}"
    left = ", ".join(f"'{rival.text}'" for rival in rivals)
    yield Loosening(rule, witness, [f"that field is left with {left or 'no rule'}"])


def flaws(spec: Spec, session: Session) -> Iterator[Flaw]:
    stated = [rule for rule in spec.rules if rule.traits.judge == "values"]
    moments = defaultdict(list)
    for rule in stated:
        moments[_moment(rule)].append(rule)
    seen: set[frozenset[str]] = set()
    for moment, group in moments.items():
        for flaw in _contradictions(spec, group + (moments.get("", []) if moment else []), session):
            if (ids := frozenset(involved.id for involved in flaw.rules)) not in seen:
                seen.add(ids)
                yield flaw
    kept = [rule for rule in stated if not any(rule.id in ids for ids in seen)]
    for rule in kept[::-1]:
        others = [rival for rival in _rivals(rule, kept) if rival is not rule]
        if stronger := _implying(rule, others, session):
            kept.remove(rule)
            yield follows_from(rule, [stronger])


def _contradictions(spec: Spec, group: Sequence[Rule], session: Session) -> list[Flaw]:
    """Returns rules that no value can meet: always, or whenever one rule's condition holds."""
    terms, impossible = _Terms(_comparisons(group)), []
    active = {f"r{number}": rule for number, rule in enumerate(group)}
    conditions = {f"c{n}": when for n, when in enumerate(dict.fromkeys(map(_when, group))) if when}
    with session.scope():
        session.tell([*terms.declarations(), *terms.types(spec), declared([*active, *conditions])])
        session.tell(f"(assert (=> {c} {terms.holds(when)}))" for c, when in conditions.items())
        for name, rule in active.items():
            demand = terms.holds(_body(rule).requirement)
            session.tell([f"(assert (=> (and {name} {terms.holds(_when(rule))}) {demand}))"])
        for fixed in ([], *([name] for name in conditions)):
            while not session.is_satisfiable([*fixed, *active]):
                core = [active.pop(name) for name in session.needed_of(list(active), fixed)]
                case = f" when {conditions[fixed[0]]}" if fixed else ""
                if not core:
                    dead = [rule for rule in group if _when(rule) == conditions[fixed[0]]]
                    impossible.append(Flaw("never_broken", f"Its type has no value{case}", dead))
                    break
                texts = " and ".join(f"'{rule.text}'" for rule in core)
                impossible.append(
                    Flaw("contradiction", f"No value can satisfy {texts}{case}", core)
                )
    return impossible


def _implying(rule: Rule, rivals: Sequence[Rule], session: Session) -> Rule | None:
    terms = _Terms(_comparisons([rule, *rivals]))
    for rival in rivals:
        ours, theirs = (terms.holds(_body(compared).requirement) for compared in (rule, rival))
        narrower = f"(and {terms.holds(_when(rule))} (not {terms.holds(_when(rival))}))"
        if _when(rival) and not _when(rule):
            continue
        with session.scope():
            session.tell(
                [*terms.declarations(), f"(assert (or {narrower} (and {theirs} (not {ours}))))"]
            )
            if not session.is_satisfiable():
                return rival
    return None


def _rivals(rule: Rule, others: Iterable[Rule]) -> list[Rule]:
    """Returns the rules on the same field at the same moment."""
    field = _field(_body(rule).requirement)
    alike = (
        other for other in others if other.kind == rule.kind and _moment(other) == _moment(rule)
    )
    return [rival for rival in alike if _field(_body(rival).requirement) == field]


def _type_of(spec: Spec, field: _Field) -> list[FieldType]:
    types = [FieldType(field[0])]
    for name in field[1:]:
        holders = [alternative for type_ in types for alternative in alternatives(type_)]
        types = [
            FieldType("Int") for holder in holders if holder.name == "List" and name == "length"
        ]
        declared_in = (spec.data_types[h.name].fields for h in holders if h.name in spec.data_types)
        types += [fields[name] for fields in declared_in if name in fields]
    return types or [FieldType("Json")]


def _domain(spec: Spec, comparison: Comparison) -> list[object]:
    types = _type_of(spec, _field(comparison))
    enums = (
        spec.enums.get(alternative.name) for type_ in types for alternative in alternatives(type_)
    )
    return [*types, *(set(enum.values) for enum in enums if enum)]


def _comparisons(rules: Iterable[Rule]) -> Iterator[Comparison]:
    return (
        comparison
        for rule in rules
        for comparison in (_body(rule).requirement, _when(rule))
        if comparison
    )


def _body(rule: Rule) -> _Body:
    assert isinstance(rule.body, _Body)
    return rule.body


def _when(rule: Rule) -> Comparison | None:
    return rule.body.when if isinstance(rule.body, RequireValue) else None


def _moment(rule: Rule) -> str:
    if isinstance(body := _body(rule), RequireValue):
        return ""
    return f"{'before' if isinstance(body, RequireBefore) else 'after'} {body.operation}"


def _field(comparison: Comparison) -> _Field:
    return comparison.subject, *comparison.path
