"""Lowers Python to the IR."""

import re
from collections.abc import Iterator
from typing import ClassVar

from tree_sitter import Node

from archproof.languages import ir
from archproof.languages.ir import Plain
from archproof.languages.lowering import (
    NULL,
    UNKNOWN_TEST,
    Lowering,
    combined,
    effects,
    if_chain,
    implied,
    joined,
    name_of,
    repeatable,
    unescaped,
    with_trait,
)
from archproof.languages.nodes import child, children_of, descendants, field, has_token
from archproof.languages.syntax import text_of

_WRAPPING_TYPES = ("Optional", "Annotated", "Final", "ClassVar", "Union")
_PATTERN_LISTS = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list")
_CATCHING = re.compile(r"\b(?:suppress|raises|assertRaises\w*)\(")  # context managers


class _Python(Lowering):
    INNER = "parenthesized_expression await else_clause decorator"
    BLOCKS = "block"
    IGNORED = "future_import_statement global_statement nonlocal_statement"
    NUMBERS = "integer float"
    LISTS = "list tuple set expression_list pattern_list tuple_pattern list_pattern"
    CONSTANTS: ClassVar = {"true": True, "false": False, "none": NULL}
    MEMBERS: ClassVar = {"attribute": ("object", "attribute")}
    INDEXES: ClassVar = {"subscript": ("value", "subscript")}

    on_binary_operator = on_boolean_operator = Lowering.on_binary_expression
    on_not_operator = on_unary_operator = Lowering.on_unary_expression
    on_raise_statement = Lowering.on_throw_statement

    def on_expression_statement(self, node: Node) -> Plain:
        if node.child_count > 1:
            return self.anything(self.lower_all(children_of(node)))
        string = child(node, "string")
        return None if string and not child(string, "interpolation") else self.inner(node)

    def on_with_statement(self, node: Node) -> Plain:
        if _CATCHING.search(text_of(child(node, "with_clause"))):
            return self.interruptible(node)
        return self.anything(self.lower_all(children_of(node)))

    def on_yield(self, node: Node) -> Plain:
        return ("if", None, ("return", self.inner(node)), None)

    def on_string(self, node: Node) -> Plain:
        prefix, parts = text_of(node.children[0]).lower(), []
        for part in children_of(node):
            if part.type == "interpolation":
                parts.append(self.at(part, "expression"))
            elif part.type == "string_content":
                text = text_of(part) if "r" in prefix else unescaped(text_of(part))
                parts.append(text.replace("{{", "{").replace("}}", "}") if "f" in prefix else text)
        return joined(parts)

    def on_concatenated_string(self, node: Node) -> Plain:
        return joined(list(self.lower_all(children_of(node))))

    def on_comparison_operator(self, node: Node) -> Plain:
        operators = (operator.type for operator in node.children_by_field_name("operators"))
        left, *others = self.lower_all(children_of(node)) or [None]
        tests = []
        for operator, right in zip(operators, others, strict=False):
            tests.append(self.operation(operator, left, right))
            left = implied(right)  # in `a < f() < b`, the call runs only once
        return combined("and", tests)

    def on_conditional_expression(self, node: Node) -> Plain:
        then, test, otherwise, *_ = (*self.lower_all(children_of(node)), None, None)
        return ("if", test, then, otherwise)

    def on_call(self, node: Node) -> Plain:
        callee, arguments = field(node, "function"), field(node, "arguments")
        is_list = arguments is None or arguments.type == "argument_list"
        given = (
            map(self._argument, children_of(arguments))
            if is_list
            else [("", self.lower(arguments))]
        )
        return self.call(node, self.lower(callee), given, field(callee, "attribute"))

    def _argument(self, node: Node) -> tuple[str, Plain]:
        if node.type == "keyword_argument":
            return name_of(node), self.at(node, "value")
        return (
            ("**", self.inner(node)) if node.type == "dictionary_splat" else ("", self.lower(node))
        )

    def on_list_splat(self, node: Node) -> Plain:
        return ("spread", self.inner(node))

    def on_dictionary(self, node: Node) -> Plain:
        entries = (
            (self.at(part, "key"), self.at(part, "value"))
            if part.type == "pair"
            else (None, self.inner(part))
            for part in children_of(node)
        )
        return ("map", tuple(entries))

    def on_list_comprehension(self, node: Node) -> Plain:
        body = self.at(node, "body")
        if tests := effects(map(self.inner, children_of(node, "if_clause"))):
            body = ("block", (*tests, body))
        for clause in reversed(children_of(node, "for_in_clause")):
            body = ("for", self._pattern(field(clause, "left")), self.at(clause, "right"), body)
        return body

    on_generator_expression = on_set_comprehension = on_list_comprehension

    def on_assignment(self, node: Node) -> Plain:
        left, value = field(node, "left"), self.at(node, "right")
        declared = self.at(node, "type")
        if not _sets_a_member(left):
            return ("let", self._pattern(left), value, declared)
        value = ("as", value, declared) if declared else value
        if field(node, "right") is None:  # `self.total: int` only gives a type
            return ("set", self.lower(left), value)
        return self.assignment(node, self.lower(left), "=", value)

    on_augmented_assignment = Lowering.on_assignment_expression

    def on_named_expression(self, node: Node) -> Plain:
        return ("let", name_of(node), self.at(node, "value"), None)

    def _pattern(self, node: Node | None) -> Plain:
        if node is not None and node.type in _PATTERN_LISTS:
            return ("items", tuple(map(self._pattern, children_of(node))))
        return text_of(node).lstrip("*")

    def on_type(self, node: Node) -> Plain:
        return self._type(child(node))

    def base_type(self, node: Node) -> Plain:
        return self._type(node)

    def _type(self, node: Node | None) -> Plain:
        if node is None or not (inside := children_of(node)):
            return self.lower(node)
        if node.type == "string":
            return ir.path_of(text_of(node).strip("\"'").partition(" ")[0].split("."))
        if node.type in ("binary_operator", "union_type", "type", "type_parameter"):
            return self._type(inside[0])
        if node.type in ("generic_type", "subscript"):
            is_wrapped = len(inside) > 1 and text_of(inside[0]).endswith(_WRAPPING_TYPES)
            return self._type(inside[1] if is_wrapped else inside[0])
        return self.lower(node)

    def on_if_statement(self, node: Node) -> Plain:
        clauses = [node, *children_of(node, "elif_clause")]
        arms = [(self.at(arm, "condition"), self.at(arm, "consequence")) for arm in clauses]
        return if_chain(arms, self.lower(child(node, "else_clause")))

    def on_match_statement(self, node: Node) -> Plain:
        subjects = self.lower_all(node.children_by_field_name("subject"))
        subject = subjects[0] if len(subjects) == 1 else self.anything(subjects)
        clauses = children_of(field(node, "body"), "case_clause")
        return ("switch", subject, tuple(self._case(repeatable(subject), c) for c in clauses))

    def _case(self, subject: Plain, clause: Node) -> Plain:
        patterns = children_of(clause, "case_pattern")
        test = self._matches(subject, patterns[0]) if len(patterns) == 1 else UNKNOWN_TEST
        if guard := field(clause, "guard"):
            test = combined("and", [test, self.first(guard)])
        captures = [("let", name, None, None) for part in patterns for name in _captured(part)]
        body = ("block", (*captures, self.at(clause, "consequence")))
        return ("case", (), None if test is True else test, body)

    def _matches(self, subject: Plain, pattern: Node) -> Plain:
        text = text_of(pattern)
        if has_token(pattern, "-"):
            return UNKNOWN_TEST
        if text.isidentifier() and text not in ("True", "False", "None"):
            return True  # `_`, or a name that captures anything
        if pattern.type in ("case_pattern", "union_pattern"):
            return combined("or", [self._matches(subject, part) for part in children_of(pattern)])
        is_name = pattern.type == "dotted_name"
        value = ir.path_of(text.split(".")) if is_name else self.lower(pattern)
        return ("op", "matches", subject, value)

    def on_for_statement(self, node: Node) -> Plain:
        pattern = self._pattern(field(node, "left"))
        return self._with_else(
            node, ("for", pattern, self.at(node, "right"), self.at(node, "body"))
        )

    def on_while_statement(self, node: Node) -> Plain:
        return self._with_else(node, super().on_while_statement(node))

    def _with_else(self, node: Node, loop: Plain) -> Plain:
        otherwise = self.at(node, "alternative")
        return ("any", (loop, ("if", None, otherwise, None))) if otherwise else loop

    def on_as_pattern(self, node: Node) -> Plain:
        alias, value = field(node, "alias"), self.first(node)
        if node.parent and node.parent.type.startswith("except"):
            value = self.anything([value])  # it is the class of what is caught
        return ("let", self._pattern(child(alias) or alias), value, None)

    def on_import_statement(self, node: Node) -> Plain:
        imports = []
        for part in children_of(node):
            module = name_of(part) or text_of(part)
            if part.type == "aliased_import":
                imports.append(("let", name_of(part, "alias"), ("import", module, ""), None))
            else:
                top = module.partition(".")[0]
                imports.append(("let", top, ("import", top, ""), None))
        return self.anything(imports)

    def on_import_from_statement(self, node: Node) -> Plain:
        module = name_of(node, "module_name")
        if child(node, "wildcard_import"):
            return ("use", module)
        names = (
            (name_of(part) or text_of(part), name_of(part, "alias"))
            for part in node.children_by_field_name("name")
        )
        return self.anything(
            ("let", alias or name, ("import", module, name), None) for name, alias in names
        )

    def on_lambda(self, node: Node) -> Plain:
        parameters = map(self._parameter, children_of(field(node, "parameters")))
        return self.function(node, "", parameters, ("return", self.at(node, "body")))

    def _parameter(self, node: Node) -> ir.Parameter:
        written = field(node, "name") or (
            node.children[0] if node.type == "typed_parameter" else node
        )
        name = text_of(written)
        kind = "keywords" if name.startswith("**") else "rest" if name.startswith("*") else ""
        declared, default = field(node, "type"), self.at(node, "value")
        return self.parameter(node, name.lstrip("*"), declared, default, kind=kind)

    def on_decorated_definition(self, node: Node) -> Plain:
        definition = field(node, "definition")
        if definition is None:
            return None
        is_class = definition.type == "class_definition"
        lower_it = self.on_class_definition if is_class else self.on_function_definition
        return lower_it(definition, self.lower_all(children_of(node, "decorator")))

    def on_function_definition(self, node: Node, decorators: tuple[Plain, ...] = ()) -> Plain:
        written = children_of(field(node, "parameters"))
        parameters = [self._parameter(e) for e in written if not e.type.endswith("_separator")]
        if parameters and parameters[0].pattern in ("self", "cls"):
            parameters[0] = parameters[0]._replace(kind="self")
        names, name = set(map(ir.last_name, decorators)), name_of(node)
        if "overload" in names:
            return None
        traits = ("getter",) * bool(names & {"property", "cached_property"})
        traits += ("constructor",) * (name == "__init__")
        traits += (ir.ASIDE,) * bool(names & {"setter", "deleter"})
        body, returns = self.at(node, "body"), field(node, "return_type")
        return self.function(
            node, name, parameters, body, annotations=decorators, returns=returns, traits=traits
        )

    def on_class_definition(self, node: Node, decorators: tuple[Plain, ...] = ()) -> Plain:
        members = []
        for part in children_of(field(node, "body")):
            member = self.lower(part)
            if ir.is_form(member, "let") and type(member[1]) is str:
                member = self.field(part, member[1], member[2], field(child(part), "type"))
            members.append(member)
        given = children_of(field(node, "superclasses"))
        bases = [base for base in given if base.type != "keyword_argument"]
        is_record = any("dataclass" in ir.last_name(decorator) for decorator in decorators)
        if is_record:
            members = [with_trait(m, "component") if ir.is_form(m, "field") else m for m in members]
        traits = ("record",) * is_record
        return self.type_declaration(node, bases, members, annotations=decorators, traits=traits)


def _sets_a_member(target: Node | None) -> bool:
    if target is not None and target.type in _PATTERN_LISTS:
        return any(map(_sets_a_member, children_of(target)))
    return target is not None and target.type in ("attribute", "subscript")


def _captured(pattern: Node) -> Iterator[str]:
    """The variables that a pattern of `match` binds. A class that it tests for is not one."""
    for node in descendants(pattern):
        is_bare = node.type == "dotted_name" and node.named_child_count == 1
        is_class = node.parent is not None and node.parent.type == "class_pattern"
        if (is_bare and not is_class) or node.type in ("as_pattern", "splat_pattern"):
            yield from map(text_of, children_of(node, "identifier"))


LOWERING = _Python
