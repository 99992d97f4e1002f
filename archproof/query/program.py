"""From text to a checked program, and from that to its value."""

from collections.abc import Collection
from typing import NamedTuple

from archproof.query import architecture, services, standard
from archproof.query.expansion import Expanded, expand
from archproof.query.inference import Inferred, infer
from archproof.query.machine import Machine
from archproof.query.problems import Problem
from archproof.query.reader import read
from archproof.query.subjects import QueryContext
from archproof.query.types import Effect, Type, shown
from archproof.query.values import Value

PRELUDE = {**standard.FUNCTIONS, **architecture.FUNCTIONS, **services.FUNCTIONS}
ALLOWED: tuple[Effect, ...] = ("Output", "DivByZero", "Graph")  # by `evaluate` and in rules
_SIGNATURES = {name: function.type for name, function in PRELUDE.items()}


class Program(NamedTuple):
    expanded: Expanded
    inferred: Inferred

    @property
    def type(self) -> str:
        return shown(self.inferred.type)[0]

    def type_at(self, offset: int) -> str | None:
        """The type of the smallest expression around the offset."""
        around = [typed for typed in self.inferred.types if typed[0].start <= offset < typed[0].end]
        # All that a macro builds has the place of its use, and the last of those is the whole.
        smallest = min(
            reversed(around), key=lambda typed: typed[0].end - typed[0].start, default=None
        )
        return shown(smallest[1])[0] if smallest else None

    def require_only(self, allowed: Collection[Effect]) -> None:
        refused = sorted(effect for effect in self.inferred.effects if effect not in allowed)
        if refused:
            message = f"unhandled effect: {', '.join(refused)}"
            raise Problem(message, self.inferred.effects[refused[0]], "unhandled_effect")

    def run(self, allowed: Collection[Effect], context: QueryContext) -> tuple[Value, Machine]:
        """Nothing runs unless every effect of the program is `allowed`."""
        self.require_only(allowed)
        machine = Machine(PRELUDE, context)
        return machine.evaluate(self.expanded.core), machine


def checked(text: str, expected: Type | None = None) -> Program:
    expanded = expand(read(text).forms, PRELUDE)
    return Program(expanded, infer(expanded.core, _SIGNATURES, expected))
