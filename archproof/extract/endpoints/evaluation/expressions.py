"""Evaluates the forms of `ir`. Every branch is taken, and what the branches assign is merged."""

from collections.abc import Callable, Sequence
from typing import Any

from archproof.extract.endpoints.evaluation import calls, instances, modules, objects, operators
from archproof.extract.endpoints.evaluation.texts import concatenated, with_default
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Items,
    Lazy,
    Record,
    Spread,
    Unknown,
    Value,
    capped,
    either,
    force,
    items_of,
    settled,
)
from archproof.extract.endpoints.evaluation.world import Frame, Scope
from archproof.languages import ir
from archproof.model.budget import spend

_MAX_TURNS = 8  # of a `while` loop
_MAX_ITEMS = 512  # of a `for` loop
_MISSING = object()
# The values of statements that return, told apart by identity. What follows a plain return is still
# evaluated, since `catch`, `finally`, `break` and `goto` can lead there.
_RETURNED = Unknown()
_LEFT = Unknown()  # the arguments of this call chose to return, so what follows is for other calls


def evaluate(node: Any, frame: Frame) -> Value:
    spend()
    if not isinstance(node, tuple):
        return UNKNOWN if node is None else node
    return _FORMS[node[0]](node, frame)


def run(statements: Sequence[Any], frame: Frame) -> Value:
    """Functions and constants can be used above their declarations."""
    is_ordered = frame.world.family.name == "python"
    early = (
        ()
        if is_ordered
        else ("func", "const", "use") + ("class",) * (not frame.world.family.is_scripted)
    )
    spend(len(statements))
    for node in statements if early else ():
        if isinstance(node, tuple) and node[0] in early:
            _declare(node, frame)
    value, has_returned = UNKNOWN, False
    for node in statements:
        is_early = isinstance(node, tuple) and node[0] in early and (node[0] != "func" or node[1])
        value = UNKNOWN if is_early else _declare(node, frame)
        if value is _LEFT:
            return value
        has_returned |= value is _RETURNED
    return _RETURNED if has_returned else value


def _goes_on(value: Value) -> bool:
    return value is not _RETURNED and value is not _LEFT


def _declare(node: Any, frame: Frame) -> Value:
    if not ir.is_form(node, "func", "class"):
        return evaluate(node, frame)
    value = evaluate(node, frame) if node[1] or frame.code else UNKNOWN
    if node[1]:
        store(frame, frame.scope.names, node[1], value)
    return value


def store(frame: Frame, table: dict[str, Value], name: str, value: Value) -> None:
    if frame.world.journal is not None:
        frame.world.journal.append((table, name, table.get(name, _MISSING)))
    table[name] = value


def merged(old: Value, new: Value) -> Value:
    """A variable or field after an assignment of which we do not know when it runs."""
    if type(settled(old)) is Unknown:
        return old if new is NULL or new == UNKNOWN else new
    return (
        old
        if type(new) is Unknown and not new.env and old is not NULL and old != ""
        else either((old, new))
    )


def bind(frame: Frame, pattern: Any, value: Value) -> None:
    spend()
    if type(pattern) is str:
        if type(value) is Unknown and not value.name:
            value = value.called(pattern)
        store(frame, frame.scope.names, pattern, value)
    elif pattern[0] == "items":
        for index, each in enumerate(pattern[1]):
            bind(frame, each, operators.indexed(frame, value, index))
    else:
        for key, each, default in pattern[1]:
            found = objects.member(frame, value, key)
            if default is not None:
                found = with_default(found, evaluate(default, frame))
            bind(frame, each, found)
        if pattern[2]:
            bind(frame, pattern[2], value)


def _let(node: Any, frame: Frame) -> Value:
    value = evaluate(node[2], frame)
    if node[3] is not None:
        value = instances.typed(frame, value, node[3])
    bind(frame, node[1], value)
    return value


def _const(node: Any, frame: Frame) -> Value:
    name, value, declared = node.name, node.value, node.type
    at = Frame(frame.module, frame.scope)
    if ir.is_form(value, "import"):
        frame.scope.names[name] = evaluate(value, at)
        return UNKNOWN
    lazy = frame.lazily(lambda: instances.typed(at, evaluate(value, at), declared), name)
    lazy.path = frame.module.path
    frame.scope.names[name] = lazy
    return UNKNOWN


