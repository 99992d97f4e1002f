"""Which changes to a JSON Schema break a caller."""

import pytest

from archproof.links.shapes.json_schema import compare

TEXT, NUMBER = {"type": "string"}, {"type": "integer"}
NULLABLE = {"anyOf": [TEXT, {"type": "null"}]}
CLOSED = {"additionalProperties": False}
SELF = {"$ref": "#"}


def thing(*required, **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def tagged(tag, **properties):
    return thing("kind", kind={"const": tag}, **properties)


def found(old, new, direction, **options):
    return "; ".join(
        f"{c.field} {c.change}".strip() for c in compare(old, new, direction, **options)
    )


@pytest.mark.parametrize(
    ("old", "new", "request_breaks", "response_breaks"),
    [
        (thing(a=TEXT), thing(a=TEXT, b=TEXT), "", ""),
        (thing(a=TEXT), thing(), ".a was removed", ".a was removed"),
        (thing(a=TEXT), thing("a", a=TEXT), ".a is newly required", ""),
        (thing(), thing("a", a=TEXT), ".a is newly required", ""),
        (thing(), thing("a", a=TEXT | {"readOnly": True}), "", ""),
        (thing(a=TEXT), thing(a=TEXT | {"writeOnly": True}), "", ".a was removed"),
        (thing("a", a=TEXT), thing(a=TEXT), "", ".a may now be missing"),
        (TEXT, NUMBER, "changed from string to integer", "changed from string to integer"),
        (NUMBER, {"type": "number"}, "", "changed from integer to number"),
        (TEXT, NULLABLE, "", "may now be null"),
        (NULLABLE, TEXT, "may no longer be null", ""),
        (NULLABLE, TEXT | {"nullable": True}, "", ""),
        (NULLABLE, {"type": ["string", "null"]}, "", ""),
        (TEXT | {"enum": ["a", "b"]}, TEXT | {"enum": ["a"]}, "no longer takes b", ""),
        (TEXT | {"enum": ["a"]}, TEXT | {"enum": ["a", "b"]}, "", "may now be b"),
        ({"enum": ["a", "b"]}, {"oneOf": [{"const": "a"}, {"const": "b"}]}, "", ""),
        (TEXT, {"oneOf": [TEXT, NUMBER]}, "", "may now be integer"),
        ({"type": ["string", "integer"]}, {"oneOf": [NUMBER, TEXT]}, "", ""),
        ({"items": thing(a=TEXT)}, {"items": thing()}, "[].a was removed", "[].a was removed"),
        (thing(a=TEXT, b=TEXT), {"allOf": [thing(a=TEXT), thing(b=TEXT)]}, "", ""),
        (
            thing(a=TEXT, b=TEXT) | CLOSED,
            thing(a=TEXT) | CLOSED | {"allOf": [thing(b=TEXT)]},
            ".b is now refused by additionalProperties",
            ".b is now refused by additionalProperties",
        ),
        (
            thing(a=TEXT) | CLOSED | {"allOf": [thing(b=TEXT)]},
            thing(a=TEXT) | CLOSED | {"allOf": [thing(b=NULLABLE)]},
            "",
            ".b may now be null",
        ),
        (TEXT, TEXT | {"pattern": ".*"}, "", ""),
        (TEXT, TEXT | {"pattern": "^.*$"}, "now has a pattern of ^.*$", ""),
        (NUMBER | {"format": "int64"}, NUMBER, "", "changed from integer (int64) to integer"),
        (
            {"allOf": [thing(a=TEXT), thing(a={"maxLength": 9})]},
            {"allOf": [thing(a=TEXT), thing(a={"maxLength": 3})]},
            ".a changed its maxLength from 9 to 3",
            "",
        ),
        (
            thing(a=TEXT) | {"oneOf": [thing(b=TEXT), thing(c=TEXT)]},
            {"oneOf": [thing(b=TEXT), thing(c=TEXT)]},
            ".a was removed",
            ".a was removed",
        ),
        (
            {"anyOf": [thing(a=TEXT), thing(a=TEXT, b=TEXT)]},
            {"anyOf": [thing(a=TEXT), thing(a=TEXT, c=TEXT)]},
            ".b was removed",
            ".b was removed",
        ),
        (
            {"oneOf": [tagged("a"), tagged("b")]},
            {"oneOf": [tagged("c"), tagged("b"), tagged("a")]},
            "",
            "may now be object",
        ),
        (
            {"$ref": "#/$defs/T", "$defs": {"T": TEXT}},
            {"$ref": "#/$defs/T", "$defs": {"T": TEXT}, "minLength": 1},
            "now has a minLength of 1",
            "",
        ),
        (
            {"prefixItems": [TEXT, TEXT], "type": "array"},
            {"prefixItems": [TEXT, NULLABLE], "type": "array"},
            "",
            "[1] may now be null",
        ),
        ({"anyOf": [TEXT, NUMBER]}, {"oneOf": [TEXT, NUMBER]}, "", ""),
        (
            {"anyOf": [thing(a=TEXT), thing(b=TEXT)]},
            {"oneOf": [thing(a=TEXT), thing(b=TEXT)]},
            "no longer takes what fits two alternatives",
            "",
        ),
        (NUMBER | {"minimum": 1}, NUMBER | {"exclusiveMinimum": 0}, "", ""),
        (NUMBER | {"maximum": 5}, NUMBER, "", "lost its maximum of 5"),
        (
            {"maximum": 5},
            {"maximum": 5, "exclusiveMaximum": True},
            "changed its maximum from 5 to 5 (exclusive)",
            "",
        ),
        ({"multipleOf": 0.1}, {"multipleOf": 0.3}, "changed its multipleOf from 0.1 to 0.3", ""),
        (TEXT, TEXT | {"minLength": 0, "pattern": ".*"}, "", ""),
        (TEXT, TEXT | {"pattern": "^a"}, "now has a pattern of ^a", ""),
        (TEXT | {"format": "date"}, TEXT, "", "changed from string (date) to string"),
        (thing(), thing() | {"additionalProperties": False}, "no longer takes other fields", ""),
        (TEXT, TEXT | {"not": {"const": "a"}}, "now has a 'not' rule", ""),
        ({"not": {"const": "a"}}, {"not": {"const": "a", "title": "A"}}, "", ""),
        (
            thing(),
            thing() | {"dependentRequired": {"a": ["b"]}},
            "now has a dependentRequired of a of b",
            "",
        ),
    ],
)
def test_a_request_may_widen_and_a_response_narrow(old, new, request_breaks, response_breaks):
    assert found(old, new, "request") == request_breaks
    assert found(old, new, "response") == response_breaks
    assert found(new, new, "request") == found(old, old, "response") == ""


def test_text_has_no_types():
    assert found(NUMBER, TEXT, "request", is_text=True) == ""
    assert found(TEXT, {"type": "array", "items": TEXT}, "request", is_text=True) == ""
    assert found(TEXT, NUMBER, "request", is_text=True) == "changed from string to integer"


def test_a_change_to_a_response_is_found_on_every_path_that_a_caller_may_read():
    def order(**fields):
        address = {"$ref": "#/$defs/Address"}
        whole = thing(home=address, stops={"items": address}, parent=SELF, id=TEXT)
        whole["properties"]["by_name"] = {"additionalProperties": address}
        return whole | {"$defs": {"Address": thing(**fields)}}

    paths = {change.response_path for change in compare(order(zip=TEXT), order(), "response")}
    assert paths == {("home", "zip"), ("stops", "zip"), ("by_name", "*", "zip"), ("parent",)}
    assert [change.response_path for change in compare(TEXT, NUMBER, "response")] == [None]


def test_a_discriminator_leads_to_the_schemas_that_extend_its_own():
    def pets(**fields):
        pet = {"$ref": "#/definitions/Pet"}
        base = thing(kind=TEXT) | {"discriminator": "kind"}
        return pet | {"definitions": {"Pet": base, "Cat": {"allOf": [pet, thing(**fields)]}}}

    assert found(pets(lives=NUMBER), pets(), "request") == ".lives was removed"
    assert found(pets(lives=NUMBER), pets(), "response") == ".lives was removed"


def test_an_unknown_type_equals_only_itself():
    money, other = (
        thing(a={"$ref": "unknown:Money"}),
        thing(a=TEXT | {"x-file": "a.py", "x-line": 7}),
    )
    assert compare(money, money, "response") == []
    [change] = compare(money, other, "response")
    assert (change.field, change.is_gap, change.place) == (".a", True, ("a.py", 7))
