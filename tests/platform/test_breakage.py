"""Taking away what another repository relies on, on both stores."""

import pytest

from archproof.model.errors import ArchproofError
from tests.links.systems import (
    CONSUMER,
    DELETE,
    PROVIDER,
    USERS,
    WHOLE,
    System,
    broken,
    calling,
    codes,
    lines_of,
)
from tests.shop import WAIVER
from tests.support import commit, git

GONE = [("removed_endpoint", "DELETE /users/{id}", ["acme/web:src/users.ts:2"])]
PROTO = """syntax = "proto3";
package shop;
service Cart { rpc Get(Request) returns (Reply); rpc Unused(Other) returns (Other); }
message Request { string user = 1; }
message Reply { int32 total = 1; }
message Other { int32 n = 1; }
"""
SERVICER = """import cart_pb2_grpc
class Cart(cart_pb2_grpc.CartServicer):
    def Unused(self, request, context): ...
    def Get(self, request, context): ...
"""
STUB = """import cart_pb2_grpc, grpc
def total():
    return cart_pb2_grpc.CartStub(grpc.insecure_channel("cart:1")).Get(None)
"""
RESOLVERS = """import strawberry
@strawberry.type
class Query:
    @strawberry.field
    def health(self) -> str: ...
    @strawberry.field
    def user(self, id: int) -> str: ...
schema = strawberry.Schema(query=Query)
"""
OPENAPI = """openapi: 3.0.0
paths:
  /users/{id}:
    get:
      responses:
        "200":
          content:
            application/json:
              schema:
                properties:
                  name: {type: string}
"""


@pytest.fixture
def system(context, tmp_path):
    return System(context, tmp_path)


@pytest.fixture
def pair(system):
    system.add("users", PROVIDER | {"openapi.yml": OPENAPI})
    system.add("web", CONSUMER)
    return system


def less_last_lines(text, count):
    return "\n".join(text.splitlines()[:-count]) + "\n"


def test_removing_a_called_route_names_its_callers(pair):
    assert pair.check("users")["passed"]
    pair.edit("users", {"users/api.py": USERS})
    assert broken(pair.check("users")) == broken(pair.check("users", mode="diff")) == GONE
    for request in ({"diff": {}}, {"endpoint": "delete /users/:key"}):
        impact = pair.ask("users", "trace_impact", **request)
        (endpoint,) = impact["endpoints"]
        assert (endpoint["change"], lines_of(endpoint["consumers"])) == ("removed", GONE[0][2])
        assert impact["affected"][0]["breaks"]


def test_a_removal_outlives_its_commit_until_one_side_is_repaired(pair):
    pair.add("users", {"users/api.py": USERS})
    pair.add("users", {"README": "later"})
    assert broken(pair.check("users")) == GONE
    assert pair.check("users", mode="diff")["summary"]["existing"] == 1
    assert broken(pair.check("web")) == [("uses_removed_endpoint", "DELETE /users/{id}", [])]
    pair.add("users", {"users/api.py": USERS + DELETE})
    assert pair.check("web")["passed"]
    pair.add("users", {"users/api.py": USERS})
    pair.add("web", {"src/users.ts": "fetch('/users/1');"})
    assert pair.check("users")["passed"]
    assert pair.check("web")["passed"]


def test_what_is_and_is_not_a_removal(pair):
    def check(text):
        return broken(pair.check("users", overlay={"users/api.py": text}))

    assert check(USERS + DELETE.replace("id", "key")) == []
    assert check(USERS + DELETE.replace("/users/", "/{kind}/")) == []
    assert check(USERS + DELETE.replace("/users/", "/Users/")) == GONE
    assert check(USERS + DELETE.replace("delete", "post")) == GONE
    pair.add("users", {"users/api.py": USERS + DELETE + DELETE.replace("users/{id}", "{p:path}")})
    assert check(USERS + DELETE.replace("users/{id}", "{p:path}")) == GONE
    pair.add("users", {"users/api.py": USERS + DELETE.replace("users/{id}", "{p:path}")})
    assert broken(pair.ask(None, "check_repo", repo_id="acme/users")) == GONE


def test_a_branch_does_not_remove_what_was_added_after_it_left(system):
    first = system.add("users", PROVIDER | {"users/api.py": USERS})
    system.add("users", {"users/api.py": USERS + DELETE})
    system.add("web", CONSUMER)
    git(system.folder / "users", "checkout", "-q", first)
    assert system.check("users")["passed"]


def test_an_unregistered_checkout_is_held_against_its_head(system):
    commit(system.folder / "users", PROVIDER)
    system.add("web", CONSUMER)
    system.edit("users", {"users/api.py": USERS})
    assert broken(system.check("users")) == GONE


