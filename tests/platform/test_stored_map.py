"""The stored map is that of a fresh index, and a commit relinks only what it touches."""

from random import Random

import pytest

from archproof.engine.links.organisation import indexed_organisation
from archproof.engine.links.stored_map import current_map
from archproof.links.system_map.merging import merged
from archproof.operations.registry import call
from tests.platform.estate import Estate, drawn_graph, stored_shares, worked_out


def opened(context):
    return current_map(context, indexed_organisation(context))


@pytest.mark.parametrize("seed", range(2))
def test_after_any_commits_the_links_are_those_of_a_fresh_index(context, tmp_path, seed):
    estate = Estate(context, tmp_path, Random(seed))
    estate.found()
    for _ in range(16):
        estate.step()
        assert opened(context).whole() == worked_out(context)
    shares, is_neo4j = stored_shares(context), context.services.on_platform
    edges = merged(edge for part, details in shares.values() for edge in (*part.edges, *details))
    sources, kinds = {edge.source.id for edge in edges}, {edge.kind for edge in edges}
    assert opened(context).leaving(sources, kinds) == edges
    assert len(kinds) > 5
    graph = is_neo4j and drawn_graph()
    for name in estate.indexed:
        call("remove_repo", {"repo_id": f"acme/{name}"}, context)
    assert not stored_shares(context)
    assert not is_neo4j or drawn_graph() == ([], [])
    for name in sorted(estate.indexed):
        estate.ask(name, "index_repo")
    assert stored_shares(context) == shares
    assert not is_neo4j or drawn_graph() == graph
