"""`deny import_chain`: paths of file imports, through any files."""

from archproof.policy.findings import Finding, OffendingPaths, Outcome, hops_along
from archproof.policy.network import NOTHING, Absence, Network, path_to
from archproof.policy.reader import View
from archproof.spec.rules import DenyImportChain, Rule


def judge(rule: Rule, view: View) -> Outcome:
    assert isinstance(rule.body, DenyImportChain)
    entities, network = view.entities, view.file_imports()
    for source in sorted(entities.select(rule.body.source)):
        sources = frozenset(entities.outline.files[source])
        previous = network.explore(sources)
        for target in sorted(entities.select(rule.body.target) - {source}):
            targets = frozenset(entities.outline.files[target]) | _assets(view, network, target)
            end = next((file for file in previous if file in targets), None)
            if end is None:
                yield Absence(network, sources, targets, transitive=True)
                continue
            yield Finding(
                rule,
                type="chain_violation",
                name=(rule.kind, source, target),
                key=(rule.block, rule.kind, source, target),
                source=source,
                target=target,
                message=f"A chain of imports leads from '{source}' to '{target}'",
                predicate=network.predicate,
                hops=hops_along(network, path_to(end, previous, sources)),
                route=OffendingPaths(network, "LeadsTo", sources, targets, NOTHING),
            )


def _assets(view: View, network: Network, component: str) -> set[str]:
    """Returns the component's imported files that are not code, such as JSON.

    The outline has none.
    """
    code = view.entities.outline.owners
    return {
        file
        for links in network.links.values()
        for file in links.keys() - code.keys()
        if any(fact.target == component for fact in links[file])
    }
