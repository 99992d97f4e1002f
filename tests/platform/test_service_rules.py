"""Rules on services across repositories. Each test runs on both stores."""

import pytest

from archproof.engine.context import RequestContext
from archproof.model.errors import ArchproofError
from archproof.operations.registry import call
from tests.case_files import ONE_COMPONENT, cases_in
from tests.links.systems import System, calling, codes, serving
from tests.support import commit, git

SHARED = [
    case
    for case in cases_in("services.yml")
    if "others" in case or not case["name"].startswith("services-")
]
STORE = 'import psycopg\npsycopg.connect("postgresql://db.acme.example/shop").execute("select 1")\n'
MANIFESTS = """apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME, namespace: shop}
spec:
  template:
    metadata: {labels: {app: NAME}}
    spec: {containers: [{name: NAME, image: acme/NAME}]}
---
apiVersion: v1
kind: Service
metadata: {name: NAME-http, namespace: shop}
spec: {selector: {app: NAME}, ports: [{port: 80}]}
"""
INGRESS = """apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: edge, namespace: shop}
spec: {defaultBackend: {service: {name: NAME-http, port: {number: 80}}}}
"""


class Estate(System):
    def put(self, repo_id, files, host="git.example"):
        root = self.folder / repo_id.removeprefix("acme/")
        is_new = not root.exists()
        commit(root, files)
        if is_new:
            git(root, "remote", "add", "origin", f"https://{host}/{repo_id}.git")
        call("index_repo", {"repo": {"repo_id": repo_id, "root": str(root)}}, self.context)

    def rules(self, rules, pattern="git.example/acme/*", repo_id="acme/rules"):
        self.put(repo_id, {"architecture.ag": f'repo All "{pattern}" invariant Org {{ {rules} }}'})

    def service(self, name, *callees, code="", **more):
        text = serving(f"/{name}") + calling(*(f"http://{other}/{other}" for other in callees))
        files = {"Dockerfile": "FROM python:3.12\n", "app.py": text + code}
        self.put(f"acme/{name}", files | {"CODEOWNERS": f"* @acme/{name}-team\n"} | more)

    def counted(self, name):
        return [v.get("counted_in", "here") for v in self.check(name)["violations"]]

    def spec_repo(self, repo_id):
        return self.context.services.store().registration(repo_id).spec_repo


@pytest.fixture
def estate(context, tmp_path):
    return Estate(context, tmp_path)


@pytest.mark.parametrize("case", SHARED, ids=lambda case: case["name"])
def test_a_case_holds_alike_on_indexed_commits_of_both_stores(neo4j, tmp_path, case):
    context = RequestContext.local(tmp_path)
    estate = Estate(context, tmp_path)
    embedded = Estate(context.embedded(), tmp_path)
    estate.put("acme/main", case["files"])
    for repo_id, files in case.get("others", {}).items():
        estate.put(repo_id, {"architecture.ag": ONE_COMPONENT, **files})
    for repo_id in ("acme/main", *case.get("others", ())):
        embedded.ask(repo_id.removeprefix("acme/"), "index_repo")
    repo = {"repo_id": "acme/main", "ref": {"kind": "commit", "commit": "HEAD"}}
    verdict = estate.ask(None, "check_repo", repo=repo)
    assert verdict == embedded.ask(None, "check_repo", repo=repo)
    wanted = case["expect"].get("violations", [])
    assert [v["type"] for v in verdict["violations"]] == [v["type"] for v in wanted]
    assert ("error" in verdict) == ("unchecked" in case["expect"])


def test_a_violation_fails_all_that_take_part_and_counts_once(estate):
    estate.rules("deny cycle among service *  deny shared datastore")
    estate.service("billing", "orders", code=STORE)
    estate.service("orders", "billing", code=STORE)
    estate.service("web", "orders")
    assert estate.counted("billing") == ["here", "here"]
    assert estate.counted("orders") == ["acme/billing", "acme/billing"]
    assert estate.check("web")["passed"]
    assert estate.check("rules")["passed"] and "violations_elsewhere" in codes(
        estate.check("rules")
    )
    review = estate.ask(None, "org_review")
    assert [(r["status"], r["violations"]) for r in review["repositories"]] == [
        ("failing", 2),
        ("failing", 0),
        ("passing", 0),
        ("passing", 0),
    ]
    assert [(o["owner"], o["violations"]) for o in review["owners"]] == [("billing-team", 2)]
    scans = (
        estate.ask(None, "scan_repo", repo_id=f"acme/{n}")["scan"] for n in ("billing", "orders")
    )
    assert [(scan["passed"], len(scan["new_drift"])) for scan in scans] == [(False, 2), (False, 0)]


def test_a_violation_between_components_counts_where_it_starts(estate):
    spec = """repo Web "git.example/acme/web"  repo Users "git.example/acme/users"
    component Ui { repo: Web paths: "**" }  component Api { repo: Users paths: "**" }
    invariant Apart { deny flow Ui -> Api }"""
    estate.put("acme/rules", {"architecture.ag": spec})
    estate.service("users")
    estate.service("web", "users")
    assert (estate.counted("web"), estate.counted("users")) == (["here"], ["acme/web"])


