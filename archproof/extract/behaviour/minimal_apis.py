"""ASP.NET's minimal APIs: `app.MapDelete(route, handler)`, and what is chained to it."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from tree_sitter import Node

from archproof.languages.nodes import child, children_of, descendants, field
from archproof.languages.syntax import text_of

VERBS = ("get", "post", "put", "patch", "delete")
_BY_CALLEE = {f"Map{verb.title()}": verb for verb in VERBS}
_LAMBDAS = ("lambda_expression", "anonymous_method_expression")
_FUNCTIONS = ("method_declaration", "local_function_statement")
_TYPES = ("class_declaration", "record_declaration", "struct_declaration")


class Endpoint(NamedTuple):
    call: Node
    verbs: list[str]
    route: str  # its literal parts, after those of its groups
    handlers: list[Node]  # a lambda, or the methods that it may name; none if they are elsewhere
    conventions: list[Node]  # calls such as `RequireAuthorization`, on it and on its groups


def endpoints_in(root: Node) -> Iterator[Endpoint]:
    nodes = list(descendants(root))
    functions = [node for node in nodes if node.type in _FUNCTIONS]
    variables = _Variables(nodes)
    for call in nodes:
        if call.type == "invocation_expression" and (verbs := _verbs(call)):
            before = list(variables.calls_before(call))
            route = "/".join(
                _route(node).strip("/")
                for node in (*reversed(before), call)
                if node == call or callee_of(node) == "MapGroup"
            )
            conventions = [*before, *variables.calls_after(call)]
            handlers = _handlers(call, functions)
            yield Endpoint(call, verbs, "/" + route.strip("/"), handlers, conventions)


def callee_of(call: Node) -> str:
    function = field(call, "function")
    return text_of(field(function, "name") or function)


def arguments_of(call: Node) -> list[Node]:
    return [children_of(node)[-1] for node in children_of(field(call, "arguments")) if child(node)]


def type_around(node: Node) -> str:
    above = node.parent
    while above and above.type not in _TYPES:
        above = above.parent
    return text_of(field(above, "name")) or "Program"


def _verbs(call: Node) -> list[str]:
    callee, arguments = callee_of(call), arguments_of(call)
    if callee in _BY_CALLEE and arguments:
        return [_BY_CALLEE[callee]]
    if callee == "MapMethods" and len(arguments) == 3:
        words = re.findall(r"\w+", text_of(arguments[1]).lower())
        return [verb for verb in VERBS if verb in words] or list(VERBS)
    return list(VERBS) if callee == "Map" and _route(call).startswith("/") else []


def _route(call: Node) -> str:
    literals = (
        argument for argument in arguments_of(call) if argument.type.endswith("string_literal")
    )
    return text_of(next(literals, None)).strip('@"')


def _handlers(call: Node, functions: list[Node]) -> list[Node]:
    """Some wrappers take the handler before the route."""
    given = [argument for argument in arguments_of(call) if "string" not in argument.type][-1:]
    if not given or given[0].type in _LAMBDAS:
        return given
    holder, _, name = text_of(given[0]).removeprefix("this.").rpartition(".")
    holder = holder.rpartition(".")[2] or type_around(call)
    named = (function for function in functions if text_of(field(function, "name")) == name)
    return [node for node in named if type_around(node) == holder]


class _Variables:
    """Follows a route builder through the local variables of one file."""

    def __init__(self, nodes: list[Node]) -> None:
        self._declarators = [node for node in nodes if node.type == "variable_declarator"]
        written = (field(node, "left") for node in nodes if node.type == "assignment_expression")
        self._set_again = set(map(text_of, written))
        self._calls_on = cache(lambda variable: list(_calls_on(variable)))
        self._block_of = cache(_block_of)

    def calls_before(self, call: Node) -> Iterator[Node]:
        """The calls that made its receiver, nearest first."""
        node: Node | None = call
        while node := field(field(node, "function"), "expression"):
            if node.type == "identifier" and (variable := self._declarator(node)):
                yield from self._calls_on(variable)
                node = children_of(variable)[-1]
            if node.type == "invocation_expression":
                yield node

    def calls_after(self, call: Node) -> list[Node]:
        chain = list(_chained_to(call))
        holder = [call, *chain][-1].parent
        is_kept = holder is not None and holder.type == "variable_declarator"
        return chain + (self._calls_on(holder) if is_kept else [])

    def _declarator(self, name: Node) -> Node | None:
        text, at = text_of(name), name.start_byte
        for declarator in () if text in self._set_again else reversed(self._declarators):
            if (
                text_of(child(declarator)) == text
                and declarator.end_byte < at < self._block_of(declarator).end_byte
            ):
                return declarator
        return None


def _block_of(variable: Node) -> Node:
    """For a field, that is its own declaration: another method may set it up."""
    block = variable
    while block.parent and block.type not in ("block", "compilation_unit", "field_declaration"):
        block = block.parent
    return block


def _chained_to(node: Node) -> Iterator[Node]:
    while (member := node.parent) and field(member, "expression") == node:
        if not member.parent or field(member.parent, "function") != member:
            return
        yield (node := member.parent)


def _calls_on(variable: Node) -> Iterator[Node]:
    """As in `group.RequireAuthorization(…);`, which counts only if it always runs."""
    name = text_of(child(variable))
    sets_up = re.compile(rf"{re.escape(name)}\s*\.(?!\s*Map)")  # saves a walk of most statements
    for statement in children_of(_block_of(variable)):
        for node in descendants(statement) if sets_up.search(text_of(statement)) else ():
            if node.type != "identifier" or text_of(node) != name:
                continue
            always_runs = node.start_byte == statement.start_byte
            for call in _chained_to(node):
                if callee_of(call).startswith("Map"):  # the rest is about another endpoint
                    break
                if always_runs or callee_of(call) == "AllowAnonymous":
                    yield call