def _set(node: Any, frame: Frame) -> Value:
    target, value = node[1], evaluate(node[2], frame)
    if isinstance(target, ir.List):
        return value
    if target[0] != "name":
        key = target[2] if target[0] == "get" else settled(evaluate(target[2], frame))
        if type(key) is str:
            objects.assign(frame, evaluate(target[1], frame), key, value)
        return value
    name, is_local = target[1], True
    scope: Scope | None = frame.scope
    while scope is not None:
        if name in scope.names:
            store(
                frame,
                scope.names,
                name,
                value if is_local else merged(force(scope.names[name]), value),
            )
            return value
        if scope.holder is not None and objects.has_field(scope.holder, name):
            objects.assign(frame, scope.holder, name, value)
            return value
        is_local, scope = is_local and not scope.is_function, scope.parent
    if frame.world.family.name == "go":  # a variable of another file of the package
        for path in frame.world.resolver.extending(frame.module.path, name):
            names = modules.load(frame.world, path).scope.names
            names[name] = merged(force(names.get(name, NULL)), value)
    else:
        store(frame, frame.scope.names, name, value)
    return value


def _block(node: Any, frame: Frame) -> Value:
    if not frame.world.family.has_blocks:
        return run(node[1], frame)
    outer, frame.scope = frame.scope, Scope(frame.scope)
    try:
        return run(node[1], frame)
    finally:
        frame.scope = outer


def _any(node: Any, frame: Frame) -> Value:
    for part in ir.parts(node):
        evaluate(part, frame)
    return UNKNOWN


def _operation(node: ir.Operation, frame: Frame) -> Value:
    left, right = evaluate(node.left, frame), evaluate(node.right, frame)
    is_modelled = node.operator in ir.VALUE_OPERATORS
    return operators.apply(frame, node.operator, left, right) if is_modelled else UNKNOWN


def _if(node: Any, frame: Frame) -> Value:
    _, test, then, otherwise = node
    truth = operators.truth(evaluate(test, frame))
    if truth is not None and frame.callers and _is_about_arguments(test, frame):
        value = evaluate(then if truth else otherwise, frame)
        return value if _goes_on(value) else _LEFT
    return _branches(frame, test, (then, otherwise))


def _is_about_arguments(test: Any, frame: Frame) -> bool:
    """Anything else can change at run time, whatever it was set to at first."""
    names = {node.identifier for node in ir.walk(test) if isinstance(node, ir.Name)}
    return bool(frame.code and names & calls.parameter_names(frame.code))


def _branches(frame: Frame, test: Any, arms: Sequence[Any]) -> Value:
    world, values = frame.world, []
    outcomes: list[dict[tuple[int, str], Value]] = []
    touched: dict[tuple[int, str], dict[str, Value]] = {}
    outer = world.journal
    for arm in arms:
        journal = world.journal = []
        try:
            value = evaluate(arm, frame)
        finally:
            world.journal = outer
        spend(len(journal))
        outcome = {(id(table), name): table[name] for table, name, _ in journal}
        for table, name, old in reversed(journal):
            touched[id(table), name] = table
            if old is _MISSING:
                table.pop(name, None)
            else:
                table[name] = old
        outcomes.append(outcome)
        values.append(value)
    for key, table in touched.items():
        old = table.get(key[1], NULL)
        store(frame, table, key[1], either((each.get(key, old) for each in outcomes), test))
    if going_on := list(filter(_goes_on, values)):
        return either(going_on, test)
    return _LEFT if any(value is _LEFT for value in values) else _RETURNED


def _for(node: Any, frame: Frame) -> Value:
    _, pattern, written, body = node
    listed = settled(evaluate(written, frame))
    if type(listed) is Lazy and operators.is_worth_listing(frame, listed):
        listed = force(listed)
    items = items_of(listed) if type(listed) is Items else []
    results = []
    for item in capped(items, _MAX_ITEMS) or [UNKNOWN]:
        outer = frame.scope
        frame.scope = Scope(outer) if frame.world.family.has_blocks else outer
        try:
            bind(frame, pattern, item)
            results.append(evaluate(body, frame))
        finally:
            frame.scope = outer
    return Items(list(filter(_goes_on, results)))


