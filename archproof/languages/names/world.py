"""What a language tells lookup about a repository."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence, Set
from typing import TYPE_CHECKING, NamedTuple

from archproof.languages.analysis import Project, Reader, SourceFile
from archproof.languages.names.index import Index, Outline
from archproof.languages.names.outline import Import, Summary

if TYPE_CHECKING:
    from archproof.languages.exports import Names
    from archproof.languages.names.lookup import Lookup, Meaning
    from archproof.languages.names.survey import Survey


class Sight(NamedTuple):
    """The units that a file can see."""

    ranks: Mapping[str, int]  # a name in a unit of lower rank hides the same name in a higher one
    friends: Set[str]  # those whose internal declarations it sees too
    # False if the build may add units that its manifests do not show.
    complete: bool = True
    imports: Sequence[Import] = ()  # in force without being written in the file


class Rules(NamedTuple):
    """Where the languages' lookups differ."""

    relative_namespaces: bool = False  # a name may start at any enclosing namespace
    interfaces_lend_types: bool = True  # a class inherits the types nested in its interfaces
    implicit_receivers: bool = False  # a bare name may be an extension of `this`
    # Types without subtypes, and members of standard types that an extension may be named like.
    final_types: Set[str] = frozenset()
    common_members: Set[str] = frozenset()
    # Properties of popular base classes, where properties are spelt like types.
    inherited_properties: Set[str] = frozenset()


class World(ABC):
    def __init__(self, project: Project, reader: Reader[Summary]) -> None:
        self.project = project
        self.reader = reader
        self.index = Index(project, reader, self.outline)
        self._lookups: dict[Outline, Lookup] = {}
        self.bases_in_progress = 0

    def lookup(self, outline: Outline) -> "Lookup":
        """The lookup from a file of the index."""
        from archproof.languages.names.lookup import Lookup

        if outline not in self._lookups:
            self._lookups[outline] = Lookup(self, outline)
        return self._lookups[outline]

    def survey(self, file: SourceFile) -> "Survey":
        """Of all the declarations that the file names."""
        from archproof.languages.names.survey import Survey

        survey = Survey(self, file.path, file.summary(self.reader))
        for scope, statement in survey.imports():
            survey.follow(scope, statement)
        survey.resolve_references()
        return survey

    def names(self, project: Project) -> "Names":
        from archproof.languages.names.reexports import AliasNames

        return AliasNames(self)

    def may_be_far(self, lookup: "Lookup", near: "Meaning") -> bool:
        """Whether to look in units that the file should not see, for a name that no other has."""
        return True

    @abstractmethod
    def outline(self, path: str, summary: Summary) -> Outline: ...

    @abstractmethod
    def sight(self, outline: Outline) -> Sight: ...

    @abstractmethod
    def rules(self, outline: Outline) -> Rules: ...

    def prepare(self, container: str, far: bool) -> None:  # noqa: B027
        """Loads the files that may declare something in `container`, if `sight` has not."""
