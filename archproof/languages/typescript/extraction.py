"""Imports from a syntax tree. Only the nodes at a few words are visited."""

import re
from collections.abc import Iterator, Set

from tree_sitter import Node

from archproof.languages.nodes import has_token
from archproof.languages.syntax import line_of, nodes_at, text_of
from archproof.languages.typescript.comments import jsdoc_imports
from archproof.languages.typescript.nodes import (
    arguments_of,
    holder,
    literal_of,
    operands,
    outermost,
)
from archproof.languages.typescript.references import (
    IDENTIFIER,
    Form,
    Reference,
    is_import_type,
)

# One pattern for each word, since `re` finds a plain prefix ten times faster than a choice.
IMPORT = re.compile(rb"import\b")
FROM = re.compile(rb"from(?=\s*[\"'/])")
DECLARE = re.compile(rb"declare(?=\s+module\s*[\"'])")
DEFINE = re.compile(rb"define(?=\s*\(\s*[\[\"'/])")
CREATE_REQUIRE = re.compile(rb"createRequire\b")

_RENAMED_FACTORY = re.compile(rb"createRequire(?:\s+as\s+|\s*:\s*)(%b)" % IDENTIFIER)
_BARE_REQUIRE = re.compile(rb"require(?=[ \t]*(?:[;,\n]|as\b|:|$))")
_ASSIGNED = re.compile(
    rb"(?<![\w$])(%b)\s*(?::[\w$. ]+)?(?:\?\?|\|\|)?=(?![=>])[^;\n]*$" % IDENTIFIER
)
_LOADER_OWNERS = frozenset({"module", "globalThis", "global", "window", "import.meta"})
_WILDCARDS = frozenset({"glob", "globEager", "webpackContext"})
_TYPE_PARENTS = frozenset(
    {
        "type_annotation",
        "type_alias_declaration",
        "type_arguments",
        "union_type",
        "intersection_type",
    }
)
_AMD_BUILTINS = ("require", "exports", "module")


def loader_names(source: bytes) -> set[bytes]:
    """Returns `require`, and the variables that hold it or the result of `createRequire`."""
    names = {b"require"}
    values = list(_BARE_REQUIRE.finditer(source))
    if CREATE_REQUIRE.search(source):
        factories = b"|".join(map(re.escape, [b"createRequire", *_RENAMED_FACTORY.findall(source)]))
        # Not where more follows: `createRequire(url)("x")` is a module, and no loader.
        values += re.finditer(rb"(?:%b)\s*\((?:[^()]|\([^()]*\))*+\)(?![(.])" % factories, source)
    for value in values:
        before = source[max(value.start() - 160, 0) : value.start()]
        is_value = re.search(rb"(?:[=:?|(]\s*|\.)$" if b"(" in value[0] else rb"[=:?|]\s*$", before)
        if is_value and (assigned := _ASSIGNED.search(before.rstrip().rpartition(b",")[2])):
            names.add(assigned[1])
    if b"__non_webpack_require__" in source:
        names.add(b"__non_webpack_require__")
    return names


def extract(root: Node, source: bytes, loaders: Set[bytes], typed: bool) -> Iterator[Reference]:
    documented = None
    for node in nodes_at(root, source, IMPORT):
        if node.type == "import":
            yield from _at_import(node, source, typed)
        elif node.type == "comment" and not typed and node != documented:
            documented = node
            yield from jsdoc_imports(node)
    for node in nodes_at(root, source, FROM):
        if (
            node.type == "from"
            and (statement := node.parent)
            and statement.type == "export_statement"
        ):
            yield from _statement(statement)
    for node in nodes_at(root, source, DECLARE):
        module = node.next_named_sibling if node.type == "declare" else None
        if module and (name := module.child_by_field_name("name")):
            yield _named(node, name, "augmentation", "declare module", type_only=True)
    for name_in_source in loaders:
        for node in nodes_at(root, source, re.compile(re.escape(name_in_source) + rb"(?![\w$])")):
            if node.type in ("identifier", "property_identifier") and node.text == name_in_source:
                yield from _at_loader(node)
    for node in nodes_at(root, source, CREATE_REQUIRE):
        factory = holder(node, "member_expression", "property") or node
        if loader := holder(factory, "call_expression", "function"):
            yield from _required(loader)
    for node in nodes_at(root, source, DEFINE):
        if node.text == b"define" and (call := holder(node, "call_expression", "function")):
            yield from _amd_list(arguments_of(call)[:-1][-1:])


