"""Follows a value from an expression to the one around it, and through variables."""

import re

from tree_sitter import Node

from archproof.extract.endpoints.reads import clients, failures, models, variables
from archproof.extract.endpoints.reads.held import BODY, MESSAGE, Held, Position, Trace
from archproof.extract.endpoints.reads.located import Unit, Word
from archproof.languages import ir
from archproof.languages.syntax import line_of

# What protoc's stubs add to the name of a field.
_ACCESSOR = re.compile(r"(?:[gG]et|[hH]as)(?=[A-Z])")
_VIEW = re.compile(r"(?<=.)(List|Count|Map|Value|Bytes|OrNull|OrBuilder(List)?|_asB64|_asU8)$")
_CALL_OBJECTS = ("ResponseStream", "response", "responses")  # They hold messages, and are none.


def into_parent(trace: Trace, unit: Unit, node: ir.Expr, outer: ir.Node, held: Held) -> None:
    """For every parent but a call and a return."""
    match outer:
        case ir.Get(name=name):
            held = held._replace(line=name.line) if isinstance(name, Word) else held
            for part in members(trace, unit, held, str(name)):
                trace.follow(unit, outer, part)
        case ir.Index() if node is outer.holder:
            _index(trace, unit, outer, held)
        case ir.Let() if node is outer.value:
            bind(trace, unit, outer, outer.pattern, held, outer.type_text)
            trace.follow(unit, outer, held)
        case ir.Assign():
            _assign(trace, unit, node, outer, held)
        case ir.For() if node is outer.items:
            bind_item(trace, unit, outer, outer.pattern, held)
        case ir.For() if node is outer.body:  # It is a comprehension.
            trace.follow(unit, outer, held.in_list())
        case ir.If() | ir.While() if node is outer.test:
            trace.read(unit, held)
        case ir.Block() if node is not outer.statements[-1]:
            pass
        case ir.Function() if node is outer.body:
            pass
        case ir.Effects() | ir.While():
            pass
        case ir.Case() if node is outer.body:
            trace.follow(unit, outer, held)
        case ir.Switch() if node is not outer.subject:
            trace.follow(unit, outer, held)
        case ir.Block() | ir.If() | ir.Try():
            trace.follow(unit, outer, held)
        case ir.Cast():
            trace.follow(unit, outer, models.declared_as(trace, unit, outer, outer.text, held))
        case ir.Operation():
            _operation(trace, unit, node, outer, held)
        case ir.List():
            is_plain = not any(isinstance(item, ir.Spread) for item in outer.items)
            at = next(at for at, item in enumerate(outer.items) if item is node)
            place = Position(at, len(outer.items)) if is_plain else Position()
            trace.follow(unit, outer, held.inside(place))
        case ir.Map() if key := next((k for k, value in outer.entries if value is node), None):
            if isinstance(key, str):
                trace.follow(unit, outer, held.inside(key))
            else:
                trace.escape(unit, held)
        case ir.Field():
            trace.keep(unit, held)
        case _:
            trace.escape(unit, held)


def members(trace: Trace, unit: Unit, held: Held, name: str) -> list[Held]:
    """What a property may give. If that is not known, it has escaped."""
    if held.around:
        if isinstance(held.around[-1], str):
            return [held._replace(around=held.around[:-1])] if held.around[-1] == name else []
        stage = clients.HARMLESS if name == "length" else None
    elif held.stage == BODY:
        return [_read(trace, unit, held.at_key(name))]
    elif held.stage == MESSAGE:
        return of_message(trace, unit, held, name)
    else:
        stage = clients.next_stage(held.stage, name)
    if stage in (None, clients.DECODES):
        trace.escape(unit, held)
    return (
        [] if stage in (None, clients.DECODES, clients.HARMLESS) else [held._replace(stage=stage)]
    )


def _read(trace: Trace, unit: Unit, held: Held) -> Held:
    trace.read(unit, held)
    return held


def of_message(
    trace: Trace, unit: Unit, held: Held, name: str, is_method: bool = False
) -> list[Held]:
    if not held.path and name in _CALL_OBJECTS and trace.language != "python":
        trace.escape(unit, held)
        return []
    if not held.path and name in ("ResponseAsync", "Result") and trace.language == "csharp":
        return [held, _read(trace, unit, held.at_key(name))]
    bare = _ACCESSOR.sub("", name, count=1) if _ACCESSOR.match(name) else name
    # `HasMore` may be the field `has_more`, or ask whether `more` is set.
    whole = [] if is_method and name[:3].lower() == "get" else [name]
    keys = dict.fromkeys((*whole, bare, _VIEW.sub("", bare)))
    if bare.endswith("Count"):  # A number has nothing below it, so the list does not escape.
        trace.read(unit, held.at_key(_VIEW.sub("", bare)))
        keys = dict.fromkeys((*whole, bare))
    return [_read(trace, unit, held.at_key(key)) for key in keys]


