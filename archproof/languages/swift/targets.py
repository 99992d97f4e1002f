"""Which module a Swift file is in. `Package.swift` is read as text, and never run."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from archproof.languages.analysis import Project
from archproof.languages.manifests import inside, nearest_folder
from archproof.languages.nodes import child, children_of
from archproof.languages.syntax import Unparsable, grammar, nodes_at, normalised, parse, text_of
from archproof.model.folders import parent, upwards

_TARGET = re.compile(
    rb"\b(?:(?:executable|test|binary)Target|target|macro|plugin|systemLibrary)(?=\s*\()"
)
_MANIFEST = re.compile(r"(^|/)Package(@swift-[\d.]+)?\.swift$")
_STANDARD_FOLDER = re.compile(r"(?:Sources?|srcs?|Tests|Plugins)/([^/]+)/")


class Module(NamedTuple):
    home: str  # the folder of its package or Xcode project
    name: str
    declared: bool = True  # False for a folder outside all packages, which stands in for a target

    @property
    def unit(self) -> str:
        return f"{self.home}:{self.name}:{self.declared}"


class Target(NamedTuple):
    module: Module
    excluded: frozenset[str]


class Targets:
    def __init__(self, project: Project) -> None:
        self._project = project
        manifests = {parent(path): path for path in project.named("Package.swift")}
        self._packages = set(manifests)
        self._homes = {"/".join(p.split("/")[:-2]) for p in project.named("project.pbxproj")}
        self._by_root: dict[str, list[Target]] = defaultdict(list)
        self._names: dict[str, list[str]] = defaultdict(list)  # of each package's targets
        self.problems: dict[str, str] = {}  # by package
        for home, path in manifests.items():
            self._read(home, path)

    def _read(self, home: str, path: str) -> None:
        if (text := self._project.text(path)) is None:
            self.problems[home] = f"{path} cannot be read"
            return
        source = normalised(text.encode(errors="replace"))
        try:
            root = parse(grammar("tree_sitter_swift"), source).root_node
        except Unparsable:
            self.problems[home] = f"{path} does not parse"
            return
        for arguments in _targets_in(root, source):
            name = "".join(_strings(arguments.get("name")))
            self._names[home] += [name] if name and name not in self._names[home] else []
            if "path" not in arguments:
                continue
            written = _strings(arguments["path"])
            folder = inside(home, written[0]) if written and name else None
            if folder is None:
                self.problems[home] = f"{path} has a target whose path is computed, or leads out"
                continue
            excluded = (inside(folder, path) for path in _strings(arguments.get("exclude")))
            target = Target(Module(home, _identifier(name)), frozenset(filter(None, excluded)))
            for string in _strings(arguments.get("sources")) or ["."]:
                if (top := inside(folder, string)) is not None:
                    self._by_root[top].append(target)

    def module_of(self, path: str) -> Module:
        if _MANIFEST.search(path):
            return Module(path, "")
        above = [path, *upwards(parent(path))]
        package = nearest_folder(path, self._packages)
        standard = _STANDARD_FOLDER.match(path, len(package) + 1 if package else 0)
        for folder in above:
            for target in self._by_root.get(folder, ()):
                if target.excluded.isdisjoint(above):
                    return target.module
            if standard and package is not None and folder == path[: standard.end(1)]:
                # Targets may be computed, so the convention holds unless a path says otherwise.
                names = self._names.get(package, ())
                if standard[1] in names or not self._is_below_root(folder, package):
                    return Module(package, _identifier(standard[1]))
        home = nearest_folder(path, self._homes) or ""
        folder, slash, _ = path[len(home) :].lstrip("/").partition("/")
        return Module(home, _identifier(folder) if slash else "", declared=False)

    def _is_below_root(self, folder: str, package: str) -> bool:
        return any(
            above in self._by_root
            for above in upwards(parent(folder))
            if len(above) >= len(package)
        )

    @cached_property
    def files(self) -> dict[Module, list[str]]:
        by_module = defaultdict(list)
        for path in self._project.with_suffix(".swift"):
            by_module[self.module_of(path)].append(path)
        return by_module

    @cached_property
    def _by_name(self) -> dict[str, list[Module]]:
        by_name = defaultdict(list)
        # A target in C has no Swift file, but is the repository's all the same.
        named = (Module(home, _identifier(n)) for home, names in self._names.items() for n in names)
        for module in dict.fromkeys([*self.files, *named]):
            by_name[module.name].append(module)
        return by_name

    def named(self, name: str, importer: Module) -> list[Module]:
        """Returns the modules of the repository that `import name` may mean."""
        modules = self._by_name.get(name, [])
        declared = [module for module in modules if module.declared]
        own = [module for module in declared or modules if module.home == importer.home]
        return own or declared

    def beside(self, module: Module) -> list[Module]:
        """Returns the folders that may be compiled with it, since Xcode's targets are not read."""
        if module.declared:
            return []
        return self._undeclared[module.home]

    @cached_property
    def _undeclared(self) -> dict[str, list[Module]]:
        by_package: dict[str, list[Module]] = defaultdict(list)
        for module in self.files:
            by_package[module.home] += [] if module.declared else [module]
        return by_package


def _targets_in(root: Node, source: bytes) -> Iterator[dict[str, Node]]:
    """Yields the labelled arguments of each call that makes a target."""
    for word in nodes_at(root, source, _TARGET):
        call = word.parent if word.type == "simple_identifier" else None
        while call and call.type != "call_expression":
            call = call.parent
        arguments = children_of(child(child(call, "call_suffix"), "value_arguments"))
        labelled = {
            text_of(argument.child_by_field_name("name")): value
            for argument in arguments
            if (value := argument.child_by_field_name("value"))
        }
        if "package" not in labelled:  # else it uses another package's plugin
            yield labelled


def _strings(node: Node | None) -> list[str]:
    """Returns a literal string, or those of a literal array."""
    nodes = children_of(node) if node and node.type == "array_literal" else [node]
    texts = (text_of(part) for part in nodes if part and part.type == "line_string_literal")
    return [text[1:-1] for text in texts if "\\" not in text]


def _identifier(name: str) -> str:
    return re.sub(r"\W", "_", name)
