"""Says which message or enum a name in a .proto file means."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from posixpath import basename, commonpath

from archproof.formats.proto import Enum, Message, ProtoFile

Files = Mapping[str, ProtoFile]  # by path


@dataclass(frozen=True, eq=False)
class Definition:
    path: str
    file: ProtoFile
    declared: Message | Enum

    @property
    def full_name(self) -> str:
        return f"{self.file.package}.{self.declared.name}".lstrip(".")


def _definitions(path: str, file: ProtoFile) -> dict[str, Definition]:
    declared: list[Message | Enum] = [*file.messages.values(), *file.enums.values()]
    definitions = (Definition(path, file, each) for each in declared)
    return {definition.full_name: definition for definition in definitions}


class Types:
    def __init__(self, files: Files) -> None:
        self.files = files
        self.defined = {path: _definitions(path, file) for path, file in files.items()}
        self._by_base_name = defaultdict(list)
        for path in files:
            self._by_base_name[basename(path)].append(path)
        self._visible: dict[str, dict[str, Definition]] = {}

    def find(self, path: str, written: str, scope: str = "") -> Definition | None:
        """The type that a name means inside the message `scope`. The innermost one wins."""
        visible = self._visible_in(path)
        outer = [*filter(None, f"{self.files[path].package}.{scope}".split("."))]
        lengths = [0] if written.startswith(".") else range(len(outer), -1, -1)
        names = (".".join([*outer[:length], written.lstrip(".")]) for length in lengths)
        return next((visible[name] for name in names if name in visible), None)

    def successor_of(self, was: Definition) -> Definition | None:
        """The type that has an earlier one's name: in the same file, else in the same package."""
        package = self.files[was.path].package if was.path in self.files else ""
        own = self.defined.get(was.path, {}).get(f"{package}.{was.declared.name}".lstrip("."))
        return own or self._by_full_name.get(was.full_name)

    @cached_property
    def _by_full_name(self) -> dict[str, Definition]:
        return {name: each for file in self.defined.values() for name, each in file.items()}

    def _visible_in(self, path: str) -> dict[str, Definition]:
        if path not in self._visible:
            reached = [path]
            for at in reached:
                for imported in self.files[at].imports:
                    # Where copies of a file exist, the nearest is the one that is meant.
                    copies = self._by_base_name[basename(imported)]
                    copies = [p for p in copies if f"/{p}".endswith(f"/{imported}")] or [
                        p for p in copies if imported.endswith(f"/{p}")
                    ]
                    nearest = max(copies, key=lambda p: len(commonpath([p, at])), default=at)
                    if nearest not in reached:
                        reached.append(nearest)
            named = (item for at in reversed(reached) for item in self.defined[at].items())
            self._visible[path] = dict(named)
        return self._visible[path]
