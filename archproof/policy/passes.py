"""The questions whose answers are passes, put so that their cost follows the number of edges.

Asking once for each claim would cost claims times edges. Here each claim is one bit of a vector,
and Z3 carries all the bits along the raw edges at once. It is told the order in which to visit the
nodes, and nothing of what reaches what.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from archproof.policy.network import Absence, Network, NoOtherCycle

CLAIMS_AT_ONCE = 2048


def absent_together(
    network: Network, claims: Sequence[Absence], groups: Sequence[Sequence[str]]
) -> str:
    """Writes a question that is satisfiable if no claim's source leads to its target.

    For claims on paths, `groups` are the network's strongly connected groups, each before those
    that it leads to, and no claim may be blocked inside one. For claims on edges there are none.
    """
    digits = (len(claims) + 3) // 4
    group_of = {node: group[0] for group in groups for node in group}
    masks: list[dict[str, int]] = [defaultdict(int), defaultdict(int), defaultdict(int)]
    starts, ends, stops = masks
    for index, claim in enumerate(claims):
        bit = 1 << index
        for mask, nodes in zip(masks, (claim.sources, claim.targets, claim.blocked), strict=True):
            for node in nodes:
                mask[group_of.get(node, node)] |= bit

    def vector(bits: int) -> str:
        return f"#x{bits:0{digits}x}"

    order = [group[0] for group in groups] or [node for node in network.links if node in starts]
    leaves = {node: f"l{index}" for index, node in enumerate(order)}
    arriving: dict[str, dict[str, None]] = defaultdict(dict)
    for node in group_of or order:
        source = group_of.get(node, node)
        for end in network.links[node]:
            # Within a group, what starts at one member arrives at all of them.
            is_inside = group_of.get(end) == source
            arriving[group_of.get(end, end)][
                vector(starts[source]) if is_inside else leaves[source]
            ] = None

    def arrives(node: str) -> str:
        return f"(bvor zero zero {' '.join(arriving[node])})"

    bindings = [f"(let ((zero {vector(0)}))"]
    for node in order:
        onward = (
            f"(bvand {arrives(node)} (bvnot {vector(stops[node])}))"
            if stops[node]
            else arrives(node)
        )
        own = vector(starts[node]) if starts[node] else "zero"
        bindings.append(f"(let (({leaves[node]} {f'(bvor {own} {onward})' if groups else own}))")
    bans = (
        f"(= zero (bvand {arrives(node)} {vector(bits)}))" for node, bits in sorted(ends.items())
    )
    formula = f"{''.join(bindings)}(and true {' '.join(bans)}){')' * len(bindings)}"
    return f"(push)(assert {formula})(check-sat)(pop)"


def another_cycle(claim: NoOtherCycle) -> Iterator[str]:
    """Is satisfiable if some members each lead to another. A cycle group counts as one member."""
    group_of = {node: cycle_group[0] for cycle_group in claim.cycle_groups for node in cycle_group}
    names = {node: f"c{n}" for n, node in enumerate(sorted(claim.members))}
    onward: dict[str, list[str]] = defaultdict(list)
    for node in names:
        start = names[group_of.get(node, node)]
        ends = (names[group_of.get(end, end)] for end in claim.network.links[node] if end in names)
        onward[start] += (end for end in ends if end != start or node not in group_of)
    yield "(push)"
    yield from (f"(declare-const {name} Bool)" for name in onward)
    yield from (
        f"(assert (=> {name} (or false {' '.join(ends)})))" for name, ends in onward.items()
    )
    yield f"(assert (or false {' '.join(onward)}))(check-sat)(pop)"
