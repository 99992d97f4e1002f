"""Finds the files that an import statement names."""

import posixpath
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from archproof.languages import is_test
from archproof.languages.analysis import Project
from archproof.languages.python.manifests import canonical
from archproof.languages.python.roots import ImportRoots
from archproof.languages.python.statements import Import
from archproof.model.folders import upwards

# Those that Python 3.12 to 3.14 removed or added, so that the answer is the same on any of them.
_OTHER_VERSIONS = """aifc annotationlib asynchat asyncore audioop cgi cgitb chunk compression crypt
distutils imghdr imp lib2to3 mailcap msilib nis nntplib ossaudiodev pipes smtpd sndhdr spwd sunau
telnetlib uu xdrlib __main__"""
STANDARD_LIBRARY = sys.stdlib_module_names | frozenset(_OTHER_VERSIONS.split())
# Built in or frozen, and so found before anything on sys.path.
_BUILT_IN = """abc atexit builtins codecs encodings errno faulthandler gc genericpath io itertools
marshal ntpath os posixpath runpy site stat sys time zipimport"""
_UNSHADOWED = frozenset(_BUILT_IN.split())
# A package beats a module. A stub or Cython source stands for an extension module.
_MODULE_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi", ".pyx")
_COPIES = frozenset({"vendor", "_vendor", "vendored", "third_party", "stubs", "typings"})
_Module = tuple[str | None, list[str]]  # its file, and the folders that hold its submodules


class Importer(NamedTuple):
    path: str
    folder: str
    is_test: bool
    roots: tuple[str, ...]
    problems: tuple[str, ...]  # with the packaging files that govern it


class Resolution(NamedTuple):
    files: Mapping[str, str] = {}  # each with the name under which it is imported
    package: str | None = None
    standard: bool = False
    certain: bool = True
    problem: str | None = None


