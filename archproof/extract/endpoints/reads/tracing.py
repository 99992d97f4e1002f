"""Gives each call's fact what its caller reads."""

from collections import deque
from collections.abc import Iterable, Sequence

from archproof.extract.endpoints.data_types.declared import data_type
from archproof.extract.endpoints.evaluation.classes import methods_of
from archproof.extract.endpoints.evaluation.interpreter import Interpreter
from archproof.extract.endpoints.findings import Origin, findings
from archproof.extract.endpoints.reads import calls, clients, following, models
from archproof.extract.endpoints.reads.functions import functions_named_by
from archproof.extract.endpoints.reads.held import BODY, MESSAGE, Caller, Held, Trace
from archproof.extract.endpoints.reads.located import Unit, Word, file_at
from archproof.languages import ir, is_test
from archproof.model.budget import Exhausted, Site, spend
from archproof.model.fact_data import EndpointData, FieldRead
from archproof.model.facts import Fact, FactKind

_MOST_STEPS = 3_000  # expressions that are followed from one call
_STEPS_FOR_LINES = 60  # Once all has escaped, going on only finds better lines to name.
_LINES_PER_FIELD = 3
_Located = tuple[str, Fact]


class _Tracing(Trace):
    def __init__(self, interpreter: Interpreter) -> None:
        super().__init__(interpreter)
        self._pending: deque[tuple[Unit, ir.Expr, Held]] = deque()
        self._seen: set[tuple[int, Held]] = set()

    def follow(self, unit: Unit, node: ir.Expr, held: Held) -> None:
        if isinstance(node, ir.Name) and isinstance(node.identifier, Word):
            held = held._replace(line=node.identifier.line)
        if self.is_too_deep(held):
            self.escape(unit, held)
        elif (id(node), held) not in self._seen:
            self._seen.add((id(node), held))
            self._pending.append((unit, node, held))

    def finish(self) -> None:
        while self._pending:
            spend()
            if len(self._seen) > _MOST_STEPS:
                raise Exhausted
            if self.has_lost_all and len(self._seen) > _STEPS_FOR_LINES:
                return
            unit, node, held = self._pending.popleft()
            outer = unit.parent(node)
            call = unit.parent(outer) if isinstance(outer, ir.Get) else None
            if isinstance(call, ir.Call) and call.callee is outer:
                calls.call_method(self, unit, call, held)
            elif isinstance(outer, ir.Call):
                calls.pass_argument(self, unit, outer, node, held)
            elif isinstance(outer, ir.Return):
                calls.leave(self, unit, outer, held)
            elif outer is not None:
                following.into_parent(self, unit, node, outer, held)


def with_reads(interpreter: Interpreter, facts: Sequence[_Located]) -> list[_Located]:
    """Where a bound is hit or anything fails, the reads stay unknown."""
    known: dict[tuple[Site, FactKind], tuple[FieldRead, ...]] = {}

    def find(key: tuple[Site, FactKind], origins: Iterable[Origin | None]) -> None:
        trace = _Tracing(interpreter)
        if all(origin and _start(trace, origin) for origin in origins):
            trace.finish()
            known[key] = _compact(trace.reads, key[0].path)

    if interpreter.language != "rust":
        with interpreter.budget.in_use():
            interpreter.budget.renew()
            for key, origins in list(findings(interpreter).origins.items()):
                if not is_test(key[0].path):
                    interpreter.bounded(key[0], find, key, origins)

    def completed(path: str, fact: Fact) -> Fact:
        reads = known.get((Site(path, fact.line), fact.kind))
        data = fact.data_of(EndpointData)
        return fact if reads is None else fact._replace(data=data._replace(reads=reads))

    return [(path, completed(path, fact)) for path, fact in facts]


def _compact(reads: Iterable[FieldRead], own_file: str) -> tuple[FieldRead, ...]:
    """Keeps the first lines of each field, and leaves out those that only lead further down."""
    ordered = sorted(
        reads, key=lambda r: (r.path, not r.escapes, r.file != own_file, r.file, r.line)
    )
    passed = {(r.path[:end], r.file, r.line) for r in ordered for end in range(len(r.path))}
    by_path: dict[tuple[str, ...], dict[tuple[str, int], FieldRead]] = {}
    for read in ordered:
        lines = by_path.setdefault(read.path, {})
        is_implied = not read.escapes and (read.path, read.file, read.line) in passed
        if len(lines) < _LINES_PER_FIELD and not is_implied:
            file = "" if read.file == own_file else read.file
            lines.setdefault((file, read.line), read._replace(file=file))
    return tuple(read for lines in by_path.values() for read in lines.values())


