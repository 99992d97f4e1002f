"""Z3's MaxSAT engine: the lightest set of bundles that breaks each of some paths."""

from collections.abc import Sequence

from archproof.policy.analysis.session import Session, any_of, declared
from archproof.policy.repairs.goals import Bundles, Clause


def lightest(session: Session, clauses: Sequence[Clause], weights: Sequence[int]) -> set[int]:
    """Chooses the lightest set of sites that meets every clause. May raise `OutOfBudget`."""
    names = {f"b{n}": n for n in sorted({n for clause in clauses for way in clause for n in way})}
    script = [declared(names)]
    script += [f"(assert {any_of(sorted(map(_all, options)))})" for options in clauses]
    script += [f"(assert-soft (not {name}) :weight {weights[n]})" for name, n in names.items()]
    with session.scope():
        session.tell(script)
        is_solved = session.is_satisfiable()
        assert is_solved  # cutting everything breaks every path
        return {names[name] for name in session.true_of(names)}


def _all(bundles: Bundles) -> str:
    names = [f"b{number}" for number in sorted(bundles)]
    return names[0] if len(names) == 1 else f"(and {' '.join(names)})"
