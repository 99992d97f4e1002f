"""Python."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import ClassVar

from tree_sitter import Node

from archproof.extract.behaviour.lowering import Lowering, type_name
from archproof.extract.behaviour.shapes import (
    UNKNOWN,
    Assign,
    Block,
    Choice,
    Constant,
    Exit,
    Name,
    Operation,
    Parameter,
    Shape,
    Try,
    Type,
    member,
)
from archproof.languages.nodes import child, children_of, descendants, field, has_token
from archproof.languages.syntax import line_of, text_of

_NEVER_RETURN = ("sys.exit", "abort", "flask.abort", "assert_never")
_CATCHING = re.compile(r"\b(?:suppress|raises|assertRaises\w*)\(")  # context managers


class Python(Lowering):
    kinds: ClassVar[Mapping[str, str]] = {
        "name": "identifier",
        "word": "true false none",
        "number": "integer float",
        "string": "string",
        "collection": "list tuple set expression_list pattern_list tuple_pattern",
        "first": "parenthesized_expression await",
        "last": "keyword_argument",
        "nothing": "import_statement import_from_statement type",
        "unary": "not_operator unary_operator",
        "binary": "boolean_operator",
        "assignment": "augmented_assignment",
        "while_loop": "while_statement",
        "loop": "for_statement",
        "attempt": "try_statement",
        "leave": "return_statement raise_statement continue_statement",
        "break_out": "break_statement",
        "assume": "assert_statement",
        "function": "function_definition lambda",
        "declared": "as_pattern_target",
    }

    def on_attribute(self, node: Node) -> Shape:
        return member(self.lower(field(node, "object")), text_of(field(node, "attribute")))

    def on_dotted_name(self, node: Node) -> Shape:
        return Name(tuple(map(text_of, children_of(node))))

    def on_subscript(self, node: Node) -> Shape:
        holder, index = self.lower(field(node, "value")), self.lower(field(node, "subscript"))
        if isinstance(index, Constant):
            return member(holder, index.text)
        return self.element(holder, index)

    def on_call(self, node: Node) -> Shape:
        function = field(node, "function")
        arguments = self.each(children_of(field(node, "arguments")))
        call = self.call(node, self.lower(function), arguments)
        return Exit("leave", call) if text_of(function) in _NEVER_RETURN else call

    def on_comparison_operator(self, node: Node) -> Shape:
        operators = map(text_of, node.children_by_field_name("operators"))
        pairs = pairwise(self.each(children_of(node)))
        tests = [self.operation(each, *pair) for each, pair in zip(operators, pairs, strict=False)]
        return tests[0] if len(tests) == 1 else Operation("and", tests)

    def on_assignment(self, node: Node) -> Shape:
        if field(node, "right") is None:
            return UNKNOWN
        return self.assignment(node)

    def on_named_expression(self, node: Node) -> Shape:
        return self.declared(field(node, "name"), self.lower(field(node, "value")))

    def assigned(self, target: Shape, value: Shape, line: int) -> Shape:
        if isinstance(target, Name) and len(target.parts) == 1:
            return Assign(target, value, line, declares=True)
        return super().assigned(target, value, line)

    def on_if_statement(self, node: Node) -> Shape:
        arms: list[tuple[Shape | None, Shape]] = []
        for clause in [node, *node.children_by_field_name("alternative")]:
            condition = field(clause, "condition")
            body = self.lower(field(clause, "consequence") or field(clause, "body"))
            arms.append((condition and self.lower(condition), body))
        return Choice(arms)

    def on_with_statement(self, node: Node) -> Shape:
        is_caught = _CATCHING.search(text_of(child(node, "with_clause")))
        return Try(self.block(node), [UNKNOWN], None) if is_caught else self.block(node)

    def on_conditional_expression(self, node: Node) -> Shape:
        value, condition, other = [*self.each(children_of(node)), UNKNOWN, UNKNOWN][:3]
        return Choice([(condition, value), (None, other)])

    def on_match_statement(self, node: Node) -> Shape:
        before, subject = self.subject(field(node, "subject"))
        arms: list[tuple[Shape | None, Shape]] = []
        for case in children_of(field(node, "body"), "case_clause"):
            patterns = children_of(case, "case_pattern")
            test = self._matches(subject, patterns[0]) if len(patterns) == 1 else UNKNOWN
            if guard := field(case, "guard"):
                test = Operation("and", [test, self.first(guard)])
            captures = Block(
                [self.declared(name) for pattern in patterns for name in _captured(pattern)]
            )
            arms.append((test, Block([captures, self.lower(field(case, "consequence"))])))
        return Block([before, Choice(arms)])

    def _matches(self, subject: Shape, pattern: Node) -> Shape:
        if has_token(pattern, "-"):
            return UNKNOWN
        if text_of(pattern).isidentifier() and text_of(pattern) not in ("True", "False", "None"):
            return Constant("true")  # `_`, or a name that captures anything
        if pattern.type in ("case_pattern", "union_pattern"):
            return Operation("or", [self._matches(subject, node) for node in children_of(pattern)])
        return Operation("==", [subject, self.lower(pattern)])

    def on_class_definition(self, node: Node) -> Shape:
        bases = children_of(field(node, "superclasses"), "identifier", "attribute", "subscript")
        annotations, body = self.annotations(node), field(node, "body")
        lines = (child(part, "assignment") for part in children_of(body, "expression_statement"))
        is_value = any("dataclass" in annotation for annotation in annotations)
        needs = [
            Parameter(text_of(field(line, "left")), type_name(field(line, "type")), line_of(line))
            for line in lines
            if line and is_value
        ]
        name, names = text_of(field(node, "name")), list(map(type_name, bases))
        return Type(name, names, annotations, needs, self.lower(body), line_of(node), is_value)


def _captured(pattern: Node) -> Iterator[Node]:
    """The variables that a pattern binds. A class's name among them only voids a guard more."""
    for node in descendants(pattern):
        is_bare = node.type == "dotted_name" and node.named_child_count == 1
        if is_bare or node.type in ("as_pattern", "splat_pattern"):
            yield from children_of(node, "identifier")
