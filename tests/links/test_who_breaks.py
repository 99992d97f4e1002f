"""A pull request's summary, and `trace_impact`, name the services, owners and tests that break."""

from tests.links.systems import WHOLE, serving
from tests.support import commit, run_cli

CART = {
    "cart/client.py": "import requests\ndef fetch():\n    return requests.get('http://catalogue/product')\n",
    "cart/app.py": "from fastapi import FastAPI\nfrom client import fetch\napp = FastAPI()\n"
    "@app.get('/total')\ndef total():\n    return fetch()\ndef other(): ...\n",
    "cart/tests/test_total.py": "from app import total\ndef test_it():\n    total()\n",
    "cart/tests/test_api.py": "import httpx\ndef test_it():\n    httpx.get('http://localhost/total')\n",
    "cart/tests/test_client.py": "import client\n",
    "cart/tests/test_other.py": "from app import other\ndef test_it():\n    other()\n",
}
SHOP = CART | {
    "architecture.ag": WHOLE,
    "docker-compose.yml": "services:\n  cart: {build: cart}\n  catalogue: {build: catalogue}\n",
    "CODEOWNERS": "/cart/ @acme/checkout\n",
    "catalogue/app.py": serving("/product"),
}


def test_trace_impact_names_the_service_its_owner_and_its_tests(system):
    commit(system.folder / "shop", SHOP)
    system.edit("shop", {"catalogue/app.py": serving()})
    (endpoint,) = system.ask("shop", "trace_impact", diff={})["endpoints"]
    (consumer,) = endpoint["consumers"]
    assert (consumer["services"], consumer["owners"]) == (["cart"], ["checkout"])
    assert [(test["file"], test["how"], test["through"]) for test in consumer["tests"]] == [
        ("cart/tests/test_total.py", "calls", ["total", "fetch"]),
        ("cart/tests/test_api.py", "requests", ["GET /total", "total", "fetch"]),
        ("cart/tests/test_client.py", "imports", []),
    ]


def test_the_summary_reads_another_repositorys_tests_and_keeps_its_text_as_text(system):
    system.add("catalogue", {"app.py": serving("/product")})
    files = {path.removeprefix("cart/"): text for path, text in CART.items()}
    system.add("cart", files | {"<b>|`@x.py": files["client.py"]})
    root = system.folder / "catalogue"
    assert "No service is sure to break." in run_cli(root, "check", "--format=markdown").stdout
    system.edit("catalogue", {"app.py": serving()})
    done = run_cli(root, "check", "--diff=HEAD", "--format=markdown")
    lines, lost = done.stdout.splitlines(), "` GET /product is no longer served `"
    assert done.returncode == 1
    assert "#### ` cart ` in ` acme/cart `, with no known owner" in lines
    assert f"| `` <b>\\|`@x.py:3 `` | {lost} | None found |" in lines
    tested = f"| ` client.py:3 ` | {lost} | ` tests/test_total.py:3 ` calls ` total ` → ` fetch `"
    assert any(line.startswith(tested) for line in lines)
