"""C# methods and endpoints, with the roles that they check."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import TypeGuard

from archproof.extract.aspnet import VERB_BY_ATTRIBUTE
from archproof.extract.behaviour.minimal_apis import (
    ALLOW_ANONYMOUS,
    VERBS,
    Endpoint,
    is_method,
    verbs_among,
)
from archproof.extract.behaviour.spelling import arguments_of, callee_of, words_in
from archproof.languages import ir
from archproof.languages.ir import Expr
from archproof.model.behaviour import Method

_REFUSAL = re.compile(r"\b(?:Forbid|Unauthorized|Challenge|Status403Forbidden|403)\b")
Names = Sequence[tuple[int, str]]  # the capitalised identifiers of a file, each after its offset


def methods_in(
    statements: Sequence[Expr], endpoints: Sequence[Endpoint], names: Names
) -> Iterator[Method]:
    """A method that handles an endpoint of its own file is judged as that endpoint."""
    handlers = {handler.span for endpoint in endpoints for handler in endpoint.handlers}
    methods = [
        (holder, member)
        for holder in ir.descendants(*statements)
        if isinstance(holder, ir.Class)
        for member in holder.members
        if isinstance(member, ir.Function) and is_method(member) and member.body is not None
    ]
    for holder, function in sorted(methods, key=lambda pair: pair[1].span):
        if "private" not in function.traits and function.span not in handlers:
            method = _method(function, holder.annotations, names)
            yield method._replace(name=f"{holder.name}.{function.name}")
    for endpoint in endpoints:
        yield from (_mapped(endpoint, handler, names) for handler in endpoint.handlers)


def _mapped(endpoint: Endpoint, handler: ir.Function, names: Names) -> Method:
    # A class's attributes reach its actions, but not the handler of a minimal API.
    method, call = _method(handler, endpoint.conventions, names), endpoint.call
    namings = (given for given in endpoint.conventions if ir.last_name(given) == "WithName")
    name = handler.name or "".join(next((_roles(*arguments_of(given)) for given in namings), ()))
    name = name or f"{ir.last_name(call)}({endpoint.route.replace('.', '')})"
    # `/api/invoices/{id}` is named for an Invoice, as `DeleteInvoice` is.
    segments = [segment for segment in endpoint.route.split("/") if "{" not in segment]
    resource = "".join(word[:1].upper() + word[1:] for word in re.split(r"[-_]", segments[-1]))
    return method._replace(
        name=f"{endpoint.holder}.{name}",
        line=call.line,
        verbs=endpoint.verbs,
        mentions=sorted({*method.mentions, resource}),
    )


def _method(function: ir.Function, around: Sequence[Expr], names: Names) -> Method:
    """`around` holds the attributes of its class, or the conventions of its endpoint."""
    own = [mark for mark in function.annotations if isinstance(mark, ir.Call)]
    marks = [*own, *(mark for mark in around if isinstance(mark, ir.Call))]
    is_open = ALLOW_ANONYMOUS in map(ir.last_name, marks)
    refusals = dict(_refusals(function.body))
    tests = list(filter(_is_role_test, ir.descendants(function.body)))
    first, last = (bisect_left(names, (offset, "")) for offset in function.span)
    return Method(
        name=function.name,
        line=function.line,
        verbs=[verb for mark in own for verb in _verbs(mark)],
        mentions=sorted({name for _, name in names[first:last]}),
        demands=[] if is_open else [roles for mark in marks for roles in _demands(mark)],
        tested=[
            r for test in tests if id(test) not in refusals for r in _roles(*arguments_of(test))
        ],
        refused=[
            r for test in tests if refusals.get(id(test)) for r in _roles(*arguments_of(test))
        ],
    )


def _demands(mark: ir.Call) -> Iterator[list[str]]:
    """Reads `[Authorize]`, and `RequireAuthorization` with `RequireRole(…)` or an attribute."""
    name = ir.last_name(mark)
    if name == "Authorize":
        yield from (_roles(value) for keyword, value in mark.keywords if keyword == "Roles")
    for node in ir.descendants(*arguments_of(mark)) if name == "RequireAuthorization" else ():
        if isinstance(node, ir.Call) and ir.last_name(node) == "RequireRole":
            yield _roles(*arguments_of(node))
        elif isinstance(node, ir.With):
            yield from (_roles(value) for field, value in node.fields if field == "Roles")


def _verbs(attribute: ir.Call) -> list[str]:
    if ir.last_name(attribute) == "AcceptVerbs":
        return verbs_among(attribute)
    verb = VERB_BY_ATTRIBUTE.get(ir.last_name(attribute), "").lower()
    return [verb] if verb in VERBS else []


def _roles(*nodes: Expr) -> list[str]:
    """Reads "A,B", "Role.A", "Role__A", `Roles.A` and `nameof(Role.A)` alike."""
    texts: list[str] = []
    for node in nodes:
        if isinstance(node, ir.Call) and ir.last_name(node) == "ToString":
            texts += _roles(callee_of(node)[0])
        elif isinstance(node, ir.Name | ir.Get | ir.Call):
            texts.append(ir.last_name(node))
        elif isinstance(node, tuple):
            texts += _roles(*ir.parts(node))
        elif isinstance(node, str):
            texts += (re.sub(r"[^\w. -]", "", part).strip() for part in re.split(r"[,+]", node))
    return [role for text in texts if (role := re.split(r"\.|__", text)[-1])]


def _is_role_test(node: Expr) -> TypeGuard[ir.Call]:
    return isinstance(node, ir.Call) and ir.last_name(node).endswith("IsInRole")


def _refusals(body: Expr) -> Iterator[tuple[int, bool]]:
    """Finds the tests that turn a role away, as in `if (User.IsInRole("Guest")) return Forbid();`.

    Each is given by its `id`, and with whether the role alone is enough to be refused.
    """
    for node in ir.descendants(body):
        if isinstance(node, ir.If) and _refuses(node.then):
            yield from _tests_that_lead_in(node.test, is_negated=False, is_enough=True)


def _refuses(branch: Expr) -> bool:
    last = branch.statements[-1] if isinstance(branch, ir.Block) and branch.statements else branch
    if isinstance(last, ir.Return):
        throws = any(isinstance(node, ir.Jump) for node in ir.descendants(last))
        return throws or _REFUSAL.search(words_in(last)) is not None
    return isinstance(last, ir.Jump) and last.kind == "throw"


def _tests_that_lead_in(
    test: Expr, is_negated: bool, is_enough: bool
) -> Iterator[tuple[int, bool]]:
    if _is_role_test(test) and not is_negated:
        yield id(test), is_enough
    elif isinstance(test, ir.Operation):
        is_enough &= test.operator not in (("or", "|") if is_negated else ("and", "&"))
        opposite = {"==": False, "!=": True}.get(test.operator)
        is_negated ^= test.operator == "not" or (opposite is not None and test.right is opposite)
        for operand in (test.left, test.right):
            yield from _tests_that_lead_in(operand, is_negated, is_enough)
