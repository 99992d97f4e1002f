"""The small language into which every source language is lowered.

A node is a plain tuple whose first item names its form, so that a file's tree can be cached with
`marshal`. A `str`, `int` or `bool` is that literal, and None is a value that we do not model.
Statements are expressions too.

    ("null",)                          ("name", identifier)
    ("get", object, name)              ("index", object, key)
    ("call", callee, arguments, ((keyword, value), ...), line)       constructors too
    ("text", parts)                    ("op", operator, left, right)
    ("list", items)                    ("map", ((key, value), ...))  a key of None spreads
    ("spread", value)                  ("with", object, ((field, value), ...))
    ("as", value, type)                ("import", module, name)      "" for the module itself
    ("block", statements)              ("any", children)             run, but of no known value
    ("if", test, then, otherwise)      ("return", value)
    ("for", pattern, items, body)      ("while", test, body)
    ("let", pattern, value, type)      ("set", target, value)
    ("const", name, value, type)       as "let", but evaluated at its first use
    ("use", module)                    brings in, or passes on, all of a module's names
    ("impl", type, bases, members)     adds methods to a type that is declared elsewhere
    ("mod", name, statements)          a module inside a file
    Function, Class, Field             below

A pattern is a name, ("fields", ((key, pattern, default), ...), rest) or ("items", patterns).
A type is the expression that names it.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from archproof.model.budget import spend

Expr = Any
NULL: Expr = ("null",)
THIS: Expr = ("name", "this")
RECEIVER = "this@"  # what a Kotlin extension function or a builder's lambda is called on
TYPE_ARGUMENTS = "<>"  # the keyword under which a call has its type arguments
ASIDE = "aside"  # a class's code that nothing calls by name, such as a setter or a static block
MEMBER_FORMS = ("func", "field", "class")
_PARTS = {
    **dict.fromkeys(("get", "spread", "return", "as"), slice(1, 2)),
    **dict.fromkeys(("index", "if", "while", "set"), slice(1, None)),
    **dict.fromkeys(("op", "for"), slice(2, None)),
    **dict.fromkeys(("let", "const", "field"), slice(2, 3)),
}


class Parameter(NamedTuple):
    pattern: Expr
    type: Expr = None
    default: Expr = None
    annotations: tuple[Expr, ...] = ()
    kind: str = ""  # or "self", "rest", "keywords", or "field" if it also declares one


class Function(NamedTuple):
    form: str  # "func"
    name: str
    parameters: tuple[Expr, ...]
    body: Expr  # None if it is abstract
    line: int
    annotations: tuple[Expr, ...] = ()
    returns: Expr = None
    traits: tuple[str, ...] = ()  # "static", "getter", "constructor", "private", ASIDE


class Class(NamedTuple):
    form: str  # "class"
    name: str
    bases: tuple[Expr, ...]
    members: tuple[Expr, ...]
    line: int
    annotations: tuple[Expr, ...] = ()
    traits: tuple[str, ...] = ()  # "interface", "abstract", "object"


class Field(NamedTuple):
    form: str  # "field"
    name: str
    value: Expr
    type: Expr
    line: int
    annotations: tuple[Expr, ...] = ()
    traits: tuple[str, ...] = ()


def is_form(node: Expr, *forms: str) -> bool:
    return type(node) is tuple and bool(node) and node[0] in forms


def last_name(node: Expr) -> str:
    """`c` for `c`, `a.b.c` and `a.b.c(1)`."""
    if is_form(node, "call", "as"):
        return last_name(node[1])
    return str(node[-1]) if is_form(node, "name", "get") else ""


def dotted(node: Expr) -> str:
    if is_form(node, "get"):
        return f"{dotted(node[1])}.{node[2]}"
    return dotted(node[1]) if is_form(node, "call") else last_name(node)


def path_of(names: list[str]) -> Expr:
    node: Expr = ("name", names[0])
    for name in names[1:]:
        node = ("get", node, name)
    return node


def parts(node: Expr) -> Sequence[Expr]:
    """The expressions directly inside a node, literals too. Types and defaults are left out."""
    form = node[0]
    if form in ("text", "list", "block", "any"):
        return tuple(node[1])
    if form == "call":
        return (node[1], *node[2], *(value for _, value in node[3]))
    if form == "map":
        return [each for entry in node[1] for each in entry]
    if form == "with":
        return (node[1], *(value for _, value in node[2]))
    if form in ("func", "class"):
        return (*node[5], *(node[3] if form == "class" else [node[3]]))
    if form in ("impl", "mod"):
        return tuple(node[-1])
    return tuple(node[_PARTS.get(form, slice(0))])


def walk(*roots: Expr) -> Iterator[Expr]:
    """Every node of these trees but the literals, in source order."""
    pending = list(reversed(roots))
    while pending:
        each = pending.pop()
        if type(each) is tuple:
            spend()
            yield each
            pending += reversed(parts(each))
