"""Calls. One of the repository's own functions is followed only when something depends on it."""

from collections.abc import Callable, Set
from dataclasses import replace

from archproof.extract.endpoints.evaluation import (
    arguments,
    expressions,
    instances,
    library,
    modules,
    objects,
)
from archproof.extract.endpoints.evaluation.values import (
    LIBRARY_PART,
    NULL,
    UNKNOWN,
    Bound,
    Class,
    Closure,
    Code,
    Either,
    Handle,
    Items,
    Lazy,
    Outside,
    Owner,
    Record,
    Spread,
    Text,
    Unknown,
    Value,
    alternatives,
    apart_if_many,
    either,
    force,
    settled,
)
from archproof.extract.endpoints.evaluation.world import (
    MAX_CALL_DEPTH,
    MAX_COPIES,
    Caller,
    Frame,
    Scope,
)
from archproof.languages import ir
from archproof.model.budget import cut, spend

_MAX_NAME = 400
_SENDERS = ("get", "post", "put", "patch", "delete", "head", "options", "request")


def code_of(node: ir.Expr, frame: Frame) -> Code:
    codes = frame.world.codes
    if id(node) not in codes:
        codes[id(node)] = Code(node[1], frame.module, node=ir.Function(*node))
    return codes[id(node)]


def parameter_names(code: Code) -> Set[str]:
    patterns = [parameter[0] for parameter in code.node.parameters if parameter[4] != "self"]
    fields = (
        entry[1] for pattern in patterns if ir.is_form(pattern, "fields") for entry in pattern[1]
    )
    return {each for each in (*patterns, *fields) if type(each) is str}


def closure(node: ir.Expr, frame: Frame) -> Closure:
    """Every function is also run on its own, since we cannot know who calls it."""
    code = code_of(node, frame)
    made = Closure(code, frame.scope, of=frame.of)
    code.closures += 1
    if code.closures <= MAX_COPIES:
        frame.module.jobs.append((made, frame.callers))
    decorate(made, frame)
    return made


def decorate(function: Closure | Class, frame: Frame) -> None:
    """In Python a decorator is a call, and that is how routes are declared."""
    node = function.code.node if isinstance(function, Closure) else function.node
    if frame.world.family.name != "python" or not node.annotations:
        return
    found = tuple(expressions.evaluate(annotation, frame) for annotation in node.annotations)
    if isinstance(function, Closure):
        function.decorators = found
    for each in found:
        if isinstance(each, Handle | Bound | Lazy):
            dispatch(arguments.Call(frame, node.line, "", None, [function]), each)


def evaluate_call(node: ir.Expr, frame: Frame) -> Value:
    _, callee, given, named, line = node[:5]
    is_method = ir.is_form(callee, "get")
    is_super = ir.last_name(callee[1] if is_method else callee) == "super" and frame.of
    target = None if is_super else expressions.evaluate(callee[1] if is_method else callee, frame)
    call = arguments.Call(frame, line, ir.last_name(callee), None, expressions.listed(given, frame))
    for keyword, value in named:
        call.keywords[keyword] = expressions.evaluate(value, frame)
    if frame.world.family.name == "python" and (handed := _handed_on(call)) is not None:
        return handed
    if is_super:
        return instances.call_super(call, is_method and call.name != "__init__")
    if is_method:
        call.receiver, call.written = target, callee[1]
        return dispatch_method(call)
    if frame.world.family.name == "jvm":
        implicit = settled(modules.lookup(frame, ir.RECEIVER))
        if isinstance(implicit, Handle):
            found = _by_rules(
                replace(call, receiver=implicit), "call", f"{implicit.kind}:{call.name}"
            )
            if found is not None:
                return found
            call.keywords[ir.RECEIVER] = implicit
        elif type(implicit) is Outside:
            _by_rules(replace(call, receiver=implicit), "loose", call.name)
    is_script = frame.world.family.name == "typescript"
    if is_script and not frame.code and ir.is_form(callee, "func") and type(target) is Closure:
        return _run_as_body(call, target)
    is_chosen = is_script and ir.is_form(callee, "index") and library.suggests_client(callee[1])
    return dispatch(call, target, now=is_chosen)  # as in `api[method](url)`


def _handed_on(call: "arguments.Call") -> Value | None:
    """As in `executor.submit(requests.get, url)`, or `partial(session.post, url)`."""
    for at, each in enumerate(call.arguments[:2]):
        is_method = type(each := settled(each)) is Bound and is_client(each.handle)
        is_function = type(each) is Outside and each.name.startswith(("requests.", "httpx."))
        if (is_method or is_function) and each.name.rpartition(".")[2] in _SENDERS:
            return dispatch(replace(call, arguments=call.arguments[at + 1 :]), each)
    return None


