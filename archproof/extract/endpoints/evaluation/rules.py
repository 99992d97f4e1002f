"""How a framework's module declares its rules. Names are separated by spaces.

`fastapi.APIRouter` is a library's function or class. `fastapi:get` is a method of a handle whose
kind is `fastapi`, `fastapi:*` any other method, and `fastapi:()` a call of the handle itself.
`text:join` is a method of a text, and `text:Path=` gives a text's value after that assignment.
`{a,b}` in a name stands for each of the two. A rule that returns None leaves the call to others.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from archproof.extract.endpoints.evaluation.interpreter import Interpreter, Rule, RuleKind
from archproof.extract.endpoints.evaluation.values import UNKNOWN, Class, Module

R = TypeVar("R", bound=Rule)
ClassHook = Callable[[Interpreter, Class], None]
FileHook = Callable[[Interpreter, Module], None]
WordsHook = Callable[[Interpreter], Iterable[str]]
_CHOICE = re.compile(r"\{([^{}]*)\}")


def _spelt_out(name: str) -> Iterator[str]:
    if match := _CHOICE.search(name):
        for choice in match[1].split(","):
            yield from _spelt_out(name[: match.start()] + choice + name[match.end() :])
    else:
        yield name


class Rules:
    def __init__(self) -> None:
        self.tables: dict[RuleKind, dict[str, list[Rule]]] = defaultdict(dict)
        self.class_hooks: list[ClassHook] = []
        self.file_hooks: list[FileHook] = []
        self.words_hooks: list[WordsHook] = []

    def call(self, names: str) -> Callable[[R], R]:
        """A call. `*` takes the calls of libraries that no other rule takes."""
        return self._adding("call", names)

    def type(self, names: str) -> Callable[[R], R]:
        """A parameter or field of which only the type is known. The receiver is that unknown."""
        return self._adding("type", names)

    def value(self, names: str) -> Callable[[R], R]:
        """A library's variable, or a property of a handle."""
        return self._adding("value", names)

    def method_name(self, names: str) -> Callable[[R], R]:
        """A method of this name, called on something that is no handle and may be anything."""
        return self._adding("method_name", names)

    def injected(self, names: str) -> Callable[[R], R]:
        """An annotation that gives a field or parameter its value."""
        return self._adding("injected", names)

    def configured(self, names: str) -> Callable[[R], R]:
        """An annotation of a class that gives its fields their values. The receiver is a field."""
        return self._adding("configured", names)

    def parameter(self, names: str) -> Callable[[R], R]:
        """A parameter that a framework fills in by its name. `*` takes any other."""
        return self._adding("parameter", names)

    def implemented(self, names: str) -> Callable[[R], R]:
        """An annotation of a parameter, for whose abstract method a framework writes the body."""
        return self._adding("implemented", names)

    def ignore(self, names: str) -> None:
        """Calls with an unknown result. Otherwise, a handle's other methods return the handle."""
        self.call(names)(lambda call: UNKNOWN)

    def pass_through(self, names: str) -> None:
        """Calls whose result stands for their first argument."""
        self.call(names)(lambda call: call.given(0))

    def each_class(self, hook: ClassHook) -> ClassHook:
        """Reads each class of the explored files, after everything has been evaluated."""
        self.class_hooks.append(hook)
        return hook

    def each_file(self, hook: FileHook) -> FileHook:
        """Reads each explored file, after everything has been evaluated."""
        self.file_hooks.append(hook)
        return hook

    def extra_words(self, hook: WordsHook) -> WordsHook:
        """Gives words whose files are explored, although they may have no framework's marker."""
        self.words_hooks.append(hook)
        return hook

    def add(self, other: "Rules") -> None:
        for kind, table in other.tables.items():
            for name, rules in table.items():
                self.tables[kind].setdefault(name, []).extend(rules)
        self.class_hooks += other.class_hooks
        self.file_hooks += other.file_hooks
        self.words_hooks += other.words_hooks

    def _adding(self, kind: RuleKind, names: str) -> Callable[[R], R]:
        def add(rule: R) -> R:
            for pattern in names.split():
                for name in _spelt_out(pattern):
                    self.tables[kind].setdefault(name, []).append(rule)
            return rule

        return add