def test_a_check_sees_the_disk_here_and_the_index_elsewhere(estate):
    estate.rules('deny reach service "web" -> service "vault"')
    for name, *callees in (("vault",), ("orders",), ("web", "orders")):
        estate.service(name, *callees)
    estate.edit("orders", {"leak.py": calling("http://vault/vault")})
    (violation,) = estate.check("orders", mode="diff", base="HEAD")["violations"]
    steps = [(hop["file"], hop["new"]) for hop in violation["hops"]]
    assert steps == [("acme/web:app.py", False), ("leak.py", True)]
    assert estate.check("web")["passed"]


def test_a_check_reads_only_the_repositories_that_its_rules_lead_to(estate):
    estate.rules("deny cycle among service *  deny shared datastore  max hops 5 from service *")
    for name, *callees in (("far",), ("vault",), ("orders", "vault"), ("web", "orders")):
        estate.service(name, *callees)
    verdict = estate.check("orders", strict=True)
    assert verdict["passed"]
    assert set(verdict["snapshots"]) - {"acme/orders", "acme/rules"} == {"acme/vault", "acme/web"}


def test_a_deployment_repository_fails_for_its_settings_and_ports(estate):
    estate.rules('deny flow service "web" -> service "vault"  only exposed service "web"')
    estate.service("vault")
    estate.service("web", code=calling("$PEER_URL/state"))
    compose = "services:\n  web:\n    image: acme/web\n{}  vault:\n    image: acme/vault\n{}"
    estate.put("acme/deploy", {"compose.yaml": compose.format("", "")})
    assert estate.check("deploy")["passed"]
    edits = ("    environment: [PEER_URL=http://vault]\n", "    ports: ['80:80']\n")
    estate.edit("deploy", {"compose.yaml": compose.format(*edits)})
    violations = estate.check("deploy", mode="diff", base="HEAD")["violations"]
    assert [v["type"] for v in violations] == ["flow_violation", "exposure_violation"]


def test_a_service_learns_that_a_repository_without_rules_exposes_it(estate):
    estate.service("web")
    estate.service("vault", **{"architecture.ag": 'invariant Org { only exposed service "web" }'})
    assert estate.check("vault")["passed"]
    compose = "services:\n  vault:\n    image: acme/vault\n    ports: ['80:80']\n"
    estate.put("acme/deploy", {"compose.yaml": compose})
    (violation,) = estate.check("vault")["violations"]
    assert violation["detected"]["file"] == "acme/deploy:compose.yaml"


def test_an_ingress_exposes_a_service_that_another_repository_deploys(estate):
    estate.rules('only exposed service "web"')
    for name in ("web", "vault"):
        estate.service(name, **{"k8s.yaml": MANIFESTS.replace("NAME", name)})
    estate.put("acme/edge", {"ingress.yaml": INGRESS.replace("NAME", "web")})
    assert estate.check("edge", strict=True)["passed"]
    opened = {"ingress.yaml": INGRESS.replace("NAME", "vault")}
    estate.edit("edge", opened)
    (violation,) = estate.check("edge", mode="diff", base="HEAD")["violations"]
    assert (violation["type"], violation["owner"]) == ("exposure_violation", "vault-team")
    estate.put("acme/edge", opened)
    assert (estate.counted("edge"), estate.counted("rules")) == (["here"], [])
    assert estate.check("edge", mode="diff", base="HEAD")["passed"]


def test_a_spec_guards_its_service_against_callers_that_it_does_not_judge(estate):
    spec = """invariant Direct { deny flow service * -> service "vault" }
    invariant Far { deny reach service * except service "orders" -> service "vault" }
    invariant Tiers { layers service "web" > service "vault" > service "orders" }"""
    estate.service("vault", **{"architecture.ag": spec})
    estate.service("orders", "vault", "web")
    estate.service("web", "orders")
    found = [(v["invariant"], v["owner"]) for v in estate.check("vault")["violations"]]
    assert sorted(found) == [
        ("Direct", "orders-team"),
        ("Far", "web-team"),
        *[("Tiers", "orders-team")] * 2,
    ]
    estate.edit("vault", {"more.py": ""})
    assert estate.check("vault", mode="diff", base="HEAD")["passed"]
    limited = estate.check("vault", sees=["vault"])
    assert not limited["passed"] and "orders-team" not in str(limited)


def test_an_own_spec_is_no_way_out_of_the_central_rules(estate):
    estate.rules('deny flow service * -> service "vault"')
    estate.service("vault")
    estate.service("web", "vault", **{"architecture.ag": ONE_COMPONENT})
    (violation,) = estate.check("rules")["violations"]
    assert (violation["detected"]["file"], violation["owner"]) == ("acme/web:app.py", "web-team")


def test_a_hidden_repository_cannot_turn_a_violation_into_a_pass(estate):
    estate.rules("deny shared datastore")
    estate.service("billing", code=STORE)
    estate.service("orders", code=STORE)
    verdict = estate.check("orders", sees=["orders"])
    assert not verdict["passed"] and "billing" not in str(verdict)