def _run_as_body(call: "arguments.Call", function: Closure) -> Value:
    """`(function () { ... })()` at the top of a script is that script's body."""
    function.is_spent = function.code.is_called = True
    frame = enter(function, call.frame.callers)
    bind_arguments(frame, call)
    return finish(frame)


def _is_urgent(call: "arguments.Call") -> bool:
    """Whether a call hands on a router or a client, which only following it can tell about."""
    for each in (*call.arguments, *call.keywords.values()):
        each = settled(each)
        inside = (
            each.values
            if type(each) is Items
            else each.fields.values()
            if type(each) is Record and not each.of
            else [each]
        )
        spend(len(inside))
        if any(is_handle(value) for value in inside):
            return True
    holder = settled(call.receiver)
    fields = holder.fields if type(holder) is Record else {}
    spend(len(fields))
    return any(map(is_router, fields.values()))


def is_handle(value: Value) -> bool:
    if type(value := settled(value)) is Either:
        return any(map(is_handle, alternatives(value, settled)))
    if type(value) is Record:
        value = value.fields.get(LIBRARY_PART)
    return isinstance(value, Handle) and value.kind not in ("settings", "config")


def is_router(value: Value) -> bool:
    return hasattr(settled(value), "mounts")


def is_client(value: Value) -> bool:
    return hasattr(settled(value), "resolves")


def _postponed(call: "arguments.Call", work: Callable[[], Value], *targets: Value) -> Lazy:
    return call.frame.lazily(work, call.name, *targets, *call.arguments, *call.keywords.values())


def dispatch_method(call: "arguments.Call", now: bool = False) -> Value:
    spend(1 + len(call.arguments))
    receiver = force(call.receiver) if now else settled(call.receiver)
    call = call if receiver is call.receiver else replace(call, receiver=receiver)
    if type(receiver) is Lazy:
        return _once_known(call, receiver)
    if type(receiver) is Either:
        values = alternatives(receiver, force if now else settled)
        known = [value for value in values if type(value) not in (Unknown, Outside)] or values
        chosen = known if any(isinstance(value, (Handle, Record)) for value in known) else values
        chosen, waiting = apart_if_many(chosen)
        results = [dispatch_method(replace(call, receiver=value), now) for value in chosen]
        if waiting:
            results.append(_once_known(replace(call, receiver=waiting), *waiting.values))
        return either(results, None if waiting else receiver.test)
    if isinstance(receiver, Bound):
        nested = f"{receiver.handle.kind}:{receiver.name}.{call.name}"
        call = replace(call, receiver=receiver.handle)
        found = _by_rules(call, "call", nested)
        return _on_handle(call, receiver.handle) if found is None else found
    if isinstance(receiver, Handle):
        return _on_handle(call, receiver)
    if type(receiver) is not Outside and (found := library.method(call)) is not None:
        return found
    if type(receiver) in (str, Text) and (found := _by_rules(call, "loose", call.name)) is not None:
        return found
    callee = objects.member(call.frame, receiver, call.name)
    is_loose = type(receiver) in (Unknown, Outside) or receiver is NULL
    if is_loose and (found := _on_anything(call, callee)) is not None:
        return found
    return dispatch(call, callee, now)


def _once_known(call: "arguments.Call", *receivers: Lazy) -> Value:
    if _is_urgent(call) or library.is_suggestive(call):
        return dispatch_method(call, now=True)
    return _postponed(call, lambda: dispatch_method(call, now=True), *receivers)


def _on_anything(call: "arguments.Call", callee: Value) -> Value | None:
    if type(callee) is Outside and any(call.world.rules_for("call", callee.name)):
        return None
    value = _by_rules(call, "loose", call.name)
    if value is None and (_is_urgent(call) or call.name in call.frame.module.hot_names):
        return _extension(call)
    return value


def _on_handle(call: "arguments.Call", handle: Handle) -> Value:
    """A method that no rule knows is taken for a step in a fluent chain."""
    if type(own := settled(handle.fields.get(call.name))) is Closure:
        return invoke(call, own)
    found = _by_rules(call, "call", f"{handle.kind}:{call.name}")
    if found is None:
        found = _extension(call) or library.scope_function(call)
    if found is None:
        found = _by_rules(call, "call", f"{handle.kind}:*")
    return handle if found is None else found


