"""Follows a path through modules, imports and globs, as rustc does.

Only modules matter here, so only the type namespace is searched, and a name with a capital is not
looked for behind globs.
"""

from collections.abc import Collection, Iterable, Iterator

from archproof.languages.rust.crates import (
    Item,
    Lost,
    Meaning,
    Outside,
    crates_called,
    undeclared_crate,
)
from archproof.languages.rust.modules import Module, ModuleTrees
from archproof.languages.rust.scanning import CRATE, PRIVATE, PUBLIC

_BUILT_IN = """bool char str f16 f32 f64 f128 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize
clippy diagnostic miri rust_analyzer rustdoc rustfmt"""
_TYPES_AND_TOOLS = frozenset(_BUILT_IN.split())
_MAX_INDEXED = 200  # names in the target of a glob

Bindings = list[tuple[int, Meaning]]  # each with its visibility


class _Globs:
    """The glob imports of one module, indexed so that a prelude of many is searched at once."""

    def __init__(self) -> None:
        self.targets: dict[Module, int] = {}  # each with the glob's visibility
        self.by_name: dict[str, list[Module]] = {}
        self.large: list[Module] = []  # not indexed, since many modules may import them
        self.onward: list[Module] = []  # the targets that re-export globs of their own
        self.outside: list[Outside] = []
        self.is_open = False  # it brings in names that cannot be listed


