"""What rules on symbols need of a file beyond its IR. Each language adds this to its lowering.

The IR is cached for every check, so it leaves out what no value depends on: most modifiers, the
lines of names, and type arguments. These lowerings keep them, and their result is never cached.
"""

import posixpath
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from tree_sitter import Node

from archproof.languages import ir
from archproof.languages.analysis import Project
from archproof.languages.ir import Plain
from archproof.languages.lowering import Lowering
from archproof.languages.nodes import child, field
from archproof.languages.resolver import Resolver
from archproof.languages.syntax import line_of, text_of
from archproof.languages.trees import trees_of
from archproof.model.symbols import MODIFIERS

_LINE_POSITION = 4  # in the tuple of a function, a class or a field


class Word(str):
    """A name, or the type's text in a variable's declaration, that knows its node."""

    node: Node

    @classmethod
    def at(cls, text: str, node: Node) -> "Word":
        word = cls(text)
        word.node = node
        return word

    @property
    def line(self) -> int:
        """That of the last part, in `a.b.c`."""
        return line_of(self.node.children[-1] if self.node.child_count else self.node)


class Place(int):
    """The line of a declaration, which knows the node that it was lowered from."""

    node: Node

    @classmethod
    def at(cls, line: int, node: Node) -> "Place":
        place = cls(line)
        place.node = node
        return place


def _with_node(variable: Plain, node: Node) -> Plain:
    if not ir.is_form(variable, "let", "const") or isinstance(variable[-1], Word):
        return variable
    return (*variable[:4], Word.at("".join(variable[4:]), node))


def _placed(declaration: Plain, node: Node) -> Plain:
    line = Place.at(declaration[_LINE_POSITION], node)
    return (*declaration[:_LINE_POSITION], line, *declaration[_LINE_POSITION + 1 :])


class Declarations(Lowering):
    TYPES: ClassVar[tuple[str, ...]] = ()  # the node types that name a type
    ALWAYS_OPEN: ClassVar[tuple[str, ...]] = ("",)  # the packages that need no import
    ANNOTATION_SUFFIX: ClassVar[str] = ""  # an annotation may be written without it
    CREATES_BY_CALL: ClassVar[bool] = False  # it has no `new`
    VARIABLES_HIDE_METHODS: ClassVar[bool] = True
    MEMBERS_ARE_IN_SCOPE: ClassVar[bool] = False  # a method can leave out `this`
    HAS_DETACHED_METHODS: ClassVar[bool] = False  # they may lie in another file than their type
    # Library types whose members may be those of a type that they stand for, or wrap.
    WRAPPERS: ClassVar[tuple[str, ...]] = ()
    WITH_MARKUP: ClassVar[tuple[str, ...]] = ()  # suffixes of files whose markup uses their imports
    RESOLVER: ClassVar[type[Resolver] | None] = None  # in place of that of the language's record

    def trees(self, suffix: str, content: bytes) -> Iterable[tuple[Node, bytes]]:
        return trees_of(suffix, content)

    def lower(self, node: Node | None) -> Plain:
        lowered = super().lower(node)
        if node is None or type(lowered) is not tuple:
            return lowered
        if lowered[0] in ("name", "get") and type(lowered[-1]) is str:
            return (*lowered[:-1], Word.at(lowered[-1], node))
        if lowered[0] == "any":
            return ("any", tuple([_with_node(part, node) for part in lowered[1]]))
        return _with_node(lowered, node)

    def anything(self, nodes: Iterable[Plain]) -> Plain:
        """Keeps bare names too, since each is a use."""
        kept = tuple(node for node in nodes if type(node) is tuple)
        return ("any", kept) if kept else None

    def statements(self, nodes: Iterable[Node]) -> tuple[Plain, ...]:
        lowered = map(self.lower, nodes)
        return tuple(
            part for one in lowered for part in (one[1] if ir.is_form(one, "any") else [one])
        )

    def function(self, node: Node, *arguments: Any, **keywords: Any) -> Plain:
        return _placed(super().function(node, *arguments, **keywords), node)

    def type_declaration(self, node: Node, *arguments: Any, **keywords: Any) -> Plain:
        return _placed(super().type_declaration(node, *arguments, **keywords), node)

    def field(self, node: Node, *arguments: Any, **keywords: Any) -> Plain:
        return _placed(super().field(node, *arguments, **keywords), self.whole_field(node))

    def parameter(self, node: Node, *arguments: Any, **keywords: Any) -> ir.Parameter:
        """One that declares a field has that field's modifiers."""
        parameter = super().parameter(node, *arguments, **keywords)
        return parameter._replace(line=Place.at(parameter.line, node))

    def whole_field(self, node: Node) -> Node:
        """The node that holds a field's modifiers and type, beside its name."""
        return node

    def typed_variable(self, name: Node | None, declared: Node | None) -> Plain:
        return ("let", text_of(name), None, self.lower(declared))

    def typed_loop(self, loop: Plain, declared: Node | None) -> Plain:
        """Gives the variable of a `for` its declared type."""
        form, pattern, items, body = loop
        return (
            form,
            pattern,
            items,
            ("block", (("let", pattern, None, self.lower(declared)), body)),
        )

    def types_named(self, node: Node) -> Sequence[Plain]:
        """The types that this very node names. It is asked of every node."""
        if node.type not in self.TYPES or (parent := node.parent) is None:
            return ()
        is_declared = parent.type != "generic_type" and field(parent, "name") == node
        return () if is_declared or parent.type in self.TYPES else [self.lower(node)]

    def modifiers(self, node: Node) -> set[str]:
        parts = [*node.children, *(listed.children if (listed := child(node, "modifiers")) else ())]
        words = (part for part in parts if not part.is_named or part.type.endswith("modifier"))
        return set(MODIFIERS.intersection(map(text_of, words)))

    def visibility(self, name: str, holder: str) -> str:
        """That of a declaration which states none. `holder` is the kind of what it lies in."""
        return "public"

    def throws(self, function: Node) -> Sequence[Plain]:
        return ()

    def namespace(self, declaration: Node) -> str:
        """The package that the file states for a declaration at its top."""
        return ""

    @classmethod
    def packages(cls, project: Project, path: str) -> Sequence[str] | None:
        """The names of a file's module, or None where `namespace` gives them."""
        return None

    @classmethod
    def may_be_unseen(cls, name: str, has_member: bool) -> bool:
        """Whether a name in lower case that nothing declares may be a variable or a member."""
        return has_member

    @classmethod
    def library_name(cls, module: str, name: str, resolved: str) -> str:
        """The full name of an import from a library, which the resolver calls `resolved`."""
        return resolved


def endings(path: str, separator: str, shortest: int = 1) -> list[str]:
    """The ways to write a path from one of its folders on, longest first."""
    parts = posixpath.normpath(path).split("/")
    return [separator.join(parts[at:]) for at in range(max(len(parts) - shortest + 1, 1))]
