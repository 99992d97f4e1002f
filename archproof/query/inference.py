"""The type and the effects of a program: Hindley-Milner, with a set of effects on each arrow."""

from collections.abc import Mapping
from typing import NamedTuple

from archproof.model.text import counted
from archproof.query import limits
from archproof.query.core import Core
from archproof.query.problems import Problem, SourceRange
from archproof.query.reader import WRITTEN
from archproof.query.types import (
    BOOL,
    DATA,
    NUM,
    STR,
    SYM,
    UNIT,
    Arrow,
    Call,
    Effect,
    Effects,
    Named,
    Type,
    Variable,
    escaping,
    list_of,
    reached,
    resolved,
    shown,
)
from archproof.query.unification import Unifier
from archproof.query.values import Symbol, Value

_ATOMS: dict[type, Named] = {int: NUM, float: NUM, str: STR, bool: BOOL, Symbol: SYM}


class Inferred(NamedTuple):
    type: Type
    effects: Mapping[Effect, SourceRange]  # each with the first call that has it
    types: list[
        tuple[SourceRange, Type]
    ]  # of every expression and bound name, each after its parts


def infer(core: Core, signatures: Mapping[str, Type], expected: Type | None = None) -> Inferred:
    inference = _Inference(signatures)
    inferred = inference.type_of(core, inference.top, False, 0)
    effects: dict[Effect, SourceRange] = {}
    try:
        if expected:
            inference.unifier.require(expected, inferred)
        for place, (called, caught) in inference.top_calls:
            for call in reached(Effects(calls=[Call(called, caught)])):
                inference.unifier.budget.spend()
                effects = dict.fromkeys(sorted(escaping(call)), place) | effects
    except Problem as problem:
        raise problem.at(core.place) from None
    return Inferred(inferred, effects, inference.types)


class _Inference:
    def __init__(self, signatures: Mapping[str, Type]) -> None:
        self.unifier = Unifier()
        self.top = Effects(0)
        self.top_calls: list[tuple[SourceRange, Call]] = []
        self.types: list[tuple[SourceRange, Type]] = []
        self._signatures = signatures
        self._scopes: list[list[Type]] = []

    def type_of(self, node: Core, caller: Effects, caught: bool, depth: int) -> Type:
        """`caller` collects the effects, and `caught` is true inside the body of a `catch`."""
        try:
            inferred = self._infer(node, caller, caught, limits.deeper(depth, "the program is"))
        except Problem as problem:
            raise problem.at(node.place) from None
        self.types.append((node.place, inferred))
        return inferred

    def _infer(self, node: Core, caller: Effects, caught: bool, depth: int) -> Type:
        unifier = self.unifier
        match node.operator:
            case "constant":
                return self._constant(node.value)
            case "local":
                distance, slot = node.value
                return unifier.instance(self._scopes[-1 - distance][slot])
            case "prelude":
                return unifier.instance(self._signatures[node.value])
            case "lambda":
                parameters: list[Type] = [unifier.variable() for _ in node.names]
                effects = Effects(unifier.level)
                self._scopes.append(parameters)
                result = self.type_of(node.parts[0], effects, False, depth)
                self._leave_scope(node)
                return Arrow(tuple(parameters), None, result, effects)
            case "let":
                self._scopes.append([])
                for value in node.parts[:-1]:
                    unifier.level += 1
                    bound = self.type_of(value, caller, caught, depth)
                    unifier.level -= 1
                    unifier.generalise(bound)
                    self._scopes[-1].append(bound)
                result = self.type_of(node.parts[-1], caller, caught, depth)
                self._leave_scope(node)
                return result
        types = []
        for index, part in enumerate(node.parts):
            is_guarded = node.operator == "catch" and index == 0
            types.append(self.type_of(part, caller, caught or is_guarded, depth))
        if node.operator != "call":
            return self._combined(node, types)
        function = self._applied(node, types)
        call = Call(function.effects, caught)
        unifier.add_call(caller, call)
        if caller is self.top:
            self.top_calls.append((node.place, call))
        return function.result

    def _combined(self, node: Core, types: list[Type]) -> Type:
        match node.operator:
            case "if":
                self._require(BOOL, types[0], node.parts[0])
                self._require(types[1], types[2], node.parts[2])
                return types[1]
            case "catch":
                self._require(types[0], types[1], node.parts[1])
                return types[0]
            case "until":
                for part, actual in zip(node.parts, types, strict=True):
                    self._require(BOOL, actual, part)
                return BOOL
            case "template":
                for part, actual, is_spliced in zip(node.parts, types, node.value, strict=True):
                    if is_spliced and resolved(actual) != DATA:
                        self._require(list_of(self.unifier.variable()), actual, part)
                return DATA
        return types[-1]

    def _applied(self, node: Core, types: list[Type]) -> Arrow:
        function, given = resolved(types[0]), types[1:]
        if isinstance(function, Variable):
            effects = Effects(self.unifier.level)
            used_as = Arrow(tuple(given), None, self.unifier.variable(), effects)
            self.unifier.require(function, used_as)
            return used_as
        if not isinstance(function, Arrow):
            raise Problem(f"expected a function, found {shown(function)[0]}", node.parts[0].place)
        more = len(given) - len(function.parameters)
        if more < 0 or (more and function.rest is None):
            least = "at least " if function.rest else ""
            wanted = counted(len(function.parameters), "argument")
            raise Problem(f"expected {least}{wanted}, found {len(given)}")
        taken = [*function.parameters, *([function.rest] * more if function.rest else ())]
        for part, expected, actual in zip(node.parts[1:], taken, given, strict=True):
            self._require(expected, actual, part)
        return function

    def _require(self, expected: Type, actual: Type, node: Core) -> None:
        try:
            self.unifier.require(expected, actual)
        except Problem as problem:
            raise problem.at(node.place) from None

    def _leave_scope(self, node: Core) -> None:
        bound = zip(node.names, self._scopes.pop(), strict=True)
        self.types += ((name.place, inferred) for name, inferred in bound if name.mark == WRITTEN)

    def _constant(self, value: Value) -> Type:
        if value == ():
            return list_of(self.unifier.variable())
        return _datum_type(value)


def _datum_type(value: Value) -> Named:
    """A quoted list is a `List` if all its items have one type."""
    if not isinstance(value, tuple):
        return _ATOMS.get(type(value), UNIT)
    types = {_datum_type(item) for item in value}
    return list_of(types.pop()) if len(types) == 1 else DATA
