"""The dependencies in package.json, and the lock files of npm, pnpm, Yarn and Bun."""

import re
from collections.abc import Iterator, Sequence
from typing import ClassVar

from archproof.languages.analysis import Project
from archproof.languages.manifests import BadManifest, Table, json_table, table_at, text_at
from archproof.languages.requirements import Locked, LockFiles, Requirements, line_at
from archproof.languages.typescript.packages import DEPENDENCY_FIELDS, Packages
from archproof.languages.typescript.specifiers import split_package
from archproof.model.errors import ArchproofError
from archproof.model.fact_data import ImportData
from archproof.model.facts import Fact
from archproof.model.folders import join, parent, upwards
from archproof.model.requirements import Requirement, Scope

MANIFEST = "package.json"
_YARN_ENTRY = re.compile(r'^(["@\w].*):\n(?: .*\n)*?  version:? "?([^"\s]+)', re.MULTILINE)
_NAME_AND_REST = re.compile(r"/?(@?[^@]+)@(.*)")
_SCOPES: dict[str, Scope] = {
    "devDependencies": "dev",
    "optionalDependencies": "optional",
    "peerDependencies": "peer",
}
# A host program supplies these, and `engines` names it.
_HOSTS = ("vscode", "atom")


def _npm(text: str) -> Iterator[Locked]:
    lock = json_table(text)
    for key, package in table_at(lock, "packages").items():
        user, marker, folder = key.rpartition("node_modules/")
        if marker and (version := text_at(package, "version")):
            name = text_at(package, "name") or folder
            yield Locked(name, version, (f'"{key}"', '"version"'), user.rstrip("/"))
    pending = [] if "packages" in lock else [("", lock)]  # the first format nests them
    for user, holder in pending:
        for name, package in table_at(holder, "dependencies").items():
            version = text_at(package, "version") or ""
            yield Locked(name, version, (f'"{name}": {{', f'"version": "{version}"'), user)
            pending.append(("node_modules", package))


def _pnpm(text: str) -> Iterator[Locked]:
    for lock in _yaml_documents(text):
        for user, importer in (table_at(lock, "importers") or {".": lock}).items():
            for field in DEPENDENCY_FIELDS:
                for key, entry in table_at(importer, field).items():
                    written = re.split(r"[(_]", text_at(entry, "version") or text_at(entry) or "")[
                        0
                    ]
                    alias = _NAME_AND_REST.fullmatch(written)
                    name, version = alias.groups() if alias else (key, written)
                    yield Locked(name, version, (f" {user}:", key, written), join("", user))
        for key in table_at(lock, "packages"):
            # The fifth format has a slash where later ones have an at sign.
            spelt = re.sub(r"^(/(?:@[^/]+/)?[^/@]+)/([^_]+).*", r"\1@\2", key.partition("(")[0])
            if match := _NAME_AND_REST.fullmatch(spelt):
                yield Locked(match[1], match[2], ("\npackages:", key), "node_modules")


def _yarn(text: str) -> Iterator[Locked]:
    for heading, version in _YARN_ENTRY.findall("\n".join(map(str.rstrip, text.splitlines()))):
        for descriptor in heading.replace('"', "").split(", "):
            if match := _NAME_AND_REST.fullmatch(descriptor):
                wanted = match[2].removeprefix("npm:")
                alias = _NAME_AND_REST.fullmatch(wanted) if wanted != match[2] else None
                name, wanted = alias.groups() if alias else (match[1], wanted)
                yield Locked(name, version, (f"\n{heading}:", "version"), f"@{wanted}")


def _bun(text: str) -> Iterator[Locked]:
    lock = json_table(text)
    members = table_at(lock, "workspaces")
    folders = {text_at(member, "name"): folder for folder, member in members.items()} | {"": ""}
    for key, entry in table_at(lock, "packages").items():
        resolved = text_at(entry[0]) if isinstance(entry, list) and entry else None
        if match := _NAME_AND_REST.fullmatch(resolved or ""):
            user = folders.get(key.removesuffix(match[1]).rstrip("/"), "node_modules")
            yield Locked(match[1], match[2], (f'"{key}": [',), user)


