"""A small organisation that changes at random, and ways to compare stored maps."""

from archproof.engine.links.organisation import indexed_organisation, organisation_for
from archproof.engine.specs import load_spec
from archproof.links.system_map.building import system_map
from archproof.operations.registry import call
from archproof.operations.wire.targets import OverlayRequest
from tests.links.systems import WHOLE, System, calling, serving
from tests.platform.cluster import cypher

SERVICES = ("orders", "users", "billing", "mail")
_PATHS = ("/orders/{id}", "/users/{id}", "/health", "/invoices", "/{anything}")
_URLS = (
    *(f"http://{name}{path}" for name in SERVICES for path in ("/orders/1", "/users/2")),
    *("http://edge/shop/users/2", "https://api.psp.example/pay", "$BILLING_URL/invoices"),
)
_TOPICS = ('"paid"', '"sent"', 'os.environ["TOPIC"]')
_QUERIES = ("SELECT id FROM invoices", "INSERT INTO invoices VALUES (1)", "SELECT id FROM people")


def _some(random, choices):
    return random.sample(choices, random.randint(0, min(len(choices), 3)))


def _messages(random):
    lines = ["import os", "from kafka import KafkaConsumer, KafkaProducer"]
    lines += (f"KafkaProducer().send({topic}, b'')" for topic in _some(random, _TOPICS))
    lines += (f"KafkaConsumer({topic})" for topic in _some(random, _TOPICS))
    return "\n".join(lines) + "\n"


def _queries(random):
    host = random.choice(["db", "db.corp.example"])
    lines = ["import psycopg", f'db = psycopg.connect("postgresql://{host}/shop")']
    return "\n".join(lines + [f'db.execute("{sql}")' for sql in _some(random, _QUERIES)]) + "\n"


def _service_files(random, name):
    owner = random.choice(["payments", "core"])
    return {
        "api.py": serving(*_some(random, _PATHS)),
        "client.py": calling(*_some(random, _URLS)),
        "events.py": _messages(random),
        "data.py": _queries(random) if random.random() < 0.6 else "",
        "prices.py": random.choice(["", "import money\n", "import money.rates\n"]),
        "pyproject.toml": f'[project]\nname = "{name}"\ndependencies = ["money"]\n',
        "CODEOWNERS": f"* @acme/{owner}\n",
    }


def _deployment_files(random):
    lines = ["services:", "  db: {image: postgres}"]
    lines += ["  edge:", "    image: nginx", "    volumes: ['./edge.conf:/etc/nginx/nginx.conf']"]
    for name in random.sample(SERVICES, random.randint(2, 4)):
        lines += [f"  {name}:", f"    image: acme/{name}", "    environment:"]
        lines += [f"      TOPIC: {random.choice(['paid', 'sent', 'late'])}"]
        lines += [f"      BILLING_URL: http://{random.choice(SERVICES)}"]
    route = f"location /shop/ {{\nproxy_pass http://{random.choice(SERVICES[:2])}/;\n}}"
    return {
        "compose.yml": "\n".join(lines) + "\n",
        "edge.conf": f"http {{ server {{\n{route}\n}} }}\n",
    }


def _library_files(random):
    module = random.choice(["money/rates.py", "money/rates/__init__.py", "money/other.py"])
    return {"pyproject.toml": '[project]\nname = "money"\n', "money/__init__.py": "", module: ""}


class Estate(System):
    def __init__(self, context, folder, random):
        super().__init__(context, folder)
        self._random, self.indexed = random, set()

    def files_for(self, name):
        if name in SERVICES:
            return _service_files(self._random, name)
        return (_deployment_files if name == "deploy" else _library_files)(self._random)

    def found(self):
        for name in self._random.sample([*SERVICES, "deploy", "money"], 6):
            self.add(name, {"architecture.ag": WHOLE, **self.files_for(name)})
            self.indexed.add(name)

    def step(self):
        """Removes a repository, or commits a new version of one file, or a comment above it."""
        random = self._random
        name, luck = random.choice([*SERVICES, "deploy", "deploy", "money"]), random.random()
        if luck < 0.15 and name in self.indexed:
            self.indexed.remove(name)
            call("remove_repo", {"repo_id": f"acme/{name}"}, self.context)
            return
        path, text = random.choice(list(self.files_for(name).items()))
        if luck > 0.6 and (file := self.folder / name / path).exists():
            text = "# A comment.\n" + file.read_text()
        self.add(name, {path: text, "notes.txt": str(luck)})
        self.indexed.add(name)

    def with_overlay(self, name):
        """The organisation in which one file of this repository is another."""
        path, text = self._random.choice(list(self.files_for(name).items()))
        repo = {"repo_id": f"acme/{name}", "root": str(self.folder / name)}
        revision = OverlayRequest(repo=repo, overlay={path: f"\n{text}"}).revision(self.context)
        return organisation_for(self.context, revision, load_spec(revision))


def stored_shares(context):
    """All that the stored map holds, apart from what its linking happened to look up."""
    store = context.services.store()
    assert not store.map.state().marks
    shares = store.map.shares([entry.repo_id for entry in store.registrations()])
    assert {part.repo_id for part in store.map.maps(None)} == shares.keys()
    return {repo_id: (share.map, share.details) for repo_id, share in shares.items()}


def worked_out(context):
    """The map from the facts alone."""
    organisation = indexed_organisation(context)
    return system_map(organisation, [other.repo_id for other in organisation.everyone()])


def drawn_graph():
    """The map's nodes and edges in Neo4j."""
    nodes = cypher("MATCH (n:MapNode) RETURN n.id, labels(n), properties(n) ORDER BY n.id")
    edges = cypher(
        "MATCH (a:MapNode)-[e]->(b) RETURN a.id, type(e) AS type, b.id, properties(e)"
        " ORDER BY a.id, type, b.id"
    )
    return [(node_id, sorted(labels), fields) for node_id, labels, fields in nodes], edges
