from typing import get_args

import pytest

from archproof.operations.wire.rule_arguments import arguments_of
from archproof.spec import rules
from archproof.spec.parsing.cursor import DECLARATION_SHAPES
from archproof.spec.rules import Selector, selectors_of
from tests.spec.compiling import PRELUDE, WHOLE_LANGUAGE, compiled, underlined


@pytest.fixture(scope="module")
def spec():
    return compiled(WHOLE_LANGUAGE)


def ids_of(text):
    return [rule.id for rule in compiled(text).rules]


def test_the_sample_has_every_declaration_and_rule_and_no_warning(spec):
    assert {type(rule.body) for rule in spec.rules} == set(get_args(rules.RuleBody)) - {
        rules.ImplicitRule
    }
    assert all(f"\n{keyword} " in WHOLE_LANGUAGE for keyword in DECLARATION_SHAPES)
    assert spec.warnings == ()


def test_ids_hold_the_arguments_as_written(spec):
    assert [rule.id for rule in spec.rules] == [
        "Shape:DenyFlow:role presentation:role data_access",
        "Shape:DenyReach:layer top:resource secure_storage",
        "Shape:RequireFlowVia:Web:Store:Logic",
        "Shape:Layers:Web,Feature:Logic:Store",
        "Shape:Independent:Feature",
        "Shape:Only:Feature.billing:Logic:Feature.user-profile",
        "Shape:DenyCycle",
        "Shape:DenyCycle:Web:Logic",
        "Shape:DenyPackage:Logic:@aws-sdk/*",
        "Shape:DenyImportChain:Web:Store",
        "Shape:RequirePublic:Logic",
        "Shape:DenyFileCycle:Logic",
        "Shape:DenyOrphan:Logic",
        "Shape:DenyPackageEntry:undeclared:Logic",
        'Shape:DenyImport:Logic:package "pg"',
        'Shape:DenyFileChain:"a/**":"regex%3Ab"',
        "Shape:RequireVersion:Logic:requests:>=2.31",
        "Shape:DenyUnresolvedImport:*",
        "Shape:RequireSymbolsIn:Handlers:Logic,Web",
        "Shape:DenySymbols:Handlers:Store",
        "Shape:DenyUse:Handlers:java.sql:java.sql.Date",
        "Evidence:DenyDataFlow:Order:browser",
        "Evidence:RequireDataFlowVia:Order:resource vault:Store",
        "Evidence:DenyUnauthenticatedFlow:Web:Logic",
        "Evidence:DenyUnencryptedFlow:Web:Logic",
        "Evidence:RequireDependencyViaInterface:Logic:Store:Repository",
        "Evidence:RequireOperationIn:charge:Logic",
        "Evidence:RequireOperationOnDataIn:save:Order:Store",
        "Evidence:RequireContractImplementedBy:Orders:Logic",
        "Privacy:DenyClassification:PII:untrusted",
        "Privacy:DenyJurisdiction:eu:browser",
        "Trust:RequireAuth:untrusted:trusted",
        "Trust:DenyFlowWhenData:trusted:untrusted:PII",
        "Wiring:DenyInject:Web:Store",
        "Wiring:DenyInjectReach:Web:Store",
        "Wiring:DenyLifetime:singleton:scoped",
        "Wiring:DenyLifetimeReach:singleton:transient",
        "Wiring:DenyResolve:IServiceProvider:Logic",
        "Together:RequireTouched:Web:Logic",
        "Shipping:ActionRule:allow:publish:Release:registry:tag v*",
        "Shipping:PermissionRule:deny:*:contents:write:pull_request",
        "Shipping:BeforeRule:Release:npm test:npm publish",
        "Amounts:RequireValue:Order.balance >= -1.5",
        "Amounts:RequireValue:Order.lines.length > 0:Order.status == Paid",
        "Paying:RequireBefore:pay:Order.status != null",
        "Paying:EnsureAfter:pay:Order.status == Paid",
        "Sequence:RequirePrecededBy:Shipped:Paid:Order",
        "Life:StateMachine:Order:status",
        "Access:Permission:Order",
        'Estate:DenyFlow:service * except service "pay", tag "pci":external "*.psp.example"',
        'Estate:DenyShared:table:owner "payments"',
        'Estate:MaxHops:3:service "web"',
        'Estate:OnlyExposed:service "gateway":datastore "db"',
    ]


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("DenyFlow", {"from": "role presentation", "to": "role data_access"}),
        ("RequireFlowVia", {"from": "Web", "to": "Store", "via": "Logic"}),
        ("Layers", {"tiers": [["Web", "Feature"], ["Logic"], ["Store"]]}),
        ("Only", {"from": "Feature.billing", "allowed": ["Logic", "Feature.user-profile"]}),
        ("DenyCycle", {"among": []}),
        ("DenyPackage", {"from": "Logic", "package": "@aws-sdk/*"}),
        ("RequirePublic", {"target": "Logic"}),
        ("RequireAuth", {"fromTrust": "untrusted", "toTrust": "trusted"}),
        ("DenyResolve", {"service": "IServiceProvider", "from": "Logic"}),
        (
            "ActionRule",
            {
                "effect": "allow",
                "action": "publish",
                "workflow": "Release",
                "target": "registry",
                "when": {"kind": "tag", "value": "v*"},
            },
        ),
        (
            "RequireBefore",
            {
                "operation": "pay",
                "requirement": {
                    "subject": "Order",
                    "path": ["status"],
                    "relation": "!=",
                    "value": None,
                },
            },
        ),
        (
            "StateMachine",
            {
                "onType": "Order",
                "onField": "status",
                "transitions": [
                    {"kind": "allow", "from": "Draft", "to": "Paid"},
                    {"kind": "deny", "from": "Shipped", "to": "*"},
                ],
            },
        ),
    ],
)
def test_arguments_use_the_names_of_the_artifact(spec, kind, expected):
    assert arguments_of(next(rule.body for rule in spec.rules if rule.kind == kind)) == expected


