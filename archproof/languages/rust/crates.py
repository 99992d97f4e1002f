"""What a name can mean in Rust, and the names of crates that every module can use."""

import re
from typing import NamedTuple

from archproof.languages.rust.cargo import MANIFEST, Dependency, crate_name
from archproof.languages.rust.modules import Module, ModuleTrees
from archproof.model.folders import join

STANDARD_CRATES = ("std", "core", "alloc", "proc_macro", "test")
_AFFIXES = re.compile(r"^(rust|lib)_?|_(rs|rust)$|_")


class Outside(NamedTuple):
    """Something in a crate that is not in the repository."""

    package: str
    below: tuple[str, ...] = ()
    declared: bool = True  # False: no manifest names it


class Item(NamedTuple):
    """Something in `module` that is not one of the repository's modules: a type, a function…"""

    module: Module
    name: str


class Lost(NamedTuple):
    """Something that should be in the repository, and that was followed as far as `module`."""

    module: Module | None
    why: str


Meaning = Module | Outside | Item | Lost


def crates_called(trees: ModuleTrees, root: Module, name: str) -> list[Meaning]:
    """Returns the extern prelude of the crate at `root`."""
    package = root.package
    name = trees.scope(root)["crates"].get(name, name)
    if name == "self":
        return [root]
    if name in package.dependencies:
        return [
            m
            for dependency in package.dependencies[name]
            for m in _meanings(trees, root, dependency)
        ]
    if name == package.library_name and package.library not in (None, root.file):
        return _meanings(trees, root, Dependency(package.name, package.folder))
    return [Outside(name)] if name in STANDARD_CRATES else []


def undeclared_crate(trees: ModuleTrees, root: Module, name: str) -> Meaning:
    """Returns the best reading of a name that is neither in scope nor a dependency's."""
    package = root.package
    if name == package.library_name and root.file == package.library:
        return root  # as an exported macro may call it
    if namesake := trees.cargo.libraries.get((package.workspace, name)):
        where = join(namesake.folder, MANIFEST)
        return Lost(None, f"'{name}' is no dependency of this crate, but may be that of {where}")
    # A published crate need not bear its package's name: `md-5` gives `md5`.
    for known, (dependency, *_) in package.dependencies.items():
        if dependency.folder is None and _AFFIXES.sub("", known) == _AFFIXES.sub("", name):
            return Outside(dependency.package)
    return Outside(name, declared=False)


def _meanings(trees: ModuleTrees, root: Module, dependency: Dependency) -> list[Meaning]:
    name, folder = dependency.package, dependency.folder
    if folder is None:
        namesake = trees.cargo.libraries.get((root.package.workspace, crate_name(name)))
        if namesake is None or namesake is root.package:
            return [Outside(name)]
        why = f"'{name}' is taken as published, but its source is in {namesake.folder or '.'}/"
        return [Outside(name), Lost(None, why)]
    linked = trees.cargo.package_at(folder)
    if linked.library is None:
        return [Lost(None, f"The dependency '{name}' has no library in {folder or '.'}/")]
    root = trees.root(linked, linked.library)
    problem = trees.cargo.problem(folder)
    return [root, Lost(None, problem)] if problem else [root]
