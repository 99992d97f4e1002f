"""What the nodes and edges of a map are called in another tool."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from archproof.links.drift.values import VERBS
from archproof.links.system_map.values import Edge, Node
from archproof.model.snapshots import digest_of

_LONGEST = 44  # Backstage allows 63 characters, and a name may get two suffixes.


def slug(text: str) -> str:
    """Only ASCII letters and digits, with single separators between them."""
    plain = re.sub(r"[^A-Za-z0-9._]+|[._]{2,}", "-", text)
    return re.sub(r"[-._]{2,}", "-", plain)[:_LONGEST].strip("-._") or digest_of(text)[:8]


def distinct_names(nodes: Sequence[Node], spell: Callable[[str], str]) -> dict[str, str]:
    """Each node's name, by its id. Namesakes get a suffix that depends on their id alone."""
    names = {node.id: spell(node.name) for node in nodes}
    counts = Counter(name.lower() for name in names.values())
    return {
        node_id: name if counts[name.lower()] == 1 else f"{name}-{digest_of(node_id)[:6]}"
        for node_id, name in names.items()
    }


def describe_node(node: Node) -> str:
    if node.repo_id is None:
        return "An outside host" if node.kind == "external" else f"A {node.kind}"
    if node.root is None:
        return f"An image that {node.repo_id} deploys"
    folder = "" if node.root == "." else f"{node.root} in "
    return f"Built from {folder}{node.repo_id}"


def describe_edge(edge: Edge) -> str:
    verb = VERBS[edge.kind]
    return verb.capitalize() if edge.confidence == "definite" else f"Probably {verb}"
