"""Finds the directory or the outside module that provides an import path."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from archproof.languages import is_test
from archproof.languages.analysis import Project
from archproof.languages.go.manifests import ModFile, read_mod_file
from archproof.model.folders import is_outside, join, parent, upwards

# The first elements of the standard library's paths, and cgo's "C".
_STANDARD = """C archive arena bufio builtin bytes cmp compress container context crypto database
debug embed encoding errors expvar flag fmt go hash html image index io iter log maps math
mime net os path plugin reflect regexp runtime simd slices sort strconv strings structs sync syscall
testing text time unicode unique unsafe uuid weak"""
STANDARD_LIBRARY = frozenset(_STANDARD.split())
_HOSTED = re.compile(r"(?:github\.com|bitbucket\.org|golang\.org)/[^/]+/[^/]+")
_MAJOR_VERSION = re.compile(r"/v\d+$")


class Resolution(NamedTuple):
    folders: Sequence[str] = ()
    package: str | None = None
    standard: bool = False
    certain: bool = True
    problem: str | None = None


class Build(NamedTuple):
    """The modules that the go command sees from one module or workspace."""

    local: dict[str, str]  # each with its folder
    published: set[str]
    problems: list[str]


class ImportResolver:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._manifests: dict[str, ModFile] = {}
        self._builds: dict[str | None, Build] = {}  # by go.mod or go.work
        self._by_folder: dict[str, Build] = {}

    def problems(self, folder: str) -> list[str]:
        """Returns what is wrong with the manifests that apply to the imports of `folder`."""
        return self._build(folder).problems

    def resolve(self, folder: str, path: str) -> Resolution:
        missing = Resolution(problem=f"No directory holds the package '{path}'")
        first = path.partition("/")[0]
        if first in (".", ".."):
            target = join(folder, path)
            return Resolution([target]) if target in self._packages else missing
        build = self._build(folder)
        modules = [prefix for prefix in upwards(path) if prefix]  # the longest first
        local = [module for module in modules if module in build.local]
        for module in local:
            if folders := self._provided(path, module, build.local[module]):
                return Resolution(folders)
        published = next((module for module in modules if module in build.published), None)
        if published is None and first in STANDARD_LIBRARY and not any("/" in m for m in local):
            return Resolution(package=path, standard=True)
        sources = [
            source
            for module in modules
            for root in self._modules.get(module, ())
            for source in self._provided(path, module, root)
        ]
        if published is None and sources:
            # Nothing says where it comes from, as when go.work is not committed.
            return Resolution(sources, certain=False)
        if local and len(local[0]) > len(published or ""):
            return missing
        if published is None and "." not in first:
            return missing
        hosted = _HOSTED.match(path)
        package = _MAJOR_VERSION.sub("", published or (hosted[0] if hosted else path))
        doubt = sources and f"'{path}' is taken as published, but its source is in {sources[0]}/"
        return Resolution(package=package, problem=doubt or None)

    def _provided(self, path: str, module: str, root: str) -> list[str]:
        """Returns the folder of `path`, if the module at `root` has it.

        Nested modules are left out.
        """
        folder = f"{root}{path[len(module) :]}".removeprefix("/")
        if folder not in self._packages:
            return []
        nearest = self._nearest(folder, "go.mod")
        return [folder] if nearest is None or len(parent(nearest)) <= len(root) else []

    def _build(self, folder: str) -> Build:
        if folder not in self._by_folder:
            path = self._nearest(folder, "go.mod")
            work = None if path is None else self._nearest(parent(path), "go.work")
            in_workspace = path and work and parent(path) in self._manifest(work).uses
            key = work if in_workspace else path
            if key not in self._builds:
                self._builds[key] = self._new_build(key)
            build = self._builds[key]
            if work and not in_workspace:  # the line that uses this module may be the broken one
                build = build._replace(problems=build.problems + self._manifest(work).problems)
            self._by_folder[folder] = build
        return self._by_folder[folder]

    def _new_build(self, path: str | None) -> Build:
        if path is None:
            return Build({}, set(), ["No go.mod says which import paths are this repository's"])
        top = self._manifest(path)
        members = [self._manifest(join(use, "go.mod")) for use in top.uses if not is_outside(use)]
        manifests = [*members, top]  # go.work's replacements override those of its modules
        versions: dict[str, set[str]] = {}
        for manifest in manifests:
            for module, version in manifest.requires.items():
                versions.setdefault(module, set()).add(version)
        folders: dict[str, str | None] = dict.fromkeys(versions)
        for manifest in manifests:
            folders.update(_replaced(manifest, versions))
        folders.update((member.module, member.folder) for member in manifests if member.module)
        local = {m: f for m, f in folders.items() if f is not None and not is_outside(f)}
        problems = [problem for member in manifests for problem in member.problems]
        return Build(local, folders.keys() - local.keys(), problems)

    def _nearest(self, folder: str, name: str) -> str | None:
        paths = (f"{above}/{name}" if above else name for above in upwards(folder))
        return next((path for path in paths if path in self._project.paths), None)

    def _manifest(self, path: str) -> ModFile:
        if path not in self._manifests:
            self._manifests[path] = read_mod_file(path, self._project.text(path))
        return self._manifests[path]

    @cached_property
    def _packages(self) -> set[str]:
        files = self._project.with_suffix(".go")
        return {parent(path) for path in files if not path.endswith("_test.go")}

    @cached_property
    def _modules(self) -> dict[str, list[str]]:
        """The folders of every module in the repository, bar fixtures and vendored copies."""
        by_module: dict[str, list[str]] = {}
        for path in self._project.named("go.mod"):
            is_copy = is_test(path) or "vendor" in path.split("/")
            if not is_copy and (module := self._manifest(path).module):
                by_module.setdefault(module, []).append(parent(path))
        return by_module


def _replaced(manifest: ModFile, versions: dict[str, set[str]]) -> Iterator[tuple[str, str | None]]:
    """Yields the replacements that apply. One for the required version comes last, and so wins."""
    for replacement in sorted(manifest.replacements, key=lambda row: row.version is not None):
        if replacement.version is None or replacement.version in versions.get(
            replacement.module, {replacement.version}
        ):
            yield replacement.module, replacement.folder
