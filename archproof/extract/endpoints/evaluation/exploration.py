"""Decides which files are evaluated.

It starts from those that show a sign of a framework. Wherever one of them offers a router, a
client, or a function that makes requests for its callers, the files that mention it join in.
"""

import posixpath
import re
from collections.abc import Iterator, Set
from dataclasses import replace
from typing import NamedTuple

from archproof.extract.endpoints.evaluation import calls, expressions, instances, modules, objects
from archproof.extract.endpoints.evaluation.values import (
    Bound,
    Class,
    Closure,
    Either,
    Items,
    Lazy,
    Outside,
    Record,
    Site,
    Text,
    Unknown,
    Value,
    alternatives,
    force,
    settled,
)
from archproof.extract.endpoints.evaluation.world import MAX_COPIES, Caller, Module, World
from archproof.languages import ir, is_test
from archproof.model.budget import cut, spend

MAX_ROUNDS = 12
_MAX_SWEEPS, _MAX_TURNS = 6, 24
MAX_JOINED = 3_000  # files that join in, beyond those with a sign
MAX_REFINERS = 24  # files that are read only to learn a prefix, or the instances of a class
# In Python, most files that get hold of a session only hand it to a library.
_REQUEST = re.compile(
    r"\.(post|put|patch|delete|head|request|stream)\("
    r"|(?i:session|client|http|api|requests)\w*(\([^()]*\))?\.get\("
)
_INERT = frozenset({str, int, bool, Unknown, Outside, Record, Text, Items})


class _Search(NamedTuple):
    """For the files that mention `name` and, unless there are none, one of `members`."""

    path: str
    name: str
    members: frozenset[str] = frozenset()
    is_enough: bool = False  # a file that mentions only `name` may pass it on
    is_optional: bool = False  # the facts stand without it, and say that they are unsure
    is_client: bool = False


