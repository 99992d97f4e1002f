"""What a Python project's packaging files say about where its code is and what it needs."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from tree_sitter import Node

from archproof.languages import syntax
from archproof.languages.analysis import Project
from archproof.languages.manifests import (
    BadManifest,
    Manifest,
    ManifestFile,
    PublishedCode,
    Table,
    table_at,
    text_at,
    toml_table,
    value_at,
)
from archproof.languages.nodes import children_of, descendants, field
from archproof.languages.python.parsing import arguments_of, literal_of
from archproof.model.folders import join

if TYPE_CHECKING:
    from packaging.requirements import Requirement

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
# Each table or list of requirements, with its group. A `*` stands for the group's name.
_REQUIREMENT_SETTINGS = {
    "project.dependencies": "",
    "project.optional-dependencies.*": "extra",
    "dependency-groups.*": "group",
    "tool.poetry.dependencies": "",
    "tool.poetry.dev-dependencies": "group.dev-dependencies",
    "tool.poetry.group.*.dependencies": "group",
    "tool.pdm.dev-dependencies.*": "group",
    "tool.uv.dev-dependencies": "group.dev-dependencies",
}
_NEVER_PUBLISHED = ("tests", "test", "docs", "examples", "scripts", "setup", "conftest", "noxfile")


class RequirementLine(NamedTuple):
    text: str  # as pip would be given it, or only a name
    group: str = ""  # "extra.<name>" or "group.<name>", unless it is always installed
    version: str = ""  # where it stands apart from the name, as it does for Poetry
    number: int = 0  # 0 if the file's parser gives no lines


class Packaging(NamedTuple):
    """What one packaging file says, or all those of one folder."""

    name: str | None = None
    roots: Sequence[str] = ()  # folders whose children are importable
    packages: Mapping[str, str] = {}  # import names that stand for a folder of another name
    requirements: Sequence[RequirementLine] = ()
    problems: Sequence[str] = ()

    def requires(self, name: str | None) -> bool:
        """`name` is canonical. The parser is slow to load, so it sees only lines that have it."""
        lines = (line for line in self.requirements if name and name in canonical(line.text))
        return any(canonical(required) == name for required in _distributions(lines))


def canonical(name: str) -> str:
    """Gives distribution names and import names one spelling."""
    return re.sub(r"[-_.]+", "_", name).lower()


def read_packaging(project: Project, folder: str) -> Packaging:
    """Reads all the packaging files of a folder. Paths in the result start at the repository."""
    paths = (posixpath.join(folder, name) for name in _READERS)
    files = [read_file(path, project.text(path)) for path in paths if path in project.paths]
    roots = [root for file in files for root in file.roots]
    packages = {name: path for file in files for name, path in file.packages.items()}
    if "" in packages:
        roots.insert(0, packages.pop(""))
    return Packaging(
        name=next((canonical(file.name) for file in files if file.name), None),
        roots=[join(folder, root) for root in roots],
        packages={name: join(folder, path) for name, path in packages.items()},
        requirements=[line for file in files for line in file.requirements],
        problems=[problem for file in files for problem in file.problems],
    )


def describe(file: ManifestFile) -> Manifest:
    packaging = read_file(file.path, file.text)
    offers = list(_offers(packaging.name, file)) if packaging.name else []
    names = [packaging.name] if packaging.name else []
    return Manifest(offers, list(_distributions(packaging.requirements)), names=names)


def read_file(path: str, text: str | None) -> Packaging:
    if text is None:
        return Packaging(problems=[f"{path} cannot be read"])
    try:
        return _READERS.get(posixpath.basename(path), _requirements)(text)
    except BadManifest as error:
        return Packaging(problems=[f"{path} {error}"])


def _pyproject(text: str) -> Packaging:
    settings = toml_table(text)

    def strings(*keys: str) -> list[str]:
        """Returns the strings at these keys. Those of a table are its own keys."""
        values = (value for key in keys for value in _values(settings, key.split(".")))
        groups = ([value] if isinstance(value, str) else value for value in values)
        return [string for group in groups if isinstance(group, list | dict) for string in group]

    # pytest takes a list, or one string of words.
    on_path = [word for path in strings(*_PYTEST_SETTINGS) for word in (path, *path.split())]
    tables = _values(settings, ["tool", "setuptools", "package-dir"])
    return Packaging(
        name=next(iter(strings("project.name", "tool.poetry.name")), None),
        roots=[
            *strings(*_ROOT_SETTINGS),
            *on_path,
            *map(posixpath.dirname, strings(*_PACKAGE_SETTINGS)),
        ],
        packages={
            name: str(path)
            for table in tables
            if isinstance(table, dict)
            for name, path in table.items()
        },
        requirements=list(_grouped_requirements(settings, _REQUIREMENT_SETTINGS)),
    )


def _grouped_requirements(settings: Table, places: Mapping[str, str]) -> Iterator[RequirementLine]:
    for place, kind in places.items():
        above, star, below = place.partition(".*")
        holder = value_at(settings, *above.split("."))
        groups = {f"{kind}.{name}": listed for name, listed in table_at(holder).items()}
        for group, value in (groups if star else {kind: holder}).items():
            listed = value_at(value, *below.split(".")[1:])
            for text in listed if isinstance(listed, list) else ():
                yield from [RequirementLine(text, group)] if isinstance(text, str) else []
            for name, entries in table_at(listed).items():
                for entry in entries if isinstance(entries, list) else [entries]:
                    version = text_at(entry) or text_at(entry, "version") or "from a URL or a path"
                    yield RequirementLine(name, group, version)


def _pipfile(text: str) -> Packaging:
    places = {"packages": "", "dev-packages": "group.dev-packages"}
    return Packaging(requirements=list(_grouped_requirements(toml_table(text), places)))


def _values(value: Any, keys: list[str]) -> Iterator[Any]:
    """Yields what lies at a dotted key, through lists of tables. `*` is any key."""
    if isinstance(value, list):
        for item in value:
            yield from _values(item, keys)
    elif not keys:
        yield value
    elif isinstance(value, dict):
        for item in value.values() if keys[0] == "*" else [value.get(keys[0])]:
            yield from _values(item, keys[1:])


def _setup_py(text: str) -> Packaging:
    """The script is never run, so only its literals and the variables that hold them are known."""
    try:
        root, _ = syntax.whole_tree("tree_sitter_python", syntax.normalised(text.encode()))
    except syntax.Unparsable as error:
        raise BadManifest(f"is not read: {error}") from None
    variables: dict[str, Node | None] = {}
    calls: dict[str, list[dict[int | str, Node]]] = {}
    for node in descendants(root):
        if node.type == "assignment":
            variables[syntax.text_of(field(node, "left"))] = field(node, "right")
        elif node.type == "call":
            function = syntax.text_of(field(node, "function")).rpartition(".")[2]
            calls.setdefault(function, []).append(arguments_of(node))

    def value_of(node: Node | None) -> Node | None:
        return variables.get(syntax.text_of(node)) if node and node.type == "identifier" else node

    def setting(key: str) -> Node | None:
        """Some scripts gather the arguments of `setup` in a `dict` first."""
        given = (call.get(key) for name in ("setup", "dict") for call in calls.get(name, ()))
        return value_of(next(filter(None, given), None))

    finders = (*calls.get("find_packages", ()), *calls.get("find_namespace_packages", ()))
    roots = (literal_of(value_of(call.get(0) or call.get("where"))) for call in finders)
    pairs = (
        (literal_of(field(pair, "key")), literal_of(value_of(field(pair, "value"))))
        for pair in children_of(setting("package_dir"), "pair")
    )
    extras = children_of(setting("extras_require"), "pair")
    lists = {f"extra.{literal_of(field(p, 'key'))}": value_of(field(p, "value")) for p in extras}
    lists = (lists or {"extra.": setting("extras_require")}) | {"": setting("install_requires")}
    return Packaging(
        name=literal_of(setting("name")),
        roots=[root for root in roots if root is not None],
        packages={name: path for name, path in pairs if name is not None and path is not None},
        requirements=[
            RequirementLine(line, group, number=syntax.line_of(node))
            for group, top in lists.items()
            for node in (descendants(top) if top else ())
            if (line := literal_of(node))
        ],
    )


def _setup_cfg(text: str) -> Packaging:
    import configparser

    config = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        config.read_string(text)
    except configparser.Error as error:
        raise BadManifest(f"is not an INI file: {' '.join(str(error).split())}") from None

    def values(*keys: str) -> str:
        return "\n".join(section.get(key, "") for section in config.values() for key in keys)

    extras: Mapping[str, str] = dict(config).get("options.extras_require", {})
    lists = {"": values("install_requires")} | {f"extra.{name}": extras[name] for name in extras}
    mappings = (line.rpartition("=") for line in values("package_dir").splitlines() if line)
    return Packaging(
        name=config.get("metadata", "name", fallback=None),
        roots=values("where", "pythonpath").split(),
        packages={name.strip(): path.strip() for name, _, path in mappings},
        requirements=[
            RequirementLine(line, group)
            for group, listed in lists.items()
            for line in listed.splitlines()
        ],
    )


def _pytest_ini(text: str) -> Packaging:
    """Most have no `pythonpath`, and a check is then spared loading the parser."""
    return Packaging(roots=_setup_cfg(text).roots if "pythonpath" in text else ())


def _requirements(text: str) -> Packaging:
    lines = enumerate(text.splitlines(), 1)
    return Packaging(requirements=[RequirementLine(line, number=number) for number, line in lines])


def parsed_requirement(line: str) -> "Requirement | None":
    """pip lets comments, options and a backslash follow a requirement."""
    from packaging.requirements import InvalidRequirement, Requirement

    written = line.partition("#egg=")[2].partition("&")[0] or line
    try:
        return Requirement(re.split(r"\s(?:#|--|\\)", written, maxsplit=1)[0].strip())
    except InvalidRequirement:  # an option, a path or a comment
        return None


def _distributions(lines: Iterable[RequirementLine]) -> Iterator[str]:
    return (parsed.name for line in lines if (parsed := parsed_requirement(line.text)))


def _offers(name: str, file: ManifestFile) -> Iterator[PublishedCode]:
    modules = {path.removesuffix(".py") for path in file.files_below if path.endswith(".py")}
    base = "src/" if any(module.startswith("src/") for module in modules) else ""
    for module in modules:
        *parents, _ = segments = module.removeprefix(base).split("/")
        if not module.startswith(base) or segments[0] in _NEVER_PUBLISHED:
            continue
        # Several distributions can share a namespace, which is a folder with no __init__.py.
        starts = ("/".join(parents[: length + 1]) for length in range(len(parents)))
        prefix = next((start for start in starts if f"{base}{start}/__init__" in modules), None)
        if prefix is None and canonical(segments[0]) == canonical(name):
            prefix = segments[0]
        if prefix:
            yield PublishedCode(name, prefix, posixpath.join(file.folder, base + prefix))


# The first of these that gives a name wins.
_READERS: dict[str, Callable[[str], Packaging]] = {
    "pyproject.toml": _pyproject,
    "setup.py": _setup_py,
    "setup.cfg": _setup_cfg,
    "pytest.ini": _pytest_ini,
    "tox.ini": _pytest_ini,
    "requirements.txt": _requirements,
    "Pipfile": _pipfile,
}
