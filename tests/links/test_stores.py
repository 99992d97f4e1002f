"""Datastores by identity: which nodes an access reaches, and which stores the map has."""

import pytest

from tests.support import ask, commit, write

DOCKERFILE = "FROM python:3.12\nCOPY . .\n"
NODES = """
node orders_db : postgres { host: "orders-db" }
node users_db : postgres { host: "users-db" }
"""
RULE = """
component Orders { paths: "orders/**" }
invariant Own { deny flow Orders -> users_db }
"""


def connecting(address):
    return f"import os\nimport psycopg\npsycopg.connect({address})\n"


def compose(address, more=""):
    return f"""
services:
  orders:
    build: ./orders
    environment:
      DATABASE_URL: {address}
  orders-db:
    image: postgres
    ports: ["5433:5432"]
  users-db:
    image: postgres
    networks: {{default: {{aliases: [people]}}}}
{more}"""


def reached(root, files, nodes=NODES, file="orders/db.py"):
    commit(root, {"architecture.ag": nodes + RULE, "orders/Dockerfile": DOCKERFILE, **files})
    facts = ask(root, "list_facts", {"filters": {"kind": "flow", "file": file}})["facts"]
    return {fact["target"]: fact["confidence"] for fact in facts}


BOTH = {"orders_db": "definite", "users_db": "definite"}


@pytest.mark.parametrize(
    ("address", "wanted"),
    [
        ('"postgres://orders-db/x"', {"orders_db": "definite"}),
        ('"postgres://USERS-DB.shop.svc.cluster.local:5432/x"', {"users_db": "definite"}),
        ('"postgres://elsewhere/x"', {}),
        ('os.getenv("URL", "postgres://users-db/x")', {"users_db": "definite"}),
        ('os.environ["URL"]', BOTH),
        ('"postgres://localhost/x"', BOTH),
        ('"postgres://10.0.0.5/x"', BOTH),
        ('f"postgres://{input()}-db/x"', BOTH),
        ("", BOTH),
        ('"postgres://orders-db/x?host=users-db"', {"users_db": "definite"}),
        ('**{"host": "orders-db", **load()}', BOTH),
        ('**{**load(), "host": "orders-db"}', {"orders_db": "definite"}),
    ],
)
def test_only_a_known_host_rules_a_node_out(tmp_path, address, wanted):
    assert reached(tmp_path, {"orders/db.py": connecting(address)}) == wanted


@pytest.mark.parametrize(
    ("address", "wanted"),
    [
        ("db/orders", ["orders_db"]),
        ("db", ["orders_db", "users_db", "rest"]),
        ("db/other", ["rest"]),
        ("far/users", ["rest"]),
        ("localhost/users", ["users_db", "rest"]),
    ],
)
def test_a_node_without_an_address_takes_what_no_other_claims(tmp_path, address, wanted):
    nodes = """
    node orders_db : postgres { host: "db" database: "orders" }
    node users_db : postgres { host: "db" database: "users" }
    node rest : postgres {}
    """
    files = {"orders/db.py": connecting(f'"postgres://{address}"')}
    assert set(reached(tmp_path, files, nodes)) == set(wanted)


@pytest.mark.parametrize(
    ("value", "wanted"),
    [
        ("postgres://u:p@users-db/x", {"users_db": "definite"}),
        ("postgres://people/x", {"users_db": "definite"}),
        ("${FROM_THE_SHELL}", BOTH),
    ],
)
def test_the_deployment_overrides_the_default_in_code(tmp_path, value, wanted):
    code = connecting('os.getenv("DATABASE_URL", "postgres://orders-db/x")')
    assert reached(tmp_path, {"orders/db.py": code, "compose.yaml": compose(value)}) == wanted


@pytest.mark.parametrize(
    ("address", "wanted"), [('"users-db:6379"', ["users_db"]), ("find()", list(BOTH))]
)
def test_the_network_before_an_address_is_no_host(tmp_path, address, wanted):
    code = f"""package a
import "github.com/gomodule/redigo/redis"
func Open() {{ redis.Dial("tcp", {address}) }}
"""
    files = {"orders/go.mod": "module a", "orders/db.go": code}
    nodes = NODES.replace("postgres", "redis")
    assert list(reached(tmp_path, files, nodes, "orders/db.go")) == wanted


def test_a_field_that_is_set_later_replaces_the_host_of_go_options(tmp_path):
    code = """package a
import "github.com/redis/go-redis/v9"
func Open() {
    options := &redis.Options{Addr: "orders-db:6379"}
    options.Addr = "users-db:6379"
    redis.NewClient(options)
}
"""
    files = {"orders/go.mod": "module a", "orders/db.go": code}
    nodes = NODES.replace("postgres", "redis")
    assert list(reached(tmp_path, files, nodes, "orders/db.go")) == ["users_db"]


