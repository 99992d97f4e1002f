"""Where the requests of a browser's page go."""

import pytest

from tests.case_files import map_edges
from tests.links.systems import serving
from tests.links.test_map import compose, mapped

BEHIND_CADDY = {
    "compose.yaml": compose(
        web={"build": "web"},
        api={"build": "api", "ports": ["8000:8000"]},
        proxy={"build": {"context": "proxy", "dockerfile": "Dockerfile.free"}},
    ),
    "proxy/Dockerfile.free": "FROM caddy\nCOPY Caddyfile /etc/caddy/Caddyfile",
    "proxy/Caddyfile": ":80 {\nreverse_proxy /api/* api:8000\nreverse_proxy web:3000\n}",
    "api/Dockerfile": "FROM python",
    "api/app.py": serving("/api/items"),
    "web/Dockerfile": "FROM node",
}
FROM_SETTING = "fetch(`${import.meta.env.VITE_API_URL || ''}/api/items`);"


@pytest.mark.parametrize(
    ("page", "callee"),
    [
        ({"web/a.ts": "fetch(`${window.location.origin}/api/items`);"}, "proxy"),
        ({"web/a.ts": FROM_SETTING}, "proxy"),
        (
            {"web/a.ts": FROM_SETTING, "web/.env.example": "VITE_API_URL=http://localhost:8000"},
            "proxy",
        ),
        (
            {"web/a.ts": FROM_SETTING, "web/.env.production": "VITE_API_URL=http://localhost:8000"},
            "api",
        ),
    ],
)
def test_a_page_without_a_deployed_base_url_calls_its_gateway(tmp_path, page, callee):
    answer = mapped(tmp_path, shop=BEHIND_CADDY | page)
    forwarded = {("proxy", "api", "call"), ("proxy", "web", "call")}
    assert map_edges(answer) == forwarded | {("web", callee, "call")}
    assert [node["root"] for node in answer["nodes"] if node["name"] == "proxy"] == ["proxy"]


def test_a_page_that_maven_builds_belongs_to_its_server(tmp_path):
    files = {
        "compose.yaml": compose(web={"build": "web"}, api={"build": "api"}),
        "api/app.py": serving("/api/items"),
        "web/pom.xml": "<project><artifactId>web</artifactId></project>",
        "web/src/main/webui/package.json": '{"name": "ui", "scripts": {"start": "vite"}}',
        "web/src/main/webui/a.js": "fetch('http://api/api/items');",
    }
    assert map_edges(mapped(tmp_path, shop=files)) == {("web", "api", "call")}


def test_localhost_that_a_deployment_gives_means_who_publishes_the_port(tmp_path):
    web = {"build": "web", "environment": {"API_BASE_URL": "http://localhost:8082"}}
    files = {
        "compose.yaml": compose(web=web, api={"build": "api", "ports": ["8082:8082"]}),
        "api/app.py": "x = 1",
        "web/app.py": "x = 1",
    }
    assert map_edges(mapped(tmp_path, shop=files)) == {("web", "api", "call")}
