"""Other tools' names of packages, as patterns that a check accepts."""

from collections.abc import Collection
from functools import cached_property

from archproof.formats.globs import literal
from archproof.model.distributions import without_affixes
from archproof.model.graph import PlacedFact
from archproof.onboarding.drafts import any_of
from archproof.onboarding.survey import CodeOverview
from archproof.policy.package_names import why_unmatchable
from archproof.spec.patterns import import_name, package_problem


class Packages:
    """The outside packages that some files import."""

    def __init__(self, survey: CodeOverview, files: Collection[str]) -> None:
        self._survey, self._files = survey, files

    @cached_property
    def _imports(self) -> list[PlacedFact]:
        return self._survey.package_imports(self._files)

    def problem(self, glob: str) -> str | None:
        """Why a check would refuse this pattern. Other tools let such a name match nothing."""
        style_of = self._survey.import_style
        styles = set(map(style_of, self._files))
        return package_problem(glob) or why_unmatchable(glob, self._imports, styles, style_of)

    def of_distribution(self, name: str) -> str:
        """A pattern for the names under which Python code may import it."""
        if known := import_name(name):
            return known
        plain = name.replace("-", "_")
        bare = without_affixes(plain.lower())
        used = {imported.fact.package or "" for imported in self._imports}
        spellings = sorted(package for package in used if package.lower() in (plain.lower(), bare))
        return any_of(map(literal, [plain, plain.lower(), *spellings]))
