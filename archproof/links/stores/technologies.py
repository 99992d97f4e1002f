"""How a technology that names no one product, such as `relational_db`, relates to those that do."""

from archproof.deployment.products import products
from archproof.languages.relational import ANY_RELATIONAL, SQL_DATABASES

ANY_DATABASE = "database"  # all that a setting such as DB_HOST says
_RELATIONAL = frozenset({*SQL_DATABASES, "oracle"})
_BROKERS = frozenset(name for name, product in products().items() if product.kind == "broker")
_MEMBERS = {
    ANY_RELATIONAL: _RELATIONAL,
    ANY_DATABASE: _RELATIONAL | {ANY_RELATIONAL, "mongodb", "neo4j", "cassandra"},
    "cache": frozenset({"redis", "memcached"}),
    "message_queue": _BROKERS | {"message_bus"},
    "message_bus": _BROKERS,
}


def is_vague(technology: str) -> bool:
    return technology in _MEMBERS


def covers(general: str, special: str) -> bool:
    return general == special or special in _MEMBERS.get(general, ())


def may_be_same(one: str, other: str) -> bool:
    return covers(one, other) or covers(other, one)


def is_broker(technology: str) -> bool:
    return covers("message_queue", technology)
