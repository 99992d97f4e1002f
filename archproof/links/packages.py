"""What one manifest publishes and requires.

A manifest that cannot be parsed says nothing here. Its language's analyser reports it as a gap.
"""

import ast
import configparser
import json
import posixpath
import re
import tomllib
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from archproof.languages.go.manifests import read_manifest as read_go_mod
from archproof.languages.names.manifests import BadManifest, xml_root
from archproof.languages.python.manifests import REQUIREMENT_SETTINGS, strings_at
from archproof.links.libraries import required_name
from archproof.links.values import Package

Read = Callable[[str], str]  # a file's text, or "" if there is none

_NO_PACKAGES = ("tests", "test", "docs", "examples", "scripts", "setup", "conftest", "noxfile")


class Manifest(NamedTuple):
    packages: Sequence[Package] = ()
    requires: Sequence[str] = ()
    is_program: bool = False  # it says so itself, as a .NET web project does


class ManifestFile(NamedTuple):
    path: str
    default_name: str  # its folder's, or its repository's
    paths: Sequence[str]  # all of the repository's files
    read: Read

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path)

    @property
    def text(self) -> str:
        return self.read(self.path)

    @property
    def files_below(self) -> list[str]:
        prefix = f"{self.folder}/" if self.folder else ""
        return [path[len(prefix) :] for path in self.paths if path.startswith(prefix)]


def reader_for(path: str) -> Callable[[ManifestFile], Manifest] | None:
    """None if the file is no manifest."""
    match = _FILE_NAMES.fullmatch(posixpath.basename(path))
    return list(_READERS.values())[match.lastindex - 1] if match and match.lastindex else None


def _package_json(file: ManifestFile) -> Manifest:
    data = _parsed(json.loads, file.text)
    is_private = data.get("private") is True
    name = _text_at(data, "name")
    packages = [Package("npm", name, name, file.folder, is_private)] if name else []
    return Manifest(packages, list(strings_at(data, "dependencies")))


def _go_mod(file: ManifestFile) -> Manifest:
    manifest = read_go_mod(file.path, file.text)
    name = manifest.module
    return Manifest([Package("go", name, name, file.folder)] if name else [], [*manifest.requires])


def _cargo_toml(file: ManifestFile) -> Manifest:
    data, root = _parsed(tomllib.loads, file.text), posixpath.join(file.folder, "src")
    name = _text_at(data, "package.name")
    crates = {name, _text_at(data, "lib.name") or name} if name else set()
    packages = [Package("cargo", name, crate.replace("-", "_"), root) for crate in crates]
    return Manifest(packages, list(strings_at(data, "dependencies")))


def _pyproject_toml(file: ManifestFile) -> Manifest:
    data = _parsed(tomllib.loads, file.text)
    name = _text_at(data, "project.name") or _text_at(data, "tool.poetry.name")
    lines = (line for key in REQUIREMENT_SETTINGS for line in strings_at(data, key))
    return _python_manifest(file, name, lines)


def _setup_cfg(file: ManifestFile) -> Manifest:
    config = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        config.read_string(file.text)
    except configparser.Error:
        return Manifest()
    lists = [config.get("options", "install_requires", fallback="")]
    if config.has_section("options.extras_require"):
        lists += config["options.extras_require"].values()
    name = config.get("metadata", "name", fallback="")
    return _python_manifest(file, name, "\n".join(lists).splitlines())


