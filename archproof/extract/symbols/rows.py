"""What one file declares and uses, before any name is resolved. It is cached as plain tuples."""

from typing import Any, NamedTuple

from archproof.model.symbols import UseKind

# How a value is reached: a start, and then each member's name or call. `a.b(1)` is
# (("name", "a"), "b", ("call", 1)). A local variable is replaced by the steps of its value.
# The other starts are ("type", name), ("import", module, name), ("symbol", number) and
# ("super", number). ("new", count) is a call that is known to make an object, and
# ("implied", 0) is the unwritten call of a base class's constructor.
Steps = tuple[Any, ...]
UNKNOWN: Steps = (("unknown",),)
LITERAL: Steps = (("literal",),)
INSTANCE = ("instance", 0)  # the step from a type to a value of that type
ANY_COUNT = -1  # of arguments
FILE = 0  # the number of the file's own symbol
ADDITION = "addition"  # the kind of a block that adds methods to a type, as in Go and Rust


class Declared(NamedTuple):
    kind: str
    name: str
    line: int
    parent: int
    modifiers: tuple[str, ...] = ()
    namespace: str = ""
    annotations: tuple[tuple[Steps, tuple[str | None, ...]], ...] = ()  # with their arguments
    bases: tuple[Steps, ...] = ()
    # A field's type or a function's result, and then the wrapper around it, as in `Optional[A]`.
    types: tuple[Steps, ...] = ()
    value: Steps = UNKNOWN  # a field's first value, or the type that an addition is for
    parameters: tuple[Steps, ...] = ()
    counts: tuple[int, int] = (0, 0)  # the least and the most arguments
    throws: tuple[Steps, ...] = ()
    is_extension: bool = False


class Written(NamedTuple):
    """A use."""

    source: int
    steps: Steps
    lines: tuple[int, ...]  # one for each step. It is 0 for one that is not written here
    kind: UseKind  # of the last step


class FileRows(NamedTuple):
    symbols: list[Any]  # each is a `Declared`
    uses: list[Any]  # each is a `Written`
    imports: dict[str, Steps]
    exports: dict[str, Steps]  # where a file exports under other names than it declares
    opened: list[str]  # the modules all of whose names it imports
    type_parameters: list[str]
    broken_line: int | None
