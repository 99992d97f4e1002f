"""The projects of an Nx workspace."""

from collections.abc import Iterator
from typing import NamedTuple

from archproof.languages.manifests import BadManifest, TextFiles, json_table, table_at, text_at
from archproof.languages.typescript.manifests import load, strings
from archproof.model.folders import join, parent, upwards

PROJECT_FILES = ("project.json", "package.json")


class NxProject(NamedTuple):
    folder: str
    name: str
    tags: tuple[str, ...]
    is_application: bool


def tags_in(text: str) -> list[str]:
    """Returns those of either kind of file."""
    try:
        fields = json_table(text)
    except BadManifest:
        return []
    return strings(fields.get("tags")) + strings(table_at(fields, "nx").get("tags"))


def nx_projects(files: TextFiles) -> Iterator[NxProject]:
    """Nx merges a project.json with the `nx` key of the package.json beside it."""
    folders = {parent(path) for path in files.paths if path.rpartition("/")[2] in PROJECT_FILES}
    for folder in sorted(folders):
        has_own_file = join(folder, PROJECT_FILES[0]) in files.paths
        is_member = any(join(above, "nx.json") in files.paths for above in upwards(folder))
        if "node_modules" in folder.split("/") or not (has_own_file or is_member):
            continue
        project, package = (load(files, join(folder, name))[0] for name in PROJECT_FILES)
        nested = table_at(package, "nx")
        if has_own_file or "nx" in package or (folder and "name" in package):
            kind = text_at(project, "projectType") or text_at(nested, "projectType")
            name = text_at(project, "name") or text_at(nested, "name") or text_at(package, "name")
            tags = strings(project.get("tags")) + strings(nested.get("tags"))
            yield NxProject(folder, name or folder, tuple(tags), kind == "application")
