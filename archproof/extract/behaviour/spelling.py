"""How rules and queries spell the names, types, constants and calls of the IR."""

import re
from collections.abc import Iterator

from archproof.languages import ir
from archproof.languages.ir import Expr

_DECIMAL = re.compile(r"(-?(?:\d+(?:\.\d*)?(?:[eE][+-]?\d+)?|\.\d+))[a-zA-Z]{0,2}")
_RADIX = re.compile(r"-?0(?:[xX][0-9a-fA-F]{1,32}|[bB][01]{1,32}|[oO][0-7]{1,32})")
_QUALIFIER = re.compile(
    r"\w+(?:\.|::)(?=\w)|@\w+(?:\([^)]*\))?|\|\s*(?:None|null|undefined)|[\s?\"']"
)


def type_name(written: str) -> str:
    """Returns a type without its namespaces and its nullability: `IStore<Order>`."""
    text = _QUALIFIER.sub("", written.lstrip(":").replace("[]", ""))
    return text.replace("[", "<").replace("]", ">")


def without_casts(node: Expr) -> Expr:
    while isinstance(node, ir.Cast) and not node.text:
        node = node.value
    return node


def literal(node: Expr) -> str | None:
    """Returns a number, `true`, `false`, `null` or the contents of a string."""
    node = without_casts(node)
    if isinstance(node, bool):
        return str(node).lower()
    if isinstance(node, str | int):
        return str(node)
    if not isinstance(node, ir.Number):
        return "null" if isinstance(node, ir.Null) else None
    text = node.text.replace("_", "")
    if _RADIX.fullmatch(text):
        return str(int(text, 0))
    return match[1] if (match := _DECIMAL.fullmatch(text)) else None


def callee_of(call: ir.Call) -> tuple[Expr, str]:
    """Returns the receiver and the name of the function. Either may be missing."""
    callee = without_casts(call.callee)
    if isinstance(callee, ir.Get):
        return without_casts(callee.holder), callee.name
    if isinstance(callee, ir.Index) and isinstance(callee.key, ir.Name):
        return without_casts(callee.holder), f"[{callee.key.identifier}]"
    if isinstance(callee, ir.Index) and (key := literal(callee.key)):
        return without_casts(callee.holder), key
    return (None, callee.identifier) if isinstance(callee, ir.Name) else (callee, "")


def arguments_of(call: ir.Call) -> tuple[Expr, ...]:
    """Returns the named arguments too. A last lambda stays last, as Kotlin writes it."""
    if not call.keywords:
        return call.arguments
    named = [value for keyword, value in call.keywords if keyword != ir.TYPE_ARGUMENTS]
    match call.arguments:
        case [*leading, ir.Function() as trailing] if ir.is_form(trailing.body, "return"):
            return (*leading, *named, trailing)
    return (*call.arguments, *named)


def chain_of(node: Expr) -> tuple[Expr, list[ir.Call]]:
    """Splits `a.b().c()` into `a` and its two calls, in the order in which they run."""
    calls = []
    while isinstance(node, ir.Call):
        calls.append(node)
        node, _ = callee_of(node)
    return node, calls[::-1]


def names_bound_by(pattern: ir.Pattern) -> Iterator[str]:
    if isinstance(pattern, str):
        yield from filter(None, [pattern])
    elif isinstance(pattern, ir.ItemsPattern):
        for item in pattern.patterns:
            yield from names_bound_by(item)
    else:
        for _, inner, _ in pattern.entries:
            yield from names_bound_by(inner)
        yield from names_bound_by(pattern.rest)


def words_in(root: Expr) -> str:
    """Returns the names, keywords and literals of an expression, as text to search."""
    words: list[object] = []
    for node in ir.descendants(root):
        if isinstance(node, ir.Name | ir.Get):
            words.append(ir.last_name(node))
        elif isinstance(node, ir.Call):
            words += (keyword for keyword, _ in node.keywords)
        words += (part for part in ir.parts(node) if isinstance(part, str | int))
    return " ".join(map(str, words))
