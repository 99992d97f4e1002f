"""Reduces one file's IR to its declarations and uses."""

import re
from bisect import bisect_right
from collections import ChainMap
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from tree_sitter import Node

from archproof.extract.symbols.rows import (
    ADDITION,
    ANY_COUNT,
    FILE,
    INSTANCE,
    LITERAL,
    UNKNOWN,
    Declared,
    FileRows,
    Steps,
)
from archproof.languages import BY_SUFFIX, ir
from archproof.languages.analysis import Reader
from archproof.languages.declarations import Declarations, Place, Word
from archproof.languages.nodes import child, descendants
from archproof.languages.syntax import line_of, text_of
from archproof.model.symbols import CONSTRUCTOR, MODIFIERS, VISIBILITIES, UseKind

_MAX_STEPS = 24  # of a variable's value. Each use of the variable repeats them
_MANY = 255
_TYPE_NAME = re.compile(r"(?!(?:mut|dyn|impl)\b)\b[^\W\d]\w*(?:(?:\.|::)\w+)*")
_Chain = tuple[Steps, tuple[int, ...]]  # with the line of each step


class _Scope(NamedTuple):
    owner: int  # the symbol whose code this is
    holder: int | None  # the class that `this` is of
    variables: ChainMap[str, Steps] | None  # None at the top of the file

    def inner(self) -> "_Scope":
        variables = ChainMap() if self.variables is None else self.variables.new_child()
        return self._replace(variables=variables)

    def local(self, name: str) -> Steps | None:
        return None if self.variables is None else self.variables.get(name)


def _silent(steps: Steps) -> _Chain:
    return steps, (0,) * len(steps)


def _is_declaration(steps: Steps) -> bool:
    return len(steps) == 1 and steps[0][0] in ("import", "symbol")


