"""Types and effects, and how they are written."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

Effect = Literal["Async", "DivByZero", "Graph", "Output"]
GENERIC = sys.maxsize  # the level of a variable that each use of its binding replaces
_LONGEST_SHOWN = 2000


@dataclass(eq=False, slots=True)
class Variable:
    level: int = GENERIC  # how many `let` values enclose the place where it belongs
    link: "Type | None" = None


@dataclass(eq=False, slots=True)
class Effects:
    """What a call may do: its `own` effects, and those of the calls that it makes."""

    level: int = GENERIC
    own: set[Effect] = field(default_factory=set)
    calls: list["Call"] = field(default_factory=list)
    link: "Effects | None" = None

    def current(self) -> "Effects":
        effects = self
        while effects.link:
            effects = effects.link
        if effects is not self:
            self.link = effects
        return effects


class Call(NamedTuple):
    effects: Effects
    caught: bool = False  # it stands inside `catch`, which takes DivByZero away


class Named(NamedTuple):
    name: str
    arguments: tuple["Type", ...] = ()


class Arrow(NamedTuple):
    parameters: tuple["Type", ...]
    rest: "Type | None"  # that of any further arguments
    result: "Type"
    effects: Effects


Type: TypeAlias = Variable | Named | Arrow

NUM, STR, BOOL, SYM, UNIT = map(Named, ("Num", "Str", "Bool", "Sym", "Unit"))
DATA = Named("Data")  # a list of mixed items, which can only be shown and compared


def list_of(item: Type) -> Named:
    return Named("List", (item,))


def arrow(
    parameters: Sequence[Type],
    result: Type,
    effects: Effect | Effects | None = None,
    rest: Type | None = None,
) -> Arrow:
    if not isinstance(effects, Effects):
        effects = Effects(own={effects} if effects else set())
    return Arrow(tuple(parameters), rest, result, effects)


def resolved(type_: Type) -> Type:
    end = type_
    while isinstance(end, Variable) and end.link is not None:
        end = end.link
    while isinstance(type_, Variable) and type_.link is not None:
        type_.link, type_ = end, type_.link
    return end


def parts_of(type_: Named | Arrow) -> tuple[Type, ...]:
    if isinstance(type_, Named):
        return type_.arguments
    return (*type_.parameters, *([type_.rest] if type_.rest else ()), type_.result)


def reached(effects: Effects) -> Iterator[Call]:
    """`effects` and all that it calls, each with whether a `catch` lies on the way there."""
    pending, seen = [Call(effects)], set()
    while pending:
        part, caught = pending.pop()
        call = Call(part.current(), caught)
        yield call
        if call not in seen:
            seen.add(call)
            pending += (Call(inner, caught or too) for inner, too in call.effects.calls)


def escaping(call: Call) -> set[Effect]:
    return call.effects.own - {"DivByZero"} if call.caught else call.effects.own


def effects_of(effects: Effects) -> frozenset[Effect]:
    return frozenset(effect for call in reached(effects) for effect in escaping(call))


def shown(*types: Type) -> list[str]:
    """Such as `(List[a], Num...) -> a ! Output`. A variable has one letter in all of `types`."""
    letters: dict[Variable, str] = {}
    return [_shown(type_name, letters) for type_name in types]


def _shown(type_: Type, letters: dict[Variable, str]) -> str:
    # Shared parts can spell a type of any length, so this stops early and does not recurse.
    text = ""
    pending: list[Type | str] = [type_]
    while pending and len(text) < _LONGEST_SHOWN:
        item = pending.pop()
        item = item if isinstance(item, str) else resolved(item)
        if isinstance(item, str):
            text += item
        elif isinstance(item, Variable):
            round_, letter = divmod(len(letters), 26)
            text += letters.setdefault(item, f"{chr(ord('a') + letter)}{round_ or ''}")
        else:
            pending += reversed(_spelling(item))
    return text + "…" if pending else text


def _spelling(type_: Named | Arrow) -> list[Type | str]:
    if isinstance(type_, Named):
        return [type_.name, "[", *type_.arguments, "]"] if type_.arguments else [type_.name]
    listed: list[Type | str] = [
        part for parameter in type_.parameters for part in (", ", parameter)
    ]
    if type_.rest:
        listed += [", ", type_.rest, "..."]
    effects = ", ".join(sorted(effects_of(type_.effects)))
    # Without brackets, the effects could be read as those of the function that is returned.
    is_ambiguous = isinstance(resolved(type_.result), Arrow) and effects
    result: list[Type | str] = ["(", type_.result, ")"] if is_ambiguous else [type_.result]
    return ["(", *listed[1:], ") -> ", *result, f" ! {effects}" if effects else ""]
