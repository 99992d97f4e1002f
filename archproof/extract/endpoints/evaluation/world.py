"""The state of one evaluation, and the tasks in which all of its work is done."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from archproof.extract.endpoints.evaluation.rules import Rule, Rules
from archproof.extract.endpoints.evaluation.values import (
    UNKNOWN,
    Class,
    Closure,
    Code,
    Lazy,
    Owner,
    Site,
    Value,
)
from archproof.extract.endpoints.settings import Settings
from archproof.extract.endpoints.survey import Index
from archproof.languages import Family
from archproof.languages.analysis import Project
from archproof.languages.resolver import Resolver
from archproof.model.budget import Budget, Exhausted, cut, spend
from archproof.model.errors import ArchproofError

MAX_CALL_DEPTH = 10
MAX_NESTING = 36  # calls, imports and postponed values that wait for each other
MAX_COPIES = 64  # instances of one class, or closures of one function


class Scope:
    __slots__ = ("holder", "is_function", "names", "parent")

    def __init__(self, parent: "Scope | None", holder: Value = None, is_function: bool = False):
        self.names: dict[str, Value] = {}
        self.parent = parent
        self.holder = holder  # the object or class whose members are in scope here
        self.is_function = is_function


@dataclass(eq=False, repr=False)
class Module:
    world: "World"
    path: str
    scope: Scope
    tree: Any = ()
    uses: list[str] = field(default_factory=list)
    classes: list[Class] = field(default_factory=list)
    jobs: list[tuple[Closure, tuple["Caller", ...]]] = field(default_factory=list)
    waiting: list[Lazy] = field(default_factory=list)
    hot_names: set[str] = field(default_factory=set)  # what waits on one of these must be done
    linked: dict[str, Value] = field(default_factory=dict)

    @property
    def frame(self) -> "Frame":
        return Frame(self, self.scope)

    def shows(self, framework: str) -> bool:
        survey = self.world.index.surveys.get(self.path)
        return survey is not None and framework in survey.frameworks


class Caller(NamedTuple):
    site: Site
    arguments: tuple[Value, ...]


class Frame:
    __slots__ = ("building", "callers", "code", "module", "of", "returns", "scope", "world")

    def __init__(
        self,
        module: Module,
        scope: Scope,
        callers: tuple[Caller, ...] = (),
        code: Code | None = None,
        of: Class | None = None,
    ) -> None:
        self.world, self.module, self.scope = module.world, module, scope
        self.callers = callers  # outermost first; empty for a function that is run on its own
        self.code, self.of = code, of
        self.returns: list[Value] = []
        self.building: Value = None  # the object whose constructor this is

    def lazily(self, compute: Callable[[], Value], name: str, *inputs: Value) -> Lazy:
        spend(1 + len(inputs))
        lazy = Lazy(lambda: self.world.nested(compute), name, inputs)
        if name or inputs:
            self.module.waiting.append(lazy)
        return lazy


class World:
    def __init__(
        self, project: Project, family: Family, index: Index, resolver: Resolver, rules: Rules
    ) -> None:
        self.project, self.family, self.rules = project, family, rules
        self.index, self.resolver = index, resolver
        self.modules: dict[str, Module] = {}
        self.codes: dict[int, Code] = {}
        self.classes: dict[int, Class] = {}
        self.declaring: dict[str, list[Class]] = {}  # the classes with a member of each name
        self.hot: list[Owner] = []
        self.wanted: set[str] = set()  # files that must be explored, since they take part
        self.budget = Budget()
        self.shared: dict[object, Any] = {}  # what rules keep for each other
        self.journal: list[tuple[dict[str, Value], str, Value]] | None = None
        self.nesting = 0

    @cached_property
    def settings(self) -> Settings:
        return Settings(self.project)

    def once(self, key: object, make: Callable[[], Any]) -> Any:
        if key not in self.shared:
            self.shared[key] = make()
        return self.shared[key]

    def heat(self, owner: Owner | None, is_wrapper: bool = True) -> None:
        if owner is not None and is_wrapper and isinstance(owner, Code):
            owner.is_wrapper = True
        if owner is not None and not owner.is_hot:
            owner.is_hot = True
            self.hot.append(owner)
            self.wanted.add(owner.module.path)

    def bounded(self, site: Site, work: Callable[..., Value], *arguments: Any) -> None:
        """Does `work` with steps of its own, and records if they did not suffice."""
        journal, self.journal = self.journal, None
        try:
            with self.budget.task(site):
                spend()
                work(*arguments)
        except Exhausted:
            cut("steps", site)
        except RecursionError:
            cut("depth", site)
        except (ArchproofError, MemoryError):  # neither says anything about the source
            raise
        except Exception:
            # Broken source lowers to trees that no rule expects. That must not cost the rest.
            logging.getLogger(__name__).debug("at %s:%d", *site, exc_info=True)
            cut("fault", site)
        finally:
            self.journal = journal

    def nested(self, work: Callable[[], Value]) -> Value:
        if self.nesting >= MAX_NESTING:
            cut("depth")
            return UNKNOWN
        journal, self.journal = self.journal, None  # it is no part of the branch that needs it
        self.nesting += 1
        try:
            return work()
        finally:
            self.nesting -= 1
            self.journal = journal

    def rules_for(self, sort: str, name: str) -> Iterator[Rule]:
        """A library can offer one thing under several names, such as `a.b.C` and `a.C`."""
        table = self.rules.tables[sort]
        spellings = [name]
        if "." in name and "(" not in name:
            parts = name.split(".")
            first = [] if self.family.is_nominal else parts[:1]
            spellings += [
                ".".join(first + parts[-n:]) for n in (2, 1) if len(parts) > n + len(first)
            ]
        for spelling in spellings:
            yield from table.get(spelling, ())
