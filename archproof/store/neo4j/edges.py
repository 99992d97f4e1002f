"""Facts as typed edges that carry their provenance, and back."""

import zlib
from collections.abc import Container, Iterable, Iterator
from sys import intern
from typing import Any, NamedTuple

from archproof.formats.fact_rows import DEFAULTS, fact_from, fields_of
from archproof.model.graph import PlacedFact
from archproof.model.snapshots import digest_of
from archproof.store.fields import key_of

PROPERTY_DEFAULTS = {**DEFAULTS, "test": False}
# These values are interned, since a server keeps many facts that repeat the same few texts.
_REPEATED = {
    "kind",
    "subject",
    "target",
    "extractor",
    "target_file",
    "package",
    "module",
    "evidence",
}
_RUN_LENGTH = 64  # on average
# The labels whose stored keys are made from another word. Entities share their names.
_KEY_SPACES = {"Component": "Entity", "Infrastructure": "Entity", "Address": "Endpoint"}


class Target(NamedTuple):
    """A node that facts lead to. Only addresses are shared by repositories."""

    label: str
    name: str
    repo_id: str | None = None

    @property
    def key(self) -> str:
        """A digest, since Neo4j limits the size of an index entry."""
        return digest_of(_KEY_SPACES.get(self.label, self.label), self.name, self.repo_id)


def target_of(repo_id: str, components: Container[str], placed: PlacedFact) -> Target:
    fact = placed.fact
    if placed.kind == "flow":
        label = "Component" if placed.target in components else "Infrastructure"
        return Target(label, placed.target or "", repo_id)
    if key := key_of(fact):
        return Target("Address", key)
    if fact.target_file is not None:
        return Target("Path", fact.target_file, repo_id)
    if technology := fact.technology or fact.connects_to:
        return Target("Technology", technology, repo_id)
    if fact.table:
        return Target("TableName", fact.table, repo_id)
    if fact.package:
        return Target("Package", fact.package, repo_id)
    return Target("Unknown", fact.kind, repo_id)


def edge_properties(position: int, placed: PlacedFact) -> dict[str, Any]:
    properties = fields_of(placed.fact)
    properties.update(fact_id=placed.id, position=position, extractor=placed.extractor)
    for name in ("subject", "target", "test"):
        if value := getattr(placed, name):
            properties[name] = value
    return properties


def positioned_fact(path: str, type_: str, properties: dict[str, Any]) -> tuple[int, PlacedFact]:
    """Reads an edge back as a position and a fact. It uses up `properties`."""
    for name in _REPEATED.intersection(properties):
        properties[name] = intern(properties[name])
    take = properties.pop
    return take("position"), PlacedFact(
        take("fact_id"),
        intern(type_.lower()),
        take("subject", None),
        take("target", None),
        path,
        take("extractor"),
        take("test", False),
        fact_from(properties),
    )


def runs_of(names: Iterable[str]) -> Iterator[list[str]]:
    """Splits names into chunks by their hash.

    Adding a name changes one chunk, so snapshots share the rest.
    """
    run = []
    for name in names:
        run.append(name)
        if zlib.crc32(name.encode()) % _RUN_LENGTH == 0:
            yield run
            run = []
    if run:
        yield run
