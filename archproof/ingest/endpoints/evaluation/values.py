"""What an expression can evaluate to: these classes, or a `str`, `int` or `bool`."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from archproof.ingest.endpoints import ir

if TYPE_CHECKING:
    from archproof.ingest.endpoints.evaluation.world import Frame, Module, Scope

Value = Any
T = TypeVar("T")
MAX_ALTERNATIVES = 32
LIBRARY_PART = "<library>"  # the field for what an object has from a library's base class


class Site(NamedTuple):
    path: str
    line: int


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


@dataclass(eq=False)
class Either:
    values: tuple[Value, ...]
    test: object = None  # two with the same test take the same branch


@dataclass(eq=False)
class Items:
    values: list[Value]
    is_text: bool = False  # a builder of text or of a URL, whose value is its items joined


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


def either(values: Iterable[Value], test: object = None) -> Value:
    kept: list[Value] = []
    for value in values:
        is_known = any(type(k) is Either and any(value is v for v in k.values) for k in kept)
        if (
            not is_known
            and value is not NULL
            and not any(type(value) is type(k) and value == k for k in kept)
        ):
            kept.append(value)
    if len(kept) > MAX_ALTERNATIVES:
        kept[MAX_ALTERNATIVES:] = [UNKNOWN]
    return Either(tuple(kept), test) if len(kept) > 1 else kept[0] if kept else NULL


def alternatives(value: Value, look: Callable[[Value], Value] = force) -> list[Value]:
    found: list[Value] = []
    pending, seen = [value], set()
    while pending and len(found) < MAX_ALTERNATIVES:
        each = look(pending.pop())
        if id(each) not in seen:
            seen.add(id(each))
            if type(each) is Either:
                pending += reversed(each.values)
            else:
                found.append(each)
    return [*found, UNKNOWN] if pending else found


def items_of(value: Value, depth: int = 6) -> list[Value]:
    """The items of a list, or the value itself if it is none."""
    found = []
    for each in alternatives(value):
        if type(each) is not Items or each.is_text:
            found += [] if each is NULL else [each]
            continue
        for item in each.values if depth else [UNKNOWN]:
            found += items_of(item.value, depth - 1) if type(item) is Spread else [item]
    return found


def find(value: Value, kind: type[T], depth: int = 4) -> Iterator[T]:
    """The values of a class in `value`, also inside lists and the middleware that wraps them."""
    for item in items_of(value):
        for each in alternatives(item):
            if type(each) is Record and kind is not Record:
                each = each.fields.get(LIBRARY_PART, each)
            each = each.handle if type(each) is Bound else each
            if isinstance(each, kind):
                yield each
            elif depth and type(each) is Items and not each.is_text:
                yield from find(each, kind, depth - 1)
            elif depth and type(each) is Outside:
                for argument in each.arguments:
                    yield from find(argument, kind, depth - 1)


def unknown_of(value: Value) -> Unknown:
    """A value that is no text, as a hole in one."""
    if type(value) is Outside:
        return Unknown(value.name.removesuffix("()").rpartition(".")[2])
    return value if type(value) is Unknown else UNKNOWN
