"""The values in a configuration script, as far as they are written out. Nothing is run."""

from collections.abc import Iterator

from tree_sitter import Node

from archproof.languages import suffix_of
from archproof.languages.manifests import BadManifest
from archproof.languages.nodes import descendants, field
from archproof.languages.syntax import Unparsable, line_of, normalised, parse, text_of
from archproof.languages.typescript.nodes import (
    WRAPPERS,
    dialect_of,
    grammar_of,
    literal_of,
    operands,
)
from archproof.languages.typescript.references import string_value

_WORDS = {"true": True, "false": False, "null": None, "undefined": None}
_MAX_STEPS = 100_000  # constants can double each other
_MAX_TEXT = 100_000


class ConfigScript:
    """Raises `BadManifest` for a value that only running the script would give."""

    def __init__(self, path: str, text: str) -> None:
        try:
            tree = parse(grammar_of(dialect_of(suffix_of(path))), normalised(text.encode()))
        except Unparsable as error:
            raise BadManifest(f"is not read: {error}") from None
        if tree.root_node.has_error:
            raise BadManifest("has a syntax error")
        self._nodes, self._steps = list(descendants(tree.root_node)), 0
        # A name that is bound twice, or whose value is changed afterwards, has no one value.
        self._constants: dict[str, Node | None] = {}
        for node in self._nodes:
            if node.type == "variable_declarator":
                name = text_of(field(node, "name"))
                self._constants[name] = None if name in self._constants else field(node, "value")
            elif node.type in ("assignment_expression", "augmented_assignment_expression"):
                self._constants[text_of(field(node, "left")).partition(".")[0]] = None
            elif node.type == "call_expression" and "." in text_of(field(node, "function")):
                *owner, method = text_of(field(node, "function")).split(".")
                self._constants |= {owner[0]: None} if method in ("push", "unshift") else {}

    def exported(self) -> object:
        """Returns the default export, or `module.exports`."""
        exports = [
            field(node, "value") if node.type == "export_statement" else field(node, "right")
            for node in self._nodes
            if (node.type == "export_statement" and field(node, "value"))
            or (node.type == "assignment_expression" and _is_export(field(node, "left")))
        ]
        if len(exports) != 1 or exports[0] is None:
            raise BadManifest("does not export one value")
        return self._value(exports[0])

    def values_under(self, *keys: str) -> Iterator[object]:
        """Yields the value of each property with one of these names, wherever it stands."""
        for node in self._nodes:
            key, value = field(node, "key"), field(node, "value")
            if node.type == "pair" and key and value and (literal_of(key) or text_of(key)) in keys:
                yield self._value(value)

    def _value(self, node: Node) -> object:
        self._steps += 1
        parts, text = operands(node), text_of(node) if node.child_count == 0 else ""
        if self._steps > _MAX_STEPS:
            raise BadManifest("has values that are too large")
        if node.type in WRAPPERS and parts:
            return self._value(parts[0])
        if (string := literal_of(node)) is not None:
            return string
        if text in _WORDS or (node.type == "number" and text.isdecimal() and len(text) < 20):
            return _WORDS[text] if text in _WORDS else int(text)
        if node.type.endswith("identifier") and (bound := self._constants.get(text)):
            return self._value(bound)
        if node.type == "call_expression" and text_of(field(node, "function")) == "String.raw":
            raw = text_of(field(node, "arguments"))
            if raw.startswith("`") and "${" not in raw:
                return raw[1:-1]
        if node.type == "array":
            return [item for part in parts for item in self._items(part)]
        if node.type == "object":
            return {key: value for part in parts for key, value in self._entries(part)}
        is_sum = node.type == "binary_expression" and text_of(field(node, "operator")) == "+"
        if is_sum or node.type == "template_string":
            pieces = list(map(self._piece, parts))
            if all(isinstance(piece, str) and len(piece) < _MAX_TEXT for piece in pieces):
                return "".join(map(str, pieces))
        raise _computed(node)

    def _piece(self, node: Node) -> object:
        if node.type in ("string_fragment", "escape_sequence"):
            return string_value(b"`%b`" % (node.text or b""))
        is_inserted = node.type == "template_substitution"
        return self._value(operands(node)[0] if is_inserted else node)

    def _items(self, node: Node) -> list[object]:
        if node.type != "spread_element":
            return [self._value(node)]
        if isinstance(spread := self._value(operands(node)[0]), list):
            return spread
        raise _computed(node)

    def _entries(self, node: Node) -> list[tuple[str, object]]:
        key, value = field(node, "key"), field(node, "value")
        if node.type == "shorthand_property_identifier":
            return [(text_of(node), self._value(node))]
        if key and value and key.type != "computed_property_name":
            return [(literal_of(key) or text_of(key), self._value(value))]
        spread = self._value(operands(node)[0]) if node.type == "spread_element" else None
        if isinstance(spread, dict):
            return list(spread.items())
        raise _computed(node)


def _is_export(target: Node | None) -> bool:
    return text_of(target).startswith(("module.exports", "exports."))


def _computed(node: Node) -> BadManifest:
    return BadManifest(f"is a program that computes a value on line {line_of(node)}")
