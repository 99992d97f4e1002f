"""One shape for all code that chooses a way, and Kotlin's lambdas that run on the spot."""

from collections.abc import Sequence
from typing import NamedTuple

from archproof.extract.behaviour.conditions import CASE
from archproof.extract.behaviour.dialects import Dialect
from archproof.extract.behaviour.spelling import arguments_of, callee_of, literal
from archproof.languages import ir
from archproof.languages.ir import Expr

# These give their lambda the receiver, under this name.
_SCOPE_FUNCTIONS = {"apply": "this", "run": "this", "with": "this", "let": "it", "also": "it"}
_RUN_ON_THE_SPOT = (*_SCOPE_FUNCTIONS, "synchronized", "withLock", "use", "runCatching", "forEach")


class Arm(NamedTuple):
    tests: Sequence[Expr]  # it is taken if one of them holds. The default arm has none
    body: Expr


class Choice(NamedTuple):
    arms: Sequence[Arm]
    subject: Expr = None  # is evaluated first
    catches_break: bool = False
    falls_through: bool = False


def choice_of(node: Expr, dialect: Dialect) -> Choice | None:
    """Reads an `if`, a conditional expression, a switch or a `??`."""
    if isinstance(node, ir.Switch):
        arms = [Arm(_tests(node.subject, case, dialect), case.body) for case in node.cases]
        return Choice(arms, node.subject, node.catches_break, node.falls_through)
    if isinstance(node, ir.Operation) and node.tests_null:
        return either(node.left, node.right)
    arms = []
    while isinstance(node, ir.If):
        arms.append(Arm([node.test], node.then))
        node = node.otherwise
    if not arms:
        return None
    return Choice(arms if node is None else [*arms, Arm((), node)])


def either(first: Expr, second: Expr) -> Choice:
    return Choice([Arm([None], first), Arm((), second)])


def _tests(subject: Expr, case: ir.Case, dialect: Dialect) -> list[Expr]:
    tests: list[Expr] = []
    for label in case.labels:
        value = label.identifier if dialect.has_bare_labels and type(label) is ir.Name else label
        tests.append(ir.Operation("op", CASE, subject, value))
    return tests if case.test is None else [*tests, case.test]


def inlined(call: ir.Call) -> ir.Effects | None:
    """Puts the body of a lambda in the place of its call, so that it keeps the guards around it."""
    receiver, callee = callee_of(call)
    if callee not in _RUN_ON_THE_SPOT or not call.arguments:
        return None
    function = call.arguments[-1]
    if not isinstance(function, ir.Function) or not isinstance(function.body, ir.Return):
        return None
    bare, body = call._replace(arguments=call.arguments[:-1]), function.body.value
    name = _SCOPE_FUNCTIONS.get(callee)
    variable = function.parameters[0].pattern if function.parameters and name != "this" else "this"
    if callee == "forEach":
        return ir.Effects("any", (bare, ir.For("for", variable, None, body)))
    # A switch, since `return@let` leaves the lambda as `break` leaves a case.
    case = ir.Case("case", (), ir.Effects("any", ()) if call.is_optional else None, body)
    run: Expr = ir.Switch("switch", None, (case,), catches_break=True)
    if callee == "runCatching":
        run = ir.Try("try", (run,), (None,))
    receiver = next(iter(arguments_of(bare)), None) if callee == "with" else receiver
    if name is None or receiver is None:
        return ir.Effects("any", (bare, run))
    alias = ir.Let("let", variable, receiver if _is_named(receiver) else None, None)
    return ir.Effects("any", (bare, alias, run, alias._replace(value=None)))


def _is_named(node: Expr) -> bool:
    while isinstance(node, ir.Get | ir.Index):
        if isinstance(node, ir.Index) and not (literal(node.key) or ir.is_form(node.key, "name")):
            return False
        node = node.holder
    return isinstance(node, ir.Name)
