"""Where a variable is used. Each answer is None unless it is known to be complete."""

import re

from tree_sitter import Node

from archproof.extract.endpoints.reads.clients import files_with
from archproof.extract.endpoints.reads.held import Trace
from archproof.extract.endpoints.reads.located import (
    File,
    Unit,
    is_label,
    names_in,
    patterns_of,
)
from archproof.languages import ir

_REFLECTING = ("locals", "vars", "globals", "eval", "exec", "arguments")
_VARIABLE_TOKENS = (
    "identifier",
    "shorthand_property_identifier",
    "shorthand_property_identifier_pattern",
)
_WITH_OTHER_NAME = ("keyword_argument", "method_invocation", "argument")

Uses = list[tuple[Unit, ir.Name]]


def uses_of(
    trace: Trace, unit: Unit, binding: ir.Node, name: str, is_assigned: bool
) -> Uses | None:
    """The expressions that may see the value which `binding` gives to a variable."""
    key = uses_of, id(binding), name, is_assigned
    return trace.interpreter.once(key, lambda: _find_uses(trace, unit, binding, name, is_assigned))


def _find_uses(
    trace: Trace, unit: Unit, binding: ir.Node, name: str, is_assigned: bool
) -> Uses | None:
    function = binding if isinstance(binding, ir.Function) else unit.function_around(binding)
    if not re.fullmatch(r"[\w$]+", name):
        return None
    if function is None:
        return _uses_in_file(trace, unit, name)
    if _may_hide_a_use(unit, function, name):
        return None
    scope = _scope_of(trace, unit, binding, function)
    inside = (use for use in unit.uses.get(name, ()) if _sees(unit, use, scope))
    is_in_order = trace.interpreter.family.is_scripted and isinstance(binding, ir.Let)
    is_in_order &= not is_assigned
    return [(unit, use) for use in inside if not is_in_order or _may_follow(unit, binding, use)]


def _uses_in_file(trace: Trace, own: Unit, name: str) -> Uses | None:
    """A script's variable, unless another file or a template could use it."""
    file, interpreter = own.file, trace.interpreter
    others = [path for path in files_with(interpreter, name) if path != file.path]
    is_module = "import " in file.text or "require(" in file.text
    if others and (not is_module or interpreter.resolver.reaches(others, file.path)):
        return None
    if file.shows_in_markup(name) or any(_code_tokens(file, word) for word in _REFLECTING[:5]):
        return None
    uses: Uses = []
    for unit in dict.fromkeys(map(file.unit_of, _code_tokens(file, name))):
        if unit is None or _may_hide_a_use(unit, unit.root, name):
            return None
        uses += [(unit, use) for use in unit.uses.get(name, ()) if _sees(unit, use, unit.root)]
    return uses


def _code_tokens(file: File, name: str) -> list[Node]:
    return [token for token in file.tokens(name) if token.type in _VARIABLE_TOKENS]


def _may_hide_a_use(unit: Unit, scope: ir.Function | ir.Block, name: str) -> bool:
    """Whether the source names the variable more often than the IR explains."""
    if any(unit.is_inside(use, scope) for word in _REFLECTING for use in unit.uses.get(word, ())):
        return True
    start, end = scope.span if isinstance(scope, ir.Function) else unit.syntax.byte_range
    unexplained = sum(
        start <= token.start_byte < end
        and token.end_byte not in unit.words
        and not (token.parent and token.parent.type in _WITH_OTHER_NAME and is_label(token))
        for token in _code_tokens(unit.file, name)
    )
    declared = sum(unit.is_inside(binding, scope) for binding in unit.bindings.get(name, ()))
    return unexplained > (0 if name == "it" else declared)


def _scope_of(trace: Trace, unit: Unit, binding: ir.Node, function: ir.Function) -> ir.Node:
    """JavaScript's `var` is visible in its whole function, and a case's variable in its switch."""
    is_hoisted = trace.language == "typescript" and unit.file.tokens("var")
    if binding is function or not trace.interpreter.family.has_blocks or is_hoisted:
        return function
    if isinstance(binding, ir.For):
        return binding
    block = next((a for a in unit.ancestors(binding) if isinstance(a, ir.Block)), function)
    return function if isinstance(unit.parent(block), ir.Case) else block


def _sees(unit: Unit, use: ir.Name, scope: ir.Node) -> bool:
    """A parameter of an inner function hides the variable. Kotlin's `it` may be only implied."""
    inner: ir.Node = use
    for outer in unit.ancestors(use):
        if outer is scope:
            return True
        is_body = isinstance(outer, ir.Function) and inner is outer.body and use.identifier != "it"
        if is_body and any(use.identifier in names_in(pattern) for pattern in patterns_of(outer)):
            return False
        inner = outer
    return False


def _may_follow(unit: Unit, let: ir.Node, use: ir.Name) -> bool:
    """Tells `data = data["items"]` from its uses, where statements plainly run in order."""
    block, function = unit.parent(let), unit.function_around(let)
    if not isinstance(block, ir.Block) or unit.function_around(use) is not function:
        return True
    way = [use, *unit.ancestors(use)]
    holders = {id(node) for node in way}
    places = (at for at, statement in enumerate(block.statements) if id(statement) in holders)
    if (place := next(places, None)) is None:
        return True
    start = next(at for at, statement in enumerate(block.statements) if statement is let)
    if place <= start:
        return any(isinstance(outer, ir.For | ir.While) for outer in unit.ancestors(let))
    between = block.statements[start + 1 : place]
    return not any(isinstance(s, ir.Let) and s.pattern == use.identifier for s in between)


def declaration_for(unit: Unit, assignment: ir.Assign, name: str) -> ir.Let | None:
    """The local variable that is assigned. A parameter may be Go's pointer or C#'s `out`."""
    for binding in unit.binding_of(name, assignment):
        if isinstance(binding, ir.Let) and unit.is_inside(assignment, _block_around(unit, binding)):
            return binding
    return None


def _block_around(unit: Unit, node: ir.Node) -> ir.Node | None:
    return next((outer for outer in unit.ancestors(node) if isinstance(outer, ir.Block)), None)
