"""The declarations of the files that have been asked for so far."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from archproof.languages.analysis import Project, Reader
from archproof.languages.names.outline import (
    Declaration,
    Import,
    Member,
    NameScope,
    OutlineSummary,
    joined,
)

Key = tuple[str, str]  # a container, and a name in it
_EMPTY = OutlineSummary(scopes=[], declarations=[], references="[]", doubts=[], notes={})


class FileOutline:
    """A file's scopes and declarations."""

    def __init__(self, path: str, units: Sequence[str], summary: OutlineSummary) -> None:
        self.path = path
        self.units = units  # what it is compiled into: projects, source sets or modules
        self.notes = summary["notes"]
        self.scopes = [
            NameScope(parent, container, is_type, [Import(*imported) for imported in imports])
            for parent, container, is_type, imports in summary["scopes"]
        ]
        self.entries: dict[Key, list[Entry]] = {}
        for row in summary["declarations"]:
            self.add(Declaration(*row))

    def add(self, declared: Declaration) -> None:
        self.entries.setdefault(declared[:2], []).append(Entry(self, declared))


@dataclass(eq=False, slots=True)
class Entry:
    outline: FileOutline
    declared: Declaration
    # Set by the first lookup that needs them: its bases in the repository, and the others' names.
    bases: tuple[list["Entry"], list[str]] | None = None

    @property
    def full_name(self) -> str:
        return joined(self.declared.container, self.declared.name)


class DeclarationIndex:
    def __init__(
        self,
        project: Project,
        reader: Reader[OutlineSummary],
        outline: Callable[[str, OutlineSummary], FileOutline],
    ) -> None:
        self._project, self._reader, self._outline = project, reader, outline
        self._asked: set[str] = set()
        self._added: dict[tuple[Key, str], dict[str, Member]] = {}
        self.outlines: dict[str, FileOutline] = {}
        # By unit, since a thousand projects may each have a `Program`.
        self.entries: dict[Key, dict[str, list[Entry]]] = {}
        self.namespaces: dict[str, set[str]] = defaultdict(set)  # the units that have each

    def load(self, paths: Iterable[str]) -> None:
        wanted = [path for path in paths if path not in self._asked]
        if not wanted:
            return
        self._asked.update(wanted)
        for path, summary in self._project.summaries(self._reader, wanted).items():
            outline = self.outlines[path] = self._outline(path, summary)
            for key, entries in outline.entries.items():
                for unit in outline.units:
                    for entry in entries:
                        self._add(key, unit, entry)
            for scope in outline.scopes:
                if not scope.is_type:
                    self.namespaces[scope.container].update(outline.units)

    def _add(self, key: Key, unit: str, entry: Entry) -> None:
        declared = entry.declared
        if declared.access == "file":
            return
        known = self.entries.setdefault(key, {}).setdefault(unit, [])
        if declared.kind != "addition" or declared.bases:
            known.append(entry)
            return
        # Every file of a module may extend one type, and each would then read all the others.
        if (key, unit) not in self._added:
            members = self._added[key, unit] = {}
            known.append(Entry(FileOutline("", [unit], _EMPTY), declared._replace(members=members)))
        self._added[key, unit].update(declared.members or {})
