"""What a call is plainly seen to send: query parameters, headers and the fields of a body.

Only what is written at the call, or in a variable with one value, counts. So a part that is not
found here may still be sent.
"""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import parse_qsl

from archproof.extract.endpoints.evaluation.modules import lower_file
from archproof.extract.orm.scopes import File, Scope
from archproof.languages import ir, suffix_of

Part = tuple[str, ...]  # such as ("query", "limit") or ("request", "address", "zip")

_OPTIONS = {
    **dict.fromkeys(("params", "query", "searchParams"), "query"),
    **dict.fromkeys(("json", "data", "body"), "request"),
    "headers": "header",
}
_BUILDERS = {
    **dict.fromkeys(("queryParam", "addQueryParameter", "SetQueryParam", "query"), "query"),
    **dict.fromkeys(("header", "addHeader", "setHeader", "SetHeader", "WithHeader"), "header"),
    **dict.fromkeys(("bodyValue", "body", "send", "json", "SetBody"), "request"),
}
_ENCODERS = ("stringify", "dumps", "URLSearchParams", "urlencode")
_FORMATTERS = ("format", "formatted", "Format", "Sprintf", "create", "URI", "Uri", "URL")
_REMOVERS = ("pop", "popitem", "clear", "remove", "delete")
_WITH_BODY = re.compile(r"(?i)(post|put|patch)(For\w+|AsJsonAsync)?")
_INSERTED = "\0"  # stands for a value that is not known
_DEEPEST = 12


class SentParts:
    def __init__(self, path: str, content: bytes) -> None:
        self._file = File(path, ir.read_all((lower_file(suffix_of(path), content) or [()])[0]))
        self._shrunk = {ir.dotted(_holder_of(node)) for node in ir.descendants(*self._file.tree)}

    def at(self, line: int, route: str) -> set[Part]:
        """What every request for the route on this line sends. A header's name is in lower case."""
        words = re.sub(r"\{[^}]*\}", "/", route.partition(" ")[2]).split("/")
        last = next(filter(None, reversed(words)), "")
        each = [
            set(self._of_call(call, scope, url))
            for call, scope in self._file.calls
            if line in (call.line, call.start_line) and ir.last_name(call) not in _FORMATTERS
            for url in [self._text(_url_of(call), scope)]
            if last and last in url.partition("?")[0]
        ]
        parts = set.intersection(*each) if each else set()
        return {tuple(map(str.lower, part)) if part[0] == "header" else part for part in parts}

    def _of_call(self, call: ir.Call, scope: Scope, url: str) -> Iterator[Part]:
        yield from (("query", name) for name, _ in parse_qsl(url.partition("?")[2]))
        options, rest = list(call.keywords), call.arguments[1:]
        if rest and _WITH_BODY.fullmatch(ir.last_name(call)):
            given = self._entries(rest[0], scope)
            # axios takes the body here, and ky and got take their options.
            if not any(key in _OPTIONS for key, _ in given):
                options.append(("body", rest[0]))
                rest = rest[1:]
        options += (entry for argument in rest for entry in self._entries(argument, scope))
        for key, value in options:
            if key in _OPTIONS:
                yield from self._below((_OPTIONS[key],), value, scope)
        for step in self._chain(call):
            if (place := _BUILDERS.get(ir.last_name(step))) and step.arguments:
                name = step.arguments[0]
                if isinstance(name, str) and len(step.arguments) > 1:
                    yield place, name
                else:
                    yield from self._below((place,), name, scope)

    def _chain(self, call: ir.Call) -> Sequence[ir.Call]:
        """The calls that are chained with this one, before it and after it."""
        chains = (list(_steps(outer)) for outer, _ in self._file.calls)
        return max((c for c in chains if any(step is call for step in c)), key=len)

    def _below(self, part: Part, value: ir.Expr, scope: Scope) -> Iterator[Part]:
        value = self._value(value, scope)
        if value in (ir.NULL, ir.Name("name", "undefined")) or len(part) > _DEEPEST:
            return
        yield part
        if isinstance(value, ir.List) and value.items:
            inner = (set(self._below(part, item, scope)) for item in value.items)
            yield from set.intersection(*inner)
        for key, item in self._entries(value, scope):
            yield from self._below((*part, key), item, scope)

    def _entries(self, value: ir.Expr, scope: Scope) -> list[tuple[str, ir.Expr]]:
        entries: Sequence[tuple[ir.Expr, ir.Expr]] = ()
        match value := self._value(value, scope):
            case ir.Map():
                entries = value.entries
            case ir.Call() if ir.dotted(value) == "dict":
                entries = value.keywords
            case ir.Call() if ir.dotted(value) == "Map.of":
                entries = list(zip(value.arguments[::2], value.arguments[1::2], strict=False))
        return [(key, item) for key, item in entries if isinstance(key, str)]

    def _value(self, value: ir.Expr, scope: Scope) -> ir.Expr:
        """Looks through casts, encoders and the variables that are given one value."""
        for _ in range(_DEEPEST):
            match value:
                case ir.Cast():
                    value = value.value
                case ir.Call() if ir.last_name(value) in _ENCODERS and len(value.arguments) == 1:
                    value = value.arguments[0]
                case ir.Name() if bound := self._only_value(value.identifier, scope):
                    value = bound
                case _:
                    break
        return value

    def _only_value(self, name: str, scope: Scope) -> ir.Expr:
        while scope.parent and name not in scope.bindings:
            scope = scope.parent
        bindings = scope.bindings.get(name, ())
        if len(bindings) != 1 or name in self._shrunk:
            return None
        return None if isinstance(bindings[0].declaration, ir.Parameter) else bindings[0].value

    def _text(self, value: ir.Expr, scope: Scope, depth: int = 0) -> str:
        parts: Sequence[ir.Expr] = ()
        match value := self._value(value, scope):
            case str():
                return value
            case ir.Text():
                parts = value.parts
            case ir.Operation(operator="+" | "%"):
                parts = value.left, value.right
            case ir.Call() if ir.last_name(value) in _FORMATTERS:
                holder = value.callee.holder if isinstance(value.callee, ir.Get) else None
                parts = [holder] if isinstance(holder, str) else value.arguments[:1]
        texts = (self._text(part, scope, depth + 1) for part in parts if depth < _DEEPEST)
        return "".join(texts) or _INSERTED


def _url_of(call: ir.Call) -> ir.Expr:
    """It is the first argument, or follows a method as in `request("GET", url)`."""
    is_after_method = ir.last_name(call) in ("request", "NewRequest") and len(call.arguments) > 1
    return call.arguments[is_after_method] if call.arguments else dict(call.keywords).get("url")


def _steps(call: ir.Expr) -> Iterator[ir.Call]:
    while isinstance(call, ir.Call):
        yield call
        call = call.callee.holder if isinstance(call.callee, ir.Get) else None


def _holder_of(node: ir.Node) -> ir.Expr:
    """The collection from which this node may take an entry away."""
    if isinstance(node, ir.Index):  # Python's `del a[key]` is lowered to no more than this.
        return node.holder
    if isinstance(node, ir.Mutate) and isinstance(node.target, ir.Get):
        return node.target.holder
    return node.holder if isinstance(node, ir.Get) and node.name in _REMOVERS else None
