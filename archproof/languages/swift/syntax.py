"""Swift's syntax."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from archproof.languages.names.lexing import Lexis, words
from archproof.languages.names.outline import (
    ANY_NUMBER,
    FUNCTION,
    REFERENCED,
    TYPE_PARAMETER,
    VALUE,
    Access,
    Kind,
)
from archproof.languages.names.recovery import Keywords
from archproof.languages.names.walker import Local, Nodes, Walker
from archproof.languages.nodes import child, children_of, has_token, without
from archproof.languages.syntax import line_of

_ANYTHING = VALUE + FUNCTION  # variables and functions hide each other
_FUNCTIONS = ("function_declaration", "protocol_function_declaration", "macro_declaration")
_PROPERTIES = ("property_declaration", "protocol_property_declaration")
_PARAMETERS = words("parameter lambda_parameter computed_setter willset_clause didset_clause")
_EMPTY_TUPLE = re.compile(
    rb"(?:(?<=[(,] )|(?<=\()(?<!<\()|(?<=\bin )|(?<=return ))\(\)(?=\s*[,)}])"
)
_KEYED = words("dictionary_literal ternary_expression")  # a name before a colon is no label here


def _inside(quote: bytes) -> bytes:
    hashes = b"#" * quote.count(b"#")
    end = b'"""' + hashes if quote.endswith(b'"""') else b'"' + hashes + rb"|\n"
    return rb"(?P<hole>\\%b\()|\\%b.|(?P<end>%b)" % (hashes, hashes, end)


class SwiftWalker(Walker):
    grammar = "tree_sitter_swift"
    lexis = Lexis(rb'#*(?:"""|")', _inside, rb"#/.*?/#|`[^`\n]*`", nested_comments=True)
    keywords = Keywords(
        {
            **dict.fromkeys(("class", "struct", "enum", "protocol", "actor", "typealias"), "type"),
            "func": "function",
            "let": "property",
            "var": "property",
        },
        r"(?:@\w+\s+)*(import)\s",
    )
    conditional = True
    reserved = words("enum struct")
    blocks = words(
        "statements lambda_literal catch_block switch_entry computed_setter willset_clause "
        "didset_clause if_statement while_statement"
    )
    whole = words(
        "import_declaration class_declaration protocol_declaration function_declaration "
        "property_declaration typealias_declaration"
    )

    def prepared(self, source: bytes) -> bytes:
        # The grammar rejects the empty tuple as a value.
        return _EMPTY_TUPLE.sub(b"(0)", source)

    def children(self, node: Node) -> Nodes:
        """Labels and the names being declared are spelt like the names being used."""
        bound = ""  # the name in `if let name = value`, which starts after its value
        for position, part in enumerate(node.children):
            if bound and part.type in (",", "{", "else"):
                self.bind(Local(bound, _ANYTHING))
                bound = ""
            if part.type != "simple_identifier":
                yield part if part.is_named else None
            elif (field := node.field_name_for_child(position)) == "bound_identifier":
                bound, following = self.text(part), part.next_sibling
                if not following or following.type not in ("=", "type_annotation"):
                    yield part  # `if let name {` reads it too
            elif node.type in _PARAMETERS and field != "external_name":
                self.bind(Local(self.text(part), _ANYTHING))
            elif field != "name" and not self._is_label(part, node):
                yield part

    def _is_label(self, name: Node, parent: Node) -> bool:
        if parent.type in ("parameter", "value_argument_label"):
            return True
        return self.source[name.end_byte : name.end_byte + 1] == b":" and parent.type not in _KEYED

    def on_import_declaration(self, node: Node) -> None:
        path = [self.text(part) for part in children_of(child(node, "identifier"))]
        modifiers = self.text(child(node, "modifiers"))
        is_scoped = len(path) > 1 and node.children[-2].type != "import"
        if path:
            row = path[0], path[1] if is_scoped else "", line_of(node), modifiers
            self.notes.setdefault("imports", []).append(row)

    # Declarations

    def on_class_declaration(self, node: Node) -> Nodes:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        is_extension, is_alias = has_token(node, "extension"), node.type == "typealias_declaration"
        kind: Kind = "addition" if is_extension else "alias" if is_alias else "type"
        inherited = children_of(node, "inheritance_specifier")
        bases = [child(part, "user_type") for part in ([node] if is_alias else inherited)]
        if is_extension:
            yield name
        # A `where` clause sees the type's members, and those of the type that it extends.
        inner = [child(node, "type_constraints"), body]
        yield from self.type_body(
            node,
            self._type_name(name) if is_extension else self.text(name),
            kind,
            "public" if is_extension else self._access(node),
            bases=map(self._type_name, bases),
            members=[*self._type_parameters(node), *self._members(body)],
            header=without(node, name, *inner),
            body=inner,
        )

    on_protocol_declaration = on_typealias_declaration = on_class_declaration

    def _access(self, node: Node) -> Access:
        said = {self.text(part) for part in children_of(child(node, "modifiers"))}
        if said & {"private", "fileprivate"}:
            return "file"
        # A nested type may take its access from an extension or a protocol.
        is_open = said & {"public", "open", "package"} or self.scopes[self.scope].is_type
        return "public" if is_open else "unit"

    def _members(self, body: Node | None) -> Iterator[Local]:
        for node in children_of(body):
            if node.type == "associatedtype_declaration":
                yield Local(self.text(node.child_by_field_name("name")), TYPE_PARAMETER)
            elif node.type in (*_FUNCTIONS, "enum_entry"):
                names = children_of(node, "simple_identifier")
                yield from (Local(self.text(part), _ANYTHING) for part in names)
            elif node.type in _PROPERTIES:
                yield from (Local(name, _ANYTHING) for name in self._variables(node))

    def _variables(self, node: Node) -> Iterator[str]:
        for pattern in children_of(node, "pattern"):
            yield from map(self.text, children_of(pattern, "simple_identifier"))
            yield from self._variables(pattern)

    def _type_parameters(self, node: Node) -> list[Local]:
        parameters = children_of(child(node, "type_parameters"), "type_parameter")
        names = (
            self.text(parameter).partition(":")[0].split() for parameter in parameters
        )  # `each T: P`
        return [Local(name[-1], TYPE_PARAMETER) for name in names if name]

    def on_function_declaration(self, node: Node) -> Nodes:
        name = child(node, "simple_identifier") if node.type in _FUNCTIONS else None
        if name and self.in_body:
            self.bind(Local(self.text(name), _ANYTHING))
        elif name and not self.scopes[self.scope].is_type:
            parameters = children_of(node, "parameter")
            is_open = any(
                has_token(parameter, "...", "type_pack_expansion") for parameter in parameters
            )
            least = len(parameters) - len(node.children_by_field_name("default_value")) - is_open
            most = ANY_NUMBER if is_open else len(parameters)
            self.declare(
                self.text(name), "function", self._access(node), node, least=least, most=most
            )
        nodes = (part for part in self.children(node) if part != name)
        return self.block(nodes, self._type_parameters(node))

    on_protocol_function_declaration = on_macro_declaration = on_function_declaration
    on_init_declaration = on_subscript_declaration = on_function_declaration

    def on_property_declaration(self, node: Node) -> Nodes:
        yield from (part for part in node.named_children if part.type != "pattern")
        for name in self._variables(node):
            if self.in_body:
                self.bind(Local(name, _ANYTHING))
            elif not self.scopes[self.scope].is_type and name != "_":
                self.declare(name, "property", self._access(node), node)

    on_protocol_property_declaration = on_property_declaration

    # Locals

    def on_for_statement(self, node: Node) -> Nodes:
        collection = node.child_by_field_name("collection")
        yield collection
        yield from self.block(without(node, collection))

    def on_pattern(self, node: Node) -> Nodes:
        for part in node.named_children:
            if part.type != "simple_identifier":
                yield part
            elif not self._follows_dot(part) and not self._is_label(part, node):
                self.bind(Local(self.text(part), _ANYTHING))

    def on_switch_pattern(self, node: Node) -> Nodes:
        if re.search(r"\b(?:let|var)\b", self.text(node)):
            return node.named_children
        return self._constants(node)  # `case (limit, 0):` binds nothing

    def _constants(self, pattern: Node) -> Nodes:
        for node in pattern.named_children:
            if node.type == "pattern":
                yield from self._constants(node)
            elif not self._is_label(node, pattern) or node.end_byte == pattern.end_byte:
                yield node

    # Names

    def on_user_type(self, node: Node) -> Nodes:
        if not self._follows_dot(node):
            self.refer("type", self._type_name(node), node)
        return children_of(node, "type_arguments")

    def _type_name(self, node: Node | None) -> str:
        return ".".join(map(self.text, children_of(node, "type_identifier")))

    def on_type_identifier(self, node: Node) -> None:
        self.refer("type", self.text(node), node)

    def on_call_expression(self, node: Node) -> Nodes:
        callee, *rest = node.named_children
        if callee.type != "simple_identifier":
            return node.named_children
        arguments = child(child(node, "call_suffix"), "value_arguments")
        # A trailing closure may be parsed as a second call, which hides its number.
        has_closure = self.source[node.end_byte : node.end_byte + 2].lstrip()[:1] == b"{"
        count = len(children_of(arguments, "value_argument"))
        count += len(children_of(child(node, "call_suffix"), "lambda_literal"))
        self._use(callee, self.text(callee), REFERENCED if has_closure else count)
        return rest

    def on_simple_identifier(self, node: Node) -> Nodes:
        names = []
        while node.type == "navigation_expression":
            names.append(self.text(node.child_by_field_name("suffix")).lstrip(". "))
            node = node.named_children[0]
        if node.type != "simple_identifier":
            return [node]
        self._use(node, ".".join([self.text(node), *reversed(names)]), REFERENCED)
        return []

    on_navigation_expression = on_simple_identifier

    def _use(self, node: Node, name: str, arguments: int) -> None:
        if not self._follows_dot(node):  # `.red` is a member of an inferred type
            self.refer("call", name.removeprefix("$"), node, arguments)

    def _follows_dot(self, node: Node) -> bool:
        before = self.source[max(node.start_byte - 2, 0) : node.start_byte]
        return before.endswith(b".") and before != b".."
