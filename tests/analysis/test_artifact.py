"""aglc's `architecture.o` means what the spec that it was compiled from means."""

import json
from copy import deepcopy

import pytest

from archproof.model.errors import ArchproofError
from archproof.spec.compiler import compile_spec
from tests.support import run_cli, write

SPEC = """
repo Shop "github.com/acme/shop" branch = "main"
plugin "acme-extractor"
node browser : edge_desktop { trust: untrusted }
node backend : cluster(k8s) { trust: trusted auth: jwt protocol: https }
resource vault : secure_storage {}
enum Status { Draft | Paid }
data Order { classification: pii jurisdiction: eu status: Optional<Status> total: Money }
component Web { paths: "web/**" runs_on: browser role: presentation layer: top consumes: Orders }
component Logic { paths: "logic/**" runs_on: backend implements: Orders handles: Order }
component Store { paths: "store/**" runs_on: backend }
component Far { paths: "far/**" runs_on: backend repo: Shop }
contract Orders {
  GET "/orders/{id}" -> Order[]
  DELETE "/orders/{id}"
  query order(id: UUID) -> Order
  rpc Get(Request) -> Reply
  publishes: "paid"
  subscribes: "sent"
}
invariant Shape {
  deny flow Web -> Store
  deny reach Store -> Web
  require flow Web -> Store via Logic
  require auth on flow Web -> Logic
  require encryption on flow Web -> Logic
  deny dataflow Order -> browser
  require dataflow Order -> vault via Store
  require dependency Logic -> Store via interface Repository
  require operation charge in Logic
  require operation save on Order in Store
  require contract Orders implemented_by Logic
}
data_policy Privacy { deny classification pii -> untrusted deny jurisdiction eu -> browser }
trust_policy Trust {
  require auth untrusted -> trusted
  deny flow trusted -> untrusted when data pii
}
di_policy Wiring {
  deny inject Web -> Store
  deny inject_reach Web -> Store
  deny lifetime singleton -> scoped
  deny lifetime_reach singleton -> transient
  deny resolve IServiceProvider from Logic
}
change_policy Together { require touched Web when touched Logic }
workflow_policy Shipping {
  allow publish Web -> backend when tag "v*"
  deny permission * contents: write when pull_request
  require before Web "npm test" -> "npm publish"
}
value_policy Amounts { require Order.total >= 0.0000001 when Order.status == Paid }
operation_policy Paying {
  require before pay Order.status != null
  ensure after pay Order.total > 0
}
event_policy Sequence { require event Shipped preceded_by Paid by Order }
machine Life on Order.status { allow transition Draft -> Paid; deny transition Paid -> * }
permission Access on Order { allow Status.Paid -> read | write when total; deny * -> * }
"""


def rule(kind, source=None, **more):
    return {"kind": kind, **({"from": source} if source else {}), **more}


def block(name, *rules):
    return [{"name": name, "rules": list(rules)}]


def compared(field, relation, value):
    return {"subject": "Order", "path": [field], "relation": relation, "value": value}


