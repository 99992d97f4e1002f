"""A conversation with Z3 in SMT-LIB, for questions that need a model and may prove too hard."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from archproof.model.errors import ArchproofError
from archproof.policy import libz3

_WORK_PER_CHARACTER = 3  # Z3 counts neither our writing nor its own reading


class OutOfBudget(Exception):
    """The question was left undecided."""


class Session:
    """Spends one budget of Z3's own count of work, so that one input always gives one answer."""

    def __init__(self, budget: int, per_question: int | None = None) -> None:
        self.budget = budget
        self._per_question = per_question or budget
        self._counted = 0

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Forgets what was told inside."""
        self._run("(push)")
        try:
            yield
        finally:
            self._run("(pop)")

    def spend(self, work: int) -> None:
        self.budget -= work
        if self.budget <= 0:
            raise OutOfBudget

    def tell(self, commands: Iterable[str]) -> None:
        script = "".join(commands)
        self.spend(_WORK_PER_CHARACTER * len(script))
        if "(error" in (answer := self._run(script)):
            raise _refusal(answer)

    def is_satisfiable(self, assumed: Sequence[str] = ()) -> bool:
        self.spend(1)
        question = f"(check-sat-assuming ({' '.join(assumed)}))" if assumed else "(check-sat)"
        limit = min(self.budget, self._per_question)
        answer = self._run(f"(set-option :rlimit {limit}){question}").strip()
        count = int(re.findall(r"\d+", self._run("(set-option :rlimit 0)(get-info :rlimit)"))[-1])
        self.budget -= count - self._counted
        self._counted = count
        if answer in ("sat", "unsat"):
            return answer == "sat"
        if re.search("unknown|resource limit|canceled", answer):
            raise OutOfBudget
        raise _refusal(answer)

    def true_of(self, names: Iterable[str]) -> set[str]:
        """Returns those of these Boolean constants that hold in the model."""
        return set(re.findall(r"\((\w+) true\)", self._run(f"(get-value ({' '.join(names)}))")))

    def needed_of(self, assumed: Sequence[str], fixed: Sequence[str] = ()) -> list[str]:
        """Returns a minimal part of some assumptions that, with `fixed`, is still unsatisfiable."""
        needed = list(assumed)
        for assumption in reversed(assumed):
            fewer = [other for other in needed if other != assumption]
            needed = needed if self.is_satisfiable([*fixed, *fewer]) else fewer
        return needed

    @cached_property
    def _context(self) -> libz3.Context:
        # Of its own: what a context has solved before changes which model it finds.
        return libz3.Context()

    def _run(self, script: str) -> str:
        return self._context.run(script)


def declared(names: Iterable[str]) -> str:
    return "".join(f"(declare-const {name} Bool)" for name in names)


def any_of(terms: Iterable[str]) -> str:
    return f"(or false {' '.join(terms)})"


def _refusal(answer: str) -> ArchproofError:
    return ArchproofError("undecided", f"Z3 refused a question: {answer}. Please report this bug")
