"""How a framework's module declares its shapes. Names are separated by spaces.

`fastapi.APIRouter` is a library's function or class. `fastapi:get` is a method of a handle whose
kind is `fastapi`, `fastapi:*` any other method, and `fastapi:()` a call of the handle itself.
`{a,b}` in a name stands for each of the two. A rule that returns None leaves the call to others.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from archproof.extract.endpoints.evaluation.values import Class, Value

if TYPE_CHECKING:
    from archproof.extract.endpoints.evaluation.arguments import Call
    from archproof.extract.endpoints.evaluation.world import Module, World

Rule = Callable[["Call"], Value]
F = TypeVar("F", bound=Callable[..., Any])
_CHOICE = re.compile(r"\{([^{}]*)\}")


def _spelt_out(name: str) -> Iterator[str]:
    if match := _CHOICE.search(name):
        for choice in match[1].split(","):
            yield from _spelt_out(name[: match.start()] + choice + name[match.end() :])
    else:
        yield name


class Rules:
    def __init__(self) -> None:
        self.tables: dict[str, dict[str, list[Rule]]] = defaultdict(dict)
        self.classes: list[Callable[[Class], None]] = []
        self.files: list[Callable[[Module], None]] = []
        self.starts: list[Callable[[World], Iterable[str]]] = []

    def call(self, names: str) -> Callable[[F], F]:
        """A call. `*` takes the calls of libraries that no other rule takes."""
        return self._adding("call", names)

    def type(self, names: str) -> Callable[[F], F]:
        """A parameter or field of which only the type is known. The receiver is that unknown."""
        return self._adding("type", names)

    def value(self, names: str) -> Callable[[F], F]:
        """A library's variable, or a property of a handle."""
        return self._adding("value", names)

    def loose(self, names: str) -> Callable[[F], F]:
        """A method of this name, called on something that is no handle and may be anything."""
        return self._adding("loose", names)

    def injected(self, names: str) -> Callable[[F], F]:
        """An annotation that gives a field or parameter its value."""
        return self._adding("injected", names)

    def parameter(self, names: str) -> Callable[[F], F]:
        """A parameter that a framework fills in by its name. `*` takes any other."""
        return self._adding("parameter", names)

    def each_class(self, hook: Callable[[Class], None]) -> Callable[[Class], None]:
        self.classes.append(hook)
        return hook

    def each_file(self, hook: Callable[["Module"], None]) -> Callable[["Module"], None]:
        self.files.append(hook)
        return hook

    def starting(
        self, hook: Callable[["World"], Iterable[str]]
    ) -> Callable[["World"], Iterable[str]]:
        """Gives more words whose files are evaluated, beyond those that show a sign."""
        self.starts.append(hook)
        return hook

    def add(self, other: "Rules") -> None:
        for sort, table in other.tables.items():
            for name, rules in table.items():
                self.tables[sort].setdefault(name, []).extend(rules)
        self.classes += other.classes
        self.files += other.files
        self.starts += other.starts

    def _adding(self, sort: str, names: str) -> Callable[[F], F]:
        def add(rule: F) -> F:
            for written in names.split():
                for name in _spelt_out(written):
                    self.tables[sort].setdefault(name, []).append(rule)
            return rule

        return add
