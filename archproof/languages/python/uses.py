"""Where a Python file uses what it imported. It is asked only for a driver, or for a rule."""

import re

from tree_sitter import Node

from archproof.languages.python.parsing import arguments_of, literal_of
from archproof.languages.python.statements import Binding, FileImports
from archproof.languages.syntax import line_of, nodes_at, text_of

UseRow = tuple[str, str, int, tuple[str, ...]]  # the fields of technologies.Use
_TYPE_TESTS = ("isinstance", "issubclass", "cast", "typing.cast", "TypeVar")
_CALLED = re.compile(rb"(?<![\w.])\w+(?=\()")
_WORD = re.compile(rb"(?<![\w.])\w+")
_INSIDE_A_TYPE = ("subscript", "generic_type", "type_parameter", "binary_operator", "tuple", "list")


def read_names(suffix: str, content: bytes) -> list[UseRow]:
    return read_uses(suffix, content, with_types=True)


def read_uses(suffix: str, content: bytes, with_types: bool = False) -> list[UseRow]:
    file = FileImports(content)
    bindings = dict(file.bindings)
    words = nodes_at(file.root, file.source, _WORD if with_types else _CALLED)
    for name in {text_of(node) for node in words} if file.starred else ():
        if name.isidentifier() and not _is_defined(name, file.source):
            bindings.setdefault(name, [Binding(module, name) for module in file.starred])
    # `import a.b` binds only `a`, while facts carry the module as it was written.
    modules = {imported.module for imported in file.imports if not imported.level}
    rows: dict[UseRow, None] = {}
    for name, node in file.references(list(bindings)) if bindings else ():
        local, *attributes = name.split(".")
        if not with_types and _names_a_type(node):
            continue
        for binding in bindings.get(local, ()):
            full = ".".join(filter(None, [*binding, *attributes]))
            top = full.partition(".")[0]
            written = sorted(module for module in modules if module.partition(".")[0] == top)
            for module in [module for module in written if f"{full}.".startswith(f"{module}.")]:
                rows[module, full[len(module) + 1 :], line_of(node), _literals(file, node)] = None
            if not binding.name and top not in modules:
                rows[top, full[len(top) + 1 :], line_of(node), _literals(file, node)] = None
    return list(rows)


def _is_defined(name: str, source: bytes) -> bool:
    """Whether the file has its own definition, which hides that of a star import."""
    definition = rb"(?m)^(?:(?:async )?def|class) %b\b|^[ \t]*%b ?=[^=]" % ((name.encode(),) * 2)
    return re.search(definition, source) is not None


def _names_a_type(node: Node) -> bool:
    parent = node.parent
    while parent and parent.type in _INSIDE_A_TYPE:
        parent = parent.parent
    if parent and parent.type == "argument_list" and parent.parent:
        return text_of(parent.parent.child_by_field_name("function")) in _TYPE_TESTS
    return parent is not None and parent.type == "type"


def _literals(file: FileImports, node: Node) -> tuple[str, ...]:
    call = node.parent
    if call is None or call.type != "call":
        return ()
    values = (_constant(file, argument) for argument in arguments_of(call).values())
    # Only the scheme is kept: the rest of a URL may hold a password.
    return tuple(value.partition("//")[0][:40] for value in values if value)


def _constant(file: FileImports, node: Node) -> str | None:
    """Returns a literal, or the start of one, given here or through one module-level name."""
    if node.type == "identifier":
        assigned = [
            assignment.child_by_field_name("right")
            for statement in file.root.named_children
            if statement.type == "expression_statement"
            for assignment in statement.named_children
            if text_of(assignment.child_by_field_name("left")) == text_of(node)
        ]
        return literal_of(assigned[0], allow_prefix=True) if len(assigned) == 1 else None
    return literal_of(node, allow_prefix=True)
