"""Puts one node in the place of another, in any grammar.

The text is spliced in and the file is parsed again. It fits if it became exactly one node and the
tree around it is as it was. If only brackets can make that so, it gets them.
"""

import ast
import re
from collections.abc import Iterator
from itertools import zip_longest

from tree_sitter import Node

from archproof.edit.adapter import NO_NODE, misfit
from archproof.edit.documents import Document
from archproof.edit.source.parsing import Parsed, python_tree
from archproof.languages.syntax import error_nodes

# Runs of statements with no brackets of their own, which would let several pass for one.
_RUNS = ("block", "statements", "statement_list")
_BRACKETED = ("parenthesized_expression", "parenthesized_type", "tuple_expression")  # last: Swift
_STATEMENT = re.compile(r"(_statement|_declaration|_definition|_item|^import|^assignment)$")
_OTHER_KIND = re.compile(r"parameter|clause|block|body|specifier|comment|pair|pattern|(^|_)type$")
# These grammars do not rank operators as their compilers do, so their trees prove nothing here.
_UNRANKED = ("Kotlin", "Swift")
_INSIDE_TEXT = re.compile(r"_(content|fragment|text)$|^regex_pattern$")  # where spaces count
_CHAINED = ("member_expression", "subscript_expression", "call_expression")
_STARTS_STATEMENT = re.compile(rb"\{|(async\s+)?function\b|class\b")
_OPERATION = re.compile(
    r"(binary|additive|multiplicative|comparison|equality|conjunction|disjunction|nil_coalescing"
    r"|range|infix|ternary|prefix|unary|as|is|in|check|try|await)_expression|bitwise_operation"
)


def replaced(document: Document, start: int, end: int, text: str) -> str:
    before = Parsed(document.path, document.text)
    first, last = before.byte_at(start), before.byte_at(end)
    old = _exactly(before, first, last)
    if not old:
        raise document.refusal(NO_NODE, start, end)
    head, tail = document.text[:start], document.text[end:]
    text = text if _INSIDE_TEXT.search(old[-1].type) else text.strip()
    for spelling in _indentations(before, head, text):
        spelling = document.with_own_line_ends(spelling)
        size = len(spelling.encode())
        plain = Parsed(document.path, head + spelling + tail)
        bracketed = Parsed(document.path, f"{head}({spelling}){tail}")
        outer = _fitting(before, old, bracketed, first + size + 2)
        inner = _exactly(bracketed, first + 1, first + size + 1)
        can_bracket = bool(outer and inner) and outer[-1].type in _BRACKETED
        new = _fitting(before, old, plain, first + size)
        if new and not (can_bracket and _needs_brackets(plain, bracketed, old, new)):
            return plain.text
        if can_bracket:
            return bracketed.text
    raise misfit(document, start, end, text, _noun(old))


def _indentations(before: Parsed, head: str, text: str) -> Iterator[str]:
    """In Python, lines that do not fit as they are may be meant relative to the first."""
    yield text
    if before.language == "Python" and "\n" in text and not re.search(r"'''|\"\"\"|\\\r?\n", text):
        line = re.split(r"[\r\n]", head)[-1]
        yield re.sub(r"\n(?=[^\r\n])", "\n" + line.removesuffix(line.lstrip()), text)


def _exactly(parsed: Parsed, start: int, end: int) -> list[Node]:
    """The named nodes that have just this range, the outermost first."""
    nodes: list[Node] = []
    inside = start < end <= len(parsed.bytes)
    node = parsed.root.named_descendant_for_byte_range(start, end) if inside else None
    while node and node.parent and node.byte_range == (start, end):
        nodes.insert(0, node)
        node = node.parent
    return nodes


def _fitting(before: Parsed, old: list[Node], after: Parsed, end: int) -> list[Node]:
    """The new node, if there is exactly one in the old one's place."""
    new = _exactly(after, old[0].start_byte, end)
    if not new or new[0].has_error or new[0].is_extra != (old[0].is_extra and not old[0].is_error):
        return []
    if _is_run(new[-1]) and not _is_run(old[-1]):
        return []
    if old[0].has_error:  # a repair may well change the tree around it
        return new if _count_errors(after) < _count_errors(before) else []
    shapes = zip_longest(_shape(before.root, old[0]), _shape(after.root, new[0]))
    if any(was != now for was, now in shapes):
        return []
    is_broken = after.language == "Python" and isinstance(python_tree(after.text), SyntaxError)
    return [] if is_broken and not isinstance(python_tree(before.text), SyntaxError) else new


def _is_run(node: Node) -> bool:
    return node.type in _RUNS and not (node.text or b"").startswith(b"{")


def _count_errors(parsed: Parsed) -> int:
    return sum(1 for _ in error_nodes(parsed.root))


def _shape(root: Node, hole: Node) -> Iterator[tuple[str, int] | None]:
    """The kinds of all nodes in order, with None for the hole."""
    pending = [root]
    while pending:
        node = pending.pop()
        if node == hole:
            yield None
        else:
            yield node.type, node.child_count
            pending += reversed(node.children)


def _needs_brackets(plain: Parsed, bracketed: Parsed, old: list[Node], new: list[Node]) -> bool:
    """Where the grammar accepts the plain text, but the language reads it otherwise."""
    node, parent = new[-1], new[0].parent
    if plain.language == "Python":
        trees = [python_tree(parsed.text) for parsed in (plain, bracketed)]
        dumps = {_dumped(tree) for tree in trees if isinstance(tree, ast.Module)}
        return len(dumps) > 1
    if parent is None:
        return False
    if plain.language in _UNRANKED:
        is_operand = _OPERATION.fullmatch(parent.type) or parent.type == "navigation_expression"
        return bool(is_operand and _OPERATION.fullmatch(node.type))
    is_script = plain.language == "TypeScript/JavaScript" and _noun(old) == "expression"
    return is_script and _misleads_javascript(new, parent)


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


def _dumped(tree: ast.Module) -> tuple[object, ...]:
    return tuple((type(node), len(list(ast.iter_child_nodes(node)))) for node in ast.walk(tree))


def _operator(node: Node) -> str | None:
    operator = node.child_by_field_name("operator") if node.type == "binary_expression" else None
    return operator.type if operator else None


def _noun(old: list[Node]) -> str:
    kind = old[-1].type
    if _STATEMENT.search(kind):
        return "statement"
    return kind.replace("_", " ") if _OTHER_KIND.search(kind) else "expression"
