"""Which file a TypeScript name means."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from archproof.languages.resolver import Definition, Resolved, ScriptResolver
from archproof.languages.typescript.lookup import is_declaration
from archproof.languages.typescript.reading import IMPORTS
from archproof.languages.typescript.references import Reference
from archproof.languages.typescript.resolver import ImportResolver, Resolution

_STUB_NAME = re.compile(r"(_pb|_connect|_grpc|\.grpc-client|\.pb)(\.[jt]s)?$")


class TypeScriptResolver(ScriptResolver):
    reader = IMPORTS
    entry_points = ("index.ts", "index.tsx", "index.js", "public-api.ts", "public_api.ts")

    @cached_property
    def _imports(self) -> ImportResolver:
        return ImportResolver(self.project)

    def imported(self, path: str, module: str, name: str) -> Resolved:
        files = [file for file in self._files(path, module) if not is_declaration(file)]
        if files and not self.sources.is_stub(files[0]):
            return Definition(files[0], (name,) if name else ())
        if files or _STUB_NAME.search(module):
            module = "generated_pb"
        elif (outside := self._resolution(path, module).outside) and outside.package in module:
            # `axios-next` may be installed from `axios`. A fork that takes a known name keeps it.
            module = outside.module
        module = module.removeprefix("node:")
        return module if name in ("", "default") else f"{module}.{name}"

    def _resolution(self, path: str, module: str) -> Resolution:
        return self._imports.resolve(self._imports.origin(path), module, "require", False)

    def _files(self, path: str, module: str) -> Sequence[str]:
        resolution = self._resolution(path, module)
        files = () if resolution.outside else resolution.files
        if files or not module.startswith(("@/", "~/")) or "/src/" not in f"/{path}":
            return files
        # It is an alias that we could not read. By convention it stands for src.
        upwards = "../" * f"/{path}".rpartition("/src/")[2].count("/")
        return self._resolution(path, f"./{upwards}{module[2:]}").files

    def targets(self, path: str, summary: Any) -> Iterator[str]:
        for reference in map(Reference._make, summary[0]):
            if reference.form != "computed":
                yield from self._files(path, reference.specifier)
