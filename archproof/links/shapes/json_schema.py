"""The one comparison of JSON Schemas. A request may widen, and a response may narrow.

Whoever receives a value has to take all that the sender may send. Beyond that, a field that is
removed is a change in both directions: a caller reads it, or counts on its effect.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from heapq import nlargest
from itertools import permutations, starmap
from typing import Any, Literal

from archproof.formats.json_nodes import Files, Node
from archproof.links.shapes.schema_forms import Form, Schema, Schemas, is_false, with_integer
from archproof.links.shapes.schema_limits import Limit, has_stricter_format, listed, stricter
from archproof.links.shapes.walk import Change, Edge, Walk
from archproof.model.fact_data import ANY_KEY

Direction = Literal["request", "response"]
_Pair = tuple[Schema, Schema] | tuple[Form, Form]  # the old and the new
_Found = Iterator[Change | Edge[_Pair]]

_SCALARS = {"string", "integer", "number", "boolean"}
_OTHER_FIELDS = ("additionalProperties", "unevaluatedProperties")
_MOST_TRIALS = 20


def compare(
    old: Mapping[str, Any], new: Mapping[str, Any], direction: Direction, is_text: bool = False
) -> list[Change]:
    """The changes that can break a caller, between two schemas that are plain dictionaries.

    Each may refer to parts of itself, as with `#/$defs/Order`. Any part may say where it is
    declared, with `x-file` and `x-line`. A reference that leads nowhere stands for a type that is
    not known: it equals the same reference, and anything else in its place is a gap.
    """
    before, after = (Files().add("", schema) for schema in (old, new))
    return Comparison(direction, is_text).changes([before], [after])


class Comparison:
    """It remembers what it has compared, so one serves all the endpoints of a document."""

    def __init__(self, direction: Direction, is_text: bool = False) -> None:
        """With `is_text`, values travel as text, as in a query, a header or a form."""
        self._is_request, self._is_text = direction == "request", is_text
        self._schemas = Schemas()
        self._walk: Walk[_Pair] = Walk(self._compare)

    def changes(self, old: Sequence[Node], new: Sequence[Node]) -> list[Change]:
        """A value fits a side if it fits each of its nodes, so no node allows anything."""
        pair = self._schemas.of(old), self._schemas.of(new)
        changes = self._walk.changes(pair, not self._is_request)
        return [c if c.place[1] or not new else c._replace(place=new[0].place) for c in changes]

    def _ordered(self, first: Any, second: Any) -> tuple[Any, Any]:
        """Turns the old and the new into the sender and the receiver, and back."""
        return (first, second) if self._is_request else (second, first)

    def _compare(self, pair: _Pair) -> _Found:
        match pair:
            case Schema() as was, Schema() as now:
                yield from self._schema(was, now)
            case Form() as before, Form() as after:
                yield from self._form(before, after)

    def _schema(self, was: Schema, now: Schema) -> _Found:
        if was.unread != now.unread:
            text = f"refers to {listed(was.unread ^ now.unread)}, which could not be read"
            yield Change("", text, now.place, is_gap=True)
            return
        if was.is_too_large or now.is_too_large:
            yield Change("", "has too many alternatives", now.place, is_gap=True)
            return
        sent, taken = self._ordered(was, now)
        if sent.null > taken.null and not any(map(_allows_anything, taken.forms)):
            text = f"may {'no longer' if self._is_request else 'now'} be null"
            yield Change("", text, now.place)
        if len(was.forms) == len(now.forms) == 1:
            yield Edge((was.forms[0], now.forms[0]), "", now.place)
        elif was.forms and not now.forms and not self._is_request:
            yield Change("", "no longer has a value", now.place)
        else:
            yield from self._alternatives(sent, taken, now)

    def _alternatives(self, sent: Schema, taken: Schema, now: Schema) -> _Found:
        """Each alternative that may be sent needs one on the other side that takes it."""
        senders, takers = ([f for form in s.forms for f in form.by_type] for s in (sent, taken))
        is_exclusive = taken.has("oneOf") and sent.has("anyOf") and not sent.has("oneOf")
        if (
            self._is_request
            and is_exclusive
            and any(starmap(self._may_take, permutations(takers, 2)))
        ):
            yield Change("", "no longer takes what fits two alternatives", now.place)
        partners = self._partners(senders, takers)
        for form in senders:
            partner = partners.get(form)
            # A response's alternative that lost a field must not pass for another one.
            if not (partner and (len(takers) == 1 or not self._is_request)):
                others = (other for other in takers if self._may_take(other, form))
                likeliest = nlargest(_MOST_TRIALS, others, key=partial(_likeness, form))
                if any(self._walk.is_compatible(self._ordered(form, f)) for f in likeliest):
                    continue
            if partner:
                yield Edge(self._ordered(form, partner), "", now.place)
            else:
                verb = "no longer takes" if self._is_request else "may now be"
                yield Change("", f"{verb} {form.name or form}", now.place)

    def _partners(self, senders: list[Form], takers: list[Form]) -> dict[Form, Form]:
        """Says which alternative became which: by its name, else by its fields."""
        partners: dict[Form, Form] = {}
        free = dict.fromkeys(takers)
        tests: list[Callable[[Form, Form], object]] = [
            lambda ours, theirs: (
                ours.name and (ours.name, ours.types) == (theirs.name, theirs.types)
            ),
            lambda ours, theirs: (
                _outline(ours) == _outline(theirs) and self._may_take(theirs, ours)
            ),
            lambda ours, theirs: self._may_take(theirs, ours),
        ]
        for fits in tests:
            for form in (form for form in senders if form not in partners):
                if fitting := [other for other in free if fits(form, other)]:
                    partners[form] = max(fitting, key=partial(_likeness, form))
                    del free[partners[form]]
        return partners

    def _may_take(self, taken: Form, sent: Form) -> bool:
        """Alternatives are told apart by their types, and by a field with a fixed value."""
        for name in taken.properties.keys() & sent.properties.keys():
            tags = [self._schemas.of(form.properties[name]).forms for form in (taken, sent)]
            values = [forms[0].enum for forms in tags if len(forms) == 1 and forms[0].enum]
            if len(values) == 2 and values[0].isdisjoint(values[1]):
                return False
        return self._takes_type(taken, sent)

    def _takes_type(self, taken: Form, sent: Form) -> bool:
        if taken.types is None:
            return True
        wide = with_integer(taken.types)
        if self._is_text and "string" in wide:
            wide |= _SCALARS
        return sent.types is not None and sent.types <= wide

    def _form(self, was: Form, now: Form) -> _Found:
        sent, taken = self._ordered(was, now)
        is_scalar = sent.types and sent.types <= _SCALARS
        if self._is_text and self._is_request and is_scalar and taken.types == {"array"}:
            # One value in a query is also a list of one.
            yield self._edge(was.parts, now.given("items"), "", now)
            return
        if not self._takes_type(taken, sent) or has_stricter_format(taken, sent):
            yield Change("", f"changed from {was} to {now}", now.place)
            return
        texts = [*self._values(sent, taken), *map(self._worded, stricter(taken, sent))]
        yield from (Change("", text, now.place) for text in texts)
        if sent.types is None or "object" in sent.types:
            yield from self._fields(was, now)
            yield from self._other_fields(was, now)
        if sent.types is None or "array" in sent.types:
            yield from self._items(was, now)
        yield from self._conditions(was, now)

    def _values(self, sent: Form, taken: Form) -> Iterator[str]:
        verb = "no longer takes" if self._is_request else "may now be"
        if taken.enum is not None and sent.enum is None:
            yield f"{verb} {'every' if self._is_request else 'any'} value"
        elif taken.enum is not None and (others := (sent.enum or frozenset()) - taken.enum):
            yield f"{verb} {listed(others)}"
        had, has = (form.texts("x-extensible-enum") for form in (sent, taken))
        if self._is_request and has and had - has:
            yield f"{verb} {listed(had - has)}"
        (sent_tag, had), (taken_tag, has) = _discriminator(sent), _discriminator(taken)
        if sent_tag and taken_tag and sent_tag != taken_tag:
            yield "changed its discriminator from {} to {}".format(
                *self._ordered(sent_tag, taken_tag)
            )
        elif has and had - has and has - had:
            yield f"{verb} the {taken_tag} {listed(had - has)}"

    def _worded(self, limit: Limit) -> str:
        was, now = self._ordered(limit.sent, limit.taken)
        if was is None or now is None:
            value = f" of {limit.taken}" if limit.taken else ""
            return f"{'now has a' if was is None else 'lost its'} {limit.keyword}{value}"
        return f"changed its {limit.keyword}" + (f" from {was} to {now}" if was else "")

    def _fields(self, was: Form, now: Form) -> _Found:
        had, has = self._exchanged(was), self._exchanged(now)
        sent_as = _earlier_names(had, has) if self._is_request else {}
        has = {sent_as.get(name, name): nodes for name, nodes in has.items()}
        for name, nodes in had.items():
            field, keys = f".{name}", (name,)
            # Generators write inherited fields in this way, so those that stay so are compared.
            if name in now.refused and name not in was.refused:
                yield Change(field, "is now refused by additionalProperties", now.place, keys)
            elif name in has and not any(map(is_false, has[name])):
                yield self._edge(nodes, has[name], field, now, keys)
            elif name not in now.properties and (values := _map_values(now)) and self._is_request:
                yield self._edge(nodes, values, field, now, keys)
            elif not any(map(is_false, nodes)):
                yield Change(field, "was removed", now.place, keys)
        before = was.required - (was.properties.keys() - had.keys())
        after = now.required - (now.properties.keys() - has.keys() - sent_as.keys())
        after = {sent_as.get(name, name) for name in after}
        promised, needed = self._ordered(before, after)
        for name in sorted(needed - promised):
            if self._is_request or name in has or name not in had:
                text = "is newly required" if self._is_request else "may now be missing"
                place = has[name][0].place if name in has else now.place
                yield Change(f".{name}", text, place, (name,))

    def _exchanged(self, form: Form) -> dict[str, list[Node]]:
        unsent = "readOnly" if self._is_request else "writeOnly"
        fields = form.properties.items()
        return {name: nodes for name, nodes in fields if not self._schemas.of(nodes).flag(unsent)}

    def _other_fields(self, was: Form, now: Form) -> _Found:
        """A response may always gain a field, even if its schema said that it has no others."""
        sent, taken = self._ordered(was, now)
        if _is_closed(taken) and not _is_closed(sent) and self._is_request:
            yield Change("", "no longer takes other fields", now.place)
        elif _is_closed(now) and _map_values(was):
            yield Change("", "no longer has other fields", now.place)
        elif _map_values(taken) and not _is_closed(sent):
            # A request whose schema lists fields, and is silent on others, is taken to have none.
            if self._is_request and sent.properties and not _map_values(sent):
                return
            yield self._edge(_map_values(was), _map_values(now), "[]", now, (ANY_KEY,))

    def _items(self, was: Form, now: Form) -> _Found:
        (had, old_rest), (has, rest) = _positions(was), _positions(now)
        for index in range(max(len(had), len(has))):
            before, after = had.get(index, old_rest), has.get(index, rest)
            yield self._edge(before, after, f"[{index}]", now)
        if not any(map(is_false, self._ordered(old_rest, rest)[0])):
            yield self._edge(old_rest, rest, "[]", now)

    def _conditions(self, was: Form, now: Form) -> _Found:
        sent, taken = self._ordered(_inner_schemas(was), _inner_schemas(now))
        for (keyword, field, keys), nodes in taken.items():
            if other := sent.get((keyword, field, keys)):
                yield self._edge(*self._ordered(other, nodes), field, now, keys)
            elif not all(map(_allows_anything, self._schemas.of(nodes).forms)) or is_false(
                nodes[0]
            ):
                yield Change("", self._worded(Limit(f"'{keyword}' rule", None, "")), now.place)

    def _edge(
        self,
        old: Sequence[Node],
        new: Sequence[Node],
        field: str,
        holder: Form,
        keys: tuple[str, ...] = (),
    ) -> Edge[_Pair]:
        pair = self._schemas.of(old), self._schemas.of(new)
        return Edge(pair, field, new[0].place if new else holder.place, keys)


def _earlier_names(had: Mapping[str, object], has: Mapping[str, list[Node]]) -> dict[str, str]:
    """A field that is made from code may say which other keys its decoder takes for it."""
    lost = had.keys() - has.keys()
    return {
        name: earlier
        for name in has.keys() - had.keys()
        for earlier in sorted(lost)
        if earlier in has[name][0].texts("x-aliases")
        or (has[name][0].flag("x-ignores-case") and earlier.lower() == name.lower())
    }


def _allows_anything(form: Form) -> bool:
    limits = stricter(form, Form(()))
    return form.types is None and form.enum is None and not form.required and not any(limits)


def _outline(form: Form) -> object:
    return form.types, form.properties.keys(), form.required, form.enum


def _likeness(first: Form, second: Form) -> tuple[int, ...]:
    ours, theirs = first.properties.keys(), second.properties.keys()
    is_same = bool(first.name) and first.name == second.name
    return is_same, first.types == second.types, len(ours & theirs), -len(ours ^ theirs)


def _discriminator(form: Form) -> tuple[str | None, set[str]]:
    """The field that tells the alternatives apart, and the values that are mapped."""
    for node in form.given("discriminator"):
        name = node.value if isinstance(node.value, str) else node.text("propertyName")
        return name, set(node.at("mapping").names)
    return None, set()


def _is_closed(form: Form) -> bool:
    return any(map(is_false, form.given(*_OTHER_FIELDS)))


def _map_values(form: Form) -> list[Node]:
    return [node for node in form.given(*_OTHER_FIELDS) if node.names and not is_false(node)]


def _positions(form: Form) -> tuple[dict[int, list[Node]], list[Node]]:
    """The schemas of a list's first items, and of the rest. Old drafts call both `items`."""
    first: dict[int, list[Node]] = {}
    for node in form.given("prefixItems", "items"):
        for index, item in enumerate(node.items()):
            first.setdefault(index, []).append(item)
    rest = form.given("items", "additionalItems", "unevaluatedItems")
    return first, [node for node in rest if not node.items()]


def _inner_schemas(form: Form) -> dict[tuple[str, str, tuple[str, ...]], list[Node]]:
    """The rarer keywords that hold a schema, each with the step of a path that it is."""
    found: dict[tuple[str, str, tuple[str, ...]], list[Node]] = {
        ("then", "", ()): form.given("then"),
        ("else", "", ()): form.given("else"),
        ("contains", "[]", ()): form.given("contains"),
        ("propertyNames", "{keys}", (ANY_KEY,)): form.given("propertyNames"),
        ("contentSchema", "", ()): form.given("contentSchema"),
    }
    for pattern, nodes in form.by_name("patternProperties").items():
        found[f"patternProperties {pattern}", "[]", (ANY_KEY,)] = nodes
    for name, nodes in form.by_name("dependentSchemas", "dependencies").items():
        found[f"dependentSchemas {name}", "", ()] = [node for node in nodes if not node.items()]
    return {key: nodes for key, nodes in found.items() if nodes}
