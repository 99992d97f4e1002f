"""What an expression can evaluate to. `Value`, at the end, is the union of it all."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, TypeAlias, final

from archproof.languages import ir
from archproof.model.budget import Site, spend

LIBRARY_PART = "<library>"  # the field for what an object inherits from a library's class


@final
class Null:
    pass


NULL = Null()


@final
@dataclass(eq=False, repr=False, slots=True)
class Scope:
    parent: "Scope | None"
    holder: "Value | None" = None  # the object or class whose members are in scope here
    is_function: bool = False
    names: dict[str, "Value"] = field(default_factory=dict)


class Caller(NamedTuple):
    site: Site
    arguments: tuple["Value", ...]
    callee: "Code"


@final
@dataclass(eq=False, repr=False)
class Module:
    """A file, or the folder of a package."""

    path: str
    scope: Scope
    frameworks: Sequence[str] = ()  # those of which the file has a marker
    has_exports: bool = False  # other files see `module.exports`, and not its scope
    tree: Sequence[ir.Expr] = ()
    uses: list[str] = field(default_factory=list)  # the modules of which it imports every name
    classes: list["Class"] = field(default_factory=list)
    jobs: list[tuple["Closure", tuple[Caller, ...]]] = field(default_factory=list)  # to run alone
    waiting: list["Lazy"] = field(default_factory=list)
    followed_names: set[str] = field(default_factory=set)  # work that waits on these must be done
    globals: dict[str, "Value"] = field(default_factory=dict)  # names that it does not declare

    def has_marker(self, framework: str) -> bool:
        return framework in self.frameworks

    @property
    def exports(self) -> "Value":
        holder = self.scope.names.get("module") if self.has_exports else None
        return holder.fields.get("exports", UNKNOWN) if type(holder) is Record else self


@dataclass(eq=False, repr=False)
class Owner:
    """A function or class whose parameters a route or a request can depend on."""

    name: str
    module: Module
    needs_callers: bool = field(default=False, init=False)  # they know a part of an endpoint
    is_called: bool = field(default=False, init=False)


@final
@dataclass(eq=False, repr=False)
class Code(Owner):
    """A function's source, and what is known of it. All of its closures share this."""

    node: ir.Function
    closure_count: int = 0
    lacks_closures: bool = False  # some were past the bound, and were not run
    is_wrapper: bool = False  # its callers give the whole URL, and not just a prefix
    is_in_wrapper: bool = False
    sends_requests: bool = False
    result: "Value | None" = None  # what it returns when it is run alone, if that holds a handle
    id_parameters: set[str] = field(default_factory=set)  # each is just the `{id}` of a path

    @property
    def takes_self(self) -> bool:
        return any(parameter.kind == "self" for parameter in self.node.parameters)


@final
@dataclass(slots=True, unsafe_hash=True)  # It is never changed, but a frozen one is slow to make.
class Unknown:
    name: str = ""  # of the variable or field that held it
    owner: Owner | None = None  # set if it comes from a parameter
    parameter: str = ""
    env: str = ""  # set if it comes from this environment variable or setting
    is_optional: bool = False  # a text is complete without it, as when a default follows it
    depth: int = 0  # how many members deep in the parameter it is

    def named(self, name: str) -> "Unknown":
        return Unknown(name, self.owner, self.parameter, self.env, self.is_optional, self.depth)

    def member(self, name: str) -> "Unknown":
        """Callers are asked for `options.url`, but not for `context.config.url`."""
        if name == "constructor":  # `message.constructor.name` is as near as `message.name`.
            return self.named(name)
        owner = None if self.depth else self.owner
        return Unknown(name, owner, self.parameter, self.env, False, self.depth + 1)


UNKNOWN = Unknown()


@final
@dataclass(eq=False)
class Text:
    """A concatenation. `texts.expand` spells it out."""

    parts: tuple["Value", ...]

    def __post_init__(self) -> None:
        spend(len(self.parts))


@final
@dataclass(eq=False)
class Either:
    values: tuple["Value", ...]
    test: object = None  # two with the same test take the same branch


@final
@dataclass(eq=False)
class Items:
    values: list["Value"]
    is_text: bool = False  # it builds a text, and its value is its items joined

    def __post_init__(self) -> None:
        spend(len(self.values))

    def add(self, values: Sequence["Value"]) -> None:
        spend(len(values))
        self.values += values


@final
@dataclass(eq=False)
class Spread:
    """Stands in a list for all the items of a value that is not yet known."""

    value: "Value"