def test_a_clone_is_the_repository_and_a_namesake_is_not(pair):
    git(pair.folder, "clone", "-q", "users", "review")
    pair.edit("review", {"users/api.py": USERS})
    verdict = pair.ask(None, "check_repo", repo={"root": str(pair.folder / "review")})
    assert broken(verdict) == GONE
    commit(pair.folder / "stranger", {"architecture.ag": WHOLE, "a.py": ""})
    repo = {"repo_id": "acme/users", "root": str(pair.folder / "stranger")}
    assert pair.ask(None, "check_repo", repo=repo)["passed"]


def test_a_removal_that_may_have_unseen_consumers_says_so(pair):
    pair.edit("users", {"users/api.py": USERS})
    verdict = pair.check("users", strict=True, sees=["users"])
    assert verdict["error"]["code"] == "incomplete"
    assert "acme/web" not in str(verdict)
    pair.add("web", {"src/users.ts": "export const f = () => fetch(location.hash);"})
    assert codes(pair.check("users")) == ["unseen_consumers"]
    summary = pair.ask("users", "trace_impact", endpoint="DELETE /users/{id}")["summary"]
    assert summary == "No consumers were found, with 1 unresolved call and 0 unread files."
    with pytest.raises(ArchproofError, match="no indexed repository serves or uses"):
        pair.ask("users", "trace_impact", endpoint="GET /usrs")


def test_with_a_second_provider_it_is_only_a_warning(pair):
    pair.add("accounts", PROVIDER)
    pair.edit("users", {"users/api.py": USERS})
    assert codes(pair.check("users")) == ["probable_violation"]
    assert broken(pair.check("users", strict=True)) == GONE


def test_the_shape_of_a_called_route(pair):
    pair.edit("users", {"openapi.yml": OPENAPI + "                  age: {type: integer}\n"})
    assert pair.check("users")["passed"]
    pair.edit("users", {"openapi.yml": OPENAPI.replace("string", "integer")})
    changed = [("incompatible_change", "GET /users/{id}", ["acme/web:src/users.ts:1"])]
    assert broken(pair.check("users")) == broken(pair.check("users", mode="diff")) == changed
    pair.edit("users", {"openapi.yml": OPENAPI + "  : ["})
    assert pair.check("users", strict=True)["error"]["code"] == "incomplete"


def test_a_new_shape_outlives_its_commit_until_one_side_is_repaired(pair):
    changed = [("incompatible_change", "GET /users/{id}", ["acme/web:src/users.ts:1"])]
    pair.add("users", {"openapi.yml": OPENAPI.replace("string", "integer")})
    pair.add("users", {"README": "later"})
    pair.add("web", {"README": "later"})
    assert broken(pair.check("users")) == changed
    assert pair.check("users", mode="diff")["summary"]["existing"] == 1
    assert codes(pair.check("web")) == ["uses_reshaped_endpoint"]
    exported = pair.ask(None, "export_records")["records"]
    (record,) = (each for each in exported if each["kind"] == "ReshapedLink")
    git(pair.folder, "clone", "-q", "--depth=1", (pair.folder / "users").as_uri(), "shallow")
    shallow = {"repo_id": "acme/users", "root": str(pair.folder / "shallow")}
    assert broken(pair.ask(None, "check_repo", repo=shallow)) == changed

    pair.edit("users", {"openapi.yml": OPENAPI})  # going back breaks nobody who stayed behind
    assert pair.check("users")["passed"]
    pair.add("users", {})
    assert codes(pair.check("web")) == []
    assert pair.ask(None, "import_records", format_version=1, records=[record])["added"] == 1
    pair.add("users", {"openapi.yml": OPENAPI.replace("string", "boolean")})
    assert broken(pair.check("users")) == changed
    pair.add("web", {"src/users.ts": CONSUMER["src/users.ts"] + "// a flag now\n"})
    assert broken(pair.check("users")) == changed
    pair.add("web", {"src/users.ts": CONSUMER["src/users.ts"].replace("`);", "`).then(flag);")})
    assert (pair.check("users")["passed"], codes(pair.check("web"))) == (True, [])
    assert codes(pair.check("users")) == ["unconfirmed_adaptation"]


def test_grpc(system):
    system.add("cart", {"cart.proto": PROTO, "server.py": SERVICER})
    system.add("web", {"cart.proto": PROTO, "a.py": STUB})
    assert [each[::2] for each in system.targets("web")] == [("acme/cart/App", "definite")]

    def check(name, files):
        return [each[0] for each in broken(system.check(name, overlay=files))]

    reused = {"cart.proto": PROTO.replace("int32 total", "string label")}
    assert check("cart", reused) == ["incompatible_change"]
    assert check("web", reused) == []
    system.add("protos", {"cart.proto": PROTO})
    assert check("protos", reused) == ["incompatible_change"]
    assert check("cart", {"cart.proto": PROTO.replace("int32 n", "string n")}) == []
    assert check("cart", {"cart.proto": PROTO.replace("user = 1;", "user = 1; bool b = 2;")}) == []
    assert check("cart", {"server.py": less_last_lines(SERVICER, 1)}) == ["removed_endpoint"]


