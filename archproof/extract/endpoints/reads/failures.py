"""Code that runs only if a request failed, and so sees an error's body.

It often logs that whole body. This is no read of the response that a caller expects, and a change
to the shape of an error counts for every caller anyway.
"""

import re

from archproof.extract.endpoints.reads.located import Unit
from archproof.languages import ir

_SUCCEEDED = ("ok", "is_success", "IsSuccessStatusCode", "isSuccessful")
_STATUS = ("status", "status_code", "StatusCode", "statusCode", "code")
_SUCCESS = re.compile(r"(Status)?(OK|Created|Accepted|NoContent)|2\d\d")
_FAILURE = re.compile(r"(Status)?(BadRequest|Unauthorized|Forbidden|NotFound|Conflict)|[3-5]\d\d")


def is_after_failure(unit: Unit, use: ir.Name) -> bool:
    """Whether the variable holds a response whose status was just found to be an error."""
    inner: ir.Node = use
    for outer in unit.ancestors(use):
        if isinstance(outer, ir.Function):
            return False
        if isinstance(outer, ir.If) and inner is not outer.test:
            arm = outer.then if inner is outer.then else outer.otherwise
            is_failure = _shows_failure(outer.test, use, inner is outer.then, _gives_up(arm))
            if is_failure and not _assigns(arm, use):
                return True
        inner = outer
    return False


def _assigns(arm: ir.Expr, use: ir.Name) -> bool:
    """A retry gives the variable another response."""
    writes = (node for node in ir.walk(arm) if isinstance(node, ir.Let | ir.Assign))
    return any(use.identifier in re.findall(r"\w+", repr(node[1])) for node in writes)


def _gives_up(arm: ir.Expr) -> bool:
    """Whether a branch ends by throwing, or by returning Go's error."""
    last = [*filter(None, arm.statements)][-1:] if isinstance(arm, ir.Block) else [arm]
    match last:
        case [ir.Jump(kind="throw")]:
            return True
        case [ir.Return(value=value)]:
            calls = (node for node in ir.walk(value) if isinstance(node, ir.Call))
            return any(re.search(r"Errorf?$|errors\.New", ir.dotted(call)) for call in calls)
    return False


def _shows_failure(test: ir.Expr, response: ir.Name, holds: bool, gives_up: bool) -> bool:
    """`holds` is the outcome of the test. A status other than 200 may be another success."""
    if not isinstance(test, ir.Operation):
        return not holds and _is_member(test, response, _SUCCEEDED)
    operator, left, right = test.operator, test.left, test.right
    if operator == "not":
        return _shows_failure(left, response, not holds, gives_up)
    if operator in ("and", "or"):
        sides = [_shows_failure(side, response, holds, gives_up) for side in (left, right)]
        return any(sides) if holds == (operator == "and") else all(sides)
    if not _is_member(left, response, _STATUS):
        return False
    code = str(right) if type(right) is int else ir.last_name(right)
    if operator == ("!=" if holds else "=="):
        return gives_up and bool(_SUCCESS.fullmatch(code))
    if holds and (operator, code) in (("<", "200"), (">", "299")):
        return True
    return operator in (("==", ">=", ">") if holds else ("<",)) and bool(_FAILURE.fullmatch(code))


def _is_member(node: ir.Expr, holder: ir.Name, names: tuple[str, ...]) -> bool:
    node = node.callee if isinstance(node, ir.Call) else node
    return isinstance(node, ir.Get) and node.holder == holder and node.name in names