def _while(node: Any, frame: Frame) -> Value:
    if operators.truth(evaluate(node[1], frame)) is not True or node[1] is True:
        _branches(frame, None, (node[2], None))
        return UNKNOWN
    for _ in range(_MAX_TURNS):
        evaluate(node[2], frame)
        if not operators.truth(evaluate(node[1], frame)):
            return UNKNOWN
    # One more turn stands for all the others, with whatever the loop changes as unknown.
    for step in ir.walk(node[2]):
        if isinstance(step, ir.Assign) and isinstance(step.target, ir.Name):
            _set(step._replace(value=None), frame)
        elif isinstance(step, ir.Let) and not frame.world.family.has_blocks:
            bind(frame, step[1], UNKNOWN)
    evaluate(node[2], frame)
    return UNKNOWN


def _return(node: Any, frame: Frame) -> Value:
    value = evaluate(node[1], frame)
    if _goes_on(value):
        frame.returns.append(value)
    return _RETURNED


def listed(nodes: Sequence[Any], frame: Frame) -> list[Value]:
    values: list[Value] = []
    for node in nodes:
        value = evaluate(node, frame)
        is_known = type(value) is Spread and type(settled(value.value)) is Items
        added = settled(value.value).values if is_known else [value]
        spend(len(added))
        values += added
    return values


def _map(node: Any, frame: Frame) -> Value:
    record = Record()
    for written, each in node[1]:
        value = evaluate(each, frame)
        if written is None:
            objects.spread_into(record, value)
        elif type(key := force(evaluate(written, frame))) is str:
            record.fields[key] = value
    return record


def _with(node: Any, frame: Frame) -> Value:
    made = force(evaluate(node[1], frame))
    for name, value in node[2]:
        objects.assign(frame, made, name, evaluate(value, frame), replaces=True)
    return made


def _mod(node: Any, frame: Frame) -> Value:
    inner = Frame(frame.module, Scope(frame.scope))
    exports = Record() if "exports" in frame.module.scope.names else Record(inner.scope.names)
    inner.scope.names["exports"] = frame.scope.names[node[1]] = exports
    run(node[2], inner)
    return UNKNOWN


def _use(node: Any, frame: Frame) -> Value:
    if node[1] not in frame.module.uses:
        frame.module.uses.append(node[1])
    return UNKNOWN


_FORMS: dict[str, Callable[[Any, Frame], Value]] = {
    "null": lambda node, frame: NULL,
    "name": lambda node, frame: modules.lookup(frame, node[1]),
    "get": lambda node, frame: objects.member(frame, evaluate(node[1], frame), node[2]),
    "index": lambda node, frame: operators.indexed(frame, *listed(node[1:], frame)[:2]),
    "call": lambda node, frame: calls.evaluate_call(node, frame),
    "text": lambda node, frame: concatenated([evaluate(each, frame) for each in node[1]]),
    "op": _operation,
    "list": lambda node, frame: Items(listed(node[1], frame)),
    "spread": lambda node, frame: Spread(evaluate(node[1], frame)),
    "as": lambda node, frame: instances.typed(frame, evaluate(node[1], frame), node[2]),
    "import": lambda node, frame: modules.imported(frame, node[1], node[2]),
    "func": lambda node, frame: calls.closure(node, frame),
    "class": lambda node, frame: objects.declare(node, frame),
    "impl": lambda node, frame: objects.extend(node, frame),
    "field": lambda node, frame: UNKNOWN,
    "map": _map,
    "with": _with,
    "block": _block,
    **dict.fromkeys(("any", "number", "jump", "mutate"), _any),
    **dict.fromkeys(("switch", "try"), lambda node, frame: _block(node.as_branches(), frame)),
    "if": _if,
    "for": _for,
    "while": _while,
    "return": _return,
    "let": _let,
    "const": _const,
    "set": _set,
    "mod": _mod,
    "use": _use,
}
