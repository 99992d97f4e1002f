"""C# methods and endpoints, with the roles that they check."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from tree_sitter import Node

from archproof.extract.behaviour.lowering import type_name
from archproof.extract.behaviour.minimal_apis import (
    VERBS,
    Endpoint,
    arguments_of,
    callee_of,
    type_around,
)
from archproof.languages.nodes import child, children_of, descendants, field
from archproof.languages.syntax import line_of, text_of
from archproof.model.behaviour import Method

_VERBS = {f"Http{verb.title()}": verb for verb in VERBS}
_ROLES = re.compile(r"Roles\s*[=:]")
_REFUSAL = re.compile(r"\b(?:Forbid|Unauthorized|Challenge|throw|Status403Forbidden|403)\b")


def methods_in(root: Node, endpoints: Sequence[Endpoint]) -> Iterator[Method]:
    """A method that handles an endpoint of its own file is judged as that endpoint."""
    handlers = {handler for each in endpoints for handler in each.handlers}
    for node in descendants(root):
        is_method = node.type == "method_declaration" and field(node, "body")
        is_private = is_method and "private" in map(text_of, children_of(node, "modifier"))
        if is_method and not is_private and node not in handlers:
            yield _method(node)
    for endpoint in endpoints:
        yield from (_mapped(endpoint, handler) for handler in endpoint.handlers)


def _mapped(endpoint: Endpoint, handler: Node) -> Method:
    method, call = _method(handler, endpoint), endpoint.call
    names = (c for c in endpoint.conventions if callee_of(c) == "WithName")
    name = text_of(field(handler, "name")) or "".join(_roles(field(next(names, None), "arguments")))
    name = name or f"{callee_of(call)}({endpoint.route.replace('.', '')})"
    # `/api/invoices/{id}` is named for an Invoice, as `DeleteInvoice` is.
    segments = [each for each in endpoint.route.split("/") if "{" not in each]
    resource = "".join(each[:1].upper() + each[1:] for each in re.split(r"[-_]", segments[-1]))
    return method._replace(
        name=f"{type_around(call)}.{name}",
        line=line_of(field(field(call, "function"), "name") or call),
        verbs=endpoint.verbs,
        mentions=sorted({*method.mentions, resource}),
    )


def _method(node: Node, endpoint: Endpoint | None = None) -> Method:
    holder, conventions = (
        node.parent and node.parent.parent,
        endpoint.conventions if endpoint else (),
    )
    own = _attributes(node)
    # A class's attributes reach its actions, but not the handler of a minimal API.
    attributes = own if endpoint else [*own, *_attributes(holder)]
    demands = [
        _roles(children_of(argument)[-1])
        for name, attribute in attributes
        for argument in children_of(child(attribute, "attribute_argument_list"))
        if name == "Authorize" and _ROLES.match(text_of(argument))
    ]
    demands += [roles for call in conventions for roles in _required_by(call)]
    is_open = "AllowAnonymous" in (*(name for name, _ in attributes), *map(callee_of, conventions))
    parts = (part for part in children_of(node) if part.type != "attribute_list")
    inside = [each for part in parts for each in descendants(part)]
    tested: list[str] = []
    refused: list[str] = []
    for each in inside:
        if each.type == "invocation_expression" and callee_of(each).endswith("IsInRole"):
            roles, refusal = _roles(field(each, "arguments")), _refusal(each)
            tested += roles if refusal is None else ()
            refused += roles if refusal == "always" else ()
    names = {text_of(each) for each in inside if each.type == "identifier"}
    return Method(
        ".".join(text_of(field(each, "name")) for each in (holder, node)),
        line_of(field(node, "name") or node),
        [verb for name, attribute in own for verb in _verbs(name, attribute)],
        sorted(name for name in names if name[:1].isupper()),
        [] if is_open else demands,
        tested,
        refused,
    )


def _required_by(call: Node) -> Iterator[list[str]]:
    """`RequireAuthorization` with `p => p.RequireRole(…)`, or with an `AuthorizeAttribute`."""
    given = arguments_of(call) if callee_of(call) == "RequireAuthorization" else []
    for node in (part for argument in given for part in descendants(argument)):
        if node.type == "invocation_expression" and callee_of(node) == "RequireRole":
            yield _roles(field(node, "arguments"))
        elif node.type == "assignment_expression" and _ROLES.match(text_of(node)):
            yield _roles(field(node, "right"))


def _verbs(name: str, attribute: Node) -> list[str]:
    if name == "AcceptVerbs":
        words = re.findall(r"\w+", text_of(attribute).lower())
        return [verb for verb in VERBS if verb in words]
    return [_VERBS[name]] if name in _VERBS else []


def _attributes(node: Node | None) -> list[tuple[str, Node]]:
    nodes = (
        a for part in children_of(node, "attribute_list") for a in children_of(part, "attribute")
    )
    return [(type_name(field(part, "name")).removesuffix("Attribute"), part) for part in nodes]


def _roles(node: Node | None) -> list[str]:
    """From "A,B", "Role.A", "Role__A", `Roles.A` and `nameof(Role.A)` alike."""
    text = re.sub(r"\bnameof\b|\.ToString\(\)", "", text_of(node))
    names = (re.sub(r"[^\w. -]", "", each).strip() for each in re.split(r"[,+]", text))
    return [re.split(r"\.|__", name)[-1] for name in names if name]


def _refusal(call: Node) -> Literal["always", "sometimes"] | None:
    """Whether the role is turned away, as in `if (User.IsInRole("Guest")) return Forbid();`."""
    node, is_negated, is_enough = call, False, True
    while (above := node.parent) and above.type != "if_statement":
        operator = text_of(field(above, "operator"))
        is_denial = operator == "==" and text_of(field(above, "right")) == "false"
        if above.type == "prefix_unary_expression" or is_denial:
            is_negated = not is_negated
        elif above.type not in ("parenthesized_expression", "binary_expression"):
            return None
        is_enough &= operator != ("||" if is_negated else "&&")
        node = above
    if above is None or is_negated:
        return None
    body = field(above, "consequence")
    statements = children_of(body) if body and body.type == "block" else [body]
    last = statements[-1] if statements else None
    is_exit = last is not None and last.type in ("return_statement", "throw_statement")
    if not (is_exit and _REFUSAL.search(text_of(last))):
        return None
    return "always" if is_enough else "sometimes"
