"""Which subscribers a broker hands a message to."""

import json

import pytest

from tests.case_files import map_edges
from tests.support import ask, commit, run_cli

SPEC = """
component Web { paths: "web/**" }
component Worker { paths: "worker/**" }
invariant Apart { deny flow Web -> Worker }
"""
PIKA = "import os, pika\nchannel = pika.BlockingConnection().channel()\n"


def publishing(exchange, key):
    return f"channel.basic_publish(exchange={exchange!r}, routing_key={key!r}, body='')\n"


def binding(queue, exchange, key):
    return f"channel.queue_bind(queue={queue!r}, exchange={exchange!r}, routing_key={key!r})\n"


def consuming(queue):
    return f"channel.basic_consume(queue={queue!r}, on_message_callback=print)\n"


def edges_of(tmp_path, sources, **environments):
    services = {n: {"build": f"./{n}", "environment": environments.get(n, {})} for n in sources}
    files = {"compose.yaml": json.dumps({"services": services})}
    for name, source in sources.items():
        files |= {f"{name}/Dockerfile": "FROM python\nCOPY . .\n", f"{name}/app.py": source}
    commit(tmp_path / "shop", files)
    answer = ask(tmp_path, "system_map", {"roots": ["shop"]})
    return {f"{source} {target}" for source, target, kind in map_edges(answer) if kind == "message"}


@pytest.mark.parametrize(
    ("exchange", "key", "receivers"),
    [
        ("", "jobs", "exact"),
        ("", "order.paid", ""),
        ("shop", "order.paid", "exact one many last every"),
        ("shop", "order.paid.late", "many every"),
        ("shop", "jobs", "every"),
        ("other", "order.paid", ""),
    ],
)
def test_rabbitmq_routes_by_exchange_and_key(tmp_path, exchange, key, receivers):
    keys = {"one": "order.*", "many": "order.#", "last": "*.paid", "every": "#"}
    sources = {name: binding(name, "shop", keys[name]) + consuming(name) for name in keys}
    sources["exact"] = binding("jobs", "shop", "order.paid") + consuming("jobs")
    sources["web"] = publishing(exchange, key)
    edges = edges_of(tmp_path, {name: PIKA + source for name, source in sources.items()})
    assert edges == {f"web {receiver}" for receiver in receivers.split()}


def test_a_binding_that_publishers_declare_leads_only_to_the_consumer(tmp_path):
    sender = PIKA + binding("jobs", "shop", "placed") + publishing("shop", "placed")
    sources = {"web": sender, "admin": sender, "worker": PIKA + consuming("jobs")}
    assert edges_of(tmp_path, sources) == {"web worker", "admin worker"}


def test_a_fanout_that_only_the_consumer_declares_ignores_the_key(tmp_path):
    fanout = "channel.exchange_declare('logs', 'fanout')\n" + binding("audit", "logs", "any")
    sources = {
        "web": PIKA + publishing("logs", "info"),
        "audit": PIKA + fanout + consuming("audit"),
    }
    assert edges_of(tmp_path, sources) == {"web audit"}


def test_ends_on_different_brokers_never_link(tmp_path):
    sources = {
        "web": "import kafka\nkafka.KafkaProducer().send('placed')",
        "same": "import kafka\nkafka.KafkaConsumer('placed')",
        "other": "import redis\nredis.Redis().pubsub().subscribe('placed')",
    }
    assert edges_of(tmp_path, sources) == {"web same"}


def test_a_queue_gets_the_topic_to_which_a_third_service_subscribes_it(tmp_path):
    sns = "import boto3, os\nsns = boto3.client('sns')\n"
    sources = {
        "web": sns + "sns.publish(TopicArn='arn:aws:sns:eu-west-1:1:placed')",
        "setup": sns + "sns.subscribe(TopicArn='arn:placed', Protocol='sqs', Endpoint='arn:inbox')",
        "mail": sns + "boto3.client('sqs').receive_message(QueueUrl=os.getenv('QUEUE_URL'))",
    }
    environment = {"QUEUE_URL": "http://sqs:9324/1/inbox"}
    assert edges_of(tmp_path, sources, mail=environment) == {"web mail"}


def test_each_service_has_the_topic_that_its_deployment_gives(tmp_path):
    reader = "import kafka, os\nkafka.KafkaConsumer(os.getenv('IN_TOPIC', 'placed') + '.v1')"
    sources = {
        "web": "import kafka, os\nkafka.KafkaProducer().send(os.environ['OUT_TOPIC'])",
        "old": "import kafka\nkafka.KafkaProducer().send('placed.v1')",
        "changed": reader,
        "plain": reader,
    }
    edges = edges_of(tmp_path, sources, web={"OUT_TOPIC": "paid.v1"}, changed={"IN_TOPIC": "paid"})
    assert edges == {"web changed", "old plain"}


def test_of_two_services_from_one_source_only_the_worker_takes_tasks(tmp_path):
    files = {
        "compose.yaml": json.dumps({"services": {n: {"build": "."} for n in ("web", "worker")}}),
        "Dockerfile": "FROM python\nCOPY . .\n",
        "tasks.py": "from celery import shared_task\n@shared_task\ndef bill(): ...",
        "views.py": "from tasks import bill\nbill.delay()",
    }
    commit(tmp_path / "shop", files)
    edges = map_edges(ask(tmp_path, "system_map", {"roots": ["shop"]}))
    assert {edge for edge in edges if edge[2] == "message"} == {("web", "worker", "message")}


def test_a_check_follows_a_binding_to_the_consumer(tmp_path):
    files = {
        "architecture.ag": SPEC,
        "web/app.py": PIKA + binding("jobs", "shop", "placed") + publishing("shop", "placed"),
        "worker/app.py": PIKA + consuming("jobs"),
    }
    commit(tmp_path, files)
    assert run_cli(tmp_path, "check").returncode == 1


@pytest.mark.parametrize(("subscribed", "status"), [("paid", 2), ("placed", 0)])
def test_a_topic_whose_subscriptions_are_not_in_the_code_is_a_gap(tmp_path, subscribed, status):
    sns = "import boto3\nsns = boto3.client('sns')\n"
    files = {
        "architecture.ag": SPEC,
        "web/app.py": sns + "sns.publish(TopicArn='arn:placed')",
        "setup.py": sns
        + f"sns.subscribe(TopicArn='arn:{subscribed}', Protocol='sqs', Endpoint='a')",
        "worker/app.py": "",
    }
    commit(tmp_path, files)
    assert run_cli(tmp_path, "check", "--strict").returncode == status


@pytest.mark.parametrize(("call", "links"), [("new WebSocket('/a')", True), ("fetch('/a')", False)])
def test_a_socket_server_for_any_path_answers_only_sockets(tmp_path, call, links):
    server = "new (require('ws').WebSocketServer)({ port: 80 })"
    commit(tmp_path, {"architecture.ag": SPEC, "web/a.js": call, "worker/a.js": server})
    assert ("worker/a.js" in run_cli(tmp_path, "check").stdout) == links
