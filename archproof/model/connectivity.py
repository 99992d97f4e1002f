"""Which nodes of a directed graph reach each other."""

from collections.abc import Iterable, Mapping, Set


def strongly_connected(members: Set[str], links: Mapping[str, Iterable[str]]) -> list[list[str]]:
    """Lists each group, sorted, before those that it leads to (Kosaraju's method)."""
    predecessors: dict[str, list[str]] = {node: [] for node in members}
    finished, seen = [], set()
    for start in sorted(members):
        stack = [] if start in seen else [(start, iter(links[start]))]
        seen.add(start)
        while stack:
            node, successors = stack[-1]
            successor = next(successors, None)
            if successor is None:
                finished.append(stack.pop()[0])
            elif successor in members:
                predecessors[successor].append(node)
                if successor not in seen:
                    seen.add(successor)
                    stack.append((successor, iter(links[successor])))
    groups = []
    for start in reversed(finished):
        group = [start] if start in seen else []
        seen.discard(start)
        for node in group:
            group += [predecessor for predecessor in predecessors[node] if predecessor in seen]
            seen.difference_update(predecessors[node])
        groups += [sorted(group)] if group else []
    return groups
