"""The few shapes of code that every language is lowered to."""

from collections.abc import Sequence
from typing import Literal, NamedTuple


class Name(NamedTuple):
    parts: tuple[str, ...]  # `a.b.c`


class Constant(NamedTuple):
    text: str  # a number, `true`, `false`, `null`, a string's contents or a bare `case` label


class Member(NamedTuple):
    """A property of something that has no name, as in `load().status`."""

    holder: "Shape"
    name: str


class Operation(NamedTuple):
    operator: str  # and, or, not, a comparison, in, list or assume
    operands: Sequence["Shape"]


class Call(NamedTuple):
    receiver: "Shape | None"
    callee: str
    types: Sequence[str]
    arguments: Sequence["Shape"]
    line: int
    creates: bool = False  # `new`


class Assign(NamedTuple):
    target: "Shape"
    value: "Shape | None"  # None if it cannot be known, as after `+=`
    line: int
    declares: bool = False


class Block(NamedTuple):
    items: Sequence["Shape"] = ()
    has_value: bool = False  # that of its last item
    ends: Sequence[str] = ()  # variables that end with it, and may have hidden others


class Choice(NamedTuple):
    """An `if`, a conditional expression or a switch. A default arm has no condition."""

    arms: Sequence[tuple["Shape | None", "Shape"]]
    catches_break: bool = False
    falls_through: bool = False


class Loop(NamedTuple):
    condition: "Shape | None"
    body: "Shape"


class Try(NamedTuple):
    body: "Shape"
    handlers: Sequence["Shape"]
    final: "Shape | None"


class Exit(NamedTuple):
    kind: Literal["leave", "break", "jump"]  # "jump": control may arrive here from anywhere
    value: "Shape | None" = None


class Parameter(NamedTuple):
    name: str
    type: str
    line: int


class Function(NamedTuple):
    name: str  # "" for a lambda
    parameters: Sequence[Parameter]
    body: "Shape"
    line: int
    annotations: Sequence[str] = ()  # as written
    returns: str = ""
    constructs: bool = False


class Type(NamedTuple):
    name: str
    bases: Sequence[str]
    annotations: Sequence[str]
    needs: Sequence[Parameter]  # beside the parameters of the constructors in its body
    body: "Shape"
    line: int
    is_value: bool = False


Shape = (
    Name
    | Constant
    | Member
    | Operation
    | Call
    | Assign
    | Block
    | Choice
    | Loop
    | Try
    | Exit
    | Function
    | Type
)
UNKNOWN = Block()


def member(holder: Shape, name: str) -> Shape:
    return Name((*holder.parts, name)) if isinstance(holder, Name) else Member(holder, name)


def negated(shape: Shape) -> Shape:
    return Operation("not", [shape])
