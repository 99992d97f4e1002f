"""Follows a value into the calls that get it, and out of the functions that return it."""

import re

from archproof.extract.endpoints.reads import clients, following, functions, models
from archproof.extract.endpoints.reads.held import BODY, MESSAGE, Caller, Held, Position, Trace
from archproof.extract.endpoints.reads.located import MARKUP, UNMODELLED, Unit, called_name
from archproof.languages import ir
from archproof.model.budget import Site


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# `await` leaves no trace in the IR, so a promise or an observable stands for its value.
_SAME_VALUE = _set("catch finally toPromise ConfigureAwait GetAwaiter GetResult Recv")
_SAME_ITEMS = _set("slice reverse toReversed flat copy stream toList ToList ToArray")
_ONE_ITEM = _set("at shift pop First FirstOrDefault first")
_COUNTING = _set("size isEmpty isNotEmpty Any Count")
# Each of these gives the items of a list to a function.
_MAPPING = _set("map flatMap Select SelectMany")
_FILTERING = _set("filter sort toSorted Where")
_FINDING = _set("find findLast")
_VISITING = _set("forEach some every findIndex anyMatch")
_ITERATING = _MAPPING | _FILTERING | _FINDING | _VISITING
# These are the operators of RxJS.
_REPLACING = _set("map switchMap mergeMap concatMap exhaustMap")
_WATCHING = _set("tap filter takeWhile")
_PASSING = _set(
    """catchError finalize retry take takeUntil takeUntilDestroyed share shareReplay timeout
    delay debounceTime"""
)
_SAME_FUNCTIONS = _set(
    "firstValueFrom lastValueFrom combineLatest forkJoin Promise.resolve Promise.all asyncio.run"
)
_LISTING = _set("list sorted reversed tuple")
_TESTING = _set("len bool isinstance Boolean Array.isArray")
_STORING = re.compile(r"set([A-Z]\w*)?|next|dispatch|commit|push|toSignal|ref|signal")


def call_method(trace: Trace, unit: Unit, call: ir.Call, held: Held) -> None:
    """`held` is the receiver."""
    name, first = called_name(call), call.arguments[0] if call.arguments else None
    held = held._replace(line=call.line or held.line)
    if name in ("then", "subscribe"):
        _subscribe(trace, unit, call, held)
    elif name == "pipe":
        _pipe(trace, unit, call, 0, held)
    elif name in _SAME_VALUE:
        trace.follow(unit, call, held)
    elif not held.around and held.stage in clients.MEMBERS:
        _advance(trace, unit, call, clients.next_stage(held.stage, name), held)
    elif name in ("get", "pop") and first is not None:
        for part in following.at_key(trace, unit, held, first):
            trace.follow(unit, call, part)
    elif held.is_data and held.stage == MESSAGE and following.is_accessor(name):
        for part in following.of_message(trace, unit, held, name, is_method=True):
            trace.follow(unit, call, part)
    else:
        _call_on_list(trace, unit, call, held)


def _advance(trace: Trace, unit: Unit, call: ir.Call, stage: str | None, held: Held) -> None:
    """Takes a response one stage nearer to its body."""
    if stage is None or (stage == BODY and (call.arguments[1:] or _has_options(call))):
        trace.escape(unit, held)  # An option such as `object_hook` sees the whole body.
    elif stage == clients.DECODES:
        models.decode(trace, unit, call, held)
    elif stage != clients.HARMLESS:
        held = held._replace(stage=stage, declared=held.declared if stage == BODY else None)
        text = call.type_texts[0] if call.type_texts else ""
        trace.follow(unit, call, models.declared_as(trace, unit, call, text, held))


def _has_options(call: ir.Call) -> bool:
    return any(key not in (ir.TYPE_ARGUMENTS, "content_type") for key, _ in call.keywords)


def _call_on_list(trace: Trace, unit: Unit, call: ir.Call, held: Held) -> None:
    name, item = called_name(call), held.item()
    trace.read(unit, held)
    takes_function = name in _ITERATING and len(call.arguments) == 1 and not call.keywords
    if item and takes_function:
        give(trace, unit, call.arguments[0], item, 0)
        if name in ("sort", "toSorted"):
            give(trace, unit, call.arguments[0], item, 1)
        else:  # JavaScript's third parameter is the list.
            give(trace, unit, call.arguments[0], held, 2)
        if name in _FILTERING | _FINDING:
            trace.follow(unit, call, item if name in _FINDING else item.in_list())
    elif item and name in _SAME_ITEMS | _ONE_ITEM and all(type(a) is int for a in call.arguments):
        trace.follow(unit, call, item if name in _ONE_ITEM else item.in_list())
    elif not (item and name in _COUNTING and not call.arguments):
        trace.escape(unit, held)


