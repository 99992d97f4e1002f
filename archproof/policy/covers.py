"""What a diff's base, a baseline or a waiver already accounts for: offending edges, by rule."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from archproof.model import ids
from archproof.model.exemptions import Covered
from archproof.model.graph import Edge, split_edge_end
from archproof.policy.findings import Finding

Key = tuple[str, ...]
Cover = Mapping[Key, frozenset[Edge]]


def cover_of(findings: Iterable[Finding]) -> Cover:
    return cover_in(map(recorded, findings))


def recorded(finding: Finding) -> Covered:
    """Returns the finding in the form in which waivers and baselines keep it."""
    rule, edges = finding.rule, sorted({hop.fact.edge for hop in finding.offending()})
    violation, file = ids.join(rule.block, *finding.name), finding.hops[0].fact.file
    key = ids.join(*finding.key)
    return Covered(
        violation=violation,
        rule=key,
        edges=tuple(edges),
        type=finding.type,
        rule_id=rule.id,
        message=finding.message,
        file=file,
    )


def cover_in(entries: Iterable[Covered]) -> Cover:
    return merged({tuple(ids.split(entry.rule)): frozenset(entry.edges)} for entry in entries)


def merged(covers: Iterable[Cover]) -> Cover:
    edges: dict[Key, set[Edge]] = defaultdict(set)
    for cover in covers:
        for key, covered in cover.items():
            edges[key] |= covered
    return {key: frozenset(covered) for key, covered in edges.items()}


def overlaps(first: Cover, second: Cover) -> bool:
    return any(not edges.isdisjoint(second.get(key, ())) for key, edges in first.items())


def renamed(cover: Cover, renames: Mapping[str, str]) -> Cover:
    """Returns the cover under its files' new names. A package folder follows the files in it."""
    if not renames:
        return cover
    folders = {old.rpartition("/")[0]: new.rpartition("/")[0] for old, new in renames.items()}

    def moved(edge: Edge) -> Iterable[Edge]:
        file, target = renames.get(edge[0], edge[0]), edge[1]
        yield file, renames.get(target, target)
        if target in folders:
            yield file, folders[target]

    return {
        key: frozenset(e for edge in edges for e in moved(edge)) for key, edges in cover.items()
    }


def paths_in(cover: Cover) -> set[str]:
    ends = {end for edges in cover.values() for edge in edges for end in edge}
    return {end for end in ends if split_edge_end(end)[0] == "file"}