def test_graphql(system):
    system.add("graph", {"schema.py": RESOLVERS})
    query = "import {gql} from '@apollo/client';\nexport const Q = gql`query { user(id: 1) }`;"
    system.add("web", {"a.ts": query})
    assert system.targets("web") == [("acme/graph/App", "name", "definite")]
    system.edit("graph", {"schema.py": RESOLVERS.replace("def user", "def person")})
    assert broken(system.check("graph")) == [
        ("removed_endpoint", "query user", ["acme/web:a.ts:2"])
    ]


def test_a_topic_flows_to_every_subscriber_and_they_rely_on_its_publisher(system):
    sender = "from kafka import KafkaProducer\nKafkaProducer().send('order.paid', b'')\n"
    system.add("orders", {"a.py": sender})
    for name in ("mail", "stock"):
        system.add(name, {"a.py": "from kafka import KafkaConsumer\nKafkaConsumer('order.paid')\n"})
    assert system.targets("orders") == [
        ("acme/mail/App", "name", "definite"),
        ("acme/stock/App", "name", "definite"),
    ]
    impact = system.ask(None, "trace_impact", endpoint="order.paid")
    assert [each["repo_id"] for each in impact["affected"]] == ["acme/mail", "acme/stock"]
    system.edit("orders", {"a.py": sender.replace("paid", "settled")})
    lines = ["acme/mail:a.py:2", "acme/stock:a.py:2"]
    assert broken(system.check("orders")) == [("removed_endpoint", "order.paid", lines)]


def on_shop(statement):
    connect = "import psycopg\ndb = psycopg.connect('postgresql://db.acme.example/shop')\n"
    return {"app.py": f"{connect}db.execute('{statement}')\n"}


def edge(prefix):
    route = f"server {{ location {prefix} {{ proxy_pass http://users/; }} }}\n"
    return {
        "Dockerfile": "FROM nginx\nCOPY default.conf /etc/nginx/conf.d/\n",
        "default.conf": route,
    }


MONEY = {"pyproject.toml": '[project]\nname = "money"\n', "money/__init__.py": "CENTS = 1\n"}
# The provider, its consumer, the harmful change, a repair of each side, and what is lost.
LASTING = {
    "column": (
        on_shop("delete from orders"),
        on_shop("select total from orders"),
        {"migrations/2.sql": "ALTER TABLE orders DROP total;"},
        {"migrations/3.sql": "ALTER TABLE orders ADD total int;"},
        on_shop("delete from orders"),
        ("removed_column", "orders.total", ["acme/web:app.py:3"]),
    ),
    "export": (
        MONEY,
        {"requirements.txt": "money\n", "app.py": "from money import CENTS\n"},
        {"money/__init__.py": "PENCE = 1\n"},
        MONEY,
        {"app.py": "from money import PENCE\n"},
        ("removed_export", "CENTS", ["acme/web:app.py:1"]),
    ),
    "route": (
        edge("/api/"),
        {"app.py": calling("http://provider/api/users/1")},
        edge("/v2/"),
        edge("/api/"),
        {"app.py": calling("http://provider/v2/users/1")},
        ("removed_endpoint", "GET /api/users/1", ["acme/web:app.py:2"]),
    ),
}


@pytest.mark.parametrize("kind", LASTING)
def test_other_losses_outlive_their_commits_too(system, kind):
    provider, consumer, harm, restored, adapted, lost = LASTING[kind]
    if kind == "route":
        system.add("users", PROVIDER)
    system.add("provider", provider)
    system.add("web", consumer)
    system.edit("provider", harm)
    assert broken(system.check("provider")) == [lost]
    (gone,) = system.ask("provider", "trace_impact", diff={})["endpoints"]
    assert (gone["endpoint"], lines_of(gone["consumers"])) == lost[1:]

    system.add("provider", {})
    system.add("provider", {"README": "later"})
    assert broken(system.check("provider")) == [lost]
    assert broken(system.check("web")) == [(f"uses_{lost[0]}", lost[1], [])]
    limited = system.check("provider", sees=["provider", "users"])
    assert not limited["passed"]
    assert "acme/web" not in str(limited)
    for name in ("provider", "web"):
        (violation,) = system.check(name)["contract_violations"]
        system.ask(name, "manage_waiver", violation_id=violation["violation_id"], **WAIVER)
        assert system.check(name)["passed"]
        git(system.folder / name, "clean", "-fdq")

    assert system.check("provider", overlay=restored)["summary"]["suppressed"] == 0
    assert broken(system.check("provider", overlay=restored)) == []
    system.add("web", adapted)
    assert system.check("provider")["passed"]
    assert system.check("web")["passed"]
