"""What rules on symbols need of Go files."""

import posixpath
from collections.abc import Sequence

from tree_sitter import Node

from archproof.languages.analysis import Project
from archproof.languages.declarations import Declarations, endings
from archproof.languages.go import lowering
from archproof.languages.go.manifests import read_mod_file
from archproof.languages.ir import Plain
from archproof.languages.nodes import children_of, field
from archproof.model.folders import parent, upwards


class GoDeclarations(Declarations, lowering.LOWERING):
    TYPES = ("type_identifier", "qualified_type")
    HAS_DETACHED_METHODS = True
    WRAPPERS = ("any",)

    def visibility(self, name: str, holder: str) -> str:
        return "public" if name[:1].isupper() else "private"

    def on_return_statement(self, node: Node) -> Plain:
        return ("return", self.anything(self.lower_all(children_of(node))))

    def on_type_switch_statement(self, node: Node) -> Plain:
        aliases = (self.typed_variable(name, None) for name in children_of(field(node, "alias")))
        return ("block", (*aliases, *self.statements(children_of(node))))

    @classmethod
    def packages(cls, project: Project, path: str) -> Sequence[str]:
        folder = parent(path)
        names = endings(folder or "main", "/")
        for root in upwards(folder):
            if (manifest := posixpath.join(root, "go.mod")) in project.paths:
                module = read_mod_file(manifest, project.text(manifest)).module or ""
                return [f"{module}/{folder[len(root) :].strip('/')}".strip("/"), *names]
        return names

    @classmethod
    def library_name(cls, module: str, name: str, resolved: str) -> str:
        return module
