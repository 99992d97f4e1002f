"""Each mistake gives exactly one error, in these words."""

import pytest

from tests.spec.compiling import PRELUDE, diagnostics, errors, underlined, worded

DECLARATIONS = [
    ("compnent C {}", "expected a declaration, found 'compnent' (did you mean 'component'?)"),
    ("component data {}", "expected a name, found 'data' ('data' is a reserved word)"),
    (
        "component my-api {}",
        "expected a name, found 'my-api' (a name holds only ASCII letters, digits and '_')",
    ),
    ("# note", "'#' does not start a comment (use '//')"),
    (
        "deny flow A -> B",
        "expected a declaration, found 'deny' (a rule belongs in a block: invariant Name { … })",
    ),
    ('component A { paths: "x" }', "component 'A' is already declared at architecture.ag:1"),
    ("node A : server {}", "node 'A' has the name of the component at architecture.ag:1"),
    ("resource db : sensor {}", "resource 'db' has the name of the node at architecture.ag:1"),
    ("node n : postgress {}", "unknown node type 'postgress' (did you mean 'postgres'?)"),
    ("node n : sensor {}", "'sensor' is a resource type (declare 'n' as a resource)"),
    (
        "node n : server { trust: maybe }",
        "unknown trust value 'maybe' (use 'semi_trusted', 'trusted' or 'untrusted')",
    ),
    ("node n : server { auth: }", "'auth' has no value"),
    ("node n : server { auth: jwt; }", "this kind of block takes no ';' (remove it)"),
    ("component C {}", "component 'C' has no 'paths' (add paths: \"<glob>\")"),
    (
        'component C { path: "c" }',
        "component 'C' has 'path' but no 'paths' (did you mean 'paths'?)",
    ),
    (
        'component C { paths: "c" each: "d" }',
        "component 'C' has both 'paths' and 'each' (keep one)",
    ),
    ('component C { paths: "" }', "the glob is empty"),
    ('component C { paths: "c" exclude: "" }', "the glob is empty"),
    ("component C { paths: c/*.{a,b} }", "expected a glob in double quotes, found 'c'"),
    (
        'component C { paths: "c", "d" }',
        "'paths' takes one glob (join several globs with braces, as in \"{src,lib}/**\")",
    ),
    ('component C { paths: "c" runs_on: A }', "'A' is a component, but a node is needed here"),
    ('component C { paths: "c" role: domian }', "unknown role 'domian' (did you mean 'domain'?)"),
    ('component C { paths: "c" repo: Shop }', "unknown repo 'Shop'"),
    ('component C { paths: "c" consumes: Api, X }', "unknown contract 'X'"),
    ('component C { paths: "c" handles: Status }', "unknown data type 'Status'"),
    ("enum E {}", "enum 'E' has no values"),
    ("enum E { X | X }", "enum 'E' repeats the value 'X'"),
    ("enum E { X, Y, Z }", "expected a value, found ',' (separate values with '|')"),
    ("data D { a: List<Strng> }", "unknown type 'Strng' (did you mean 'String'?)"),
    ("data D { a: Map<Int> }", "'Map' takes 2 type arguments, not 1"),
    ("data D { a: List }", "'List' needs its type arguments, between '<' and '>'"),
    (
        'contract C { GET "/a" -> User GTE "/b" -> User }',
        "expected an endpoint, found 'GTE' (did you mean 'GET'?)",
    ),
    ("contract C { GET /a/{id} }", "expected a path in double quotes, found '/'"),
    ("service S { runs_on: anywhere }", "service 'S' has no 'failure_mode'"),
    (
        "data_policy P { deny classification x -> trusted }",
        "no data type has the classification 'x'",
    ),
    ("data_policy P { deny jurisdiction x -> db }", "no data type has the jurisdiction 'x'"),
    (
        "trust_policy P { require auth trustd -> trusted }",
        "unknown trust level 'trustd' (did you mean 'trusted'?)",
    ),
    ("di_policy P { deny inject A -> db }", "'db' is a node, but a component is needed here"),
    ("change_policy P { require touched X when touched A }", "unknown component 'X'"),
    ("workflow_policy P { deny deploy * -> A }", "'A' is a component, but a node is needed here"),
    (
        "workflow_policy P { deny permission A contents: all }",
        "unknown access level 'all' (use 'none', 'read' or 'write')",
    ),
    ("machine M on X.status { deny transition * -> Y }", "unknown data type 'X'"),
    ("machine M on Order.stat {}", "'Order' has no field 'stat' (did you mean 'status'?)"),
    ("machine M on Order.count {}", "a machine needs an enum field, but 'count' is 'Int'"),
    (
        "machine M on Order.status { deny transition * -> Ajar }",
        "'Ajar' is not a value of 'Status'",
    ),
    ("permission P on X { allow * -> * }", "unknown data type or component 'X'"),
    ("permission P on A { allow X.Y -> * }", "unknown enum 'X'"),
    ("permission P on A { allow Status.X -> * }", "'X' is not a value of 'Status'"),
    ("permission P on Order { allow * -> * when x }", "'Order' has no field 'x'"),
    ("value_policy P { require Order.first.x == 1 }", "'Line' has no field 'x'"),
    (
        "value_policy P { require Order.note.length > 1 }",
        "'String' has no field 'length' (only a List has a length)",
    ),
    ("value_policy P { require Order.note > 1 }", "'>' needs a number, but 'note' is 'String'"),
    ('value_policy P { require Order.status == "X" }', "'X' is not a value of 'Status'"),
    (
        "value_policy P { require Order.count < 5ms }",
        "expected a number without a unit, found '5ms'",
    ),
    ("operation_policy P { ensure after pay Order.x == 1 }", "'Order' has no field 'x'"),
    ("event_policy P { require event E preceded_by F by X }", "unknown data type or component 'X'"),
]