class Exploration:
    def __init__(self, world: World, searches: bool) -> None:
        self._world, self._searches = world, searches
        self._explored: dict[str, Module] = {}
        self._hot_names: dict[str, set[str]] = {}  # for the next round
        self._seen: set[object] = set()

    def run(self, starts: list[str]) -> None:
        world = self._world
        world.wanted.update(starts)
        is_done = False
        words = [word for hook in world.rules.starts for word in hook(world) if self._searches]
        for word, paths in world.index.mentioning(words).items() if words else ():
            for path in paths:
                self._want(path, {word})
        for _ in range(MAX_ROUNDS):
            fresh = sorted(world.wanted - self._explored.keys())
            modules.preload(world, [path for path in fresh if path in world.index.surveys])
            for path in fresh:
                self._explored[path] = modules.load(world, path)
            while self._hot_names:
                path, names = self._hot_names.popitem()
                self._explored[path].hot_names |= names
            rests = self._settle()
            is_done = not self._search() and rests and world.wanted <= self._explored.keys()
            if is_done or len(world.wanted) > len(starts) + MAX_JOINED:
                break
        for path in sorted(world.wanted - self._explored.keys()):
            cut("rounds", Site(path, 1))
        for path in () if is_done else self._unfinished():
            cut("rounds", Site(path, 1))
        self._apply_hooks()
        self._report_copies()

    def _unfinished(self) -> list[str]:
        """The files that another round would have done more in."""
        paths: list[str] = []

        def look(module: Module) -> None:
            module.hot_names |= self._hot_names.get(module.path, set())
            waiting = (lazy for lazy in module.waiting if lazy.value is None)
            if module.jobs or any(self._is_due(lazy, module) for lazy in waiting):
                paths.append(module.path)

        for path, module in self._explored.items():
            self._world.bounded(Site(path, 1), look, module)
        return paths

    def _report_copies(self) -> None:
        """Only now is it known whether the copies that were left out could have had facts."""
        for code in self._world.codes.values():
            if code.closures > MAX_COPIES and code.is_eventful:
                cut("copies", Site(code.module.path, code.node.line))
        for holder in self._world.classes.values():
            if holder.left_out and any(base.is_hot for base in _known_ancestry(holder)):
                for site in holder.left_out:
                    cut("copies", site)

    def _apply_hooks(self) -> None:
        """Declarations are read last, when all that configures them has been seen."""
        world = self._world
        for path, module in sorted(self._explored.items()):
            for on_file in world.rules.files:
                world.bounded(Site(path, 1), on_file, module)
            for holder in list(module.classes):
                for on_class in world.rules.classes:
                    world.bounded(Site(path, holder.node.line), on_class, holder)

    def _settle(self) -> bool:
        """Advances each file until it rests, and then all again, since they wait on each other."""
        for _ in range(_MAX_SWEEPS):
            done = self._specialise()
            for module in self._explored.values():
                turns = 0
                while turns < _MAX_TURNS and self._advance(module):
                    turns += 1
                if turns == _MAX_TURNS:
                    cut("steps", Site(module.path, 1))
                    module.waiting = []
                done += turns
            if not done:
                return True
        return False

    def _want(self, path: str, names: Set[str]) -> None:
        if path in self._explored or (self._searches and not is_test(path)):
            self._world.wanted.add(path)
            self._hot_names.setdefault(path, set()).update(names)

    def _is_new(self, key: object) -> bool:
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    def _advance(self, module: Module) -> int:
        """Does what can be done in one file, and says how much that was."""
        world, done = self._world, 0
        for holder in list(module.classes):
            if self._is_new(holder):
                world.bounded(Site(module.path, holder.node.line), _read_class, holder)
        while module.jobs:
            jobs, module.jobs = module.jobs, []
            for function, callers in jobs:
                world.bounded(Site(module.path, function.code.node.line), _run, function, callers)
            done += len(jobs)
        waiting, module.waiting = module.waiting, []
        kept = []

        def force_those_due() -> None:
            nonlocal done
            spend(len(waiting) // 8)
            for lazy in waiting:
                if lazy.value is not None:
                    continue
                if self._is_due(lazy, module):
                    world.bounded(Site(module.path, 1), force, lazy)
                    done += 1
                else:
                    kept.append(lazy)

        if waiting:
            world.bounded(Site(module.path, 1), force_those_due)
        module.waiting = kept + module.waiting
        return done

    def _is_due(self, lazy: Lazy, module: Module) -> bool:
        if lazy.name in module.hot_names or lazy.path in self._explored:
            return True
        for each in lazy.inputs:
            if type(each) is Lazy and (each := each.value) is None:
                continue
            if type(each) not in _INERT and _is_hot(each):
                return True
        return False

    def _specialise(self) -> int:
        """Runs the methods of classes that depend on their fields on each known instance."""
        world, before = self._world, len(self._seen)
        hot = {each for each in world.hot if type(each) is Class}
        for holder in list(world.classes.values()) if hot else ():
            if bases := [each for each in _known_ancestry(holder) if each in hot]:
                site = Site(holder.module.path, holder.node.line)
                world.bounded(site, self._run_methods, holder, bases)
        return len(self._seen) - before

    def _run_methods(self, holder: Class, bases: list[Class]) -> None:
        inheritors = [instances.generic(holder)] if bases != [holder] else []
        for instance in (*holder.instances, *inheritors):
            for base in bases:
                base.is_called |= base is not holder
                spend(len(base.members) // 4)
                for node, frame in [m for listed in base.members.values() for m in listed]:
                    if node[0] == "func" and "constructor" not in node.traits:
                        code = calls.code_of(node, frame)
                        if self._is_new((instance, code)):
                            function = Closure(code, frame.scope, instance, base)
                            site = Site(frame.module.path, node[4])
                            self._world.bounded(site, _run, function, ())

    def _search(self) -> bool:
        world = self._world
        for owner in world.hot:
            if owner.name:
                owner.module.hot_names.add(owner.name)
        offers: list[_Search] = []
        for path, module in self._explored.items():
            world.bounded(Site(path, 1), offers.extend, _offered(module))
        searches = list(filter(self._is_new, offers))
        words = {word for each in searches for word in (each.name, *each.members)}
        files = world.index.mentioning(words) if words else {}
        for search in searches:
            found = set(files.get(search.name, ()))
            if search.members:
                using = {path for name in search.members for path in files.get(name, ())}
                if world.family.name == "go":  # a field's type is often in another file
                    folders = {posixpath.dirname(path) for path in found}
                    found |= {path for path in using if posixpath.dirname(path) in folders}
                found = found if search.is_enough else found & using
            found = {p for p in found if p in self._explored or (self._searches and not is_test(p))}
            if search.is_optional and len(found) > MAX_REFINERS * 8:
                found = set()
            users = world.resolver.reaches(sorted(found), search.path)
            if search.is_client and world.family.name == "python":
                users = [p for p in users if _REQUEST.search(world.project.text(p) or "")]
            if search.is_optional and len(users) > MAX_REFINERS:
                users = []
            for path in [search.path, *users]:
                self._want(path, {search.name, *search.members} - {""})
        return bool(searches) or self._is_new(len(world.hot))


def _read_class(holder: Class) -> None:
    """Runs all of a class but its methods, which are jobs of their own."""
    for name, [(node, _), *_] in list(holder.members.items()):
        if isinstance(node, ir.Field) and isinstance(node.value, tuple):
            objects.member(holder.frame, instances.generic(holder), name)
    if "interface" not in holder.node.traits:
        instances.generic(holder)
    for function in instances.unreached(holder):
        calls.run_alone(function, owner=holder)
    if holder.module.world.family.name == "typescript":  # a decorator may hold a factory
        for annotation in holder.node.annotations:
            expressions.evaluate(annotation, holder.frame)


def _run(function: Closure, callers: tuple[Caller, ...]) -> None:
    code, holder = function.code, function.of
    if code.node.body is None or function.is_spent:
        return
    is_method = holder and any(n[1:] == code.node[1:] for n, _ in holder.members.get(code.name, ()))
    if holder and is_method and function.this is None:
        this = holder if "static" in code.node.traits else instances.generic(holder)
        function = replace(function, this=this)
        calls.decorate(function, holder.frame)
    result = calls.run_alone(function, callers)
    if calls.is_handle(result) or (type(settled(result)) is Record and _hot_members(result, 1)):
        code.result = settled(result)
        code.module.world.heat(code, is_wrapper=getattr(code.result, "of", None) is None)


def _known_ancestry(holder: Class) -> list[Class]:
    holders = [holder]
    for each in holders:
        holders += [b for b in map(settled, each.bases) if type(b) is Class and b not in holders]
    return holders


def _is_hot(value: Value) -> bool:
    value = settled(value)
    if type(value) is Either:
        return any(map(_is_hot, alternatives(value, settled)))
    if type(value) in (Closure, Class):
        return bool((value.code if type(value) is Closure else value).is_hot)
    return type(value) is Bound or calls.is_handle(value)


def _hot_members(value: Value, depth: int = 2) -> Set[str]:
    """The names of the members through which a value leads to a handle or a wrapper."""
    value, found = settled(value), set()
    if type(value) is Closure and value.code.result is not None:
        value = value.code.result
    holder = value if type(value) is Class else value.of if type(value) is Record else None
    records = [value] if type(value) is Record else []
    private: set[str] = set()
    for each in _known_ancestry(holder) if holder else ():
        records += [each.statics, *filter(None, [each.generic])]
        spend(len(each.members))
        for name, overloads in each.members.items():
            for node, frame in overloads:
                private |= {name} if "private" in node.traits else set()
                if node[0] == "func" and calls.code_of(node, frame).is_hot:
                    found.add(name)
    for record in records:
        spend(len(record.fields))
        for name, field in record.fields.items():
            if _is_hot(field) and type(settled(field)) is not Class:
                found.add(name)
            elif depth and type(settled(field)) is Record and not holder:
                found |= _hot_members(field, depth - 1)
    if holder:
        holder.module.hot_names |= found
    return {name for name in found - private if not name.startswith(("__", "<"))}


def _offered(module: Module) -> Iterator[_Search]:
    path, exports = module.path, settled(modules.exports_of(module))
    folder, file = posixpath.split(path)
    stem = posixpath.basename(folder) if file.startswith("index.") else file.partition(".")[0]
    stem = max(re.split(r"\W", stem), key=len)
    named = list(module.scope.names.items())
    for _, value in named if exports is not module else ():
        module.hot_names |= _hot_members(value)
    if exports is not module:
        is_plain = type(exports) is Record and not exports.of
        named = list(exports.fields.items()) if is_plain else [("default", exports)]
        if is_plain and _hot_members(exports, 0):  # it may be required whole, under any name
            yield _Search(path, stem, frozenset(_hot_members(exports, 0)))
    named += [
        (holder.name, holder) for holder in module.classes if holder.name and exports is module
    ]
    for name, value in named:
        is_foreign = type(value) is Lazy and value.path not in ("", path)
        if is_foreign and exports is module and not file.startswith(("__init__.", "mod.", "lib.")):
            continue
        name, value = stem if name == "default" else name, settled(value)
        members = frozenset(_hot_members(value))
        is_class = type(value) is Class
        if members:
            has_wrappers = is_class and bool(members & _wrappers(value))
            is_enough = has_wrappers and module.world.family.is_scripted
            is_enough |= type(value) is Record and {"get", "put"} <= members  # `api[method]`
            yield _Search(path, name, members, is_enough, is_client=is_class and not has_wrappers)
            for base in value.bases if is_class and has_wrappers else ():
                if type(force(base)) is Class:
                    yield _Search(force(base).module.path, force(base).name, members)
            if is_class and not module.world.family.is_scripted:
                yield from (_Search(path, extension) for extension in _extensions(value, members))
        if _is_hot(value):
            result = value.code.result if type(value) is Closure else value
            is_client = any(map(calls.is_client, alternatives(result, settled)))
            is_optional = is_class or (type(value) is Closure and not value.code.is_wrapper)
            yield _Search(path, name, is_optional=is_optional, is_client=is_client)


def _wrappers(holder: Class) -> Set[str]:
    """The methods, and the fields that hold a function, whose callers we must find."""
    return {
        name
        for each in _known_ancestry(holder)
        for name, overloads in each.members.items()
        for node, frame in overloads
        if ir.is_form(function := node[2] if node[0] == "field" else node, "func")
        and (calls.code_of(function, frame).is_wrapper or calls.code_of(function, frame).result)
    }


def _extensions(holder: Class, members: Set[str]) -> Iterator[str]:
    """C# calls an extension method without naming its class."""
    for node, _ in objects.functions(holder):
        is_extension = "static" in node.traits and any(p[4] == "self" for p in node.parameters)
        if is_extension and node.name in members:
            yield node.name
