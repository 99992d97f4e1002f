"""From a path, or a package of the repository, to the file that it stands for."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from archproof.languages.analysis import Project
from archproof.languages.typescript.export_maps import EVERY_CONDITION, mapped_targets
from archproof.languages.typescript.manifests import mapping, strings
from archproof.languages.typescript.packages import Package, Packages
from archproof.languages.typescript.paths import below, best_match
from archproof.languages.typescript.tsconfig import JAVASCRIPT, Configs
from archproof.model.folders import join, parent, upwards

_PLAIN = (".ts", ".tsx", ".d.ts", ".js", ".jsx")
_JSX = (".tsx", ".ts", ".d.ts", ".jsx", ".js")
_MODULE = (".mts", ".d.mts", ".mjs")
_COMMON = (".cts", ".d.cts", ".cjs")
_SUBSTITUTES = {extension: family for family in (_PLAIN, _MODULE, _COMMON) for extension in family}
_SUBSTITUTES |= {".tsx": _JSX, ".jsx": _JSX}
_BUNDLED = (".mts", ".mjs", ".cts", ".cjs", ".vue", ".svelte", ".json", ".node", "")
_EXTENSION = re.compile(r"(?:\.d\.[cm]?ts|\.[^./]+)$")
_DECLARATION = re.compile(r"\.d\.(?:[cm]?ts|[^./]+\.ts)$")
_OUTPUT_FOLDERS = re.compile(
    r"(?:(?:dist|build|lib|out|esm?|cjs|mjs|umd|d?ts|types|typings|commonjs)(?:-\w+)?/)"
)
_BUNDLE_FORMAT = re.compile(r"[.-](?:esm?|cjs|umd|min|modern|module|esm-bundler)$")


def is_declaration(path: str) -> bool:
    return ".d." in path and _DECLARATION.search(path) is not None


class Mode(NamedTuple):
    """Who is looking: the compiler by default, which prefers types."""

    conditions: frozenset[str] = frozenset()
    module_suffixes: tuple[str, ...] = ("",)
    runtime: bool = False  # declarations do not count
    javascript_first: bool = False  # as Node.js, when both a.ts and a.js exist
    ignores_exports: bool = False


class FileLookup:
    def __init__(self, project: Project, packages: Packages, configs: Configs) -> None:
        self._paths = project.paths
        self._directories = project.directories
        self._packages = packages
        self._configs = configs

    def module(self, path: str, mode: Mode, *, lenient: bool = True) -> str | None:
        """Finds a file, or else a directory.

        `lenient` adds the extensions that only bundlers supply.
        """
        return (
            self._file(path, mode)
            or self.directory(path, mode)
            or (self._first(path, _BUNDLED, mode) if lenient else None)
        )

    def directory(self, path: str, mode: Mode) -> str | None:
        if path not in self._directories:
            return None
        package = self._packages.at(path)
        for entry in _entries(package, mode) if package else ():
            place = join(path, entry)
            if (
                file := self._file(place, mode)
                or self._index(place, mode)
                or self.source_of(place, mode)
            ):
                return file
        return self._index(path, mode)

    def _index(self, directory: str, mode: Mode) -> str | None:
        return self._first(join(directory, "index"), _PLAIN + _BUNDLED, mode)

    def _file(self, path: str, mode: Mode) -> str | None:
        if not path:
            return None
        if written := _EXTENSION.search(path):
            stem, extension = path[: written.start()], written[0]
            family = _SUBSTITUTES.get(extension, (f".d{extension}.ts",))
            # Only a JavaScript extension stands for a source file while that very file exists.
            extensions = family if extension in JAVASCRIPT else (extension, *family)
            if file := self._first(stem, extensions, mode):
                return file
        return self._first(path, _PLAIN, mode)

    def _first(self, stem: str, extensions: Iterable[str], mode: Mode) -> str | None:
        if mode.javascript_first:
            extensions = sorted(extensions, key=lambda extension: extension.endswith(("ts", "tsx")))
        for extension in extensions:
            if not (mode.runtime and extension.startswith(".d.")):
                for suffix in mode.module_suffixes:
                    if (path := stem + suffix + extension) in self._paths:
                        return path
        return None

    def in_package(self, package: Package, subpath: str, mode: Mode) -> str | None:
        exports = package.fields.get("exports")
        if exports is None or mode.ignores_exports:
            return self._without_exports(package, subpath, mode)
        key = f"./{subpath}" if subpath else "."
        targets = [target for target in self.targets(exports, key, mode) if target.startswith("./")]
        file = self.first_target(package, targets, mode)
        if file or not targets:
            return file
        # The bundle's name says nothing of its source, but the name that is exported may.
        return self.module(join(package.directory, f"src/{subpath}"), mode)

    @staticmethod
    def targets(field: object, key: str, mode: Mode) -> list[str]:
        """Returns what the conditions select, then what another tool's conditions would."""
        return mapped_targets(field, key, mode.conditions) + mapped_targets(
            field, key, EVERY_CONDITION
        )

    def first_target(self, package: Package, targets: Iterable[str], mode: Mode) -> str | None:
        for target in targets:
            place = join(package.directory, target)
            if file := self.module(place, mode) or self.source_of(place, mode):
                return file
        return None

    def _without_exports(self, package: Package, subpath: str, mode: Mode) -> str | None:
        entry = subpath or next(iter(_entries(package, mode)), "index").removeprefix("./")
        redirects = [] if mode.runtime else _by_types_versions(package, entry)
        if file := self.first_target(
            package, [*redirects, subpath] if subpath else redirects, mode
        ):
            return file
        file = None if subpath else self.directory(package.directory, mode)
        # A package that is published from its output folder is imported without that folder.
        return file or self.module(join(package.directory, f"src/{subpath}"), mode)

    def source_of(self, output: str, mode: Mode) -> str | None:
        """Returns the file that a build would turn into `output`."""
        source_mode = mode._replace(runtime=False, javascript_first=False)
        for place in self._source_places(output):
            written = _EXTENSION.search(place)
            stem = place[: written.start()] if written and written[0] in _SUBSTITUTES else place
            for guess in (
                re.sub(r"\.d(\.[cm]?)ts$", r"\1js", place),
                stem,
                _BUNDLE_FORMAT.sub("", stem),
            ):
                file = self._file(guess, source_mode) or self._index(guess, source_mode)
                if file and file != output and not (mode.runtime and is_declaration(file)):
                    return file
        return None

    def is_output(self, path: str) -> bool:
        return next(self._configured_sources(path), None) is not None

    def _source_places(self, output: str) -> Iterator[str]:
        yield from self._configured_sources(output)
        for package in self._packages.around(parent(output))[:1]:
            rest = below(package.directory, output) or ""
            top = rest.partition("/")[0]
            if join(package.directory, top) in self._directories:
                return  # An unbuilt folder would be absent: lib/ and types/ often hold sources.
            while folder := _OUTPUT_FOLDERS.match(rest):
                rest = rest[folder.end() :]
                yield join(package.directory, f"src/{rest}")
                if top in ("dist", "build"):
                    yield join(package.directory, rest)

    def _configured_sources(self, output: str) -> Iterator[str]:
        for directory in upwards(parent(output)):
            for config in self._configs.within(directory):
                for folder in config.places("outDir") + config.places("declarationDir"):
                    rest = below(folder, output)
                    if rest is None or below(folder, config.directory) is not None:
                        continue
                    # Without rootDir, the root is the deepest folder that holds all the inputs.
                    included = [
                        parent(place.partition("*")[0]) if "*" in place else place
                        for place in config.places("include")
                    ]
                    roots = config.places("rootDir") or [
                        *included,
                        join(directory, "src"),
                        directory,
                    ]
                    yield from (join(root, rest) for root in roots)


def _entries(package: Package, mode: Mode) -> list[str]:
    fields = [] if mode.runtime else ["typings", "types"]
    fields += ["main", "module", "source", "svelte", "browser"]
    return [entry for field in fields for entry in strings(package.fields.get(field)) if entry]


def _by_types_versions(package: Package, subpath: str) -> list[str]:
    for versions, paths in mapping(package.fields.get("typesVersions")).items():
        if "<" not in versions:  # Upper bounds serve old compilers.
            match = best_match(mapping(paths), subpath)
            return (
                [string.replace("*", match[1]) for string in strings(paths[match[0]])]
                if match
                else []
            )
    return []
