"""What code does, beside depending on things: its writes, calls, wiring and role checks."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from archproof.model.facts import Gap

Path = tuple[str, ...]  # `order.customer.tier`
# A condition, in plain tuples so that it can be cached: ("and", *guards), ("or", *guards) or
# ("is", path, relation, value). It has no negation, so dropping any part only weakens it.
Guard = tuple[Any, ...]
ALWAYS: Guard = ("and",)
NEVER: Guard = ("or",)


def comparisons_in(guard: Guard) -> Iterator[Guard]:
    if guard[0] == "is":
        yield guard
    else:
        for part in guard[1:]:
            yield from comparisons_in(part)


def combined(operator: str, parts: Iterable[Guard]) -> Guard:
    """Joins `parts` with `and` or `or`, and folds the constants among them."""
    flat: dict[Guard, None] = {}
    for part in parts:
        if part == (NEVER if operator == "and" else ALWAYS):
            return part
        flat.update(dict.fromkeys(part[1:] if part[0] == operator else [part]))
    return next(iter(flat)) if len(flat) == 1 else (operator, *flat)


def keeping(guard: Guard, is_kept: Callable[[Path], bool]) -> Guard:
    """What `guard` still says without its comparisons of other paths."""
    if guard[0] == "is":
        return guard if is_kept(guard[1]) else ALWAYS
    return combined(guard[0], (keeping(part, is_kept) for part in guard[1:]))


def without_oldest(guard: Guard) -> Guard | None:
    """The guard without the condition that was met first, or None if it has only one.

    Where conditions contradict each other, a call has probably changed the value between them.
    """
    return combined("and", guard[2:]) if guard[0] == "and" and len(guard) > 2 else None


def guard_text(guard: Guard) -> str:
    if guard[0] == "is":
        return f"{'.'.join(guard[1])} {guard[2]} {guard[3]}"
    parts = (guard_text(part) if part[0] == "is" else f"({guard_text(part)})" for part in guard[1:])
    return f" {guard[0]} ".join(parts) or ("true" if guard == ALWAYS else "false")


class CodePosition(NamedTuple):
    """Where in its file something happens."""

    function: str = ""  # its qualified name; "" at the top of the file
    serial: int = 0  # tells apart functions of one name, and lambdas
    order: int = 0  # its turn in the order in which the file is evaluated
    arms: tuple[tuple[int, int], ...] = ()  # each choice around it, with the arm taken

    def excludes(self, other: "CodePosition") -> bool:
        """Whether the two lie in different arms of one choice, so that only one can run."""
        taken = dict(self.arms)
        return any(taken.get(choice, arm) != arm for choice, arm in other.arms)


class Act(NamedTuple):
    """An `assignment`, a `call` or a `di_registration`, with what a query can match in it."""

    kind: str
    line: int
    evidence: str
    properties: Mapping[str, str]
    place: CodePosition = CodePosition()
    holder: Path = ()  # the object written to or called, with local aliases resolved
    guard: Guard = ALWAYS  # what must hold just before, of the variable that leads to it


class InjectableClass(NamedTuple):
    """A class, as a dependency-injection container sees it."""

    name: str
    line: int
    is_value: bool  # a record or data class, which no container builds unless it is registered
    needs: Sequence[tuple[str, int]]  # each type that is injected, with its line


class Behaviour(NamedTuple):
    """What the code of one file does."""

    acts: Sequence[Act] = ()
    classes: Sequence[InjectableClass] = ()
    locator_lines: Sequence[int] = ()  # the lines that name IServiceProvider
    gaps: Sequence[Gap] = ()


class Method(NamedTuple):
    """A C# method, as a `permission` sees it."""

    name: str  # with its class
    line: int
    verbs: Sequence[str]  # the HTTP methods that its attributes name, in lower case
    mentions: Sequence[str]
    demands: Sequence[Sequence[str]]  # a caller needs one role of each of these lists
    tested: Sequence[str]  # roles that its body lets in by IsInRole
    refused: Sequence[str]  # roles that its body turns away
