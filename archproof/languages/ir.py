"""The intermediate representation (IR): a small language into which every language is lowered.

A lowering writes each node as a plain tuple of its fields, which is cheap to make and to cache, and
may leave out the fields that have defaults. `read` turns those tuples into the types below.

A `str`, `int` or `bool` is that literal, and None is a value that we do not model. Statements are
expressions too. A reader that has no use for a kind of node visits its `parts`, in order.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple, get_args

from archproof.model.budget import spend

RECEIVER = "this@"  # what a Kotlin extension function or a builder's lambda is called on
TYPE_ARGUMENTS = "<>"  # the keyword under which a call has its type arguments
ASIDE = "aside"  # a class's code that nothing calls by name, such as a setter or a static block
TAG = "<tag>"  # the annotation that holds the tag of a Go field
MEMBER_FORMS = ("func", "field", "class")
# The operators whose result has a value that can be followed. The others are only conditions.
VALUE_OPERATORS = frozenset({"+", "%", "/", "==", "!=", "<", ">", "and", "or", "not"})


class Null(NamedTuple):
    form: Literal["null"]


class Number(NamedTuple):
    """A number that is not a small whole one."""

    form: Literal["number"]
    text: str


class Name(NamedTuple):
    form: Literal["name"]
    identifier: str


class Get(NamedTuple):
    form: Literal["get"]
    holder: Expr
    name: str


class Index(NamedTuple):
    form: Literal["index"]
    holder: Expr
    key: Expr


class Call(NamedTuple):
    """A call of a function or a constructor. An annotation is a call too."""

    form: Literal["call"]
    callee: Expr
    arguments: tuple[Expr, ...]
    keywords: tuple[tuple[str, Expr], ...]
    line: int  # that of the method's name
    start_line: int = 0  # 0 if the source has something else here, such as a regex literal
    type_texts: tuple[str, ...] = ()  # its type arguments, as written
    created: str | None = None  # the type after `new`, as written
    is_optional: bool = False  # Kotlin's `a?.b()`


class Text(NamedTuple):
    form: Literal["text"]
    parts: tuple[Expr, ...]


class Operation(NamedTuple):
    """`not` has only `left`, and `assert` has its message on the right. `matches` is a pattern."""

    form: Literal["op"]
    operator: str
    left: Expr
    right: Expr
    tests_null: bool = False  # an `or` that is written `??` or `?:`


class List(NamedTuple):
    form: Literal["list"]
    items: tuple[Expr, ...]


class Map(NamedTuple):
    form: Literal["map"]
    entries: tuple[tuple[Expr, Expr], ...]  # a key of None spreads its value
    line: int = 0  # only in the detailed IR


class Spread(NamedTuple):
    form: Literal["spread"]
    value: Expr


class With(NamedTuple):
    """An object with an initialiser: `new Order { Total = 1 }`."""

    form: Literal["with"]
    value: Expr
    fields: tuple[tuple[str, Expr], ...]


class Cast(NamedTuple):
    """A value that is said to have a type. A type is the expression that names it."""

    form: Literal["as"]
    value: Expr
    type: Expr
    text: str = ""  # how a type that is used as a value is written, if `value` does not show it


class Import(NamedTuple):
    form: Literal["import"]
    module: str
    name: str  # "" for the module itself
    line: int = 0  # only if it is written as a call of `require`


class Use(NamedTuple):
    """Brings in, or passes on, all of a module's names."""

    form: Literal["use"]
    module: str


class Block(NamedTuple):
    """Has a scope of its own, and the value of its last statement."""

    form: Literal["block"]
    statements: tuple[Expr, ...]


class Effects(NamedTuple):
    """Code that runs, but has no known value."""

    form: Literal["any"]
    parts: tuple[Expr, ...]


class If(NamedTuple):
    form: Literal["if"]
    test: Expr
    then: Expr
    otherwise: Expr


