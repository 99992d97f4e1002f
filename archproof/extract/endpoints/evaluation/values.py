"""What an expression can evaluate to: these classes, or a `str`, `int` or `bool`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from archproof.languages import ir
from archproof.model.budget import Site as Site
from archproof.model.budget import cut, spend

if TYPE_CHECKING:
    from archproof.extract.endpoints.evaluation.world import Frame, Module, Scope

Value = Any
T = TypeVar("T")
MAX_ALTERNATIVES = 32
_MAX_KEPT = 512
_MAX_WAITING = 8
LIBRARY_PART = "<library>"  # the field for what an object has from a library's base class


class _Null:
    pass


NULL = _Null()


@dataclass(eq=False)
class Owner:
    """A function or class, as that on whose parameters a finding depends."""

    name: str
    module: "Module"
    is_hot: bool = False  # its callers know something that we need
    is_wrapper: bool = False  # and without them we know nothing, not just a prefix less
    is_called: bool = False


@dataclass(eq=False, repr=False)
class Code(Owner):
    node: Any = None  # an ir.Function
    closures: int = 0
    is_eventful: bool = False
    result: Value = None  # what it returns when it is run alone, if that leads to a handle
    plain: set[str] = field(default_factory=set)  # parameters that are just a path's `{id}`


@dataclass(slots=True, unsafe_hash=True)  # never changed, but a frozen one is slow to make
class Unknown:
    name: str = ""  # of the variable or field that held it
    owner: Owner | None = None  # set if it comes from a parameter
    parameter: str = ""
    env: str = ""  # set if it comes from this environment variable or setting
    is_silent: bool = False  # it has a default, which follows it in the text
    depth: int = 0  # how many members deep in the parameter it is

    def called(self, name: str) -> "Unknown":
        return Unknown(name, self.owner, self.parameter, self.env, self.is_silent, self.depth)

    def inside(self, name: str) -> "Unknown":
        """A member. Callers are asked for `options.url`, but not for `context.config.url`."""
        owner = None if self.depth else self.owner
        return Unknown(name, owner, self.parameter, self.env, False, self.depth + 1)


UNKNOWN = Unknown()


@dataclass(eq=False)
class Text:
    """A concatenation. `texts.expand` spells it out."""

    parts: tuple[Value, ...]

    def __post_init__(self) -> None:
        spend(len(self.parts))


@dataclass(eq=False)
class Either:
    values: tuple[Value, ...]
    test: object = None  # two with the same test take the same branch


@dataclass(eq=False)
class Items:
    values: list[Value]
    is_text: bool = False  # a builder of text or of a URL, whose value is its items joined

    def __post_init__(self) -> None:
        spend(len(self.values))

    def add(self, values: Sequence[Value]) -> None:
        spend(len(values))
        self.values += values


@dataclass(eq=False)
class Spread:
    """Among `Items`: all the items of a value that is not yet known."""

    value: Value


@dataclass(eq=False, repr=False)
class Record:
    """An object, dictionary or struct."""

    fields: dict[str, Value] = field(default_factory=dict)
    of: "Class | None" = None
    rest: tuple[Value, ...] = ()  # where the fields that it lacks come from
    postponed: list[Value] = field(default_factory=list)  # base constructors that have not run

    def __post_init__(self) -> None:
        spend(len(self.fields))


@dataclass(eq=False, repr=False)
class Closure:
    code: Code
    scope: "Scope"
    this: Value = None
    of: "Class | None" = None
    decorators: tuple[Value, ...] = ()
    is_spent: bool = False  # it was run on the receiver that it is written for


@dataclass(eq=False, repr=False)
class Class(Owner):
    node: Any = None  # an ir.Class
    frame: Any = None  # the Frame that declared it
    bases: list[Value] = field(default_factory=list)
    members: dict[str, list[tuple[ir.Expr, "Frame"]]] = field(default_factory=dict)
    asides: list[tuple[ir.Expr, "Frame"]] = field(default_factory=list)  # see `ir.ASIDE`
    statics: Record = field(default_factory=Record)
    generic: Record | None = None  # an instance of which nothing is known
    instances: list[Record] = field(default_factory=list)
    left_out: set[Site] = field(default_factory=set)  # where instances past the bound were made


@dataclass(eq=False, repr=False)
class Outside:
    """Something of a library, by its dotted name. A call adds `()` to the name."""

    name: str
    arguments: tuple[Value, ...] = ()  # of every call in the name
    line: int = 0


@dataclass(eq=False, repr=False)
class Handle:
    """An object of a framework that we model. Its methods are the rules `<kind>:<method>`."""

    kind: str
    fields: dict[str, Value] = field(default_factory=dict)
    owner: Owner | None = None  # set if it is only known to be a parameter of this type


@dataclass(eq=False, repr=False)
class Bound:
    handle: Handle
    name: str


@dataclass(eq=False, repr=False, slots=True)
class Lazy:
    """Work that may need other files, and so waits until its result is asked for."""

    compute: Callable[[], Value] | None
    name: str = ""
    inputs: tuple[Value, ...] = ()
    path: str = ""  # the file that it imports from
    value: Value = None


def force(value: Value) -> Value:
    while type(value) is Lazy:
        if value.value is None:
            spend()
            compute, value.compute = value.compute, None
            if compute is None:
                return Unknown(value.name)  # it depends on itself
            try:
                result = force(compute())
            finally:
                value.compute = compute
            is_nameless = type(result) is Unknown and not result.name
            value.value = result.called(value.name) if is_nameless else result
            value.compute, value.inputs = None, ()
        value = value.value
    return value


def settled(value: Value) -> Value:
    """What is known of a value without doing any work."""
    return value.value if type(value) is Lazy and value.value is not None else value


def resolved(value: Value) -> Value:
    """Forces a value and all its alternatives, for a `Lazy` that derives its own value from them.

    After `self.x = self.x.y`, that `Lazy` is itself among the alternatives. Forced now, while it is
    underway, it is unknown. Left for later, it would lead to `self.x.y.y`, and so on without end.
    """
    value = force(value)
    return either(alternatives(value), value.test) if type(value) is Either else value


def apart_if_many(choices: list[Value]) -> tuple[list[Value], Either | None]:
    """Takes out the choices that are not yet known, if they are many, to be followed as one.

    Otherwise each `if (c) builder = builder.add()`, or `Status = Status.Paid`, would double them.
    """
    waiting = tuple(choice for choice in choices if type(choice) is Lazy)
    if len(waiting) <= _MAX_WAITING:
        return choices, None
    return [choice for choice in choices if type(choice) is not Lazy], Either(waiting)


def capped(values: list[Value], limit: int) -> list[Value]:
    """The first `limit` values, and an unknown for the text among the rest.

    Where text is lost, a fact that needs it says that it is unknown. Anything else could be a
    client, a router or a function, whose facts would vanish. So more are kept, and a loss is a gap.
    """
    if len(values) <= limit:
        return values
    others = {_likeness(value): value for value in values[limit:] if not _is_text(value)}
    kept = [*values[:limit], *others.values()]
    if len(kept) > _MAX_KEPT:
        cut("alternatives")
        del kept[_MAX_KEPT:]
    return kept if len(kept) == len(values) else [*kept, UNKNOWN]


def _likeness(value: Value) -> object:
    """Chains of library calls are alike if they differ only in texts, or in their middle."""
    if type(value) is not Outside:
        return id(value)
    spend(len(value.arguments))
    links = value.name.split("()")
    return (
        *links[:2],
        *links[2:][-2:],
        *(id(argument) for argument in value.arguments if not _is_text(argument)),
    )


def _is_text(value: Value) -> bool:
    value = settled(value)
    if type(value) is Either:
        return all(type(settled(leaf)) in _TEXT_TYPES for leaf in _leaves(value, settled))
    return type(value) in _TEXT_TYPES


_TEXT_TYPES = (str, int, bool, Text, Unknown, _Null)


def either(values: Iterable[Value], test: object = None) -> Value:
    kept: list[Value] = []
    seen: set[Value] = {NULL}
    for value in values:
        spend()
        key = (type(value), value) if type(value) is bool else value  # in a set, True is 1
        if key not in seen:
            seen.add(key)
            kept.append(value)
            if type(value) is Either:
                spend(len(value.values))
                seen.update(each for each in value.values if type(each) is not bool)
    kept = capped(kept, MAX_ALTERNATIVES)
    return Either(tuple(kept), test) if len(kept) > 1 else kept[0] if kept else NULL


def alternatives(value: Value, look: Callable[[Value], Value] = force) -> list[Value]:
    spend()
    if type(value := look(value)) is not Either:
        return [value]
    return capped(list(_leaves(value, look)), MAX_ALTERNATIVES)


def _leaves(value: Either, look: Callable[[Value], Value]) -> Iterator[Value]:
    pending: list[Value] = [value]
    seen: dict[int, Value] = {}  # it holds the values, so that no id is used again
    while pending:
        spend()
        current = look(pending.pop())
        if id(current) not in seen:
            seen[id(current)] = current
            if type(current) is Either:
                pending += reversed(current.values)
            else:
                yield current


def items_of(value: Value, enclosing: tuple[Items, ...] = ()) -> list[Value]:
    """The items of a list, or the value itself if it is none."""
    items = []
    for choice in alternatives(value):
        if type(choice) is not Items or choice.is_text:
            items += [] if choice is NULL else [choice]
        elif choice not in enclosing:  # a list that is spread into itself has no other items
            spend(len(choice.values) + len(enclosing))
            for item in choice.values:
                is_spread = type(item) is Spread
                items += items_of(item.value, (*enclosing, choice)) if is_spread else [item]
    return items


def find(value: Value, kind: type[T], seen: set[Value] | None = None) -> Iterator[T]:
    """The values of a class in `value`, also inside lists and the middleware that wraps them."""
    seen = set() if seen is None else seen
    for item in items_of(value):
        for alternative in alternatives(item):
            if type(alternative) is Record and kind is not Record:
                alternative = alternative.fields.get(LIBRARY_PART, alternative)
            alternative = alternative.handle if type(alternative) is Bound else alternative
            if isinstance(alternative, kind):
                yield alternative
            elif type(alternative) is Items and not alternative.is_text and alternative not in seen:
                seen.add(alternative)
                yield from find(alternative, kind, seen)
            elif type(alternative) is Outside and alternative not in seen:
                seen.add(alternative)
                for argument in alternative.arguments:
                    yield from find(argument, kind, seen)


def unknown_of(value: Value) -> Unknown:
    """A value that is no text, as a hole in one."""
    if type(value) is Outside:
        return Unknown(value.name.removesuffix("()").rpartition(".")[2])
    return value if type(value) is Unknown else UNKNOWN