def test_a_secret_that_no_file_shows_could_name_any_node(tmp_path):
    manifest = """
apiVersion: apps/v1
kind: Deployment
metadata: {name: orders}
spec:
  template:
    spec:
      containers:
      - name: orders
        image: acme/orders
        env:
        - {name: DATABASE_URL, valueFrom: {secretKeyRef: {name: db, key: url}}}
"""
    code = connecting('os.getenv("DATABASE_URL", "postgres://orders-db/x")')
    assert reached(tmp_path, {"orders/db.py": code, "k8s/orders.yaml": manifest}) == BOTH


def test_a_query_goes_where_the_client_that_it_imports_does(tmp_path):
    engine = 'from sqlalchemy import create_engine\nengine = create_engine("postgresql://{}/x")\n'
    files = {
        "orders/own.py": engine.format("orders-db"),
        "orders/theirs.py": engine.format("users-db"),
        "orders/db.py": "from orders.theirs import engine\nengine.connect().execute(q)\n",
    }
    assert reached(tmp_path, files) == {"users_db": "definite"}


def test_a_query_on_a_session_that_it_is_handed_goes_where_its_service_does(tmp_path):
    files = {
        "orders/db.py": "from sqlalchemy.orm import Session\ndef f(s: Session): s.execute(q)\n",
        "compose.yaml": compose("postgres://users-db/x"),
    }
    assert reached(tmp_path, files) == {"users_db": "definite"}


def test_a_known_address_does_not_speak_for_an_unknown_one_beside_it(tmp_path):
    both = "${FROM_THE_SHELL}\n      REPORTS_DB_URL: postgres://orders-db/x"
    files = {
        "orders/db.py": "from sqlalchemy.orm import Session\ndef f(s: Session): s.execute(q)\n",
        "compose.yaml": compose(both),
    }
    assert set(reached(tmp_path, files)) == {"orders_db", "users_db"}


def test_a_script_in_another_language_lends_no_connection(tmp_path):
    files = {
        "orders/db.py": "from sqlalchemy.orm import Session\ndef f(s: Session): s.execute(q)\n",
        "orders/seed.js": 'new (require("pg").Pool)({ host: "users-db" });',
        "compose.yaml": compose("postgres://orders-db/x"),
    }
    assert reached(tmp_path, files) == {"orders_db": "definite"}


def test_a_node_that_is_named_like_its_technology_hides_no_other(tmp_path):
    nodes = NODES.replace("orders_db", "postgres")
    files = {"orders/db.py": connecting('"postgres://users-db/x"')}
    assert reached(tmp_path, files, nodes) == {"users_db": "definite"}


@pytest.mark.parametrize("request_", [{}, {"mode": "diff", "base": "HEAD"}])
def test_pointing_a_service_at_another_database_fails_the_check(tmp_path, request_):
    code = connecting('os.environ["DATABASE_URL"]')
    reached(tmp_path, {"orders/db.py": code, "compose.yaml": compose("postgres://orders-db/x")})
    assert ask(tmp_path, "check_repo", request_)["passed"]
    write(tmp_path, {"compose.yaml": compose("postgres://users-db/x")})
    [violation] = ask(tmp_path, "check_repo", request_)["violations"]
    assert "at users-db/x (compose.yaml:6)" in violation["detected"]["evidence"]


@pytest.mark.parametrize("value", ['"db:5432"', '"*.db"', '"postgres://db"', '""', "orders db"])
def test_a_host_that_can_match_nothing_is_refused(tmp_path, value):
    with pytest.raises(Exception, match="this host can match no connection"):
        reached(tmp_path, {}, f"node users_db : postgres {{ host: {value} }}")


# The map


def stores(tmp_path, **repositories):
    for name, files in repositories.items():
        commit(tmp_path / name, files)
    answer = ask(tmp_path, "system_map", {"roots": [str(tmp_path / n) for n in repositories]})
    nodes = {node["id"]: node for node in answer["nodes"]}
    return [
        (nodes[edge["from"]]["name"], nodes[edge["to"]], edge)
        for edge in answer["edges"]
        if edge["kind"] in ("store", "broker")
    ]


def names(edges):
    return {(user, store["name"], edge["confidence"]) for user, store, edge in edges}


def service(name, code):
    return {f"{name}/Dockerfile": DOCKERFILE, f"{name}/db.py": code}


def test_a_local_default_adds_no_second_store(tmp_path):
    code = connecting('os.getenv("DATABASE_URL", "postgres://localhost/dev")')
    files = {**service("orders", code), "compose.yaml": compose("postgres://u:hunter2@people/x")}
    edges = stores(tmp_path, shop=files)
    assert names(edges) == {("orders", "users-db/x", "definite")}
    assert "hunter2" not in str(edges)


def test_an_address_without_a_client_is_no_edge_unless_the_code_cannot_be_seen(tmp_path):
    image = "  report:\n    image: acme/report\n    environment: {DB_HOST: users-db}\n"
    files = {**service("orders", "x = 1"), "compose.yaml": compose("postgres://users-db/x", image)}
    assert names(stores(tmp_path, shop=files)) == {("report", "users-db", "probable")}


