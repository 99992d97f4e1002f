"""Brings a JSON Schema into a form in which two spellings of one thing are equal.

References are followed, `allOf` is merged, and what stands beside `oneOf` or `anyOf` is copied into
each alternative. All drafts and OpenAPI's dialects are read alike.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal, InvalidOperation
from enum import IntEnum
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from archproof.formats.json_nodes import Files, Node, scalar_text
from archproof.links.shapes.walk import NOWHERE, Place

MOST_ALTERNATIVES = 1000
_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
_UNIONS = ("oneOf", "anyOf")
_NOTES = {"description", "title", "summary", "example", "examples", "deprecated", "$comment"}
_IMPLIED = {"properties": "object", "additionalProperties": "object", "items": "array"}
_LONGEST_VALUE = 1000


class Null(IntEnum):
    REFUSED = 0
    IN_DOUBT = 1  # The type has it and the enum lacks it, which authors often write by mistake.
    ALLOWED = 2


class Form:
    """One alternative of a schema. A value has to fit all of its parts."""

    def __init__(self, parts: Sequence[Node], name: str = "", only: str | None = None) -> None:
        self.parts = parts
        self.name = name  # from the reference to it
        self._only = only  # one of the types that the parts allow

    @property
    def place(self) -> Place:
        return self.parts[0].place if self.parts else NOWHERE

    def given(self, *keywords: str) -> list[Node]:
        return [part.at(key) for part in self.parts for key in keywords if key in part.names]

    def texts(self, keyword: str) -> set[str]:
        return {text for part in self.parts for text in part.texts(keyword)}

    def flag(self, *keywords: str) -> bool:
        return any(part.flag(keyword) for part in self.parts for keyword in keywords)

    def by_name(self, *keywords: str) -> dict[str, list[Node]]:
        found = defaultdict(list)
        for holder in self.given(*keywords):
            for name, node in holder.entries().items():
                found[name].append(node)
        return dict(found)

    @cached_property
    def properties(self) -> dict[str, list[Node]]:
        return self.by_name("properties")

    @cached_property
    def refused(self) -> set[str]:
        """`additionalProperties: false` also refuses the properties that only other parts list."""
        return {
            name
            for part in self.parts
            if is_false(part.at("additionalProperties")) and "patternProperties" not in part.names
            for name in self.properties.keys() - part.at("properties").names.keys()
        }

    @cached_property
    def required(self) -> set[str]:
        lists = (part for part in self.parts if part.text("required") is None)
        return {name for part in lists for name in part.texts("required")}

    @cached_property
    def _type_lists(self) -> list[set[str]]:
        """YAML reads an unquoted `null` as no value, and Swagger 2 calls binary text a file."""
        return [
            {_type_name(item.value) for item in node.items() or [node]}
            for node in self.given("type")
        ]

    @cached_property
    def types(self) -> frozenset[str] | None:
        """Without null. None stands for any type."""
        if self._only:
            return frozenset([self._only])
        if any(map(is_false, self.parts)) or self.enum == frozenset():
            return frozenset()
        if not self._type_lists and self.enum:
            return frozenset(map(_type_of, self.enum))
        if not self._type_lists:
            implied = [name for keyword, name in _IMPLIED.items() if self.given(keyword)]
            return frozenset(implied[:1]) or None
        common = set.intersection(*(with_integer(names) for names in self._type_lists))
        return frozenset(common - {"null", "integer" if "number" in common else ""})

    @cached_property
    def null(self) -> Null:
        if self.flag("nullable", "x-nullable"):
            return Null.ALLOWED
        is_listed = all(None in values for values in self._value_lists)
        by_type = all("null" in names for names in self._type_lists)
        if not (by_type if self._type_lists else self._value_lists and is_listed):
            return Null.REFUSED
        return Null.ALLOWED if is_listed and not self.given("not") else Null.IN_DOUBT

    @cached_property
    def _value_lists(self) -> list[set[str | None]]:
        lists = [*(node.items() for node in self.given("enum")), *zip(self.given("const"))]
        return [{_value_text(item) for item in items} for items in lists if items]

    @cached_property
    def enum(self) -> frozenset[str] | None:
        """Without null."""
        if not self._value_lists:
            return None
        return frozenset(v for v in set.intersection(*self._value_lists) if v is not None)

    @cached_property
    def by_type(self) -> "list[Form]":
        if self.types is None or len(self.types) == 1:
            return [self]
        return [Form(self.parts, self.name, name) for name in sorted(self.types)]

    @property
    def is_integer(self) -> bool:
        return self.types == frozenset(["integer"])

    def __str__(self) -> str:
        text = "anything" if self.types is None else " or ".join(sorted(self.types)) or "nothing"
        formats = ", ".join(sorted(self.texts("format")))
        return f"{text} ({formats})" if formats else text


class Schema:
    """A value has to fit one of its forms."""

    def __init__(self, forms: Sequence[Form], unread: frozenset[str] = frozenset()) -> None:
        self.place = forms[0].place if forms else NOWHERE
        self.null = max((form.null for form in forms), default=Null.REFUSED)
        self.is_too_large = len(forms) > MOST_ALTERNATIVES
        self.unread = unread  # the references that lead to nothing in the repository
        self.forms = _with_enums_joined([form for form in forms if form.types != frozenset()])

    def has(self, keyword: str) -> bool:
        return any(form.given(keyword) for form in self.forms)

    def flag(self, keyword: str) -> bool:
        return bool(self.forms) and all(form.flag(keyword) for form in self.forms)


class _Partial(NamedTuple):
    """An alternative while it is put together."""

    pending: tuple[Node, ...]
    parts: tuple[Node, ...] = ()
    choices: tuple[Sequence[Node], ...] = ()  # the lists of which one is still to be picked
    picked: tuple[str, ...] = ()  # the names of those that were


class Schemas:
    """Gives the same object for the same schema, which is how a recursive one comes to an end."""

    def __init__(self) -> None:
        # The nodes are kept, so that no later value gets one of their ids.
        self._known: dict[tuple[object, ...], tuple[Schema, Sequence[Node]]] = {}
        self._children: dict[tuple[Files, str], dict[int, dict[str, Node]]] = {}

    def of(self, nodes: Sequence[Node]) -> Schema:
        """The schema that a value fits if it fits each of the nodes."""
        ends = [*map(_past_references, nodes)]
        unique = {(node.files, id(node.value)): node for node, _ in ends}
        if (key := tuple(unique)) not in self._known:
            unread: set[str] = set()
            forms = self._forms(tuple(unique.values()), ends[0][1] if ends else "", unread)
            listed = list(islice(forms, MOST_ALTERNATIVES + 1))
            self._known[key] = Schema(listed, frozenset(unread)), nodes
        return self._known[key][0]

    def _forms(self, nodes: tuple[Node, ...], name: str, unread: set[str]) -> Iterator[Form]:
        partials = [_Partial(nodes)]
        while partials:
            pending, parts, choices, picked = partials.pop()
            queue, seen = list(pending), {id(part.value) for part in parts}
            for node in queue:
                if id(node.value) in seen:
                    continue
                seen.add(id(node.value))
                parts += (node,)
                for ref in filter(None, map(node.text, _REFERENCES)):
                    if target := node.target(ref):
                        queue.append(target)
                    else:
                        unread.add(ref)
                queue += node.at("allOf").items()
                choices += tuple(filter(None, (node.at(key).items() for key in _UNIONS)))
            if not choices:
                yield Form(parts, " ".join(filter(None, picked)) if picked else name)
                for its_name, subtype in self._subtypes(parts).items() if not picked else ():
                    partials.append(_Partial((subtype, *parts), picked=(its_name,)))
                continue
            options = [*map(_past_references, choices[0])]
            # A subtype may extend the very schema that lists it, and is then none of the others.
            chosen = [option for option in options if id(option[0].value) in seen]
            for option, its_name in reversed(chosen[:1] or options):
                partials.append(_Partial((option,), parts, choices[1:], (*picked, its_name)))

    def _subtypes(self, parts: Sequence[Node]) -> dict[str, Node]:
        """A schema with a discriminator also stands for those that extend it."""
        base = next((part for part in parts if "discriminator" in part.names), None)
        if base is None:
            return {}
        children = self._children_in(base.files, base.file)
        found = dict(children.get(id(base.value), {}))
        for node in base.at("discriminator").at("mapping").entries().values():
            if isinstance(node.value, str) and (target := base.target(node.value)):
                found[node.value.rpartition("/")[2]] = target
        for child in (pending := list(found.values())):
            further = children.get(id(child.value), {})
            pending += (node for name, node in further.items() if name not in found)
            found |= further
        others = {name: node for name, node in found.items() if node.value is not base.value}
        is_subtype = any(node.value is part.value for node in others.values() for part in parts)
        return {} if is_subtype else others

    def _children_in(self, files: Files, path: str) -> dict[int, dict[str, Node]]:
        """The named schemas of a document, by the id of each schema that they extend."""
        if (files, path) not in self._children:
            root, children = files.root(path), self._children.setdefault((files, path), {})
            for holder in (root.at("components").at("schemas"), root.at("definitions")):
                for name, written in holder.entries().items():
                    child, _ = _past_references(written)
                    for parent, _ in map(_past_references, child.at("allOf").items()):
                        children.setdefault(id(parent.value), {})[name] = child
        return self._children[files, path]


def _past_references(node: Node) -> tuple[Node, str]:
    """The schema behind references that have only notes beside them, and its name."""
    name, seen = "", set()
    while (ref := node.text("$ref")) and id(node.value) not in seen:
        seen.add(id(node.value))
        name = name or ref.rpartition("/")[2]
        if len(meaningful(node)) > 1 or not (target := node.target(ref)):
            break
        node = target
    return node, name


def _with_enums_joined(forms: list[Form]) -> list[Form]:
    """A `oneOf` of constants is how an enum gets a description for each value."""
    enums = [form for form in forms if form.enum and not form.properties]
    if len(enums) < 2 or len({form.types for form in enums}) > 1:
        return forms
    joined = Form(enums[0].parts, enums[0].name)
    joined.enum = frozenset().union(*(form.enum or () for form in enums))
    return [joined, *(form for form in forms if form not in enums)]


def meaningful(node: Node) -> list[str]:
    """The keywords that say anything about a value."""
    return [key for key in node.names if key not in _NOTES and not is_extension_key(key)]


def is_extension_key(key: str) -> bool:
    return key.startswith("x-") and key not in ("x-nullable", "x-extensible-enum")


def is_false(node: Node) -> bool:
    return (scalar_text(node.value) or "").lower() == "false" or node.names.get("not") == {}


def with_integer(types: set[str] | frozenset[str]) -> set[str]:
    return {*types, "integer"} if "number" in types else set(types)


def number_of(text: str | None) -> Decimal | None:
    try:
        number = Decimal(text or "")
    except InvalidOperation:
        return None
    return number if number.is_finite() and abs(number.adjusted()) < _LONGEST_VALUE else None


def _type_of(text: str) -> str:
    """Files give each scalar as text, so only its looks tell the type of an enum's value."""
    if (number := number_of(text)) is not None:
        return "integer" if number == int(number) else "number"
    if text in ("true", "false"):
        return "boolean"
    return {"{": "object", "[": "array"}.get(text[:1], "string")


def _type_name(value: object) -> str:
    name = scalar_text(value) or "null"
    return "string" if name == "file" else name


def _value_text(node: Node) -> str | None:
    if node.value is None or (text := scalar_text(node.value)) is not None:
        return None if node.value is None else text
    # YAML aliases can make a small file spell a value of any size.
    pieces = json.JSONEncoder(sort_keys=True).iterencode(node.value)
    return "".join(islice(pieces, _LONGEST_VALUE))
