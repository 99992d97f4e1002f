"""Owners, tags and systems, from Backstage's catalog and CODEOWNERS."""

import pytest

from archproof.deployment.code_owners import CodeOwners
from archproof.deployment.files import Files
from tests.case_files import map_edges
from tests.links.systems import calling, serving
from tests.links.test_map import mapped, shop

GITHUB = """# Everything else
*  @acme/core
/apps/   @acme/apps someone@example.com  # two owners
docs/* @writers
/apps/free
*.go @gophers
my\\ notes/ @notes
"""
GITLAB = "[Backend] @acme/back\n/api/\n^[Security][2]\n/api/auth/ @acme/security\n"


@pytest.mark.parametrize(
    ("text", "path", "owners"),
    [
        (GITHUB, "a.py", ("core",)),
        (GITHUB, "apps/web/a.py", ("apps", "someone@example.com")),
        (GITHUB, "docs/a.md", ("writers",)),
        (GITHUB, "docs/deep/a.md", ("core",)),
        (GITHUB, "apps/free/a.py", ()),
        (GITHUB.replace("\n", "\r\n"), "apps/a.go", ("gophers",)),
        (GITHUB, "my notes/a.md", ("notes",)),
        (GITLAB, "api/auth/a.py", ("back", "security")),
    ],
)
def test_the_last_entry_of_each_section_names_the_owners(text, path, owners):
    assert CodeOwners(Files({"CODEOWNERS"}, lambda _: text, "shop")).of(path) == owners


def component(name, owner="group:default/pay", system="shop"):
    return (
        f"apiVersion: backstage.io/v1alpha1\nkind: Component\nmetadata:\n  name: {name}\n"
        f"  tags: [pci]\nspec:\n  type: service\n  owner: {owner}\n  system: {system}\n"
    )


def test_the_catalog_wins_over_code_owners_and_may_lie_in_another_repository(tmp_path):
    files = shop() | {
        ".github/CODEOWNERS": "* @acme/core\n/web/ @acme/front\n",
        "stock/catalog-info.yaml": component("inventory"),
    }
    answer = mapped(tmp_path, shop=files, catalog={"catalog-info.yaml": component("prices", "bi")})
    assert {n["name"]: (n["owners"], n["tags"], n["system"]) for n in answer["nodes"]} == {
        "web": (["front"], [], None),
        "stock": (["pay"], ["pci"], "shop"),
        "prices": (["bi"], ["pci"], "shop"),
    }


def test_a_path_alone_links_only_within_a_catalog_system(tmp_path):
    def service(name, system, code):
        return {"catalog-info.yaml": component(name, system=system), "app.py": code}

    answer = mapped(
        tmp_path,
        web=service("web", "shop", calling("$API_URL/items", "$API_URL/rates")),
        stock=service("stock", "shop", serving("/items")),
        ledger=service("ledger", "bank", serving("/items", "/rates")),
    )
    assert map_edges(answer) == {("web", "stock", "call")}
