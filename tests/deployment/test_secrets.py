"""No secret in a settings file, or in a URL in code, is kept or shown."""

import json
import os
import random
import string
from pathlib import Path

import pytest

from archproof.deployment.settings.secrets import safe_settings
from archproof.model.deployment import Setting
from tests.case_files import map_edges
from tests.deployment.repositories import deployment_of
from tests.support import ask, commit, run_cli

SECRET_KEYS = [
    "password",
    "spring.datasource.password",
    "PGPASSWORD",
    "DB_PASS",
    "REDIS_AUTH",
    "Jwt:Key",
    "stripe.apiKey",
    "GITHUB_TOKEN",
    "services.mail.client-secret",
    "endpoints.mail.token",
    "spring.datasource.username",
    "MAGIC_WORD",
    "STRIPE",
]
CARRIERS = [
    "postgres://app:{}@db/shop",
    "https://{}@errors.io/1",
    "https://api.io/v1?key={}",
    "https://api.io/v1?q={}#{}",
    "https://hooks.slack.com/services/T1/B1/{}",
    "https://api.telegram.org/bot1:{}/send",
    "Server=db;User Id=sa;Password={}",
    "Endpoint=sb://bus.io/;SharedAccessKey={}",
    "cache:6379,password={}",
    "jdbc:h2:mem:a;PASSWORD={}",
    "optional:configserver:http://a:{}@config",
    "http://app:${{DB_PASSWORD:{}}}@db",
    "http://app:${{WORD:{}}}@db",
    "http://db/${{API_KEY:{}}}",
    "${{URL:${{OTHER:amqp://a:{}@rabbit}}}}",
    "${{API_TOKEN:{}}}",
    "-Ddb.password={} -Da.url=http://a",
    '{{"url": "http://a", "password": "{}"}}',
]


def kept(*pairs):
    return {s.key: s.value for s in safe_settings(Setting(*pair, "f", 1) for pair in pairs)}


def test_credentials_with_a_slash_are_not_taken_for_a_host_or_a_path():
    compose = """services:
      edge:
        image: "ci:zqOne@registry.io/nginx@sha256:ab"
        environment: {GIT_URL: "https://zqTwo/zqThree@git.io/shop"}
        volumes: ["./nginx.conf:/etc/nginx/nginx.conf"]
    """
    routes = "server { location / { proxy_pass http://me:zqfour/zqfive@stock/v1/; } }"
    (edge,) = deployment_of({"compose.yaml": compose, "nginx.conf": routes}).workloads
    assert "zq" not in str(edge).lower()
    assert (edge.image, edge.forwards[0].target) == ("registry.io/nginx@sha256:ab", "http://stock")


def test_no_planted_secret_is_kept():
    rng = random.Random(16)
    for _ in range(1500):
        letters = rng.choice([string.ascii_lowercase, string.ascii_letters + string.digits])
        secret = "zq" + "".join(rng.choices(letters, k=rng.randint(4, 30)))
        carrier = rng.choice(CARRIERS).format(secret, secret)
        key = rng.choice(["a.url", "DB_HOST", "ConnectionStrings:Shop", "a.topic", "OTHER"])
        named = rng.choice(SECRET_KEYS)
        values = kept((key, carrier), (named, secret), ("b.url", f"http://a:${{{named}}}@b"))
        assert "zq" not in str(values), (key, carrier, named)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("security.oauth2.client.accessTokenUri", "http://auth:5000/uaa/oauth/token"),
        (
            "eureka.client.serviceUrl.defaultZone",
            "http://${eureka.host:registry}:${PORT:8761}/eureka/",
        ),
        ("spring.config.import", "optional:configserver:${CONFIG:http://config:8888}"),
        ("spring.cloud.config.enabled", "false"),
        ("spring.profiles.active", "docker,mysql"),
        ("spring.application.name", "${NAME:auth-service}"),
        ("spring.cloud.stream.bindings.out.destination", "order.placed"),
        ("spring.datasource.url", "jdbc:h2:mem:shop"),
        ("services__basket-api__http__0", "http://basket-api:8080"),
        ("TOKEN_SERVICE_HOST", "token-service"),
        ("USER_SERVICE", "users:8080"),
        ("USER_HOST", "user"),
        ("mongo", "user-db:27017"),
        ("POSTGRES_DB", "shop"),
        ("PGPORT", "5432"),
        ("WEBHOOKS_DB_URL", "postgres://db/webhooks"),
        ("turbine.appConfig", "RECOMMENDATION-SERVICE,ORDERS"),
    ],
)
def test_what_says_where_something_is_stays_whole(key, value):
    assert kept((key, value)) == {key: value}


