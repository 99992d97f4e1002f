"""Cuts a tree of code into a handful of components, along its folders."""

from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from typing import Literal, NamedTuple

from archproof.ingest.folders import parent
from archproof.ingest.languages import BY_SUFFIX, suffix_of

_ENOUGH = 24  # no more cuts by choice
_MOST = 40  # beyond this, sibling folders become one family
_LARGEST_FAMILY = 200
_WITH_SINGLE_FILES = 16
_SMALLEST_ISLAND = 8
# Folders that only hold the parts of a system.
_CONTAINERS = frozenset(["src", "Sources", "packages", "apps", "libs", "crates", "modules", "internal", "pkg"])
# Elsewhere the files of one folder share a namespace, and use each other without an import.
_FILE_IS_MODULE = ("python", "typescript", "rust")
_FRONT_DOORS = frozenset(["__init__", "__main__", "index", "lib", "mod"])


class Piece(NamedTuple):
    # "module": a file, and the folder of its name if there is one.
    # "rest": what the other pieces leave of a folder. "family": each subfolder.
    kind: Literal["folder", "module", "rest", "family"]
    path: str  # a module's has no suffix
    files: list[str]


def partition(
    files: Sequence[str], imports: Sequence[tuple[str, str]], projects: Set[str]
) -> list[Piece]:
    """`projects` are the folders with a manifest."""
    degree = Counter(end for edge in set(imports) for end in edge)
    pieces = [Piece("folder", "", list(files))]
    settled: set[str] = set()
    while True:
        piece_of = {path: index for index, each in enumerate(pieces) for path in each.files}
        ends = {(piece_of[a], piece_of[b]) for a, b in imports if b in piece_of}
        joined = {index for pair in ends if pair[0] != pair[1] for index in pair}
        candidates = [each for each in pieces if each.kind == "folder" and each.path not in settled]
        for piece in sorted(candidates, key=lambda each: -len(each.files)):
            share = len(piece.files) / len(files)
            holds_projects = piece.path not in projects and _holds_projects(piece, projects)
            must = share > 0.6 or holds_projects or piece.path.rpartition("/")[2] in _CONTAINERS
            # No rule between components can say anything about one that stands alone.
            is_island = pieces.index(piece) not in joined and len(piece.files) >= _SMALLEST_ISLAND
            if must or is_island or (share > 0.35 and piece.path not in projects):
                break
        else:
            return sorted(pieces, key=lambda each: each[1::-1])
        settled.add(piece.path)
        others = len(pieces) - 1
        cut = _cut(piece, degree, room=_WITH_SINGLE_FILES - others if must else 0)
        folders = [each for each in cut if each.kind == "folder"]
        if others + len(cut) > (_MOST if must else _ENOUGH):
            is_needed = holds_projects or others < 2
            if not is_needed or not folders or (others and len(folders) > _LARGEST_FAMILY):
                continue
            inside = [path for each in folders for path in each.files]
            cut = [each for each in cut if each.kind != "folder"]
            cut.append(Piece("family", parent(folders[0].path), inside))
        if len(cut) > 1 or cut[0].kind == "family" or not piece.path:
            pieces = [*(each for each in pieces if each is not piece), *cut]


def _holds_projects(piece: Piece, projects: Set[str]) -> bool:
    return sum(parent(each) == piece.path for each in projects if each) > 1


def _cut(piece: Piece, degree: Counter[str], room: int) -> list[Piece]:
    """Splits at the first folder that branches. Single files fill what `room` the folders leave."""
    folder = piece.path
    while True:
        prefix = f"{folder}/" if folder else ""
        subfolders: dict[str, list[str]] = defaultdict(list)
        loose: dict[str, list[str]] = defaultdict(list)
        for path in piece.files:
            name, is_folder, _ = path[len(prefix) :].partition("/")
            key = prefix + (name if is_folder else name.partition(".")[0])
            (subfolders if is_folder else loose)[key].append(path)
        if loose or len(subfolders) > 1:
            break
        (folder,) = subfolders
    modules = [
        stem
        for stem, paths in loose.items()
        if all(BY_SUFFIX[suffix_of(path)].module in _FILE_IS_MODULE for path in paths)
        and stem[len(prefix) :] not in _FRONT_DOORS
    ]
    cut = [
        Piece("module", path, loose.pop(path) + inside)
        if path in modules
        else Piece("folder", path, inside)
        for path, inside in subfolders.items()
    ]
    busy = {stem: sum(degree[path] for path in loose[stem]) for stem in modules if stem in loose}
    for stem in sorted(busy, key=lambda stem: -busy[stem])[: max(0, room - len(cut))]:
        if busy[stem]:
            cut.append(Piece("module", stem, loose.pop(stem)))
    if loose:
        cut.append(Piece("rest", folder, [path for each in loose.values() for path in each]))
    return cut
