"""The names that one file binds and the calls that it makes, whatever order they run in."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from archproof.languages import ir
from archproof.languages.ir import Expr

_INSTANCES = ("this", "self", "cls")


class Binding(NamedTuple):
    """One place that gives a name a value or a type."""

    value: Expr
    type: Expr
    scope: "Scope"  # where the names in both are looked up


class Scope:
    """A file, a module in it, a class or a function. A block shares the scope around it."""

    def __init__(self, file: "File", parent: "Scope | None" = None, node: Expr = None) -> None:
        self.file, self.parent, self.node = file, parent, node
        # `a.b = c` binds the dotted name "a.b".
        self.bindings: dict[str, list[Binding]] = defaultdict(list)
        self.returns: list[Expr] = []
        self.wildcards: list[str] = []  # the modules whose names it brings in, or passes on

    @property
    def is_type(self) -> bool:
        return ir.is_form(self.node, "class", "impl")

    @property
    def enclosing_type(self) -> "Scope | None":
        scope: Scope | None = self
        while scope and not scope.is_type:
            scope = scope.parent
        return scope

    def bind(self, pattern: Expr, value: Expr, declared: Expr, within: "Scope") -> None:
        if type(pattern) is str:
            self.bindings[pattern].append(Binding(value, declared, within))
        elif ir.is_form(pattern, "fields"):
            whole = ("as", value, declared)
            for key, inner, _ in pattern[1]:
                self.bind(inner, ("get", whole, key), None, within)
        elif ir.is_form(pattern, "items"):
            for position, inner in enumerate(pattern[1]):
                self.bind(inner, ("index", value, position), None, within)


class File:
    def __init__(self, path: str, tree: tuple[Expr, ...]) -> None:
        self.path = path
        self.top = Scope(self)
        self.calls: list[tuple[Expr, Scope]] = []
        self.scopes: dict[int, Scope] = {}  # by the `id` of the node that opens each
        # The scopes that add methods to a type, by its name: Rust's `impl`, and Go's methods.
        self.additions: dict[str, list[Scope]] = defaultdict(list)
        assignments = []
        pending = [(node, self.top) for node in reversed(tree)]
        while pending:
            node, scope = pending.pop()
            if type(node) is tuple:
                assignments += [(node, scope)] if node[0] == "set" else []
                inner = self._enter(node, scope)
                pending += ((part, inner) for part in reversed(ir.parts(node)))
        for node, scope in assignments:  # last, since a variable may be declared further down
            self._assign(node[1], node[2], scope)

    def _enter(self, node: Expr, scope: Scope) -> Scope:
        """Records what the node declares, and returns the scope of its parts."""
        form = node[0]
        if form == "call":
            self.calls.append((node, scope))
            if self.path.endswith(".java"):
                self.calls += ((call, scope) for call in _references_in(node))
        elif form in ("let", "const", "field"):
            scope.bind(node[1], node[2], node[3], scope)
            if scope.parent and self._is_global(node[1]):
                self.top.bind(node[1], node[2], node[3], scope)
        elif form == "for":
            scope.bind(node[1], None, None, scope)
        elif form == "return":
            scope.returns.append(node[1])
        elif form == "use":
            scope.wildcards.append(node[1])
        elif form in ("func", "class", "impl", "mod"):
            inner = self.scopes[id(node)] = Scope(self, scope, node)
            if form == "impl":
                self.additions[ir.last_name(node[1])].append(inner)
            elif node[1] and not (form == "func" and "constructor" in ir.Function(*node).traits):
                scope.bind(node[1], node, None, scope)
            for row in node[2] if form == "func" else ():
                self._bind_parameter(ir.Parameter(*row), inner, scope)
            return inner
        return scope

    def _is_global(self, name: Expr) -> bool:
        """Python's `global` is not lowered. It shows in a module's variable that starts as None."""
        bindings = self.top.bindings.get(name) if type(name) is str else None
        return self.path.endswith(".py") and bindings is not None and bindings[0].value == ir.NULL

    def _bind_parameter(self, parameter: ir.Parameter, function: Scope, outer: Scope) -> None:
        if parameter.kind == "self" and parameter.type is None and outer.is_type:
            function.bind(parameter.pattern, ir.THIS, None, outer)
            return
        for scope in (function, outer) if parameter.kind == "field" else (function,):
            scope.bind(parameter.pattern, parameter.default, parameter.type, outer)

    def _assign(self, target: Expr, value: Expr, scope: Scope) -> None:
        names = written_names(target)
        if len(names) > 1 and names[0] in _INSTANCES and (holder := scope.enclosing_type):
            holder.bind(".".join(names[1:]), value, None, scope)
        elif names:
            owner = scope
            while owner.parent and names[0] not in owner.bindings:
                owner = owner.parent
            owner.bind(".".join(names), value, None, scope)


def _references_in(call: Expr) -> Iterator[Expr]:
    """`forEach(orders::save)` calls `orders.save`."""
    for argument in call[2]:
        if ir.is_form(argument, "get") and argument[2][:1].islower() and argument[2] != "class":
            yield ("call", argument, (), (), call[4])


def written_names(node: Expr) -> list[str]:
    """The parts of `a.b.c`. Empty for any other expression."""
    names = []
    while ir.is_form(node, "get"):
        names.append(node[2])
        node = node[1]
    return [node[1], *reversed(names)] if ir.is_form(node, "name") else []
