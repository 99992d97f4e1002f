"""Evaluates the nodes of `ir`. Every branch is taken, and what the branches assign is merged."""

from collections.abc import Callable, Sequence
from typing import Any

from archproof.extract.endpoints.evaluation import (
    calls,
    functions,
    instances,
    modules,
    objects,
    operators,
)
from archproof.extract.endpoints.evaluation.alternatives import (
    alternatives,
    capped,
    either,
    force,
    items_of,
    merged,
    peek,
)
from archproof.extract.endpoints.evaluation.classes import declare_class, extend_class
from archproof.extract.endpoints.evaluation.interpreter import Frame
from archproof.extract.endpoints.evaluation.texts import concatenated, is_url, with_default
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Items,
    Lazy,
    Record,
    Scope,
    Spread,
    Text,
    Unknown,
    Value,
    unknown_of,
)
from archproof.languages import ir
from archproof.model.budget import Exhausted, spend

_DECLARATIONS = frozenset({ir.Function, ir.Class, ir.Const, ir.Use})
_MAX_TURNS = 8  # of a `while` loop
_MAX_ITEMS = 512  # of a `for` loop
# The values of statements that return, told apart by identity. What follows a plain return is still
# evaluated, since `catch`, `finally`, `break` and `goto` can lead there.
_RETURNED = Unknown()
_LEFT = Unknown()  # The arguments of this call chose to return, so what follows is for other calls.


def evaluate(node: ir.Expr, frame: Frame) -> Value:
    budget = frame.interpreter.budget  # This is `spend`, whose call would take as long as the rest.
    budget.left -= 1
    if budget.left < 0:
        raise Exhausted
    if not isinstance(node, tuple):
        return UNKNOWN if node is None else node
    return _FORMS[node[0]](node, frame)


def evaluate_items(nodes: Sequence[ir.Expr], frame: Frame) -> list[Value]:
    values: list[Value] = []
    for node in nodes:
        value = evaluate(node, frame)
        if type(value) is Spread and type(spread := peek(value.value)) is Items:
            spend(len(spread.values))
            values += spread.values
        else:
            values.append(value)
    return values


def execute(statements: Sequence[ir.Expr], frame: Frame) -> Value:
    hoisted: tuple[type, ...] = ()
    if frame.interpreter.family.hoists_declarations:
        hoisted = (ir.Function, ir.Const, ir.Use)
        hoisted += () if frame.interpreter.family.is_scripted else (ir.Class,)
    spend(len(statements))
    for node in statements if hoisted else ():
        if type(node) in hoisted:
            _statement(node, frame)
    value: Value = UNKNOWN
    has_returned = False
    for node in statements:
        if type(node) not in _DECLARATIONS:
            value = evaluate(node, frame)
        elif type(node) in hoisted and (type(node) is not ir.Function or node.name):
            value = UNKNOWN
        else:
            value = _statement(node, frame)
        if value is _LEFT:
            return value
        has_returned |= value is _RETURNED
    return _RETURNED if has_returned else value


def _goes_on(value: Value) -> bool:
    return value is not _RETURNED and value is not _LEFT


def _statement(node: ir.Expr, frame: Frame) -> Value:
    if not isinstance(node, (ir.Function, ir.Class)):
        return evaluate(node, frame)
    value = evaluate(node, frame) if node.name or frame.code else UNKNOWN
    if node.name:
        frame.interpreter.store(frame.scope.names, node.name, value)
    return value


def bind(frame: Frame, pattern: ir.Pattern, value: Value) -> None:
    spend()
    if isinstance(pattern, str):
        if type(value) is Unknown and not value.name:
            value = value.named(pattern)
        frame.interpreter.store(frame.scope.names, pattern, value)
    elif isinstance(pattern, ir.ItemsPattern):
        for index, inner in enumerate(pattern.patterns):
            bind(frame, inner, operators.indexed(frame, value, index))
    else:
        for key, inner, default in pattern.entries:
            field = objects.member(frame, value, key)
            if default is not None:
                field = with_default(field, evaluate(default, frame))
            bind(frame, inner, field)
        if pattern.rest:
            bind(frame, pattern.rest, value)


def _let(node: ir.Let, frame: Frame) -> Value:
    value = evaluate(node.value, frame)
    if node.type is not None:
        value = instances.typed(frame, value, node.type)
    bind(frame, node.pattern, value)
    return value


def _const(node: ir.Const, frame: Frame) -> Value:
    own = frame.beside(frame.scope)
    if isinstance(node.value, ir.Import):
        frame.scope.names[node.name] = evaluate(node.value, own)
        return UNKNOWN
    lazy = own.lazily(lambda: instances.typed(own, evaluate(node.value, own), node.type), node.name)
    lazy.path = frame.module.path
    frame.scope.names[node.name] = lazy
    return UNKNOWN


