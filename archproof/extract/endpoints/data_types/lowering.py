"""The IR with all that the source says of types: modifiers, enums, aliases and variables' types.

Finding endpoints needs none of this, so only the reading of handlers pays for it.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Any

from tree_sitter import Node

from archproof.extract.endpoints.evaluation.modules import lower_file
from archproof.languages import BY_SUFFIX, Language, ir
from archproof.languages.analysis import Reader
from archproof.languages.ir import Plain
from archproof.languages.lowering import Lowering, name_of, with_trait
from archproof.languages.nodes import child, children_of, field, has_token
from archproof.languages.syntax import line_of, text_of
from archproof.languages.trees import trees_of
from archproof.model.budget import spend_on_text

KEYWORDS = "(keywords)"  # the annotation that holds the keywords among a Python class's bases
_MODIFIERS = ("public", "protected", "internal", "private", "transient", "readonly")
_PRIVATE: Plain = ("name", "private")  # an annotation, since a parameter has no traits
_DECLARATIONS = (
    *("local_variable_declaration", "variable_declaration", "variable_declarator"),
    *("var_spec", "assignment"),
)
_GO_UNNAMED = ("slice_type", "array_type", "struct_type", "generic_type")
_PYTHON_TYPE = re.compile(r"[\w.]+\[.*\]|[\w.\[\], ]+(\|[\w.\[\], ]+)+|con[a-z]+\(.*\)", re.DOTALL)


def _modifiers(node: Node | None) -> tuple[str, ...]:
    written = children_of(node, "modifier", "accessibility_modifier")
    written += [part for group in children_of(node, "modifiers") for part in group.children]
    return tuple(word for word in map(text_of, written) if word in _MODIFIERS)


class _Detailed(Lowering):
    """It goes before a language's lowering among the bases of a class."""

    def top_level(self, nodes: list[Node]) -> tuple[Plain, ...]:
        return (*super().top_level(nodes), *_aliases(nodes))

    def lower(self, node: Node | None) -> Plain:
        if node is None:
            return None
        kind, lowered = node.type, super().lower(node)
        if kind == "enum_declaration" and lowered is None:
            return self._dotnet_enum(node)
        if kind == "anonymous_object_creation_expression":
            return ("map", tuple(self._anonymous_entries(node)), line_of(node))
        if (pattern := child(node, "declaration_pattern")) and field(pattern, "name"):
            variable = ("let", name_of(pattern), None, None, name_of(pattern, "type"))
            return ("any", (lowered, variable))
        if type(lowered) is not tuple:
            return lowered
        if kind in _DECLARATIONS and (declared := field(node, "type")):
            return _with_type(lowered, text_of(declared))
        if lowered[0] == "map" and len(lowered) == 2:
            return (*lowered, line_of(node))
        if kind == "as_expression" and lowered[0] == "as":
            return (*lowered[:3], text_of(node.named_children[-1]))
        is_made = kind == "call_expression" and name_of(node, "function") == "make"
        made = child(field(node, "arguments")) if is_made else field(node, "type")
        if (is_made or kind == "composite_literal") and made and made.type in _GO_UNNAMED:
            return ("as", lowered, None, text_of(made))
        is_argument = node.parent is not None and node.parent.type == "keyword_argument"
        if is_argument and name_of(node.parent) == "response_model":
            return ("as", lowered, None, text_of(node))
        return lowered

    def _dotnet_enum(self, node: Node) -> Plain:
        members = (
            self.field(part, name_of(part), self.at(part, "value"), traits=("static",))
            for part in children_of(field(node, "body"), "enum_member_declaration")
        )
        marks = self._marks(node)
        return self.type_declaration(node, (), members, annotations=marks, traits=("enum",))

    def _anonymous_entries(self, node: Node) -> Iterator[tuple[str, Plain]]:
        name = ""
        for part in children_of(node):
            if part.next_sibling and part.next_sibling.type == "=":
                name = text_of(part)
            else:
                value = self.lower(part)
                yield name or ir.last_name(value), value
                name = ""

    def _marks(self, node: Node) -> tuple[Plain, ...]:
        groups = children_of(node, "modifiers", "attribute_list")
        kinds = ("annotation", "marker_annotation", "attribute")
        marks = (part for group in groups for part in children_of(group, *kinds))
        return tuple(self.inner(m) if not field(m, "name") else self.lower(m) for m in marks)

    def field(
        self,
        node: Node,
        name: str,
        value: Plain,
        declared: Node | None = None,
        *,
        annotations: tuple[Plain, ...] = (),
        traits: tuple[str, ...] = (),
    ) -> Plain:
        statement: Node | None = node
        while statement and statement.type in ("variable_declarator", "variable_declaration"):
            statement = statement.parent
        traits += _modifiers(statement) + _setters(node)
        if node.type.startswith("enum_"):
            annotations = self._marks(node)
        return super().field(node, name, value, declared, annotations=annotations, traits=traits)

    def function(
        self,
        node: Node,
        name: str,
        parameters: Iterable[ir.Parameter],
        body: Plain,
        **keywords: Any,
    ) -> Plain:
        # Go gives several parameters one type.
        written = children_of(field(node, "parameters"), "parameter_declaration")
        types = {
            text_of(n): name_of(p, "type")
            for p in written
            for n in p.children_by_field_name("name")
        }
        parameters = (
            p._replace(type_text=types.get(str(p.pattern), p.type_text)) for p in parameters
        )
        if node.type in ("local_function_statement", "lambda_expression"):
            keywords["returns"] = field(node, "type")
        function = super().function(node, name, parameters, body, **keywords)
        for trait in _modifiers(node) + _setters(node):
            function = with_trait(function, trait)
        return function

    def parameter(self, node: Node, *given: Any, **keywords: Any) -> ir.Parameter:
        found = super().parameter(node, *given, **keywords)
        if node.type == "optional_parameter":
            return found._replace(type_text=f"{found.type_text} | undefined")
        if node.type == "class_parameter" and "private" in _modifiers(node):
            return found._replace(annotations=(*found.annotations, _PRIVATE))
        return found

    def type_declaration(
        self,
        node: Node,
        bases: Sequence[Node],
        members: Iterable[Plain],
        *,
        annotations: tuple[Plain, ...] = (),
        traits: tuple[str, ...] = (),
    ) -> Plain:
        if given := children_of(field(node, "superclasses"), "keyword_argument"):
            keywords = [(name_of(part), self.at(part, "value")) for part in given]
            annotations += (self.implied_call(("name", KEYWORDS), keywords, node),)
        made = super().type_declaration(
            node, bases, members, annotations=annotations, traits=traits
        )
        return (*made[:8], tuple(map(_base_text, bases)), *made[9:])


