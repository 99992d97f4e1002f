"""Generates linked FastAPI services and one shared library, each a git repository.

A service serves ten routes of its own and GET /health. It calls one route each of five others by
host name, and /health of the first. Every tenth breaks its own layering.
"""

import random
import subprocess
from collections.abc import Mapping
from pathlib import Path

LIBRARY = "shared"
PROBE = "svc0001"  # Those that are added later never call it, so its neighbours stay the same.
_ROUTES = [
    (method, f"/{noun}{tail}")
    for noun in ("items", "notes")
    for method, tail in [
        *((method, "") for method in ("GET", "POST")),
        *((method, "/{key}") for method in ("GET", "PUT", "DELETE")),
    ]
]
_SPEC = """contract {title}Api {{
{endpoints}  GET "/health"
}}
component Api     {{ paths: "{name}/api.py" implements: {title}Api owner: "team{team}" }}
component Clients {{ paths: "{name}/clients.py" owner: "team{team}" }}
component Store   {{ paths: "{name}/store.py" owner: "team{team}" }}
invariant Layers {{ layers Api > Clients > Store }}
"""
_LIBRARY_FILES = {
    "architecture.ag": 'component Shared { paths: "acme_shared/**" }\n',
    "pyproject.toml": '[project]\nname = "acme-shared"\nversion = "1"\n',
    "acme_shared/__init__.py": "def cents(n):\n    return n * 100\n",
}


class Organisation:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.callees: dict[str, list[str]] = {}  # by service

    @property
    def edges(self) -> set[tuple[str, str]]:
        return {(name, other) for name in self.callees for other in (*self.callees[name], LIBRARY)}

    @property
    def failing(self) -> set[str]:
        return set(list(self.callees)[::10])

    def grow(self, size: int) -> list[str]:
        """Adds services until there are this many. Returns all repositories."""
        first, chance = len(self.callees), random.Random(size)
        names = [f"svc{number:04}" for number in range(size)]
        callable_names = [name for name in names if name != PROBE or not first]
        if not first:
            self.commit(LIBRARY, _LIBRARY_FILES)
        for number, name in enumerate(names[first:], first):
            drawn = chance.sample(callable_names, 6)
            self.callees[name] = [other for other in drawn if other != name][:5]
            self.commit(name, _service(number, name, self.callees[name]))
        return [LIBRARY, *names]

    def commit(self, name: str, files: Mapping[str, str]) -> None:
        root = self.folder / name
        steps = [["add", "-A"], ["commit", "-qm", "A change"]]
        if not root.exists():
            steps.insert(0, ["init", "-qb", "main", "--template="])
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)
        git = ["git", "-C", str(root), "-c", "user.name=org", "-c", "user.email=org@example.com"]
        for words in steps:
            subprocess.run([*git, "-c", "maintenance.auto=false", *words], check=True)

    def edit(self, name: str, path: str, before: str = "", after: str = "") -> None:
        """Commits a file with text added at its start or its end."""
        self.commit(name, {path: before + (self.folder / name / path).read_text() + after})


def _service(number: int, name: str, callees: list[str]) -> dict[str, str]:
    routes = [(method, f"/{name}{path}") for method, path in _ROUTES]
    api = f"from fastapi import FastAPI\nfrom {name} import clients, store\n\napp = FastAPI()\n"
    for position, (method, path) in enumerate([*routes, ("GET", "/health")]):
        argument = "key: int" if "{key}" in path else ""
        api += f'\n\n@app.{method.lower()}("{path}")\ndef route{position}({argument}):\n'
        api += "    return {}\n"
    clients = "import requests\n"
    for callee in callees:
        url = f"http://{callee}:8000/{callee}/items/{{key}}"
        clients += f'\n\ndef from_{callee}(key):\n    return requests.get(f"{url}")\n'
    clients += f'\n\ndef is_ready():\n    return requests.get("http://{callees[0]}:8000/health")\n'
    store = "from acme_shared import cents\n"
    store += f"from {name} import clients\n" if number % 10 == 0 else ""
    endpoints = "".join(f'  {method} "{path}"\n' for method, path in routes)
    return {
        "architecture.ag": _SPEC.format(
            name=name, title=name.title(), team=number % 7, endpoints=endpoints
        ),
        "pyproject.toml": f'[project]\nname = "{name}"\nversion = "1"\n'
        'dependencies = ["acme-shared", "fastapi", "requests"]\n',
        f"{name}/__init__.py": "",
        f"{name}/api.py": api,
        f"{name}/clients.py": clients,
        f"{name}/store.py": store,
    }
