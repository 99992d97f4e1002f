"""Hands each question about manifests to the language of the file that it concerns."""

from collections.abc import Sequence

from archproof.languages import BY_SUFFIX, Language, language_of_project, suffix_of
from archproof.languages.analysis import Project
from archproof.languages.requirements import Requirements
from archproof.model.facts import Fact, Gap
from archproof.model.requirements import AllowedVersions, Declaration, Requirement


class RepositoryManifests:
    """Implements `Manifests`, which describes the methods."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._by_ecosystem: dict[str, Requirements] = {}

    def declaration(self, path: str, imported: Fact) -> Declaration | Gap | None:
        return self._of(BY_SUFFIX[suffix_of(path)]).declaration(path, imported)

    def why_imports_are_unmatched(self, path: str) -> str | None:
        language = BY_SUFFIX.get(suffix_of(path))
        reason = self._of(language).unmatched_imports if language else None
        return f"in {language.name}, {reason}" if language and reason else None

    def versions(self, path: str, pattern: str) -> Sequence[AllowedVersions | Gap]:
        language = BY_SUFFIX.get(suffix_of(path))
        return self._of(language).versions(path, pattern) if language else ()

    def references(self, manifest: str) -> Sequence[Requirement]:
        return self._of(language_of_project(manifest)).references(manifest)

    def _of(self, language: Language) -> Requirements:
        if language.ecosystem not in self._by_ecosystem:
            made = language.load(language.requirements)(self._project)
            self._by_ecosystem[language.ecosystem] = made
        return self._by_ecosystem[language.ecosystem]
