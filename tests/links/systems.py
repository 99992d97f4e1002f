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


def serving(*paths):
    """A Python module that serves these paths."""
    routes = (f'@app.get("{path}")\ndef handle{n}(): ...\n' for n, path in enumerate(paths))
    return "from fastapi import FastAPI\napp = FastAPI()\n" + "".join(routes)


def calling(*urls):
    """A Python module that requests these URLs. `$NAME/path` takes its base from a setting."""
    lines = ["import os, requests"]
    for url in urls:
        setting, slash, path = url[1:].partition("/")
        base = f'os.getenv("{setting}", "http://localhost:9000")'
        lines.append(
            f'requests.get({base} + "{slash}{path}")' if url[0] == "$" else f'requests.get("{url}")'
        )
    return "\n".join(lines) + "\n"


def full_id(name):
    return name if "/" in name else f"acme/{name}"


class System:
    def __init__(self, context, folder):
        self.context, self.folder = context, folder

    def add(self, name, files):
        """Commits and indexes the files. The owner is acme unless `name` has one."""
        is_new = not (self.folder / name).exists()
        made = commit(self.folder / name, {"architecture.ag": WHOLE} | files if is_new else files)
        repo = {"repo_id": full_id(name), "root": str(self.folder / name)}
        call("index_repo", {"repo": repo}, self.context)
        return made

    def edit(self, name, files):
        write(self.folder / name, files)

    def ask(self, name, operation, sees=None, **request):
        """About the files on disk of a repository, or about none."""
        if name:
            request["repo"] = {"repo_id": full_id(name), "root": str(self.folder / name)}
        context = self.context.with_caller(repo_ids=sees and {f"acme/{each}" for each in sees})
        return call(operation, request, context)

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
