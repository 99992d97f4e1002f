"""Whether code that was added could change what the code around it means.

It knows no one grammar, so it goes by the names that they all give their nodes, and errs towards
yes.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from archproof.languages.nodes import field
from archproof.languages.syntax import nodes_at

_FUNCTION = re.compile(r"(?:function|method)_(?:definition|declaration|item)")
_IMPORT = re.compile(r"import(?:_\w+)?|(?:namespace_)?use_declaration")
_DECLARATIONS = (
    *("_definition", "_declaration", "_declarator", "_item", "_spec", "export_specifier"),
    *("using_directive", "const_element"),
    *("method", "class", "module"),  # Ruby's
)
_ASSIGNMENTS = ("short_var_declaration", "for_statement", "for_in_statement", "named_expression")
# Keywords and operators that end a block early, or change a variable without assigning to it.
_EFFECTS = frozenset(
    {"return", "yield", "break", "continue", "raise", "throw"}
    | {"del", "delete", "global", "++", "--", "<<", "wildcard_import"}
    | {"package", "namespace"}  # These give all that follows another name.
)
_MUTATION = re.compile(
    rb"(?i)(?:\.|->)(?:add|append|assign|clear|delete|extend|insert|merge|pop|push|put|remove"
    rb"|reverse|set|shift|sort|splice|unshift|update|write)\w*!?\s*\(|\bsetattr\("
)
_WILDCARD = re.compile(rb"import \*(?! as)|export \* from|::\*")
_TYPE = re.compile(r"(?:abstract_)?class|companion|object|enum|record|struct|interface")
_BASES = re.compile(
    r"argument_list|superclass|(?:super|extends)_interfaces|class_interface_clause"
    r"|class_heritage|base_(?:list|clause)"
    r"|(?:delegation|inheritance)_specifiers?"
)


class OldCode(NamedTuple):
    """The file as it was."""

    root: Node
    source: bytes
    is_settings: bool  # A new name in it then overrides a default that lies elsewhere.
    counts_methods: bool  # A new method of a subclass may override one in another file.


def is_function(node: Node) -> bool:
    return _FUNCTION.fullmatch(node.type) is not None


def is_import(node: Node) -> bool:
    return _IMPORT.fullmatch(node.type) is not None


def has_bases(node: Node) -> bool:
    """Whether it is a class or the like, and extends or implements something."""
    if node.type == "impl_item":
        return field(node, "trait") is not None
    parts = node.children if _TYPE.match(node.type) else ()
    return any(_BASES.fullmatch(part.type) for part in parts)


def may_override(added: Sequence[Node], old: OldCode) -> bool:
    for node in added:
        if _WILDCARD.match(node.text or b""):
            return True
        if is_function(node):
            if old.counts_methods and _is_in_subclass(node):
                return True
        elif _MUTATION.search(node.text or b""):
            return True
        for part in _outside_functions(node):
            if part.type in _EFFECTS or any(_is_taken(name, old) for name in _bound_by(part)):
                return True
    return False


def _outside_functions(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        yield (node := pending.pop())
        if not (is_function(node) or node.type in ("arrow_function", "function_expression")):
            pending += node.children


def _is_in_subclass(method: Node) -> bool:
    holder = method.parent and method.parent.parent
    return holder is not None and has_bases(holder)


def _bound_by(node: Node) -> list[Node]:
    """Returns the names that this one node declares or imports, or whatever it assigns to."""
    if is_import(node):
        module = field(node, "module_name")
        names = [part for part in _outside_functions(node) if "identifier" in part.type]
        names = [name for name in names if not (module and name.end_byte <= module.end_byte)]
        if node.type == "import_statement" and not field(node, "source"):  # Python's binds a root.
            return [name for name in names if not _follows_dot(name)]
        return [name for name in names if not name.child_count and not _precedes_dot(name)]
    target: Node | None
    if "assignment" in node.type or node.type in _ASSIGNMENTS:
        target = field(node, "left") or field(node, "name") or node.named_child(0)
    elif node.type == "as_pattern_target":
        target = node.named_child(0)
    elif node.type.endswith(_DECLARATIONS):
        target = field(node, "alias") or field(node, "name") or field(node, "pattern")
        if not target and node.type in ("variable_declaration", "const_element"):
            first = node.named_child(0)  # Kotlin's and PHP's grammars give the name no field.
            target = first if first and first.type in ("identifier", "name") else None
    else:
        target = None
    if target and target.type == "expression_list":
        return target.named_children
    return [target] if target else []


def _follows_dot(name: Node) -> bool:
    return name.prev_sibling is not None and name.prev_sibling.type == "."


def _precedes_dot(name: Node) -> bool:
    return name.next_sibling is not None and name.next_sibling.type in (".", "::", "\\")


def _is_taken(target: Node, old: OldCode) -> bool:
    """Whether the target is more than a plain name that is new to the file."""
    name = target.text or b""
    if not re.fullmatch(rb"[\w$\x80-\xff]+", name):  # a member, an element or a pattern
        return True
    uses = nodes_at(old.root, old.source, re.compile(re.escape(name) + rb"\b"))
    names = [use for use in uses if use.text == name and not re.search("string|comment", use.type)]
    if _is_imported_module(target):  # `import a.b` leaves `a` and `a.c` as they were.
        return not all(_is_imported_module(n) or _follows_dot(n) or _precedes_dot(n) for n in names)
    # A name that the file does not spell may have come in through a wildcard.
    return bool(names or old.is_settings or _WILDCARD.search(old.source))


def _is_imported_module(name: Node) -> bool:
    """Whether it is a part of a module's name in one of Python's imports."""
    dotted = name.parent
    if dotted is None or dotted.type != "dotted_name" or (statement := dotted.parent) is None:
        return False
    return statement.type == "import_statement" or dotted == field(statement, "module_name")
