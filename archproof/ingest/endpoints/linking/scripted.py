"""What Python and TypeScript share: a file can use only what its imports lead to."""

from collections.abc import Iterable, Sequence, Set
from typing import Any

from archproof.ingest.analysis import Project, Reader
from archproof.ingest.endpoints.linking import Linker
from archproof.ingest.endpoints.survey import Index


class ScriptedLinker(Linker):
    reader: Reader[Any]  # the import analyser's

    def __init__(self, project: Project, index: Index) -> None:
        super().__init__(project, index)
        self._targets: dict[str, Set[str]] = {}

    def targets(self, path: str, summary: Any) -> Iterable[str]:
        raise NotImplementedError

    def passes_on(self, path: str) -> bool:
        """Whether the file is of the kind that re-exports others."""
        raise NotImplementedError

    def reaches(self, paths: Sequence[str], target: str) -> Sequence[str]:
        """Directly, or through a chain of package entry points."""
        self._read(paths)
        reached = {path: self._targets[path] for path in paths}
        pending = reached
        while pending:
            relays = {p: [t for t in ts if self.passes_on(t)] for p, ts in pending.items()}
            self._read([each for listed in relays.values() for each in listed])
            pending = {}
            for path, listed in relays.items():
                if more := {t for each in listed for t in self._targets[each]} - reached[path]:
                    pending[path], reached[path] = more, reached[path] | more
        return [path for path in paths if target in reached[path]]

    def _read(self, paths: Sequence[str]) -> None:
        missing = sorted({path for path in paths if path not in self._targets})
        found = self.project.summaries(self.reader, missing) if missing else {}
        for path in missing:
            self._targets[path] = {*self.targets(path, found[path])} if path in found else set()
