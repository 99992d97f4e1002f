"""Runs a checked program."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from archproof.model.errors import ArchproofError
from archproof.query import limits
from archproof.query.core import Core
from archproof.query.limits import Budget
from archproof.query.problems import Problem
from archproof.query.types import Arrow
from archproof.query.values import Function, Value, order_key, pieces

if TYPE_CHECKING:
    from archproof.query.subjects import QueryContext

_Scopes: TypeAlias = "tuple[list[Any], _Scopes] | tuple[()]"  # the innermost, and those around it
_Item = TypeVar("_Item")
_CHARACTERS_PER_CELL = 8
_CELLS_PER_CLOSURE = 8
_CELLS_PER_LIST = 4


class DivisionByZero(Problem):
    def __init__(self) -> None:
        super().__init__("division by zero", code="evaluation_failed")


@dataclass(frozen=True, slots=True)
class Builtin(Function):
    type: Arrow
    run: Callable[..., Value]  # takes the machine, then the arguments


@dataclass(slots=True, eq=False, repr=False)
class _Closure(Function):
    body: Core
    scopes: _Scopes


class Machine:
    def __init__(self, functions: Mapping[str, Builtin], context: "QueryContext") -> None:
        self.context = context
        self.printed: list[str] = []
        self.granted: set[tuple[str, str]] = set()  # what has raised the limits by being read
        self.patterns: dict[str, re.Pattern[str]] = {}  # compiled for `matches?`
        self.steps = Budget(limits.STEPS, "steps")
        self.memory = Budget(limits.MEMORY, "cells of memory")
        self.output = Budget(limits.OUTPUT, "characters of output")
        self._functions = functions
        self._depth = 0

    def evaluate(self, node: Core, scopes: Any = ()) -> Any:
        operator, _, parts, value, _ = node
        steps = self.steps
        steps.left -= 1  # checked at the next call: only calls can repeat work
        if operator == "local":
            for _ in range(value[0]):
                scopes = scopes[1]
            return scopes[0][value[1]]
        if operator == "prelude":
            return self._functions[value]
        if operator == "constant":
            return value
        depth = self._depth
        try:
            self._depth = limits.deeper(depth, "calls are")
            if operator != "call":
                return self._form(node, scopes)
            function, *arguments = [self.evaluate(part, scopes) for part in parts]
            return self.apply(function, *arguments)
        except Problem as problem:
            raise problem.at(node.place) from None
        finally:
            self._depth = depth

    def apply(self, function: Builtin | _Closure, *arguments: Value) -> Any:
        self.steps.spend()
        if isinstance(function, _Closure):
            return self.evaluate(function.body, (arguments, function.scopes))
        depth = self._depth
        self._depth = limits.deeper(depth, "calls are")
        try:
            return function.run(self, *arguments)
        except ArchproofError as error:
            if error.span:  # it is about another file, such as the spec
                raise
            raise Problem(error.message, code=error.code) from error
        finally:
            self._depth = depth

    def _form(self, node: Core, scopes: Any) -> Any:
        parts = node.parts
        match node.operator:
            case "if":
                return self.evaluate(parts[1 if self.evaluate(parts[0], scopes) else 2], scopes)
            case "until":
                for part in parts:
                    if self.evaluate(part, scopes) == node.value:
                        return node.value
                return not node.value
            case "lambda":
                # It keeps the values of its scope alive.
                self.memory.spend(_CELLS_PER_CLOSURE + (len(scopes[0]) if scopes else 0))
                return _Closure(parts[0], scopes)
            case "let":
                scopes = [], scopes
                for part in parts[:-1]:
                    scopes[0].append(self.evaluate(part, scopes))
            case "do":
                for part in parts[:-1]:
                    self.evaluate(part, scopes)
            case "catch":
                try:
                    return self.evaluate(parts[0], scopes)
                except DivisionByZero:
                    pass
            case _:
                values = [self.evaluate(part, scopes) for part in parts]
                runs = zip(values, node.value, strict=True)
                return self.joined([run if is_spliced else (run,) for run, is_spliced in runs])
        return self.evaluate(parts[-1], scopes)

    # What builtins make is paid for before it exists, or is no larger than what they were given.

    def reserve(self, items: int) -> None:
        self.memory.spend(_CELLS_PER_LIST + items)

    def listed(self, items: Iterable[_Item]) -> tuple[_Item, ...]:
        values = tuple(items)
        self.reserve(len(values))
        return values

    def joined(self, lists: Sequence[Sequence[_Item]]) -> tuple[_Item, ...]:
        self.steps.spend(len(lists))
        self.reserve(sum(map(len, lists)))
        return tuple(item for items in lists for item in items)

    def text(self, parts: Iterable[str]) -> str:
        kept = []
        for part in parts:
            self.steps.spend()
            self.memory.spend(2 + len(part) // _CHARACTERS_PER_CELL)
            kept.append(part)
        return "".join(kept)

    def scan(self, *texts: str) -> None:
        self.steps.spend(sum(map(len, texts)) // _CHARACTERS_PER_CELL)

    def key(self, value: Value) -> tuple[Any, ...]:
        return order_key(value, self.steps)

    def written(self, value: Value, plain: bool = False) -> str:
        """A value as the caller is given it."""
        self.output.spend()
        kept = []
        for piece in pieces(value, plain):
            self.output.spend(len(piece))
            kept.append(piece)
        return "".join(kept)