def _start(trace: Trace, origin: Origin) -> bool:
    """Says whether it is known how this call delivers its response."""
    interpreter, site = trace.interpreter, origin.chain[-1]
    if clients.has_hooks(interpreter, origin.framework):
        return False
    if origin.framework in clients.DECLARATIVE:
        return _read_result_type(trace, site, origin.method)
    stage = clients.result_of(origin.framework, origin.method)
    found = file_at(interpreter, site.path).calls_at(site.line, origin.method) if stage else []
    callers = tuple(map(Caller, origin.callers, origin.chain[:-1]))
    for unit, call in found:
        held = Held(stage or "", site.line, callers=callers)
        if not _deliver(trace, unit, call, origin.framework, held):
            return False
    return bool(found)


def _deliver(trace: Trace, unit: Unit, call: ir.Call, framework: str, held: Held) -> bool:
    if held.stage == clients.DECODES:
        models.decode(trace, unit, call, held)
        return True
    if held.stage == clients.HARMLESS:
        return True
    if held.stage == MESSAGE and call.arguments[1:] and trace.language in ("jvm", "typescript"):
        # The last argument may be a callback or an observer.
        if not isinstance(call.arguments[-1], ir.Function):
            return False
        calls.give(trace, unit, call.arguments[-1], held, 1)
    if call.type_texts and framework in ("axios", "angular", "angularjs", "ky", "ofetch"):
        body = models.declared_as(trace, unit, call, call.type_texts[0], held._replace(stage=BODY))
        held = held._replace(declared=body.declared)
    if framework == "angular" and trace.interpreter.index.mentions(unit.file.path, "observe"):
        return False  # The result may be the whole response.
    if framework == "axios":
        return _intercept(trace, unit, call, held)
    trace.follow(unit, call, held)
    return True


def _intercept(trace: Trace, unit: Unit, call: ir.Call, held: Held) -> bool:
    """Any of the repository's response interceptors may see the response, and replace it."""
    interceptors = _interceptors(trace)
    if interceptors is None:
        return False
    own = held
    for other, function in interceptors:
        inner = _Intercepting(trace.interpreter, function)
        calls.give(inner, other, function, held._replace(callers=(), declared=None), 0)
        inner.finish()
        trace.reads |= inner.reads
        for result in inner.results:
            if result.stage != held.stage or result.around:
                if len(interceptors) > 1:
                    return False  # The next one would get this result.
                trace.follow(unit, call, result._replace(line=held.line, callers=held.callers))
                own = held._replace(stage=clients.UNINTERCEPTED)
    trace.follow(unit, call, own)
    return True


class _Intercepting(_Tracing):
    """It stops at what one function returns."""

    def __init__(self, interpreter: Interpreter, function: ir.Function) -> None:
        super().__init__(interpreter)
        self.results: list[Held] = []
        self._function = function

    def follow(self, unit: Unit, node: ir.Expr, held: Held) -> None:
        outer = unit.parent(node)
        if isinstance(outer, ir.Return) and unit.function_around(outer) is self._function:
            self.results.append(held)
        else:
            super().follow(unit, node, held)


def _interceptors(trace: Trace) -> list[tuple[Unit, ir.Function]] | None:
    """None if one of them cannot be found."""
    found = []
    for path in clients.files_with(trace.interpreter, "interceptors response"):
        file = file_at(trace.interpreter, path)
        for token in file.tokens("interceptors"):
            if not token.type.endswith(("identifier", "identifier_pattern")):
                continue
            unit = file.unit_of(token)
            node = unit.words.get(token.end_byte) if unit else None
            way = list(unit.ancestors(node))[:3] if unit and node else []
            match way:
                case [ir.Get(name="request"), *_] | [_, ir.Get(name="eject"), *_]:
                    pass
                case [ir.Get(name="response"), ir.Get(name="use"), ir.Call(arguments=given)] if (
                    unit
                ):
                    first = given[0] if given else ir.NULL
                    functions = [] if first == ir.NULL else functions_named_by(trace, unit, first)
                    if functions is None:
                        return None
                    found += functions
                case _:
                    return None
    return found


def _read_result_type(trace: Trace, site: Site, annotation: str) -> bool:
    """The request is an annotation on a method of an interface."""
    interpreter, is_found = trace.interpreter, False
    for holder in interpreter.modules[site.path].classes:
        for method in methods_of(holder):
            marks = (mark for mark in method.node.annotations if isinstance(mark, ir.Call))
            if any((mark.line, ir.last_name(mark)) == (site.line, annotation) for mark in marks):
                # Kotlin leaves out `Unit`, and old Retrofit takes a callback.
                text = method.node.returns_text or "Unit"
                if any("Callback" in parameter.type_text for parameter in method.node.parameters):
                    return False
                found = data_type(interpreter.frame_of(holder), text, method.node.line)
                trace.read_all(found, (), method.site)
                is_found = True
    return is_found
