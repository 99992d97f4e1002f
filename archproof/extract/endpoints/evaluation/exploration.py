"""Decides which files are evaluated.

It starts from those that have a framework's marker. Wherever one of them offers a router, a client,
or a function that makes requests for its callers, the files that mention it join in.
"""

from collections.abc import Set
from functools import cache
from types import NoneType

from archproof.extract.endpoints.evaluation import (
    calls,
    duck_typing,
    expressions,
    functions,
    instances,
    modules,
    objects,
)
from archproof.extract.endpoints.evaluation.alternatives import force, is_client, is_handle, peek
from archproof.extract.endpoints.evaluation.annotations import decorate
from archproof.extract.endpoints.evaluation.classes import known_ancestry
from archproof.extract.endpoints.evaluation.interpreter import Interpreter, Sources
from archproof.extract.endpoints.evaluation.offers import (
    Offer,
    is_worth_following,
    members_to_follow,
    offers_of,
    users_of,
)
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import (
    LIBRARY_PART,
    UNKNOWN,
    Caller,
    Class,
    Closure,
    Either,
    External,
    Field,
    Items,
    Lazy,
    Module,
    Null,
    Record,
    Text,
    Unknown,
)
from archproof.languages import is_test
from archproof.model.budget import Site, cut, spend

_MAX_ROUNDS = 12
_MAX_SWEEPS, _MAX_TURNS = 6, 24
_MAX_JOINED = 3_000  # files that join in, beyond those with a marker
_PLAIN_TYPES = frozenset({NoneType, Null, str, int, bool, Unknown, External, Text, Items})