class Case(NamedTuple):
    """Is taken if the subject equals a label or `test` holds. The default case has neither."""

    form: Literal["case"]
    labels: tuple[Expr, ...]
    test: Expr
    body: Expr

    @property
    def is_default(self) -> bool:
        return not self.labels and self.test is None


class Switch(NamedTuple):
    form: Literal["switch"]
    subject: Expr
    cases: tuple[Case, ...]
    is_exhaustive: bool = False
    catches_break: bool = False
    falls_through: bool = False

    def as_branches(self) -> Block:
        """The same code as a chain of `If`, for a reader that ignores `break`."""
        chain: Expr = None
        for case in reversed(self.cases):
            test: Expr = Effects("any", (*case.labels, case.test))
            if isinstance(self.subject, Name | Get) and len(case.labels) == 1 and not case.test:
                test = Operation("op", "==", self.subject, case.labels[0])
            is_last_resort = chain is None and (case.is_default or self.is_exhaustive)
            chain = case.body if is_last_resort else If("if", test, case.body, chain)
        return Block("block", (self.subject, chain))


class Try(NamedTuple):
    """Code that can be left at any point, and what then runs."""

    form: Literal["try"]
    body: tuple[Expr, ...]
    handlers: tuple[Expr, ...]
    otherwise: Expr = None  # Python's `else`
    final: Expr = None

    def as_branches(self) -> Block:
        """The same code with an `If` for each handler, for a reader that ignores exceptions."""
        handlers = (If("if", None, handler, None) for handler in self.handlers)
        return Block("block", (*self.body, *handlers, *filter(None, (self.otherwise, self.final))))


class For(NamedTuple):
    form: Literal["for"]
    pattern: Pattern
    items: Expr
    body: Expr


class While(NamedTuple):
    form: Literal["while"]
    test: Expr
    body: Expr


class Return(NamedTuple):
    form: Literal["return"]
    value: Expr
    is_labelled: bool = False  # Kotlin's `return@name`, which may only leave a lambda


class Jump(NamedTuple):
    """Any other change in the order of execution. At a `label`, control may come from anywhere."""

    form: Literal["jump"]
    kind: Literal["throw", "break", "continue", "label"]
    value: Expr = None  # what is thrown, or what Java's `yield` gives to its switch


class Let(NamedTuple):
    form: Literal["let"]
    pattern: Pattern
    value: Expr
    type: Expr
    type_text: str = ""  # only for a Go slice, whose type is no expression, or in the detailed IR


class Const(NamedTuple):
    """A variable that is evaluated at its first use."""

    form: Literal["const"]
    name: str
    value: Expr
    type: Expr
    type_text: str = ""


class Assign(NamedTuple):
    form: Literal["set"]
    target: Expr  # a Name, a Get or an Index, or a List of them
    value: Expr
    line: int = 0  # 0 if the source has something else here, such as an `export`
    is_compound: bool = False  # `a += b`, whose value is the Operation `a + b`


class Mutate(NamedTuple):
    """A write of a value that we do not model: `a++`, `delete a.b` or `out a`."""

    form: Literal["mutate"]
    target: Expr
    line: int


class FieldsPattern(NamedTuple):
    form: Literal["fields"]
    entries: tuple[tuple[str, Pattern, Expr], ...]  # each key, what it binds, and its default
    rest: Pattern


class ItemsPattern(NamedTuple):
    form: Literal["items"]
    patterns: tuple[Pattern, ...]
    defaults: tuple[Expr, ...] = ()


class Parameter(NamedTuple):
    pattern: Pattern
    type: Expr = None
    default: Expr = None
    annotations: tuple[Expr, ...] = ()
    kind: str = ""  # or "self", "rest", "keywords", or "field" if it also declares one
    line: int = 0
    type_text: str = ""


class Function(NamedTuple):
    form: Literal["func"]
    name: str
    parameters: tuple[Parameter, ...]
    body: Expr  # None if it is abstract
    line: int  # that of its name
    annotations: tuple[Expr, ...] = ()
    returns: Expr = None
    traits: tuple[str, ...] = ()  # "static", "getter", "constructor", "private", ASIDE
    start_line: int = 0
    returns_text: str = ""
    span: tuple[int, int] = (0, 0)  # its bytes in the text that was parsed, without C#'s attributes