class ImportResolver:
    def __init__(self, trees: ModuleTrees) -> None:
        self._trees = trees
        self._own: dict[tuple[Module, str], Bindings] = {}
        self._globs: dict[Module, _Globs] = {}
        self._following: set[tuple[Module, str]] = set()

    def resolve(self, scope: Module, path: str, imported: bool) -> list[Meaning]:
        """Returns what a path means.

        `cfg` may choose among several. An `imported` path stands in a `use`.
        """
        first, *rest = path.split("::")
        if not first:
            meanings = self._absolute(scope.root, rest.pop(0))
        else:
            meanings = self._first(scope, first, imported)
        for index, name in enumerate(rest, 1):
            is_last = index == len(rest)
            steps = [self._step(scope, meaning, name, is_last, imported) for meaning in meanings]
            if len(steps) > 1 and not any(isinstance(meaning, Lost) for meaning in meanings):
                # Of the modules that `cfg` chooses among, one having the name is enough.
                steps = [step for step in steps if not isinstance(step[0], Lost)] or steps
            meanings = list(dict.fromkeys(meaning for step in steps for meaning in step))
        return meanings

    def is_closed_to(self, scope: Module, path: str) -> bool:
        """Whether the path leads through a module that another crate keeps to itself."""
        names = path.split("::")
        return any(
            not self._member(outer, names[index], viewer=scope)
            for index in range(2 if path.startswith("::") else 1, len(names) - 1)
            for outer in self.resolve(scope, "::".join(names[:index]), True)
            if isinstance(outer, Module) and outer.root is not scope.root
            if names[index] in self._trees.scope(outer)["modules"]
        )

    def outside_globs(self, scope: Module) -> list[Outside]:
        return [
            outside for module in self._lexical(scope) for outside in self._globs_of(module).outside
        ]

    def _first(self, scope: Module, name: str, imported: bool) -> list[Meaning]:
        if name == "crate":
            return [scope.root]
        if name in ("self", "super"):
            return self._step(scope, self._trees.named(scope), name, False, imported)
        crates = crates_called(self._trees, scope.root, name)
        scopes = list(self._lexical(scope))
        if imported and scope.package.is_2015:
            scopes.insert(0, scope.root)
        is_item = False
        for module in scopes:
            # In a `use`, a glob that shadowed a crate would be an error.
            meanings = self._member(module, name, through_globs=not (imported and crates))
            # An item that is in scope already has its edge, from the `use` that brought it.
            if not all(isinstance(meaning, Item) for meaning in meanings):
                return [meaning for meaning in meanings if not isinstance(meaning, Item)]
            is_item = is_item or bool(meanings)
        if crates or is_item or name in _TYPES_AND_TOOLS or not _could_be_module(name):
            return crates
        if self._trees.has_file_for(scope, name):
            return [Lost(None, f"A file is called '{name}', but no `mod` declares it")]
        if any(map(self._is_open, scopes)):
            return []
        return [undeclared_crate(self._trees, scope.root, name)]

    def _absolute(self, root: Module, name: str) -> list[Meaning]:
        meanings = self._member(root, name) if root.package.is_2015 else []
        meanings = meanings or crates_called(self._trees, root, name)
        if meanings or (_could_be_module(name) and not root.package.is_2015):
            return meanings or [undeclared_crate(self._trees, root, name)]
        return [Item(root, name)] if root.package.is_2015 else []

    def _step(
        self, scope: Module, at: Meaning, name: str, is_last: bool, imported: bool
    ) -> list[Meaning]:
        if isinstance(at, Outside):
            return [at._replace(below=(*at.below, name))]
        if not isinstance(at, Module) or name == "self":
            return [at]
        if name == "super":
            if at.outer is None:
                return [Lost(None, "No module is known above this one")]
            return [self._trees.named(at.outer)]
        if is_last and not imported:  # a value, a type or a macro, even beside a module so called
            return [Item(at, name)]
        # `mod copy; pub use copy::copy;` shows others the function, and not the private module.
        members = self._member(at, name, viewer=scope if is_last else None)
        meanings: list[Meaning] = [
            member for member in members if isinstance(member, Module | Lost)
        ]
        # A re-export ends the path, unless it is that of a module or of a whole crate.
        crates = [member for member in members if isinstance(member, Outside) and not member.below]
        if members:
            return [*meanings, *crates, *([] if meanings else [Item(at, name)])]
        could_be_item = is_last or not _could_be_module(name) or self._is_open(at)
        is_private = name in self._trees.scope(at)["modules"]
        if could_be_item and (is_private or not self._trees.has_file_for(at, name)):
            return [Item(at, name)]
        return [Lost(at, f"No `mod` in {at.file} declares '{name}'")]

    def _lexical(self, scope: Module) -> Iterator[Module]:
        """Yields the blocks around `scope`, and their module.

        Names do not pass into inner modules.
        """
        named = self._trees.named(scope)
        for module in scope.lineage():
            yield module
            if module is named:
                return

    def _member(
        self, module: Module, name: str, through_globs: bool = True, viewer: Module | None = None
    ) -> list[Meaning]:
        own, viewer = self._bindings(module, name), viewer or module
        meanings = [meaning for seen, meaning in own if _is_visible(seen, module, viewer)]
        if through_globs and _could_be_module(name) and all(isinstance(m, Item) for m in meanings):
            for holder, globs in self._reached(module):
                for target in [*globs.by_name.get(name, ()), *globs.large]:
                    if _is_visible(globs.targets[target], holder, viewer):
                        bindings = self._bindings(target, name)
                        meanings += [m for seen, m in bindings if _is_visible(seen, target, viewer)]
                if not all(isinstance(meaning, Item) for meaning in meanings):
                    break
        return list(dict.fromkeys(meanings))

    def _bindings(self, module: Module, name: str) -> Bindings:
        """Returns what `module` itself declares or imports under `name`."""
        key, scope = (module, name), self._trees.scope(module)
        if key in self._own:
            return self._own[key]
        bindings: Bindings = list(self._trees.children(module, name))
        if not bindings and name in scope["modules"]:
            why = f"No file is the module '{name}' of {module.file}"
            bindings.append((scope["modules"][name][0][0], Lost(module, why)))
        if name in scope["types"]:
            bindings.append((PUBLIC, Item(module, name)))
        for part in self._trees.included(module):
            bindings += self._bindings(part, name)
        if name not in scope["names"] or key in self._following:
            return bindings
        self._following.add(key)
        try:
            for visibility, path in scope["names"][name]:
                # `use anyhow::anyhow` takes a macro, and leaves the crate's name alone.
                is_namesake = path.removeprefix("::").startswith(f"{name}::")
                meanings = [] if is_namesake else self.resolve(module, path, True)
                bindings += [(visibility, meaning) for meaning in meanings or [Item(module, name)]]
        finally:
            self._following.remove(key)
        # Inside another search, a cycle may have cut this one short.
        if not self._following or all(isinstance(meaning, Module) for _, meaning in bindings):
            self._own[key] = bindings
        return bindings

    def _reached(self, viewer: Module) -> Iterator[tuple[Module, _Globs]]:
        """Yields the globs of `viewer`, and those that it sees through them, nearest first."""
        pending, seen = [viewer], {viewer}
        for module in pending:
            globs = self._globs_of(module)
            yield module, globs
            above = (outer for outer in viewer.lineage() if outer in globs.targets)
            for target in [*globs.onward, *above]:
                if target not in seen and _is_visible(globs.targets[target], module, viewer):
                    seen.add(target)
                    pending.append(target)

    def _is_open(self, module: Module) -> bool:
        return any(globs.is_open for _, globs in self._reached(module))

    def _globs_of(self, module: Module) -> _Globs:
        if module not in self._globs:
            globs = self._globs[module] = _Globs()
            parts = [self._trees.scope(part) for part in self._parts(module)]
            pending = [glob for scope in parts for glob in scope["names"].get("*", ())]
            # One glob can bring in the module that another one starts from.
            while pending:
                left = [glob for glob in pending if not self._add_glob(module, globs, *glob)]
                if len(left) == len(pending):
                    break
                pending = left
            is_computed = any(not path for scope in parts for _, path in scope["includes"])
            is_unknown = any(_could_be_module(path.rpartition("::")[2]) for _, path in pending)
            globs.is_open = globs.is_open or is_computed or is_unknown
        return self._globs[module]

    def _add_glob(self, module: Module, globs: _Globs, visibility: int, path: str) -> bool:
        meanings = self.resolve(module, path, True)
        outside = [
            meaning for meaning in meanings if isinstance(meaning, Outside) and meaning.declared
        ]
        targets = [meaning for meaning in meanings if isinstance(meaning, Module)]
        globs.outside += outside
        globs.is_open = globs.is_open or bool(outside)
        for target in targets:
            globs.targets[target] = max(visibility, globs.targets.get(target, PRIVATE))
            for scope in map(self._trees.scope, self._parts(target)):
                declared: list[Collection[str]] = [scope["modules"], scope["names"], scope["types"]]
                if sum(len(names) for names in declared) > _MAX_INDEXED:
                    globs.large.append(target)
                else:
                    for name in {name for names in declared for name in names}:
                        globs.by_name.setdefault(name, []).append(target)
                if scope["includes"] or any(seen for seen, _ in scope["names"].get("*", ())):
                    globs.onward.append(target)
        return bool(outside or targets)

    def _parts(self, module: Module) -> Iterable[Module]:
        return [module, *self._trees.included(module)]


def _could_be_module(name: str) -> bool:
    return not name[:1].isupper()


def _is_visible(visibility: int, owner: Module, viewer: Module) -> bool:
    if visibility == PRIVATE:
        return owner in viewer.lineage()
    return visibility != CRATE or owner.root is viewer.root
