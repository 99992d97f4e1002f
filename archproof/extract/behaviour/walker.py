"""Walks the IR in the order of evaluation, and records each write and call with its guard."""

from collections.abc import Sequence
from itertools import zip_longest

from archproof.extract.behaviour.branches import Arm, Choice, choice_of, either, inlined
from archproof.extract.behaviour.conditions import TESTS, Meaning, property_of
from archproof.extract.behaviour.control import ControlFlow
from archproof.extract.behaviour.dialects import Dialect
from archproof.extract.behaviour.knowledge import UNREACHABLE, Alias, Knowledge, after_write
from archproof.extract.behaviour.spelling import (
    arguments_of,
    callee_of,
    literal,
    names_bound_by,
    without_casts,
)
from archproof.extract.behaviour.wiring import Wiring
from archproof.languages import ir
from archproof.languages.ir import Expr
from archproof.model.behaviour import ALWAYS, Act, CodePosition, Guard, InjectableClass, keeping

_ONE_LINE = str.maketrans({"\n": "\\n", "\r": "\\r", "\t": "\\t"})
Target = ir.Name | ir.Get | ir.Index | str  # text is the name of a variable that is declared


class Walker(ControlFlow):
    def __init__(self, dialect: Dialect) -> None:
        super().__init__(dialect)
        self.acts: list[Act] = []
        self.classes: list[InjectableClass] = []
        self._wiring = Wiring(dialect)

    def walk(self, node: Expr) -> None:
        if not isinstance(node, tuple) or node.form == "name":
            return
        match node:
            case ir.Call():
                self._call(node)
            case ir.Block():
                self.walk_all(node.statements)
                self._end(node)
            case ir.Let(value=ir.Import(line=0)):
                pass  # what is imported may well be an enum, and so must not count as a variable
            case ir.Let():
                self._declare(node.pattern, node.value)
            case ir.Assign():
                self._assignment(node)
            case ir.Operation() if not node.tests_null:
                self._operation(node)
            case ir.Return() | ir.Jump():
                self._leave(node)
            case ir.If() | ir.Switch() | ir.Operation() if choice := choice_of(node, self._dialect):
                self._choose(choice, self.walk)
            case ir.Function() | ir.Class() | ir.Field() | ir.Interface():
                if not self._rehearsing:
                    self._declaration(node)
            case ir.Mutate():
                self._assign(node.target, None, node.line)
            case ir.For():
                self.walk(node.items)
                self._loop(None, ir.Let("let", node.pattern, None, None), node.body)
            case ir.While():
                self._loop(node.test, node.body)
            case ir.Try():
                self._try(node)
            case ir.Import() if node.line:
                self._call(
                    ir.Call("call", ir.Name("name", "require"), (node.module,), (), 0, node.line)
                )
            case ir.Const():
                self._wiring.note_alias(node)
            case _:
                self.walk_all(ir.parts(node))

    def _end(self, block: ir.Block) -> None:
        """Forgets a block's variables, since their names may mean others from here on."""
        for statement in block.statements if self._dialect.blocks_hide_names else ():
            for name in names_bound_by(statement.pattern) if type(statement) is ir.Let else ():
                self._forget((name,), name)

    def _declaration(self, node: ir.Function | ir.Class | ir.Field | ir.Interface) -> None:
        if isinstance(node, ir.Interface):
            if not node.is_alias:
                self.classes.append(InjectableClass(node.name, node.line, False, []))
            return
        self._decorators(node.annotations)
        if isinstance(node, ir.Field):
            if "property" in node.traits:
                self._function(ir.Function("func", node.name, (), node.value, node.line))
            else:
                self.walk(node.value)
            return
        self.acts += self._wiring.registered_by_annotation(node, self._place)
        if isinstance(node, ir.Function):
            self._function(node)
            return
        outer = self._known, self._place
        self._place = CodePosition(self._qualified(node.name))
        self.walk_all((*node.bases, *node.members))
        self._known, self._place = outer
        if node.name:
            self.classes.append(self._wiring.class_of(node))

    def _function(self, node: ir.Function) -> None:
        """It may run at any time, so nothing that holds around it holds inside."""
        outer = self._known, self._variables, self._place, self._writes, self._breaks
        self._known, self._writes, self._breaks = Knowledge(), [], []
        self._place = CodePosition(self._qualified(node.name), self._next())
        self._variables = set(self._variables)
        for parameter in node.parameters:
            if not (parameter.kind == "field" and self._dialect.implicit_this):
                self._variables.update(names_bound_by(parameter.pattern))
            self._decorators(parameter.annotations)
            self.walk_all((*_defaults(parameter.pattern), parameter.default))
        self.walk(node.body)
        self._known, self._variables, self._place, self._writes, self._breaks = outer

    def _decorators(self, annotations: Sequence[Expr]) -> None:
        """A decorator is code that runs. An annotation or an attribute only looks like a call."""
        self.walk_all(a for a in annotations if not isinstance(a, ir.Call) or a.start_line)

    def _qualified(self, name: str) -> str:
        return _dotted(self._place.function, name)

    def _declare(self, pattern: ir.Pattern, value: Expr) -> None:
        value = without_casts(value)
        if isinstance(pattern, str):
            self._store(pattern, value, 0)
            return
        patterns = pattern.patterns if isinstance(pattern, ir.ItemsPattern) else ()
        if not _defaults(pattern) and (values := _items_of(value, len(patterns))):
            for item, given in zip(patterns, values, strict=True):
                self._declare(item, given)
            return
        is_named = bool(self._context.names(value))
        self.walk_all((value, *_defaults(pattern)))
        for name in names_bound_by(pattern):
            self._bind(name, None, None)
        for key, inner, default in pattern.entries if type(pattern) is ir.FieldsPattern else ():
            if is_named and isinstance(inner, str) and default is None:
                self._bind(inner, ir.Get("get", value, key), None)

    def _assignment(self, node: ir.Assign) -> None:
        target, value = node.target, node.value
        if not node.line:
            self.walk(value)
        elif not node.is_compound or not isinstance(value, ir.Operation):
            self._assign(target, value, node.line)
        elif value.operator == "or":  # `a ??= b` and `a ||= b`
            may_assign = Choice([Arm([None], value.right)])
            self._choose(may_assign, lambda given: self._assign(target, given, node.line))
        else:
            self.walk(value.right)
            self._assign(target, None, node.line)

    def _assign(self, target: Expr, value: Expr, line: int) -> None:
        """Makes one write, or one for each element of `a, b = …`."""
        target, value = without_casts(target), without_casts(value)
        if isinstance(target, ir.List):
            values = _items_of(value, len(target.items))
            self.walk(None if values else value)
            for item, given in zip_longest(target.items, values):
                self._assign(item, given, line)
            return
        self.walk(target)
        if isinstance(target, ir.Name | ir.Get | ir.Index):
            self._store(target, value, line)
        else:
            self.walk(value)

    def _store(self, target: Target, value: Expr, line: int) -> None:
        """Each value that the right side can have is a write of its own, under its own guard."""
        value = without_casts(value)
        if choice := choice_of(value, self._dialect) or self._with_default(value):
            self._choose(choice, lambda arm: self._store(target, arm, line))
        elif isinstance(value, ir.Block) and value.statements:
            self.walk_all(value.statements[:-1])
            self._store(target, value.statements[-1], line)
            self._end(value)
        elif isinstance(value, ir.Jump) and value.value is not None and value.kind == "break":
            self._store(target, value.value, line)  # Java's `yield`
            self._leave(value._replace(value=None))
        elif isinstance(value, ir.Return | ir.Jump) or self._never_returns(value):
            self.walk(value)
        elif isinstance(value, ir.Operation) and value.operator in TESTS:
            self._write(target, value, line, self._test(value))
        else:
            self.walk(value)
            while isinstance(value, ir.Assign | ir.Let):
                value = value.value
            self._write(target, value, line)

    def _with_default(self, value: Expr) -> Choice | None:
        """Reads `given or Status.Draft`."""
        if not isinstance(value, ir.Operation) or value.operator != "or":
            return None
        member = self._context.enum_member(value.right)
        return either(value.left, value.right) if member and member[0][:1].isupper() else None

    def _write(self, target: Target, value: Expr, line: int, test: Meaning | None = None) -> None:
        """`test` is given if the value is a condition."""
        context = self._context
        if isinstance(target, ir.Name):
            name = target.identifier
            is_field = self._dialect.implicit_this and name not in self._variables
            target = ir.Get("get", ir.THIS, name) if is_field else name
        if isinstance(target, str):
            self._bind(target, value, test)
            return
        if not (member := context.member(target)):
            return
        (holder, name), path = member, context.path(target)
        guard = self._known.about(path[:1]) if path else ALWAYS
        properties = {"property": name, **self._spelt("object", holder)}
        properties |= self._valued("value", value)
        if previous := _only_value(keeping(guard, lambda compared: compared == path)):
            properties["previousMember"] = previous
        shown = _dotted(properties.get("valueEnum"), properties.get("value"))
        evidence = f"Sets {_dotted(properties.get('object'), name)}" + (shown and f" to {shown}")
        self._record(
            Act("assignment", line, evidence, properties, CodePosition(), (path or ())[:-1], guard)
        )
        if path:
            self._forget(path, None)
            if (constant := context.constant(value)) is not None:
                self._known = self._known.assuming(("is", path, "==", constant))

    def _bind(self, name: str, value: Expr, test: Meaning | None) -> None:
        context, alias = self._context, None
        if test:
            alias = Alias(name, None, *(after_write(guard, (name,), name) for guard in test))
        elif (path := context.path(value)) and (path[0] != name or name == "this"):
            alias = Alias(name, path, constant=context.enum_member(value))
        self._forget((name,), name)
        if self._place.serial:  # what a file or a class binds may well be an enum
            self._variables.add(name)
            if alias:
                self._known = self._known._replace(aliases=(*self._known.aliases, alias))

    def _never_returns(self, node: Expr) -> bool:
        return isinstance(node, ir.Call) and self._is_one_of(node, self._dialect.never_return)

    def _is_one_of(self, call: ir.Call, functions: Sequence[str]) -> bool:
        return bool(functions) and ".".join(self._context.names(call.callee)) in functions

    def _call(self, call: ir.Call, ends_chain: bool = True) -> None:
        if self._dialect.has_scope_functions and (body := inlined(call)):
            self.walk(body)
            return
        (receiver, name), arguments = callee_of(call), arguments_of(call)
        if isinstance(receiver, ir.Call):
            self._call(receiver, ends_chain=False)
        else:
            self.walk(receiver)
        is_setter = name.startswith("set") and property_of(name) != name and len(arguments) == 1
        if is_setter and self._dialect.has_accessors and call.start_line:
            target = ir.Get("get", receiver or ir.THIS, property_of(name))
            self._store(target, arguments[0], call.start_line)
        elif arguments and self._is_one_of(call, self._dialect.assertions):
            self.walk(ir.Operation("op", "assert", arguments[0], None))
            self.walk_all(arguments := arguments[1:])
        else:
            self.walk_all(arguments)
        if name and call.start_line and call.created is None and not self._rehearsing:
            self._record_call(call, arguments[:1])
            self.acts += self._wiring.registered_by_call(call, self._place, ends_chain)
        if self._never_returns(call):
            self._known = UNREACHABLE

    def _record_call(self, call: ir.Call, first: Sequence[Expr]) -> None:
        """`first` holds the first argument, if there is one."""
        receiver, name = callee_of(call)
        properties = {"callee": name, "method": name, **self._spelt("receiver", receiver)}
        properties |= self._valued("argument", next(iter(first), None))
        if types := self._wiring.types_given(call, first):
            properties["typeArgument"] = types[0]
        shown = _dotted(properties.get("argumentEnum"), properties.get("argument"))
        evidence = f"Calls {_dotted(properties.get('receiver'), name)}({shown[:60]})"
        holder = self._context.path(receiver) or ()
        guard = self._known.about(holder[:1])
        self._record(
            Act("call", call.start_line, evidence, properties, CodePosition(), holder, guard)
        )

    def _valued(self, role: str, value: Expr) -> dict[str, str]:
        if member := self._context.enum_member(value):
            return {f"{role}Enum": member[0], f"{role}Member": member[1], role: member[1]}
        return {} if (text := literal(value)) is None else {role: text}

    def _spelt(self, role: str, node: Expr) -> dict[str, str]:
        """Gives the last one or two names of an object, as written."""
        if names := self._context.names(node):
            return {role: ".".join(names[-2:]).replace(".[", "[")}
        return {role: member[1]} if (member := self._context.member(node)) else {}

    def _record(self, act: Act) -> None:
        if not self._rehearsing:
            place, evidence = self._place._replace(order=self._next()), act.evidence
            self.acts.append(act._replace(place=place, evidence=evidence.translate(_ONE_LINE)))


def _items_of(value: Expr, count: int) -> Sequence[Expr]:
    """Returns the items of a list that is written out, if it has just that many."""
    items = value.items if isinstance(value, ir.List) and len(value.items) == count else ()
    return () if any(isinstance(item, ir.Spread) for item in items) else items


def _defaults(pattern: ir.Pattern) -> list[Expr]:
    if isinstance(pattern, str):
        return []
    if isinstance(pattern, ir.ItemsPattern):
        return [*pattern.defaults, *(node for item in pattern.patterns for node in _defaults(item))]
    return [node for _, inner, default in pattern.entries for node in (default, *_defaults(inner))]


def _dotted(*names: str | None) -> str:
    return ".".join(filter(None, names))


def _only_value(guard: Guard) -> str | None:
    """Returns the one value that a guard on one path leaves it."""
    for part in guard[1:] if guard[0] == "and" else [guard]:
        if part[0] == "is" and part[2] == "==" and part[3] != "true":
            return str(part[3])
    return None
