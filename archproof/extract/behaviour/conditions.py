"""Reads names, constants and conditions, given what is known at one point of a function."""

import re
from collections.abc import Sequence, Set
from typing import NamedTuple

from archproof.extract.behaviour.knowledge import Knowledge
from archproof.extract.behaviour.shapes import (
    Assign,
    Call,
    Constant,
    Member,
    Name,
    Operation,
    Shape,
)
from archproof.model.behaviour import ALWAYS, NEVER, Guard, Path, combined

_NEGATED = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}
_ACCESSOR = re.compile(r"(?:get|set|is)([A-Z])(.*)")
_COLLECTIONS = ("of", "asList", "listOf", "setOf", "arrayOf")
_SELF = ("this", "self", "cls")
Meaning = tuple[Guard, Guard]  # of a condition: what follows if it is true, and if it is false


def property_of(accessor: str) -> str:
    """`getStatus` and `setStatus` give `status`."""
    match = _ACCESSOR.fullmatch(accessor)
    return match[1].lower() + match[2] if match else accessor


class Reading(NamedTuple):
    known: Knowledge
    variables: Set[str]  # the function's parameters and locals
    implicit_this: bool
    accessors: bool

    def path(self, shape: Shape | None) -> Path | None:
        """One spelling for each place in memory that has a name."""
        if isinstance(shape, Name):
            root, *rest = shape.parts
            if self.implicit_this and root != "this" and root not in self.variables:
                root, rest = "this", [root, *rest]
            alias = self.known.alias(root)
            return (*(alias.path if alias and alias.path else [root]), *rest)
        if isinstance(shape, Assign) and shape.declares:  # `(status := order.status)`
            return self.path(shape.value)
        if isinstance(shape, Member):
            holder = self.path(shape.holder)
            return holder and (*holder, shape.name)
        if isinstance(shape, Call) and self.accessors and not shape.arguments and not shape.creates:
            holder = self.path(shape.receiver or Name(("this",)))
            return holder and (*holder, property_of(shape.callee))
        if isinstance(shape, Call) and shape.callee == "len" and len(shape.arguments) == 1:
            holder = self.path(shape.arguments[0])
            return holder and (*holder, "length")
        return None

    def member(self, shape: Shape | None) -> tuple[str, str] | None:
        """`Enum.Member`: any two dotted names that do not start at a variable."""
        if not isinstance(shape, Name):
            return None
        parts, alias = shape.parts, self.known.alias(shape.parts[0])
        if alias and alias.constant and len(parts) == 1:
            return alias.constant
        if len(parts) > 2 and parts[-1] in ("value", "name") and parts[-3][:1].isupper():
            parts = parts[:-1]
        if len(parts) < 2 or parts[-1].startswith("["):
            return None
        # As in `self.Status.PAID`, or after `const { Status } = require(…)` in a function.
        is_constant = parts[-1].isupper() if len(parts) > 2 else parts[-1][:1].isupper()
        is_enum = parts[-2][:1].isupper() and is_constant
        if (parts[0] in self.variables or parts[0] in _SELF) and not is_enum:
            return None
        return parts[-2], parts[-1]

    def constant(self, shape: Shape) -> str | None:
        if isinstance(shape, Constant):
            return shape.text
        if (found := self.member(shape)) and found[0][:1].isupper():
            return found[1]
        name = shape.parts[0] if isinstance(shape, Name) and len(shape.parts) == 1 else ""
        return name if name[:1].isupper() and name not in self.variables else None  # imported

    def guard(self, shape: Shape, holds: bool = True) -> Guard:
        """What follows if the condition is `holds`. What is not understood says nothing."""
        if isinstance(shape, Constant) and shape.text in ("true", "false"):
            return ALWAYS if (shape.text == "true") == holds else NEVER
        if isinstance(shape, Operation):
            return self._of_operation(shape.operator, shape.operands, holds)
        if isinstance(shape, Call) and shape.arguments:
            operands = [*([shape.receiver] if shape.receiver else []), *shape.arguments][-2:]
            if len(operands) == 2 and shape.callee in ("equals", "Equals"):
                return self._of_operation("==", operands, holds)
            if len(operands) == 2 and shape.callee in ("includes", "contains", "Contains"):
                return self._of_operation("in", operands[::-1], holds)
        if isinstance(shape, Name) and len(shape.parts) == 1:
            alias = self.known.alias(shape.parts[0])
            if alias and alias.path is None:
                return alias.when_true if holds else alias.when_false
        path = self.path(shape)
        return ("is", path, "==" if holds else "!=", "true") if path else ALWAYS

    def _of_operation(self, operator: str, operands: Sequence[Shape], holds: bool) -> Guard:
        if operator == "not":
            return self.guard(operands[0], not holds)
        if operator in ("and", "or"):
            both = (operator == "and") == holds
            return combined(
                "and" if both else "or", (self.guard(operand, holds) for operand in operands)
            )
        if operator == "in" and (choices := _choices(operands[1])):
            tests = [Operation("==", [operands[0], choice]) for choice in choices]
            return self._of_operation("or", tests, holds)
        if operator not in _NEGATED:
            return ALWAYS
        relation = operator if holds else _NEGATED[operator]
        left, right = operands
        found = []
        # In C#, `Order.Status == Status.Paid` looks the same from both sides, so both are kept.
        mirrored = _MIRRORED.get(relation, relation)
        for side, other, way in ((left, right, relation), (right, left, mirrored)):
            path, value = self.path(side), self.constant(other)
            if path and value is not None:
                found.append(("is", path, way, value))
        return combined("and", found)


def _choices(shape: Shape) -> Sequence[Shape]:
    if isinstance(shape, Operation) and shape.operator == "list":
        return shape.operands
    return shape.arguments if isinstance(shape, Call) and shape.callee in _COLLECTIONS else ()