RULES = [
    ("dney flow A -> B", "expected a rule, found 'dney' (did you mean 'deny'?)"),
    ("deny flwo A -> B", "expected something to deny, found 'flwo' (did you mean 'flow'?)"),
    (
        "allow flow A -> B",
        "an invariant has no 'allow' rules "
        "(what no rule denies is allowed; for an allow-list write 'only A -> B, C')",
    ),
    ("deny flow A B", "expected '->', found 'B'"),
    ("deny flow A -> Stor", "unknown component, node or resource 'Stor' (did you mean 'Store'?)"),
    ("deny flow A -> role test", "no component has the role 'test'"),
    ("deny flow A -> layer topp", "no component has the layer 'topp' (did you mean 'top'?)"),
    ("deny flow A -> resource sensor", "no resource has the type 'sensor'"),
    ("deny flow A -> resource x", "unknown resource or resource type 'x'"),
    ("deny dataflow X -> B", "unknown data type 'X'"),
    ("require operation pay on X in A", "unknown data type 'X'"),
    (
        "require contract Api implemented_by B",
        "component 'B' does not implement 'Api' (add 'implements: Api' to it)",
    ),
    ("require contract X implemented_by B", "unknown contract 'X'"),
    ("deny flow A.x -> B", "'A.x' names a member, but 'A' has no 'each'"),
    ("deny flow Feature.a-b -> B", "the member 'a-b' needs quotes (write \"a-b\")"),
    ("layers A, B", "'layers' needs two tiers (write 'layers Higher > Lower')"),
    ("layers A > B > A", "'A' is in two tiers"),
    ("layers B > role domain", "'B' is in two tiers"),
    ("layers Feature > Feature.x", "'Feature.x' is in two tiers"),
    ("layers Feature.x > Feature", "'Feature.x' is in two tiers"),
    ("layers A > db", "'db' is a node, but a component is needed here"),
    ("independent A B", "expected ',' or the next rule, found 'B'"),
    (
        "independent A, A",
        "'independent' needs two members, but has only 'A' "
        "(add another, or name an 'each' family, a role or a layer)",
    ),
    (
        "deny cycle among Feature.x",
        "'deny cycle among' needs two members, but has only 'Feature.x' "
        "(add another, or name an 'each' family, a role or a layer)",
    ),
    (
        "deny cycle amnog A, B",
        "expected 'among' or the next rule, found 'amnog' (did you mean 'among'?)",
    ),
    (
        "only resource vault -> A",
        "'resource vault' selects resources, but a component is needed here",
    ),
    ("deny import_chain A -> vault", "'vault' is a resource, but a component is needed here"),
    ('deny package A -> ""', "the glob is empty"),
    (
        "require public role domain",
        "component 'Store' declares no 'public' files (add public: \"<glob>\" to it)",
    ),
    (
        "ignore typeonly",
        "expected 'type_only', 'import', 'calls' or 'messages', found 'typeonly'"
        " (did you mean 'type_only'?)",
    ),
]