def _yaml_documents(text: str) -> list[Table]:
    from archproof.formats.yaml_tree import documents_of

    try:
        return [table_at(document) for document in documents_of("", text)]
    except ArchproofError as error:
        raise BadManifest(f"is {error.diagnostics[0].message}") from None


class NpmRequirements(Requirements):
    notation = "npm"
    lock_files: ClassVar[LockFiles] = {
        "package-lock.json": _npm,
        "npm-shrinkwrap.json": _npm,
        "pnpm-lock.yaml": _pnpm,
        "yarn.lock": _yarn,
        "bun.lock": _bun,
    }

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._packages = Packages(project)

    def manifests_above(self, folder: str) -> tuple[str, ...]:
        """Nx declares every project's packages at its root. Elsewhere, each declares its own."""
        # A package.json may only say how the files beside it are loaded.
        around = [
            package.directory
            for package in self._packages.around(folder)
            if package.name or package.dependencies or package.problems
        ]
        roots = [root for root in around[1:] if join(root, "nx.json") in self.project.paths]
        return tuple(join(directory, MANIFEST) for directory in [*around[:1], *roots[:1]])

    def read(self, manifest: str) -> Iterator[Requirement]:
        folder, text = parent(manifest), self.text(manifest)
        if (package := self._packages.at(folder)) is None:
            return
        if package.problems:
            raise BadManifest(package.problems[0].removeprefix(f"{manifest} "))
        for field in (*DEPENDENCY_FIELDS, "engines"):
            for key, written in table_at(package.fields, field).items():
                if field == "engines" and key not in _HOSTS:
                    continue
                link = self._packages.link(folder, key)
                version = str(written)
                if link.installs:
                    version = version.removeprefix(f"npm:{link.installs}").removeprefix("@")
                yield Requirement(
                    link.installs or key,
                    self._from_catalog(folder, key, version),
                    manifest,
                    line_at(text, f'"{field}"', f'"{key}"'),
                    _SCOPES.get(field, "runtime"),
                    alias=key if link.installs else None,
                    project=link.package and join(link.package.directory, MANIFEST),
                )

    def _from_catalog(self, folder: str, name: str, version: str) -> str:
        if not version.startswith("catalog:"):
            return version
        catalog = version.removeprefix("catalog:")
        paths = (join(above, "pnpm-workspace.yaml") for above in upwards(folder))
        text = next(filter(None, map(self.project.text, paths)), "")
        for workspace in _yaml_documents(text):
            default = text_at(workspace, "catalog", name) if catalog in ("", "default") else None
            return default or text_at(workspace, "catalogs", catalog or "default", name) or version
        return version

    def package_of(self, path: str, imported: Fact) -> str | None:
        """A URL, and a module that a bundler or a framework makes up, are no packages."""
        parts = split_package(imported.data_of(ImportData).name or imported.module or "")
        if imported.standard or parts is None:
            return None
        if imported.package:
            return imported.package if split_package(imported.package) else None
        manifests = self._manifests(parent(path))
        member = self._packages.link(parent(path), parts[0]).package
        # Nx links its projects through the compiler's aliases, with no entry.
        if member is None or len(manifests) != 1 or member.directory == parent(manifests[0]):
            return None
        return parts[0] if (imported.target_file or "").startswith(member.directory) else None

    def providers(self, entries: Sequence[Requirement], imported: Fact) -> list[Requirement]:
        written = split_package(imported.data_of(ImportData).name)
        names = {imported.package, written[0] if written else None} - {None}
        own = [entry for entry in entries if (entry.alias or entry.name) in names]
        types = {f"@types/{str(name).lstrip('@').replace('/', '__')}" for name in names}
        return own or [entry for entry in entries if imported.type_only and entry.name in types]

    def copies_for(self, entry: Requirement, lock: str, copies: list[Locked]) -> list[Locked]:
        """Node takes the copy in the nearest node_modules. Yarn lists each by the range asked."""
        folder = parent(entry.file).removeprefix(parent(lock)).lstrip("/")
        for user in (f"@{entry.version}", *upwards(folder)):
            if own := [copy for copy in copies if copy.user == user]:
                return own
        return copies