def _extension(call: "arguments.Call") -> Value | None:
    if not call.world.family.is_nominal:
        return None
    found = (
        [force(modules.lookup(call.frame, call.name))] if call.world.family.name == "jvm" else []
    )
    for path in call.world.resolver.extending(call.site.path, call.name)[:1]:
        for holder in modules.load(call.world, path).classes:
            found += alternatives(objects.declared_member(holder, call.name))
    fitting = [
        replace(each, this=call.receiver)
        for each in found
        if type(each) is Closure and any(p[4] == "self" for p in each.code.node.parameters)
    ]
    return dispatch(call, either(fitting), now=True) if fitting else None


def selected(holder: Handle | Outside | Record, key: Unknown) -> Value:
    """`client[method]`, where the caller says which."""
    return Handle("selected", {"holder": holder, "key": key})


def dispatch(call: "arguments.Call", callee: Value, now: bool = False) -> Value:
    spend(1 + len(call.arguments))
    callee = force(callee) if now else settled(callee)
    if type(callee) is Either:
        choices = _overloads(call, alternatives(callee, force if now else settled))
        return either((dispatch(call, choice, now) for choice in choices), callee.test)
    if type(callee) in (Lazy, Closure, Class):
        owner = callee.code if type(callee) is Closure else callee
        if not now and not _is_urgent(call) and not getattr(owner, "is_hot", False):
            return _postponed(call, lambda: dispatch(call, callee, now=True), callee)
        if type(callee) is Lazy:
            return dispatch(call, callee, now=True)
        return (
            invoke(call, callee) if type(callee) is Closure else instances.construct(call, callee)
        )
    if isinstance(callee, Bound):
        return _on_handle(replace(call, receiver=callee.handle, name=callee.name), callee.handle)
    if isinstance(callee, Handle):
        if callee.kind == "selected":
            call.world.heat(callee.fields["key"].owner)
            return UNKNOWN
        found = _by_rules(replace(call, receiver=callee), "call", f"{callee.kind}:()")
        return UNKNOWN if found is None else found
    if type(callee) is Outside:
        return _outside(call, callee)
    if type(callee) is Unknown:
        # The result of `encode(id)` or `path.trim()` still depends on the parameter.
        if call.name == "get" and call.arguments and type(call.arguments[0]) is str:
            return callee.called(call.arguments[0])
        source = next((a for a in call.arguments[:1] if type(a) is Unknown), None)
        return source or (Unknown(call.name) if call.receiver is None else callee)
    return UNKNOWN


def _overloads(call: "arguments.Call", choices: list[Value]) -> list[Value]:
    def fits(choice: Value) -> bool:
        if type(choice) is not Closure or not call.world.family.is_nominal:
            return True
        parameters = [
            parameter for parameter in choice.code.node.parameters if parameter[4] != "self"
        ]
        count = len(call.arguments) + len(call.keywords.keys() - {ir.TYPE_ARGUMENTS, ir.RECEIVER})
        needed = sum(parameter[2] is None and parameter[4] != "rest" for parameter in parameters)
        return needed <= count and (count <= len(parameters) or needed < len(parameters))

    return [value for value in choices if fits(value)] or choices


def _outside(call: "arguments.Call", callee: Outside) -> Value:
    last = callee.name.rpartition(".")[2]
    call = replace(call, full_name=callee.name, name=last if last.isidentifier() else call.name)
    for name in (callee.name, "*"):
        if (found := _by_rules(call, "call", name)) is not None:
            return found
    if (found := library.unknown_function(call)) is not None:
        return found
    given = (*callee.arguments, *call.arguments, *call.keywords.values())
    spend(len(given))
    # No rule has so long a name, and only its end names a hole.
    return Outside(f"{callee.name[-_MAX_NAME:]}()", given, call.line)


def _by_rules(call: "arguments.Call", sort: str, name: str) -> Value | None:
    for rule in call.world.rules_for(sort, name):
        if (found := rule(call)) is not None:
            return found
    return None


def by_rule(frame: Frame, sort: str, name: str, receiver: Value, *given: Value) -> Value | None:
    last = name.rpartition(".")[2].rpartition(":")[2]
    line = frame.code.node.line if frame.code else 1
    call = arguments.Call(frame, line, last, receiver, list(given), full_name=name)
    return _by_rules(call, sort, name)


