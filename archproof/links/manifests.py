"""What a repository's manifests publish and require, and the names of its services.

A manifest that cannot be parsed says nothing here. Its language's analyser reports it as a gap.
"""

import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from archproof.links.hosts import plain
from archproof.links.libraries import required_name
from archproof.links.values import Package, Service
from archproof.model.errors import ArchproofError

Read = Callable[[str], str]  # a file's text, or "" if there is none

_NOT_OURS = re.compile(
    r"(^|/)(node_modules|vendor|third_party|tests?|testdata|fixtures|examples?|samples?|docs?)/"
)
_MANIFEST = re.compile(
    r"(?:^|/)(package\.json|pyproject\.toml|setup\.(?:py|cfg)|requirements[^/]*\.(?:txt|in)|go\.mod"
    r"|Cargo\.toml|pom\.xml|build\.gradle(?:\.kts)?|[^/]*\.versions\.toml|[^/]+\.csproj|Dockerfile"
    r"|(?:docker-)?compose[^/]*\.ya?ml|(?:application|bootstrap)\.(?:properties|ya?ml))$"
)
_NO_PACKAGES = ("tests", "test", "docs", "examples", "scripts", "setup", "conftest", "noxfile")
_POM_SECTIONS = r"(?s)<!--.*?-->|<(parent|dependencies|build|profiles|reporting)>.*?</\1>"


class Manifests(NamedTuple):
    packages: tuple[Package, ...]
    requires: tuple[str, ...]
    services: tuple[Service, ...]


def read_manifests(paths: Sequence[str], read: Read, repo_names: Sequence[str]) -> Manifests:
    """`paths` are all of the repository's files, sorted."""
    short = [name.rpartition("/")[2] for name in repo_names]
    packages: set[Package] = set()
    requires: set[str] = set()
    services = {(name, "") for name in short}
    for path in paths:
        if not (found := _MANIFEST.search(path)) or _NOT_OURS.search(path):
            continue
        name, folder, text = found[1], posixpath.dirname(path), read(path)
        if name.startswith(("application", "bootstrap")):
            project = path.partition("src/main/")[0].rstrip("/")
            services.update((each, project) for each in _spring_names(path, text))
        elif "compose" in name and name.endswith((".yml", ".yaml")):
            services.update(_compose_services(path, text))
        else:
            label = posixpath.basename(folder) or short[0]
            published = list(_published(name, folder, text, label, paths, read))
            packages.update(published)
            requires.update(map(required_name, _required(name, text)))
            names = [label, *(each.name.rpartition("/")[2] for each in published)]
            services.update((each, folder) for each in names)
    named = {Service(plain(name), f"{folder}/" if folder else "") for name, folder in services}
    return Manifests(tuple(sorted(packages)), tuple(sorted(requires)), tuple(sorted(named)))


def _published(
    file: str, folder: str, text: str, label: str, paths: Sequence[str], read: Read
) -> Iterator[Package]:
    if file == "package.json":
        data = _parsed(json.loads, text)
        if name := _text_at(data, "name"):
            yield Package("npm", name, name, folder, data.get("private") is True)
    elif file == "go.mod":
        if name := _first(r'(?m)^\s*module\s+"?([^\s"]+)', text):
            yield Package("go", name, name, folder)
    elif file == "Cargo.toml":
        data = _parsed(tomllib.loads, text)
        if name := _text_at(data, "package", "name"):
            for each in {name, _text_at(data, "lib", "name") or name}:
                yield Package("cargo", name, each.replace("-", "_"), posixpath.join(folder, "src"))
    elif file in ("pyproject.toml", "setup.py", "setup.cfg"):
        if name := _distribution(file, text):
            yield from _python_packages(name, folder, _below(paths, folder))
    elif file == "pom.xml" or file.startswith("build.gradle"):
        name = _artifact(file, folder, text, read) or label
        yield from _jvm_packages(name, folder, _below(paths, folder))
    elif file.endswith(".csproj"):
        keys = ("PackageId", "AssemblyName", "RootNamespace")
        written = [_first(rf"<{key}>\s*([\w.-]+)\s*<", text) for key in keys]
        name = written[0] or written[1] or file.removesuffix(".csproj")
        is_application = re.search(r"Sdk\.(Web|Worker)|>(Win)?Exe<|<IsPackable>\s*false", text)
        for each in () if is_application else {name, written[2] or name}:
            yield Package("nuget", name, each.replace(".", "/"), folder)


