"""`deny import`, and `deny import_chain` between patterns. Both judge file by file."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from archproof.formats.path_patterns import Groups, groups_used
from archproof.model.graph import PlacedFact
from archproof.model.violations import Hop
from archproof.policy.file_sets import (
    Selected,
    has_file,
    has_package,
    selected_files,
    selected_in_scope,
    unmatched_patterns,
)
from archproof.policy.findings import Finding, OffendingPaths, Outcome, firmest, hops_along
from archproof.policy.network import NOTHING, Absence, path_to
from archproof.policy.reader import View
from archproof.policy.rules.files import removal
from archproof.spec.rules import DenyFileChain, DenyImport, Rule


def judge(rule: Rule, view: View) -> Outcome:
    assert isinstance(rule.body, DenyImport)
    yield from unmatched_patterns(rule, view)
    selected, network, target = selected_in_scope(rule, view), view.file_imports(), rule.body.target
    if target.by == "package":
        yield from _on_packages(rule, view, selected)
        return
    network.load(selected)
    for groups, sources in _by_groups(rule.body, view, selected).items():
        ends = {end for source in sources for end in network.links[source]}
        every = ends.union(selected)
        denied = frozenset(p for p in every if has_file(target, p, view, groups) is not None)
        clean = frozenset(path for path in sources if denied.isdisjoint(network.links[path]))
        yield Absence(network, clean, denied)
        for source in (path for path in sources if path not in clean):
            for end in filter(denied.__contains__, network.links[source]):
                yield _finding(rule, selected[source], end, network.links[source][end])


def _on_packages(rule: Rule, view: View, selected: Selected) -> Iterator[Finding]:
    assert isinstance(rule.body, DenyImport)
    base, *spared = rule.body.target.parts
    view.reader.read(selected)  # in one batch
    for groups, sources in _by_groups(rule.body, view, selected).items():
        for record in view.reader.read(sources):
            by_package = defaultdict(list)
            for placed in record.facts:
                if placed.kind != "imports" or has_package(spared, placed, view, groups):
                    continue
                if has_package([base], placed, view, groups) and view.counts(placed):
                    by_package[placed.fact.imported.name].append(placed)
            for package, facts in by_package.items():
                yield _finding(rule, selected[record.path], package, facts)


def _finding(rule: Rule, component: str | None, end: str, facts: Sequence[PlacedFact]) -> Finding:
    # A file of two components has each import twice.
    own = tuple(placed for placed in facts if placed.subject == facts[0].subject)
    file, is_package = own[0].file, own[0].fact.package is not None
    fix = f"Do without {end} in {file}, or move the code that needs it to a file that may use it."
    files = {file: "holds the import"}
    return Finding(
        rule,
        type="package_violation" if is_package else "import_violation",
        name=(rule.kind, end, file),
        key=(rule.block, rule.kind),
        source=component,
        target=end,
        message=f"'{file}' must NOT import {'the package ' * is_package}'{end}'",
        predicate="Imports",
        hops=(Hop(file, end, firmest(own)),),
        occurrences=own,
        advice=removal(component, files, fix),
    )


def judge_chains(rule: Rule, view: View) -> Outcome:
    assert isinstance(rule.body, DenyFileChain)
    yield from unmatched_patterns(rule, view)
    selected, network, body = selected_files(rule, view), view.file_imports(), rule.body
    is_target = cache(lambda path, groups: has_file(body.target, path, view, groups) is not None)
    for groups, paths in _by_groups(body, view, selected).items():
        # A file that is on both sides may not be reached from the others, but may from itself.
        on_both = [path for path in paths if is_target(path, groups)]
        alone = [frozenset([path]) for path in on_both]
        for sources in filter(None, [frozenset(paths).difference(on_both), *alone]):
            previous = network.explore(sources)
            reached = [end for end in previous if end not in sources and is_target(end, groups)]
            if not reached:
                known = (path for path in network.links if path not in sources)
                targets = frozenset(path for path in known if is_target(path, groups))
                yield Absence(network, sources, targets, transitive=True)
                continue
            path = path_to(reached[0], previous, sources)
            files = dict.fromkeys(path[:-1], "is a step of the chain")
            yield Finding(
                rule,
                type="chain_violation",
                name=(rule.kind, path[-1], path[0]),
                key=(rule.block, rule.kind),
                source=selected[path[0]],
                target=path[-1],
                message=f"A chain of imports leads from '{path[0]}' to '{path[-1]}'",
                predicate=network.predicate,
                hops=hops_along(network, path),
                route=OffendingPaths(network, "LeadsTo", sources, frozenset(reached), NOTHING),
                advice=removal(selected[path[0]], files, "Remove one import of each chain."),
            )


def _by_groups(
    body: DenyImport | DenyFileChain, view: View, selected: Selected
) -> dict[Groups, list[str]]:
    """Sorts the sources by what they make of the target's `$1` and so on."""
    used = max(groups_used(part.name) for part in body.target.parts)
    sources: dict[Groups, list[str]] = defaultdict(list)
    for path in selected:
        groups = has_file(body.source, path, view) if used else None
        sources[("", *groups[1 : used + 1]) if groups else ()].append(path)
    return sources
