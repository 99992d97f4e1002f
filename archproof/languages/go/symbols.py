"""Which file a Go name means. A package is a folder, and any of its files may declare the name."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TypedDict

from tree_sitter import Node

from archproof.languages.analysis import Project, Reader
from archproof.languages.go.imports import parsed
from archproof.languages.go.lowering import package_name
from archproof.languages.go.resolver import ImportResolver
from archproof.languages.nodes import child, children_of
from archproof.languages.resolver import CodeFiles, Definition, Resolved, Resolver, nearest
from archproof.languages.syntax import normalised, text_of
from archproof.model.folders import parent

# Nodes that hold declarations. After a syntax error, the whole ones lie inside the error's node.
_GROUPS = ("type_declaration", "var_declaration", "const_declaration", "var_spec_list", "ERROR")


class GoDeclarations(TypedDict):
    package: str
    names: list[str]  # of its types, variables, constants, functions and methods


def _read(suffix: str, content: bytes) -> GoDeclarations:
    root = parsed(normalised(content) + b"\n")
    package = text_of(child(child(root, "package_clause")))
    return {"package": package, "names": list(dict.fromkeys(declared_in(root)))}


def declared_in(group: Node, with_methods: bool = True) -> Iterator[str]:
    for node in children_of(group):
        if node.type in _GROUPS:
            yield from declared_in(node, with_methods)
        elif with_methods or node.type != "method_declaration":
            yield from (text_of(n) for n in node.children_by_field_name("name") if n.is_named)


DECLARATIONS = Reader("go-declarations", _read)


class GoResolver(Resolver):
    def __init__(self, project: Project, sources: CodeFiles) -> None:
        super().__init__(project, sources)
        self._imports = ImportResolver(project)
        self._declarations: dict[str, Mapping[str, Sequence[str]]] = {}
        self._package_names: dict[str, str] = {}  # by file

    def imported(self, path: str, module: str, name: str) -> Resolved:
        folders = self._imports.resolve(parent(path), module).folders
        packages = nearest(path, (f"{folder}/" for folder in folders if folder in self._files))
        return Definition(packages[0]) if packages else package_name(module)

    def visible(self, path: str, name: str) -> Resolved:
        return Definition(f"{parent(path)}/", (name,)) if self.extending(path, name) else None

    def below(self, path: str, name: str) -> Resolved:
        """What no handwritten file of a package declares must be in its generated stubs."""
        return f"{posixpath.basename(path.rstrip('/'))}.{name}" if path.endswith("/") else None

    def extending(self, path: str, name: str) -> Sequence[str]:
        files = self._declarations_in(parent(path)).get(name, ())
        return [file for file in files if file == path or not file.endswith("_test.go")]

    def reaches(self, paths: Sequence[str], target: str) -> Sequence[str]:
        folder = parent(target)
        self._declarations_in(folder)
        names = {self._package_names.get(target, ""), posixpath.basename(folder)}
        return [
            path
            for path in paths
            if parent(path) == folder or any(self.sources.mentions(path, name) for name in names)
        ]

    @cached_property
    def _files(self) -> Mapping[str, list[str]]:
        """The handwritten files of each folder."""
        by_folder = defaultdict(list)
        for path in filter(self.is_handwritten, self.sources.paths):
            by_folder[parent(path)].append(path)
        return dict(by_folder)

    def _declarations_in(self, folder: str) -> Mapping[str, Sequence[str]]:
        """Returns the files of a package that declare each name."""
        if folder not in self._declarations:
            files_by_name = defaultdict(list)
            summaries = self.project.summaries(DECLARATIONS, self._files.get(folder, ()))
            for path, summary in summaries.items():
                self._package_names[path] = summary["package"]
                for name in summary["names"]:
                    files_by_name[name].append(path)
            self._declarations[folder] = files_by_name
        return self._declarations[folder]