def _required(file: str, text: str) -> list[str]:
    """Only Python and the JVM import a package by another name than they require it by."""
    if file == "pom.xml":
        return re.findall(r"<artifactId>\s*([\w.-]+)", text)
    if file.startswith("build.gradle") or file.endswith(".versions.toml"):
        return re.findall(r"""(?:["'][\w.-]+:|\bname\s*[:=]\s*["'])([\w.-]+)""", text)
    if file.startswith("requirements"):
        return re.findall(r"(?m)(?:^|#egg=)([A-Za-z][\w.-]*)", text)
    if file in ("pyproject.toml", "setup.py", "setup.cfg"):
        return re.findall(r"""(?m)(?:^[ \t]*|["'])([A-Za-z][\w.-]*)\s*(?:[\[<>=~!@;"']|$)""", text)
    return []


def _distribution(file: str, text: str) -> str | None:
    if file == "setup.py":
        return _first(r"""\bname\s*=\s*["']([\w.-]+)["']""", text.partition("setup(")[2])
    if file == "setup.cfg":
        return _first(r"(?m)^name\s*[=:]\s*([\w.-]+)", text.partition("[metadata]")[2])
    data = _parsed(tomllib.loads, text)
    return _text_at(data, "project", "name") or _text_at(data, "tool", "poetry", "name")


def _python_packages(name: str, folder: str, inside: list[str]) -> Iterator[Package]:
    modules = {path.removesuffix(".py") for path in inside if path.endswith(".py")}
    base = "src/" if any(each.startswith("src/") for each in modules) else ""
    for module in modules:
        *parents, _ = segments = module.removeprefix(base).split("/")
        if not module.startswith(base) or segments[0] in _NO_PACKAGES:
            continue
        # Several distributions can share a namespace, which is a folder with no __init__.py.
        starts = ("/".join(parents[: length + 1]) for length in range(len(parents)))
        prefix = next((each for each in starts if f"{base}{each}/__init__" in modules), None)
        if prefix is None and required_name(segments[0]) == required_name(name):
            prefix = segments[0]
        if prefix:
            yield Package("pypi", name, prefix, posixpath.join(folder, base + prefix))


def _artifact(file: str, folder: str, text: str, read: Read) -> str | None:
    if file == "pom.xml":
        return _first(r"<artifactId>\s*([\w.-]+)", re.sub(_POM_SECTIONS, "", text))
    settings = (posixpath.join(folder, f"settings.gradle{suffix}") for suffix in ("", ".kts"))
    pattern = r"""(?:artifactId|rootProject\.name)\s*=?\s*["']([\w.-]+)"""
    return _first(pattern, "\n".join([text, *map(read, settings)]))


def _jvm_packages(name: str, folder: str, inside: list[str]) -> Iterator[Package]:
    pattern = re.compile(r"(src/(?:main|commonMain|jvmMain)/(?:java|kotlin)/(.+))/[^/]+\.(java|kt)")
    roots = {found[2]: found[1] for path in inside if (found := pattern.fullmatch(path))}
    for prefix, root in roots.items():
        if not any(prefix.startswith(f"{other}/") for other in roots):
            yield Package("maven", name, prefix.replace(".", "/"), posixpath.join(folder, root))


def _spring_names(path: str, text: str) -> list[str]:
    dotted = re.findall(r"(?m)^\s*spring\.application\.name\s*[=:]\s*([\w.-]+)", text)
    documents = () if path.endswith(".properties") else _documents(path, text)
    nested = (_text_at(each, "spring", "application", "name") for each in documents)
    return [*dotted, *filter(None, nested)]


def _compose_services(path: str, text: str) -> Iterator[tuple[str, str]]:
    for document in _documents(path, text):
        services = document.get("services") if isinstance(document, dict) else None
        for name, service in services.items() if isinstance(services, dict) else ():
            if context := _text_at(service, "build") or _text_at(service, "build", "context"):
                file = posixpath.dirname(_text_at(service, "build", "dockerfile") or "")
                folder = posixpath.normpath(posixpath.join(posixpath.dirname(path), context, file))
                yield name, "" if folder == "." else folder


def _documents(path: str, text: str) -> list[Any]:
    from archproof.ingest.endpoints.definitions.trees import documents_of

    try:
        return documents_of(path, text)
    except ArchproofError:
        return []


def _below(paths: Sequence[str], folder: str) -> list[str]:
    prefix = f"{folder}/" if folder else ""
    return [path[len(prefix) :] for path in paths if path.startswith(prefix)]


def _parsed(parse: Callable[[str], Any], text: str) -> Any:
    try:
        return parse(text)
    except (ValueError, RecursionError):
        return None


def _text_at(data: Any, *keys: str) -> str | None:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, str) else None


def _first(pattern: str, text: str) -> str | None:
    found = re.search(pattern, text)
    return found[1] if found else None
