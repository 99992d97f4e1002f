"""From a route as it is written to the requests that it answers, through the index's keys."""

import json
import random
from pathlib import Path

import pytest
import yaml

from archproof.extract.endpoints.findings.syntaxes import route_paths
from archproof.links import keys
from archproof.links.routes import fit
from archproof.links.values import Address
from archproof.model.budget import NOWHERE, Budget
from tests.extract.endpoints.test_examples import facts_of
from tests.links.test_routes import holds

ROUTERS = yaml.safe_load(Path(__file__).with_name("patterns.yml").read_text("utf-8"))


def answers(fact, path):
    call, served = Address("http", f"GET {path}"), Address("http", fact.endpoint)
    is_indexed = holds(keys.answering(call), served) and holds(keys.calling(served), call)
    return is_indexed and fit(call, served, fact.data.ignores_case) is not None


@pytest.mark.parametrize(
    ("router", "pattern", "answered", "refused"),
    [(name, *row) for name, router in ROUTERS.items() for row in router["rows"]],
)
def test_a_pattern_answers_what_its_router_does(router, pattern, answered, refused):
    files = ROUTERS[router]["files"]
    facts = facts_of({path: files[path].replace("PATTERN", json.dumps(pattern)) for path in files})
    paths = [*answered.split(), *refused.split()]
    fitting = [path for path in paths if any(answers(fact, path) for _, fact in facts)]
    assert fitting == answered.split(), [fact.endpoint for _, fact in facts]


@pytest.mark.parametrize(
    "syntax",
    ["express 4", "express 5", "koa", "hono", "fastify", "spring", "aspnet", "jaxrs", "fiber", ""],
)
def test_any_text_is_read_and_matched_without_a_fault(syntax):
    pieces = [*'/{}()[]<>:*+?\\.|^$="a1\x02\x03', "(?:", "(?P<a>", "{a:", ":a"]
    chance = random.Random(1)
    for _ in range(500):
        budget = Budget()
        with budget.in_use(), budget.task(NOWHERE):
            paths = route_paths("".join(chance.choices(pieces, k=8)), syntax)
        for path in paths:
            assert path.startswith("/")
            fit(Address("http", "GET /a/1"), Address("http", f"GET {path}"))
