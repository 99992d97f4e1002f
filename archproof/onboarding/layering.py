"""The rules of a draft: the order that the code keeps, and what it keeps apart."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from archproof.diagrams.ordering import levels, tangles
from archproof.model.folders import parent
from archproof.model.refs import family_of
from archproof.model.text import counted
from archproof.onboarding.drafts import Block, spelt
from archproof.onboarding.partition import Piece

Flows = Mapping[tuple[str, str], int]

# An edge against the order is a slip if it has this few imports, or this share of the reverse's.
_FEW, _MINOR = 2, 0.1
# Folders whose children are usually meant to know nothing of each other.
_OF_EQUALS = frozenset(
    {"apps", "services", "cmd", "features", "feature", "modules", "plugins", "adapters"}
    | {"providers", "integrations", "extensions", "contexts", "domains", "functions"}
)


def rules_for(pieces: Mapping[str, Piece], flows: Flows, support: str | None) -> list[Block]:
    """`pieces` is by name, and `flows` joins components and the members of families."""
    between = Counter[tuple[str, str]]()
    for (source, target), count in flows.items():
        if family_of(source) != family_of(target):
            between[family_of(source), family_of(target)] += count
    is_imported = any(target == support for _, target in between)
    between = Counter({pair: count for pair, count in between.items() if support not in pair})
    slips = _slips(list(pieces), between)
    kept = {pair: count for pair, count in between.items() if pair not in slips}
    blocks = [
        _layering(tangles(pieces, kept), kept, None if is_imported else support, slips),
        _separation(pieces, flows, between),
        _acyclic(pieces, flows, support, is_imported),
    ]
    return [block._replace(excuses=lambda fact: True) for block in blocks if block.rules]


def _slips(names: Sequence[str], flows: Flows) -> dict[tuple[str, str], int]:
    """Finds the light edges that close cycles. Heavy ones show that both ends belong together."""
    slips = {}
    for group in (members for members in tangles(names, flows) if len(members) > 1):
        place = {name: index for index, name in enumerate(group)}
        for (a, b), count in flows.items():
            is_back = a in place and b in place and place[a] > place[b]
            if is_back and count <= max(_FEW, _MINOR * flows.get((b, a), 0)):
                slips[a, b] = count
    return slips


def _layering(groups: list[list[str]], flows: Flows, above: str | None, slips: Flows) -> Block:
    """One rule for each set of components that are joined at all. A tangle shares a tier."""
    leader = {name: group[0] for group in groups for name in group}
    edges = {(leader[a], leader[b]) for a, b in flows if leader[a] != leader[b]}
    height = levels([group[0] for group in groups], edges)
    used = {target for _, target in edges}
    both_ways = {pair: 1 for a, b in flows for pair in ((a, b), (b, a))}
    rules = []
    for island in tangles(leader, both_ways):
        top = max(height[leader[name]] for name in island)
        tiers: dict[int, list[str]] = defaultdict(list)
        for name in sorted(island):
            # What nothing uses is an entry point, and may use anything.
            tiers[height[leader[name]] if leader[name] in used else top].append(name)
        rows = [", ".join(tiers[level]) for level in sorted(tiers, reverse=True)]
        rows = [above, *rows] if above and len(island) > 1 else rows
        if len(rows) > 1:
            one_line = " > ".join(rows)
            rules.append("layers " + (one_line if len(one_line) < 90 else "\n     > ".join(rows)))
    comment = "The order that the code keeps today. No component may import one above it."
    if slips:
        comment += f" The baseline holds the {counted(sum(slips.values()), 'import')} against it."
    return Block("Layering", rules, comment=comment)


def _separation(pieces: Mapping[str, Piece], flows: Flows, between: Flows) -> Block:
    """Siblings stay apart if no two of them are joined today, and so do all the programs."""
    joined = {family_of(a) for a, b in flows if family_of(a) == family_of(b)}
    used = {target for _, target in between}
    siblings: dict[str, list[str]] = defaultdict(list)
    groups: list[list[str]] = []
    for name, piece in pieces.items():
        if piece.kind == "family":
            groups += [[name]] * (name not in joined)
        elif piece.is_project or parent(piece.path).rpartition("/")[2] in _OF_EQUALS:
            siblings[parent(piece.path)].append(name)
    programs = [
        name
        for name, piece in pieces.items()
        if piece.is_project and name not in joined
        if piece.service or (name not in used and any(source == name for source, _ in between))
    ]
    # One program may start the others, as an Aspire host does.
    while ends := [end for pair in between if set(pair) <= set(programs) for end in pair]:
        programs.remove(max(ends, key=ends.count))
    apart = (
        names
        for names in (programs, *siblings.values())
        if len(names) > 1 and not any(a in names and b in names for a, b in between)
    )
    for names in sorted(apart, key=len, reverse=True):
        if not any(set(names) <= set(group) for group in groups):
            groups = [*(group for group in groups if not set(group) <= set(names)), names]
    rules = [f"independent {', '.join(names)}" for names in groups]
    return Block("Separation", rules, comment="These do not import each other today.")


def _acyclic(
    pieces: Mapping[str, Piece], flows: Flows, support: str | None, is_imported: bool
) -> Block:
    """Within a tangle every new import would add to a cycle, even one that keeps the order."""
    own = {pair: count for pair, count in flows.items() if support not in pair}
    groups = [group for group in tangles({end for pair in own for end in pair}, own) if group[1:]]
    spared = sorted(name for group in groups for name in group)
    comment = "No components may depend on each other in a circle."
    comment += " Those that are left out do today." * bool(spared)
    spared += [support] if support and is_imported else []
    exceptions = f" among * except {', '.join(map(spelt, spared))}" if spared else ""
    left = [piece for name, piece in pieces.items() if name not in spared]
    is_needed = not spared or len(left) > 1 or any(piece.kind == "family" for piece in left)
    return Block("Acyclic", [f"deny cycle{exceptions}"] * is_needed, comment=comment)
