"""The package and project references of a C# project, and NuGet's lock file."""

from collections.abc import Iterator
from functools import cached_property
from typing import ClassVar

from archproof.languages.csharp.projects import LOOSE, Projects
from archproof.languages.manifests import BadManifest, json_table, table_at, text_at
from archproof.languages.requirements import Locked, LockFiles, Requirements, line_at
from archproof.model.folders import parent, upwards
from archproof.model.requirements import Requirement


def _nuget(text: str) -> Iterator[Locked]:
    for framework, packages in table_at(json_table(text), "dependencies").items():
        for name, entry in table_at(packages).items():
            if version := text_at(entry, "resolved"):
                yield Locked(name, version, (f'"{framework}"', f'"{name}": {{', '"resolved"'))


class NuGetRequirements(Requirements):
    lock_files: ClassVar[LockFiles] = {"packages.lock.json": _nuget}
    shares_lock_files = False
    unmatched_imports = "only its assemblies say which namespaces a package has"

    @cached_property
    def _projects(self) -> Projects:
        return Projects(self.project)

    def manifests_above(self, folder: str) -> tuple[str, ...]:
        units = [unit for unit in self._projects.by_path if unit != LOOSE]
        groups = (tuple(u for u in units if parent(u) == above) for above in upwards(folder))
        return next(filter(None, groups), ())

    def read(self, manifest: str) -> Iterator[Requirement]:
        project = self._projects.by_path[manifest]
        if project.problems:
            raise BadManifest(f"is not understood: {project.problems[0]}")
        for name, (file, version) in project.package_versions.items():
            if not version:
                file, version = project.central_versions.get(name.lower(), (file, ""))
            known = version if version and "$(" not in version else None
            yield Requirement(name, known, file, line_at(self.text(file), f'"{name}"'))
        for other in self._projects.referenced_by_path(manifest):
            line = line_at(self.text(manifest), "ProjectReference", other.rpartition("/")[2])
            yield Requirement(other, "", manifest, line, project=other)
