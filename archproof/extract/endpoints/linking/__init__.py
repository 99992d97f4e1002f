"""Which file a name leads to. Each family's module has a subclass of `Linker`, called `LINKER`."""

import posixpath
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from archproof.extract.endpoints.survey import Index
from archproof.languages.analysis import Project


class Place(NamedTuple):
    """A file, or a package's folder with a final `/`, and the names to follow inside it."""

    path: str
    names: tuple[str, ...] = ()


Link = Place | str | None  # text is the dotted name of something outside the repository


class Linker:
    def __init__(self, project: Project, index: Index) -> None:
        self.project, self.index = project, index

    def imported(self, path: str, module: str, name: str) -> Link:
        return None

    def visible(self, path: str, uses: Sequence[str], name: str) -> Link:
        """What a name means that the file neither declares nor imports by name."""
        return None

    def below(self, path: str, name: str) -> Link:
        """A member of a module or package that lies in another file."""
        return None

    def qualified(self, path: str, package: str, name: str) -> Link:
        """A type that is written with its package."""
        return None

    def extending(self, path: str, name: str) -> Sequence[str]:
        """The other files that may give a type of this one a method of this name."""
        return ()

    def reaches(self, paths: Sequence[str], target: str) -> Sequence[str]:
        """Those of `paths` that could use what `target` declares."""
        return paths


def nearest(path: str, others: Iterable[str]) -> list[str]:
    """`others`, with those first that share the most folders with `path`."""
    folders = path.split("/")[:-1]
    return sorted(
        others, key=lambda other: -len(posixpath.commonprefix([folders, other.split("/")]))
    )