def _assign(node: ir.Assign, frame: Frame) -> Value:
    target = node.target
    if isinstance(target, ir.Get) and _changes_text(frame, target, node.value):
        return UNKNOWN
    return _assign_to(frame, target, evaluate(node.value, frame))


def _assign_to(frame: Frame, target: ir.Expr, value: Value) -> Value:
    if isinstance(target, ir.List):
        for index, inner in enumerate(target.items):
            _assign_to(frame, inner, operators.indexed(frame, value, index))
    elif isinstance(target, ir.Name):
        _assign_variable(frame, target.identifier, value)
    elif isinstance(target, (ir.Get, ir.Index)):
        key = target.name if isinstance(target, ir.Get) else peek(evaluate(target.key, frame))
        if type(key) is str:
            objects.assign(frame, evaluate(target.holder, frame), key, value)
    return value


def _changes_text(frame: Frame, target: ir.Get, assigned: ir.Expr) -> bool:
    """A URL is a text, so `u.Path = p` gives the variable `u` a new value."""
    rule = f"text:{target.name}="
    if not isinstance(target.holder, ir.Name) or rule not in frame.interpreter.rules["call"]:
        return False
    name, old = target.holder.identifier, force(evaluate(target.holder, frame))
    kinds = set(map(type, alternatives(old)))
    # An unknown `server` with a `port` is no URL.
    is_other = kinds == {Unknown} and not (is_url(old) and "path" in target.name.lower())
    if is_other or not kinds <= {str, Text, Unknown}:
        return False
    old = Text(
        (old,)
    )  # The new part may be made from the old one, which an unknown would not have.
    _assign_variable(frame, name, old)
    new = frame.by_rule("call", rule, old, evaluate(assigned, frame))
    _assign_variable(frame, name, new or UNKNOWN)
    return True


def _assign_variable(frame: Frame, name: str, value: Value) -> None:
    interpreter, is_local = frame.interpreter, True
    scope: Scope | None = frame.scope
    while scope is not None:
        if name in scope.names:
            new = value if is_local else merged(force(scope.names[name]), value)
            interpreter.store(scope.names, name, new)
            return
        if scope.holder is not None and objects.has_member(scope.holder, name):
            objects.assign(frame, scope.holder, name, value)
            return
        is_local, scope = is_local and not scope.is_function, scope.parent
    if receiver := modules.lambda_receiver(frame):
        interpreter.store(receiver.fields, name, value)
    elif interpreter.family.folder_is_package:  # The variable is in another file of the package.
        for path in interpreter.resolver.extending(frame.module.path, name):
            names = modules.load(interpreter, path).scope.names
            names[name] = merged(force(names.get(name, NULL)), value)
    else:
        interpreter.store(frame.scope.names, name, value)


def _block(node: ir.Block, frame: Frame) -> Value:
    outer = frame.scope
    frame.scope = Scope(outer) if frame.interpreter.family.has_blocks else outer
    try:
        return execute(node.statements, frame)
    finally:
        frame.scope = outer


def _effects(node: ir.Node, frame: Frame) -> Value:
    for part in ir.parts(node):
        evaluate(part, frame)
    return UNKNOWN


def _operation(node: ir.Operation, frame: Frame) -> Value:
    left, right = evaluate(node.left, frame), evaluate(node.right, frame)
    is_modelled = node.operator in ir.VALUE_OPERATORS
    return operators.apply(frame, node.operator, left, right) if is_modelled else UNKNOWN


def _if(node: ir.If, frame: Frame) -> Value:
    truth = operators.truth(evaluate(node.test, frame))
    if truth is not None and frame.callers and _is_about_arguments(node.test, frame):
        value = evaluate(node.then if truth else node.otherwise, frame)
        return value if _goes_on(value) else _LEFT
    return _branches(frame, node.test, (node.then, node.otherwise))


def _is_about_arguments(test: ir.Expr, frame: Frame) -> bool:
    """Anything else can change at run time, whatever it was set to at first."""
    names = {node.identifier for node in ir.walk(test) if isinstance(node, ir.Name)}
    return bool(frame.code and names & functions.parameter_names(frame.code))


def _branches(frame: Frame, test: ir.Expr, arms: Sequence[ir.Expr]) -> Value:
    """Evaluates each arm from the same state, and then merges what they assigned."""
    interpreter, values = frame.interpreter, []
    outcomes: list[dict[tuple[int, str], Value]] = []
    touched: dict[tuple[int, str], dict[str, Value]] = {}
    outer = interpreter.journal
    for arm in arms:
        journal = interpreter.journal = []
        try:
            values.append(evaluate(arm, frame))
        finally:
            interpreter.journal = outer
        if not journal:
            outcomes.append({})
            continue
        spend(len(journal))
        outcomes.append({(id(table), name): table[name] for table, name, _ in journal})
        for table, name, old in reversed(journal):
            touched[id(table), name] = table
            if old is None:
                table.pop(name, None)
            else:
                table[name] = old
    for key, table in touched.items():
        name = key[1]
        before = table.get(name, NULL)
        after = either((outcome.get(key, before) for outcome in outcomes), test)
        interpreter.store(table, name, after)
    if going_on := list(filter(_goes_on, values)):
        return either(going_on, test)
    return _LEFT if any(value is _LEFT for value in values) else _RETURNED


