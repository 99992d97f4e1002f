"""Endpoints and contracts as the plain values that every store writes."""

from typing import Any

from archproof.links import keys
from archproof.links.values import Address
from archproof.model.facts import Fact
from archproof.spec.declarations import Contract

LONGEST_INDEXED = 1000  # Neo4j limits the size of an index entry


def endpoint_key(address: Address) -> str:
    return keys.key_of(address)[:LONGEST_INDEXED]


def key_of(fact: Fact) -> str | None:
    """The key by which a fact's endpoint is found. None if it has none, or an unknown one."""
    return endpoint_key(Address.of(fact)) if fact.endpoint else None


def contract_properties(repo_id: str, contract: Contract) -> dict[str, Any]:
    return {
        "repo_id": repo_id,
        "name": contract.name,
        "file": contract.span.file,
        "line": contract.span.line,
        "endpoints": sorted({endpoint.identity for endpoint in contract.endpoints}),
    }
