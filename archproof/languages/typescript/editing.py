"""Where edits of TypeScript and JavaScript need more than the grammar."""

import re

from tree_sitter import Language, Node

from archproof.languages.editing import EditRules, Parsed
from archproof.languages.typescript.markup import Markup
from archproof.languages.typescript.nodes import dialect_of, grammar_of
from archproof.languages.typescript.reading import MARKUP_SUFFIXES

_CHAINED = ("member_expression", "subscript_expression", "call_expression")
_STARTS_STATEMENT = re.compile(rb"\{|(async\s+)?function\b|class\b")


class TypeScriptEdits(EditRules):
    def grammar_and_code(self, suffix: str, source: bytes) -> tuple[Language, bytes]:
        if suffix not in MARKUP_SUFFIXES:
            return grammar_of(dialect_of(suffix)), source
        # Only the scripts are parsed. Blanks stand for the markup, so that offsets stay true.
        scripts = Markup(source, suffix).scripts
        code = bytearray(re.sub(rb"[^\n]", b" ", source))
        for start, end, _ in scripts:
            code[start:end] = source[start:end]
        typed = next((script.dialect for script in scripts if script.dialect != "js"), None)
        return grammar_of(typed or "js"), bytes(code)

    def needs_brackets(self, plain: Parsed, bracketed: Parsed, new: list[Node], kind: str) -> bool:
        parent = new[0].parent
        return parent is not None and kind == "expression" and _misleads_javascript(new, parent)


def _misleads_javascript(new: list[Node], parent: Node) -> bool:
    node, text = new[-1], new[-1].text or b""
    operators = {_operator(node), _operator(parent)}
    if "??" in operators and operators & {"||", "&&"}:
        return True
    lead = new[0]  # the largest expression that starts with it
    while lead.parent and lead.parent.start_byte == node.start_byte and not _is_statement(lead):
        lead = lead.parent
    is_body = lead.parent is not None and lead.parent.type == "arrow_function"
    if (is_body and text.startswith(b"{")) or (
        _is_statement(lead) and lead != new[0] and _STARTS_STATEMENT.match(text)
    ):
        return True
    if parent.start_byte != node.start_byte:
        return False
    if parent.type in _CHAINED:  # `a?.b` would cut short the rest of the chain as well
        while node.type in _CHAINED:
            if any(child.type in ("optional_chain", "?.") for child in node.children):
                return True
            node = node.children[0]
    return _operator(parent) == "**" and node.type in ("unary_expression", "await_expression")


def _is_statement(node: Node) -> bool:
    return node.type == "expression_statement"


def _operator(node: Node) -> str | None:
    operator = node.child_by_field_name("operator") if node.type == "binary_expression" else None
    return operator.type if operator else None
