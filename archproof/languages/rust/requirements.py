"""The dependencies in Cargo.toml, and their versions in Cargo.lock."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from archproof.languages.analysis import Project
from archproof.languages.manifests import BadManifest
from archproof.languages.requirements import LockFiles, Requirements, line_at, toml_packages
from archproof.languages.rust.cargo import MANIFEST, Cargo, crate_name
from archproof.model.facts import Fact
from archproof.model.folders import join, parent
from archproof.model.requirements import Requirement


class CargoRequirements(Requirements):
    notation = "cargo"
    manifest_names = (MANIFEST,)
    lock_files: ClassVar[LockFiles] = {"Cargo.lock": toml_packages}

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._cargo = Cargo(project)

    def read(self, manifest: str) -> Iterator[Requirement]:
        if problem := self._cargo.problem(parent(manifest)):
            raise BadManifest(problem.removeprefix(f"{manifest} "))
        text = self.text(manifest)
        for name, dependencies in self._cargo.package_at(parent(manifest)).dependencies.items():
            for dependency in dependencies:
                yield Requirement(
                    dependency.package,
                    dependency.version,
                    manifest,
                    line_at(text, dependency.table, dependency.key),
                    "dev" if dependency.table.startswith("dev") else "runtime",
                    alias=name,
                    project=None
                    if dependency.folder is None
                    else join(dependency.folder, MANIFEST),
                )

    def providers(self, entries: Sequence[Requirement], imported: Fact) -> list[Requirement]:
        """Unit tests lie beside their code, and Cargo lends dev-dependencies only to them."""
        crate = crate_name(imported.package or "")
        fitting = (entry for entry in entries if crate in (crate_name(entry.name), entry.alias))
        return [entry._replace(scope="runtime") for entry in fitting]

    def canonical(self, name: str) -> str:
        return crate_name(name).lower()