def _subscribe(trace: Trace, unit: Unit, call: ir.Call, held: Held) -> None:
    first = call.arguments[0] if call.arguments else ir.NULL
    if first == ir.NULL and called_name(call) == "then":
        trace.follow(unit, call, held)
    elif first != ir.NULL:
        _observe(trace, unit, first, held)


def _observe(trace: Trace, unit: Unit, observer: ir.Expr, held: Held) -> None:
    if not isinstance(observer, ir.Map):
        give(trace, unit, observer, held, 0)
    for key, function in observer.entries if isinstance(observer, ir.Map) else ():
        if key not in ("error", "complete"):
            give(trace, unit, function if key == "next" else None, held, 0)


def _pipe(trace: Trace, unit: Unit, call: ir.Call, start: int, held: Held) -> None:
    """What an operator's function returns enters the pipe again, in `_return_to_library`."""
    for operator in call.arguments[start:]:
        name = called_name(operator) if isinstance(operator, ir.Call) else ""
        given = operator.arguments if isinstance(operator, ir.Call) else ()
        if name in _REPLACING | _WATCHING and len(given) == 1:
            _observe(trace, unit, given[0], held)
            if name in _REPLACING:
                return
        elif name not in _PASSING and (name != "first" or given):
            trace.escape(unit, held)
            return
    trace.follow(unit, call, held)


def give(trace: Trace, unit: Unit, function: ir.Expr, held: Held, position: int) -> None:
    """A library calls a function with the value. `leave` follows what that returns."""
    targets = functions.functions_named_by(trace, unit, function)
    if targets is None and position != 2:
        _hand_over(trace, unit, ir.last_name(function), held)
    for other, target in targets or ():
        _enter(trace, other, target, position, held)


def _hand_over(trace: Trace, unit: Unit, name: str, held: Held) -> None:
    is_kept = name == MARKUP or _STORING.fullmatch(name)
    (trace.keep if is_kept else trace.escape)(unit, held)


def _enter(trace: Trace, unit: Unit, function: ir.Function, place: int | str, held: Held) -> None:
    """`place` is the position or the keyword of the argument."""
    parameters = [parameter for parameter in function.parameters if parameter.kind != "self"]
    if isinstance(place, str):
        before = chosen = [p for p in parameters if p.pattern == place]
    else:
        before, chosen = parameters[: place + 1], parameters[place : place + 1]
    is_gathered = any(parameter.kind for parameter in before) or not (chosen or type(place) is int)
    if is_gathered or functions.may_be_wrapped(function) or "arguments" in unit.uses:
        trace.escape(unit, held._replace(line=function.line))
        return
    for parameter in chosen:
        held = held._replace(line=parameter.line or function.line)
        following.bind(trace, unit, function, parameter.pattern, held, parameter.type_text)


def pass_argument(trace: Trace, unit: Unit, call: ir.Call, node: ir.Expr, held: Held) -> None:
    name, written = called_name(call), ".".join(ir.written_names(call.callee))
    given: list[tuple[int | str, ir.Expr]] = [*enumerate(call.arguments), *call.keywords]
    place = next((place for place, value in given if value is node), None)
    if name in (MARKUP, UNMODELLED) or place is None:
        _hand_over(trace, unit, name, held)
        return
    if trace.language == "python" and models.decoded_by_python(trace, unit, call, node, held):
        return
    is_plain = place != "**" and not any(isinstance(a, ir.Spread) for a in call.arguments)
    if is_plain and (targets := functions.functions_named_by(trace, unit, call.callee)):
        caller = Caller(name, Site(unit.file.path, call.line), id(call))
        for other, function in targets:
            _enter(trace, other, function, place, held._replace(callers=(*held.callers, caller)))
    elif written == "asyncio.gather" and is_plain and type(place) is int:
        trace.follow(unit, call, held.inside(Position(place, len(call.arguments))))
    elif place != 0 or (call.keywords and held.stage in (BODY, MESSAGE)):
        _hand_over(trace, unit, name, held)
    else:
        _pass_first(trace, unit, call, written, held)


