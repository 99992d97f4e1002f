"""The fewest rules that forbid exactly some pairs of components."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from archproof.onboarding.drafts import Difference, Part, any_of

Pair = tuple[str, str]
Families = Mapping[str, Sequence[str]]  # each with its members

# A check looks through files in no component, and other tools do not. With this, there are none.
REST = Part(
    "Rest_",  # no other name has an underscore at its end
    "**",
    comment="Files that the rules leave alone. A flow ends here, even if a name is passed on.",
    optional=True,
)


def unread_source(name: str) -> Difference:
    reason = "archproof can read none of its files, so no rule starts from it"
    return Difference(f"the component {name}", "weaker", reason)


def chain_rules(pairs: Iterable[Pair], families: Families) -> list[str]:
    targets = _targets(_by_family(pairs, families))
    if _are_all_apart(targets):
        return [f"independent {', '.join(targets)} by import_chain"]
    return _denials("import_chain", targets)


def flow_rules(pairs: Iterable[Pair], everything: Collection[str]) -> list[str]:
    targets = _targets((source, target) for source, target in pairs if source != target)
    if _are_all_apart(targets):
        return [f"independent {', '.join(targets)}"]
    if len(targets) == 1:
        ((source, denied),) = targets.items()
        allowed = [name for name in everything if name != source and name not in denied]
        if len(denied) > max(2, len(allowed)):
            return [only(source, allowed)]
    return _denials("flow", targets)


def package_rules(sources: Sequence[str], globs: Sequence[str]) -> list[str]:
    return [f'deny package {", ".join(sources)} -> "{any_of(globs)}"'] if sources and globs else []


def _targets(pairs: Iterable[Pair]) -> dict[str, list[str]]:
    targets: dict[str, list[str]] = defaultdict(list)
    for source, target in dict.fromkeys(pairs):
        targets[source].append(target)
    return targets


def _are_all_apart(targets: Mapping[str, Sequence[str]]) -> bool:
    return len(targets) > 1 and all({a, *banned} == set(targets) for a, banned in targets.items())


def _denials(kind: str, targets: Mapping[str, Sequence[str]]) -> list[str]:
    """Sources with the same targets share a line."""
    sources: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for source, denied in targets.items():
        sources[tuple(sorted(denied))].append(source)
    return [f"deny {kind} {', '.join(a)} -> {', '.join(b)}" for b, a in sources.items()]


def only(source: str, allowed: Sequence[str]) -> str:
    """The list cannot be empty, and a component may always use itself."""
    return f"only {source} -> {', '.join(allowed or [source])}"


def _by_family(pairs: Iterable[Pair], families: Families) -> list[Pair]:
    """Names a family where all its members are meant, which covers the members to come."""
    distinct = [(a, b) for a, b in dict.fromkeys(pairs) if a != b]
    for _ in ("sources", "targets"):
        for family, members in families.items():
            present = set(distinct)
            whole = {
                b
                for b in {b for _, b in distinct}
                if all((member, b) in present for member in members if member != b)
            }
            merged = ((family if a in members and b in whole else a, b) for a, b in distinct)
            distinct = list(dict.fromkeys(merged))
        distinct = [(b, a) for a, b in distinct]
    return distinct