def test_the_one_product_of_a_technology_is_the_probable_store(tmp_path):
    code = "import redis\nredis.Redis(**options())\n"
    files = {**service("orders", code), "compose.yaml": compose("x", "  cache: {image: redis}")}
    assert names(stores(tmp_path, shop=files)) == {("orders", "cache", "probable")}


def test_two_repositories_share_a_store_unless_each_runs_its_own(tmp_path):
    files = {"Dockerfile": DOCKERFILE, "db.py": connecting('"postgres://db/shop"')}
    own = {"compose.yaml": "services:\n  app: {build: .}\n  db: {image: postgres}\n"}
    shared = stores(tmp_path / "shared", a=files | own, b=files)
    apart = stores(tmp_path / "apart", a=files | own, b=files | own)
    assert len(shared) == len(apart) == 2
    assert len({store["id"] for _, store, _ in shared}) == 1
    assert len({store["id"] for _, store, _ in apart}) == 2


def test_shared_code_connects_to_what_each_service_passes_to_it(tmp_path):
    user = 'from common import open_database\nopen_database("postgres://db/{}")\n'
    files = {
        "common.py": "import psycopg\ndef open_database(url): return psycopg.connect(url)\n",
        "compose.yaml": "services:\n  a: {build: ./a}\n  b: {build: ./b}\n",
        **service("a", user.format("first")),
        **service("b", user.format("second")),
    }
    wanted = {("a", "db/first", "definite"), ("b", "db/second", "definite")}
    assert names(stores(tmp_path, shop=files)) == wanted


def test_a_managed_service_and_sqlite_are_named_by_their_technology(tmp_path):
    code = 'import boto3, sqlite3\nboto3.resource("dynamodb")\nsqlite3.connect("a.db")\n'
    assert {s["name"] for _, s, _ in stores(tmp_path, shop=service("a", code))} == {
        "dynamodb",
        "sqlite",
    }


def test_an_edge_has_the_tables_that_are_used_in_its_store(tmp_path):
    query = 'import psycopg\npsycopg.connect("postgres://db/{0}").execute("select * from {0}_t")\n'
    files = {**service("a", query.format("x")), "a/other.py": query.format("y")}
    uses = {store["name"]: edge["uses"] for _, store, edge in stores(tmp_path, shop=files)}
    assert uses == {"db/x": ["x_t"], "db/y": ["y_t"]}


def spring(properties, *artifacts):
    required = "".join(
        f"<dependency><groupId>g</groupId><artifactId>{name}</artifactId></dependency>"
        for name in artifacts
    )
    return {
        "pom.xml": f"<project><dependencies>{required}</dependencies></project>",
        "src/main/java/App.java": "class App {}",
        "Dockerfile": "FROM eclipse-temurin\nCOPY . .\n",
        "src/main/resources/application.properties": properties,
    }


@pytest.mark.parametrize(
    ("properties", "artifacts", "wanted"),
    [
        (
            "spring.datasource.url=jdbc:mysql://sql/shop",
            ["spring-boot-starter-data-jpa"],
            ["sql/shop"],
        ),
        ("spring.datasource.url=jdbc:h2:mem:shop", ["spring-boot-starter-data-jpa", "h2"], []),
        ("spring.rabbitmq.host=bus", ["spring-cloud-starter-bus-amqp"], ["bus"]),
        ("spring.rabbitmq.host=bus", ["spring-boot-starter-web"], []),
        (
            "spring.data.mongodb.host=docs\nspring.data.mongodb.database=shop",
            ["spring-boot-starter-data-mongodb"],
            ["docs/shop"],
        ),
    ],
)
def test_spring_connects_given_a_dependency_and_a_setting(tmp_path, properties, artifacts, wanted):
    edges = stores(tmp_path, shop=spring(properties, *artifacts))
    assert [store["name"] for _, store, _ in edges] == wanted


def test_a_service_on_h2_does_not_use_the_mongodb_of_its_neighbour(tmp_path):
    repository = """import org.springframework.data.repository.CrudRepository;
interface Pets extends CrudRepository<Pet, Long> {}
class App { Pets pets; void run() { pets.findAll(); } }"""
    services = {
        "shop": spring("spring.datasource.url=jdbc:h2:mem:shop", "h2"),
        "docs": spring("spring.data.mongodb.uri=mongodb://mongo/docs", "spring-data-mongodb"),
    }
    files = {
        f"{name}/{path}": text
        for name, own in services.items()
        for path, text in {**own, "src/main/java/App.java": repository}.items()
    }
    files["compose.yml"] = """services:
  mongo: {image: mongo}
  shop: {build: shop, environment: &shared {MONGO_URL: "mongodb://mongo/docs"}}
  docs: {build: docs, environment: *shared}
"""
    edges = stores(tmp_path, system=files)
    assert [(user, store["name"]) for user, store, _ in edges] == [("docs", "mongo/docs")]
