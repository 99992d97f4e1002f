"""What a repository's manifests, taken together, say of its packages and its services."""

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence, Set
from functools import cache
from typing import NamedTuple

from archproof.languages import LANGUAGES, Language
from archproof.languages.manifests import Manifest, ManifestFile
from archproof.links import deployments
from archproof.links.hosts import exact_name
from archproof.links.libraries import ecosystem_of, required_name
from archproof.links.values import Package, ServiceName
from archproof.model.folders import parent, upwards

_NOT_OURS = re.compile(
    r"(^|/)(node_modules|vendor|third_party|tests?|testdata|fixtures|examples?|samples?|docs?)/"
)
_COMPOSE = re.compile(r"(?:docker-)?compose.*\.ya?ml")
_SPRING = re.compile(r"(?:application|bootstrap)\.(?:properties|ya?ml)")
# Other manifests at the root are often shared by all the services of a monorepo.
_ONE_PROGRAM = ("pom.xml", "build.gradle", "build.gradle.kts", ".csproj")


Read = Callable[[str], str]  # a file's text, or "" if there is none


class _Files(NamedTuple):
    paths: Set[str]
    read: Read

    def text(self, path: str) -> str:
        return self.read(path)


class Manifests(NamedTuple):
    packages: tuple[Package, ...]
    requires: tuple[str, ...]
    services: tuple[ServiceName, ...]
    applications: tuple[str, ...]


def read_manifests(paths: Sequence[str], read: Read, repo_names: Sequence[str]) -> Manifests:
    """`paths` are all of the repository's files, sorted."""
    short = [name.rpartition("/")[2] for name in repo_names]
    names = {(name, "") for name in short}  # each with its folder
    manifests: dict[str, Manifest] = {}
    packages: set[Package] = set()
    files = _Files(frozenset(paths), read)
    programs, compose_files = set(), []
    # Most file names recur in a large tree, so the answer for each is cached.
    may_name_a_service = cache(_may_name_a_service)
    for path in paths:
        folder, _, name = path.rpartition("/")
        if not may_name_a_service(name) or _NOT_OURS.search(path):
            continue
        label = posixpath.basename(folder) or short[0]
        if (language := _language_of(name)) and language.manifest:
            manifest = language.load(language.manifest)(ManifestFile(path, label, files))
            manifests[path] = manifest
            packages.update(Package(language.ecosystem, *offer) for offer in manifest.offers)
            published = (offer.name.rpartition("/")[2] for offer in manifest.offers)
            names.update((known, folder) for known in (label, *published))
        elif name == "Dockerfile":
            names.add((label, folder))
            programs.add(folder)
        elif _SPRING.fullmatch(name) and (spring := deployments.spring_name(path, read(path))):
            project = path.partition("src/main/")[0].rstrip("/") if "src/main/" in path else folder
            names.add((spring, project))
            programs.add(project)
        elif _COMPOSE.fullmatch(name):
            compose_files.append(path)
    deployed = _deployed(compose_files, paths, read, names)
    requires = {
        required_name(name) for manifest in manifests.values() for name in manifest.requires if name
    }
    programs.update(folder for _, folder in deployed)
    programs.update(_programs(manifests, requires))
    services = {ServiceName(exact_name(name), _prefix(folder)) for name, folder in names}
    services.update(
        ServiceName(exact_name(name), _prefix(folder), True) for name, folder in deployed
    )
    return Manifests(
        tuple(sorted(packages)),
        tuple(sorted(requires)),
        tuple(sorted(services)),
        tuple(sorted(map(_prefix, programs))),
    )


def _may_name_a_service(name: str) -> bool:
    is_deployment = name == "Dockerfile" or _SPRING.fullmatch(name) or _COMPOSE.fullmatch(name)
    return bool(is_deployment or _language_of(name))


def _language_of(name: str) -> Language | None:
    """Returns the language whose manifest a file of this name is."""
    for language in LANGUAGES:
        if language.manifest_names and re.fullmatch(language.manifest_names, name):
            return language
    return None


def _deployed(
    compose_files: Sequence[str], paths: Sequence[str], read: Read, names: set[tuple[str, str]]
) -> set[tuple[str, str]]:
    if not compose_files:
        return set()
    parents = {parent(path) for path in paths if ecosystem_of(path)}
    code_folders = {folder for inner in parents for folder in upwards(inner)}
    projects = {exact_name(name): folder for name, folder in sorted(names)}
    return {
        named
        for path in compose_files
        for named in deployments.compose_names(path, read(path), code_folders, projects)
    }


def _programs(manifests: dict[str, Manifest], requires: set[str]) -> Iterable[str]:
    """The folders of the projects that are no library of another project in the repository."""
    candidates, libraries = set(), set()
    for path, manifest in manifests.items():
        folder = parent(path)
        names = {posixpath.basename(folder), *(offer.name for offer in manifest.offers)}
        if manifest.is_program:
            yield folder
        elif folder and not requires.isdisjoint(map(required_name, names)):
            libraries.add(folder)
        elif folder or path.endswith(_ONE_PROGRAM):
            candidates.add(folder)
    yield from candidates - libraries


def _prefix(folder: str) -> str:
    return f"{folder}/" if folder else ""
