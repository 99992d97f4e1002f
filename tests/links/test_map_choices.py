"""What the map draws where the files allow more than one reading."""

import pytest
import yaml

from tests.case_files import map_edges
from tests.deployment.clusters import resource
from tests.links.systems import serving
from tests.links.test_map import IMAGE, compose, mapped, shop

NO_HOST = "import requests\ndef get(base):\n    requests.get(base + '{}')\n"


def names(answer, kind):
    return sorted(node["name"] for node in answer["nodes"] if node["kind"] == kind)


def with_server(source, image, file="app.py", **environment):
    services = compose(web={"build": "./web", "environment": environment}, server={"image": image})
    return {"compose.yaml": services, "web/Dockerfile": IMAGE, f"web/{file}": source}


@pytest.mark.parametrize("path", ["/items", "/"])
def test_a_call_without_a_host_goes_to_the_service_whose_address_is_given(tmp_path, path):
    files = shop(environment={"TARGET_URL": "http://stock"}) | {"web/c.py": NO_HOST.format(path)}
    files["prices/app.py"] = serving("/items", "/")
    assert set(map_edges(mapped(tmp_path, shop=files))) == {("web", "stock", "call")}


def test_a_page_that_calls_its_own_server_is_not_unresolved(tmp_path):
    answer = mapped(tmp_path, shop=shop() | {"stock/page.js": "fetch('/items');"})
    assert answer["edges"] == []
    assert "stock/page.js" not in str(answer["coverage"])


def test_the_override_file_is_no_variant_but_what_it_replaces_is(tmp_path):
    files = shop(environment={"TARGET_URL": "http://stock"})
    files["compose.override.yaml"] = compose(web={"environment": {"TARGET_URL": "http://prices"}})
    edges = mapped(tmp_path, shop=files)["edges"]
    assert [edge.get("variants") or [] for edge in edges] == [[], ["no-override"]]


def test_a_config_map_beside_the_source_is_not_its_settings(tmp_path):
    shared = resource("ConfigMap", "all", data={"STOCK_ADDR": "stock:80"})
    assert mapped(tmp_path, shop=shop() | {"web/config.yaml": yaml.dump(shared)})["edges"] == []


def test_an_unknown_image_that_a_driver_connects_to_is_only_a_store(tmp_path):
    source = "import os, pymongo\npymongo.MongoClient(os.environ['DB_URI'])\n"
    answer = mapped(tmp_path, shop=with_server(source, "acme/base", DB_URI="mongodb://server"))
    assert (names(answer, "service"), names(answer, "datastore")) == (["web"], ["server"])


def test_an_image_with_no_edge_is_platform(tmp_path):
    nodes = mapped(tmp_path, shop=with_server("", "acme/operator"))["nodes"]
    assert [node["name"] for node in nodes if node.get("is_platform")] == ["server"]


def test_a_queue_is_no_part_of_its_brokers_name(tmp_path):
    source = "import pika\npika.BlockingConnection(unknown())\n"
    files = with_server(source, "rabbitmq", QUEUE_HOSTNAME="server", QUEUE_NAME="orders")
    answer = mapped(tmp_path, shop=files)
    assert names(answer, "broker") == ["server"]
    assert answer["edges"][0]["confidence"] == "definite"


def test_a_clouds_driver_does_not_reach_another_product(tmp_path):
    source = (
        "import os, pymongo\nfrom azure.cosmos import CosmosClient\nuri = os.environ['DB_URI']\n"
        "pymongo.MongoClient(uri)\nCosmosClient(uri)\n"
    )
    answer = mapped(tmp_path, shop=with_server(source, "mongo", DB_URI="mongodb://server"))
    assert {node.get("technology") for node in answer["nodes"]} == {None, "mongodb", "cosmosdb"}


def test_amqp_to_a_host_of_service_bus_is_service_bus(tmp_path):
    source = "import pika\npika.URLParameters('amqps://shop.servicebus.windows.net')\n"
    nodes = mapped(tmp_path, shop=with_server(source, "nginx"))["nodes"]
    assert [node["technology"] for node in nodes if node["kind"] == "broker"] == ["servicebus"]


NODE = "const { MongoClient } = require('mongodb');\nMongoClient.connect('mongodb://server'"


@pytest.mark.parametrize(
    ("file", "source"),
    [
        (
            "a.py",
            "import pymongo\nc=pymongo.MongoClient('mongodb://server')\nc['shop']['a']",
        ),
        ("a.js", NODE + ", (error, client) => client.db('shop'));"),
        ("a.js", NODE + ").then((client) => client.db('shop'));"),
    ],
)
def test_a_mongo_client_may_choose_its_database_later(tmp_path, file, source):
    answer = mapped(tmp_path, shop=with_server(source, "mongo", file))
    assert names(answer, "datastore") == ["server/shop"]


