"""A first spec, from the code as it is."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from archproof.diagrams.ordering import levels, tangles
from archproof.formats.glob_nesting import lies_inside
from archproof.formats.globs import literal, matcher
from archproof.languages import LANGUAGES, suffix_of
from archproof.languages.manifests import nearest_folder
from archproof.model.errors import ArchproofError
from archproof.model.folders import parent
from archproof.model.text import counted
from archproof.onboarding.drafts import Block, Draft, Part, any_of, below, distinct_names
from archproof.onboarding.partition import Piece, partition
from archproof.onboarding.support import (
    excludes_for,
    may_be_product,
    project_folders,
    support_globs,
)
from archproof.onboarding.survey import CodeOverview
from archproof.spec.vocabulary import NODE_TYPES, RESOURCE_TYPES

Flows = Mapping[tuple[str, str], int]

_SUPPORT = "Support"
_HEADER = (
    "Drafted by `archproof init` from the code as it was. Rename, merge and split the components"
    " until this says what you intend. `archproof graph` draws them."
)
_MEANINGLESS = frozenset(["src", "main", "java", "kotlin", "Sources", "com", "org"])
_NEAREST_TYPE = {"firebase": "firestore", "grpc_api": "grpc_service", "local_store": "sqlite"}
_USERS_SHOWN = 5


def draft_from_code(survey: CodeOverview) -> Draft:
    # A rule cannot start from code that is not read, so such files shape no component.
    code = survey.readable(survey.code)
    if not code:
        languages = ", ".join(language.name for language in LANGUAGES)
        raise ArchproofError(
            "invalid_request", f"found no code to draft from. It reads {languages}"
        )
    projects = project_folders(survey.listing.files)
    support, product = _product_code(survey, set(code), projects)
    imports = survey.imports(product)
    parts = _parts(_pieces(survey, product, imports, projects), support)
    ownership = survey.ownership(parts)

    def part_of(path: str) -> str | None:
        return next((ownership.components[name] for name in ownership.owners(path)), None)

    flows = Counter(survey.flows(parts, product))
    names = [part.name for part in parts[: len(parts) - bool(support)]]
    above = parts[-1].name if support else None
    cycles = "deny cycle"
    if any(target == above for _, target in flows):
        # Else every new import in a test would add to a cycle.
        cycles += f" among {', '.join(names)}" if len(names) > 1 else ""
        flows, above = Counter({pair: n for pair, n in flows.items() if above not in pair}), None
    groups = tangles(names, flows)
    blocks = [*_layering(groups, flows, above), _acyclic(cycles, groups, flows)]
    return Draft(_HEADER, parts, blocks, list(_technologies(survey, product, part_of)))


def _pieces(
    survey: CodeOverview, product: list[str], imports: list[tuple[str, str]], projects: set[str]
) -> list[Piece]:
    """In a repository of services, each is one piece, and only the code outside them is cut."""
    names = survey.service_roots()
    by_root: dict[str, list[str]] = defaultdict(list)
    for path in product:
        by_root[nearest_folder(path, names) or ""].append(path)
    rest = set(by_root.pop("", ()))
    if len(by_root) < 2:
        return partition(product, imports, projects)
    services = [
        Piece("folder", root, files, names[root]) for root, files in sorted(by_root.items())
    ]
    among_rest = [edge for edge in imports if rest.issuperset(edge)]
    return [*services, *(partition(sorted(rest), among_rest, projects) if rest else ())]


def _product_code(
    survey: CodeOverview, readable: set[str], projects: set[str]
) -> tuple[dict[str, list[str]], list[str]]:
    """The globs of the supporting code, and all the other readable files."""

    def outside(globs: Mapping[str, list[str]]) -> list[str]:
        return sorted(readable.difference(*globs.values()))

    support = support_globs(survey.code, projects)
    imported = {target for _, target in survey.imports(outside(support))}
    support = {
        glob: files
        for glob, files in support.items()
        if imported.isdisjoint(files) or not may_be_product(glob)
    }
    return (support, outside(support)) if outside(support) else ({}, sorted(readable))


def _parts(pieces: list[Piece], support: dict[str, list[str]]) -> list[Part]:
    """The supporting code comes last."""
    *names, support_name = distinct_names([*map(_trail, pieces), [_SUPPORT]], "Root")
    globs = [_glob(piece) for piece in pieces]
    parts = []
    for name, glob, piece in zip(names, globs, pieces, strict=True):
        exclude = excludes_for(glob, piece.kind == "family", support)
        comment = None
        if piece.kind == "rest":
            # Globs that only cross share files, as `*.py` and `api{.py,/**}` would.
            exclude += [
                inner
                for inner, other in zip(globs, pieces, strict=True)
                if other.kind == "module"
                and any(map(matcher(glob), other.files))
                and not lies_inside(inner, glob)
            ]
        elif piece.kind == "family":
            comment = "One component for each folder."
        parts.append(Part(name, glob, exclude, piece.kind == "family", comment))
    if support:
        comment = "Tests, examples and build scripts."
        parts.append(Part(support_name, any_of(sorted(support)), comment=comment))
    return parts


def _trail(piece: Piece) -> list[str]:
    *folders, last = piece.path.split("/")
    last = piece.service or last
    words = [word for word in folders if word not in _MEANINGLESS]
    return words if words and last in _MEANINGLESS and piece.kind != "module" else [*words, last]


def _glob(piece: Piece) -> str:
    if piece.kind == "module":
        beside = (path for path in piece.files if parent(path) == parent(piece.path))
        endings = sorted(literal(path[len(piece.path) :]) for path in beside)
        has_folder = len(endings) < len(piece.files)
        return literal(piece.path) + any_of([*endings, *["/**"] * has_folder])
    if piece.kind == "rest" and not piece.path:
        return "*." + any_of(sorted(suffix_of(path)[1:] for path in piece.files))
    return below(piece.path, "*" if piece.kind == "family" else "**")


def _layering(groups: list[list[str]], flows: Flows, above: str | None) -> Iterator[Block]:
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
    if rules:
        comment = "The order that the code keeps today. No component may import one above it."
        yield Block("Layering", rules, comment=comment, excuses=lambda fact: True)


def _acyclic(rule: str, groups: list[list[str]], flows: Flows) -> Block:
    comment = "No components may depend on each other in a circle."
    for group in (members for members in groups if len(members) > 1):
        inside = ((a, b) for a, b in flows if a in group and b in group)
        back = sum(flows[a, b] for a, b in inside if group.index(a) > group.index(b))
        comment += f" These do today, and would not without {counted(back, 'import')} against the"
        comment += f" order {' > '.join(group)}."
    if any(len(members) > 1 for members in groups):
        comment += " The baseline holds the imports between them, and any new one fails."
    return Block("Acyclic", [rule], comment=comment, excuses=lambda fact: True)


def _technologies(
    survey: CodeOverview, product: Sequence[str], part_of: Callable[[str], str | None]
) -> Iterator[str]:
    users: dict[str, set[str]] = defaultdict(set)
    for path, fact in survey.facts(product):
        # A repository's own driver table may use any text as a technology.
        is_known = fact.technology in NODE_TYPES | RESOURCE_TYPES | _NEAREST_TYPE.keys()
        if fact.technology and is_known and (user := part_of(path)):
            users[fact.technology].add(user)
    if users:
        yield f"// Technologies in use. To guard one: deny flow SomeComponent -> {min(users)}"
    for name, names in sorted(users.items()):
        kind = _NEAREST_TYPE.get(name, name)
        shown = ", ".join(sorted(names)[:_USERS_SHOWN]) + ", ..." * (len(names) > _USERS_SHOWN)
        yield f"{'node' if kind in NODE_TYPES else 'resource'} {name} : {kind} {{}}  // {shown}"