class Class(NamedTuple):
    form: Literal["class"]
    name: str
    bases: tuple[Expr, ...]
    members: tuple[Expr, ...]
    line: int  # that of its name
    annotations: tuple[Expr, ...] = ()
    traits: tuple[str, ...] = ()  # "interface", "abstract", "object", "record", "enum", "sealed"
    start_line: int = 0
    base_texts: tuple[str, ...] = ()
    type_parameters: tuple[str, ...] = ()
    underlying: str = ""  # as written, for a Go type that is neither a struct nor an interface


class Field(NamedTuple):
    form: Literal["field"]
    name: str
    value: Expr
    type: Expr
    line: int
    annotations: tuple[Expr, ...] = ()
    # "static", "private", "final", "property", "component" (of a record), "optional", "required",
    # and "embedded" in Go
    traits: tuple[str, ...] = ()
    declaration_line: int = 0  # where the declaration that gives its type starts
    type_text: str = ""


class Interface(NamedTuple):
    """A TypeScript interface, type alias or `declare class`. It has no code, and binds no name."""

    form: Literal["interface"]
    name: str
    line: int
    # What follows its name and parameters, as written: `extends A { b: string }`, or `= A[]`. Few
    # readers need it, so it is lowered only on demand.
    text: str = ""
    type_parameters: tuple[str, ...] = ()

    @property
    def is_alias(self) -> bool:
        return self.text.startswith("=")


class Impl(NamedTuple):
    """Adds methods to a type that is declared elsewhere."""

    form: Literal["impl"]
    type: Expr
    bases: tuple[Expr, ...]
    members: tuple[Expr, ...]


class Module(NamedTuple):
    """A module inside a file."""

    form: Literal["mod"]
    name: str
    statements: tuple[Expr, ...]


Value = Null | Number | Name | Get | Index | Call | Text | Operation | List | Map | Spread | With
Control = Block | Effects | If | Switch | Case | Try | For | While | Return | Jump
Declaration = Let | Const | Import | Use | Function | Class | Field | Interface | Impl | Module
Node = Value | Cast | Assign | Mutate | Control | Declaration
Expr = Node | str | int | bool | None
Pattern = str | FieldsPattern | ItemsPattern
Plain = Any  # an Expr or a Pattern as a lowering writes it

NULL = Null("null")
THIS = Name("name", "this")


def read(plain: Plain) -> Any:
    """The typed node, or the literal, that a lowering wrote."""
    if type(plain) is not tuple:
        return plain
    node_type, defaults, readers = _LAYOUTS[plain[0]]
    if not readers and len(plain) == len(defaults):
        return _new(node_type, plain)
    fields = [*plain, *defaults[len(plain) :]]
    for position, reader in readers:
        if fields[position]:
            fields[position] = reader(fields[position])
    return _new(node_type, fields)


def read_all(plain: Sequence[Plain]) -> tuple[Expr, ...]:
    return tuple(map(read, plain))


def _read_parameters(rows: Sequence[Plain]) -> tuple[Parameter, ...]:
    return tuple(
        Parameter(read(pattern), read(declared), read(default), read_all(annotations), *rest)
        for pattern, declared, default, annotations, *rest in rows
    )


def _read_rows(rows: Sequence[Plain]) -> tuple[tuple[Expr, ...], ...]:
    return tuple(map(read_all, rows))


def _layout(
    node_type: Any,
) -> tuple[type, tuple[object, ...], list[tuple[int, Callable[..., Any]]]]:
    """A type, the default of each field, and how to read each field that holds other nodes."""
    annotations = [hint.__forward_arg__ for hint in node_type.__annotations__.values()]
    readers = [(at, _READERS[text]) for at, text in enumerate(annotations) if text in _READERS]
    return node_type, tuple(map(node_type._field_defaults.get, node_type._fields)), readers


