"""Components that follow the build's own modules, and the services."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set

from archproof.languages.manifests import nearest_folder
from archproof.model.folders import parent, upwards
from archproof.onboarding.partition import Piece, partition

_DOMINANT, _LARGE = 0.75, 0.3  # the share of the code above which a project is cut
_BIG = 40  # files
_FAMILY = 6  # siblings
_ALIKE = 3  # folders that each have a project of one name, as in feature/*/api
_SOURCE_SET = re.compile(r"(^|/)src/(\w+)/(?:java|kotlin)/")
ANY_SOURCE_SET = "src/*/{java,kotlin}"
ONE_SOURCE_SET = "src/any.set/java"  # stands for that glob while the tree is cut


def pieces_of(
    product: Sequence[str],
    imports: Sequence[tuple[str, str]],
    projects: Set[str],
    services: Mapping[str, str],
) -> list[Piece]:
    """`services` gives the name of each service by its folder."""
    by_root = files_by_project(product, {*projects, *services})
    rest = by_root.pop("", [])
    if len(by_root) + bool(rest) < 2:
        return _cut(product, imports)
    # With few projects, whole ones would say too little.
    share = _DOMINANT if len(by_root) + bool(rest) > _ALIKE else _LARGE
    large = max(_BIG, share * len(product))
    is_main = len(rest) > large or len(by_root) < 2
    pieces = _cut(rest, imports) if is_main else list(_leftovers(rest, by_root.keys()))
    for root, files in list(by_root.items()):
        if len(files) > large and (root not in services or len(services) < 2):
            pieces += _cut(by_root.pop(root), imports)
    whole = [
        Piece("folder", root, files, services.get(root), is_project=True)
        for root, files in by_root.items()
    ]
    # A service keeps its name, which people know from the map.
    pieces += (piece for piece in whole if piece.service)
    pieces += list(_in_families([piece for piece in whole if not piece.service], pieces))
    return sorted(pieces, key=lambda piece: (piece.path, piece.kind))


def files_by_project(files: Iterable[str], roots: Set[str]) -> dict[str, list[str]]:
    """Those outside all projects are under "", as are those of one at the root."""
    by_root: dict[str, list[str]] = {}
    for path in files:
        by_root.setdefault(nearest_folder(path, roots) or "", []).append(path)
    return by_root


def _cut(files: Sequence[str], imports: Iterable[tuple[str, str]]) -> list[Piece]:
    """The flavours and platforms of a JVM module share its packages, so they are cut as one."""
    sets = {found[2] for path in files if (found := _SOURCE_SET.search(path))}
    shown = {
        path: _SOURCE_SET.sub(rf"\1{ONE_SOURCE_SET}/", path, 1) if len(sets) > 1 else path
        for path in files
    }
    real = defaultdict(list)
    for path, name in shown.items():
        real[name].append(path)
    edges = [(shown[a], shown[b]) for a, b in imports if a in shown and b in shown]
    return [
        piece._replace(files=[path for name in piece.files for path in real[name]])
        for piece in partition(sorted(real), edges)
    ]


def _leftovers(files: Sequence[str], roots: Iterable[str]) -> Iterator[Piece]:
    """What lies beside the projects, by the outermost folder that holds no project."""
    holders = {above for root in roots for above in upwards(root)}
    groups: dict[str, list[str]] = defaultdict(list)
    for path in files:
        free = [folder for folder in upwards(parent(path)) if folder not in holders]
        groups[free[-1] if free else parent(path)].append(path)
    for folder, paths in groups.items():
        yield Piece("rest" if folder in holders else "folder", folder, paths)


def _in_families(loose: Sequence[Piece], others: Sequence[Piece]) -> Iterator[Piece]:
    """Many projects in one folder become a family, which also takes in those that come later."""
    for by_name, enough in ((False, _FAMILY), (True, _ALIKE), (False, _ALIKE)):
        groups: dict[tuple[str, str], list[Piece]] = defaultdict(list)
        for piece in loose:
            above, name = parent(piece.path), piece.path.rpartition("/")[2]
            groups[(parent(above), name) if by_name else (above, "")].append(piece)
        is_crowded = len(loose) > 2 * _FAMILY or by_name or enough == _FAMILY
        for (folder, name), members in groups.items():
            # The family would claim a service, or other code, that lies among them.
            is_mixed = any(other.path.startswith(f"{folder}/") for other in others)
            if folder and len(members) >= enough and is_crowded and not is_mixed:
                files = [path for member in members for path in member.files]
                yield Piece("family", folder, files, is_project=True, inner=name)
                loose = [piece for piece in loose if piece not in members]
    yield from loose
