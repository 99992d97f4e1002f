"""Rules and facts as SMT-LIB text.

Every formula is a Horn clause. Such a set is satisfiable exactly if its least model satisfies it,
and the least model holds only what follows from the facts: that is the closed world. Z3 is given
text, since building terms through its Python API costs far more than solving them.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from archproof.policy.network import Absence, Network

_RELATIONS: tuple[str, ...] = ("Flow", "Imports", "CanReach", "Bypasses", "LeadsTo", "Injects")
_RELATIONS += ("Handles", "Classified", "Jurisdiction", "Trust", "Auth", "Lifetime")
_RELATIONS += ("Joined", "Shares", "Exposed")
_PROPERTIES = ("Leaves", "Arrives", "Stops")
_RESERVED = frozenset(
    {*_RELATIONS, *_PROPERTIES, "Onward", "Entity", "Bool", "Int", "Real", "String", "Array", "NaN"}
)
_PLAIN = re.compile(r"[A-Z][a-z][A-Za-z0-9_.]*|[A-Z][A-Z0-9]?")
_UNQUOTABLE = re.compile(r"[^ -~]|[|\\]")


def quoted(text: str) -> str:
    return "|" + _UNQUOTABLE.sub(lambda character: f"%u{ord(character[0]):x};", text) + "|"


@lru_cache(maxsize=65536)
def symbol(name: str) -> str:
    """Spells a user's name so that it differs from the solver's and the encoding's own."""
    if _PLAIN.fullmatch(name) and name not in _RESERVED:
        return name
    return quoted("'" + name.replace("%", "%25"))


def declarations(relations: Sequence[str], logic: str = "QF_UF") -> list[str]:
    functions = [f"(declare-fun {name} (Entity Entity) Bool)" for name in relations]
    return [f"(set-logic {logic})", "(declare-sort Entity 0)", *functions]


def constants(names: Sequence[str]) -> list[str]:
    return [f"(declare-const {symbol(name)} Entity)" for name in dict.fromkeys(names)]


ANY_THEORY = "(set-logic ALL)"
PRELUDE = "".join(
    [
        "(set-option :produce-unsat-cores true)",
        *declarations(_RELATIONS, "QF_UFBV"),
        *(f"(declare-fun {name} (Entity) Bool)" for name in _PROPERTIES),
        "(declare-const Onward Bool)",
    ]
)


class Premise(NamedTuple):
    """A fact beside the edges of a path, such as the trust of its end."""

    id: str
    relation: str
    subject: str
    value: str


class Refutation(NamedTuple):
    """One instance of a rule, with facts that should contradict it."""

    rule_id: str
    rule: str
    facts: list[tuple[str, str]]  # each with its id
    steps: Sequence[str] = ()  # inferences, and what the closed world rules out
    names: Sequence[str] = ()
    relations: Sequence[str] = ()
    # Without `relations`: its own declarations, which may use any theory. See `terms`.
    declared: Sequence[str] = ()

    def assertions(self, labels: Sequence[str]) -> list[str]:
        """`labels` name the rule, then each fact."""
        formulas = [self.rule, *(formula for _, formula in self.facts)]
        named = zip(formulas, labels, strict=True)
        lines = [f"(assert (! {formula} :named {label}))" for formula, label in named]
        return lines + [f"(assert {step})" for step in self.steps]

    @property
    def ids(self) -> list[str]:
        return [self.rule_id, *(identifier for identifier, _ in self.facts)]

    def script(self) -> str:
        assertions = self.assertions([quoted(identifier) for identifier in self.ids])
        if self.relations:
            head = [*declarations(self.relations), *constants(self.names)]
        else:
            head = [ANY_THEORY, *self.declared]
        return "\n".join([*head, *assertions, "(check-sat)"]) + "\n"


def refutation(
    rule_id: str,
    edge: str,
    derived: str | None,
    path: Sequence[str],
    fact_ids: Sequence[str],
    premises: Sequence[Premise] = (),
) -> Refutation:
    """The rule forbids the `edge`, or the `derived` relation, from the path's start to its end."""
    nodes = [symbol(name) for name in path]
    atoms = [f"({edge} {source} {target})" for source, target in pairwise(nodes)]
    given = [
        f"({premise.relation} {symbol(premise.subject)} {symbol(premise.value)})"
        for premise in premises
    ]
    facts = list(
        zip([*fact_ids, *(premise.id for premise in premises)], atoms + given, strict=True)
    )
    names = [*path, *(name for premise in premises for name in (premise.subject, premise.value))]
    relations = list(
        dict.fromkeys([edge, derived or edge, *(premise.relation for premise in premises)])
    )

    def ban(atom: str) -> str:
        return f"(=> (and {' '.join(given)} {atom}) false)" if given else f"(=> {atom} false)"

    if derived is None:
        return Refutation(rule_id, ban(atoms[0]), facts, [], names, relations)
    reached = [f"({derived} {nodes[0]} {node})" for node in nodes[1:]]
    steps = [f"(=> {atoms[0]} {reached[0]})"]
    for (before, after), atom in zip(pairwise(reached), atoms[1:], strict=True):
        steps.append(f"(=> (and {before} {atom}) {after})")
    return Refutation(rule_id, ban(reached[-1]), facts, steps, names, relations)


def absences(network: Network, claims: Sequence[Absence]) -> Iterator[str]:
    """Asserts each loaded edge once, and then asks one `check-sat-assuming` for each claim.

    A claim assumes that something leaves its sources and that nothing arrives at its targets. The
    solver follows the edges from there, and answers `sat` if that leads to no contradiction.
    """
    names = {*network.links, *(node for links in network.links.values() for node in links)}
    names.update(*(claim.sources | claim.targets for claim in claims))
    yield from constants(sorted(names))
    for source, links in network.links.items():
        start = symbol(source)
        for end in map(symbol, links):
            edge = f"({network.predicate} {start} {end})"
            yield f"(assert {edge})(assert (=> (and (Leaves {start}) {edge}) (Arrives {end})))"
    stops = {node for claim in claims for node in claim.blocked} & network.links.keys()
    for node in network.links:
        passable = f" (not (Stops {symbol(node)}))" if node in stops else ""
        arrival = f"(and Onward (Arrives {symbol(node)}){passable})"
        yield f"(assert (=> {arrival} (Leaves {symbol(node)})))"
    for claim in claims:
        literals = [f"(Leaves {symbol(node)})" for node in sorted(claim.sources)]
        literals += [f"(not (Arrives {symbol(node)}))" for node in sorted(claim.targets)]
        if claim.transitive:
            literals.append("Onward")
            literals += [f"(not (Stops {symbol(node)}))" for node in sorted(stops - claim.blocked)]
        yield f"(check-sat-assuming ({' '.join(literals)}))"