_new = tuple.__new__
_READERS: dict[str, Callable[..., Any]] = {
    "Expr": read,
    "Pattern": read,
    "tuple[Expr, ...]": read_all,
    "tuple[Case, ...]": read_all,
    "tuple[Pattern, ...]": read_all,
    "tuple[Parameter, ...]": _read_parameters,
    "tuple[tuple[str, Expr], ...]": _read_rows,
    "tuple[tuple[Expr, Expr], ...]": _read_rows,
    "tuple[tuple[str, Pattern, Expr], ...]": _read_rows,
}
# Each type is known by the `Literal` of its `form`.
_LAYOUTS = {
    node_type.__annotations__["form"].__forward_arg__.split("'")[1]: _layout(node_type)
    for node_type in (*get_args(Node), FieldsPattern, ItemsPattern)
}


def is_form(node: Plain, *forms: str) -> bool:
    return isinstance(node, tuple) and bool(node) and node[0] in forms


def last_name(node: Plain) -> str:
    """`c` for `c`, `a.b.c` and `a.b.c(1)`. The node may be plain or typed."""
    if is_form(node, "call", "as"):
        return last_name(node[1])
    return str(node[-1]) if is_form(node, "name", "get") else ""


def dotted(node: Expr) -> str:
    if isinstance(node, Get):
        return f"{dotted(node.holder)}.{node.name}"
    return dotted(node.callee) if isinstance(node, Call) else last_name(node)


def written_names(node: Expr) -> list[str]:
    """The parts of `a.b.c`. Empty for any other expression."""
    names = []
    while isinstance(node, Get):
        names.append(node.name)
        node = node.holder
    return [node.identifier, *reversed(names)] if isinstance(node, Name) else []


def path_of(names: list[str]) -> Plain:
    node: Plain = ("name", names[0])
    for name in names[1:]:
        node = ("get", node, name)
    return node


_PARTS: dict[str, Callable[[Any], Sequence[Expr]]] = {
    **dict.fromkeys(("null", "number", "name", "import", "use", "interface"), lambda node: ()),
    **dict.fromkeys(
        ("spread", "as", "return", "jump", "let", "const", "field"), lambda node: (node.value,)
    ),
    **dict.fromkeys(("text", "any"), lambda node: node.parts),
    **dict.fromkeys(("block", "mod"), lambda node: node.statements),
    "get": lambda node: (node.holder,),
    "index": lambda node: (node.holder, node.key),
    "call": lambda node: (node.callee, *node.arguments, *(value for _, value in node.keywords)),
    "op": lambda node: (node.left, node.right),
    "list": lambda node: node.items,
    "map": lambda node: [part for entry in node.entries for part in entry],
    "with": lambda node: (node.value, *(value for _, value in node.fields)),
    "if": lambda node: (node.test, node.then, node.otherwise),
    "switch": lambda node: (node.subject, *node.cases),
    "case": lambda node: (*node.labels, node.test, node.body),
    "try": lambda node: (*node.body, *node.handlers, node.otherwise, node.final),
    "for": lambda node: (node.items, node.body),
    "while": lambda node: (node.test, node.body),
    "set": lambda node: (node.target, node.value),
    "mutate": lambda node: (node.target,),
    "func": lambda node: (*node.annotations, node.body),
    "class": lambda node: (*node.annotations, *node.members),
    "impl": lambda node: node.members,
}


def parts(node: Node) -> Sequence[Expr]:
    """The expressions directly inside a node, literals too. Types and defaults are left out."""
    return _PARTS[node.form](node)


def descendants(*roots: Expr) -> Iterator[Node]:
    """Every node of these trees but the literals, in source order."""
    pending = list(reversed(roots))
    while pending:
        node = pending.pop()
        if isinstance(node, tuple):
            yield node
            pending += reversed(parts(node))


def walk(*roots: Expr) -> Iterator[Node]:
    """The same as `descendants`, but each node costs a step of the budget that is in use."""
    for node in descendants(*roots):
        spend()
        yield node
