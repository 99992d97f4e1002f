"""What rules on symbols need of Rust files."""

from collections.abc import Sequence

from tree_sitter import Node

from archproof.languages import ir
from archproof.languages.analysis import Project
from archproof.languages.declarations import Declarations, endings
from archproof.languages.ir import Plain
from archproof.languages.lowering import name_of
from archproof.languages.nodes import child, children_of, descendants, field
from archproof.languages.rust import lowering
from archproof.languages.syntax import text_of


class RustDeclarations(Declarations, lowering.LOWERING):
    TYPES = ("type_identifier", "scoped_type_identifier")
    HAS_DETACHED_METHODS = True
    WRAPPERS = ("Pin", "Cow", "Ref", "RefMut", "MutexGuard", "Json")

    def modifiers(self, node: Node) -> set[str]:
        words = set(text_of(child(node, "function_modifiers")).split()) & {
            "async",
            "const",
            "unsafe",
        }
        holder = node.parent and node.parent.parent
        if stated := text_of(child(node, "visibility_modifier")):
            return words | {"public" if stated == "pub" else "internal"}
        return words | {"public"} if field(holder, "trait") else words

    def visibility(self, name: str, holder: str) -> str:
        return "private" if holder in ("file", "class") else "public"

    def _attributes(self, node: Node) -> tuple[Plain, ...]:
        """Each trait of a `derive` counts as an annotation of its own."""
        written = super()._attributes(node)
        derived = (trait for mark in written if ir.last_name(mark) == "derive" for trait in mark[2])
        return (*written, *derived)

    def on_enum_item(self, node: Node) -> Plain:
        variants = children_of(field(node, "body"), "enum_variant")
        members = (self.field(part, name_of(part), None) for part in variants)
        marks = self._attributes(node)
        return self.type_declaration(node, (), members, annotations=marks, traits=("enum",))

    def on_trait_item(self, node: Node) -> Plain:
        bases = [part for part in children_of(field(node, "bounds")) if part.type != "lifetime"]
        marks, traits = self._attributes(node), ("interface",)
        return self.type_declaration(
            node, bases, self._items(node), annotations=marks, traits=traits
        )

    def on_mod_item(self, node: Node) -> Plain:
        """The IR leaves out the modules that hold tests."""
        body = children_of(field(node, "body"))
        return super().on_mod_item(node) or ("mod", name_of(node), self.statements(body))

    def on_match_expression(self, node: Node) -> Plain:
        return self.anything(self.lower_all(children_of(node)))

    def on_match_arm(self, node: Node) -> Plain:
        pattern = child(field(node, "pattern"))
        bare = (
            part
            for part in (descendants(pattern) if pattern else ())
            if part.type in ("identifier", "shorthand_field_identifier")
            and part.parent
            and part.parent.type != "scoped_identifier"
        )
        bound = (self.typed_variable(name, None) for name in bare if text_of(name).islower())
        return ("block", (*bound, *self.lower_all(children_of(node))))

    def on_macro_invocation(self, node: Node) -> Plain:
        """A macro counts as a function. Its arguments are read as far as they look like code."""
        tokens = child(node, "token_tree")
        arguments = self._tokens(tokens) or [("", self._any_macro(tokens))]
        return self.call(node, self.at(node, "macro"), arguments, None)

    @classmethod
    def may_be_unseen(cls, name: str, has_member: bool) -> bool:
        return False  # it is a crate

    @classmethod
    def packages(cls, project: Project, path: str) -> Sequence[str]:
        crate, _, inside = f"/{path}".removesuffix(".rs").rpartition("/src/")
        module = f"/{inside}".removesuffix("/mod").removesuffix("/lib").removesuffix("/main")
        folder = crate.rpartition("/")[2].replace("-", "_")
        named = [f"{folder}{module}".replace("/", ".")] if folder else []
        return [*named, *endings(f"crate{module}", ".")]
