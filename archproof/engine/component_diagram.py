"""A checked repository as a diagram of its components."""

from collections import Counter
from collections.abc import Iterator, Set

from archproof.diagrams.values import Diagram, Edge, Node
from archproof.engine.checking import Check
from archproof.engine.context import RequestContext
from archproof.engine.fact_graphs import fact_graph
from archproof.model.graph import PlacedFact
from archproof.model.text import counted
from archproof.model.violations import Hop


def component_diagram(
    context: RequestContext, check: Check, focus: Set[str] = frozenset(), fold: bool = False
) -> Diagram:
    """With `focus`, only the flows at those entities. With `fold`, a family is one node."""
    outline, spec = check.graph.outline, check.spec

    def node_of(name: str | None) -> str:
        return outline.components.get(name or "", name or "") if fold else name or ""

    def ends(placed: PlacedFact) -> tuple[str, str]:
        return node_of(placed.subject), node_of(placed.target)

    flows = fact_graph(context, check.revision, spec).flows_at("subject", outline.components.keys())
    flows += steps_through_files(check)
    flows = [f for f in flows if not focus or f.subject in focus or f.target in focus]
    weights = Counter(map(ends, flows))
    broken = {ends(fact) for fact in _offending(check)}
    edges = [
        Edge(*pair, weight, pair in broken)
        for pair, weight in sorted(weights.items())
        if pair[0] != pair[1] or pair in broken
    ]
    sizes: Counter[str] = Counter()
    for name, files in outline.files.items():
        sizes[node_of(name)] += len(files)
    nodes = [Node(name, name, note=counted(size, "file")) for name, size in sizes.items()]
    for node in (*spec.nodes.values(), *spec.resources.values()):
        note = None if node.type == node.name else node.type
        nodes.append(Node(node.name, node.name, "infrastructure", note=note))
    joined = {end for pair in weights for end in pair}.union(map(node_of, focus))
    for name in sorted(joined.difference(child.id for child in nodes)):
        note = "in no component" if name in outline.unowned else "another repository"
        nodes.append(Node(name, name, "external", note=note))
    shown = [n for n in nodes if n.id in joined or (not focus and n.kind == "component")]
    return Diagram(f"Components of {check.graph.repo_id}", shown, edges)


def steps_through_files(check: Check) -> list[PlacedFact]:
    """The steps of violations that start or end at a file in no component, as if they were flows.
    Without them a picture would not show why the check fails."""
    hops = (hop for violation in check.verdict.violations for hop in violation.hops)
    unowned = check.graph.outline.unowned
    steps = (_as_flow(hop, unowned) for hop in hops if {hop.source, hop.target} & unowned)
    return list(dict.fromkeys(steps))


def _as_flow(hop: Hop, unowned: Set[str]) -> PlacedFact:
    return hop.fact._replace(
        subject=hop.source if hop.source in unowned else hop.fact.subject,
        target=hop.target if hop.target in unowned else hop.fact.target,
    )


def _offending(check: Check) -> Iterator[PlacedFact]:
    for violation in check.verdict.violations:
        # In a tangle that the baseline mostly covers, it is the new import that is wrong.
        for hop in [hop for hop in violation.hops if hop.new] or violation.hops:
            yield _as_flow(hop, check.graph.outline.unowned)
        yield from violation.occurrences
