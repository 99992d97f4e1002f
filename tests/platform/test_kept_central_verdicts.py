"""Kept verdicts under a central spec with rules on services. Each test runs on both stores."""

import pytest

from tests.links.systems import calling, serving
from tests.platform.test_service_rules import INGRESS, MANIFESTS
from tests.review.backlog import Backlog
from tests.review.test_org_review import statuses
from tests.support import commit, git

COMPOSE = "services:\n  web:\n    image: acme/web\n  vault:\n    image: acme/vault\n"
STORE = 'import psycopg\npsycopg.connect("postgresql://db.acme.example/shop").execute("select 1")\n'


class Company(Backlog):
    def __init__(self, context, folder):
        super().__init__(context)
        self.folder = folder

    def put(self, name, files):
        """Returns the other repositories for which jobs ran."""
        root = self.folder / name
        is_new = not root.exists()
        commit(root, files)
        if is_new:
            git(root, "remote", "add", "origin", f"https://git.example/acme/{name}.git")
        self.ask("index_repo", repo={"repo_id": name, "root": str(root)}, wait=False)
        return {repo_id for _, repo_id in self.run()} - {name}

    def rules(self, rules):
        spec = f'repo All "git.example/acme/*" invariant Org {{ {rules} }}'
        self.put("rules", {"architecture.ag": spec})

    def service(self, name, *callees, **more):
        code = serving(f"/{name}") + calling(*(f"http://{other}/{other}" for other in callees))
        files = {"Dockerfile": "FROM python:3.12\n", "CODEOWNERS": f"* @acme/{name}-team\n"}
        return self.put(name, files | {"app.py": code} | more)

    def comment(self, name):
        return self.put(name, {"app.py": "# Why.\n" + (self.folder / name / "app.py").read_text()})

    def failing(self):
        now = statuses(self.review_as_fresh())
        assert set(now.values()) <= {"passing", "failing"}
        return {name for name in now if now[name] == "failing"}


@pytest.fixture
def company(context, tmp_path):
    # As on the platform, a folder is then read at its indexed commit.
    return Company(context.with_services(on_platform=True), tmp_path)


def test_a_providers_owner_decides(company):
    company.rules('deny flow service * -> owner "secret-team"')
    for name, *callees in (("secret",), ("vault",), ("web", "vault")):
        company.service(name, *callees)
    assert company.failing() == set()
    assert (company.comment("vault"), company.comment("secret")) == (set(), set())
    company.put("vault", {"CODEOWNERS": "* @acme/secret-team\n"})
    assert "web" in company.failing()
    company.ask("remove_repo", repo_id="vault")
    company.run()
    assert company.failing() == set()


def test_a_deployment_and_the_central_spec_decide(company):
    company.rules('only exposed service "web"')
    company.service("web", "vault")
    company.service("vault")
    company.put("deploy", {"compose.yaml": COMPOSE})
    assert company.failing() == set()
    company.put("deploy", {"compose.yaml": COMPOSE + "    ports: ['80:80']\n"})
    assert company.failing() == {"deploy"}
    company.rules('deny flow service "web" -> service "vault"')
    assert company.failing() >= {"web"}


def test_a_deployment_without_rules_decides(company):
    company.service("vault", **{"architecture.ag": 'invariant Org { only exposed service "web" }'})
    company.service("web")
    company.put("deploy", {"compose.yaml": COMPOSE})
    assert statuses(company.review_as_fresh())["vault"] == "passing"
    company.put("deploy", {"compose.yaml": COMPOSE + "    ports: ['80:80']\n"})
    assert statuses(company.review_as_fresh())["vault"] == "failing"
    company.put("deploy", {"compose.yaml": "# Why.\n" + COMPOSE + "    ports: ['80:80']\n"})
    company.review_as_fresh()


def test_a_violation_that_another_completes_counts_once_with_its_owner(company):
    company.rules("deny cycle among service *  deny shared datastore")
    company.service("billing", "orders", **{"data.py": STORE})
    company.service("orders", "stock")
    company.service("stock")
    assert company.failing() == set()
    assert company.comment("stock") == set()
    company.service("stock", "billing")
    company.service("mail", **{"data.py": STORE})
    assert company.failing() == {"billing", "mail", "orders", "stock"}
    review = company.ask("org_review")
    assert sum(row["violations"] for row in review["repositories"]) == 2
    assert [(o["owner"], o["violations"]) for o in review["owners"]] == [("billing-team", 2)]
    company.ask("remove_repo", repo_id="stock")
    company.run()
    assert company.failing() == {"billing", "mail"}


def test_a_provider_that_comes_later_is_renamed_and_goes_decides(company):
    company.rules('deny reach service "web" -> external "*.psp.example"')
    company.service("web", "orders")
    assert company.failing() == set()
    company.service("orders", **{"pay.py": calling("https://api.psp.example/pay")})
    assert company.failing() == {"web", "orders"}
    company.ask("remove_repo", repo_id="orders")
    company.run()
    assert company.failing() == set()
    code = {"pay.py": calling("https://api.psp.example/pay")}
    company.service("sales", **code, **{"compose.yaml": "services: {orders: {build: .}}"})
    assert company.failing() == {"web", "sales"}
    company.put("sales", {"compose.yaml": "services: {sales: {build: .}}"})
    assert company.failing() == set()


def test_an_ingress_and_a_library_decide(company):
    company.rules('only exposed service "web"  deny flow service "web" -> service "vault"')
    company.put("edge", {"ingress.yaml": INGRESS.replace("NAME", "vault")})
    company.put("sdk", {"pyproject.toml": '[project]\nname = "sdk"\n', "sdk/__init__.py": ""})
    company.service("web", **{"use.py": "import sdk\n", "requirements.txt": "sdk\n"})
    company.service("vault")
    company.put("vault", {"k8s.yaml": MANIFESTS.replace("NAME", "vault")})
    assert company.failing() == {"edge"}
    company.put("sdk", {"sdk/__init__.py": calling("http://vault/vault")})
    assert company.failing() == {"edge", "web"}