@pytest.mark.parametrize(
    ("written", "literal"), [("-3", -3), ("1.5", 1.5), ("true", True), ("1.2.3", "1.2.3")]
)
def test_a_value_that_reads_as_a_literal_is_one(written, literal):
    found = rules.Comparison("Order", ("count",), "==", written).literal
    assert (found, type(found)) == (literal, type(literal))


def test_selectors_are_found_at_any_depth(spec):
    by_kind = {rule.kind: selectors_of(rule.body) for rule in spec.rules}
    assert by_kind["Layers"] == [Selector(name) for name in ("Web", "Feature", "Logic", "Store")]
    assert by_kind["DenyReach"] == [
        Selector("top", "layer"),
        Selector("secure_storage", "resource"),
    ]
    assert by_kind["PermissionRule"] == by_kind["StateMachine"] == []


def test_declarations(spec):
    backend = spec.nodes["backend"]
    assert (backend.type, backend.parameter, backend.auth) == ("cluster", "k8s", "jwt")
    assert spec.resources["vault"].trust == "trusted"
    assert [repo.branch for repo in spec.repos.values()] == ["main", None]
    web, logic = spec.components["Web"], spec.components["Logic"]
    assert (web.paths, web.owner, web.runs_on) == ("web/**", "storefront", "browser")
    assert logic.exclude == ("**/*.test.ts", "logic/generated/**")
    assert logic.public == ("logic/index.ts", "logic/types.ts")
    assert logic.handles == ("Order", "Line")
    assert spec.enums["Status"].values == ("Draft", "Paid", "Shipped")
    assert [each[:2] for each in spec.inert] == [
        ("plugin", "acme-extractor"),
        ("service", "Checkout"),
        ("test", "Reachable"),
    ]


def test_data_types(spec):
    order = spec.data_types["Order"]
    assert (order.classification, order.jurisdiction) == ("PII", "eu")
    assert {name: str(each) for name, each in order.fields.items()} == {
        "status": "Optional<Status>",
        "lines": "List<Line> | List<String>",
        "index": "Map<Map<String, Int>, Line>",
        "balance": "Float",
        "owner_id": "UUID",
    }