class ImportResolver:
    def __init__(self, project: Project) -> None:
        self._paths = project.paths
        self._project = project
        self._roots = ImportRoots(project)
        self._known: dict[tuple[object, ...], Resolution] = {}
        self._walked: dict[tuple[object, ...], _Module | None] = {}

    def importer(self, path: str, statements: Sequence[Import]) -> Importer:
        folder = posixpath.dirname(path)
        roots = self._roots.own(folder)
        if roots and roots[0] == folder and folder not in self._roots.declared(folder):
            # A folder without __init__.py is on sys.path if its files are run as scripts, and is
            # a namespace package if they are imported. How this one imports says which.
            names = {*folder.split("/")}
            if any(
                statement.level
                or statement.module.partition(".")[0] == posixpath.basename(path).partition(".")[0]
                or (
                    statement.module.partition(".")[0] in names
                    and ("." in statement.module or statement.names)
                )
                for statement in statements
            ):
                roots = roots[1:]
        manifests = self._roots.manifests_above(folder)
        problems = tuple(problem for manifest in manifests for problem in manifest.problems)
        return Importer(path, folder, is_test(path), tuple(roots), problems)

    def resolve(self, importer: Importer, statement: Import) -> Resolution:
        if statement.level:
            return self._relative(importer, statement)
        # All that `_absolute` asks of the importer. Its roots decide which manifests apply to it.
        own_root = importer.folder if importer.folder in importer.roots else None
        key = (importer.roots, own_root, importer.is_test, statement.module, statement.names)
        if key not in self._known:
            self._known[key] = self._absolute(importer, statement)
        return self._known[key]

    def packages(self, importer: Importer, statement: Import) -> list[str]:
        """Returns the files of `a` and `a.b`, whose names `import a.b.c` puts within reach too."""
        if statement.names or "." not in statement.module:
            return []
        above = statement._replace(module=statement.module.rpartition(".")[0])
        return [*self.resolve(importer, above).files, *self.packages(importer, above)]

    def _relative(self, importer: Importer, statement: Import) -> Resolution:
        above, level = list(upwards(importer.folder)), statement.level
        if statement.from_name and not posixpath.basename(importer.path).startswith("__init__."):
            level = max(level - 1, 1)  # a plain module first has to climb out of itself
        if level <= len(above):
            parts = statement.module.split(".") if statement.module else []
            files = self._below([above[level - 1]], parts, statement)
            if files is not None:
                return self._complete(files, statement)
        return Resolution(problem=f"No file is the module '{statement.written}'")

    def _absolute(self, importer: Importer, statement: Import) -> Resolution:
        parts = statement.module.split(".")
        top = parts[0]
        standard = top in STANDARD_LIBRARY
        outside = Resolution(package=top, standard=standard)
        if top in _UNSHADOWED:
            return outside
        roots = importer.roots
        if standard:
            # Only a script's own folder and a project's root come before the standard library.
            declared = self._roots.declared(importer.folder)
            roots = tuple(root for root in roots if root in declared or root == importer.folder)
            # A folder without __init__.py yields to a real package later on the path.
            roots = tuple(root for root in roots if self._module_at(posixpath.join(root, top)))
        files = self._below(roots, parts, statement)
        if standard:
            return self._complete(files, statement) if files else outside
        if files:
            if self._is_whole(files, statement):
                return Resolution(files)
            roots = (*roots, *self._roots.installable)  # a namespace with portions elsewhere
            return self._complete(self._below(roots, parts, statement) or files, statement)
        if resolution := self._renamed(parts, statement) or self._elsewhere(
            importer, parts, statement
        ):
            return resolution
        homes = [*roots, *self._required_roots(importer, top)]
        if any(self._module_at(posixpath.join(root, top)) for root in homes):
            return Resolution(problem=f"No file is the module '{statement.module}'")
        return outside._replace(problem=self._doubt(importer, parts, statement, files is not None))

    def _below(
        self, roots: Iterable[str], parts: Sequence[str], statement: Import
    ) -> dict[str, str] | None:
        """Returns the files that `statement` imports, with `parts` looked up under `roots`.

        None if there is no such module, and empty for a namespace package, which has no file.
        """
        roots = list(roots)
        if (key := (*roots, None, *parts)) not in self._walked:
            self._walked[key] = self._walk(roots, parts)
        if (end := self._walked[key]) is None:
            return None
        module, portions = end
        if module and not portions:
            return {module: statement.written}
        files = {}
        for name in statement.names or ("*",):
            submodule, namespace = self._step(portions, name)
            if submodule:
                separator = "." if statement.module else ""
                files[submodule] = f"{statement.written}{separator}{name}"
            elif module:
                files.setdefault(module, statement.written)
            elif namespace:
                files[f"{namespace[0]}/"] = name
        return files

    def _walk(self, portions: list[str], parts: Sequence[str]) -> _Module | None:
        module = None if parts else self._package_at(portions[0])
        for part in parts:
            if module and not portions:
                break  # a module that fakes submodules, as six does
            module, portions = self._step(portions, part)
            if not module and not portions:
                return None
        return module, portions

    def _step(self, portions: list[str], name: str) -> _Module:
        """Returns the file of `name` in a package's folders, and the folders of its submodules."""
        folders = [f"{portion}/{name}" if portion else name for portion in portions]
        for index, folder in enumerate(folders):
            if module := self._module_at(folder):
                if not module.startswith(f"{folder}/"):
                    return module, []
                later = folders[index + 1 :]
                shared = later and self._extends_its_path(module)
                return module, [folder, *(later if shared else ())]
        return None, [folder for folder in folders if folder in self._project.directories]

    def _extends_its_path(self, init: str) -> bool:
        text = self._project.text(init) or ""
        return "extend_path" in text or "declare_namespace" in text

    def _module_at(self, stem: str) -> str | None:
        for ending in _MODULE_ENDINGS:
            if stem + ending in self._paths:
                return stem + ending
        return None

    def _package_at(self, folder: str) -> str | None:
        return self._module_at(posixpath.join(folder, "__init__"))

    @staticmethod
    def _is_whole(files: Mapping[str, str], statement: Import) -> bool:
        if any(file.endswith("/") for file in files):
            return False
        return len(files) >= len(set(statement.names)) or statement.written in files.values()

    def _complete(self, files: Mapping[str, str], statement: Import) -> Resolution:
        """Drops the namespace packages among `files`, and names what was not found at all."""
        real = {file: name for file, name in files.items() if not file.endswith("/")}
        if statement.written in files.values():
            return Resolution(real)
        present = {name.rpartition(".")[2] for name in files.values()}
        missing = ", ".join(sorted({*statement.names} - present - {"*"}))
        problem = f"No file is the module '{missing}' of '{statement.written}'" if missing else None
        return Resolution(real, problem=problem)

    def _renamed(self, parts: list[str], statement: Import) -> Resolution | None:
        for length in range(len(parts), 0, -1):
            folder = self._roots.renamed_packages.get(".".join(parts[:length]))
            if folder is not None and (files := self._below([folder], parts[length:], statement)):
                return self._complete(files, statement)
        return None

    def _elsewhere(
        self, importer: Importer, parts: list[str], statement: Import
    ) -> Resolution | None:
        """Finds a package of another project in the repository, as if that were installed."""
        top, installable = parts[0], self._roots.installable
        by_root = {
            root: files
            for root in self._roots.offering(top)
            if root not in importer.roots and (files := self._below([root], parts, statement))
        }
        if not by_root:
            return None
        chosen = [root for root in self._required_roots(importer, top) if root in by_root]
        chosen = chosen or [
            r for r in by_root if r in installable and installable[r].name == canonical(top)
        ]
        if not chosen and not self._is_third_party(importer, top):
            chosen = [root for root in by_root if self._could_be_shared(root, top)]
        if not chosen:
            return None
        if len(chosen) == 1 or not any(self._module_at(posixpath.join(r, top)) for r in chosen):
            return self._complete(self._below(chosen, parts, statement) or {}, statement)
        files = {file: name for root in chosen for file, name in by_root[root].items()}
        return self._complete(files, statement)._replace(certain=False)

    def _could_be_shared(self, root: str, top: str) -> bool:
        folder = posixpath.join(root, top)
        if is_test(f"{folder}/") or not _COPIES.isdisjoint(root.split("/")):
            return False
        return self._roots.is_package(folder) or (
            root in self._roots.installable and folder in self._project.directories
        )

    def _requires(self, importer: Importer, name: str | None) -> bool:
        manifests = self._roots.manifests_above(importer.folder)
        return any(manifest.requires(name) for manifest in manifests)

    def _required_roots(self, importer: Importer, top: str) -> list[str]:
        """Returns the roots that hold `top`, among the projects that the importer requires."""
        roots, installable = self._roots.offering(top), self._roots.installable
        projects = (root for root in roots if root in installable)
        return [root for root in projects if self._requires(importer, installable[root].name)]

    def _is_third_party(self, importer: Importer, top: str) -> bool:
        return self._project.drivers("pypi").knows(top) or self._requires(importer, canonical(top))

    def _doubt(
        self, importer: Importer, parts: list[str], statement: Import, is_namespace: bool
    ) -> str | None:
        """Says why a name that looks third-party may be ours, given another sys.path."""
        top = parts[0]
        roots = self._roots.offering(top)
        if not roots or self._is_third_party(importer, top):
            return None
        for root in roots:
            for file in self._below([root], parts, statement) or ():
                if not is_test(file) or importer.is_test:
                    return f"'{statement.module}' is taken as third-party, but may be {file}"
        if set(roots) & set(importer.roots) and (statement.names or not is_namespace):
            return f"'{statement.module}' is taken as third-party, but may be in the folder {top}"
        return None
