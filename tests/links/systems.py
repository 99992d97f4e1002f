"""Small systems of several repositories, and ways to ask about them."""

from archproof.operations.registry import call
from tests.support import commit, write

USERS = """from fastapi import FastAPI
from users import store

app = FastAPI()

@app.get("/users/{id}")
def one(id): ...
"""
DELETE = """
@app.delete("/users/{id}")
def remove(id): ...
"""
PROVIDER = {
    "architecture.ag": 'component Api { paths: "users/api.py" }\n'
    'component Store { paths: "users/store.py" }\n',
    "users/api.py": USERS + DELETE,
    "users/store.py": "import psycopg\npsycopg.connect()\n",
}
CONSUMER = {
    "architecture.ag": 'component Web { paths: "src/**" }\n',
    "src/users.ts": "export const one = (id) => fetch(`/users/${id}`);\n"
    "export const drop = () => fetch('/users/7', {method: 'DELETE'});\n",
    "src/users.test.ts": "fetch('/users/1', {method: 'DELETE'});\n",
}
WHOLE = 'component App { paths: "**" }\n'


class System:
    def __init__(self, host, folder):
        self.host, self.folder = host, folder

    def add(self, name, files):
        """Commits the files, and indexes the repository as acme/<name>."""
        is_new = not (self.folder / name).exists()
        made = commit(self.folder / name, {"architecture.ag": WHOLE} | files if is_new else files)
        repo = {"repo_id": f"acme/{name}", "root": str(self.folder / name)}
        call("index_repo", {"repo": repo}, self.host)
        return made

    def edit(self, name, files):
        write(self.folder / name, files)

    def ask(self, name, operation, sees=None, **request):
        """About the files on disk of a repository, or about none."""
        if name:
            request["repo"] = {"repo_id": f"acme/{name}", "root": str(self.folder / name)}
        host = self.host._replace(repo_ids=sees and {f"acme/{each}" for each in sees})
        return call(operation, request, host)

    def check(self, name, strict=False, **request):
        return self.ask(name, "check_repo", options={"strict": strict}, **request)

    def flows(self, name):
        facts = self.ask(name, "list_facts", filters={"kind": "flow"})["facts"]
        return [each for each in facts if "link" in each]

    def targets(self, name):
        return [(f["target"], f["link"]["basis"], f["confidence"]) for f in self.flows(name)]


def broken(verdict):
    """Each violation of a link, with the lines that it names."""
    return [
        (v["type"], v["detected"]["endpoint"], lines_of(v["detected"].get("consumers", ())))
        for v in verdict["contract_violations"]
        if v["invariant"] == "Links"
    ]


def lines_of(places):
    return [f"{each['repo_id']}:{each['file']}:{each['line']}" for each in places]


def codes(answer):
    return [each["code"] for each in answer["warnings"]]
