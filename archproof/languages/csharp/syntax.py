"""C#'s syntax."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from archproof.languages.csharp.lexis import LEXIS, without_file_directives
from archproof.languages.names.lexing import words
from archproof.languages.names.outline import (
    ANY_NUMBER,
    FUNCTION,
    NOT_CALLED,
    PERHAPS,
    ROOT,
    STATIC,
    TWIN,
    TYPE_PARAMETER,
    VALUE,
    Access,
    Kind,
    Role,
    joined,
    last_of,
)
from archproof.languages.names.recovery import Keywords
from archproof.languages.names.walker import Local, Nodes, Walker
from archproof.languages.nodes import child, children_of, has_token, without

_TYPES = words(
    "class_declaration struct_declaration interface_declaration record_declaration "
    "enum_declaration delegate_declaration"
)
_SIMPLE = ("identifier", "generic_name")
_NAMES = (*_SIMPLE, "qualified_name", "alias_qualified_name")
_TYPE_LISTS = words(
    "type_argument_list base_list explicit_interface_specifier primary_constructor_base_type"
)
# The nodes whose `name` is a new variable. In others it is a label, or a member being declared.
_BINDING = words(
    "parameter parameter_list receiver_parameter catch_declaration declaration_expression "
    "declaration_pattern recursive_pattern var_pattern parenthesized_variable_designation "
    "tuple_pattern from_clause join_clause let_clause query_expression"
)
_KEYWORD_TYPES = {"string": "String", "int": "Int32", "long": "Int64", "bool": "Boolean"}
_CONTEXTUAL = words("var dynamic nameof notnull unmanaged value _")
# Calls and types that tie an Entity Framework context to its database.
_SETS_UP = re.compile(
    r"Add\w*DbContext\w*|DbContextOptionsBuilder|Add(Npgsql|SqlServer|Sqlite|Cosmos)"
)
_CHOOSES = re.compile(r"(Use|Add|Enrich)[A-Z]\w*")
_CALLED = re.compile(rb"\.\s*((?:Use|Add)[A-Z]\w*)\s*[(<]")


class CSharpWalker(Walker):
    grammar = "tree_sitter_c_sharp"
    lexis = LEXIS
    keywords = Keywords(
        dict.fromkeys(("class", "struct", "interface", "record", "enum"), "type"),
        r"(?:global\s+)?(namespace|using(?!\s*\(|\s+(?!unsafe\b)[\w.<>?]+\s+\w+\s*=))\s",
        decorated_names=True,
        extension=r"\b(?:public|internal) static [^(){};=]{1,200}? "
        r"(\w+)(?:<[^()]{1,200}>)?\(\s*this\s",
    )
    conditional = True
    reserved = words("class interface namespace struct using")
    blocks = words(
        "block lambda_expression anonymous_method_expression constructor_declaration catch_clause "
        "operator_declaration conversion_operator_declaration indexer_declaration for_statement "
        "using_statement query_expression switch_expression_arm property_declaration"
    )
    whole = _TYPES | {
        "using_directive",
        "namespace_declaration",
        "file_scoped_namespace_declaration",
    }

    def prepared(self, source: bytes) -> bytes:
        return without_file_directives(source)

    def children(self, node: Node) -> Nodes:
        """The grammar spells a type like a variable, so its field says which it is."""
        holds_types = node.type in _TYPE_LISTS
        for position, part in enumerate(node.named_children):
            if part.type not in _NAMES:
                yield part
                continue
            field = node.field_name_for_named_child(position)
            is_tested = field == "right" and node.type in ("is_expression", "as_expression")
            if holds_types or is_tested or field in ("type", "returns"):
                yield from self._name(part, "type")
            elif field != "name":
                yield part
            elif node.type in _BINDING:
                self.bind(Local(self.text(part), type=self._type_in(node)))

    def _rest(self, node: Node, *skipped: Node | None) -> Nodes:
        return (part for part in self.children(node) if part not in skipped)

    # Namespaces

    def on_using_directive(self, node: Node) -> Nodes:
        alias = node.child_by_field_name("name")
        target = [part for part in without(node, alias) if not part.is_extra][-1:]
        name, inner = self._split(target[0]) if target else ("", [])
        modifier = " ".join(word for word in ("global", "static") if has_token(node, word))
        if name or alias:
            self.add_import(name, self.text(alias), node, modifier)
        return inner

    def on_namespace_declaration(self, node: Node) -> Nodes:
        name, outer = node.child_by_field_name("name"), self.scope
        for part in self._split(name)[0].split("."):
            self.enter(joined(self.container, part))
        yield from without(node, name)
        if node.type == "namespace_declaration":
            self.scope = outer

    on_file_scoped_namespace_declaration = on_namespace_declaration

    # Declarations

    def on_global_statement(self, node: Node) -> Nodes:
        if "has_statements" not in self.notes:  # they are the body of an unwritten class
            self.notes["has_statements"] = []
            self.declare("Program", "partial", "unit", node)
        return node.named_children

    def on_class_declaration(self, node: Node) -> Nodes:
        body, modifiers = node.child_by_field_name("body"), self._modifiers(node)
        generic = self._type_parameters(node)
        name = self.text(node.child_by_field_name("name")) + (f"`{len(generic)}" if generic else "")
        kind: Kind = "interface" if node.type == "interface_declaration" else "type"
        listed = children_of(child(node, "base_list"))
        members = [*generic, *self._members(body)]
        for parameter in children_of(child(node, "parameter_list"), "parameter"):
            members.append(self._member(parameter, node.type != "record_declaration"))
        if "static" in modifiers and not self.scopes[self.scope].is_type:
            self._declare_extensions(body, self._access(modifiers))
        # Attributes and parameters see the type's members; only its bases do not.
        return self.type_body(
            node,
            name,
            "partial" if "partial" in modifiers else kind,
            self._access(modifiers),
            bases=[
                self._split(child(part, *_NAMES) if part.type in _TYPE_LISTS else part)[0]
                for part in listed
            ],
            members=members,
            header=[child(node, "base_list")],
            body=self._rest(node, child(node, "base_list")),
        )

    on_struct_declaration = on_interface_declaration = on_class_declaration
    on_record_declaration = on_enum_declaration = on_delegate_declaration = on_class_declaration

    def _modifiers(self, node: Node) -> set[str]:
        return {self.text(part) for part in children_of(node, "modifier")}

    def _access(self, modifiers: set[str]) -> Access:
        if "file" in modifiers:
            return "file"
        if "private" in modifiers and "protected" not in modifiers:
            return "private"
        # Another part may say `public`, and what is nested in an interface is public unmarked.
        is_unsaid = "partial" in modifiers or self.scopes[self.scope].is_type
        is_open = modifiers & {"public", "protected"} or (is_unsaid and "internal" not in modifiers)
        return "public" if is_open else "unit"

    def _type_parameters(self, node: Node) -> list[Local]:
        parameters = children_of(child(node, "type_parameter_list"), "type_parameter")
        names = (self.text(parameter.child_by_field_name("name")) for parameter in parameters)
        return [Local(name, TYPE_PARAMETER, private=True) for name in names]

    def _members(self, body: Node | None) -> Iterator[Local]:
        in_interface = body and body.parent and body.parent.type == "interface_declaration"
        for node in children_of(body):
            modifiers = self._modifiers(node)
            private = not in_interface and not modifiers & {"public", "protected", "internal"}
            flags = STATIC if modifiers & {"static", "const"} else ""
            if node.type == "enum_member_declaration":
                yield self._member(node, False, STATIC)
            elif node.type in ("property_declaration", "event_declaration"):
                yield self._member(node, private, flags)
            elif node.type == "method_declaration":
                least, most = self._arity(node)
                member = self._member(node, private, flags + FUNCTION)
                yield member._replace(least=least, most=most)
            elif variables := child(node, "variable_declaration"):
                for part in children_of(variables, "variable_declarator"):
                    yield self._member(part, private, flags, self._type_in(variables))

    def _member(self, node: Node, private: bool, flags: str = "", written: str = "") -> Local:
        name, written = self.text(node.child_by_field_name("name")), written or self._type_in(node)
        return Local(
            name, VALUE + flags + TWIN * (last_of(written) == name), written, private=private
        )

    def _arity(self, method: Node) -> tuple[int, int]:
        holder = method.child_by_field_name("parameters")
        parameters = children_of(holder, "parameter")
        least = sum(not has_token(parameter, "=") for parameter in parameters)
        return least, ANY_NUMBER if has_token(holder, "params") else len(parameters)

    def _declare_extensions(self, body: Node | None, access: Access) -> None:
        """An extension belongs to its class's namespace: that is where calls look for it."""
        for node in children_of(body, "method_declaration"):
            first = child(node.child_by_field_name("parameters"), "parameter")
            if first and "this" in self._modifiers(first):
                self._declare_extension(node, node, first, access)
        for block in children_of(body, "extension_declaration"):
            members = child(block, "extension_body")
            for node in children_of(members, "method_declaration", "property_declaration"):
                self._declare_extension(node, block, child(block, "receiver_parameter"), access)

    def _declare_extension(
        self, node: Node, holder: Node, this: Node | None, access: Access
    ) -> None:
        modifiers = self._modifiers(node)
        if not modifiers & {"public", "internal"}:
            return
        receiver = self._type_in(this)
        is_generic = any(parameter.name == receiver for parameter in self._type_parameters(holder))
        least, most = (count - (holder is node) for count in self._arity(node))
        self.declare(
            self.text(node.child_by_field_name("name")),
            "function" if node.type == "method_declaration" else "property",
            "unit" if access == "public" and "internal" in modifiers else access,
            node,
            receiver="" if is_generic else receiver,
            least=least,
            most=most,
        )

    def on_method_declaration(self, node: Node) -> Nodes:
        return self.block(self.children(node), self._type_parameters(node))

    on_extension_declaration = on_method_declaration

    def on_local_function_statement(self, node: Node) -> Nodes:
        self.bind(Local(self.text(node.child_by_field_name("name"))))
        return self.on_method_declaration(node)

    # Locals

    def on_variable_declaration(self, node: Node) -> Nodes:
        for part in children_of(node, "variable_declarator"):
            written = self._type_in(node) or self._type_in(
                child(part, "object_creation_expression")
            )
            self.bind(Local(self.text(part.child_by_field_name("name")), type=written))
        return self.children(node)

    def on_implicit_parameter(self, node: Node) -> None:
        self.bind(Local(self.text(node)))

    def on_foreach_statement(self, node: Node) -> Nodes:
        variable = Local(self.text(node.child_by_field_name("left")), type=self._type_in(node))
        return self.block(self.children(node), [variable])

    def _type_in(self, node: Node | None) -> str:
        """Returns the name of a node's `type`."""
        written = node.child_by_field_name("type") if node else None
        while written and written.type in ("nullable_type", "ref_type", "scoped_type"):
            written = written.child_by_field_name("type")
        if written and written.type == "predefined_type":
            return _KEYWORD_TYPES.get(self.text(written), self.text(written).capitalize())
        name = self._split(written)[0]
        return "" if name in _CONTEXTUAL else name

    # Names

    def on_identifier(self, node: Node) -> Nodes:
        name, inner = self._split(node)
        if name not in _CONTEXTUAL:
            self.refer("value", name.partition("`")[0], node)
        return inner

    on_generic_name = on_identifier

    def on_qualified_name(self, node: Node) -> Nodes:
        return self._name(node, "type")

    on_alias_qualified_name = on_qualified_name

    def on_attribute(self, node: Node) -> Nodes:
        name = node.child_by_field_name("name")
        yield from self._name(name, "attribute")
        yield from without(node, name)

    def on_constant_pattern(self, node: Node) -> Nodes:
        for part in node.named_children:
            if part.type == "invocation_expression":  # how the grammar reads `is Point(0, 0)`
                yield from self._name(part.child_by_field_name("function"), "name")
            yield from self._name(part, "name") if part.type in _NAMES else [part]

    def on_subpattern(self, node: Node) -> Nodes:
        return node.named_children[-1:]  # what comes before the colon is a property

    on_with_initializer = on_subpattern

    def on_initializer_expression(self, node: Node) -> Nodes:
        for part in node.named_children:
            is_member = (
                part.type == "assignment_expression" and part.children[0].type == "identifier"
            )
            yield part.child_by_field_name("right") if is_member else part

    def on_invocation_expression(self, node: Node) -> Nodes:
        callee, holder = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        arguments = children_of(holder, "argument")
        if callee and callee.type in ("member_access_expression", "member_binding_expression"):
            yield from self._members_of(callee, len(arguments))
        elif callee and callee.type == "identifier" and self.text(callee) == "nameof":
            for argument in arguments:  # it takes even an instance member through its type
                yield from self._name(argument.named_children[-1], "any")
            return
        else:
            yield callee
        yield holder

    def on_member_access_expression(self, node: Node) -> Nodes:
        return self._members_of(node, NOT_CALLED)

    on_member_binding_expression = on_member_access_expression

    def _members_of(self, node: Node, arguments: int) -> Nodes:
        written = node.child_by_field_name("name")
        if written:
            member = self._split(written)[0].partition("`")[0]
            receiver = self._type_of_value(node.child_by_field_name("expression"))
            self.refer("member", member, written, arguments, receiver)
            if arguments >= 0 and _CHOOSES.fullmatch(member):
                self.notes.setdefault("calls", []).append((self.scope, member))
        if node.type == "member_binding_expression":
            return self._split(written)[1]
        return self._name(node, "name")

    def _type_of_value(self, node: Node | None) -> str:
        if node is None:
            return ""
        if node.type == "identifier":
            known = self.type_of(self.text(node))
            return PERHAPS + self.text(node) if known is None else known
        if node.type == "this":
            return ROOT + self.container
        if node.type in ("string_literal", "interpolated_string_expression"):
            return "String"
        if node.type == "predefined_type":
            return _KEYWORD_TYPES.get(self.text(node), self.text(node).capitalize())
        return self._type_in(node) if node.type == "object_creation_expression" else ""

    def on_type_argument_list(self, node: Node) -> Nodes:
        start = max(node.start_byte - 40, 0)
        before = re.split(r"\W", self.source[start : node.start_byte].decode(errors="replace"))[-1]
        if _SETS_UP.fullmatch(before):
            statement = node
            while statement.parent and not statement.type.endswith(("_statement", "_declaration")):
                statement = statement.parent
            code = self.code.text[statement.start_byte : statement.end_byte]
            calls = [name.decode() for name in _CALLED.findall(code)]
            for part in node.named_children:
                self.notes.setdefault("contexts", []).append(
                    (self.scope, self._split(part)[0], calls)
                )
        return self.children(node)

    def _name(self, node: Node | None, role: Role) -> Nodes:
        name, inner = self._split(node)
        if node and name not in _CONTEXTUAL:
            self.refer(role, name, node)
        return inner

    def _split(self, node: Node | None) -> tuple[str, list[Node]]:
        """Returns the dotted name that a node spells, if any, and the other nodes in it."""
        parts: list[Node | None] = []
        while node and node.type in ("qualified_name", "member_access_expression"):
            parts.append(node.child_by_field_name("name"))
            node = node.child_by_field_name("qualifier") or node.child_by_field_name("expression")
        prefix = ""
        if node and node.type == "alias_qualified_name":
            alias = self.text(node.child_by_field_name("alias"))
            is_namespace = alias != "global" and alias in self._aliases()  # else it is an assembly
            prefix = f"{alias}." if is_namespace else ROOT
            node = node.child_by_field_name("name")
        is_name = node is not None and node.type in _SIMPLE
        names, inner = [], [node] if node and not is_name else []
        for part in reversed([*parts, node] if is_name else parts):
            if arguments := child(part, "type_argument_list"):
                count = 1 + sum(token.type == "," for token in arguments.children)
                names.append(f"{self.text(child(part, 'identifier'))}`{count}")
                inner.append(arguments)
            else:
                names.append(self.text(part))
        return prefix + ".".join(names) if is_name else "", inner

    def _aliases(self) -> set[str]:
        return {imported.alias for scope in self.scopes for imported in scope.imports}
