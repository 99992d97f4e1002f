"""The module trees, which are followed from each crate's root only as far as they are needed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from archproof.languages.analysis import Project, Reader
from archproof.languages.rust.cargo import Cargo, Package
from archproof.languages.rust.scanning import ItemScope, new_scope, read_summary
from archproof.model.folders import join, parent, upwards

SUMMARY = Reader("rust", read_summary)
_MAX_MOUNTS = 16  # of one file in one crate: with #[path], a tree can grow exponentially
_EMPTY = new_scope(is_module=True)


class Module:
    """One scope of a file, at one place in one crate. A block is a module without a name."""

    def __init__(
        self, package: Package, file: str, index: int, folder: str, outer: "Module | None"
    ) -> None:
        self.package = package
        self.file = file
        self.index = index  # of its scope in the file
        self.folder = folder  # where its children's files are
        self.outer = outer
        self.root: Module = outer.root if outer else self
        self.is_included = False  # its file is pasted into `outer` by include!

    def lineage(self) -> Iterator["Module"]:
        module: Module | None = self
        while module:
            yield module
            module = module.outer


class Placement(NamedTuple):
    modules: Sequence[Module]
    certain: bool = True  # False: no crate declares the file, so its path has to say where it is
    complete: bool = True


class ModuleTrees:
    def __init__(self, project: Project) -> None:
        self.cargo = Cargo(project)
        self._project = project
        self._scopes: dict[str, list[ItemScope] | None] = {}
        self._modules: dict[tuple[object, ...], Module] = {}
        self._walked: dict[Package, dict[str, list[Module]]] = {}
        self._cut_short: set[str] = set()

    def scope(self, module: Module) -> ItemScope:
        scopes = self._scopes_of(module.file)
        return scopes[module.index] if scopes else _EMPTY

    def named(self, module: Module) -> Module:
        """Returns what `self` means in `module`, which may be a block or an included file."""
        return next(e for e in module.lineage() if self.scope(e)["is_module"] and not e.is_included)

    def has_file_for(self, module: Module, name: str) -> bool:
        """Whether a file stands where `mod name;` would look, be it declared or not."""
        return bool(self._declared(module, name, -1, ""))

    def root(self, package: Package, file: str) -> Module:
        return self._module(package, file, 0, parent(file), None)

    def children(self, module: Module, name: str) -> list[tuple[int, Module]]:
        """Returns the child modules called `name` with their visibility.

        `cfg` may choose among several.
        """
        return [
            (visibility, child)
            for visibility, _, index, places in self.scope(module)["modules"].get(name, ())
            for place in places
            for child in self._declared(module, name, index, place)
        ]

    def beside(self, file: str, relative: str) -> str | None:
        path = join(parent(file), relative)
        return path if path in self._project.paths else None

    def included(self, module: Module) -> list[Module]:
        paths = (self.beside(module.file, path) for _, path in self.scope(module)["includes"])
        modules = [self._mounted(module, path, parent(path), True) for path in paths if path]
        return [mounted for mounted in modules if mounted]

    def scopes_in(self, top: Module) -> dict[int, list[Module]]:
        """Returns the modules of each scope of a file, given that of the file itself."""
        scopes = self._scopes_of(top.file) or []
        blocks: dict[int, list[int]] = {}
        for index, scope in enumerate(scopes):
            if not scope["is_module"]:
                blocks.setdefault(scope["outer"], []).append(index)
        by_scope: dict[int, list[Module]] = {}
        pending = [top]
        while pending:
            module = pending.pop()
            if len(by_scope.setdefault(module.index, [])) == _MAX_MOUNTS:
                continue
            by_scope[module.index].append(module)
            for index in blocks.get(module.index, ()):
                pending.append(self._module(top.package, top.file, index, module.folder, module))
            for name, declared in self.scope(module)["modules"].items():
                for _, _, index, places in declared:
                    for place in places if index >= 0 else ():
                        pending += self._declared(module, name, index, place)
        return by_scope

    def place(self, path: str) -> Placement:
        """Returns where the file is in the crates that declare it."""
        package = self.cargo.package_of(path)
        if path in package.roots:
            return Placement([self.root(package, path)])
        # Most files are where their module's name puts them, which takes a few reads to confirm.
        usual = filter(None, (package.library, join(package.folder, "src/main.rs")))
        tops = (self._by_name(self.root(package, r), path) for r in usual if r in package.roots)
        if modules := [module for module in tops if module and module.file == path]:
            return Placement(modules)
        if modules := self._walk(package).get(path) or self._everywhere.get(path, []):
            return Placement(modules, complete=path not in self._cut_short)
        return self._undeclared(package, path)

    def _undeclared(self, package: Package, path: str) -> Placement:
        if path.rpartition("/")[2] not in ("lib.rs", "main.rs"):
            tops = (join(f, name) for f in upwards(parent(path)) for name in ("lib.rs", "main.rs"))
            top = next((file for file in tops if file in self._project.paths), None)
            if top and len(parent(top)) >= len(package.folder):
                module = self._by_name(self.root(package, top), path, invent=True)
                if module and module.file == path:
                    return Placement([module], certain=not package.name)
        return Placement([self.root(package, path)], certain=not package.name)

    def _by_name(self, root: Module, path: str, invent: bool = False) -> Module | None:
        """Returns the module with the name that `path` suggests.

        `invent` supplies missing declarations.
        """
        prefix = f"{root.folder}/" if root.folder else ""
        if not path.startswith(prefix):
            return None
        module = root
        for name in path[len(prefix) :].removesuffix(".rs").removesuffix("/mod").split("/"):
            folder = join(module.folder, name)
            usual = [c for _, c in self.children(module, name) if c.folder == folder]
            if not usual and not invent:
                return None
            usual = usual or self._declared(module, name, -1, "")
            module = usual[0] if usual else Module(root.package, f"{folder}/", 0, folder, module)
        return module

    def _walk(self, package: Package) -> dict[str, list[Module]]:
        """Returns every file of the package's crates."""
        if package not in self._walked:
            by_file = self._walked[package] = {}
            mounts: Counter[tuple[Module, str]] = Counter()
            level = [self.root(package, path) for path in package.roots]
            while level:
                self._load([top.file for top in level])
                below: list[Module] = []
                for top in level:
                    mounts[top.root, top.file] += 1
                    if mounts[top.root, top.file] > _MAX_MOUNTS:
                        self._cut_short.add(top.file)
                    else:
                        by_file.setdefault(top.file, []).append(top)
                        below += self._files_below(top)
                level = list(dict.fromkeys(below))
        return self._walked[package]

    @cached_property
    def _everywhere(self) -> dict[str, list[Module]]:
        """The modules of every file, for one that only another package mounts."""
        by_file: dict[str, list[Module]] = {}
        for package in self.cargo.packages:
            for path, modules in self._walk(package).items():
                by_file.setdefault(path, []).extend(modules)
        return by_file

    def _files_below(self, top: Module) -> Iterator[Module]:
        for modules in self.scopes_in(top).values():
            for module in modules:
                yield from self.included(module)
                for name in self.scope(module)["modules"]:
                    yield from (c for _, c in self.children(module, name) if c.index == 0)

    def _declared(self, outer: Module, name: str, index: int, place: str) -> list[Module]:
        # A #[path] starts beside the file, or inside an inline module, in that module's folder.
        named = next(module for module in outer.lineage() if self.scope(module)["is_module"])
        stated = join(named.folder if named.index else parent(outer.file), place)
        folder = join(outer.folder, name)
        if index >= 0:
            return [
                self._module(outer.package, outer.file, index, stated if place else folder, outer)
            ]
        if place:
            modules = [self._mounted(outer, stated, parent(stated))]
        else:
            modules = [self._mounted(outer, f"{folder}{end}", folder) for end in (".rs", "/mod.rs")]
        return [module for module in modules if module]

    def _mounted(
        self, outer: Module, file: str, folder: str, is_included: bool = False
    ) -> Module | None:
        if file not in self._project.paths or any(e.file == file for e in outer.lineage()):
            return None
        module = self._module(outer.package, file, 0, folder, outer)
        module.is_included = is_included
        return module

    def _module(
        self, package: Package, file: str, index: int, folder: str, outer: Module | None
    ) -> Module:
        key = (package, file, index, folder, outer)
        if key not in self._modules:
            self._modules[key] = Module(*key)
        return self._modules[key]

    def _scopes_of(self, file: str) -> list[ItemScope] | None:
        if file not in self._scopes:
            self._load([file])
        return self._scopes[file]

    def _load(self, files: Sequence[str]) -> None:
        wanted = [file for file in files if file not in self._scopes]
        summaries = self._project.summaries(
            SUMMARY, [f for f in wanted if f in self._project.paths]
        )
        self._scopes.update((f, summaries[f]["scopes"] if f in summaries else None) for f in wanted)
