"""Python, through the import analyser's resolver."""

import posixpath
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from archproof.extract.endpoints.linking import Link, Place
from archproof.extract.endpoints.linking.scripted import ScriptedLinker
from archproof.languages.python.resolver import Resolver
from archproof.languages.python.statements import IMPORTS, Import


class _Python(ScriptedLinker):
    reader = IMPORTS
    entry_points = ("__init__.py",)

    @cached_property
    def _resolver(self) -> Resolver:
        return Resolver(self.project)

    def imported(self, path: str, module: str, name: str) -> Link:
        bare = module.lstrip(".")
        statement = Import(bare, (name,) if name else (), len(module) - len(bare), 0)
        resolution = self._resolver.resolve(self._resolver.importer(path, [statement]), statement)
        outside = ".".join(filter(None, (bare, name)))
        for file, written in resolution.files.items():
            if self.index.is_stub(file):
                return outside
            return Place(file, (name,) if name and written == statement.written else ())
        if resolution.package or "_pb2" in outside:
            return outside
        ending = "/" + outside.replace(".", "/")  # a namespace package has only a folder
        folders = sorted(
            directory for directory in self.project.directories if f"/{directory}".endswith(ending)
        )
        return Place(f"{folders[0]}/") if folders and not resolution.problem else None

    def below(self, path: str, name: str) -> Link:
        if not path.endswith(("/", "__init__.py")):
            return None
        stem = posixpath.join(posixpath.dirname(path), name)
        for file in (f"{stem}/__init__.py", f"{stem}.py"):
            if file in self.project.paths:
                return name if self.index.is_stub(file) else Place(file)
        return Place(f"{stem}/") if stem in self.project.directories else None

    def targets(self, path: str, summary: Any) -> Iterator[str]:
        statements = [Import(*row) for row in summary["imports"]]
        importer = self._resolver.importer(path, statements)
        for statement in statements:
            yield from self._resolver.resolve(importer, statement).files

    def may_import(self, path: str, target: str) -> bool:
        module = target.removesuffix("/__init__.py").removesuffix(".py")
        is_inside = path.startswith(f"{module}/")
        return is_inside or self.index.mentions(path, posixpath.basename(module))


LINKER = _Python