ARTIFACT = {
    "schemaVersion": 14,
    "sourcePath": "C:\\shop\\architecture.ag",
    "constraints": ["(declare-sort Entity 0)"],
    "repos": [{"name": "Shop", "url": "github.com/acme/shop", "branch": "main"}],
    "plugins": ["acme-extractor"],
    "nodes": [
        {"name": "browser", "type": "edge_desktop", "trust": "untrusted"},
        {"name": "backend", "type": "cluster(k8s)", "trust": "trusted"}
        | {"auth": "jwt", "protocol": "https"},
    ],
    "resources": [{"name": "vault", "type": "secure_storage"}],
    "enums": [{"name": "Status", "values": ["Draft", "Paid"]}],
    "dataTypes": [
        {
            "name": "Order",
            "classification": "pii",
            "jurisdiction": "eu",
            "fields": [
                {"key": "status", "typeExpr": "Optional<Status>"},
                {"key": "total", "typeExpr": "Money"},
            ],
        }
    ],
    "mappings": {"Web": "web/**", "Logic": "logic/**", "Store": "store/**", "Far": "far/**"},
    "componentNodes": {"Web": "browser", "Logic": "backend", "Store": "backend", "Far": "backend"},
    "componentRepos": {"Far": "Shop"},
    "componentMeta": [{"component": "Web", "role": "presentation", "layer": "top"}],
    "componentData": [{"component": "Logic", "handles": ["Order"]}],
    "componentContracts": [
        {"component": "Web", "implements": [], "consumes": ["Orders"]},
        {"component": "Logic", "implements": ["Orders"], "consumes": []},
    ],
    "contracts": [
        {
            "name": "Orders",
            "endpoints": [
                rule("http", method="GET", path="/orders/{id}", returnType="Order[]"),
                {"method": "DELETE", "path": "/orders/{id}"},
                rule("graphql", operation="query", operationName="order", inputTypes=["UUID"])
                | {"returnType": "Order"},
                rule("grpc", rpcName="Get", inputMessage="Request", outputMessage="Reply"),
                rule("queue_publish", topic="paid"),
                rule("queue_subscribe", topic="sent"),
            ],
        }
    ],
    "invariants": block(
        "Shape",
        rule("DenyFlow", "Web", to="Store"),
        rule("DenyReach", "Store", to="Web"),
        rule("RequireFlowVia", "Web", to="Store", via="Logic"),
        rule("DenyUnauthenticatedFlow", "Web", to="Logic"),
        rule("DenyUnencryptedFlow", "Web", to="Logic"),
        rule("DenyDataFlow", data="Order", to="browser"),
        rule("RequireDataFlowVia", data="Order", to="vault", via="Store"),
        rule("RequireDependencyViaInterface", "Logic", to="Store", interface="Repository"),
        rule("RequireOperationIn", operation="charge", component="Logic"),
        rule("RequireOperationOnDataIn", operation="save", data="Order", component="Store"),
        rule("RequireContractImplementedBy", contract="Orders", component="Logic"),
    ),
    "dataPolicies": block(
        "Privacy",
        rule("DenyClassification", classification="pii", toTrust="untrusted"),
        rule("DenyJurisdiction", jurisdiction="eu", to="browser"),
    ),
    "trustPolicies": block(
        "Trust",
        rule("RequireAuth", fromTrust="untrusted", toTrust="trusted"),
        rule("DenyFlowWhenData", fromTrust="trusted", toTrust="untrusted", classification="pii"),
    ),
    "diPolicies": block(
        "Wiring",
        rule("DenyInject", "Web", to="Store"),
        rule("DenyInjectReach", "Web", to="Store"),
        rule("DenyLifetime", "singleton", to="scoped"),
        rule("DenyLifetimeReach", "singleton", to="transient"),
        rule("DenyResolve", "Logic", service="IServiceProvider"),
    ),
    "changePolicies": block("Together", rule("RequireTouched", required="Web", trigger="Logic")),
    "workflowPolicies": block(
        "Shipping",
        rule("ActionRule", effect="allow", action="publish", workflow="Web", target="backend")
        | {"when": rule("tag", value="v*")},
        rule("PermissionRule", effect="deny", workflow="*", permission="contents", access="write")
        | {"when": rule("pull_request")},
        rule("BeforeRule", workflow="Web", before="npm test", after="npm publish"),
    ),
    "valuePolicies": block(
        "Amounts",
        rule("RequireValue", requirement=compared("total", ">=", 1e-7))
        | {"when": compared("status", "==", "Paid")},
    ),
    "operationPolicies": block(
        "Paying",
        rule("RequireBefore", operation="pay", requirement=compared("status", "!=", None)),
        rule("EnsureAfter", operation="pay", requirement=compared("total", ">", 0)),
    ),
    "eventPolicies": block(
        "Sequence",
        rule("RequirePrecededBy", event="Shipped", precededBy="Paid", scope="Order"),
    ),
    "stateMachines": [
        {"name": "Life", "onType": "Order", "onField": "status"}
        | {"transitions": [rule("allow", "Draft", to="Paid"), rule("deny", "Paid", to="*")]}
    ],
    "permissions": [
        {
            "name": "Access",
            "onType": "Order",
            "rules": [
                rule("allow", roleEnum="Status", roleValue="Paid", operations=["read", "write"])
                | {"whenField": "total"},
                rule("deny", roleEnum="*", roleValue="*", operations=["*"]),
            ],
        }
    ],
}
SMALL = {
    "schemaVersion": 5,
    "mappings": {"Web": "web/**", "Store": "store/**"},
    "invariants": block("Shape", rule("DenyFlow", "Web", to="Store")),
}
CODE = {"web/a.ts": "import '../store/b';\n", "store/b.ts": "import '../web/a';\n"}


