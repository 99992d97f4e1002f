"""The versions in Package.resolved. Package.swift is a program, so its ranges are not read."""

from collections.abc import Iterator
from typing import ClassVar

from archproof.languages.manifests import BadManifest, json_table, text_at, value_at
from archproof.languages.requirements import Locked, LockFiles, Requirements
from archproof.model.folders import join, parent
from archproof.model.requirements import Requirement

_LOCK_FILE = "Package.resolved"


def _resolved(text: str) -> Iterator[Locked]:
    lock = json_table(text)
    pins = lock.get("pins") or value_at(lock, "object", "pins")
    for pin in pins if isinstance(pins, list) else ():
        if name := text_at(pin, "identity") or text_at(pin, "package"):
            version = text_at(pin, "state", "version") or text_at(pin, "state", "branch") or "?"
            yield Locked(name, version, (f'"{name}"', '"version"'))


class SwiftRequirements(Requirements):
    manifest_names = ("Package.swift",)
    lock_files: ClassVar[LockFiles] = {_LOCK_FILE: _resolved}
    unmatched_imports = "only its own manifest says which modules a package has"

    def read(self, manifest: str) -> list[Requirement]:
        is_locked = join(parent(manifest), _LOCK_FILE) in self.project.paths
        if ".package(" in self.text(manifest) and not is_locked:
            raise BadManifest(f"has no {_LOCK_FILE} beside it, so its versions are unknown")
        return []
