"""A deployment rules a provider or a node out only as far as all of it was read."""

import pytest

from tests.support import ask, commit, write

IMAGE = 'FROM python\nCOPY . .\nCMD ["python", "app.py"]\n'
SERVER = 'from fastapi import FastAPI\napp = FastAPI()\n@app.get("/items")\ndef items(): ...\n'
STORE_SPEC = """
node orders_db : postgres { host: "orders-db" }
node billing_db : postgres { host: "billing-db" }
component Orders { paths: "orders/**" }
invariant Own { deny flow Orders -> billing_db }
"""
CALL_SPEC = """
component Orders { paths: "orders/**" }
component Billing { paths: "billing/**" }
component Stock { paths: "stock/**" }
invariant Own { deny flow Orders -> Billing }
"""
CONNECTING = 'import os, psycopg2\npsycopg2.connect(host=os.environ.get("DB_HOST", "orders-db"))\n'
CALLING = (
    'import os, requests\nrequests.get(os.environ.get("PEER_URL", "http://stock") + "/items")\n'
)
PUBLISHING = "import os\nfrom kafka import KafkaProducer\nKafkaProducer().send({}, b'')\n"
LISTENING = "import os\nfrom kafka import KafkaConsumer\nKafkaConsumer({})\n"
RESOURCES = "orders/src/main/resources"
THEIRS = "spring.datasource.url: jdbc:postgresql://billing-db/shop\n"
OURS = THEIRS.replace("billing", "orders")

STORE = {"architecture.ag": STORE_SPEC, "orders/Dockerfile": IMAGE, "orders/app.py": CONNECTING}
SPRING = {
    "architecture.ag": STORE_SPEC,
    "orders/pom.xml": "<project><artifactId>orders</artifactId></project>",
    "orders/Dockerfile": 'FROM eclipse-temurin\nCMD ["java"]\n',
    "orders/src/main/java/A.java": "import org.springframework.jdbc.core.JdbcTemplate;\n"
    'class A { JdbcTemplate jdbc; void f() { jdbc.update("delete from x"); } }\n',
    f"{RESOURCES}/application.yml": OURS,
}
CALL = {
    "architecture.ag": CALL_SPEC,
    **{f"{name}/Dockerfile": IMAGE for name in ("orders", "billing", "stock")},
    "orders/app.py": CALLING,
    "billing/app.py": SERVER,
    "stock/app.py": SERVER,
}
TOPIC = CALL | {
    "orders/app.py": PUBLISHING.format('os.environ.get("EVENTS_OUT", "stock.events")'),
    "billing/app.py": LISTENING.format('"billing.events"'),
}
SUBSCRIBER = CALL | {
    "orders/app.py": PUBLISHING.format('"stock.events"'),
    "billing/app.py": LISTENING.format('os.environ.get("IN_TOPIC", "billing.events")'),
}


def compose(line, more=""):
    others = f"  billing: {{build: billing}}\n  stock: {{build: stock}}\n{more}"
    return {"compose.yaml": f"services:\n  orders:\n    build: orders\n    {line}\n{others}"}


def manifest(line, more=""):
    return f"""apiVersion: apps/v1
kind: Deployment
metadata: {{name: orders}}
spec:
  template:
    spec:
      containers:
      - name: orders
        image: acme/orders
        {line}
{more}"""


def chart(value):
    template = manifest(f"env: [{{name: DB_HOST, value: {value} }}]")
    return {
        "orders-chart/Chart.yaml": "name: orders\n",
        "orders-chart/values.yaml": "host: orders-db\n",
        "orders-chart/templates/orders.yaml": template,
    }


def outcome(verdict):
    """The exit status, and the files of the gaps that could hide a violation."""
    status = 2 if "error" in verdict else 0 if verdict["passed"] else 1
    return status, {gap["file"] for gap in verdict["coverage"]["gaps"]}


def checked(root, strict=False):
    return outcome(ask(root, "check_repo", {"options": {"strict": strict}}))


