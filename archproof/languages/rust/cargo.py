"""What `Cargo.toml` files say: each package's crates, and the names of those that it can use."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from archproof.languages.analysis import Project
from archproof.languages.manifests import (
    BadManifest,
    Manifest,
    ManifestFile,
    PublishedCode,
    Table,
    TextFiles,
    table_at,
    text_at,
    toml_table,
    value_at,
)
from archproof.model.folders import is_outside, join, parent, upwards

MANIFEST = "Cargo.toml"
_DEPENDENCY_TABLES = (
    *("dependencies", "dev-dependencies", "build-dependencies"),
    *("dev_dependencies", "build_dependencies"),
)
_USUAL_BINARY = re.compile(r"src/(?:main|bin/([^/]+)|bin/([^/]+)/main)\.rs")
_TARGET_FOLDERS = {"bin": "src/bin", "example": "examples", "test": "tests", "bench": "benches"}


class Dependency(NamedTuple):
    package: str
    folder: str | None  # None if it comes from outside the repository
    version: str | None = None
    table: str = ""  # the one that lists it
    key: str = ""  # its name there


def crate_name(package: str) -> str:
    return package.replace("-", "_")


class Package:
    """Without a manifest, as under another build system, it has only the conventional crates."""

    def __init__(self, cargo: "Cargo", folder: str, manifest: Table) -> None:
        self._cargo, self._manifest = cargo, manifest
        self.folder = folder
        self.name = text_at(manifest, "package", "name") or ""
        self.library_name = text_at(manifest, "lib", "name") or crate_name(self.name)
        path = join(folder, text_at(manifest, "lib", "path") or "src/lib.rs")
        self.library = path if path in cargo.project.paths else None

    @cached_property
    def workspace(self) -> str:
        stated = text_at(self._manifest, "package", "workspace")
        above = upwards(self.folder) if stated is None else [join(self.folder, stated)]
        return next((f for f in above if "workspace" in self._cargo.manifest(f)), self.folder)

    @cached_property
    def is_2015(self) -> bool:
        """In that edition, a `use` starts at the crate's root."""
        return bool(self.name) and self._inherited("edition") in (None, "2015")

    @cached_property
    def roots(self) -> dict[str, None]:
        """The root file of each crate."""
        files = [self.library, join(self.folder, "src/main.rs")]
        files.append(join(self.folder, text_at(self._manifest, "package", "build") or "build.rs"))
        for kind, usual in _TARGET_FOLDERS.items():
            targets = self._manifest.get(kind)
            for target in targets if isinstance(targets, list) else ():
                stated, stem = text_at(target, "path"), f"{usual}/{text_at(target, 'name')}"
                places = [stated] if stated else [f"{stem}.rs", f"{stem}/main.rs"]
                files += [join(self.folder, place) for place in places]
            switch = f"auto{usual.replace('src/bin', 'bins')}"
            if value_at(self._manifest, "package", switch) is not False:
                files += self._cargo.targets_in.get(join(self.folder, usual), ())
        return {path: None for path in files if path and path in self._cargo.project.paths}

    @cached_property
    def dependencies(self) -> dict[str, list[Dependency]]:
        """The dependencies, by the name that code uses. Each target platform may have its own."""
        by_name: dict[str, list[Dependency]] = {}
        for holder in (self._manifest, *table_at(self._manifest, "target").values()):
            for kind in _DEPENDENCY_TABLES:
                for key, entry in table_at(holder, kind).items():
                    name, dependency = self._dependency(key, entry)
                    by_name.setdefault(name, []).append(dependency._replace(table=kind, key=key))
        return by_name

    @cached_property
    def problems(self) -> list[str]:
        """What is wrong with the manifests that apply to this package."""
        problems = [self._cargo.problem(folder) for folder in upwards(self.folder)]
        if not self.name and not any(problems):
            problems.append(f"No {MANIFEST} with a [package] says which crates this file can use")
        shared = table_at(self._cargo.manifest(self.workspace), "workspace", "dependencies")
        problems += [
            f"{join(self.folder, MANIFEST)} takes '{key}' from a workspace that does not define it"
            for kind in _DEPENDENCY_TABLES
            for key, entry in table_at(self._manifest, kind).items()
            if value_at(entry, "workspace") and key not in shared
        ]
        return [problem for problem in problems if problem][:1]

    def _dependency(self, key: str, entry: object) -> tuple[str, Dependency]:
        base, top = self.folder, self._cargo.manifest(self.workspace)
        if value_at(entry, "workspace"):
            base, entry = self.workspace, value_at(top, "workspace", "dependencies", key)
        renamed, path = text_at(entry, "package"), text_at(entry, "path")
        package = renamed or key
        if path is None:
            source = text_at(entry, "git") or text_at(entry, "registry") or "crates-io"
            base, path = self.workspace, next(_patches(top, source, package), None)
        folder = None if path is None or is_outside(join(base, path)) else join(base, path)
        linked = None if folder is None else self._cargo.package_at(folder)
        name = linked.library_name if linked and linked.name and not renamed else crate_name(key)
        return name, Dependency(package, folder, text_at(entry) or text_at(entry, "version"))

    def _inherited(self, key: str) -> str | None:
        if value_at(self._manifest, "package", key, "workspace"):
            return text_at(self._cargo.manifest(self.workspace), "workspace", "package", key) or ""
        return text_at(self._manifest, "package", key)


