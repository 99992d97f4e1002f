"""Whether a change to a GraphQL schema breaks an operation."""

import graphql
import pytest

from archproof.formats.graphql_selections import parse, root_fields
from archproof.links.shapes import WHOLE
from tests.links.test_shapes import compared, found

SCHEMA = """
type Query { order(id: ID!): Order  orders(filter: Filter, first: Int): [Order!]!  pet: Pet }
type Order { id: ID! total: Int! note: String state: State parent: Order lines(top: Int): [Line] }
type Line { sku: String }
enum State { OPEN PAID }
input Filter { state: State  text: String }
union Pet = Cat | Dog
type Cat { name: String  lives: Int }
type Dog { name: String! }
"""
OPERATIONS = {
    "plain": "{ order(id: 1) { id total state } }",
    "alias": "{ order(id: 1) { total: note } }",
    "deep": "{ order(id: 1) { parent { parent { ...F } } } } fragment F on Order { lines { sku } }",
    "top": "{ order(id: 1) { lines(top: 3) { __typename } } }",
    "literal": "{ orders(filter: {state: OPEN}, first: 5) { id } }",
    "variables": "query($f: Filter, $n: Int) { orders(filter: $f, first: $n) { id } }",
    "default": "query($n: Int = 1) { orders(first: $n) { id } }",
    "cat": "{ pet { ... on Cat { name } } }",
    "dog": "{ pet { ... on Dog { name } } }",
}
CHANGES = [
    ("total: Int!", "", "plain"),
    ("total: Int!", "total: Int", "plain"),
    ("note: String", "note: String!", ""),
    ("note: String", "note: Int", "alias"),
    ("sku: String", "code: String", "deep"),
    ("lines(top: Int)", "lines", "top"),
    ("lines(top: Int)", "lines(top: Int!)", "deep"),
    ("lines(top: Int)", "lines(top: Int! = 1)", ""),
    ("lines(top: Int)", "lines(top: Float)", ""),
    ("first: Int", "first: Int!", "variables"),
    ("first: Int", "first: Int, shop: ID!", "literal variables default"),
    ("order(id: ID!)", "order(id: ID)", ""),
    ("OPEN PAID", "OPEN", "variables"),
    ("OPEN PAID", "PAID", "literal variables"),
    ("OPEN PAID", "OPEN PAID SENT", ""),
    ("text: String", "", "variables"),
    ("text: String", "text: String!", "literal variables"),
    ("Filter", "Search", "variables"),
    ("Cat | Dog", "Cat", "dog"),
    ("Cat", "Lion", "cat"),
    ("name: String!", "name: String", "dog"),
    ("pet: Pet", "", "cat dog"),
]


def is_broken(operation, breaks):
    [root] = root_fields(parse(operation, "", 1), lambda _: [])
    own = [change for _, change in breaks if change.address.name == root.name]
    return any(c.field == WHOLE or any(map(c.hurts, root.reads)) for c in own)


@pytest.mark.parametrize(("old", "new", "broken"), CHANGES)
def test_the_selection_decides_who_breaks(old, new, broken):
    changed = SCHEMA.replace(old, new)
    breaks, gaps = compared({"a.graphql": SCHEMA}, {"a.graphql": changed})
    assert not gaps
    assert [name for name, text in OPERATIONS.items() if is_broken(text, breaks)] == broken.split()
    before, after = map(graphql.build_schema, (SCHEMA, changed))
    assert bool(breaks) == bool(graphql.find_breaking_changes(before, after))
    refused = {n for n, text in OPERATIONS.items() if graphql.validate(after, graphql.parse(text))}
    assert refused <= set(broken.split())


def test_a_fragment_that_is_not_found_may_select_anything_below_it():
    breaks, _ = compared({"a.graphql": SCHEMA}, {"a.graphql": SCHEMA.replace("sku", "code")})
    assert is_broken("{ order(id: 1) { ...Missing } }", breaks)
    assert not is_broken("{ pet { ...Missing } }", breaks)
    assert [(c.address.name, c.response_path, c.line) for _, c in breaks] == [
        ("query order", ("lines", "sku"), 4),
        ("query orders", ("lines", "sku"), 4),
    ]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.ts", "// it's `quoted`\nconst a = gql`\n${base}\n# A comment\n%s\n`;"),
        ("a.js", 'const a = `#graphql\n\n\n"""An \\`order\\`."""\n%s`;'),
        ("a.py", '"""Types."""\n\n\ntype_defs = """\n%s"""'),
        ("A.java", 'class A {\n\n\nString sdl = """\n%s"""; }'),
        ("a.go", "package a\n\n\n\nconst sdl = `%s`"),
        ("a.ts", '\n\n\n\nbuildSchema("%s");'),
    ],
)
def test_types_in_code_join_those_in_files(path, code):
    root = {"root.graphqls": "schema { query: Root } type Root { order: Order }"}
    old, new = ({path: code % f"type Order {{ id: ID {more} }}"} for more in ("total: Int", ""))
    [(file, change)], gaps = compared(root | old, root | new)
    assert (file, change.line, str(change), gaps) == (path, 5, "Order.total was removed", [])


def test_neither_an_old_copy_nor_another_project_hides_a_removal():
    old, new = (f"type Query {{ a: A }} type A {{ id: ID {more} }}" for more in ("x: Int", ""))
    others = {"api/copy.graphql": old, "web/s.graphql": old, "web/package.json": "{}"}
    before, after = (others | {"api/s.graphql": text} for text in (old, new))
    assert found(before, after) == "A.x was removed"


def test_what_cannot_be_compared_is_a_gap():
    old = {"a.graphql": "type Query { a: A } type A { id: ID } directive @cached on FIELD"}
    for text, cause in [
        ("type Query { a: ", "not valid GraphQL"),
        ("type Query { a: A } directive @cached on FIELD", "A is no longer defined"),
        ("type Query { a: A } type A { id: ID }", "@cached changed"),
        ("", "schema is gone"),
    ]:
        breaks, gaps = compared(old, {"a.graphql": text})
        assert not breaks
        assert cause in gaps[0].message