def loaded(content, name="architecture.o"):
    text = content if isinstance(content, str) else json.dumps(content, indent=1)
    return compile_spec(name, lambda _: text.encode())


def without_places(value):
    if isinstance(value, dict):
        return {key: without_places(each) for key, each in value.items()}
    if hasattr(value, "_asdict"):
        left_out = ("span", "text", "digest", "files", "warnings")
        return without_places({k: v for k, v in value._asdict().items() if k not in left_out})
    return [without_places(each) for each in value] if isinstance(value, tuple) else value


def test_an_artifact_gives_the_declarations_and_rules_of_its_spec():
    assert without_places(loaded(ARTIFACT)) == without_places(loaded(SPEC, "architecture.ag"))


def test_an_artifact_gives_the_verdict_of_its_spec(tmp_path):
    write(tmp_path, {**CODE, "architecture.ag": SPEC, "architecture.o": json.dumps(ARTIFACT)})
    first, second = (
        json.loads(run_cli(tmp_path, "check", "--format", "json", "--spec", name).stdout)
        for name in ("architecture.ag", "architecture.o")
    )
    assert len(first["violations"]) >= 3
    assert first["violations"] == second["violations"]


def test_an_artifact_is_the_default_only_where_there_is_no_source(tmp_path):
    write(tmp_path, {**CODE, "architecture.o": json.dumps(SMALL)})
    assert run_cli(tmp_path / "web", "check").returncode == 1
    write(tmp_path, {"architecture.ag": 'component Web { paths: "web/**" }'})
    assert run_cli(tmp_path, "check").returncode == 0


def test_a_rule_is_placed_in_the_json():
    text = json.dumps(SMALL, indent=1)
    span = loaded(text).rules[0].span
    assert json.JSONDecoder().raw_decode(text, span.start)[0]["kind"] == "DenyFlow"


def test_the_first_version_has_untyped_nodes_and_says_so():
    rules = block("Shape", rule("DenyFlow", "Web", to="db"))
    old = {**SMALL, "schemaVersion": 1, "constraints": ["(assert (IsNode db))"]}
    spec = loaded({**old, "invariants": rules})
    assert list(spec.nodes) == ["db"]
    assert "does not say what type of node 'db' is" in spec.warnings[0].message


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"schemaVersion": 15}, "14 is the newest known"),
        ({"schemaVersion": None}, "no artifact of aglc"),
        ({"mappings": []}, "'mappings' must be an object"),
        ({"mappings": {"Web": 'a" } //'}}, "without double quotes"),
        ({"mappings": {"Web": "/etc/**", "Store": "s/**"}}, "relative to the project root"),
        ({"invariants": {}}, "'invariants' must be a list"),
        ({"invariants": block("A } //")}, "must be a name"),
        ({"invariants": block("A", rule("DenyAll"))}, "no known kind: 'DenyAll'"),
        ({"invariants": block("A", rule("DenyFlow", "Web"))}, r"rules\[0\].to' is missing"),
        ({"invariants": block("A", rule("DenyFlow", "Web", to="Stor"))}, "did you mean 'Store'"),
        ({"invariant": SMALL["invariants"]}, "did you mean 'invariants'"),
        ({"trustPolicies": ARTIFACT["trustPolicies"]}, "without 'componentNodes'"),
    ],
)
def test_a_damaged_artifact_is_refused_with_its_place_and_cause(change, cause):
    with pytest.raises(ArchproofError, match=rf"^architecture.o:\d+:\d+: .*{cause}"):
        loaded({**SMALL, **change})


@pytest.mark.parametrize("text", ["", "\x7fELF\x02", "[]", "null", '{"a": ', "[" * 100_000])
def test_what_is_no_artifact_is_refused(text):
    with pytest.raises(ArchproofError, match=r"^architecture.o:1:"):
        loaded(text)


def test_no_value_of_the_wrong_type_gives_a_traceback():
    def places(holder):
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            yield holder, key
            yield from places(holder[key]) if isinstance(holder[key], dict | list) else ()

    artifact, refused = deepcopy(ARTIFACT), 0
    for number, (holder, key) in enumerate(list(places(artifact))):
        kept, holder[key] = holder[key], [None, 1.5, [[]], {"a": 1}, "\ud800"][number % 5]
        try:
            loaded(artifact)
        except ArchproofError:
            refused += 1
        holder[key] = kept
    assert refused > 200
