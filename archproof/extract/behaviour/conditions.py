"""Reads names, constants and conditions, given what is known at one point of a function."""

import re
from collections.abc import Sequence, Set
from typing import NamedTuple

from archproof.extract.behaviour.dialects import Dialect
from archproof.extract.behaviour.knowledge import Knowledge
from archproof.extract.behaviour.spelling import (
    arguments_of,
    callee_of,
    literal,
    type_name,
    without_casts,
)
from archproof.languages import ir
from archproof.languages.ir import Expr
from archproof.model.behaviour import ALWAYS, NEVER, Guard, Path, combined

_NEGATED = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}
_ACCESSOR = re.compile(r"(?:get|set|is)([A-Z])(.*)")
_COLLECTIONS = ("of", "asList", "listOf", "setOf", "arrayOf")
_SELF = ("this", "self", "cls")
CASE = "case"  # the operator that compares the subject of a switch with a label
TESTS = (*_NEGATED, "and", "or", "not", "in", "not in", "matches")
Meaning = tuple[Guard, Guard]  # of a condition: what follows if it is true, and if it is false


def property_of(accessor: str) -> str:
    """`getStatus` and `setStatus` give `status`."""
    match = _ACCESSOR.fullmatch(accessor)
    return match[1].lower() + match[2] if match else accessor


class Context(NamedTuple):
    """One point of a function."""

    known: Knowledge
    variables: Set[str]  # the function's parameters and locals
    dialect: Dialect

    def member(self, node: Expr) -> tuple[Expr, str] | None:
        """Splits `a.b` into its holder and its name.

        The `[i]` of `items[i]` counts as a name, so that a guard on it holds until `i` changes.
        """
        if isinstance(node, ir.Get):
            return without_casts(node.holder), node.name
        if not isinstance(node, ir.Index):
            return None
        holder, key = without_casts(node.holder), literal(node.key)
        if key is not None and self.dialect.keys_are_members:
            return holder, key
        if isinstance(variable := without_casts(node.key), ir.Name):
            key = variable.identifier
        return (holder, f"[{key}]") if key is not None and self.names(holder) else None

    def names(self, node: Expr) -> tuple[str, ...]:
        """Returns the parts of `a.b.c`, or none for any other expression."""
        node, parts = without_casts(node), []
        while member := self.member(node):
            node = member[0]
            parts.append(member[1])
        if isinstance(node, ir.Cast):
            return (type_name(node.text), *reversed(parts))
        if isinstance(node, ir.Name) and node.identifier != "super":
            return (node.identifier, *reversed(parts))
        return ()

    def path(self, node: Expr) -> Path | None:
        """Returns the one spelling of a place in memory that has a name."""
        node = without_casts(node)
        if names := self.names(node):
            root, *rest = names
            if self.dialect.implicit_this and root != "this" and root not in self.variables:
                root, rest = "this", [root, *rest]
            alias = self.known.alias(root)
            return (*(alias.path if alias and alias.path else [root]), *rest)
        if isinstance(node, ir.Name):  # `super`
            return self.path(ir.THIS)
        if isinstance(node, ir.Let):  # `(status := order.status)`
            return self.path(node.value)
        member = self._getter(node) if isinstance(node, ir.Call) else self.member(node)
        holder = member and self.path(member[0])
        return (*holder, member[1]) if member and holder else None

    def _getter(self, call: ir.Call) -> tuple[Expr, str] | None:
        (receiver, name), arguments = callee_of(call), arguments_of(call)
        if self.dialect.has_accessors and name and not arguments and call.created is None:
            return receiver or ir.THIS, property_of(name)
        return (arguments[0], "length") if name == "len" and len(arguments) == 1 else None

    def enum_member(self, node: Expr) -> tuple[str, str] | None:
        """`Enum.Member` is any two dotted names that do not start at a variable."""
        if not (parts := self.names(node)):
            return None
        alias = self.known.alias(parts[0])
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

    def constant(self, node: Expr) -> str | None:
        if (text := literal(node)) is not None:
            return text
        if (member := self.enum_member(node)) and member[0][:1].isupper():
            return member[1]
        match self.names(node):
            case [name] if name[:1].isupper() and name not in self.variables:
                return name  # it is imported
        return None

    def guard(self, test: Expr, holds: bool = True) -> Guard:
        """Returns what follows if `test` is `holds`. What is not understood says nothing."""
        test = without_casts(test)
        if isinstance(test, bool):
            return ALWAYS if test == holds else NEVER
        if isinstance(test, ir.Operation) and not test.tests_null:
            return self._of_operation(test.operator, test.left, test.right, holds)
        if isinstance(test, ir.Call) and (arguments := arguments_of(test)):
            receiver, name = callee_of(test)
            operands = arguments if receiver is None else (receiver, *arguments)
            if len(operands) > 1 and name in ("equals", "Equals"):
                return self._of_operation("==", operands[-2], operands[-1], holds)
            if len(operands) > 1 and name in ("includes", "contains", "Contains"):
                return self._of_operation("in", operands[-1], operands[-2], holds)
        if isinstance(test, ir.Name):
            alias = self.known.alias(test.identifier)
            if alias and alias.path is None:
                return alias.when_true if holds else alias.when_false
        path = self.path(test)
        return ("is", path, "==" if holds else "!=", "true") if path else ALWAYS

    def _of_operation(self, operator: str, left: Expr, right: Expr, holds: bool) -> Guard:
        if operator == "not":
            return self.guard(left, not holds)
        if operator == "not in":
            return self._of_operation("in", left, right, not holds)
        if operator in ("and", "or"):
            needs_both = (operator == "and") == holds
            guards = self.guard(left, holds), self.guard(right, holds)
            return combined("and" if needs_both else "or", guards)
        if operator == "in" and (choices := _choices(right)):
            comparisons = (self._of_operation("==", left, choice, holds) for choice in choices)
            return combined("or" if holds else "and", comparisons)
        operator = "==" if operator in ("matches", CASE) else operator
        if operator not in _NEGATED:
            return ALWAYS
        relation = operator if holds else _NEGATED[operator]
        # In C#, `Order.Status == Status.Paid` looks the same from both sides, so both are kept.
        sides = (left, right, relation), (right, left, _MIRRORED.get(relation, relation))
        readings = ((self.path(side), way, self.constant(other)) for side, other, way in sides)
        return combined("and", (("is", *reading) for reading in readings if None not in reading))


def _choices(collection: Expr) -> Sequence[Expr]:
    collection = without_casts(collection)
    if isinstance(collection, ir.Call) and callee_of(collection)[1] in _COLLECTIONS:
        return collection.arguments
    return collection.items if isinstance(collection, ir.List) else ()
