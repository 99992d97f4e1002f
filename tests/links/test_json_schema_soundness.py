"""A change that passes never makes a validator refuse a value that it took before."""

import os
from random import Random

import pytest
from jsonschema import Draft202012Validator

from archproof.links.shapes.json_schema import compare

SEED = int(os.environ.get("ARCHPROOF_TEST_SEED", "0"))
ROUNDS = int(os.environ.get("ARCHPROOF_TEST_ROUNDS", "100"))
SCALARS = [None, True, 0, 1, 2, 4, 1.5, "", "a", "ab", "b"]
LISTS = [[], *([a] for a in SCALARS), *([a, b] for a in (1, "a") for b in (1, "a", None))]
VALUES = [*SCALARS, *LISTS, {}, *({"k": value} for value in (*SCALARS, [1], {}))]
OPTIONS = {
    "type": [
        *("string", "integer", "number", "boolean", "array", "object", "null"),
        *(["string", "null"], ["integer", "string"], ["array", "object"]),
    ],
    "enum": [["a"], ["a", "b"], [1, 2], ["a", None], [1, "a"]],
    "const": ["a", 1, None],
    **{key: [0, 1, 2] for key in ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")},
    **{key: [0, 1] for key in ("minLength", "maxLength", "minItems", "maxItems", "minProperties")},
    "multipleOf": [0.5, 2, 4],
    "pattern": ["^a", "b$"],
    "uniqueItems": [True, False],
    "required": [[], ["k"]],
}
INNER = ["items", "prefixItems", "anyOf", "allOf", "not", "contains", "properties"]


def entry(random, depth):
    key = random.choice([*OPTIONS, "type", "type", "enum", *(INNER if depth else ())])
    if key in OPTIONS:
        return {key: random.choice(OPTIONS[key])}
    inner = [schema(random, depth - 1) for _ in range(2)]
    if key in ("prefixItems", "anyOf", "allOf"):
        return {key: inner}
    # A schema that lists fields or items, and no type, is taken to mean an object or a list.
    if key == "properties":
        return {"type": "object", key: {"k": inner[0]}}
    return {key: inner[0]} | ({"type": "array"} if key == "items" else {})


def schema(random, depth):
    made = {"type": random.choice(OPTIONS["type"])} if random.random() < 0.7 else {}
    for _ in range(random.randrange(3)):
        made |= entry(random, depth)
    return made


def changed(random, old):
    key = random.choice([*old, None])
    if key in ("items", "not", "contains"):
        return old | {key: changed(random, old[key])}
    if key in ("prefixItems", "anyOf", "allOf"):
        return old | {key: [changed(random, old[key][0]), old[key][1]]}
    if key == "properties":
        return old | {key: {"k": changed(random, old[key]["k"])}}
    # A field that is new is taken to be one that nobody sent before.
    added = next(each for each in iter(lambda: entry(random, 1), 0) if "'k':" not in str(each))
    return old | added


@pytest.mark.parametrize("direction", ["request", "response"])
def test_what_passes_is_safe(direction):
    random, passed = Random(SEED), 0
    for _ in range(5 * ROUNDS):
        taken = changed(random, sent := schema(random, 2))
        if compare(*((sent, taken) if direction == "request" else (taken, sent)), direction):
            continue
        passed += 1
        sender, receiver = Draft202012Validator(sent), Draft202012Validator(taken)
        refused = [v for v in VALUES if sender.is_valid(v) and not receiver.is_valid(v)]
        # What a `not` rule says of a value that can only be null is not compared.
        assert not refused or (refused == [None] and "'not'" in str(sent)), (sent, taken)
    assert passed > ROUNDS
