"""Tells the product's code from what only supports it: tests, examples and build scripts."""

import re
from collections.abc import Iterable, Sequence

from archproof.formats.globs import matcher
from archproof.model.folders import parent, upwards
from archproof.onboarding.drafts import below

_MANIFEST = re.compile(
    r"package\.json|pyproject\.toml|setup\.(py|cfg)|go\.mod|Cargo\.toml|pom\.xml"
    r"|build\.gradle(\.kts)?|Package\.swift|.*\.csproj"
)
_ANYWHERE = (
    *(f"**/{name}/**" for name in ("test", "tests", "__tests__", "__mocks__", "e2e", "testdata")),
    *("**/*Tests/**", "**/*.Test/**", "**/src/*Test/**", "**/testFixtures/**", "**/src/it/**"),
    *("**/test_*.py", "**/*_test.py", "**/tests.py", "**/conftest.py", "**/*_test.go"),
    *("**/tests.rs", "**/*.test.*", "**/*.spec.*", "**/*.e2e-spec.*", "**/*.stories.*"),
    *("**/*.gradle.kts", "**/module-info.java", "**/Package.swift"),
    *("**/node_modules/**", "**/vendor/**", "**/third_party/**"),
)
# Deeper in a tree these names mean other things, as in com/example or app/app.config.ts.
_AT_THE_TOP = (
    *(f"{name}/**" for name in ("doc", "docs", "example", "examples", "samples", "fixtures")),
    *(f"{name}/**" for name in ("bench", "benches", "benchmark", "benchmarks", "fuzz", "cypress")),
    *(f"{name}/**" for name in ("scripts", "tools", "buildSrc", "build-logic", "dist")),
    *("setup.py", "noxfile.py", "build.rs", "*.config.*", "*.conf.js", "gulpfile.*"),
)


def project_folders(paths: Iterable[str]) -> set[str]:
    """The folders that have a package manager's or a build tool's manifest."""
    return {parent(path) for path in paths if _MANIFEST.fullmatch(path.rpartition("/")[2])}


def support_globs(code: Sequence[str], projects: set[str]) -> dict[str, list[str]]:
    """Each glob that is needed, with the files that it matches."""
    by_glob = {glob: list(filter(matcher(glob), code)) for glob in _ANYWHERE}
    tops: dict[str, dict[str, list[str]]] = {glob: {} for glob in _AT_THE_TOP}
    matchers = [(glob, matcher(glob)) for glob in _AT_THE_TOP]
    for path in code:
        for top in (folder for folder in upwards(parent(path)) if not folder or folder in projects):
            inside = path[len(top) :].lstrip("/")
            for glob in (glob for glob, matches in matchers if matches(inside)):
                tops[glob].setdefault(top, []).append(path)
    for glob, by_top in tops.items():
        files = {path for paths in by_top.values() for path in paths}
        if len(by_top) > 1 and files == set(filter(matcher(f"**/{glob}"), code)):
            by_glob[f"**/{glob}"] = sorted(files)
        else:
            by_glob |= {below(top, glob): paths for top, paths in by_top.items()}
    needed: dict[str, list[str]] = {}
    covered: set[str] = set()
    for glob, matched in sorted(by_glob.items(), key=lambda entry: -len(entry[1])):
        if not covered.issuperset(matched):
            needed[glob] = matched
            covered.update(matched)
    return needed


def may_be_product(glob: str) -> bool:
    """A folder called `tools` is part of the product if the product imports it."""
    return glob not in _ANYWHERE


def excludes_for(glob: str, is_family: bool, support: dict[str, list[str]]) -> list[str]:
    """The globs of the supporting code that a component would otherwise share, now or later."""
    glob = f"{glob}/**" if is_family else glob
    return [
        support_glob
        for support_glob, files in support.items()
        if ("**" in glob and support_glob.startswith("**/")) or any(map(matcher(glob), files))
    ]