class _Reading:
    def __init__(self, suffix: str) -> None:
        language = BY_SUFFIX[suffix]
        self._family = language.family
        self._lowering: Declarations = language.load(language.declarations or "")()
        self._has_markup = suffix in self._lowering.WITH_MARKUP
        self._symbols = [Declared("file", "", 1, FILE)]
        self._numbers: dict[tuple[int, str], int] = {}  # by parent and name
        self._uses: dict[tuple[Any, ...], None] = {}
        self._imports: dict[str, Steps] = {}
        self._exports: dict[str, Steps] = {}
        self._opened: list[str] = []
        self._spans: list[tuple[int, int, int]] = []  # the bytes of each symbol of one tree
        self._nodes: dict[int, Node] = {}
        self._type_parameters: set[str] = set()
        self._line = 1

    def rows(self, suffix: str, content: bytes) -> FileRows:
        broken_line = None
        for tree in self._lowering.trees(suffix, content):
            statements, line = self._lowering.file([tree])
            broken_line, self._spans = broken_line or line, []
            self._visit_all(ir.read_all(statements), _Scope(FILE, None, None))
            self._note_types(tree[0])
        return FileRows(
            [symbol[:] for symbol in self._symbols],
            list(self._uses),
            self._imports,
            self._exports,
            self._opened,
            sorted(self._type_parameters),
            broken_line,
        )

    def _note_types(self, root: Node) -> None:
        """The IR leaves out many types, so they are taken from the tree."""
        spans = sorted(self._spans, key=lambda span: (span[0], -span[1], -span[2]))
        starts = [span[0] for span in spans]
        for node in descendants(root):
            if node.type in ("type_parameter", "type_parameter_declaration"):
                self._type_parameters.add(text_of(child(node, "identifier", "type_identifier")))
            for named in self._lowering.types_named(node):
                at = bisect_right(starts, node.start_byte)
                around = (spans[n] for n in reversed(range(at)) if spans[n][1] > node.start_byte)
                owner = next(around, (0, 0, FILE))[2]
                self._note_type(ir.read(named), line_of(node), _Scope(owner, None, None))

    def _note_type(self, named: ir.Expr, line: int, scope: _Scope) -> Steps:
        steps = self._type(named, scope)
        word = ir.written_names(named)[-1:]
        line = word[0].line if word and isinstance(word[0], Word) else line
        if steps != UNKNOWN:
            self._uses[scope.owner, steps, (line,) * len(steps), "type"] = None
        return steps

    def _type(self, named: ir.Expr, scope: _Scope) -> Steps:
        names = [str(name) for name in ir.written_names(named)]
        if not names or names[0] == "this":
            return UNKNOWN
        if names[0] == "Self" and scope.holder is not None:
            return (("symbol", scope.holder), *names[1:])
        local = scope.local(names[0])
        return (*(local if local and _is_declaration(local) else [("type", names[0])]), *names[1:])

    def _types(self, named: ir.Expr, text: str, scope: _Scope) -> tuple[Steps, ...]:
        """The IR unwraps some types and has no primitive ones, so the text counts too."""
        first = _TYPE_NAME.search(text)
        outer = ir.read(ir.path_of(re.split(r"\.|::", first[0]))) if first else None
        if named is None and outer is None:
            return ()
        return tuple(dict.fromkeys(self._type(one, scope) for one in (named, outer)))

    # Declarations

    def _declare(self, kind: str, name: str, line: int, parent: int, traits: Sequence[str]) -> int:
        number, modifiers, namespace = len(self._symbols), set(MODIFIERS.intersection(traits)), ""
        if isinstance(line, Place):
            if self._nodes.get(parent) != line.node:  # a primary constructor has its class's node
                self._nodes[number] = line.node
                self._spans.append((*line.node.byte_range, number))
                modifiers |= self._lowering.modifiers(line.node)
            namespace = self._lowering.namespace(line.node) if parent == FILE else ""
        if modifiers.isdisjoint(VISIBILITIES):
            holder = self._symbols[parent].kind.replace(ADDITION, "class")
            modifiers.add(self._lowering.visibility(name, holder))
        self._line = int(line)
        words = tuple(sorted(modifiers))
        self._symbols.append(Declared(kind, str(name), self._line, parent, words, namespace))
        self._numbers.setdefault((parent, name), number)
        return number

    def _update(self, number: int, **fields: Any) -> None:
        self._symbols[number] = self._symbols[number]._replace(**fields)

    def _annotations(self, marks: Sequence[ir.Expr], scope: _Scope) -> tuple[Any, ...]:
        rows = []
        for mark in marks:
            named, given = mark, []
            if isinstance(mark, ir.Call):
                named, given = mark.callee, [*mark.arguments, *(v for _, v in mark.keywords)]
                self._line = mark.line
            self._visit_all(given, scope)
            values = (
                v for one in given for v in (one.items if isinstance(one, ir.List) else [one])
            )
            texts = tuple(str(v) if isinstance(v, str | int) else None for v in values)
            if self._family.decorators_are_calls:
                steps = self._value(named, scope)
            elif ir.last_name(named) == ir.TAG:
                steps = self._type(named, scope)
            else:
                steps = self._note_type(named, self._line, scope)
            rows.append((steps, texts))
        return tuple(rows)

    def _class(self, node: ir.Class, scope: _Scope, name: str = "") -> int:
        kind = next((kind for kind in ("interface", "enum") if kind in node.traits), "class")
        name = node.name or name
        traits = (*node.traits, *["anonymous"] * (not name))
        number = self._declare(kind, name or "<anonymous>", node.line, scope.owner, traits)
        outside = scope._replace(owner=number)
        bases = tuple(
            self._note_type(base, int(node.line), outside)
            if ir.written_names(base)
            else self._value(base, outside)
            for base in node.bases
        )
        self._update(number, bases=bases, annotations=self._annotations(node.annotations, outside))
        if name and scope.variables is not None and scope.owner != scope.holder:
            scope.variables[name] = (("symbol", number),)
        self._members(node.members, scope.inner()._replace(owner=number, holder=number))
        if self._family.is_nominal and bases and kind == "class" and name:
            self._call_base(node, number)
        return number

    def _call_base(self, node: ir.Class, number: int) -> None:
        """A constructor that calls no other calls that of the base class, with no word of it."""
        functions = (member for member in node.members if isinstance(member, ir.Function))
        constructors = [function for function in functions if "constructor" in function.traits]
        lines = [] if constructors else [node.line]
        for constructor in constructors:
            calls = (call for call in ir.descendants(constructor.body) if isinstance(call, ir.Call))
            if not any(ir.written_names(call.callee) in (["super"], ["this"]) for call in calls):
                lines.append(constructor.line)
        for line in lines:
            self._uses[number, (("super", number), ("implied", 0)), (0, int(line)), "call"] = None

    def _addition(self, node: ir.Impl, scope: _Scope) -> None:
        names = ir.written_names(node.type)
        line = names[-1].line if names and isinstance(names[-1], Word) else self._line
        number = self._declare(ADDITION, ir.last_name(node.type), line, FILE, ())
        inside = scope.inner()._replace(owner=number, holder=number)
        bases = tuple(self._note_type(base, line, inside) for base in node.bases)
        self._update(number, bases=bases, value=self._type(node.type, scope))
        self._members(node.members, inside)

    def _members(self, members: Sequence[ir.Expr], scope: _Scope) -> None:
        # Fields come first, so that an assignment to one is not taken for its declaration.
        for member in sorted(members, key=lambda member: not isinstance(member, ir.Field)):
            if isinstance(member, ir.Field):
                self._field(member, scope)
            elif isinstance(member, ir.Function) and (
                "constructor" in member.traits or (member.name and ir.ASIDE not in member.traits)
            ):
                self._function(member, scope)
            else:
                self._visit(member, scope)

    def _field(self, node: ir.Field, scope: _Scope) -> None:
        if isinstance(node.value, ir.Function) and not self._family.is_nominal:
            own = node.value.line
            traits = self._lowering.modifiers(own.node) if isinstance(own, Place) else set()
            function = node.value._replace(name=node.name, line=node.line, traits=tuple(traits))
            self._function(function._replace(annotations=node.annotations), scope)
            return
        number = self._declare("field", node.name, node.line, scope.owner, node.traits)
        inside = scope.inner()._replace(owner=number)
        self._update(
            number,
            annotations=self._annotations(node.annotations, inside),
            types=self._types(node.type, node.type_text, scope),
            value=self._value(node.value, inside),
        )

    def _function(self, node: ir.Function, scope: _Scope) -> None:
        kind, name = "function" if scope.owner == FILE else "method", node.name
        if "constructor" in node.traits:
            kind = "constructor"
        elif "getter" in node.traits:
            kind = "field"
        number = self._declare(kind, name, node.line, scope.owner, node.traits)
        inside = scope.inner()._replace(owner=number)
        given = [p for p in node.parameters if p.kind != "self"]
        has_rest = any(p.kind in ("rest", "keywords") for p in given)
        least = sum(p.default is None and p.kind not in ("rest", "keywords") for p in given)
        thrown = self._lowering.throws(node.line.node) if isinstance(node.line, Place) else ()
        self._update(
            number,
            name=CONSTRUCTOR if kind == "constructor" else str(name),
            annotations=self._annotations(node.annotations, inside),
            types=self._types(node.returns, node.returns_text, scope),
            parameters=tuple(
                steps
                for p in given
                for steps in self._types(p.type, p.type_text, scope) or [LITERAL]
            ),
            counts=(least, _MANY if has_rest else len(given)),
            throws=tuple(self._type(ir.read(one), scope) for one in thrown),
            is_extension=self._family.is_nominal and len(given) < len(node.parameters),
        )
        for p in given:
            if p.kind == "field" and isinstance(p.pattern, str):
                field = ir.Field("field", p.pattern, None, p.type, p.line, p.annotations)
                self._field(field._replace(type_text=p.type_text), scope)
        self._body(node, inside)

    def _body(self, node: ir.Function, scope: _Scope) -> None:
        assert scope.variables is not None
        for p in node.parameters:
            self._visit(p.default, scope)
            self._annotations(p.annotations, scope)
            if p.kind == "self" and scope.holder is not None and not self._family.is_nominal:
                value = (("symbol", scope.holder), *[INSTANCE] * (p.pattern != "cls"))
            else:
                value = UNKNOWN if p.kind == "rest" else self._instance(p.type, scope)
            self._bind("this" if p.pattern == ir.RECEIVER else p.pattern, value, scope)
        self._visit(node.body, scope)

    def _instance(self, declared: ir.Expr, scope: _Scope) -> Steps:
        steps = self._type(declared, scope)
        return steps if steps == UNKNOWN else (*steps, INSTANCE)

    # Variables

    def _variable(self, node: ir.Let | ir.Const, scope: _Scope) -> None:
        pattern, value, named, line = node[1], node.value, node.type, self._line
        if isinstance(node.type_text, Word):
            self._line = line_of(node.type_text.node)
            line = Place.at(self._line, node.type_text.node)
        start = value
        while isinstance(start, ir.Get):
            start = start.holder
        if scope.variables is not None or not isinstance(pattern, str):
            steps = self._value(value, scope)
            self._bind(pattern, steps if named is None else self._instance(named, scope), scope)
        elif isinstance(start, ir.Import):
            self._bind(pattern, steps := self._value(value, scope), scope)
            if self._has_markup:  # it is not read, so each import counts as used
                self._note(steps, (self._line,) * len(steps), "read", scope)
        elif isinstance(value, ir.Class):
            self._class(value, scope, pattern)
        elif (FILE, pattern) in self._numbers or pattern in self._imports:
            is_stand_in = (
                isinstance(value, ir.Null) and pattern in self._imports
            )  # if it is missing
            self._reassign(pattern, LITERAL if is_stand_in else self._value(value, scope), scope)
        else:
            self._field(ir.Field("field", pattern, value, named, line), scope)

    def _bind(self, pattern: ir.Pattern, steps: Steps, scope: _Scope) -> None:
        steps = steps if len(steps) <= _MAX_STEPS else UNKNOWN
        if isinstance(pattern, ir.FieldsPattern):
            for key, inner, default in pattern.entries:
                self._visit(default, scope)
                self._note((*steps, key), (*_silent(steps)[1], self._line), "read", scope)
                self._bind(inner, (*steps, key), scope)
            self._bind(pattern.rest, UNKNOWN, scope)
        elif isinstance(pattern, ir.ItemsPattern):
            self._visit_all(pattern.defaults, scope)
            for inner in pattern.patterns:
                self._bind(inner, UNKNOWN, scope)
        elif pattern:
            names = self._imports if scope.variables is None else scope.variables.maps[0]
            # Without blocks, either of two assignments may be the one that ran.
            is_second = not self._family.has_blocks and names.get(pattern, steps) != steps
            names[str(pattern)] = UNKNOWN if is_second else steps

    def _reassign(self, name: str, steps: Steps, scope: _Scope) -> None:
        """A variable without a declared type is unknown once it has had two values."""
        if steps == LITERAL or not self._family.is_scripted:
            return
        maps = scope.variables.maps if scope.variables is not None else []
        names = next((names for names in (*maps, self._imports) if name in names), None)
        if names is not None and names[name] != steps and names[name][-1] != INSTANCE:
            names[name] = UNKNOWN
        elif names is None and (number := self._numbers.get((FILE, name))):
            self._merge_value(number, steps)

    def _merge_value(self, number: int, steps: Steps) -> None:
        if steps not in (LITERAL, self._symbols[number].value):
            self._update(number, value=UNKNOWN)

    def _assign(self, target: ir.Expr, value: ir.Expr, scope: _Scope) -> None:
        names = ir.written_names(target)
        exported = names[names[:1] == ["module"] :]
        if self._family.has_exports_object and exported[:1] == ["exports"] and len(exported) < 3:
            self._export(exported[1] if exported[1:] else "", value, scope)
            return
        steps = self._value(value, scope)
        for place in target.items if isinstance(target, ir.List) else [target]:
            chain = self._chain(place, scope)
            self._note(*chain, "write", scope)
            if isinstance(place, ir.Name):
                self._reassign(place.identifier, steps if place is target else UNKNOWN, scope)
            elif chain[0][:-1] == (("symbol", scope.holder), INSTANCE) and scope.holder:
                self._assign_field(
                    scope.holder, chain[0][-1], steps if place is target else UNKNOWN
                )

    def _assign_field(self, holder: int, name: str, steps: Steps) -> None:
        """In a script, to assign to a field of `this` is to declare it."""
        if not self._family.is_scripted:
            return
        if number := self._numbers.get((holder, name)):
            self._merge_value(number, steps)
        else:
            self._update(self._declare("field", name, self._line, holder, ()), value=steps)

    def _export(self, name: str, value: ir.Expr, scope: _Scope) -> None:
        if isinstance(value, ir.Map) and not name:
            for key, inner in value.entries:
                self._export(key if isinstance(key, str) and key else "*", inner, scope)
        elif isinstance(value, ir.Function) and scope.variables is None:
            self._exports[str(name)] = (("symbol", len(self._symbols)),)
            self._function(value._replace(name=value.name or name or "default"), scope)
        elif isinstance(value, ir.Name):  # to export a name is not to use it
            self._exports[str(name)] = self._chain(value, scope)[0]
        else:
            self._exports[str(name)] = self._value(value, scope)

    # Code

    def _visit_all(self, nodes: Iterable[ir.Expr], scope: _Scope) -> None:
        for node in nodes:
            self._visit(node, scope)

    def _visit(self, node: ir.Expr, scope: _Scope) -> None:
        match node:
            case ir.Name() | ir.Get() | ir.Index() | ir.Call() | ir.Cast():
                self._value(node, scope)
            case ir.Let() | ir.Const():
                self._variable(node, scope)
            case ir.Assign():
                self._line = node.line or self._line
                self._assign(node.target, node.value, scope)
            case ir.Mutate():
                self._note(*self._chain(node.target, scope), "write", scope)
            case ir.Function() if node.name and scope.variables is None:
                self._function(node, scope)
            case ir.Function():
                self._visit_all(node.annotations, scope)
                self._body(node, scope.inner())
            case ir.Class():
                self._class(node, scope)
            case ir.Impl():
                self._addition(node, scope)
            case ir.Use():
                self._opened.append(node.module)
            case ir.Module():
                self._imports[node.name] = (("symbol", FILE),)
                self._visit_all(node.statements, scope)
            case ir.Block():
                self._statements(
                    node.statements, scope.inner() if self._family.has_blocks else scope
                )
            case ir.For():
                self._visit(node.items, scope)
                self._forget_assigned(node.body, scope)
                self._bind(node.pattern, UNKNOWN, inside := scope.inner())
                self._visit(node.body, inside)
            case ir.While():
                self._forget_assigned(node.body, scope)
                self._visit_all(ir.parts(node), scope)
            case ir.Jump(kind="throw", value=ir.Effects(parts=(first, *others))):
                thrown = (*self._symbols[scope.owner].throws, self._value(first, scope))
                self._update(scope.owner, throws=tuple(dict.fromkeys(thrown)))
                self._visit_all(others, scope)
            case tuple():
                self._visit_all(ir.parts(node), scope)

    def _forget_assigned(self, loop: ir.Expr, scope: _Scope) -> None:
        """What a loop assigns further down is there at its top the second time."""
        for node in ir.descendants(loop) if self._family.is_scripted else ():
            if isinstance(node, ir.Assign) and isinstance(node.target, ir.Name):
                self._reassign(node.target.identifier, UNKNOWN, scope)
            elif isinstance(node, ir.Let) and not self._family.has_blocks:
                self._reassign(
                    node.pattern if isinstance(node.pattern, str) else "", UNKNOWN, scope
                )

    def _statements(self, statements: Sequence[ir.Expr], scope: _Scope) -> None:
        for node in statements if scope.variables is not None else ():
            if isinstance(node, ir.Function):  # a local function hides any other of its name
                self._bind(node.name, UNKNOWN, scope)
            elif isinstance(node, ir.Let) and self._family.is_scripted and self._family.has_blocks:
                self._bind(node.pattern if isinstance(node.pattern, str) else "", UNKNOWN, scope)
        self._visit_all(statements, scope)

    def _value(self, node: ir.Expr, scope: _Scope) -> Steps:
        """Notes the uses in an expression, and returns the steps to its value."""
        steps, lines = self._chain(node, scope)
        self._note(steps, lines, "read", scope)
        return steps

    def _note(self, steps: Steps, lines: tuple[int, ...], kind: UseKind, scope: _Scope) -> None:
        if any(lines):
            self._uses[scope.owner, steps, lines, kind] = None

    def _line_of(self, name: str) -> int:
        self._line = name.line if isinstance(name, Word) else self._line
        return self._line

    def _chain(self, node: ir.Expr, scope: _Scope) -> _Chain:
        match node:
            case ir.Name():
                return self._name(str(node.identifier), self._line_of(node.identifier), scope)
            case ir.Get():
                steps, lines = self._chain(node.holder, scope)
                return (*steps, str(node.name)), (*lines, self._line_of(node.name))
            case ir.Index(key=str() as key) if self._family.calls_methods_by_index:
                return self._chain(ir.Get("get", node.holder, key), scope)
            case ir.Index():
                self._visit_all(ir.parts(node), scope)
                return _silent(UNKNOWN)
            case ir.Call():
                return self._call(node, scope)
            case ir.Cast(type=None):
                return self._chain(node.value, scope)
            case ir.Cast():
                self._visit(node.value, scope)
                return _silent(self._instance(node.type, scope))
            case ir.With():
                self._visit_all((value for _, value in node.fields), scope)
                return self._chain(node.value, scope)
            case ir.Import():
                return _silent((("import", node.module, node.name),))
            case ir.Class():
                return _silent((("symbol", self._class(node, scope)),))
        self._visit(node, scope.inner() if isinstance(node, ir.Function) else scope)
        is_literal = isinstance(node, str | int | ir.Text | ir.List | ir.Number)
        return _silent(LITERAL if is_literal and self._family.is_scripted else UNKNOWN)

    def _name(self, name: str, line: int, scope: _Scope) -> _Chain:
        if local := scope.local(name):
            return (local, (line,)) if _is_declaration(local) else _silent(local)
        if name in ("this", "Self") and scope.holder is None:
            return _silent(UNKNOWN)
        if name in ("this", "Self"):
            return _silent((("symbol", scope.holder), *[INSTANCE] * (name == "this")))
        if (
            name == "super"
            and scope.holder is not None
            and self._symbols[scope.holder].kind != ADDITION
        ):
            return _silent((("super", scope.holder),))
        return (("name", name),), (line,)

    def _call(self, node: ir.Call, scope: _Scope) -> _Chain:
        callee, self._line = node.callee, node.line
        if isinstance(callee, ir.Name) and callee.identifier == "super" and node.start_line:
            return self._name("super", node.line, scope)  # Python's `super()`
        is_hidden = isinstance(callee, ir.Name) and not self._lowering.VARIABLES_HIDE_METHODS
        steps, lines = self._chain(callee, scope._replace(variables=None) if is_hidden else scope)
        if node.created is not None and ir.written_names(callee):
            steps = self._type(callee, scope)
            lines = (node.line,) * len(steps)
        elif isinstance(callee, ir.Get):
            lines = (*lines[:-1], node.line)
        keywords = [value for key, value in node.keywords if key != ir.TYPE_ARGUMENTS]
        self._visit_all(given := [*node.arguments, *keywords], scope)
        count = ANY_COUNT if any(isinstance(one, ir.Spread) for one in given) else len(given)
        is_named_like_a_type = ir.last_name(callee)[:1].isupper()
        may_create = self._lowering.CREATES_BY_CALL or not node.start_line
        is_new = node.created is not None or (may_create and is_named_like_a_type)
        return (*steps, ("new" if is_new else "call", count)), (*lines, node.line)


def _read(suffix: str, content: bytes) -> tuple[Any, ...] | None:
    try:
        return _Reading(suffix).rows(suffix, content)[:]
    except RecursionError:
        return None


SYMBOLS = Reader("symbols", _read, is_slow=True)