def _setup_py(file: ManifestFile) -> Manifest:
    """The script is never run, so only its literals and its top-level constants are known."""
    try:
        with warnings.catch_warnings(action="ignore"):  # such as for an unknown escape
            script = ast.parse(file.text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return Manifest()
    constants = {
        target.id: statement.value
        for statement in script.body
        if isinstance(statement, ast.Assign)
        for target in statement.targets
        if isinstance(target, ast.Name)
    }
    arguments = {
        keyword.arg: constants.get(getattr(keyword.value, "id", ""), keyword.value)
        for call in ast.walk(script)
        if isinstance(call, ast.Call)
        and getattr(call.func, "id", getattr(call.func, "attr", None)) == "setup"
        for keyword in call.keywords
    }
    lines = (
        node.value
        for key in arguments.keys() & {"install_requires", "extras_require"}
        for node in ast.walk(arguments[key])
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    )
    name = getattr(arguments.get("name"), "value", None)
    return _python_manifest(file, name if isinstance(name, str) else "", lines)


def _requirements(file: ManifestFile) -> Manifest:
    return _python_manifest(file, "", file.text.splitlines())


def _python_manifest(file: ManifestFile, name: str, requirements: Iterable[str]) -> Manifest:
    packages = list(_python_packages(name, file.folder, file.files_below)) if name else []
    return Manifest(packages, list(filter(None, map(_distribution_in, requirements))))


def _distribution_in(line: str) -> str | None:
    """The name in a requirement, which pip lets comments, options and a backslash follow."""
    from packaging.requirements import InvalidRequirement, Requirement

    line = line.partition("#egg=")[2].partition("&")[0] or line
    try:
        return Requirement(re.split(r"\s(?:#|--|\\)", line, maxsplit=1)[0].strip()).name
    except InvalidRequirement:  # an option, a path or a comment
        return None


def _python_packages(name: str, folder: str, inside: list[str]) -> Iterator[Package]:
    modules = {path.removesuffix(".py") for path in inside if path.endswith(".py")}
    base = "src/" if any(each.startswith("src/") for each in modules) else ""
    for module in modules:
        *parents, _ = segments = module.removeprefix(base).split("/")
        if not module.startswith(base) or segments[0] in _NO_PACKAGES:
            continue
        # Several distributions can share a namespace, which is a folder with no __init__.py.
        starts = ("/".join(parents[: length + 1]) for length in range(len(parents)))
        prefix = next((start for start in starts if f"{base}{start}/__init__" in modules), None)
        if prefix is None and required_name(segments[0]) == required_name(name):
            prefix = segments[0]
        if prefix:
            yield Package("pypi", name, prefix, posixpath.join(folder, base + prefix))


def _pom_xml(file: ManifestFile) -> Manifest:
    project = _xml(file.text)
    name = _first_text(project, "artifactId") or file.default_name
    # A version under `dependencyManagement` says nothing of who depends on the artifact.
    paths = ("dependencies/dependency", "profiles/profile/dependencies/dependency")
    requires = [_first_text(each, "artifactId") for p in paths for each in project.iterfind(p)]
    return Manifest(list(_jvm_packages(name, file)), requires)


def _build_gradle(file: ManifestFile) -> Manifest:
    """A Gradle script is a program, so only its literals are read."""
    settings = (posixpath.join(file.folder, f"settings.gradle{suffix}") for suffix in ("", ".kts"))
    script = file.text
    pattern = r"""(?:artifactId|rootProject\.name)\s*=?\s*["']([\w.-]+)"""
    named = re.search(pattern, "\n".join([script, *map(file.read, settings)]))
    requires = re.findall(r"""(?:["'][\w.-]*:|\bname\s*[:=]\s*["'])([\w.-]+)""", script)
    return Manifest(list(_jvm_packages(named[1] if named else file.default_name, file)), requires)


def _version_catalog(file: ManifestFile) -> Manifest:
    libraries = _parsed(tomllib.loads, file.text).get("libraries")
    requires = []
    for entry in libraries.values() if isinstance(libraries, dict) else ():
        coordinates = entry if isinstance(entry, str) else _text_at(entry, "module")
        requires.append(
            coordinates.split(":")[1] if ":" in coordinates else _text_at(entry, "name")
        )
    return Manifest((), requires)


def _jvm_packages(name: str, file: ManifestFile) -> Iterator[Package]:
    pattern = re.compile(r"(src/(?:main|commonMain|jvmMain)/(?:java|kotlin)/(.+))/[^/]+\.(java|kt)")
    roots = {found[2]: found[1] for found in map(pattern.fullmatch, file.files_below) if found}
    for prefix, root in roots.items():
        if not any(prefix.startswith(f"{other}/") for other in roots):
            yield Package(
                "maven", name, prefix.replace(".", "/"), posixpath.join(file.folder, root)
            )


def _csproj(file: ManifestFile) -> Manifest:
    project = _xml(file.text)

    def setting(key: str) -> str:
        value = _first_text(project, f"PropertyGroup/{key}")
        return "" if "$(" in value else value  # only MSBuild can fill that in

    name = setting("PackageId") or setting("AssemblyName") or _project_name(file.path)
    requires = [each.get("Include", "") for each in project.iter("PackageReference")]
    requires += (
        _project_name(each.get("Include", "")) for each in project.iter("ProjectReference")
    )
    sdks = [project.get("Sdk", ""), *(each.get("Name", "") for each in project.iter("Sdk"))]
    is_program = setting("OutputType").lower().endswith("exe") or any(
        kind in sdk for sdk in sdks for kind in ("Sdk.Web", "Sdk.Worker")
    )
    is_packed = not is_program and setting("IsPackable").lower() != "false"
    prefixes = {name, setting("RootNamespace") or name} if is_packed else ()
    packages = [
        Package("nuget", name, prefix.replace(".", "/"), file.folder) for prefix in prefixes
    ]
    return Manifest(packages, requires, is_program)


def _project_name(path: str) -> str:
    return posixpath.basename(path.replace("\\", "/")).removesuffix(".csproj")


def _xml(text: str) -> Element:
    try:
        return xml_root(text)
    except BadManifest:
        return Element("project")


def _first_text(element: Element, path: str) -> str:
    return (element.findtext(path) or "").strip()


def _parsed(parse: Callable[[str], Any], text: str) -> dict[str, Any]:
    try:
        data = parse(text)
    except (ValueError, RecursionError):
        return {}
    return data if isinstance(data, dict) else {}


def _text_at(data: Any, key: str) -> str:
    for part in key.split("."):
        data = data.get(part) if isinstance(data, dict) else None
    return data if isinstance(data, str) else ""


_READERS = {
    r"package\.json": _package_json,
    r"go\.mod": _go_mod,
    r"Cargo\.toml": _cargo_toml,
    r"pyproject\.toml": _pyproject_toml,
    r"setup\.cfg": _setup_cfg,
    r"setup\.py": _setup_py,
    r"requirements.*\.(?:txt|in)": _requirements,
    r"pom\.xml": _pom_xml,
    r"build\.gradle(?:\.kts)?": _build_gradle,
    r".*\.versions\.toml": _version_catalog,
    r".+\.csproj": _csproj,
}
_FILE_NAMES = re.compile("|".join(f"({pattern})" for pattern in _READERS))