@final
@dataclass(eq=False, repr=False)
class Record:
    """An object, dictionary or struct."""

    fields: dict[str, "Value"] = field(default_factory=dict)
    of: "Class | None" = None
    rest: tuple["Value", ...] = ()  # where the fields that it lacks come from
    postponed: list["Lazy"] = field(default_factory=list)  # base constructors that have not run
    made_at: Site | None = None  # the outermost call that led to its constructor
    # The fields over which an unknown object was spread, and which it may have replaced.
    overridable: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        spend(len(self.fields))


@final
@dataclass(eq=False, repr=False)
class Closure:
    """A function, or a method. A class holds its methods with no `this`."""

    code: Code
    scope: Scope
    this: "Value | None" = None
    of: "Class | None" = None  # the class in which it is written
    decorators: tuple["Value", ...] = ()
    has_run: bool = False  # on the receiver that it is written for, so it need not run alone

    @property
    def node(self) -> ir.Function:
        return self.code.node

    @property
    def module(self) -> Module:
        return self.code.module

    @property
    def site(self) -> Site:
        return Site(self.module.path, self.node.line)

    def bound_to(self, this: "Value | None") -> "Closure":
        return Closure(self.code, self.scope, this, self.of, self.decorators)


@final
class Field(NamedTuple):
    """The declaration of a field. Its value is in each `Record`."""

    node: ir.Field
    module: Module
    scope: Scope
    of: "Class"


@final
@dataclass(eq=False, repr=False)
class Class(Owner):
    node: ir.Class
    scope: Scope  # of its body
    bases: list["Value"] = field(default_factory=list)
    members: dict[str, list[Closure | Field]] = field(default_factory=dict)  # with their overloads
    constructors: list[Closure] = field(default_factory=list)  # by their number of parameters
    asides: list[Closure] = field(default_factory=list)  # see `ir.ASIDE`
    statics: Record = field(default_factory=Record)
    generic: Record | None = None  # an instance of which nothing is known
    instances: list[Record] = field(default_factory=list)
    dropped: set[Site] = field(default_factory=set)  # where instances past the bound were made

    @property
    def site(self) -> Site:
        return Site(self.module.path, self.node.line)


@final
@dataclass(eq=False, repr=False)
class External:
    """Something of a library, by its dotted name. A call adds `()` to the name."""

    name: str
    arguments: tuple["Value", ...] = ()  # of every call in the name


@dataclass(eq=False, repr=False)
class Handle:
    """An object of a framework that we model. Its methods are the rules `<kind>:<method>`."""

    is_router: ClassVar[bool] = False
    is_client: ClassVar[bool] = False

    kind: str
    fields: dict[str, "Value"] = field(default_factory=dict)
    owner: Owner | None = None  # set if it is only known to be a parameter of this type
    whole: Record | None = field(default=None, kw_only=True)  # the instance that inherits from it

    @property
    def framework(self) -> str:
        return self.kind.partition(".")[0]


@final
@dataclass(eq=False, repr=False)
class Bound:
    """A handle's method that has not been called yet."""

    handle: Handle
    name: str


@final
@dataclass(eq=False, repr=False, slots=True)
class Lazy:
    """Work that may need other files, and so waits until its result is asked for."""

    compute: Callable[[], "Value"] | None
    name: str = ""
    inputs: tuple["Value", ...] = ()
    path: str = ""  # the file that it imports from
    value: "Value | None" = None

    @property
    def is_underway(self) -> bool:
        return self.compute is None and self.value is None


_Data: TypeAlias = str | int | bool | Null | Unknown | Text | Items | Spread | Record
Value: TypeAlias = _Data | Closure | Class | Module | External | Handle | Bound | Either | Lazy


def name_of(value: Value) -> str:
    return value.name if isinstance(value, (Unknown, External, Lazy, Class, Bound)) else ""


def needs_callers(value: Value) -> bool:
    owner = value.code if type(value) is Closure else value
    return isinstance(owner, Owner) and owner.needs_callers


def unknown_of(value: Value) -> Unknown:
    """The hole that a value leaves in a text, if it is no text itself."""
    if type(value) is External:
        return Unknown(value.name.removesuffix("()").rpartition(".")[2])
    return value if type(value) is Unknown else UNKNOWN


def contents(value: Value) -> Collection[Value]:
    """The values directly inside a text, list, choice or object."""
    if type(value) is Items or type(value) is Either:
        return value.values
    if type(value) is Record:
        return value.fields.values()
    return value.parts if type(value) is Text else ()
