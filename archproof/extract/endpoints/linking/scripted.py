"""What Python and TypeScript share: a file can use only what its imports lead to."""

import posixpath
from collections.abc import Iterable, Sequence, Set
from typing import Any

from archproof.extract.endpoints.linking import Linker
from archproof.extract.endpoints.survey import Index
from archproof.languages.analysis import Project, Reader
from archproof.model.folders import parent, upwards


class ScriptedLinker(Linker):
    reader: Reader[Any]  # the import analyser's
    entry_points: tuple[str, ...]  # the files that pass on what their folder offers

    def __init__(self, project: Project, index: Index) -> None:
        super().__init__(project, index)
        self._targets: dict[str, Set[str]] = {}

    def targets(self, path: str, summary: Any) -> Iterable[str]:
        raise NotImplementedError

    def may_import(self, path: str, target: str) -> bool:
        """A test that spares resolving the file's imports."""
        return True

    def reaches(self, paths: Sequence[str], target: str) -> Sequence[str]:
        """Directly, or through the entry points of the folders above `target`."""
        doors = [target]
        for folder in upwards(parent(target)) if paths else ():
            entries = [posixpath.join(folder, name) for name in self.entry_points]
            for entry in (each for each in entries if each in self.index.surveys):
                self._read([entry])
                doors += [entry] if not self._targets[entry].isdisjoint(doors) else []
        likely = [path for path in paths if any(self.may_import(path, door) for door in doors)]
        self._read(likely)
        return [path for path in likely if not self._targets[path].isdisjoint(doors)]

    def _read(self, paths: Sequence[str]) -> None:
        missing = sorted({path for path in paths if path not in self._targets})
        found = self.project.summaries(self.reader, missing) if missing else {}
        for path in missing:
            self._targets[path] = {*self.targets(path, found[path])} if path in found else set()
