"""The projects of an Nx workspace."""

from collections.abc import Iterator
from typing import NamedTuple

from archproof.languages.manifests import Table, TextFiles, text_at, value_at
from archproof.languages.typescript.manifests import load, strings
from archproof.model.folders import join, parent, upwards

PROJECT_FILES = ("project.json", "package.json")


class NxProject(NamedTuple):
    folder: str
    tags: tuple[str, ...]
    is_application: bool


def tags_in(files: TextFiles, path: str) -> list[str]:
    """Returns those of either kind of file."""
    fields, _ = load(files, path)
    return _tags(fields, fields)


def _tags(project: Table, package: Table) -> list[str]:
    return strings(project.get("tags")) + strings(value_at(package, "nx", "tags"))


def nx_projects(files: TextFiles) -> Iterator[NxProject]:
    """Nx merges a project.json with the `nx` key of the package.json beside it."""
    folders = {parent(path) for path in files.paths if path.rpartition("/")[2] in PROJECT_FILES}
    for folder in sorted(folders):
        has_own_file = join(folder, PROJECT_FILES[0]) in files.paths
        is_member = any(join(above, "nx.json") in files.paths for above in upwards(folder))
        if "node_modules" in folder.split("/") or not (has_own_file or is_member):
            continue
        project, package = (load(files, join(folder, name))[0] for name in PROJECT_FILES)
        if has_own_file or "nx" in package or (folder and "name" in package):
            kind = text_at(project, "projectType") or text_at(package, "nx", "projectType")
            yield NxProject(folder, tuple(_tags(project, package)), kind == "application")
