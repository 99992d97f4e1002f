"""Messages whose topics lie in settings, in shared packages, or in code that is not read."""

from pathlib import Path

import pytest
import yaml

from tests.case_files import map_edges
from tests.links.test_map import compose, mapped

SYSTEMS = yaml.safe_load(Path(__file__).with_name("messaging.yml").read_text())


def map_of(tmp_path, files, environment=()):
    names = {path.partition("/")[0] for path in files} & {"web", "worker", "other"}
    services = {n: {"build": n, "environment": dict(environment).get(n, {})} for n in sorted(names)}
    images = {f"{name}/Dockerfile": "FROM scratch" for name in names}
    deployed = compose(**services, rabbitmq={"image": "rabbitmq"}, db={"image": "postgres"})
    return mapped(tmp_path, shop={"compose.yaml": deployed, **images, **files})


@pytest.mark.parametrize("name", SYSTEMS)
def test_a_message_reaches_only_its_subscriber(tmp_path, name):
    edges = map_edges(map_of(tmp_path, **SYSTEMS[name]))
    assert {edge[:2] for edge in edges if edge[2] == "message"} == {("web", "worker")}


@pytest.mark.parametrize("file", ["app.py", "main.cpp"])
def test_a_broker_with_unknown_topics_gives_an_edge_and_a_gap(tmp_path, file):
    given = {"web": {"RABBITMQ_HOST": "rabbitmq", "RABBITMQ_VHOST": "db"}}
    answer = map_of(tmp_path, {f"web/{file}": "x = 1"}, given)
    assert map_edges(answer) == {("web", "rabbitmq", "broker")}
    texts = [gap["text"] for gap in answer["coverage"]["gaps"]]
    assert "web uses rabbitmq, but its topics are not known" in texts


def test_settings_that_all_services_share_show_no_broker(tmp_path):
    service = {"env_file": "all.env"}
    files = {
        "compose.yaml": compose(
            web=service | {"build": "web"},
            worker=service | {"build": "worker"},
            rabbitmq={"image": "rabbitmq"},
        ),
        "all.env": "RABBITMQ_HOST=rabbitmq\nQUEUE=jobs\n",
        "web/app.py": "x = 1",
        "worker/app.py": "x = 1",
    }
    assert map_edges(map_of(tmp_path, files)) == set()


def test_a_shared_package_connects_only_for_those_who_call_it(tmp_path):
    files = {
        "go.mod": "module shop",
        "pkg/db/db.go": 'package db\nimport "github.com/jackc/pgx/v5"\n'
        'type Config struct { URL string `mapstructure:"url"` }\n'
        "func Open(c *Config) { pgx.Connect(nil, c.URL) }",
        "pkg/fail/fail.go": 'package fail\nimport "database/sql"\nvar None = sql.ErrNoRows',
        "web/main.go": 'package main\nimport "shop/pkg/db"\n'
        'func main() { db.Open(&db.Config{URL: "postgres://db"}) }',
        "worker/main.go": 'package main\nimport "shop/pkg/db"\nfunc main() { var c db.Config }',
        "other/main.go": 'package main\nimport "shop/pkg/fail"\nfunc main() { _ = fail.None }',
    }
    assert map_edges(map_of(tmp_path, files)) == {("web", "db", "store")}
