"""C# methods, with the roles that they check."""

import re
from collections.abc import Iterator
from typing import Literal

from tree_sitter import Node

from archproof.ingest.behaviour.lowering import type_name
from archproof.ingest.nodes import child, children_of, field
from archproof.ingest.syntax import line_of, text_of
from archproof.model.behaviour import Method

_VERBS = {f"Http{verb}": verb.lower() for verb in ("Get", "Post", "Put", "Patch", "Delete")}
_REFUSAL = re.compile(r"\b(?:Forbid|Unauthorized|Challenge|throw|Status403Forbidden|403)\b")


def methods_in(root: Node) -> Iterator[Method]:
    for node in _below(root, stop="method_declaration"):
        is_private = any(text_of(each) == "private" for each in children_of(node, "modifier"))
        if node.type == "method_declaration" and field(node, "body") and not is_private:
            yield _method(node)


def _method(node: Node) -> Method:
    holder = node.parent and node.parent.parent
    own = _attributes(node)
    attributes = [*own, *_attributes(holder)]
    demands = [
        _roles(children_of(argument)[-1])
        for name, attribute in attributes
        for argument in children_of(child(attribute, "attribute_argument_list"))
        if name == "Authorize" and re.match(r"Roles\s*[=:]", text_of(argument))
    ]
    inside = [
        each for part in children_of(node) if part.type != "attribute_list" for each in _below(part)
    ]
    tested: list[str] = []
    refused: list[str] = []
    for each in inside:
        if each.type == "invocation_expression" and text_of(field(each, "function")).endswith(
            "IsInRole"
        ):
            roles, refusal = _roles(field(each, "arguments")), _refusal(each)
            tested += roles if refusal is None else ()
            refused += roles if refusal == "always" else ()
    names = {text_of(each) for each in inside if each.type == "identifier"}
    return Method(
        ".".join(text_of(each and field(each, "name")) for each in (holder, node)),
        line_of(field(node, "name") or node),
        [verb for name, attribute in own for verb in _verbs(name, attribute)],
        sorted(name for name in names if name[:1].isupper()),
        [] if any(name == "AllowAnonymous" for name, _ in attributes) else demands,
        tested,
        refused,
    )


def _verbs(name: str, attribute: Node) -> list[str]:
    if name == "AcceptVerbs":
        words = re.findall(r"\w+", text_of(attribute).lower())
        return [verb for verb in _VERBS.values() if verb in words]
    return [_VERBS[name]] if name in _VERBS else []


def _attributes(node: Node | None) -> list[tuple[str, Node]]:
    found = (
        a for each in children_of(node, "attribute_list") for a in children_of(each, "attribute")
    )
    return [(type_name(field(each, "name")).removesuffix("Attribute"), each) for each in found]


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


def _below(root: Node, stop: str = "") -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending += () if node.type == stop else node.named_children[::-1]