SECRET = "---\napiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {DB_HOST: billing-db}"
CLOUD_HOST = "c1x9k2m4p7q8.rds.amazonaws.com"
VIOLATIONS = {
    "variable from the shell": STORE | compose("environment: [DB_HOST]"),
    "unknown in an env_file": STORE | compose("env_file: a.env") | {"a.env": "DB_HOST=${RDS}\n"},
    "variable in the command": STORE | compose('command: sh -c "DB_HOST=billing-db python a.py"'),
    "random host name": STORE
    | compose(f"environment: {{DB_HOST: {CLOUD_HOST}}}")
    | {"architecture.ag": STORE_SPEC.replace("billing-db", CLOUD_HOST)},
    "connection pooler": STORE
    | compose("environment: {DB_HOST: pool}", "  pool: {image: edoburu/pgbouncer}\n"),
    "whole Secret": STORE | {"k8s/a.yaml": manifest("envFrom: [{secretRef: {name: s}}]", SECRET)},
    "field of the pod": STORE
    | {"k8s/a.yaml": manifest("env: [{name: DB_HOST, valueFrom: {fieldRef: {fieldPath: a}}}]")},
    "values in a folder": STORE
    | chart("{{ .Values.host }}")
    | {"orders-chart/envs/prod.yaml": "host: billing-db\n"},
    "Spring's JSON": SPRING
    | compose(
        "environment:\n      SPRING_APPLICATION_JSON: "
        """'{"spring": {"datasource": {"url": "jdbc:postgresql://billing-db/x"}}}'"""
    ),
    "a cloud's profile": SPRING
    | compose("environment: {SPRING_PROFILES_ACTIVE: docker}")
    | {f"{RESOURCES}/application-aws.yml": THEIRS},
    "imported file": SPRING
    | {
        f"{RESOURCES}/application.yml": f"{OURS}spring.config.import: classpath:db.yml\n",
        f"{RESOURCES}/db.yml": THEIRS,
    },
    "mounted file": SPRING
    | compose('volumes: ["./conf/orders.yml:/app/config/application.yml"]')
    | {"conf/orders.yml": THEIRS},
}
BROKEN = compose("environment: {A")
GATEWAY = (
    CALL
    | compose("", '  gateway: {image: nginx, volumes: ["./nginx.conf:/etc/nginx/nginx.conf"]}\n')
    | {"orders/app.py": 'import requests\nrequests.get("http://gateway/items")\n'}
)
ROUTES = "server {{ include {}; location / {{ proxy_pass http://stock; }} }}"
GAPS = {
    "store, malformed file": (STORE | BROKEN, "compose.yaml"),
    "Spring's store, malformed file": (SPRING | BROKEN, "compose.yaml"),
    "store, unrendered chart": (
        STORE | chart("{{ nosuch }}"),
        "orders-chart/templates/orders.yaml",
    ),
    "store, missing env_file": (STORE | compose("env_file: prod.env"), "compose.yaml"),
    "Spring's store, missing env_file": (SPRING | compose("env_file: prod.env"), "compose.yaml"),
    "store, missing ConfigMap": (
        STORE | {"k8s/a.yaml": manifest("envFrom: [{configMapRef: {name: s}}]")},
        "k8s/a.yaml",
    ),
    "store, value that is not kept": (
        STORE
        | compose("environment: {PG_PRIMARY: billing-db}")
        | {"orders/app.py": CONNECTING.replace("DB_HOST", "PG_PRIMARY")},
        "compose.yaml",
    ),
    "call, missing env_file": (CALL | compose("env_file: prod.env"), "compose.yaml"),
    "call, unknown value": (CALL | compose('environment: {PEER_URL: "${U}"}'), "compose.yaml"),
    "call, unknown host": (
        CALL | compose('environment: {PEER_URL: "http://${U}:80"}'),
        "compose.yaml",
    ),
    "call, Jinja template": (CALL | {"k8s/a.yaml.j2": manifest("")}, "k8s/a.yaml.j2"),
    "call, gateway without its file": (GATEWAY, "compose.yaml"),
    "call, missing routes": (GATEWAY | {"nginx.conf": ROUTES.format("routes/*")}, "nginx.conf"),
    "topic, value that is not kept": (
        TOPIC | compose("environment: {EVENTS_OUT: billing.events}"),
        "compose.yaml",
    ),
    "subscriber, malformed file": (SUBSCRIBER | BROKEN, "compose.yaml"),
    "subscriber, unknown value": (
        SUBSCRIBER
        | {"compose.yaml": 'services: {billing: {build: billing, environment: {IN_TOPIC: "$T"}}}'},
        "compose.yaml",
    ),
    "rule on services": (
        CALL
        | compose("env_file: prod.env")
        | {"architecture.ag": 'invariant Own { deny flow service "orders" -> service "billing" }'},
        "compose.yaml",
    ),
}
PASSES = {
    "store": STORE,
    "Spring's store": SPRING,
    "the variable beats the env_file": STORE
    | compose("env_file: prod.env\n    environment: {DB_HOST: orders-db}"),
    "no setting gives the host": STORE
    | BROKEN
    | {"orders/app.py": 'import psycopg2\npsycopg2.connect(host="orders-db")\n'},
    "no rule is about the node": STORE
    | BROKEN
    | {
        "architecture.ag": STORE_SPEC.replace("-> billing_db", "-> Other")
        + 'component Other { paths: "other/**" }',
        "other/a.py": "",
    },
    "only the port is unknown": CALL | compose('environment: {PEER_URL: "http://stock:${P}"}'),
    "another variable is not kept": CALL | compose("environment: {COLOUR: blue}"),
    "an included file has no routes": GATEWAY
    | {"nginx.conf": ROUTES.format("/etc/nginx/cors.conf"), "cors.conf": "add_header A b;"},
}


