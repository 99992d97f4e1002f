"""What a Python project's packaging files say about where its code is and what it needs."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from archproof.languages.analysis import Project
from archproof.model.folders import join

PACKAGING_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
# These mark a folder from which a program is run, though it may not be installable.
PROJECT_FILES = (*PACKAGING_FILES, "requirements.txt", "Pipfile", "manage.py")

_ROOT_SETTINGS = (
    "tool.setuptools.packages.find.where",
    "tool.poetry.packages.from",
    "tool.pdm.build.package-dir",
    "tool.maturin.python-source",
    "tool.uv.build-backend.module-root",
    "tool.hatch.build.sources",
    "tool.hatch.build.targets.wheel.sources",
    "tool.pyright.extraPaths",
    "tool.mypy.mypy_path",
)
_PYTEST_SETTINGS = ("tool.pytest.ini_options.pythonpath", "tool.pytest.pythonpath")
_PACKAGE_SETTINGS = (
    "tool.hatch.build.packages",
    "tool.hatch.build.targets.wheel.packages",
    "tool.scikit-build.wheel.packages",
)
REQUIREMENT_SETTINGS = (
    "project.dependencies",
    "project.optional-dependencies.*",
    "dependency-groups.*",
    "tool.poetry.dependencies",
    "tool.poetry.group.*.dependencies",
)
_QUOTED = r"""["']([^"'\n]*)["']"""


class Manifest(NamedTuple):
    name: str | None
    roots: list[str]  # folders whose children are importable
    packages: dict[str, str]  # import names that stand for a folder of another name
    requires: set[str]
    problems: list[str]


def canonical(name: str) -> str:
    """Distribution and import names in one spelling."""
    return re.sub(r"[-_.]+", "_", name).lower()


def read_manifest(project: Project, folder: str) -> Manifest:
    problems = []

    def text(name: str) -> str:
        path = posixpath.join(folder, name)
        found = project.text(path)
        if found is None and path in project.paths:
            problems.append(f"{path} cannot be read")
        return found or ""

    settings: dict[str, Any] = {}
    if pyproject := text("pyproject.toml"):
        import tomllib

        try:
            settings = tomllib.loads(pyproject)
        except (ValueError, RecursionError) as error:
            problems.append(f"{posixpath.join(folder, 'pyproject.toml')} is not TOML: {error}")
    roots = [string for key in _ROOT_SETTINGS for string in strings_at(settings, key)]
    for key in _PYTEST_SETTINGS:  # a list, or one string of words
        roots += [
            word for string in strings_at(settings, key) for word in (string, *string.split())
        ]
    roots += [posixpath.dirname(p) for key in _PACKAGE_SETTINGS for p in strings_at(settings, key)]
    requires = [string for key in REQUIREMENT_SETTINGS for string in strings_at(settings, key)]
    names = [*strings_at(settings, "project.name"), *strings_at(settings, "tool.poetry.name")]
    mapped = {
        str(name): str(path)
        for table in _values(settings, ["tool", "setuptools", "package-dir"])
        if isinstance(table, dict)
        for name, path in table.items()
    }

    # setup.py is a program, and is never run: only its literals are read.
    script = text("setup.py")
    for table in re.findall(r"package_dir\s*=\s*\{([^}]*)\}", script):
        mapped.update(re.findall(rf"{_QUOTED}\s*:\s*{_QUOTED}", table))
    roots += re.findall(rf"find_(?:namespace_)?packages\(\s*(?:where\s*=\s*)?{_QUOTED}", script)
    names += re.findall(rf"\bname\s*=\s*{_QUOTED}", script)[:1]
    for listed in re.findall(r"install_requires\s*=\s*\[(.*?)\]\s*[,)]", script, re.DOTALL):
        requires += re.findall(_QUOTED, listed)

    config = f"{text('setup.cfg')}\n{text('pytest.ini')}\n{text('tox.ini')}"
    for line in _ini_lines(config, "package_dir"):
        name, _, path = line.rpartition("=")
        mapped[name.strip()] = path.strip()
    roots += [word for line in _ini_lines(config, "where|pythonpath") for word in line.split()]
    names += _ini_lines(text("setup.cfg"), "name")[:1]
    requires += _ini_lines(config, "install_requires") + text("requirements.txt").splitlines()

    if "" in mapped:
        roots.insert(0, mapped.pop(""))
    return Manifest(
        canonical(names[0]) if names else None,
        [join(folder, root) for root in roots],
        {name: join(folder, path) for name, path in mapped.items()},
        {
            canonical(match[0])
            for requirement in requires
            if (match := re.match(r"\w[\w.-]*", requirement))
        },
        list(dict.fromkeys(problems)),
    )


def _values(value: Any, keys: list[str]) -> Iterator[Any]:
    """What lies at a dotted key, through lists of tables. `*` is any key."""
    if isinstance(value, list):
        for each in value:
            yield from _values(each, keys)
    elif not keys:
        yield value
    elif isinstance(value, dict):
        for each in value.values() if keys[0] == "*" else [value.get(keys[0])]:
            yield from _values(each, keys[1:])


def strings_at(settings: dict[str, Any], key: str) -> Iterator[str]:
    for value in _values(settings, key.split(".")):
        yield from [value] if isinstance(value, str) else value if isinstance(value, dict) else ()


def _ini_lines(text: str, key: str) -> list[str]:
    values = re.findall(rf"^(?:{key})[ \t]*[=:](.*(?:\n[ \t]+\S.*)*)", text, re.MULTILINE)
    return [line.strip() for value in values for line in value.splitlines() if line.strip()]
