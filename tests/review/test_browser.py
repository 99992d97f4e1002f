"""The pages, in headless Chromium, against servers that these tests start."""

import pytest
from playwright.sync_api import expect

from archproof import settings
from archproof.api.tokens import Tokens
from tests.servers import serving
from tests.support import ask, commit, git, run_cli

pytestmark = pytest.mark.xdist_group("browser")
expect.set_options(timeout=60_000)
HOSTILE = "<img src=x onerror=alert(1)>"


def test_from_the_organisation_to_a_line_and_a_waiver(company, page):
    token, asked, complaints = Tokens(settings.data_dir()).create("ada", "write"), [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    with serving(company) as url:
        page.goto(url)
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name="Organisation")).to_be_visible()
        expect(page.get_by_text("orders ⇄ stock")).to_be_visible()
        page.get_by_role("rowheader", name="orders").get_by_role("link").click()
        page.locator("svg a.edge.violating").focus()
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name="Api → Store")).to_be_visible()
        page.get_by_role("link", name="api/routes.py:2").click()
        expect(page.locator("tr:target")).to_contain_text("from store.items import load")
        page.get_by_role("link", name="must NOT directly access").click()
        expect(page.get_by_text("cannot all be true")).to_be_visible()
        expect(page.get_by_text("remove 1 line")).to_be_visible()
        page.get_by_label("Reason").fill("moving to Core")
        page.get_by_role("button", name="Waive").click()
        expect(page.get_by_text("Waived by checkout until")).to_be_visible()
        assert ask(company / "orders", "check_repo")["passed"]

        page.get_by_role("searchbox").fill("ordersapi")
        page.keyboard.press("Enter")
        page.get_by_role("link", name="OrdersApi").click()
        expect(page.get_by_role("row").filter(has_text="items/{id}")).to_contain_text("unused")
        expect(page.locator("section", has_text="Undeclared callers")).to_contain_text("web (Core)")
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_label("Token")).to_be_visible()
    assert all(each.startswith(url) for each in asked)
    assert not [each for each in complaints if "Content Security Policy" in each]


def test_a_dense_graph_is_a_matrix(tmp_path, page):
    spec = 'component Part { each: "parts/*" }\ninvariant Apart { deny flow Part.p0 -> Part.p1 }'
    text = "".join(f"import parts.p{n}.code\n" for n in range(12))
    commit(tmp_path, {"architecture.ag": spec, **{f"parts/p{n}/code.py": text for n in range(12)}})
    with serving(tmp_path) as url:
        page.goto(f"{url}/review/repository?id={tmp_path.name}")
        page.locator(".matrix .broken a").click()
        expect(page.get_by_text("import parts.p1.code")).to_be_visible()


def test_a_repositorys_text_stays_text(tmp_path, page):
    root = tmp_path / "repo"
    spec = f"""component Part {{ each: "parts/*" owner: "{HOSTILE}" }}
        component Core {{ paths: "core/**" }}
        invariant Apart {{ because "</p>{HOSTILE}" deny flow Part -> Core }}"""
    line = f"import core.code  # </td></pre>{HOSTILE}"
    commit(root, {"architecture.ag": spec, f'parts/{HOSTILE}/"a&b#.py': line, "core/code.py": ""})
    ask(root, "index_repo", {"repo_id": HOSTILE})
    assert run_cli(root, "report", "-o", tmp_path / "report.html").returncode == 0
    with serving(root) as url:
        pending, seen = [f"{url}/review/", (tmp_path / "report.html").as_uri()], set()
        while pending:
            seen.add(address := pending.pop())
            assert page.goto(address).ok, address
            assert page.locator("img").count() == 0 and HOSTILE in page.inner_text("main")
            links = (each.get_attribute("href") for each in page.locator("a[href^='/']").all())
            pending += {url + each.partition("#")[0] for each in links} - seen - set(pending)
    assert {"repository", "dependency", "source", "violation", "search"} <= {
        each.partition("?")[0].rpartition("/")[2] for each in seen
    }


def test_the_report_is_one_file_that_names_its_sources(company, page, tmp_path):
    assert run_cli(company, "report", "-o", tmp_path / "report.html").returncode == 0
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    review = ask(company, "org_review")
    for expected in (
        git(company / "web", "rev-parse", "HEAD"),
        review["repositories"][0]["spec_hash"],
        f"archproof {review['tool_version']}",
        "from store.items import load",
    ):
        assert expected in page.inner_text("body")
    page.get_by_role("rowheader", name="stock").first.get_by_role("link").click()
    expect(page.locator("article:target h1")).to_contain_text("stock")
    assert len(asked) == 1