class Exploration(Interpreter):
    """The interpreter with all its parts, and the loop that gives it work."""

    evaluate = staticmethod(expressions.evaluate)
    evaluate_items = staticmethod(expressions.evaluate_items)
    execute = staticmethod(expressions.execute)
    bind = staticmethod(expressions.bind)
    member = staticmethod(objects.member)
    declared_member = objects.declared_member
    dispatch = staticmethod(calls.dispatch)
    invoke = staticmethod(functions.invoke)
    run_alone = functions.run_alone

    def __init__(self, sources: Sources, rules: Rules, may_grow: bool) -> None:
        """Unless `may_grow` is set, no file joins in because it mentions a name."""
        super().__init__(sources, rules.tables)
        self._hooks, self._may_grow = rules, may_grow
        self._explored: dict[str, Module] = {}
        self._next_names: dict[str, set[str]] = {}  # those to follow in each file's next round
        self._seen: set[object] = set()
        self._specialised: set[tuple[Record, Class, int]] = set()  # with the number of members

    def explore(self, starts: list[str]) -> None:
        self.wanted.update(starts)
        is_done = False
        words = [word for hook in self._hooks.words_hooks for word in hook(self) if self._may_grow]
        for word, paths in self.index.mentioning(words).items() if words else ():
            for path in paths:
                self._want(path, {word})
        for _ in range(_MAX_ROUNDS):
            fresh = sorted(self.wanted - self._explored.keys())
            modules.preload(self, [path for path in fresh if path in self.index.scans])
            for path in fresh:
                self._explored[path] = modules.load(self, path)
            while self._next_names:
                path, names = self._next_names.popitem()
                self._explored[path].followed_names |= names
            is_at_rest = self._settle()
            is_done = not self._search() and is_at_rest and self.wanted <= self._explored.keys()
            if is_done or len(self.wanted) > len(starts) + _MAX_JOINED:
                break
        for path in sorted(self.wanted - self._explored.keys()):
            cut("rounds", Site(path, 1))
        for path, module in () if is_done else self._explored.items():
            self.bounded(Site(path, 1), self._report_unfinished, module)
        self._apply_hooks()
        self._report_copies()

    def _report_unfinished(self, module: Module) -> None:
        """Records a gap if another round would have done more in this file."""
        module.followed_names |= self._next_names.get(module.path, set())
        waiting = (lazy for lazy in module.waiting if lazy.value is None)
        if module.jobs or any(self._is_due(lazy, module) for lazy in waiting):
            cut("rounds")

    def _report_copies(self) -> None:
        """Only now is it known whether the copies that were left out could have had facts."""
        for code in self.codes.values():
            if code.lacks_closures and code.sends_requests:
                cut("copies", Site(code.module.path, code.node.line))
        for holder in self.classes.values():
            if holder.dropped and any(base.needs_callers for base in known_ancestry(holder)):
                for site in holder.dropped:
                    cut("copies", site)

    def _apply_hooks(self) -> None:
        """Declarations are read last, when all that configures them has been seen."""
        for path, module in sorted(self._explored.items()):
            for on_file in self._hooks.file_hooks:
                self.bounded(Site(path, 1), on_file, self, module)
            for holder in list(module.classes):
                for on_class in self._hooks.class_hooks:
                    self.bounded(holder.site, on_class, self, holder)

    def _settle(self) -> bool:
        """Advances each file until it rests, and then all again, since they wait on each other."""
        for _ in range(_MAX_SWEEPS):
            done = self._specialise() + self._follow_by_name()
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

    def _may_join(self, path: str) -> bool:
        return path in self._explored or (self._may_grow and not is_test(path))

    def _want(self, path: str, names: Set[str]) -> None:
        if self._may_join(path):
            self.wanted.add(path)
            self._next_names.setdefault(path, set()).update(names)

    def _is_new(self, key: object) -> bool:
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    def _advance(self, module: Module) -> int:
        """Does what can be done in one file, and says how much that was."""
        done = 0
        for holder in list(module.classes):
            if self._is_new(holder):
                self.bounded(holder.site, self._read_class, holder)
        while module.jobs:
            jobs, module.jobs = module.jobs, []
            for function, callers in jobs:
                self.bounded(function.site, self._run, function, callers)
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
                    self.bounded(Site(module.path, 1), force, lazy)
                    done += 1
                else:
                    kept.append(lazy)

        if waiting:
            self.bounded(Site(module.path, 1), force_those_due)
        module.waiting = kept + module.waiting
        return done

    def _is_due(self, lazy: Lazy, module: Module) -> bool:
        if lazy.name in module.followed_names or lazy.path in self._explored:
            return True
        for given in lazy.inputs:
            value = given.value if type(given) is Lazy else given
            if type(value) in _PLAIN_TYPES:
                continue
            if type(value) is Record:  # It may be an instance of a router's subclass.
                value = value.fields.get(LIBRARY_PART)
            if value is not None and type(value) is not Record and is_worth_following(value):
                return True
        return False

    def _read_class(self, holder: Class) -> None:
        """Runs all of a class but its methods, which are jobs of their own."""
        frame = self.frame_of(holder)
        for name, [member, *_] in list(holder.members.items()):
            if type(member) is Field and isinstance(member.node.value, tuple):
                self.member(frame, instances.generic(self, holder), name)
        if "interface" not in holder.node.traits:
            instances.generic(self, holder)
        # `generic` has run the largest constructor. The others must change only a copy.
        for function in (*holder.constructors[:-1], *holder.asides):
            original = instances.generic(self, holder)
            copy = Record(dict(original.fields), holder, original.rest)
            self.run_alone(function.bound_to(copy), owner=holder)
        if self.family.decorators_hold_factories:
            for annotation in holder.node.annotations:
                self.evaluate(annotation, frame)

    def _run(self, function: Closure, callers: tuple[Caller, ...]) -> None:
        code, holder = function.code, function.of
        if function.has_run or not functions.has_body(self, function):
            return
        if holder and function in holder.members.get(code.name, ()):
            is_static = "static" in code.node.traits
            function = function.bound_to(holder if is_static else instances.generic(self, holder))
            decorate(function, self.frame_of(holder))
        result = peek(self.run_alone(function, callers))
        if type(result) is Either and not is_handle(result):  # Its branches may not be known yet.
            declared = instances.typed(self.frame_of(function), UNKNOWN, code.node.returns)
            result = declared if is_client(declared) else result
        if is_handle(result) or (type(result) is Record and members_to_follow(result, 1)):
            code.result = result
            self.request_callers(code, is_wrapper=type(result) is not Record or not result.of)

    def _specialise(self) -> int:
        """Runs the methods of classes that depend on their fields on each known instance."""
        before = len(self._seen)
        dependent = {owner for owner in self.needing_callers if type(owner) is Class}
        for holder in list(self.classes.values()) if dependent else ():
            if bases := [base for base in known_ancestry(holder) if base in dependent]:
                self.bounded(holder.site, self._run_methods, holder, bases)
        return len(self._seen) - before

    def _follow_by_name(self) -> int:
        waiting, done = duck_typing.waiting_calls(self), 0
        for name, wrappers in duck_typing.wrappers_by_name(self).items():
            for call in waiting.pop(name, ()):
                self.bounded(call.site, duck_typing.follow, call, wrappers)
                done += 1
        return done

    def _run_methods(self, holder: Class, bases: list[Class]) -> None:
        inheritors = [instances.generic(self, holder)] if bases != [holder] else []
        for instance in (*holder.instances, *inheritors):
            for base in bases:
                base.is_called |= base is not holder
                spend(len(base.members) // 4)
                key = instance, base, sum(map(len, base.members.values()))
                if key in self._specialised:
                    continue
                for method in [m for overloads in base.members.values() for m in overloads]:
                    if type(method) is Closure and self._is_new((instance, method.code)):
                        self.bounded(method.site, self._run, method.bound_to(instance), ())
                self._specialised.add(key)

    def _search(self) -> bool:
        """Lets in the files that use what the explored files offer, and says if anything is new."""
        for owner in self.needing_callers:
            if owner.name:
                owner.module.followed_names.add(owner.name)
        offers: list[Offer] = []
        members_of = cache(members_to_follow)
        for path, module in self._explored.items():
            self.bounded(Site(path, 1), offers.extend, offers_of(self, module, members_of))
        offers = list(filter(self._is_new, offers))
        words = {word for offer in offers for word in offer.words}
        files = self.index.mentioning(words) if words else {}
        for offer in offers:
            for path in [offer.path, *users_of(self, offer, files, self._may_join)]:
                self._want(path, offer.words - {""})
        by_name = duck_typing.wrappers_by_name(self) if self._may_grow else {}
        wrappers = [each for found in by_name.values() for each in found if self._is_new(each)]
        duck_typing.look_up_names(self, wrappers)
        for wrapper in wrappers:
            for path in duck_typing.possible_callers(self, wrapper, self._may_join):
                self._want(path, {wrapper.name})
        return bool(offers or wrappers) or self._is_new(len(self.needing_callers))
