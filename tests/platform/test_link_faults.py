"""Real workers lose and double no edge of the map."""

import signal

from neo4j import GraphDatabase

from archproof import settings
from archproof.engine.links.stored_map import relink
from archproof.model.snapshots import digest_of
from tests.links.systems import WHOLE
from tests.platform.cluster import count, cypher, eventually, index
from tests.platform.estate import stored_shares
from tests.platform.shops import FILES, indexed_shops
from tests.support import commit

_EDGES = "MATCH (a:Service)-[e:CALLS|SENDS_TO]->(b) RETURN a.name, b.name ORDER BY a.name, b.name"


def queued(cluster, folder, name):
    commit(folder / name, {"architecture.ag": WHOLE, **FILES[name]})
    return index(cluster.context, folder / name, f"acme/{name}", by_url=False, wait=False)["job_id"]


def test_a_worker_is_killed_while_it_publishes_links(cluster, tmp_path):
    indexed_shops(cluster.context.with_services(queue=None), tmp_path, ["web", "users"])
    worker, nodes = cluster.worker(), count("(:MapNode)")
    uri, user, password, database = settings.neo4j()
    driver = GraphDatabase.driver(uri, auth=(user, password))
    with driver, driver.session(database=database) as session:
        # The worker writes the shares, and then waits for this node.
        blocking = session.begin_transaction()
        key = digest_of("service:acme/orders:orders")
        blocking.run("CREATE (:MapNode {key: $key})", key=key).consume()
        job_id = queued(cluster, tmp_path, "orders")
        waiting = "SHOW TRANSACTIONS YIELD status, currentQuery WHERE status STARTS WITH 'Blocked'"
        eventually(lambda: any("MapNode" in query for _, query in cypher(waiting)))
        worker.stop(signal.SIGKILL)
        blocking.rollback()
    assert (cypher(_EDGES), count("(:MapNode)"), count("(:MapShare)")) == ([], nodes, 2)
    assert cypher("MATCH (mark:MapMark) RETURN mark.repo_id") == [["acme/orders"]]
    cluster.worker()
    cluster.scheduler()
    assert cluster.ended(job_id)["state"] == "succeeded"
    assert cypher(_EDGES) == [["orders", "users"], ["web", "orders"]]
    assert count("(:MapMark)") == 0


def test_providers_and_consumers_are_indexed_at_once(cluster, tmp_path):
    cluster.worker(concurrency=len(FILES))
    for job_id in [queued(cluster, tmp_path, name) for name in FILES]:
        assert cluster.ended(job_id)["state"] == "succeeded"
    from_orders = [["orders", name] for name in ("billing", "mail", "users")]
    assert cypher(_EDGES) == [["billing", "orders"], *from_orders, ["web", "orders"]]
    shares = stored_shares(cluster.context)
    cypher("MATCH (n:MapNode|MapShare|MapListing|MapState) DETACH DELETE n")
    relink(cluster.context)
    assert stored_shares(cluster.context) == shares
