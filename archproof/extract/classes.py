"""Which of several classes with one name a file means."""

from collections.abc import Sequence

from archproof.extract.endpoints.scans import ScanIndex
from archproof.languages import BY_SUFFIX, is_test, suffix_of
from archproof.languages.analysis import Project
from archproof.languages.resolver import Resolver


class ClassResolver:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._resolvers: dict[str, Resolver] = {}  # by family

    def files_meant(self, path: str, name: str, candidates: Sequence[str]) -> Sequence[str]:
        """Narrows `candidates`, which all declare `name`, to those that `path` may mean."""
        if path in candidates:
            return [path]
        language = BY_SUFFIX[suffix_of(path)]
        if language.family.name not in self._resolvers:
            index = ScanIndex(self._project, language)
            self._resolvers[language.family.name] = index.resolver(self._project)
        meant = self._resolvers[language.family.name].declaring(path, name, candidates)
        return meant or [file for file in candidates if not is_test(file)]
