"""What rules on symbols need of Python files."""

import builtins
import posixpath
import re
from collections.abc import Sequence

from tree_sitter import Node

from archproof.languages import ir
from archproof.languages.analysis import Project
from archproof.languages.declarations import Declarations, endings
from archproof.languages.ir import Plain
from archproof.languages.nodes import children_of, field
from archproof.languages.python import lowering
from archproof.languages.syntax import text_of
from archproof.model.folders import parent

_NOT_TYPES = re.compile(r"\bLiteral\[[^\]]*\]|#.*|\w+\s*=|\(.*\)")
_OR_NONE = re.compile(r"\s*[|,]\s*None\b")
_UNION = re.compile(r"[^\[]*\||[\w.\"]*Union\[.*,", re.DOTALL)
_DOTTED = re.compile(r"[^\W\d]\w*(?:\.\w+)*")
_DECORATORS = {"staticmethod": "static", "classmethod": "static", "abstractmethod": "abstract"}
_DECORATORS |= {"final": "final", "override": "override"}


class PythonDeclarations(Declarations, lowering.LOWERING):
    ALWAYS_OPEN = ("builtins",)
    CREATES_BY_CALL = True
    WRAPPERS = ("Any", "object", "TypeVar", "Self", "Awaitable", "Coroutine", "type", "Type")

    def types_named(self, node: Node) -> Sequence[Plain]:
        """Read from the text, since a type may stand in quotes."""
        if node.type != "type":
            return ()
        names = _DOTTED.findall(_NOT_TYPES.sub("", text_of(node)))
        return [ir.path_of(name.split(".")) for name in names if name != "None"]

    def modifiers(self, node: Node) -> set[str]:
        marks = map(ir.last_name, self.lower_all(children_of(node.parent, "decorator")))
        return super().modifiers(node) | {_DECORATORS[m] for m in marks if m in _DECORATORS}

    def visibility(self, name: str, holder: str) -> str:
        return "private" if name.startswith("_") and not name.endswith("__") else "public"

    def on_type(self, node: Node) -> Plain:
        """The IR takes a union for its first type. Here that holds only if the other is None."""
        is_union = _UNION.match(_OR_NONE.sub("", text_of(node)))
        return None if is_union else super().on_type(node)

    def on_class_definition(self, node: Node, decorators: tuple[Plain, ...] = ()) -> Plain:
        keywords = children_of(field(node, "superclasses"), "keyword_argument")
        declared = super().on_class_definition(node, decorators)
        return self.anything([declared, *(self.at(part, "value") for part in keywords)])

    def on_dictionary_comprehension(self, node: Node) -> Plain:
        return self.on_list_comprehension(node)

    @classmethod
    def may_be_unseen(cls, name: str, has_member: bool) -> bool:
        return not hasattr(builtins, name)

    @classmethod
    def packages(cls, project: Project, path: str) -> Sequence[str]:
        """Any folder above the outermost package may be where imports start."""
        module = posixpath.splitext(path)[0].removesuffix("/__init__")
        depth, folder = 1, parent(module)
        while folder and f"{folder}/__init__.py" in project.paths:
            depth, folder = depth + 1, parent(folder)
        return endings(module, ".", depth)
