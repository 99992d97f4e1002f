"""What the readers of each language's manifests share."""

from collections import deque
from collections.abc import Callable, Container, Iterable, Sequence, Set
from typing import Any, NamedTuple, Protocol, TypeVar

from archproof.model.folders import is_outside, join, parent, upwards

Table = dict[str, Any]


class BadManifest(Exception):
    """The message says what is wrong, and is written to follow the file's name."""


class TextFiles(Protocol):
    @property
    def paths(self) -> Set[str]: ...

    def text(self, path: str) -> str | None: ...


class ManifestFile(NamedTuple):
    path: str
    default_name: str  # the name of its folder, or of its repository
    files: TextFiles

    @property
    def folder(self) -> str:
        return parent(self.path)

    @property
    def text(self) -> str | None:
        return self.files.text(self.path)

    @property
    def files_below(self) -> list[str]:
        prefix = f"{self.folder}/" if self.folder else ""
        return sorted(path[len(prefix) :] for path in self.files.paths if path.startswith(prefix))


class PublishedCode(NamedTuple):
    """Code that a manifest offers to other repositories."""

    name: str  # in the manifest
    prefix: str  # what an import of it starts with, in segments joined by "/"
    root: str  # the folder, or the file without its suffix, for which `prefix` stands
    is_private: bool = False


class Manifest(NamedTuple):
    """What a manifest says of its project.

    One that cannot be parsed says nothing. Its language's analyser reports it as a gap.
    """

    offers: Sequence[PublishedCode] = ()
    requires: Sequence[str] = ()
    is_program: bool = False  # it says so itself, as a .NET web project does
    names: Sequence[str] = ()  # its own first, then those of its programs and images
    is_workspace: bool = False  # it lists other projects, as a parent POM does
    is_inherited: bool = False  # the projects below it require what it requires
    is_support: bool = False  # it only tests, measures or starts other projects
    main_folders: Sequence[str] = ()  # each holds the entry point of one program


def toml_table(text: str | None) -> Table:
    import tomllib

    if text is None:
        raise BadManifest("cannot be read")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadManifest(f"is not TOML: {error}") from None


def json_table(text: str) -> Table:
    import pyjson5

    try:
        value = pyjson5.decode(text + "\n", maxdepth=200)
    except (pyjson5.Json5Exception, ValueError):
        raise BadManifest("is not valid JSON") from None
    if not isinstance(value, dict):
        raise BadManifest("is not a JSON object")
    return value


def value_at(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_at(value: object, *keys: str) -> str | None:
    return text if isinstance(text := value_at(value, *keys), str) else None


def table_at(value: object, *keys: str) -> Table:
    return table if isinstance(table := value_at(value, *keys), dict) else {}


def inside(folder: str, path: str) -> str | None:
    """Resolves a path that is written in `folder`. Returns None if it leaves the repository."""
    joined = join(folder, path.strip())
    return None if is_outside(joined) else joined


def nearest_folder(path: str, folders: Container[str]) -> str | None:
    return next((folder for folder in upwards(parent(path)) if folder in folders), None)


_Node = TypeVar("_Node")


def distances(start: _Node, neighbours: Callable[[_Node], Iterable[_Node]]) -> dict[_Node, int]:
    """Returns all that `start` reaches, itself included, with the number of steps."""
    steps, pending = {start: 0}, deque([start])
    while pending:
        current = pending.popleft()
        for neighbour in neighbours(current):
            if neighbour not in steps:
                steps[neighbour] = steps[current] + 1
                pending.append(neighbour)
    return steps
