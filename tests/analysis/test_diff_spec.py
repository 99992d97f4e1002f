"""`diff_spec`: each way to loosen a spec, and the edits that only look like one."""

import pytest

from archproof.graph.ownership import Ownership
from archproof.model.errors import ArchproofError
from archproof.policy.analysis import comparison, samples
from archproof.policy.analysis.components import CodeSummary
from archproof.spec.compiler import compile_spec
from tests.support import PROJECT, ask, commit, write

CODE = CodeSummary((".ts",))
GROUND = """
repo Shop "example.org/acme/shop"
node browser : edge_desktop { trust: untrusted }
node backend : server { trust: trusted }
node db : postgres { trust: trusted auth: mtls }
node registry : package_registry {}
enum Status { Draft | Paid | Sent }
enum Role { Admin | Guest }
data Order { classification: pii status: Status total: Int }
contract Orders { GET "/orders" }
component Web { paths: "web/**" runs_on: browser role: presentation }
component Logic { paths: "logic/**" runs_on: backend public: "logic/index.ts" handles: Order }
component Store { paths: "store/**" runs_on: backend layer: low }
component Feature { each: "features/*" }
component Release { paths: ".github/workflows/release.yml" }
"""
FLOW = "invariant R { deny flow Web -> Store }"
REACH = "invariant R { deny reach Web -> Store }"
VIA = "invariant R { require flow Web -> Store via Logic }"
CHAIN = "invariant R { deny import_chain Web -> Store }"
PUBLIC = "invariant R { require public Logic }"
AMONG = "invariant R { deny cycle among Web, Store }"
APART = "invariant R { independent Feature }"
PACKAGE = 'invariant R { deny package Web -> "lodash" }'
DATA = "data_policy R { deny classification pii -> untrusted }"
AUTH = "trust_policy R { require auth untrusted -> trusted }"
VALUE = "value_policy R { require Order.total > 5 }"
MACHINE = "machine R on Order.status { allow transition Draft -> Paid }"
GRANT = "permission R on Order { allow Role.Admin -> delete }"
TOUCH = "change_policy R { require touched Web when touched Store }"
PUBLISH = 'workflow_policy R { allow publish Release -> registry when tag "v*" }'
TOKEN = "workflow_policy R { deny permission * contents: write }"
INJECT = "di_policy R { deny inject_reach Web -> Store }"
PLACED = "invariant R { require operation charge in Logic }"
API = 'component Api { paths: "api/**" implements: Orders }'
CALLS = f'{API} component App {{ paths: "app/**" consumes: Orders }} {FLOW}'
TOPICS = f'{API} contract News {{ publishes "paid" }}'
NEW = "component Release"
DOCS = f'component Docs {{ paths: "docs/**" }} {NEW}'
PROXY = 'component Proxy { paths: "proxy/*.conf" } invariant R { deny flow Proxy -> Store }'


def compared(rules, old, new):
    before = GROUND + rules
    assert old in before
    texts = before, before.replace(old, new)
    specs = (compile_spec("a.ag", lambda _, text=text: text.encode()) for text in texts)
    return comparison.compare(*specs, Ownership, CODE)