@pytest.mark.parametrize("files", VIOLATIONS.values(), ids=VIOLATIONS)
def test_every_way_to_override_a_default_counts(tmp_path, files):
    commit(tmp_path, files)
    assert checked(tmp_path)[0] == 1


@pytest.mark.parametrize(("files", "gap"), GAPS.values(), ids=GAPS)
def test_what_could_override_a_default_is_a_gap(tmp_path, files, gap):
    commit(tmp_path, files)
    assert checked(tmp_path) == (0, {gap})
    assert checked(tmp_path, strict=True) == (2, {gap})


@pytest.mark.parametrize("files", PASSES.values(), ids=PASSES)
def test_what_cannot_change_the_answer_is_no_gap(tmp_path, files):
    commit(tmp_path, files)
    assert checked(tmp_path, strict=True) == (0, set())


def test_a_change_to_the_deployment_alone_is_seen(tmp_path):
    commit(tmp_path, STORE | compose("environment: {DB_HOST: orders-db}"))
    assert checked(tmp_path)[0] == 0
    write(tmp_path, compose("environment: {DB_HOST: billing-db}"))
    assert checked(tmp_path)[0] == 1


def test_an_unread_file_counts_in_a_repository_that_only_deploys(system):
    system.add("shop", STORE)
    system.add("other", {"deploy/payroll.yaml": manifest("env: [")})
    assert outcome(system.check("shop", strict=True)) == (0, set())
    system.add("deploy", {"deploy/orders.yaml": manifest("env: [")})
    assert outcome(system.check("shop", strict=True)) == (2, {"acme/deploy:deploy/orders.yaml"})


def test_the_unread_deployment_of_a_component_in_another_repository_counts(system):
    spec = """
    repo Shop "https://git.example/acme/shop"
    component Orders { repo: Shop paths: "orders/**" }
    component Billing { paths: "**" }
    invariant Own { deny flow Orders -> Billing }
    """
    system.add("shop", {path: CALL[path] for path in CALL if "/app" in path} | BROKEN)
    system.add("ledger", {"architecture.ag": spec, "app.py": SERVER})
    assert outcome(system.check("ledger", strict=True)) == (2, {"acme/shop:compose.yaml"})