def _base_text(base: Node) -> str:
    """TypeScript's grammar puts the type arguments beside the base."""
    after = base.next_named_sibling
    return text_of(base) + (text_of(after) if after and after.type == "type_arguments" else "")


def _setters(node: Node) -> tuple[str, ...]:
    accessors = children_of(field(node, "accessors"))
    is_settable = any(has_token(a, "set", "init") and not _modifiers(a) for a in accessors)
    return ("settable",) * is_settable


def _with_type(lowered: Plain, text: str) -> Plain:
    if lowered[0] == "any":
        return ("any", tuple(_with_type(part, text) for part in lowered[1]))
    return (*lowered[:4], text) if lowered[0] == "let" and text != "var" else lowered


def _aliases(statements: Iterable[Node]) -> Iterator[Plain]:
    """Python's aliases and TypeScript's enums, in the form of TypeScript's aliases."""
    for statement in statements:
        is_wrapped = statement.type in ("expression_statement", "export_statement")
        node = (child(statement) if is_wrapped else None) or statement
        if node.type in ("assignment", "type_alias_statement") and field(node, "right"):
            name, text = name_of(node, "left"), name_of(node, "right")
            if name.isidentifier() and (node.type != "assignment" or _PYTHON_TYPE.fullmatch(text)):
                yield ("interface", name, line_of(node), f"= {text}")
        elif child(field(node, "body"), "enum_assignment", "property_identifier"):
            yield ("interface", name_of(node), line_of(node), f"= {_enum_as_union(node)}")


def _enum_as_union(node: Node) -> str:
    values: list[str] = []
    for member in children_of(field(node, "body")):
        last = values[-1] if values else "-1"
        following = str(int(last) + 1) if last.removeprefix("-").isdecimal() else "unknown"
        values.append(name_of(member, "value") or following)
    return " | ".join(values)


@cache
def _lowering_of(language: Language) -> type[Lowering]:
    return type("Detailed", (_Detailed, language.load(language.lowering or "")), {})


TREES = Reader("endpoints-detailed-tree", partial(lower_file, choose=_lowering_of), is_slow=True)


def expressions_in(text: str, suffix: str) -> tuple[ir.Expr, ...]:
    """Those of a list such as `Query(alias="q"), 1`, in Python or TypeScript."""
    spend_on_text(len(text))
    root, _ = next(iter(trees_of(suffix, f"[{text}\n]".encode())))
    found = ir.read(_lowering_of(BY_SUFFIX[suffix])().lower(child(child(root))))
    return found.items if isinstance(found, ir.List) else ()
