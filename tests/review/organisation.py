"""A generated organisation, whose services call one another. Also used by the benchmark."""

import random

from tests.support import commit

SPEC = """\
component Api {{ paths: "api/**" owner: "{team}" implements: {contract} }}
component Core {{ paths: "core/**" owner: "{team}" {consumes} }}
component Store {{ paths: "store/**" }}
contract {contract} {{ GET "/{name}/items" GET "/{name}/items/{{id}}" }}
{others}
invariant Layering {{ because "Only Core knows the tables" deny flow Api -> Store }}
"""
ROUTES = """\
from fastapi import FastAPI
from {layer}.items import load

app = FastAPI()


@app.get("/{name}/items")
def items():
    return load()


@app.get("/{name}/items/{{id}}")
def item(id):
    return load()[id]
"""


def service(name, calls=(), declares=(), is_broken=False, team="checkout"):
    def contract(name):
        return name.title().replace("-", "") + "Api"

    requests = "".join(f'    requests.get("http://{each}/{each}/items")\n' for each in calls)
    return {
        "architecture.ag": SPEC.format(
            name=name,
            team=team,
            contract=contract(name),
            consumes=" ".join(f"consumes: {contract(each)}" for each in declares),
            others="\n".join(f'contract {contract(n)} {{ GET "/{n}/items" }}' for n in declares),
        ),
        "api/routes.py": ROUTES.format(name=name, layer="store" if is_broken else "core"),
        "core/items.py": f"import requests\nfrom store import items\n\n\ndef load():\n{requests}"
        "    return items.load()\n",
        "store/items.py": "def load():\n    return []\n",
        "scripts/seed.py": "",
    }


def generate(folder, count, seed=1):
    """Makes the repositories, and returns their roots."""
    rng = random.Random(seed)
    areas = ["orders", "billing", "search", "accounts", "stock", "shipping", "reviews", "pricing"]
    names = [f"{areas[n % len(areas)]}-{n // len(areas) + 1}" for n in range(count)]
    for index, name in enumerate(names):
        calls = set(rng.sample(names[:index], min(index, rng.randrange(3))))
        calls |= {names[index + 1]} if index % 70 == 1 else set()
        calls |= {names[index - 1]} if index % 70 == 2 else set()
        declared = sorted(each for each in sorted(calls) if rng.random() < 0.8)
        team = f"team-{name.partition('-')[0]}"
        commit(folder / name, service(name, sorted(calls), declared, rng.random() < 0.25, team))
    return [folder / name for name in names]
