"""Code that names only a part of a key, or binds settings to a class, still finds its host."""

import pytest

from tests.case_files import map_edges
from tests.links.test_map import compose, mapped

JAVA_CALL = """import org.springframework.web.client.RestTemplate;
class Caller { Remote remote;
  void f() { new RestTemplate().getForObject(remote.%s + "/items", String.class); } }"""
GO = 'package main\nimport (\n"net/http"\n"github.com/%s"\n)\n%s'
SOURCES = {
    "spring fields": (
        "REMOTE_BASE_URL",
        {
            "Remote.java": """@ConfigurationProperties(prefix = "remote") class Remote {
              private String baseUrl = "http://prices";
              String getBaseUrl() { return baseUrl; }
              void setBaseUrl(String u) { baseUrl = u; } }""",
            "Caller.java": JAVA_CALL % "getBaseUrl()",
        },
    ),
    "spring record": (
        "REMOTE_BASEURL",
        {
            "Remote.java": '@ConfigurationProperties("remote") record Remote(String baseUrl) {}',
            "Caller.java": JAVA_CALL % "baseUrl()",
        },
    ),
    "viper": (
        "SHOP_REMOTE_URL",
        {
            "a.go": GO
            % ("spf13/viper", 'func f() { http.Get(viper.GetString("remote.url") + "/items") }')
        },
    ),
    "envconfig": (
        "SHOP_REMOTE_URL",
        {
            "a.go": GO
            % (
                "kelseyhightower/envconfig",
                "type Config struct { RemoteURL string }\nfunc main() { var c Config\n"
                'envconfig.Process("shop", &c)\nhttp.Get(c.RemoteURL + "/items") }',
            )
        },
    ),
    "node-config": (
        "REMOTE_URL",
        {"a.js": "const config = require('config'); fetch(config.get('remote.url') + '/items');"},
    ),
}


@pytest.mark.parametrize("framework", SOURCES)
def test_a_bound_setting_gives_the_call_its_host(tmp_path, framework):
    variable, sources = SOURCES[framework]
    web = {"build": "web", "environment": {variable: "http://stock"}}
    files = {
        "compose.yaml": compose(web=web, stock={"image": "acme/a"}, prices={"image": "acme/b"}),
        "web/Dockerfile": "FROM scratch",
        **{f"web/{name}": text for name, text in sources.items()},
    }
    answer = mapped(tmp_path, shop=files)
    assert map_edges(answer) == {("web", "stock", "call")}
    assert answer["edges"][0]["uses"] == ["GET /items"]
