"""Has a release write a small organisation to Neo4j, and keeps that graph as lines of JSON."""

import json
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from neo4j import GraphDatabase
from neo4j.time import DateTime

from tests.shop import WAIVER
from tests.support import commit, run_cli
from tools.stack.services import Neo4j

FOLDER_MARK = "@FOLDER@"  # stands for the folder in which the stored files were made
CONTRACT = 'contract UsersApi { GET "/users/{id}" DELETE "/users/{id}" }\n'
API = """from fastapi import FastAPI
from users import store

app = FastAPI()

@app.get("/users/{id}")
def one(id): ...
"""
DOCUMENT = """openapi: 3.0.0
paths:
  /users/{id}:
    get:
      responses:
        "200": {content: {application/json: {schema: {properties: {name: {type: string}}}}}}
"""
USERS = {
    "architecture.ag": CONTRACT + 'component Api { paths: "users/api.py" implements: UsersApi }\n'
    'component Store { paths: "users/store.py" }\n'
    "invariant Layers { deny flow Api -> Store }\n",
    "openapi.yml": DOCUMENT,
    "users/api.py": API + '\n@app.delete("/users/{id}")\ndef remove(id): ...\n',
    "users/store.py": "import importlib, psycopg\npsycopg.connect()\nimportlib.import_module(x)\n",
}
# This commit removes one endpoint that `web` calls, and a field of the other.
BREAKING = {"users/api.py": API, "openapi.yml": DOCUMENT.replace("name:", "title:")}
WEB = {
    "architecture.ag": CONTRACT + 'repo Users "https://git.example/acme/users.git"\n'
    'component Web { paths: "src/**" consumes: UsersApi }\n'
    'component UsersService { repo: Users paths: "users/api.py" implements: UsersApi }\n',
    "src/users.ts": "export const one = (id) => fetch(`/users/${id}`);\n"
    "export const drop = () => fetch('/users/7', {method: 'DELETE'});\n"
    "export const any = () => fetch(window.name);\n",
}
VIOLATION = "viol:acme/users:Layers:Api:Store:users/api.py:1"
# The graph alone answers these. The release's answers are kept beside it.
QUESTIONS: dict[str, dict[str, str]] = {
    "list_contract_consumers": {"contract_id": "UsersApi"},
    "trace_impact": {"component_id": "acme/users/Store"},
    "list_repos": {},
    "list_scans": {},
    "list_jobs": {},
    "list_audit_events": {},
}


def pin_graph(source: Path, folder: Path, target: Path) -> None:
    """Runs the archproof in `source`, works in the empty `folder`, and writes into `target`."""
    server = Neo4j(folder / "neo4j", "768m", "128m", brief=True)
    server.start()
    try:
        server.wait()
        answers = _fill(folder, {**server.variables, "PYTHONPATH": str(source)})
        texts = {
            "graph.jsonl": "".join(f"{json.dumps(row, sort_keys=True)}\n" for row in _dump(server)),
            "graph_answers.json": json.dumps(answers, indent=0, sort_keys=True) + "\n",
        }
    finally:
        server.stop()
    for name, text in texts.items():
        (target / name).write_text(text.replace(str(folder), FOLDER_MARK))


def _fill(folder: Path, environment: dict[str, str]) -> dict[str, Any]:
    """Writes a record of every kind. Returns the answers to `QUESTIONS`."""
    places = {"ARCHPROOF_DATA_DIR": f"{folder}/data", "ARCHPROOF_CACHE_DIR": f"{folder}/cache"}

    def ask(operation: str, **request: str) -> Any:
        done = run_cli(folder, "call", operation, json.dumps(request), env=environment | places)
        if done.returncode:
            raise RuntimeError(f"{operation} failed: {done.stdout}{done.stderr}")
        return json.loads(done.stdout)

    for repo_id, files in (("acme/users", USERS), ("acme/web", WEB), ("acme/users", BREAKING)):
        commit(folder / repo_id, files)
        ask("index_repo", repo_id=repo_id, url=(folder / repo_id).as_uri())
    ask("manage_waiver", repo_id="acme/users", violation_id=VIOLATION, **WAIVER)
    ask("manage_baseline", repo_id="acme/users", name="spring")
    ask("manage_schedule", repo_id="acme/web", cron="0 6 * * *")
    ask("scan_repo", repo_id="acme/web")
    return {operation: ask(operation, **request) for operation, request in QUESTIONS.items()}


def _dump(server: Neo4j) -> Iterator[dict[str, Any]]:
    """Each node, and then each edge with the positions of its two nodes."""
    uri, user, password = server.variables.values()
    with GraphDatabase.driver(uri, auth=(user, password)) as driver:
        nodes = [row[0] for row in driver.execute_query("MATCH (n) RETURN n").records]
        edges = [row[0] for row in driver.execute_query("MATCH ()-[e]->() RETURN e").records]
    positions = {node.element_id: position for position, node in enumerate(nodes)}
    for node in nodes:
        properties = {name: _as_json(value) for name, value in node.items()}
        yield {"labels": sorted(node.labels), "properties": properties}
    for edge in edges:
        ends = [positions[node.element_id] for node in edge.nodes]
        yield {"type": edge.type, "ends": ends, "properties": dict(edge)}


def _as_json(value: object) -> object:
    return {"datetime": value.to_native().isoformat()} if isinstance(value, DateTime) else value


def from_json(value: dict[str, Any]) -> object:
    """The `object_hook` that reads a line of the graph back."""
    return datetime.fromisoformat(value["datetime"]) if "datetime" in value else value