@pytest.mark.parametrize(
    ("text", "message"),
    DECLARATIONS + [(f"invariant I {{ {rule} }}", message) for rule, message in RULES],
)
def test_one_mistake_gives_one_error(text, message):
    found = diagnostics(PRELUDE + text)
    assert worded(found) == [message]
    assert (found[0].span.line, found[0].excerpt) == (2, text)


@pytest.mark.parametrize("text", ["", "// nothing yet\n", "invariant I { deny cycle }"])
def test_a_spec_needs_a_component(text):
    (found,) = diagnostics(text)
    assert found.message == "the spec declares no component, so there is nothing to check"


def test_syntax_errors_and_unknown_names_come_together_in_order():
    text = PRELUDE + (
        "invariant I {\n"
        "  deny flow A -> Nowhere\n"
        "  dney flow A -> B\n"
        "  dney flow B -> A\n"
        "  deny flow A ->\n"
        "  layers A > Missing\n"
        "  require flow A -> B; deny reach Absent -> B\n"
        "}\n"
        "node n : mainframe {}\n"
    )
    assert [(each.span.line, underlined(each, text)) for each in diagnostics(text)] == [
        (3, "Nowhere"),
        (4, "dney"),
        (5, "dney"),
        (6, "->"),
        (7, "Missing"),
        (8, ";"),
        (8, "Absent"),
        (10, "mainframe"),
    ]


@pytest.mark.parametrize(
    "broken",
    [
        'compnent C { paths: "c" layer: low public: "p" }',
        'C { paths: "c" layer: low public: "p" }',
        'component C paths: "c" layer: low public: "p" }',
        'component C { paths: "c" layer low public: "p" }',
        'component C { paths: "c" layer: low public: "p"',
        'component C { paths: "c layer: low }',
    ],
)
def test_a_broken_declaration_causes_no_further_errors(broken):
    rules = 'invariant I { deny flow C -> layer low require public C because "x" }'
    assert [each.span.line for each in diagnostics(f"{PRELUDE}{broken}\n{rules}")] == [2]


def test_a_broken_type_causes_no_further_errors():
    text = PRELUDE + (
        "enum E { X, Y }\n"
        "data D { e: E n Int }\n"
        "data F { g: Gone }\n"
        "value_policy P { require D.e == Y require D.n > 1 require F.g.h > 1 }"
    )
    assert [each.span.line for each in diagnostics(text)] == [2, 3, 4]


def test_a_missing_brace_is_reported_where_it_opens():
    assert errors(PRELUDE + "invariant I { deny flow A -> B\ninvariant J { deny cycle }") == [
        "this '{' is never closed (add '}' before 'invariant')"
    ]


def test_spans_count_code_points():
    text = '// 🙂é\r\n\tcomponent A { owner: "🙂" paths: "a" runs_on: nowhere }\r\n'
    (found,) = diagnostics(text)
    assert underlined(found, text) == "nowhere"
    assert (found.span.line, found.span.column) == (2, 47)
    assert found.excerpt == text.split("\r\n")[1]
