"""C#, by the namespaces and names that the survey found."""

from collections.abc import Sequence, Set
from functools import cached_property

from archproof.extract.endpoints.linking import Link, Linker, Place, nearest

_GLOBAL = "global using "


class _CSharp(Linker):
    @cached_property
    def _global_uses(self) -> Set[str]:
        declared = self.index.declarations
        return {each.removeprefix(_GLOBAL) for each in declared if each.startswith(_GLOBAL)}

    def imported(self, path: str, module: str, name: str) -> Link:
        package, _, declared = module.rpartition(".")
        return self.qualified(path, package, declared) if package else None

    def visible(self, path: str, uses: Sequence[str], name: str) -> Link:
        own = f"{self.index.surveys[path].package}."
        files = nearest(path, self.index.declaring(name))
        packages = {file: self.index.surveys[file].package for file in files}
        found = [f for f in files if own.startswith(f"{packages[f]}.") or packages[f] in uses]
        found += [f for f in files if not packages[f] or packages[f] in self._global_uses]
        return Place(nearest(path, found)[0], (name,)) if found else None

    def qualified(self, path: str, package: str, name: str) -> Link:
        for file in nearest(path, self.index.declaring(name)):
            if f".{self.index.surveys[file].package}".endswith(f".{package}"):
                return Place(file, (name,))
        return None

    def extending(self, path: str, name: str) -> Sequence[str]:
        return nearest(path, self.index.declaring(name))


LINKER = _CSharp
