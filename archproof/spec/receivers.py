"""Which nodes and resources of a spec receive the flows of a technology."""

from collections.abc import Sequence

from archproof.model.fact_data import AccessData
from archproof.model.facts import Fact
from archproof.spec.declarations import Spec

_RELATIONAL = "postgres mysql mssql sqlite timescaledb relational_db"
_CACHES = "redis elasticache cache memcached"
_QUEUES = "message_queue event_stream queue"
_QUERIED = f"{_RELATIONAL} mongodb redis elasticsearch cassandra neo4j"
# A technology without a row goes only to its own type.
_RECEIVING_TYPES = {
    "postgres": "postgres timescaledb relational_db",
    "mysql": "mysql relational_db",
    "mssql": "mssql relational_db",
    "sqlite": "sqlite relational_db",
    "relational_db": _RELATIONAL,
    "mongodb": "mongodb document_db cosmosdb firestore",
    "dynamodb": "dynamodb document_db",
    "cosmosdb": "cosmosdb document_db",
    "redis": _CACHES,
    "cache": _CACHES,
    "memcached": "memcached elasticache cache",
    "message_queue": _QUEUES,
    "message_bus": f"message_bus {_QUEUES}",
    "object_store": "s3_bucket blob_storage object_store",
    "external_api": "external_api rest_api api_gateway grpc_service graphql_api",
    "elasticsearch": "elasticsearch opensearch",
    "neo4j": "neo4j neptune graph_db",
    "influxdb": "influxdb time_series_db",
    "vector_db": "vector_db pinecone weaviate",
    "firebase": "firestore",
    "grpc_api": "grpc_service",
    "local_store": "sqlite",
    "local_database": "local_database sqlite",
    "device_hardware": "device_hardware ble",
}


def receivers(spec: Spec, technology: str) -> list[str]:
    """The entity of that very name, else every fitting resource, else every fitting node.

    One that fits and has an address is always among them, since a connection may name it.
    """
    types = _RECEIVING_TYPES.get(technology, technology).split()
    resources, nodes = (
        [node for node in declared.values() if node.type in types]
        for declared in (spec.resources, spec.nodes)
    )
    is_entity = any(technology in names for names in (spec.resources, spec.nodes, spec.components))
    first = [technology] if is_entity else [node.name for node in resources or nodes]
    addressed = (node.name for node in (*resources, *nodes) if node.has_address)
    return list(dict.fromkeys([*first, *addressed]))


def has_addresses(spec: Spec) -> bool:
    """Whether it tells any of its nodes or resources apart by host or by database."""
    return any(node.has_address for node in (*spec.nodes.values(), *spec.resources.values()))


def has_datastore(spec: Spec) -> bool:
    """Whether anything in the spec could receive a query."""
    return any(receivers(spec, technology) for technology in _QUERIED.split())


def receivers_of(spec: Spec, fact: Fact) -> list[str]:
    """The nodes that an access may reach. Only literals in the code rule a database out."""
    if not (technology := fact.technology):
        return []
    access = fact.data_of(AccessData)
    if access.opened:
        return _receiving(spec, access.opened)
    if access.configured:
        return _receiving(spec, [*access.configured, "relational_db"])
    return receivers(spec, technology)


def likely_receivers(spec: Spec, fact: Fact) -> list[str]:
    """Those of the dialects that the repository's settings name, or else all."""
    return _receiving(spec, fact.data_of(AccessData).configured) or receivers_of(spec, fact)


def as_reaching(spec: Spec, fact: Fact, target: str | None) -> Fact:
    """The access, with the confidence that it reaches `target` among its receivers."""
    if not isinstance(access := fact.data, AccessData) or target is None:
        return fact
    likely = likely_receivers(spec, fact)
    # A query goes to one database. A client that the file holds may go to each that fits.
    is_sure = likely == [target] if access.query else target in likely
    return fact if is_sure else fact._replace(confidence="probable")


def _receiving(spec: Spec, technologies: Sequence[str]) -> list[str]:
    return list(
        dict.fromkeys(name for technology in technologies for name in receivers(spec, technology))
    )
