"""The methods of text, lists and dictionaries, as all the languages spell them."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from archproof.extract.endpoints.evaluation import objects
from archproof.extract.endpoints.evaluation.formats import (
    brace_formatted,
    percent_formatted,
    substituted,
)
from archproof.extract.endpoints.evaluation.texts import (
    Pieces,
    concatenated,
    expand,
    literal,
    value_of,
    with_default,
)
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Closure,
    Handle,
    Items,
    Outside,
    Record,
    Spread,
    Text,
    Unknown,
    Value,
    either,
    force,
    items_of,
    settled,
    unknown_of,
)
from archproof.languages import ir
from archproof.model.budget import spend

if TYPE_CHECKING:
    from archproof.extract.endpoints.evaluation.arguments import Call

# Names are compared in lower case and without underscores.
_SAME_WORDS = """tostring string toowned into asstr asref clone cloned copy valueof unwrap expect
trimindent trimmargin encode decode orelsethrow configureawait touri tourl
touristring parse tolist toarray iter intoiter stream freeze context withcontext
maperr lock"""
_SAME = frozenset(_SAME_WORDS.split())
_OR_ELSE = frozenset({"unwrapor", "unwraporelse", "orelse", "orelseget", "ifempty", "ifblank"})
_ADDS = frozenset({"append", "push", "add", "pushstr", "unshift"})
_TRIMS = {
    **dict.fromkeys(("trim", "strip", "trimmatches"), "both"),
    **dict.fromkeys(
        ("trimend", "rstrip", "trimendmatches", "removesuffix", "trimsuffix", "trimright"), "end"
    ),
    **dict.fromkeys(
        ("trimstart", "lstrip", "trimstartmatches", "removeprefix", "trimprefix", "trimleft"),
        "start",
    ),
}
_CASES: dict[str, Callable[[str], str]] = {
    **dict.fromkeys(("upper", "toupper", "touppercase", "toupperinvariant"), str.upper),
    **dict.fromkeys(("lower", "tolower", "tolowercase", "tolowerinvariant"), str.lower),
}
_ENCODES = re.compile(r"(?i)encode|escape|quote|itoa|formatint|^str(ing)?$|tostring|valueof")
_COMMON = ("get", "post", "put", "patch", "delete", "head", "request", "all", "send", "subscribe")
_SUGGESTIVE = re.compile(
    r"(?i)client|session|http|api|requests|axios|kafka|producer|consumer|redis|sub|sqs"
)


def is_suggestive(call: "Call") -> bool:
    """Whether a receiver that is not yet known is worth finding out, going by the names."""
    if call.name not in call.world.rules.tables["loose"]:
        return False
    return call.name not in _COMMON or suggests_client(call.written)


def suggests_client(written: ir.Expr) -> bool:
    return bool(_SUGGESTIVE.search(ir.last_name(written)))


def method(call: "Call") -> Value | None:
    receiver, name = call.receiver, call.name.lower().replace("_", "")
    kind = type(receiver)
    if kind is Closure:
        return _of_function(call, name)
    if kind in (str, Text, Unknown, int):
        found = _of_text(call, name)
    elif kind is Items and receiver.is_text:
        return _of_builder(call, name)
    elif kind is Items:
        found = _of_list(call, name)
    elif kind is Record and not receiver.of and call.name not in receiver.fields:
        found = _of_dictionary(call, name)
    elif kind is Record and objects.declared_member(receiver, call.name) is None:
        found = _accessor(call) if call.world.family.name == "jvm" else None
    else:
        return None
    if found is None and name in _SAME and not (name in ("clone", "parse") and call.arguments):
        return receiver
    return scope_function(call) if found is None else found


def scope_function(call: "Call") -> Value | None:
    """Kotlin's `x.let { }` and its kin."""
    if call.name not in ("let", "run", "use", "also", "apply") or call.world.family.name != "jvm":
        return None
    is_on = call.name in ("run", "apply")
    result = call.run(call.given(0), call.receiver, on=call.receiver if is_on else None)
    return call.receiver if call.name in ("also", "apply") else result


def _accessor(call: "Call") -> Value | None:
    """A getter that Lombok writes."""
    if call.name.startswith("get") and not call.arguments:
        return objects.declared_member(call.receiver, call.name[3:4].lower() + call.name[4:])
    return None


def _of_function(call: "Call", name: str) -> Value | None:
    if name in ("call", "invoke"):
        return call.run(call.receiver, *call.arguments[name == "call" :])
    return call.receiver if name == "bind" else None


def _of_text(call: "Call", name: str) -> Value | None:
    text = call.receiver
    if name in _OR_ELSE:
        default = call.given(0)
        return with_default(text, call.run(default) if type(default) is Closure else default)
    if name in _TRIMS:
        return trimmed(text, _TRIMS[name], "".join(call.texts(0)) or " \n")
    if name in _CASES:
        return _changed(
            text, lambda ps: tuple(_CASES[name](p) if isinstance(p, str) else p for p in ps)
        )
    if name in ("replace", "replaceall", "replacefirst") and len(call.arguments) > 1:
        return replaced(text, call.given(0), call.arguments[1])
    if type(text) is Unknown:
        return None
    if name in ("format", "formatted"):
        if call.world.family.name != "python":
            return percent_formatted(text, call.arguments)
        return brace_formatted(text, call.arguments, call.keywords)
    if name in ("concat", "plus"):
        return concatenated([text, *call.arguments])
    if name == "to":
        return Items([text, *call.arguments])
    if name == "pushstr" and ir.is_form(call.written, "name"):
        call.frame.scope.names[call.written[1]] = concatenated([text, *call.arguments])
    if name == "join" and call.world.family.name == "python":
        return joined(call.given(0), text)
    if name in ("startswith", "endswith", "hasprefix") and (probe := call.text(0)):
        ends = {p[-1 if name == "endswith" else 0] if p else "" for p in expand(text)}
        if len(ends) == 1 and isinstance(end := ends.pop(), str):
            return end.endswith(probe) if name == "endswith" else end.startswith(probe)
    if name in ("slice", "substring") and len(call.arguments) == 1 and call.given(0) == 1:
        return trimmed(text, "start", "/")
    return None