def test_a_setting_is_kept_once_an_address_refers_to_it():
    assert kept(("a.mount", "uaa")) == {}
    assert kept(("a.mount", "uaa"), ("a.url", "http://a/${a.mount}"))["a.mount"] == "uaa"


def test_planted_secrets_reach_no_answer_and_no_stored_file(tmp_path):
    url, resources = "http://me:hunter2@stock/items?key=hunter2", "jvm/src/main/resources"
    services = {name: {"build": name} for name in ("jvm", "net", "py", "js", "stock")}
    services["py"]["environment"] = {"STOCK_URL": url, "DB_PASSWORD": "hunter2"}
    root = tmp_path / "shop"
    files = {
        "architecture.ag": 'component All { paths: "**" }\n',
        "compose.yaml": json.dumps({"services": services}),
        **{f"{name}/Dockerfile": "FROM scratch\n" for name in services},
        "jvm/pom.xml": "<project><artifactId>jvm</artifactId></project>",
        f"{resources}/application.yml": f"stock:\n  url: ${{URL:{url}}}\n  word: hunter2\n",
        f"{resources}/application-dev.properties": "db.url=jdbc:mysql://db/a?password=hunter2\n",
        f"{resources}/application-bad.yml": "password: hunter2: [\n",
        "jvm/src/main/java/A.java": """import org.springframework.web.client.RestTemplate;
            class A { @Value("${stock.url}") String url;
              void f() { new RestTemplate().getForObject(url, String.class); } }""",
        "net/Net.csproj": "<Project/>",
        "net/appsettings.json": json.dumps(
            {"StockUrl": url, "ConnectionStrings": {"Shop": "Server=db;Password=hunter2"}}
        ),
        "py/config/default.toml": f"url = '{url}'\ntoken = 'hunter2'\n",
        "py/a.py": f"""import os, psycopg2, redis, requests
requests.get("{url}")
requests.get("https://api.mail.io/send?key=hunter2#hunter2")
requests.get("https://me:hunter2/hunter2#hunter2?hunter2@api.mail.io/send")
requests.get("https://me:hunter2?hunter2@api.mail.io/send")
requests.post("https://hooks.slack.com/services/T01/B01/hunter2A9x7Kq3Lm5Zt8Wv")
requests.get(os.environ["STOCK_URL"])
psycopg2.connect("postgres://me:hunter2@db/shop")
redis.from_url("redis://:hunter2@cache")
""",
        "js/.env": f"STOCK_URL={url}\nAPI_KEY=hunter2\n",
        "js/a.js": """fetch(process.env.STOCK_URL);
            fetch(`https://api.mail.io/v3/${process.env.API_KEY}/send`);""",
    }
    commit(root, files)
    indexed = run_cli(root, "index", ".", "--wait")
    assert indexed.returncode == 0, indexed.stderr
    system = ask(root, "system_map", {"roots": ["."]})
    assert {(name, "stock", "call") for name in ("jvm", "net", "py", "js")} <= map_edges(system)
    facts = ask(root, "list_facts")
    assert facts["facts"]
    assert "hunter2" not in f"{system} {facts} {indexed.stdout} {indexed.stderr}"
    stored = [path for path in Path(os.environ["ARCHPROOF_DATA_DIR"]).rglob("*") if path.is_file()]
    stores = [path for path in stored if b"api.mail.io" in path.read_bytes()]
    assert stores
    assert [path for path in stores if b"hunter2" in path.read_bytes()] == []
