"""ASP.NET's minimal APIs: `app.MapDelete(route, handler)`, and what is chained to it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from archproof.extract.aspnet import VERB_BY_CALL
from archproof.extract.behaviour.spelling import arguments_of, chain_of, words_in
from archproof.languages import ir
from archproof.languages.ir import Expr

VERBS = [verb.lower() for verb in VERB_BY_CALL.values()]
ALLOW_ANONYMOUS = "AllowAnonymous"
Calls = Mapping[str, Sequence[ir.Call]]  # by the name of a variable


class Endpoint(NamedTuple):
    call: ir.Call
    holder: str  # the type in which it is mapped
    verbs: list[str]
    route: str  # its literal parts, after those of its groups
    conventions: list[ir.Call]  # calls such as `RequireAuthorization`, on it and on its groups
    handlers: list[ir.Function]  # a lambda, or the methods it may name; none if they are elsewhere


def endpoints_in(statements: tuple[Expr, ...]) -> Iterator[Endpoint]:
    return _File(statements).endpoints(ir.Block("block", statements), "Program", {})


def verbs_among(node: Expr) -> list[str]:
    """Reads `"DELETE"`, `HttpMethods.Delete` and lists of them."""
    words = re.findall(r"\w+", words_in(ir.List("list", (node,))).lower())
    return [verb for verb in VERBS if verb in words]


class _File:
    """Follows a route builder through the local variables of one file."""

    def __init__(self, statements: tuple[Expr, ...]) -> None:
        self._reassigned: set[str] = set()
        self._functions: dict[tuple[str, str], list[ir.Function]] = defaultdict(list)
        pending = [(node, "Program") for node in reversed(statements)]
        while pending:
            node, holder = pending.pop()
            if isinstance(node, ir.Assign) and isinstance(node.target, ir.Name):
                self._reassigned.add(node.target.identifier)
            elif isinstance(node, ir.Function) and is_method(node):
                self._functions[holder, node.name].append(node)
            if isinstance(node, tuple):
                holder = node.name if isinstance(node, ir.Class) else holder
                pending += ((part, holder) for part in reversed(ir.parts(node)))

    def endpoints(self, node: Expr, holder: str, builders: Calls) -> Iterator[Endpoint]:
        """`builders` has the calls that made each variable in scope, and those that set it up."""
        if isinstance(node, ir.Call):
            yield from self._in_chain(node, holder, builders, ())
        elif isinstance(node, ir.Block):
            yield from self._in_block(node, holder, dict(builders))
        elif isinstance(node, tuple):
            holder = node.name if isinstance(node, ir.Class) else holder
            for part in ir.parts(node):
                yield from self.endpoints(part, holder, builders)

    def _in_block(
        self, block: ir.Block, holder: str, builders: dict[str, Sequence[ir.Call]]
    ) -> Iterator[Endpoint]:
        set_ups = _set_ups(block)
        for statement in block.statements:
            if not isinstance(statement, ir.Let) or not isinstance(name := statement.pattern, str):
                yield from self.endpoints(statement, holder, builders)
                continue
            yield from self._in_chain(statement.value, holder, builders, set_ups[name])
            start, calls = chain_of(statement.value)
            made = [*_calls_on(start, builders), *calls, *set_ups[name]]
            builders[name] = () if name in self._reassigned else made

    def _in_chain(
        self, chain: Expr, holder: str, builders: Calls, later: Sequence[ir.Call]
    ) -> Iterator[Endpoint]:
        start, calls = chain_of(chain)
        yield from self.endpoints(start, holder, builders)
        for position, call in enumerate(calls):
            if verbs := _verbs(call):
                before = [*_calls_on(start, builders), *calls[:position]]
                groups = [group for group in before if ir.last_name(group) == "MapGroup"]
                route = "/".join(_route(part).strip("/") for part in (*groups, call)).strip("/")
                conventions = [*reversed(before), *calls[position + 1 :], *later]
                handlers = self._handlers(call, holder)
                yield Endpoint(call, holder, verbs, f"/{route}", conventions, handlers)
            for argument in arguments_of(call):
                yield from self.endpoints(argument, holder, builders)

    def _handlers(self, call: ir.Call, holder: str) -> list[ir.Function]:
        """Some wrappers take the handler before the route."""
        given = [node for node in arguments_of(call) if not isinstance(node, str | ir.Text)]
        match given[-1:]:
            case [ir.Function() as handler]:
                return [handler]
            case [ir.Name(identifier=name) | ir.Get(holder=ir.THIS, name=name)]:
                return self._functions[holder, name]
            case [ir.Get(holder=ir.Name() | ir.Get() as owner, name=name)]:
                return self._functions[ir.last_name(owner), name]
        return []


def is_method(function: ir.Function) -> bool:
    """Tells a method or a local function from a lambda, a constructor or an accessor."""
    return bool(function.name) and {"constructor", "getter", ir.ASIDE}.isdisjoint(function.traits)


def _calls_on(start: Expr, builders: Calls) -> Sequence[ir.Call]:
    return builders.get(start.identifier, ()) if isinstance(start, ir.Name) else ()


def _set_ups(block: ir.Block) -> Calls:
    """Finds calls such as `group.RequireAuthorization(…);`, which count only if they always run.

    `AllowAnonymous` counts wherever it stands, since it can only let more callers in.
    """
    set_ups: dict[str, list[ir.Call]] = defaultdict(list)
    if not any(isinstance(statement, ir.Let) for statement in block.statements):
        return set_ups
    for statement in block.statements:
        nested = (
            node for node in ir.descendants(statement) if ir.last_name(node) == ALLOW_ANONYMOUS
        )
        for chain in (statement, *nested):
            start, calls = chain_of(chain)
            # What follows a `Map…` is about that endpoint or group.
            own = takewhile(lambda call: not ir.last_name(call).startswith("Map"), calls)
            if isinstance(start, ir.Name):
                counted = (
                    call
                    for call in own
                    if chain is statement or ir.last_name(call) == ALLOW_ANONYMOUS
                )
                set_ups[start.identifier] += counted
    return set_ups


def _verbs(call: ir.Call) -> list[str]:
    name, arguments = ir.last_name(call), arguments_of(call)
    if name in VERB_BY_CALL and arguments:
        return [VERB_BY_CALL[name].lower()]
    if name == "MapMethods" and len(arguments) == 3:
        return verbs_among(arguments[1]) or VERBS
    return VERBS if name == "Map" and _route(call).startswith("/") else []


def _route(call: ir.Call) -> str:
    return next((argument for argument in arguments_of(call) if isinstance(argument, str)), "")