class Cargo:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._manifests: dict[str, tuple[Table, str | None]] = {}
        self._packages: dict[str, Package] = {}

    def manifest(self, folder: str) -> Table:
        return self._read(folder)[0]

    def problem(self, folder: str) -> str | None:
        return self._read(folder)[1]

    def package_at(self, folder: str) -> Package:
        if folder not in self._packages:
            self._packages[folder] = Package(self, folder, self.manifest(folder))
        return self._packages[folder]

    def package_of(self, path: str) -> Package:
        above = list(upwards(parent(path)))
        declared = (
            folder for folder in above if "package" in self.manifest(folder) or self.problem(folder)
        )
        usual = (parent(folder) for folder in above if folder.rpartition("/")[2] == "src")
        return self.package_at(next(declared, next(usual, above[0])))

    @cached_property
    def packages(self) -> list[Package]:
        packages = (self.package_at(parent(path)) for path in self.project.named(MANIFEST))
        return [package for package in packages if package.name]

    @cached_property
    def libraries(self) -> dict[tuple[str, str], Package]:
        """The packages that have a library, by workspace and crate name."""
        return {(p.workspace, crate_name(p.name)): p for p in self.packages if p.library}

    @cached_property
    def targets_in(self) -> dict[str, list[str]]:
        """The files that Cargo would discover in each folder: `*.rs` and `*/main.rs`."""
        by_folder: dict[str, list[str]] = {}
        for path in self.project.with_suffix(".rs"):
            by_folder.setdefault(parent(path), []).append(path)
            if path.endswith("/main.rs"):
                by_folder.setdefault(parent(parent(path)), []).append(path)
        return by_folder

    def _read(self, folder: str) -> tuple[Table, str | None]:
        if folder not in self._manifests:
            self._manifests[folder] = _read(self.project, join(folder, MANIFEST))
        return self._manifests[folder]


def describe(file: ManifestFile) -> Manifest:
    manifest, _ = _read(file.files, file.path)
    name = text_at(manifest, "package", "name") or ""
    crates = {name, text_at(manifest, "lib", "name") or name} if name else set()
    offers = [PublishedCode(name, crate_name(crate), join(file.folder, "src")) for crate in crates]
    declared = targets if isinstance(targets := manifest.get("bin"), list) else []
    mains = list(filter(None, map(_USUAL_BINARY.fullmatch, file.files_below))) if name else []
    binaries = [*(text_at(target, "name") for target in declared), *(main[1] for main in mains)]
    folders = (parent(main[0]) if main[2] else "" for main in mains)
    return Manifest(
        offers,
        list(table_at(manifest, "dependencies")),
        names=list(filter(None, (name, *binaries))),
        is_workspace="workspace" in manifest and not name,
        main_folders=sorted({join(file.folder, folder) for folder in folders}),
    )


def _read(files: TextFiles, path: str) -> tuple[Table, str | None]:
    """Returns the manifest, or an empty one and what is wrong with it."""
    try:
        return toml_table(files.text(path)) if path in files.paths else {}, None
    except BadManifest as error:
        return {}, f"{path} {error}"


def _patches(manifest: Table, source: str, package: str) -> Iterator[str]:
    """Yields the paths that a workspace puts in the place of a published package."""
    for patched in table_at(manifest, "patch"):
        if patched.rstrip("/").removesuffix(".git") == source.rstrip("/").removesuffix(".git"):
            for key, entry in table_at(manifest, "patch", patched).items():
                if (text_at(entry, "package") or key) == package and (
                    path := text_at(entry, "path")
                ):
                    yield path
    for key, entry in table_at(manifest, "replace").items():
        if key.replace("@", ":").partition(":")[0] == package and (path := text_at(entry, "path")):
            yield path