def invoke(call: "arguments.Call", function: Closure, on: Value = None) -> Value:
    code, callers = function.code, call.frame.callers
    if code.node.body is None:
        return instances.call_abstract(call, function)
    if any(each.site == call.site for each in callers):
        return UNKNOWN  # recursion
    if len(callers) >= MAX_CALL_DEPTH:
        leave_out(call, code)
        return UNKNOWN
    code.is_called, function.is_spent = True, on is not None
    caller = Caller(call.site, (*call.arguments, *call.keywords.values()))
    frame = enter(function, (*callers, caller), on or call.keywords.get(ir.RECEIVER))
    bind_arguments(frame, call)
    return call.world.nested(lambda: finish(frame))


def leave_out(call: "arguments.Call", code: Code) -> None:
    """The function is still run on its own, so only facts that need this caller are lost."""
    if code.is_hot or _is_urgent(call):
        cut("depth", call.site)


def run_alone(
    function: Closure, callers: tuple[Caller, ...] = (), owner: Owner | None = None
) -> Value:
    """Runs a function of which we do not know the arguments."""
    frame = enter(function, callers)
    owner = owner or function.code
    for parameter in map(ir.Parameter._make, function.code.node.parameters):
        name = parameter.pattern if type(parameter.pattern) is str else "options"
        if (
            parameter.kind != "self"
            or function.this is None
            or (function.of and type(function.this) is Class)
        ):
            hole = Unknown(name, owner, name)
            _bind(frame, parameter, instances.provided(frame, parameter, hole))
    return finish(frame)


def enter(function: Closure, callers: tuple[Caller, ...], on: Value = None) -> Frame:
    code, this, outer = function.code, function.this, function.scope
    spend(1 + len(code.node.parameters))
    is_extension = any(parameter[4] == "self" for parameter in code.node.parameters)
    if code.module.world.family.is_nominal and this is not None:
        outer = Scope(outer, holder=function.of if is_extension else this)
    frame = Frame(code.module, Scope(outer, is_function=True), callers, code, function.of)
    names = frame.scope.names
    if this is not None:
        names["this"] = this
        names |= {
            parameter[0]: this for parameter in code.node.parameters if parameter[4] == "self"
        }
    if on is not None:
        names[ir.RECEIVER] = on
    if function.of:
        names["Self"] = function.of
    if "constructor" in code.node.traits:
        frame.building = this
    return frame


def bind_arguments(frame: Frame, call: "arguments.Call") -> None:
    assert frame.code
    given, named = list(call.arguments), Record()
    for keyword, value in call.keywords.items():
        if keyword == "**":
            objects.spread_into(named, force(value))
        elif keyword not in (ir.TYPE_ARGUMENTS, ir.RECEIVER):
            named.fields[keyword] = value
    for parameter in map(ir.Parameter._make, frame.code.node.parameters):
        if (
            parameter.kind == "self"
            and type(frame.scope.names.get(parameter.pattern, frame.of)) is not Class
        ):
            if parameter.pattern in frame.scope.names:
                continue
        elif parameter.kind == "self" and parameter.pattern == "cls":
            continue
        if parameter.kind == "rest":
            value, given = Items(given), []
        elif parameter.kind == "keywords":
            value = named
        elif parameter.pattern in named.fields:
            value = named.fields.pop(parameter.pattern)
        elif given and type(given[0]) is Spread:
            # As in `(...rest) => send("GET", ...rest)`: whoever gave the rest knows this one.
            rest = settled(given[0].value)
            is_passed_on = type(rest) is Unknown and type(parameter.pattern) is str
            value = rest.called(str(parameter.pattern)) if is_passed_on else UNKNOWN
        elif given:
            value = given.pop(0)
        else:
            value = NULL
        if value is NULL and parameter.default is not None:
            value = expressions.evaluate(parameter.default, frame)
        elif (
            parameter.pattern in frame.code.plain
            and type(settled(value)) in (str, int)
            and "/" not in str(settled(value))
        ):
            value = UNKNOWN
        _bind(
            frame,
            parameter,
            instances.typed(frame, value, parameter.type) if value is not NULL else value,
        )


def _bind(frame: Frame, parameter: ir.Parameter, value: Value) -> None:
    expressions.bind(frame, parameter.pattern, value)
    if parameter.kind == "field" and type(frame.building) is Record:
        frame.building.fields[str(parameter.pattern)] = value


def finish(frame: Frame) -> Value:
    assert frame.code
    expressions.evaluate(frame.code.node.body, frame)
    return instances.typed(frame, either(frame.returns), frame.code.node.returns)
