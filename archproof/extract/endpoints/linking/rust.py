"""Rust: modules are found by the names of their files, and crates by their Cargo.toml."""

import posixpath
from collections.abc import Mapping, Sequence
from functools import cached_property

from archproof.extract.endpoints.linking import Link, Linker, Place
from archproof.languages.rust.cargo import Cargo

_ENTRIES = ("mod.rs", "lib.rs", "main.rs")


class _Rust(Linker):
    @cached_property
    def _crates(self) -> Mapping[str, str]:
        """The root file of each library, by its name in code."""
        packages = Cargo(self.project).packages
        return {package.library_name: package.library for package in packages if package.library}

    def imported(self, path: str, module: str, name: str) -> Link:
        segments = module.split("::")
        file: str | None = path
        if segments[0] == "crate":
            while file and (above := self._parent(file)):
                file = above
            del segments[0]
        elif segments[0] == "self":
            del segments[0]
        elif segments[0] != "super" and not self._child(path, segments[0]):
            file = self._crates.get(segments.pop(0))
        while file and segments:
            step = self._parent(file) if segments[0] == "super" else self._child(file, segments[0])
            if step is None:
                break
            file, segments = step, segments[1:]
        return Place(file, tuple(segments)) if file else module.replace("::", ".")

    def visible(self, path: str, uses: Sequence[str], name: str) -> Link:
        is_root = name in ("crate", "super", "self") or name in self._crates
        return self.imported(path, name, "") if is_root else None

    def below(self, path: str, name: str) -> Link:
        file = self._parent(path) if name == "super" else self._child(path, name)
        return Place(file) if file else None

    def _child(self, path: str, name: str) -> str | None:
        is_entry = posixpath.basename(path) in _ENTRIES
        stem = posixpath.join(posixpath.dirname(path) if is_entry else path[:-3], name)
        return self._first(f"{stem}.rs", f"{stem}/mod.rs")

    def _parent(self, path: str) -> str | None:
        folder, name = posixpath.split(path)
        if name in ("lib.rs", "main.rs"):
            return None
        folder = posixpath.dirname(folder) if name == "mod.rs" else folder
        return self._first(*(posixpath.join(folder, entry) for entry in _ENTRIES), f"{folder}.rs")

    def _first(self, *paths: str) -> str | None:
        return next((path for path in paths if path in self.project.paths), None)


LINKER = _Rust
