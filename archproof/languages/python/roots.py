"""The folders that would be on `sys.path`, inferred from the layout and the packaging files."""

import posixpath
from collections import defaultdict
from functools import cached_property

from archproof.languages import is_test
from archproof.languages.analysis import Project
from archproof.languages.python.manifests import (
    PACKAGING_FILES,
    PROJECT_FILES,
    Packaging,
    read_packaging,
)
from archproof.model.folders import upwards
from archproof.source import directories_of

_NOT_MODULES = tuple(name for name in PROJECT_FILES if not name.endswith(".py"))


class ImportRoots:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._manifests: dict[str, Packaging | None] = {}
        self._above: dict[str, list[Packaging]] = {}
        self._declared: dict[str, set[str]] = {}
        self._own: dict[str, list[str]] = {}
        self._offering: dict[str, list[str]] = {}

    def manifest(self, folder: str) -> Packaging | None:
        """Returns None unless `folder` is the top of a project."""
        if folder not in self._manifests:
            # A module inside a package may be called setup.py or manage.py, too.
            markers = _NOT_MODULES if self.is_package(folder) else PROJECT_FILES
            is_project = not folder or self._has(folder, *markers) or self._runs_django(folder)
            self._manifests[folder] = read_packaging(self._project, folder) if is_project else None
        return self._manifests[folder]

    def manifests_above(self, folder: str) -> list[Packaging]:
        if folder not in self._above:
            self._above[folder] = [*filter(None, map(self.manifest, upwards(folder)))]
        return self._above[folder]

    def is_package(self, folder: str) -> bool:
        return self._has(folder, "__init__.py", "__init__.pyi")

    def is_inside_package(self, folder: str) -> bool:
        for above in upwards(folder):
            if self.manifest(above) or not above.rpartition("/")[2].isidentifier():
                return False
            if self.is_package(above):
                return True
        return False

    def own(self, folder: str) -> list[str]:
        """Returns the roots that a file in `folder` can count on, nearest first."""
        if folder not in self._own:
            roots = []
            for above in upwards(folder):
                source = posixpath.join(above, "src")
                manifest = self.manifest(above)
                if manifest or not self.is_inside_package(above):
                    roots += [*(manifest.roots if manifest else ()), above, source]
            existing = self._project.directories
            self._own[folder] = [root for root in dict.fromkeys(roots) if root in existing]
        return self._own[folder]

    def declared(self, folder: str) -> set[str]:
        """Returns those of `own(folder)` that are the top of a project or its source folder."""
        if folder not in self._declared:
            self._declared[folder] = {
                root
                for above in upwards(folder)
                if (manifest := self.manifest(above))
                for root in (*manifest.roots, above, posixpath.join(above, "src"))
            }
        return self._declared[folder]

    @cached_property
    def installable(self) -> dict[str, Packaging]:
        """The roots of every project with a packaging file, which others may depend on."""
        by_root: dict[str, Packaging] = {}
        for path in (path for name in PACKAGING_FILES for path in self._project.named(name)):
            folder = posixpath.dirname(path)
            if (manifest := self.manifest(folder)) and not is_test(path):
                for root in (*manifest.roots, posixpath.join(folder, "src"), folder):
                    by_root.setdefault(root, manifest)
        return by_root

    @cached_property
    def renamed_packages(self) -> dict[str, str]:
        manifests = self.installable.values()
        return {name: path for manifest in manifests for name, path in manifest.packages.items()}

    def offering(self, name: str) -> list[str]:
        """Returns the folders anywhere in the repository from which `name` could be imported."""
        if name not in self._offering:
            parents = self._parents_by_name.get(name, ())
            self._offering[name] = sorted(p for p in parents if not self.is_inside_package(p))
        return self._offering[name]

    @cached_property
    def _parents_by_name(self) -> dict[str, set[str]]:
        """The folders that hold a module, or a folder of modules, of each name."""
        modules = self._project.with_suffix(".py")
        by_name: dict[str, set[str]] = defaultdict(set)
        for stem in [*(path[:-3] for path in modules), *(directories_of(modules) - {""})]:
            folder, _, name = stem.rpartition("/")
            by_name[name].add(folder)
        return by_name

    def _runs_django(self, folder: str) -> bool:
        path = posixpath.join(folder, "manage.py")
        return "DJANGO_SETTINGS_MODULE" in (self._project.text(path) or "")

    def _has(self, folder: str, *names: str) -> bool:
        prefix = f"{folder}/" if folder else ""
        return not self._project.paths.isdisjoint([prefix + name for name in names])