def test_a_limited_token_can_pass_rules_that_name_hidden_services(estate):
    estate.rules("""deny flow service * except service "pay" -> service "vault"
        deny reach service "payroll" -> service "pay" """)
    for name, *callees in (("vault",), ("pay", "vault"), ("payroll",), ("web",)):
        estate.service(name, *callees)
    verdict = estate.check("web", sees=["web"])
    assert verdict["passed"] and "payroll" not in str(verdict)
    estate.edit("web", {"leak.py": calling("http://vault/vault")})
    assert estate.check("web", sees=["web"])["error"]["code"] == "incomplete"
    assert estate.check("web", sees=["web", "vault"])["violations"]
    estate.rules('deny flow service "payroll" -> service "vault"')
    assert estate.check("web", sees=["web"])["passed"]
    estate.rules('deny flow service "web" -> service "valut"')
    assert estate.check("web", sees=["web"])["error"]["code"] == "incomplete"


def test_a_request_in_another_repository_s_library_is_its_importer_s(estate):
    estate.rules('deny flow service "web" -> service "vault"  deny shared datastore')
    package = {"pyproject.toml": '[project]\nname = "sdk"\n', "sdk/__init__.py": ""}
    modules = {"sdk/vault.py": calling("http://vault/vault"), "sdk/text.py": "", "sdk/db.py": STORE}
    estate.put("acme/sdk", package | modules | {"sdk/every.py": "import sdk.vault\n"})
    manifest = '[project]\nname = "kit"\ndependencies = ["sdk"]\n'
    estate.put("acme/kit", {"pyproject.toml": manifest, "kit/__init__.py": "import sdk.vault\n"})
    estate.service("vault")
    estate.service("web", code="import sdk.text\n", **{"requirements.txt": "sdk\nkit\n"})
    assert estate.check("web", strict=True)["passed"]
    for module in ("sdk.every", "sdk.db", "kit"):  # None shows that it runs what a rule forbids.
        estate.edit("web", {"use.py": f"import {module}\n"})
        assert estate.check("web")["passed"] and not estate.check("web", strict=True)["passed"]
    estate.edit("web", {"use.py": "from sdk.vault import fetch\n"})
    (violation,) = estate.check("web", mode="diff", base="HEAD")["violations"]
    assert violation["detected"]["file"] == "use.py"
    assert "acme/sdk:sdk/vault.py:2" in violation["detected"]["evidence"]


def test_a_rule_that_lost_its_provider_resolves_nothing(estate):
    def scan():
        scanned = estate.ask(None, "scan_repo", repo_id="acme/web")["scan"]
        return [len(scanned[f"{kind}_drift"]) for kind in ("new", "existing", "resolved")]

    estate.rules('deny flow service * -> service "vault"  deny flow service * -> external "*"')
    estate.service("vault")
    estate.service("web", "vault", code=calling("https://api.psp.example/pay"))
    assert scan() == [2, 0, 0]
    estate.ask(None, "remove_repo", repo_id="acme/vault")
    assert scan() == [0, 1, 0]
    estate.service("vault")
    assert scan() == [0, 2, 0]
    estate.edit("web", {"compose.yaml": "services: {site: {build: .}}"})
    estate.rules('deny flow service "web" -> service "vault"')
    drift = estate.ask("web", "list_drift", baseline_ref="HEAD", current_ref="working_tree")
    assert drift["resolved_drift"] == [] and "matches no service" in str(drift["warnings"])


def test_a_pattern_selects_no_stranger(estate):
    estate.service("early")
    estate.rules("deny shared datastore")
    estate.put("acme/mirror", {"a.py": ""}, host="other.example")
    estate.put("acmeco/shop", {"a.py": ""})
    estate.put("acme/group/late", {"a.py": ""})
    names = ("acme/early", "acme/group/late", "acme/mirror", "acmeco/shop")
    assert list(map(estate.spec_repo, names)) == ["acme/rules", "acme/rules", None, None]
    with pytest.raises(ArchproofError, match="only a repository of 'acme'"):
        estate.rules("deny shared table", repo_id="rival/rules")


def test_a_custom_rule_follows_calls_into_other_repositories(estate):
    by_component = """(if (> (length (all-dependencies (component "All"))) 1)
      (list (finding "components" "deep" '())) '())"""
    by_service = """(map (lambda (s) (finding "services" "deep" (service-facts s)))
      (filter (lambda (s) (not (empty? (filter (lambda (t) (not (empty? (service-calls t))))
        (service-calls s))))) (services)))"""
    own = {"architecture.ag": ONE_COMPONENT}
    rules = {".archproof/rules/a.lisp": by_component, ".archproof/rules/b.lisp": by_service}
    estate.service("vault", **own)
    estate.service("orders", **own)
    estate.service("web", "orders", **own, **rules)
    assert estate.check("web")["passed"]
    estate.service("orders", "vault")
    assert [violation["invariant"] for violation in estate.check("web")["violations"]] == ["a", "b"]
