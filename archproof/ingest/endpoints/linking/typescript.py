"""TypeScript and JavaScript, through the import analyser's resolver."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from archproof.ingest.endpoints.linking import Link, Place
from archproof.ingest.endpoints.linking.scripted import ScriptedLinker
from archproof.ingest.languages.typescript.lookup import is_declaration
from archproof.ingest.languages.typescript.reading import IMPORTS
from archproof.ingest.languages.typescript.references import Reference
from archproof.ingest.languages.typescript.resolver import Resolver

_STUB_NAME = re.compile(r"(_pb|_connect|_grpc|\.grpc-client|\.pb)(\.[jt]s)?$")


class _TypeScript(ScriptedLinker):
    reader = IMPORTS

    @cached_property
    def _resolver(self) -> Resolver:
        return Resolver(self.project)

    def imported(self, path: str, module: str, name: str) -> Link:
        found = self._resolver.resolve(self._resolver.origin(path), module, "require", False)
        files = [file for file in found.files if not is_declaration(file)]
        if files and not self.index.is_stub(files[0]):
            return Place(files[0], (name,) if name else ())
        if files or _STUB_NAME.search(module):
            module = "generated_pb"
        module = module.removeprefix("node:")
        return module if name in ("", "default") else f"{module}.{name}"

    def targets(self, path: str, summary: Any) -> Iterator[str]:
        origin = self._resolver.origin(path)
        for each in map(Reference._make, summary[0]):
            if each.form != "computed":
                found = self._resolver.resolve(origin, each.specifier, each.form, each.type_only)
                yield from found.files

    def passes_on(self, path: str) -> bool:
        stem = posixpath.basename(path).partition(".")[0]
        return stem in ("index", "public-api", "public_api") and path in self.index.surveys


LINKER = _TypeScript
