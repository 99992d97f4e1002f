"""Go: a package is a folder, found through the module lines of go.mod files."""

import posixpath
from collections.abc import Mapping, Sequence, Set
from functools import cached_property

from archproof.extract.endpoints.linking import Link, Linker, Place, nearest
from archproof.languages.go.lowering import package_name
from archproof.languages.go.manifests import read_manifest


class _Go(Linker):
    @cached_property
    def _modules(self) -> Mapping[str, str]:
        """Each go.mod, with the module that it names."""
        return {
            path: module
            for path in self.project.named("go.mod")
            if (module := read_manifest(path, self.project.text(path)).module)
        }

    @cached_property
    def _written(self) -> Set[str]:
        """The packages that hold more than generated stubs."""
        surveys = self.index.surveys.items()
        return {posixpath.dirname(path) for path, survey in surveys if not survey.is_stub}

    def imported(self, path: str, module: str, name: str) -> Link:
        for manifest in nearest(path, self._modules):
            if f"{module}/".startswith(f"{self._modules[manifest]}/"):
                rest = module[len(self._modules[manifest]) :]
                folder = (posixpath.dirname(manifest) + rest).strip("/")
                if folder in self._written:
                    return Place(f"{folder}/")
        return package_name(module)

    def visible(self, path: str, uses: Sequence[str], name: str) -> Link:
        files = self.extending(path, name)
        return Place(f"{posixpath.dirname(path)}/", (name,)) if files else None

    def below(self, path: str, name: str) -> Link:
        """What no file of a package declares is in its generated stubs."""
        return f"{posixpath.basename(path.rstrip('/'))}.{name}" if path.endswith("/") else None

    def reaches(self, paths: Sequence[str], target: str) -> Sequence[str]:
        folder = posixpath.dirname(target)
        names = {self.index.surveys[target].package, posixpath.basename(folder)}
        return [
            path
            for path in paths
            if posixpath.dirname(path) == folder or any(self.index.mentions(path, n) for n in names)
        ]

    def extending(self, path: str, name: str) -> Sequence[str]:
        folder = posixpath.dirname(path).strip("/")
        return [
            file
            for file in self.index.declaring(name)
            if posixpath.dirname(file) == folder and (file == path or not file.endswith("_test.go"))
        ]


LINKER = _Go
