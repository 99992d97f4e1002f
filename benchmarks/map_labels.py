"""The labelled map of a system, and how the edges of `archproof map` are compared with it.

A label file is a YAML list of systems:

    - name: shop
      labels: model
      repos:
      - {repo: acme/shop, commit: 0123456789abcdef0123456789abcdef01234567}
      services: {web: shop/web, orders: shop/services/orders}
      edges:
      - [web, orders, call]
      - [orders, postgres, store]

A service is known by its folder, which starts with its repository's name. A store or a broker is
known by its technology. An edge of ours with an end that is none of these is not scored.
"""

from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath
from typing import Any, Literal, Self

from pydantic import BaseModel, model_validator

Kind = Literal["call", "message", "store", "broker", "platform"]
Edge = tuple[str, str, str]

# The microSecEnD dataset has no edges from a publisher to a subscriber.
_LABELLED_KINDS = {
    "model": {"call", "message", "store", "broker"},
    "microSecEnD": {"call", "store", "broker"},
}


class Repository(BaseModel, extra="forbid"):
    repo: str
    commit: str


class System(BaseModel, extra="forbid"):
    name: str
    labels: Literal["model", "microSecEnD"]
    repos: list[Repository]
    services: dict[str, PurePosixPath]
    edges: list[tuple[str, str, Kind]]
    # The kinds that are labelled, where those differ from what is usual for the labels' source.
    kinds: set[Kind] | None = None
    # Sign-in servers. A labelled call with one counts in either direction, and as platform wiring.
    either_way: set[str] = set()

    @model_validator(mode="after")
    def _edges_name_services(self) -> Self:
        for source, target, kind in self.edges:
            for end in [source] if kind in ("store", "broker") else [source, target]:
                if end not in self.services:
                    raise ValueError(f"{end} is no service of {self.name}")
        return self

    def true_edges(self) -> set[Edge]:
        return self._comparable(self.edges)

    def our_edges(self, system_map: Mapping[str, Any]) -> set[Edge]:
        """The scored edges of a map in JSON, with the labels' names for their ends."""
        names = {node["id"]: self._name_of(node) for node in system_map["nodes"]}
        edges = self._comparable(
            (source, target, edge["kind"])
            for edge in system_map["edges"]
            if (source := names[edge["from"]]) and (target := names[edge["to"]])
        )
        kinds = {"platform", *(self.kinds or _LABELLED_KINDS[self.labels])}
        return {edge for edge in edges if edge[2] in kinds}

    def _name_of(self, node: Mapping[str, Any]) -> str | None:
        if node["kind"] in ("datastore", "broker"):
            return node.get("technology")
        if node["kind"] != "service" or node.get("root") is None:
            return None
        root = PurePosixPath(node["repo_id"], node["root"])
        names = {folder: name for name, folder in self.services.items()}
        return next((names[folder] for folder in (root, *root.parents) if folder in names), None)

    def _comparable(self, edges: Iterable[Edge]) -> set[Edge]:
        """Drops loops, and puts the ends of an edge that has no direction in order."""
        calls = [{source, target} for source, target, kind in self.edges if kind == "call"]
        sign_ins = [ends for ends in calls if ends & self.either_way]
        comparable = set()
        for source, target, kind in edges:
            ends = {source, target}
            if kind in ("call", "platform") and ends in sign_ins:
                comparable.add((min(ends), max(ends), "call"))
            elif kind == "platform" and ends <= self.services.keys():
                comparable.add((min(ends), max(ends), kind))
            else:
                comparable.add((source, target, kind))
        return {edge for edge in comparable if edge[0] != edge[1]}