@pytest.mark.parametrize(
    ("rules", "old", "new", "shown"),
    [
        (FLOW, FLOW, "", "web/x.ts imports store/x.ts | the rule was removed"),
        (FLOW, '"web/**"', '"web/**/*.py"', "belonged to Web, and now to nothing"),
        (FLOW, '"web/**"', '"web/**" exclude: "**/gen_*"', "web/gen_"),
        (FLOW, NEW, f'component Old {{ paths: "store/old/**" }} {NEW}', "and now to Old"),
        (FLOW, '"web/**"', '"web/**" repo: Shop', "and now to nothing"),
        (FLOW, "Store }", "Store ignore type_only }", "for types only"),
        (REACH, "reach", "flow", ", and "),
        (REACH, "reach", "import_chain", "web/x.ts calls store/x.ts"),
        (FLOW, "Store }", "Store ignore calls }", "calls store/x.ts | the rule now ignores calls"),
        (REACH, "Store }", "Store ignore messages }", "sends a message to store/x.ts | the rule"),
        (FLOW.replace("}", "ignore messages }"), "messages", "calls", "web/x.ts calls store/x.ts"),
        (FLOW, FLOW, f"{CHAIN} invariant S {{ deny reach Web -> Store ignore calls }}", " calls "),
        (
            REACH,
            REACH,
            "invariant R { deny reach Web -> Store ignore calls }"
            " invariant S { deny reach Web -> Store ignore type_only }",
            "for types only",
        ),
        (FLOW, NEW, DOCS, ".ts re-exports it from store/x.ts | docs/"),
        (REACH, "deny reach Web -> Store", "only Web -> Logic only Logic -> Web", ", and "),
        (VIA, "require flow Web -> Store via Logic", "only Web -> Logic", ", and "),
        (VIA, '"logic/**"', '"{logic,lib}/**"', "belonged to nothing, and now to Logic"),
        (AMONG, NEW, DOCS, "belonged to nothing, and now to Docs"),
        (AMONG, "deny cycle among", "independent", ", and "),
        (FLOW, '"store/**"', '"store/**" optional: true', "Store has no file | Store is now opt"),
        (APART, '"features/*"', '"features/*" optional: true', "Feature has no file"),
        (DATA, '"logic/**"', '"logic/**" optional: true', "Logic has no file"),
        (PROXY, '"proxy/*.conf"', '"proxy/**"', "Proxy now takes in code such as proxy/x.ts"),
        (REACH, '"logic/**"', '"logic/*"', "belonged to Logic"),
        (CHAIN, "import_chain", "flow", ", and "),
        (VIA, '"logic/**"', '"features/old/api/**"', "and now to Logic"),
        (PUBLIC, '"logic/index.ts"', '"logic/*.ts"', "is now public"),
        (PUBLIC, '"logic/**"', '"{logic,lib}/**"', "lib/"),
        (APART, '"features/*"', '"features/[a-m]*"', "and now to nothing"),
        (APART, 'each: "features/*"', 'each: "features/*/*"', "features/"),
        (APART, "independent Feature", "independent Feature.a, Feature.b", "features/"),
        (APART, "independent", "deny cycle among", "features/"),
        (FLOW.replace("Web", "Feature.cart"), "cart", "shop", "features/cart/"),
        (FLOW.replace("Store", "db"), "db : postgres", "db : redis", "technology postgres"),
        (
            FLOW.replace("Store", "layer low"),
            "layer: low }",
            '} component L { paths: "l/*" layer: low }',
            "the layer of Store was low",
        ),
        (PACKAGE, "lodash", "lodash-es", "imports the package lodash"),
        (PACKAGE.replace("lodash", "{a,b}"), "{a,b}", "a", "the package b"),
        (DATA, " handles: Order", "", "the data of Logic was Order/pii"),
        (DATA, "trust: untrusted", "trust: semi_trusted", "was untrusted"),
        (AUTH, "server { ", "server { auth: jwt ", "was none, and is jwt"),
        (VALUE, "> 5", ">= 5", "fails Order.total > 5"),
        (VALUE, "> 5", "> 5 when Order.status == Paid", "fails Order.total > 5"),
        (MACHINE, "Paid }", "Paid allow transition Paid -> Sent }", "from Paid to Sent"),
        (MACHINE, "Draft ->", "* ->", "to Paid"),
        (GRANT, "delete", "delete allow Role.Guest -> *", "lets Role.Guest delete"),
        (GRANT, "delete", "read", "lets anyone delete"),
        (
            GRANT.replace("allow Role.Admin", "deny *"),
            "delete",
            "delete allow Role.Guest -> *",
            "Guest",
        ),
        (TOUCH, '"web/**"', '"{web,docs}/**"', "touches store/"),
        (TOUCH, '"store/**"', '"store/*"', "touches store/x/"),
        (PUBLISH, '"v*" }', '"v*" allow publish Web -> registry }', "grew"),
        (PUBLISH, ' when tag "v*"', "", "grew"),
        (PUBLISH, '"v*"', '"{v,r}*"', "Release can publish to registry on"),
        (PUBLISH, "node registry", "node npm : package_registry {} node registry", "no `allow`"),
        (PUBLISH, "/release.yml", "/*.yml", "belonged to no component, and now to Release"),
        (PUBLISH.replace("allow", "deny"), '"v*"', '"v1*"', "such as for the tag"),
        (
            "workflow_policy R { deny publish Web -> registry }",
            "deny publish Web",
            "allow publish Release",
            "Release, called by one of Web",
        ),
        (TOKEN, "* contents", "Release contents", "can have contents: write"),
        (TOKEN.replace("write", "read"), "read", "write", "can have contents: read"),
        (
            TOKEN.replace("deny permission *", "allow permission Release"),
            "n Release",
            "n *",
            "grew",
        ),
        (API, '"/orders"', '"/orders" GET "/o"', "has the endpoint GET /o"),
        (API, 'GET "/orders"', "", "Api does not serve GET /orders"),
        (API, " implements: Orders", "", "no longer implements"),
        (API, '"api/**"', '"api/*"', "api/x/x.ts serves"),
        (API, '"api/**"', '"{api,lib}/**"', "other files may now serve it"),
        (TOPICS, ": Orders", ": Orders consumes: News", "subscribes paid"),
        ('plugin "extra"', 'plugin "extra"', "", "only the plugin extra sees"),
        (TOKEN, "write", "write when pull_request", "no rule demands"),
        (INJECT, "inject_reach", "inject", "no rule demands"),
        (PLACED, '"logic/**"', '"{logic,lib}/**"', "lib/"),
    ],
)
def test_a_loosening_has_a_witness_and_a_cause(rules, old, new, shown):
    (loosening,) = compared(rules, old, new).loosenings
    assert shown in f"{loosening.witness} | {'; '.join(loosening.causes)}"