def is_accessor(name: str) -> bool:
    """Some methods only look like a field's: they show the whole message."""
    is_whole = re.fullmatch(
        r"[gG]et(AllFields|Field|Descriptor\w*|Unknown\w*|\w+Or(Default|Throw))", name
    )
    return bool(_ACCESSOR.match(name)) and not is_whole


def at_key(trace: Trace, unit: Unit, held: Held, key: ir.Expr) -> list[Held]:
    """What `held[key]` may give."""
    if type(key) is str and (held.around or held.stage == BODY):
        return members(trace, unit, held, key)
    is_number = type(key) is int or isinstance(key, ir.Number)
    if is_number and (item := held.item()):
        return [item]
    trace.escape(unit, held)
    return []


def _index(trace: Trace, unit: Unit, node: ir.Index, held: Held) -> None:
    for part in at_key(trace, unit, held, node.key):
        trace.follow(unit, node, part)


def _operation(trace: Trace, unit: Unit, node: ir.Expr, outer: ir.Operation, held: Held) -> None:
    other = outer.right if node is outer.left else outer.left
    is_null_test = outer.operator in ("==", "!=") and other == ir.NULL
    if outer.operator in ("or", "and"):
        trace.read(unit, held)
        # `a && a.b` gives `a` only if that is empty.
        if outer.operator == "or" or node is outer.right:
            trace.follow(unit, outer, held)
    elif is_null_test or (outer.operator in ("not", "assert") and node is outer.left):
        trace.read(unit, held)
    elif outer.operator in ("in", "not in") and type(outer.left) is str:
        at_key(trace, unit, held, outer.left)
    else:
        trace.escape(unit, held)


def _assign(trace: Trace, unit: Unit, node: ir.Expr, outer: ir.Assign, held: Held) -> None:
    if node is outer.target:
        return
    name = outer.target.identifier if isinstance(outer.target, ir.Name) else ""
    if declaration := variables.declaration_for(unit, outer, name):
        # An outer variable outlives the call that is being followed.
        is_outer = unit.function_around(declaration) is not unit.function_around(outer)
        kept = held._replace(callers=()) if is_outer else held
        bind(trace, unit, declaration, name, kept, declaration.type_text, is_assigned=True)
    elif isinstance(outer.target, ir.List):
        trace.escape(unit, held)
    else:
        trace.keep(unit, held)
    trace.follow(unit, outer, held)


def bind_item(trace: Trace, unit: Unit, binding: ir.Node, pattern: ir.Pattern, held: Held) -> None:
    if item := held.item():
        trace.read(unit, held)
        bind(trace, unit, binding, pattern, item)
    else:
        trace.escape(unit, held)


def bind(
    trace: Trace,
    unit: Unit,
    binding: ir.Node,
    pattern: ir.Pattern,
    held: Held,
    type_text: str = "",
    is_assigned: bool = False,
) -> None:
    """Follows the variables of a pattern. With `is_assigned`, they get the value at any time."""
    held = models.declared_as(trace, unit, binding, type_text, held)
    if isinstance(pattern, ir.ItemsPattern):
        place = held.around[-1] if held.around else None
        # The IR leaves out the holes of `[, b]`, so positions count only if none is missing.
        is_exact = isinstance(place, Position) and place.length == len(pattern.patterns)
        for at, inner in enumerate(pattern.patterns):
            if not (is_exact and isinstance(place, Position)) or at == place.at:
                bind_item(trace, unit, binding, inner, held)
    elif isinstance(pattern, ir.FieldsPattern):
        named = [entry for entry in pattern.entries if not entry[0].startswith("[")]
        if pattern.rest or len(named) < len(pattern.entries):
            trace.escape(unit, held)
        for key, inner, _ in named:
            for part in members(trace, unit, _at_token(unit, binding, key, held), key):
                bind(trace, unit, binding, inner, part)
    elif pattern != "_" or trace.language != "go":
        uses = variables.uses_of(trace, unit, binding, pattern, is_assigned)
        if uses is None:
            (trace.keep if unit.file.shows_in_markup(pattern) else trace.escape)(unit, held)
        for other, use in uses or ():
            if (
                held.around
                or held.stage in (BODY, MESSAGE)
                or not failures.is_after_failure(other, use)
            ):
                trace.follow(other, use, held)


def _at_token(unit: Unit, binding: ir.Node, key: str, held: Held) -> Held:
    """A pattern has no lines. Its key is after a function's start, or else before its value."""
    lines = [line_of(t) for t in unit.file.tokens(key) if "pattern" in _types(t)]
    if isinstance(binding, ir.Function):
        line = min((line for line in lines if line >= binding.start_line), default=held.line)
    else:
        line = max((line for line in lines if line <= held.line), default=held.line)
    return held._replace(line=line)


def _types(token: Node) -> str:
    return token.type + (token.parent.type if token.parent else "")