def project(name, *required, sdk="Microsoft.NET.Sdk.Web"):
    references = "".join(f'<ProjectReference Include="../{r}/{r}.csproj" />' for r in required)
    text = f'<Project Sdk="{sdk}"><ItemGroup>{references}</ItemGroup></Project>'
    return {f"{name}/{name}.csproj": text}


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_service_runs_all_of_a_library_that_only_it_requires(tmp_path, is_shared):
    files = project("Basket") | project("Orders", "Handlers")
    files |= project("Handlers", sdk="Microsoft.NET.Sdk") | project(
        "Mail", *["Handlers"] * is_shared
    )
    files["Basket/A.cs"] = (
        "using MassTransit; class A { void F(IPublishEndpoint bus) { bus.Publish(new Paid()); } }"
    )
    files["Handlers/H.cs"] = "using MassTransit; class H : IConsumer<Paid> {}"
    edges = map_edges(mapped(tmp_path, shop=files))
    assert (("Basket", "Orders", "message") in edges) != is_shared


PROTO = """syntax = "proto3";
service Stock {
  rpc List(A) returns (A) { option (google.api.http) = { get: "/v1/{parent=shops/*}/items" }; }
  rpc Add(A) returns (A) { option (google.api.http).post = "/v1/items"; }
}
"""
PROXY = """package main
import gen "acme.io/gen"
func main() { gen.RegisterStockHandlerFromEndpoint(ctx, mux, "stock:50051", nil) }
"""


def test_a_grpc_gateway_serves_the_paths_of_its_proto(tmp_path):
    files = shop() | {"prices/go.mod": "module prices", "prices/main.go": PROXY, "a.proto": PROTO}
    files["web/page.js"] = "fetch(`${base}/v1/shops/7/items`);"
    edges = mapped(tmp_path, shop=files)["edges"]
    assert [(edge["to"], edge["uses"]) for edge in edges] == [
        ("service:shop:stock", ["Stock.Add", "Stock.List"]),
        ("service:shop:prices", ["GET /v1/shops/7/items"]),
    ]


def test_a_grpc_gateway_without_its_proto_is_a_gap(tmp_path):
    answer = mapped(tmp_path, shop={"go.mod": "module prices", "main.go": PROXY})
    assert "grpc-gateway is in no .proto file" in str(answer["coverage"])


PUBLISHER = """package bus
import amqp "github.com/rabbitmq/amqp091-go"
type publisher struct { key string; channel *amqp.Channel }
var _ Publisher = (*publisher)(nil)
func New(channel *amqp.Channel) Publisher { return &publisher{key: "any", channel: channel} }
func Key(key string) Option { return func(p *publisher) { p.key = key } }
func (p *publisher) Send() { p.channel.Publish("shop", p.key, false, false, amqp.Publishing{}) }
"""


def test_a_publisher_whose_instances_all_get_options_sends_to_no_default(tmp_path):
    main = (
        'package main\nimport "shop/bus"\nfunc main() { bus.New(nil).Configure(bus.Key("paid")) }'
    )
    files = {"go.mod": "module shop", "bus/bus.go": PUBLISHER, "main.go": main, "Dockerfile": IMAGE}
    evidence = str(mapped(tmp_path, shop=files)["edges"])
    assert "Publishes to paid" in evidence
    assert "Publishes to any" not in evidence


def test_a_program_that_is_not_deployed_and_talks_to_nothing_is_a_tool(tmp_path):
    files = shop() | {"graphs/Dockerfile": f'{IMAGE}CMD ["python", "a.py"]\n', "graphs/a.py": ""}
    files |= {"job/Dockerfile": files["graphs/Dockerfile"], "job/a.py": NO_HOST.format("/items")}
    services = names(mapped(tmp_path, shop=files), "service")
    assert "job" in services and "graphs" not in services


def test_services_of_one_image_do_not_all_call_each_other(tmp_path):
    services = compose(**{name: {"build": "./app"} for name in ("a", "b", "c")})
    files = {"compose.yaml": services, "app/Dockerfile": IMAGE, "app/app.py": serving("/items")}
    assert mapped(tmp_path, shop=files | {"app/c.py": NO_HOST.format("/items")})["edges"] == []


def test_namesakes_of_two_technologies_are_two_datastores(tmp_path):
    files = {}
    for name, image, driver in (("a", "postgres", "psycopg"), ("b", "mysql", "pymysql")):
        files[f"{name}/compose.yaml"] = compose(**{name: {"build": "."}}, db={"image": image})
        files[f"{name}/Dockerfile"] = IMAGE
        files[f"{name}/app.py"] = f"import {driver}\n{driver}.connect(host='db')\n"
    assert set(map_edges(mapped(tmp_path, shop=files))) == {
        ("a", "db (postgres)", "store"),
        ("b", "db (mysql)", "store"),
    }
