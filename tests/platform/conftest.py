"""Real Neo4j and Redis: started here, or named by ARCHPROOF_TEST_NEO4J_URI and _REDIS_URL.

A server that is named is emptied before each test.
"""

import os
from contextlib import ExitStack
from pathlib import Path

import pytest
import redis

from archproof import settings
from archproof.engine.context import RequestContext
from archproof.engine.services import neo4j_store
from tests.platform.cluster import Cluster, cypher
from tests.platform.git_hosts import git_host
from tools.stack import supplies
from tools.stack.services import Neo4j, Redis


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One process runs all that need the services, so they start once."""
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        if item.path.parent == Path(__file__).parent and parameters.get("context") != "sqlite":
            item.add_marker(pytest.mark.xdist_group("platform"))
    # A Neo4j that was restarted plans every statement anew, which only this test should wait for.
    items.sort(key=lambda item: item.name == "test_neo4j_restarts_mid_write")


def named(*names):
    found = {name: os.environ.get(f"ARCHPROOF_TEST_{name}") for name in names}
    return {f"ARCHPROOF_{name}": value for name, value in found.items() if value}


def require(is_there, what):
    if not is_there:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"{what} is missing: run `python -m tools.stack prepare`")


def running(service):
    service.start()
    try:
        service.wait()
        yield service
    finally:
        service.stop(9)


@pytest.fixture(scope="session")
def own_neo4j(tmp_path_factory):
    require(supplies.neo4j_jars().is_dir() and "java" not in supplies.missing_programs(), "Neo4j")
    yield from running(Neo4j(tmp_path_factory.mktemp("neo4j"), "768m", "128m", brief=True))


@pytest.fixture(scope="session")
def own_redis(tmp_path_factory):
    require("redis-server" not in supplies.missing_programs(), "redis-server")
    yield from running(Redis(tmp_path_factory.mktemp("redis")))


def server_variables(request, own, *names):
    """A test that stops a server asks for our own."""
    given = {} if own in request.fixturenames else named(*names)
    return given or request.getfixturevalue(own).variables


@pytest.fixture
def neo4j(request, monkeypatch):
    """Puts an empty Neo4j into the environment."""
    names = ("NEO4J_URI", "NEO4J_USER", "NEO4J_PASSWORD")
    for name, value in server_variables(request, "own_neo4j", *names).items():
        monkeypatch.setenv(name, value)
    cypher("MATCH (n) WHERE NOT n:Format DETACH DELETE n")
    store = RequestContext.local(None).services.store()
    yield
    store.connection.close()
    neo4j_store.cache_clear()  # it remembers snapshots, and the next test reuses their names


@pytest.fixture(params=["sqlite", "neo4j"])
def context(request, tmp_path):
    """Of each store in turn, in a folder that is no checkout. Jobs run in this process."""
    if request.param == "neo4j":
        request.getfixturevalue("neo4j")
    return RequestContext.local(tmp_path)


@pytest.fixture
def cluster(request, neo4j, monkeypatch, tmp_path):
    """Neo4j and Redis, for which the test starts workers, schedulers and servers."""
    for name, value in server_variables(request, "own_redis", "REDIS_URL").items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("ARCHPROOF_ROOTS", str(tmp_path))
    monkeypatch.setenv("ARCHPROOF_LEASE_SECONDS", "3")
    with redis.Redis.from_url(settings.redis_url()) as client, ExitStack() as stack:
        client.flushdb()
        yield Cluster(tmp_path, client, stack)


@pytest.fixture
def host(tmp_path):
    with git_host(tmp_path / "host") as started:
        yield started
