"""The map as a workspace in Structurizr's DSL."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from archproof.links.exports.names import describe_edge, describe_node, distinct_names, slug
from archproof.links.system_map.values import Edge, Node

_DEFAULT_SYSTEM = "System"
_SHAPES = {"Datastore": "Cylinder", "Broker": "Pipe", "Library": "Folder"}


def to_structurizr(nodes: Sequence[Node], edges: Sequence[Edge]) -> str:
    return "".join(f"{line}\n" for line in _lines(nodes, edges))


def _lines(nodes: Sequence[Node], edges: Sequence[Edge]) -> Iterator[str]:
    # A prefix keeps an identifier from being a keyword.
    keys = {
        node_id: f"n_{name}"
        for node_id, name in distinct_names(nodes, lambda n: slug(n).replace(".", "_")).items()
    }
    names, systems = distinct_names(nodes, _plain), _systems(nodes, edges)
    yield 'workspace "Map of the system" {'
    yield "    model {"
    for number, (system, members) in enumerate(systems.items(), 1):
        yield f"        system{number} = softwareSystem {_quoted(system)} {{"
        for node in members:
            texts = names[node.id], describe_node(node), node.technology or "", node.kind.title()
            yield f"            {keys[node.id]} = container {_quoted(*texts)}"
        yield "        }"
    for node in nodes:
        if node.kind == "external":
            quoted = _quoted(names[node.id], describe_node(node), "External")
            yield f"        {keys[node.id]} = softwareSystem {quoted}"
    for edge in edges:
        arrow = f"{keys[edge.source.id]} -> {keys[edge.target.id]}"
        yield f"        {arrow} {_quoted(describe_edge(edge))}"
    yield "    }"
    yield "    views {"
    for number in range(1, len(systems) + 1):
        yield f"        container system{number} containers{number} {{"
        yield "            include *"
        yield "            autoLayout lr"
        yield "        }"
    yield "        styles {"
    for tag, shape in _SHAPES.items():
        yield f"            element {_quoted(tag)} {{"
        yield f"                shape {shape}"
        yield "            }"
    yield "        }"
    yield "    }"
    yield "}"


def _systems(nodes: Sequence[Node], edges: Sequence[Edge]) -> dict[str, list[Node]]:
    """The containers of each system in the catalog. A store lies in that of its first user."""
    by_id = {node.id: node for node in nodes}
    users = {edge.target.id: by_id[edge.source.id] for edge in reversed(edges)}
    systems = defaultdict(list)
    for node in nodes:
        if node.kind != "external":
            member = node if node.kind == "service" else users.get(node.id, node)
            systems[_plain(member.system or _DEFAULT_SYSTEM)].append(node)
    return dict(sorted(systems.items()))


def _plain(text: str) -> str:
    """The DSL cannot escape a backslash or a line break, and it fills in any `${NAME}`."""
    spaced = " ".join(text.replace("\\", "/").replace("${", "$ {").split())
    return spaced if re.search(r"[\w(]", spaced) else f"({spaced})"  # `->` and `{` would be syntax.


def _quoted(*texts: str) -> str:
    return " ".join('"' + (text and _plain(text)).replace('"', '\\"') + '"' for text in texts)
