"""Which file a Python name means."""

import posixpath
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from archproof.languages.python.resolver import ImportResolver
from archproof.languages.python.statements import IMPORTS, Import
from archproof.languages.resolver import Definition, Resolved, ScriptResolver


class PythonResolver(ScriptResolver):
    reader = IMPORTS
    entry_points = ("__init__.py",)

    @cached_property
    def _imports(self) -> ImportResolver:
        return ImportResolver(self.project)

    def imported(self, path: str, module: str, name: str) -> Resolved:
        bare = module.lstrip(".")
        statement = Import(bare, (name,) if name else (), len(module) - len(bare), 0)
        resolution = self._imports.resolve(self._imports.importer(path, [statement]), statement)
        outside = ".".join(filter(None, (bare, name)))
        for file, written in resolution.files.items():
            if self.sources.is_stub(file):
                return outside
            return Definition(file, (name,) if name and written == statement.written else ())
        if resolution.package or "_pb2" in outside:
            return outside
        ending = "/" + outside.replace(".", "/")  # a namespace package has only a folder
        folders = sorted(
            directory for directory in self.project.directories if f"/{directory}".endswith(ending)
        )
        return Definition(f"{folders[0]}/") if folders and not resolution.problem else None

    def below(self, path: str, name: str) -> Resolved:
        if not path.endswith(("/", "__init__.py")):
            return None
        stem = posixpath.join(posixpath.dirname(path), name)
        for file in (f"{stem}/__init__.py", f"{stem}.py"):
            if file in self.project.paths:
                return name if self.sources.is_stub(file) else Definition(file)
        return Definition(f"{stem}/") if stem in self.project.directories else None

    def targets(self, path: str, summary: Any) -> Iterator[str]:
        statements = [Import(*row) for row in summary["imports"]]
        importer = self._imports.importer(path, statements)
        for statement in statements:
            yield from self._imports.resolve(importer, statement).files

    def may_import(self, path: str, target: str) -> bool:
        module = target.removesuffix("/__init__.py").removesuffix(".py")
        is_inside = path.startswith(f"{module}/")
        return is_inside or self.sources.mentions(path, posixpath.basename(module))