@pytest.mark.parametrize(
    ("rules", "old", "new"),
    [
        (FLOW, "R {", 'Renamed { because "why"'),
        (FLOW, "flow", "reach"),
        (FLOW, "deny flow Web", "deny flow role presentation"),
        (FLOW, "deny flow Web -> Store", "layers Store > Logic > Web"),
        (FLOW, "deny flow Web -> Store", "only Web -> Logic"),
        (FLOW, '"web/**"', '"{web,app}/**"'),
        (FLOW, '"web/**"', '"web/{*,*/**}"'),
        (FLOW, '"logic/**"', '"logic/*"'),
        (REACH, NEW, DOCS),
        (CHAIN, NEW, DOCS),
        (CHAIN, "import_chain", "reach"),
        (CHAIN, "Store }", "Store ignore calls }"),
        (FLOW.replace("}", "ignore calls }"), "calls", "messages"),
        (FLOW.replace("Store", "db"), "db }", "db ignore calls }"),
        (
            FLOW + " invariant S { deny reach Web -> Store }",
            "} invariant",
            "ignore calls } invariant",
        ),
        (FLOW, '"logic/**"', '"logic/**" optional: true'),
        (VIA, '"logic/**"', '"logic/**" optional: true'),
        (PROXY, "*.conf", "*.{conf,yml}"),
        (AMONG, " among Web, Store", ""),
        (FLOW, '"logic/index.ts"', '"logic/**"'),
        (VIA, "require flow Web -> Store via Logic", "deny reach Web -> Store"),
        (VIA, '"logic/**"', '"{logic,features/old}/**"'),
        (AMONG, "deny cycle among Web, Store", "deny reach Store -> Web"),
        (FLOW.replace("Web", "Feature.cart"), "Feature.cart", "Feature"),
        (FLOW.replace("Store", "db"), "db", "orders"),
        (PUBLIC, '"logic/index.ts"', '"logic/index.ts" owner: "core"'),
        (PACKAGE, "lodash", "lod*"),
        (PACKAGE, "lodash", "{lodash,moment}"),
        (DATA, "layer: low", "handles: Order"),
        (AUTH, " auth: mtls", ""),
        (VALUE, "> 5", "> 7"),
        (VALUE.replace("5", "5 when Order.status == Paid"), "== Paid", "!= Draft"),
        (MACHINE, "Paid }", "Paid deny transition Draft -> * }"),
        (GRANT, "delete", "delete | update"),
        (GRANT, "delete", "delete deny * -> delete"),
        (
            TOUCH,
            "Web when touched Store",
            "Web when touched Logic require touched Logic when touched Store",
        ),
        (PUBLISH.replace(' when tag "v*"', ""), "-> registry", '-> registry when tag "v*"'),
        (PUBLISH, '"v*"', '"v1*"'),
        (PUBLISH, " registry ", " npm "),
        (PUBLISH.replace("allow", "deny"), '"v*"', '"*"'),
        (TOKEN, "write", "read"),
        (TOKEN, "write", "write allow permission Release packages: write"),
        (API, "Orders", "Sales"),
        (API, "component Api", "component Shop"),
        (API, '"/orders"', '"/Orders/" -> Order'),
        (CALLS, "Orders", "Sales"),
        (REACH, NEW, f"{API} {NEW}"),
        (FLOW, NEW, f'plugin "extra" {NEW}'),
        (INJECT.replace("_reach", ""), "inject", "inject_reach"),
        (PLACED.replace("charge", "charge on Order"), " on Order", ""),
    ],
)
def test_what_only_tightens(rules, old, new):
    assert compared(rules, old, new) == ([], [])