def test_classification_is_a_field_when_its_value_is_a_type():
    memo = compiled(PRELUDE + "data Memo { classification: Status }").data_types["Memo"]
    assert (memo.classification, list(memo.fields)) == (None, ["classification"])


def test_endpoints(spec):
    endpoints = spec.contracts["Orders"].endpoints
    assert [(each.kind, each.name, each.inputs, each.result) for each in endpoints] == [
        ("http", "GET /orders/{id}", (), "Order[]"),
        ("http", "DELETE /orders/{id}", (), None),
        ("graphql", "query order", ("UUID", "String"), "Order"),
        ("graphql", "mutation reset", (), None),
        ("grpc", "Orders.Get", ("Request",), "Reply"),
        ("grpc", "Cart.Add", ("Request",), "Reply"),
        ("queue_publish", "order.paid", (), None),
        ("queue_subscribe", "order.sent", (), None),
    ]


@pytest.mark.parametrize(
    ("denial", "demand"),
    [
        ("path_without_via A -> db via B", "flow A -> db via B"),
        ("data_path_without_via Order -> db via B", "dataflow Order -> db via B"),
        ("unauthenticated flow A -> B", "auth on flow A -> B"),
        ("unencrypted flow A -> B", "encryption on flow A -> B"),
        ("dependency A -> B without interface I", "dependency A -> B via interface I"),
        ("operation pay outside B", "operation pay in B"),
        ("operation pay on Order outside B", "operation pay on Order in B"),
    ],
)
def test_two_spellings_are_one_rule(denial, demand):
    denied = ids_of(f"{PRELUDE}invariant I {{ deny {denial} }}")
    assert len(denied) == 1
    assert denied == ids_of(f"{PRELUDE}invariant I {{ require {demand} }}")


@pytest.mark.parametrize("gap", [" ", "\n"])
def test_the_added_words_are_not_reserved(gap):
    names = ("layers", "only", "independent", "because", "ignore", "among", "cycle", "public")
    components = "".join(f'component {name} {{ paths: "{name}/**" public: "x" }}' for name in names)
    lines = (
        "layers layers > only only only -> layers, because independent independent, ignore "
        "deny cycle deny cycle among among, cycle require public public "
        'deny flow ignore -> because because "why" deny reach only -> ignore ignore type_only'
    )
    assert ids_of(f"{components} invariant only {{ {lines.replace(' ', gap)} }}") == [
        "only:Layers:layers:only",
        "only:Only:only:layers:because",
        "only:Independent:independent:ignore",
        "only:DenyCycle",
        "only:DenyCycle:among:cycle",
        "only:RequirePublic:public",
        "only:DenyFlow:ignore:because",
        "only:DenyReach:only:ignore",
    ]


def test_a_keyword_of_a_declaration_is_a_plain_word_inside_a_block():
    spec = compiled('component T { role: test paths: "t/**" layer: data }')
    assert (spec.components["T"].role, spec.components["T"].layer) == ("test", "data")


def test_because_and_ignore_cover_their_whole_block_and_no_other():
    spec = compiled(
        PRELUDE + 'invariant I { deny flow A -> B because "Keep\n   apart" deny reach A -> B\n'
        "ignore type_only } invariant J { deny flow A -> B }"
    )
    assert [(rule.because, rule.ignore_type_only) for rule in spec.rules] == [
        ("Keep apart", True),
        ("Keep apart", True),
        (None, False),
    ]


def test_a_rule_keeps_its_text_and_place():
    text = PRELUDE + "invariant I {\n  deny  flow A // why\n    -> B;\n}"
    (rule,) = compiled(text).rules
    assert rule.text == "deny flow A -> B"
    assert (rule.span.line, rule.span.column) == (3, 3)
    assert underlined(rule, text) == "deny  flow A // why\n    -> B"


def test_a_colon_in_an_argument_is_escaped():
    assert ids_of(PRELUDE + 'invariant I { deny package A -> "node:fs" }') == [
        "I:DenyPackage:A:node%3Afs"
    ]