def _changed(text: Value, change: Callable[[Pieces], Pieces]) -> Value:
    return either(value_of(change(pieces)) for pieces in expand(text))


def trimmed(text: Value, side: str, characters: str) -> Value:
    def change(pieces: Pieces) -> Pieces:
        kept = list(pieces)
        is_word = characters.strip("/\\ \n") != ""
        if side != "start" and kept and isinstance(last := kept[-1], str):
            kept[-1] = last.removesuffix(characters) if is_word else last.rstrip(characters)
        if side != "end" and kept and isinstance(first := kept[0], str):
            kept[0] = first.removeprefix(characters) if is_word else first.lstrip(characters)
        return tuple(kept)

    return _changed(text, change)


def replaced(text: Value, old: Value, new: Value) -> Value:
    """A regular expression is taken to tidy the text, and to leave its meaning."""
    wanted = literal(expand(old)[0])
    if not wanted or len(wanted) > 200:
        return text
    if wanted.startswith(("{", ":")) and type(force(new)) not in (str, Text):
        return text  # a placeholder names its parameter better than the value does
    return substituted(text, re.compile(re.escape(wanted)), lambda found, count: new)


def joined(items: Value, separator: Value) -> Value:
    if type(items) is not Items:
        return unknown_of(items)
    parts = [each for item in items_of(items) for each in (separator, item)]
    return concatenated(parts[1:])


def _of_builder(call: "Call", name: str) -> Value:
    parts = call.receiver.values
    if name in ("append", "path", "pathsegment"):
        added = [
            each for given in call.arguments for each in ("/" * (name == "pathsegment"), given)
        ]
        call.receiver.add(added)
    elif name == "replace" and len(call.arguments) > 1:
        parts[:] = [replaced(Text(tuple(parts)), call.given(0), call.arguments[1])]
    elif name == "host":
        spend(len(parts))
        parts[:0] = ["http://", call.given(0)]
    return Text(tuple(parts)) if name.startswith("to") else call.receiver


def _of_list(call: "Call", name: str) -> Value | None:
    values = call.receiver.values
    if name in _ADDS or name in ("extend", "addall", "addrange"):
        call.receiver.add(call.arguments if name in _ADDS else [*map(Spread, call.arguments)])
        return call.receiver
    if name in ("join", "jointostring"):
        return joined(call.receiver, call.given(0) if call.arguments else ",")
    if name == "concat":
        return Items([*values, *map(Spread, call.arguments)])
    if name in ("foreach", "map", "flatmap") and call.arguments:
        function = call.arguments[0]

        def results() -> Value:
            return Items([call.run(function, item) for item in items_of(call.receiver)])

        return results() if name == "foreach" else call.frame.lazily(results, name, *values[:1])
    return call.receiver if name in ("filter", "flat") else None


def entries(holder: Value) -> Value:
    holder = force(holder)
    if type(holder) is Record:
        return Items([Items([key, value]) for key, value in holder.fields.items()])
    if type(holder) is Items:
        return Items([Items([index, item]) for index, item in enumerate(items_of(holder))])
    return UNKNOWN


def _of_dictionary(call: "Call", name: str) -> Value | None:
    record = call.receiver
    if name in ("get", "pop", "getordefault") and (key := call.text(0)):
        return with_default(objects.member(call.frame, record, key), call.given(1))
    if name == "update":
        for each in (*call.arguments, Record(call.keywords)):
            objects.spread_into(record, each)
    if name == "values":
        return Items(list(record.fields.values()))
    return entries(record) if name == "items" else None


def unknown_function(call: "Call") -> Value | None:
    """What a library's function that no rule knows does to a value."""
    first = settled(call.arguments[0]) if call.arguments else NULL
    if (
        type(call.receiver) is Outside
        and type(first) is Closure
        and (found := scope_function(call))
    ):
        return found
    if _ENCODES.search(call.name) and len(call.arguments) >= 1 and call.name[:3].lower() != "url":
        is_query = type(first) in (Record, Items) or "quer" in call.name.lower()
        return Unknown("query") if is_query and type(first) is not Unknown else first
    if type(call.receiver) is Outside and call.name.lower().replace("_", "") in _OR_ELSE:
        return _of_text(call, call.name.lower().replace("_", ""))
    if type(call.receiver) is Outside and call.name in ("toString", "ToString", "unwrap", "String"):
        return call.receiver
    if isinstance(first, Handle) and call.world.family.name == "typescript":
        return first if first.kind.partition(".")[0] in call.full_name else None  # a plugin for it
    is_wrapping = call.name in ("useCallback", "debounce", "throttle", "memoize", "partial")
    return first if is_wrapping and type(first) is Closure else None