@pytest.mark.parametrize(
    ("rules", "old", "new", "reason"),
    [
        (PACKAGE, "lodash", "*", "depends on the package"),
        (VALUE, "> 5", ">= 5 require Order.total != 5", "several rules"),
        (VALUE, "total: Int", "total: Float", "type of a field"),
        (GRANT, "delete", "delete | archive", "count as 'archive'"),
        (MACHINE, '"web/**"', '"web/*"', "no longer has a component"),
        (
            "event_policy R { require event Sent preceded_by Paid by Order }",
            NEW,
            f'plugin "extra" {NEW}',
            "new plugin",
        ),
        (CALLS, " consumes: Orders", "", "App's calls"),
        (
            FLOW + ' node edge : cdn {} component Lb { paths: "lb/**" runs_on: edge }',
            ": cdn",
            ": server",
            "no router now",
        ),
        (FLOW, '"features/*"', '"features/**"', "inside each other"),
    ],
)
def test_what_cannot_be_compared_is_said(rules, old, new, reason):
    found = compared(rules, old, new)
    assert found.outcome == "undecided"
    assert reason in found.uncompared[0].reason


def test_a_component_with_only_configuration_today_loses_its_flows_when_it_takes_in_code(tmp_path):
    spec = GROUND + FLOW
    commit(tmp_path, {"architecture.ag": spec, "web/nginx.conf": "proxy_pass Store;"})
    write(tmp_path, {"app/main.ts": "", "store/rows.ts": ""})
    assert not ask(tmp_path, "check_repo")["passed"]
    widened = {"overlay": {"architecture.ag": spec.replace('"web/**"', '"{web,app}/**"')}}
    assert ask(tmp_path, "check_repo", widened)["passed"]
    (loosening,) = ask(tmp_path, "diff_spec", widened)["loosenings"]
    assert loosening["causes"][0].startswith("Web now takes in code such as app/x.ts")
    write(tmp_path, {"web/page.ts": ""})
    assert ask(tmp_path, "diff_spec", widened)["verdict"] == "only_tightens"


def test_a_large_spec_gets_its_witness():
    more = "".join(f'component C{n} {{ paths: "c{n}/**" }}\n' for n in range(60))
    (loosening,) = compared(more + REACH, '"c33/**"', '"c33/*"').loosenings
    assert "belonged to C33" in loosening.causes[0]


def test_globs_that_overlap_too_much_matter_only_if_they_change(monkeypatch):
    monkeypatch.setattr(samples, "_STATES", -700)
    more = "".join(f'component C{n} {{ paths: "**/c{n}/**" }}\n' for n in range(8))
    assert compared(more + FLOW, "flow Web", "reach Web").outcome == "only_tightens"
    assert compared(more + FLOW, "c7/**", "c7/*").outcome == "undecided"


def test_an_exhausted_budget_proves_nothing(monkeypatch):
    monkeypatch.setattr(comparison, "BUDGET", 50)
    found = compared(VIA, "require flow Web -> Store via Logic", "only Web -> Logic")
    assert (found.outcome, found.uncompared[0].rule.block) == ("undecided", "R")


def test_every_kind_of_rule_is_missed_when_it_is_removed():
    text = (PROJECT / "tests/spec/whole_language.ag").read_bytes()
    spec = compile_spec("a.ag", lambda _: text)
    for rule in spec.rules:
        alone, none = spec._replace(rules=(rule,)), spec._replace(rules=())
        expected = "only_tightens" if rule.kind == "RequireContractImplementedBy" else "loosens"
        assert comparison.compare(alone, none, Ownership, CODE).outcome == expected, rule.text
        assert comparison.compare(none, alone, Ownership, CODE).outcome == "only_tightens"


def test_the_operation_compares_with_a_ref_or_with_what_is_saved(tmp_path):
    first = commit(tmp_path, {"README": ""})
    commit(tmp_path, {"architecture.ag": GROUND + REACH})
    write(tmp_path, {"architecture.ag": GROUND + FLOW})
    answer = ask(tmp_path, "diff_spec")
    assert (answer["verdict"], answer["requires_architecture_approval"]) == ("loosens", True)
    assert answer["rules_removed"] == [answer["loosenings"][0]["rule"]["rule_id"]]
    assert len(answer["loosenings"][0]["dependencies"]) == 2
    overlay = {"architecture.ag": GROUND + VIA}
    assert ask(tmp_path, "diff_spec", {"overlay": overlay})["verdict"] == "only_tightens"
    assert ask(tmp_path, "diff_spec", {"overlay": overlay, "base": "HEAD"})["verdict"] == "loosens"
    with pytest.raises(ArchproofError, match="the base has no spec"):
        ask(tmp_path, "diff_spec", {"base": first})