def _pass_first(trace: Trace, unit: Unit, call: ir.Call, written: str, held: Held) -> None:
    """`held` is the first argument of a library's function."""
    stages = (clients.FUNCTIONS.get((held.stage, name)) for name in (written, called_name(call)))
    is_ours = bool(unit.binding_of(written, call))
    if not held.around and (stage := next(filter(None, stages), None)):
        _advance(trace, unit, call, stage, held)
    elif is_ours:
        _hand_over(trace, unit, written, held)
    elif written in _TESTING:
        trace.read(unit, held)
    elif written in _SAME_FUNCTIONS and len(call.arguments) == 1:
        trace.follow(unit, call, held)
    elif written in _LISTING and (item := held.item()):
        trace.follow(unit, call, item.in_list())
    elif written == "enumerate" and (item := held.item()):
        trace.read(unit, held)
        trace.follow(unit, call, item.inside(Position(1, 2)).in_list())
    else:
        _hand_over(trace, unit, called_name(call), held)


def leave(trace: Trace, unit: Unit, node: ir.Return, held: Held) -> None:
    function = unit.function_around(node)
    # Kotlin's `return` in a lambda leaves the function around that.
    is_in_lambda = function and not function.name and node is not function.body
    if function is None or (is_in_lambda and unit.file.language.name == "Kotlin"):
        trace.escape(unit, held)
        return
    held = models.declared_as(trace, unit, node, function.returns_text, held)
    if _may_be_generator(trace, unit, node):
        held = held.in_list()
    if _return_to_library(trace, unit, function, held):
        return
    calls: functions.Calls | None
    if functions.may_be_wrapped(function):
        trace.escape(unit, held)
        return
    if held.callers and held.callers[-1].name == function.name:
        calls = models.calls_of(trace, held.callers[-1]) or None
        held = held._replace(callers=held.callers[:-1])
    elif functions.is_called_by_a_framework(trace, unit, function):
        trace.escape(unit, held)
        return
    else:
        calls, held = functions.callers_of(trace, unit, function), held._replace(callers=())
    if calls is None:
        trace.keep(unit, held)
    for other, call in calls or ():
        text = (
            call.type_texts[0] if call.type_texts and models.returns_its_argument(function) else ""
        )
        here = held._replace(line=call.line)
        trace.follow(other, call, models.declared_as(trace, other, call, text, here))


def _may_be_generator(trace: Trace, unit: Unit, node: ir.Return) -> bool:
    """Python's `yield` is lowered to a return under a condition that is not known."""
    outer = unit.parent(node)
    return trace.language == "python" and isinstance(outer, ir.If) and outer.test is None


def _return_to_library(trace: Trace, unit: Unit, function: ir.Function, held: Held) -> bool:
    """Follows the result of a function that is written as an argument, or called at once."""
    call = unit.parent(function)
    if isinstance(call, ir.Map) and function.name in ("next", "error", "complete"):
        return isinstance(outer := unit.parent(call), ir.Call) and called_name(outer) == "subscribe"
    if not isinstance(call, ir.Call):
        return False
    name, is_method, outer = called_name(call), isinstance(call.callee, ir.Get), unit.parent(call)
    is_operator = not is_method and isinstance(outer, ir.Call) and called_name(outer) == "pipe"
    if call.callee is function or (is_method and name in ("then", "catch")):
        trace.follow(unit, call, held)
    elif is_operator and isinstance(outer, ir.Call) and name in _REPLACING | {"catchError"}:
        position = next(at for at, operator in enumerate(outer.arguments) if operator is call)
        _pipe(trace, unit, outer, position + 1, held)
    elif is_method and name in _MAPPING:
        # It may be a list's method or a stream's, and a part of the body is the same in both.
        trace.follow(unit, call, held.in_list())
    elif (is_method and name in _ITERATING | {"subscribe"}) or (is_operator and name in _WATCHING):
        trace.read(unit, held)
    elif name == UNMODELLED:
        trace.escape(unit, held)
    else:
        trace.keep(unit, held) if name.startswith(("use", MARKUP)) else trace.escape(unit, held)
    return True
