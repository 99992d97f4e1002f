"""The keywords of JSON Schema that limit a value and hold no further schema to walk into."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from math import ceil, floor
from typing import NamedTuple

from archproof.formats.json_nodes import Node, scalar_text
from archproof.links.shapes.schema_forms import Form, meaningful, number_of

_NUMBERS = {"integer", "number"}
_COUNTS = {"Length": "string", "Items": "array", "Contains": "array", "Properties": "object"}
_ANY_TEXT = {"", ".*", "^.*", ".*$"}  # `^.*$` is not among them, since it refuses a line break.
_NO_FORMAT = {"password"}  # It only hides an input field.
_WIDER = {
    "int8": {"int16", "int32", "int64", "bigint"},
    "int16": {"int32", "int64", "bigint"},
    "int32": {"int64", "bigint"},
    "int64": {"bigint"},
    "uint32": {"uint64", "int64", "bigint"},
    "float": {"double"},
    "uri": {"uri-reference"},
}
_MOST_VALUES_SHOWN = 5


class Limit(NamedTuple):
    """A keyword by which the receiver refuses some of what the sender may send."""

    keyword: str
    sent: str | None  # its value on each side
    taken: str


def stricter(taken: Form, sent: Form) -> Iterator[Limit]:
    def applies(*types: str) -> bool:
        return sent.types is None or not sent.types.isdisjoint(types)

    for sign, keyword in ((1, "maximum"), (-1, "minimum")):
        if applies(*_NUMBERS):
            yield from _bound(
                keyword, *(_range(form, sent, keyword, sign) for form in (taken, sent))
            )
        for noun in (noun for noun, name in _COUNTS.items() if applies(name)):
            count = keyword[:3] + noun
            yield from _bound(count, _count(taken, count, sign), _count(sent, count, sign))
    if applies(*_NUMBERS):
        yield from _multiples(taken, sent)
    if applies("string"):
        for keyword in ("pattern", "contentMediaType", "contentEncoding"):
            for text in sorted(taken.texts(keyword) - sent.texts(keyword) - _ANY_TEXT):
                yield Limit(keyword, min(sent.texts(keyword), default=None), text)
    if applies("array") and taken.flag("uniqueItems") and not sent.flag("uniqueItems"):
        yield Limit("uniqueItems", None, "true")
    for name, names in _dependencies(taken).items():
        if added := names - _dependencies(sent).get(name, set()) - sent.required:
            yield Limit(f"dependentRequired of {name}", None, listed(added))
    for keyword in ("not", "if"):
        for rule in taken.given(keyword):
            if not any(_is_same(rule, other, set()) for other in sent.given(keyword)):
                yield Limit(f"'{keyword}' rule", "" if sent.given(keyword) else None, "")


def has_stricter_format(taken: Form, sent: Form) -> bool:
    offered = sent.texts("format")
    wider = {name for own in offered for name in _WIDER.get(own, ())}
    wanted = taken.texts("format") - _NO_FORMAT - offered - wider
    is_file = any("file" in form.texts("type") for form in (taken, sent))
    return bool(wanted) and taken.types == sent.types and not is_file


def listed(values: set[str] | frozenset[str]) -> str:
    more = len(values) - _MOST_VALUES_SHOWN
    shown = ", ".join(value or '""' for value in sorted(values)[:_MOST_VALUES_SHOWN])
    return f"{shown} and {more} more" if more > 0 else shown


class _Bound(NamedTuple):
    """Of two bounds, the lesser allows less."""

    signed: Decimal  # A lower bound is negated.
    is_allowed: bool  # whether the value itself is
    text: str


def _bound(keyword: str, taken: _Bound | None, sent: _Bound | None) -> Iterator[Limit]:
    if taken and (sent is None or taken[:2] < sent[:2]):
        yield Limit(keyword, sent.text if sent else None, taken.text)


def _range(form: Form, sent: Form, keyword: str, sign: int) -> _Bound | None:
    """Draft 4 marks a bound as exclusive with a flag, and later drafts give a number."""
    exclusive, bounds = f"exclusive{keyword.title()}", []
    for part in form.parts:
        for key, is_allowed in ((keyword, not part.flag(exclusive)), (exclusive, False)):
            if (number := number_of(part.text(key))) is not None:
                text = f"{part.text(key)}{'' if is_allowed else ' (exclusive)'}"
                signed = number * sign
                if sent.is_integer:
                    signed = Decimal(floor(signed) if is_allowed else ceil(signed) - 1)
                bounds.append(_Bound(signed, is_allowed or sent.is_integer, text))
    values = [number_of(value) for value in form.enum or ()] if form is sent else []
    if values and None not in values:
        bounds.append(max(_Bound(v * sign, True, str(v)) for v in values if v is not None))
    return min(bounds, default=None)


def _count(form: Form, keyword: str, sign: int) -> _Bound | None:
    counts = [number for text in form.texts(keyword) if (number := number_of(text)) is not None]
    if keyword == "minContains" and not counts and form.given("contains"):
        return _Bound(Decimal(-1), True, "1")
    bounds = (_Bound(count * sign, True, str(count)) for count in counts if count or sign > 0)
    return min(bounds, default=None)


def _multiples(taken: Form, sent: Form) -> Iterator[Limit]:
    steps = [*sent.texts("multipleOf"), *(["1"] if sent.is_integer else [])]
    known = [Fraction(step) for step in map(number_of, steps) if step]
    for text in sorted(taken.texts("multipleOf")):
        if (step := number_of(text)) and all(own % Fraction(step) for own in known):
            yield Limit("multipleOf", min(sent.texts("multipleOf"), default=None), text)


def _dependencies(form: Form) -> dict[str, set[str]]:
    return {
        name: {
            str(item.value) for node in nodes for item in node.items() if scalar_text(item.value)
        }
        for name, nodes in form.by_name("dependentRequired", "dependencies").items()
    }


def _is_same(first: Node, second: Node, seen: set[tuple[int, int]]) -> bool:
    """Whether two schemas are written alike, apart from their notes."""
    if not isinstance(first.value, dict | list) or not isinstance(second.value, dict | list):
        return type(first.value) is type(second.value) and first.value == second.value
    if (pair := (id(first.value), id(second.value))) in seen:
        return True
    seen.add(pair)

    def inner(node: Node) -> dict[object, Node]:
        parts: dict[object, Node] = {key: node.at(key) for key in meaningful(node)}
        parts |= {("property", name): n for name, n in node.at("properties").entries().items()}
        if (ref := node.text("$ref")) and (target := node.target(ref)):
            parts["$ref"] = target
        return parts | dict(enumerate(node.items()))

    ours, theirs = inner(first), inner(second)
    return ours.keys() == theirs.keys() and all(_is_same(ours[k], theirs[k], seen) for k in ours)