def _named(
    at: Node, name: Node, form: Form, construct: str, *, type_only: bool = False
) -> Reference:
    specifier = literal_of(name)
    if specifier is None:
        return Reference(name.start_byte, line_of(at), construct, "computed")
    return Reference(name.start_byte, line_of(at), specifier, form, type_only)


def _wildcard(member: Node) -> Reference:
    return Reference(member.end_byte, line_of(member), "".join(text_of(member).split()), "computed")


def _at_import(keyword: Node, source: bytes, typed: bool) -> Iterator[Reference]:
    parent = keyword.parent
    if parent is not None and parent.type == "import":
        keyword, parent = parent, parent.parent
    if parent is None:
        return
    if parent.type == "import_statement":
        yield from _statement(parent)
    elif parent.type == "meta_property":
        yield from _at_import_meta(parent)
    elif parent.type == "member_expression":  # import.defer() and import.source()
        if call := holder(parent, "call_expression", "function"):
            yield from (
                _named(call, name, "dynamic", "import()") for name in arguments_of(call)[:1]
            )
    elif parent.type == "call_expression" and (arguments := arguments_of(parent)):
        is_type = typed and (
            is_import_type(source, parent.start_byte, parent.end_byte)
            or (parent.parent is not None and parent.parent.type in _TYPE_PARENTS)
        )
        yield _named(
            keyword, arguments[0], "static" if is_type else "dynamic", "import()", type_only=is_type
        )


def _statement(statement: Node) -> Iterator[Reference]:
    if statement.has_error:  # Its tokens are a better guide.
        return
    clause = operands(statement)[0]
    type_only = has_token(statement, "type") or has_token(statement, "typeof") or _all_types(clause)
    is_require = clause.type == "import_require_clause"
    if name := (clause if is_require else statement).child_by_field_name("source"):
        yield _named(
            statement, name, "require" if is_require else "static", "import", type_only=type_only
        )


def _all_types(clause: Node) -> bool:
    if clause.type == "import_clause" and len(parts := operands(clause)) == 1:
        clause = parts[0]
    if clause.type not in ("named_imports", "export_clause"):
        return False
    specifiers = operands(clause)
    return bool(specifiers) and all(has_token(specifier, "type") for specifier in specifiers)


def _at_import_meta(meta: Node) -> Iterator[Reference]:
    member = holder(meta, "member_expression", "object")
    if member is None:
        return
    name = text_of(member.child_by_field_name("property"))
    if name in _WILDCARDS:
        yield _wildcard(member)
    elif name == "url":
        url = _construction_around(member, "URL")
        if url and (worker := _construction_around(url, "Worker")):
            yield _named(worker, arguments_of(url)[0], "path", "new Worker()")


def _construction_around(argument: Node, class_ending: str) -> Node | None:
    argument = holder(argument, "member_expression", "object") or argument  # new URL(…).href
    new = argument.parent and holder(argument.parent, "new_expression", "arguments")
    return (
        new
        if new and text_of(new.child_by_field_name("constructor")).endswith(class_ending)
        else None
    )


def _at_loader(name: Node) -> Iterator[Reference]:
    if name.type == "property_identifier":
        member = holder(name, "member_expression", "property")
        owner = text_of(member.child_by_field_name("object")) if member else ""
        if member and owner in _LOADER_OWNERS:
            yield from _required(member)
        elif member and owner in ("require.main", "module.parent"):
            yield _wildcard(member)
    elif member := holder(name, "member_expression", "object"):
        if text_of(member.child_by_field_name("property")) in ("context", "call", "apply"):
            yield _wildcard(member)
    elif (around := outermost(name).parent) and around.type == "arguments":
        if len(operands(around)) == 1:  # names.map(require)
            yield Reference(name.start_byte, line_of(name), "require, passed on", "computed")
    else:
        yield from _required(name)


def _required(loader: Node) -> Iterator[Reference]:
    call = holder(loader, "call_expression", "function")
    call = call or holder(loader, "new_expression", "constructor")
    if call is None or not (arguments := arguments_of(call)):
        return
    if arguments[0].type == "array":
        yield from _amd_list(arguments[:1])
    else:
        yield _named(loader, arguments[0], "require", "require()")


def _amd_list(lists: list[Node]) -> Iterator[Reference]:
    for names in lists:
        for name in operands(names) if names.type == "array" else ():
            if literal_of(name) not in _AMD_BUILTINS:
                yield _named(name, name, "require", "An AMD dependency list")