def _for(node: ir.For, frame: Frame) -> Value:
    listed = peek(evaluate(node.items, frame))
    if type(listed) is Lazy and operators.is_worth_listing(frame, listed):
        listed = force(listed)
    items = items_of(listed) if type(listed) is Items else []
    results = []
    # Whoever gives the list knows its items.
    is_given = type(listed) is Unknown and (listed.owner or listed.env)
    unknown = unknown_of(listed).named("") if is_given else UNKNOWN
    for item in capped(items, _MAX_ITEMS) or [unknown]:
        outer = frame.scope
        frame.scope = Scope(outer) if frame.interpreter.family.has_blocks else outer
        try:
            bind(frame, node.pattern, item)
            results.append(evaluate(node.body, frame))
        finally:
            frame.scope = outer
    return Items(list(filter(_goes_on, results)))


def _while(node: ir.While, frame: Frame) -> Value:
    if operators.truth(evaluate(node.test, frame)) is not True or node.test is True:
        _branches(frame, None, (node.body, None))
        return UNKNOWN
    for _ in range(_MAX_TURNS):
        evaluate(node.body, frame)
        if not operators.truth(evaluate(node.test, frame)):
            return UNKNOWN
    # One more turn stands for all the others, with whatever the loop changes as unknown.
    for step in ir.walk(node.body):
        if isinstance(step, ir.Assign) and isinstance(step.target, ir.Name):
            _assign_variable(frame, step.target.identifier, UNKNOWN)
        elif isinstance(step, ir.Let) and not frame.interpreter.family.has_blocks:
            bind(frame, step.pattern, UNKNOWN)
    evaluate(node.body, frame)
    return UNKNOWN


def _return(node: ir.Return, frame: Frame) -> Value:
    value = evaluate(node.value, frame)
    if _goes_on(value):
        frame.returns.append(value)
    return _RETURNED


def _get(node: ir.Get, frame: Frame) -> Value:
    return objects.member(frame, evaluate(node.holder, frame), node.name)


def _index(node: ir.Index, frame: Frame) -> Value:
    return operators.indexed(frame, *evaluate_items((node.holder, node.key), frame)[:2])


def _map(node: ir.Map, frame: Frame) -> Value:
    record = Record()
    for key_node, value_node in node.entries:
        value = evaluate(value_node, frame)
        if key_node is None:
            objects.spread_into(record, value)
        elif type(key := force(evaluate(key_node, frame))) is str:
            record.fields[key] = value
    return record


def _with(node: ir.With, frame: Frame) -> Value:
    holder = force(evaluate(node.value, frame))
    for name, value in node.fields:
        objects.assign(frame, holder, name, evaluate(value, frame), replaces=True)
    return holder


def _inner_module(node: ir.Module, frame: Frame) -> Value:
    inner = frame.beside(Scope(frame.scope))
    exports = Record() if "exports" in frame.module.scope.names else Record(inner.scope.names)
    inner.scope.names["exports"] = frame.scope.names[node.name] = exports
    execute(node.statements, inner)
    return UNKNOWN


def _use(node: ir.Use, frame: Frame) -> Value:
    if node.module not in frame.module.uses:
        frame.module.uses.append(node.module)
    return UNKNOWN


_FORMS: dict[str, Callable[[Any, Frame], Value]] = {
    "null": lambda node, frame: NULL,
    "field": lambda node, frame: UNKNOWN,
    "name": lambda node, frame: modules.lookup(frame, node.identifier),
    "text": lambda node, frame: concatenated([evaluate(part, frame) for part in node.parts]),
    "list": lambda node, frame: Items(evaluate_items(node.items, frame)),
    "spread": lambda node, frame: Spread(evaluate(node.value, frame)),
    "as": lambda node, frame: instances.typed(frame, evaluate(node.value, frame), node.type),
    "import": lambda node, frame: modules.imported(frame, node.module, node.name),
    **dict.fromkeys(("any", "number", "jump", "mutate", "interface"), _effects),
    **dict.fromkeys(("switch", "try"), lambda node, frame: _block(node.as_branches(), frame)),
    "call": calls.evaluate_call,
    "func": functions.declare_function,
    "class": declare_class,
    "impl": extend_class,
    "get": _get,
    "index": _index,
    "op": _operation,
    "map": _map,
    "with": _with,
    "block": _block,
    "if": _if,
    "for": _for,
    "while": _while,
    "return": _return,
    "let": _let,
    "const": _const,
    "set": _assign,
    "mod": _inner_module,
    "use": _use,
}
