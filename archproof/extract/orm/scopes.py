"""The names that one file binds and the calls that it makes, whatever order they run in."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from archproof.languages import BY_SUFFIX, ir, suffix_of
from archproof.languages.ir import Expr

_INSTANCES = ("this", "self", "cls")
_UNNAMED = frozenset({"constructor", ir.ASIDE})  # no code refers to these functions by name
Opener = ir.Function | ir.Class | ir.Impl | ir.Module  # a node that opens a scope
Declaration = ir.Let | ir.Const | ir.Field | ir.Parameter | ir.For


class Binding(NamedTuple):
    """One place that gives a name a value or a type."""

    value: Expr
    type: Expr
    scope: "Scope"  # where the names in both are looked up
    declaration: Declaration | None = None


class Scope:
    """A file, a module in it, a class or a function. A block shares the scope around it."""

    def __init__(
        self, file: "File", parent: "Scope | None" = None, node: Opener | None = None
    ) -> None:
        self.file, self.parent, self.node = file, parent, node
        # `a.b = c` binds the dotted name "a.b".
        self.bindings: dict[str, list[Binding]] = defaultdict(list)
        self.returns: list[Expr] = []
        self.wildcards: list[str] = []  # the modules whose names it brings in, or passes on

    @property
    def is_type(self) -> bool:
        return isinstance(self.node, ir.Class | ir.Impl)

    @property
    def enclosing_type(self) -> "Scope | None":
        scope: Scope | None = self
        while scope and not scope.is_type:
            scope = scope.parent
        return scope

    def bind(
        self,
        pattern: ir.Pattern,
        value: Expr,
        declared: Expr,
        within: "Scope",
        declaration: Declaration | None = None,
    ) -> None:
        if isinstance(pattern, str):
            self.bindings[pattern].append(Binding(value, declared, within, declaration))
        elif isinstance(pattern, ir.FieldsPattern):
            whole = ir.Cast("as", value, declared)
            for key, inner, _ in pattern.entries:
                self.bind(inner, ir.Get("get", whole, key), None, within)
        else:
            for position, inner in enumerate(pattern.patterns):
                self.bind(inner, ir.Index("index", value, position), None, within)


class File:
    def __init__(self, path: str, tree: tuple[Expr, ...]) -> None:
        self.path, self.tree = path, tree
        self._language = BY_SUFFIX.get(suffix_of(path))
        self.top = Scope(self)
        self.calls: list[tuple[ir.Call, Scope]] = []
        self.scopes: dict[int, Scope] = {}  # by the `id` of the node that opens each
        # The scopes that add methods to a type, by its name: Rust's `impl`, and Go's methods.
        self.additions: dict[str, list[Scope]] = defaultdict(list)
        assignments = []
        pending = [(node, self.top) for node in reversed(tree)]
        while pending:
            node, scope = pending.pop()
            while isinstance(node, ir.Get):  # names are half of all nodes, and declare nothing
                node = node.holder
            if isinstance(node, tuple) and not isinstance(node, ir.Name):
                assignments += [(node, scope)] if isinstance(node, ir.Assign) else []
                inner = self._enter(node, scope)
                pending += ((part, inner) for part in reversed(ir.parts(node)))
        # These come last, since a variable may be declared further down.
        for assignment, scope in assignments:
            self._assign(assignment.target, assignment.value, scope)

    def nodes(self) -> Iterator[tuple[ir.Node, Scope]]:
        """Yields every node with the scope around it, in source order."""
        pending = [(node, self.top) for node in reversed(self.tree)]
        while pending:
            node, scope = pending.pop()
            if isinstance(node, tuple):
                yield node, scope
                inner = self.scopes.get(id(node), scope)
                pending += ((part, inner) for part in reversed(ir.parts(node)))

    def _enter(self, node: ir.Node, scope: Scope) -> Scope:
        """Records what the node declares, and returns the scope of its parts."""
        match node:
            case ir.Call():
                self.calls.append((node, scope))
                if self._language and self._language.has_method_references:
                    self.calls += ((call, scope) for call in _references_in(node))
            case ir.Let(pattern=name) | ir.Const(name=name) | ir.Field(name=name):
                scope.bind(name, node.value, node.type, scope, node)
                if scope.parent and self._is_global(name):
                    self.top.bind(name, node.value, node.type, scope)
            case ir.For():
                scope.bind(node.pattern, None, None, scope, node)
            case ir.Return():
                scope.returns.append(node.value)
            case ir.Use():
                scope.wildcards.append(node.module)
            case ir.Function() | ir.Class() | ir.Impl() | ir.Module():
                return self._open(node, scope)
        return scope

    def _open(self, node: Opener, outer: Scope) -> Scope:
        inner = self.scopes[id(node)] = Scope(self, outer, node)
        if isinstance(node, ir.Impl):
            self.additions[ir.last_name(node.type)].append(inner)
        elif node.name and _UNNAMED.isdisjoint(
            node.traits if isinstance(node, ir.Function) else ()
        ):
            outer.bind(node.name, node, None, outer)
        for parameter in node.parameters if isinstance(node, ir.Function) else ():
            self._bind_parameter(parameter, inner, outer)
        return inner

    def _is_global(self, name: ir.Pattern) -> bool:
        """Python's `global` is not lowered. It shows in a module's variable that starts as None."""
        if not (self._language and self._language.has_global_statement):
            return False
        bindings = self.top.bindings.get(name) if isinstance(name, str) else None
        return bindings is not None and bindings[0].value == ir.NULL

    def _bind_parameter(self, parameter: ir.Parameter, function: Scope, outer: Scope) -> None:
        if parameter.kind == "self" and parameter.type is None and outer.is_type:
            function.bind(parameter.pattern, ir.THIS, None, outer)
            return
        for scope in (function, outer) if parameter.kind == "field" else (function,):
            scope.bind(parameter.pattern, parameter.default, parameter.type, outer, parameter)

    def _assign(self, target: Expr, value: Expr, scope: Scope) -> None:
        names = ir.written_names(target)
        if len(names) > 1 and names[0] in _INSTANCES and (holder := scope.enclosing_type):
            holder.bind(".".join(names[1:]), value, None, scope)
        elif names:
            owner = scope
            while owner.parent and names[0] not in owner.bindings:
                owner = owner.parent
            owner.bind(".".join(names), value, None, scope)


def _references_in(call: ir.Call) -> Iterator[ir.Call]:
    """`forEach(orders::save)` calls `orders.save`."""
    for given in call.arguments:
        if isinstance(given, ir.Get) and given.name[:1].islower() and given.name != "class":
            yield ir.Call("call", given, (), (), call.line)
