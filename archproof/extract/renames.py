"""Which files were renamed. A rename is not a change of architecture.

git cannot compare a working tree without running the repository's filters, and does not see
untracked files, so two trees are compared here by git's own measure: half the content is the same.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Set
from posixpath import basename

from archproof.extract.project import content_id_of
from archproof.languages import CODE_SUFFIXES, suffix_of
from archproof.source import Source, Unreadable
from archproof.source.git import Git, path_text
from archproof.source.objects import GitTree

_MIN_SIMILARITY = 0.5
_MAX_COMPARISONS = 250_000  # past this, only files that kept their name are compared
_PATHS_PER_COMMAND = 500


def renames_between(old: Source, new: Source, wanted: Set[str]) -> dict[str, str]:
    """The new path of each renamed file that is among `wanted`, or whose folder is."""
    deleted = old.listing.files - new.listing.files
    gone = sorted(p for p in deleted if p in wanted or p.rpartition("/")[0] in wanted)
    if not gone:
        return {}
    suffixes = {*CODE_SUFFIXES, *map(suffix_of, gone)}
    added = sorted(p for p in new.listing.files - old.listing.files if suffix_of(p) in suffixes)
    by_content = defaultdict(list)
    for path in added:
        by_content[content_id_of(new, path)].append(path)
    same = (
        (1.0, path, copy)
        for path in gone
        for copy in by_content.get(content_id_of(old, path) or "", ())
    )
    renames = _best_pairs(same)
    taken = set(renames.values())
    before = {path: _lines(old, path) for path in gone if path not in renames}
    after = {path: _lines(new, path) for path in added if before and path not in taken}
    every_pair = len(before) * len(after) <= _MAX_COMPARISONS
    scores = (
        (_similarity(before[old_path], after[new_path]), old_path, new_path)
        for old_path in before
        for new_path in after
        if every_pair or basename(old_path) == basename(new_path)
    )
    return renames | _best_pairs(score for score in scores if score[0] >= _MIN_SIMILARITY)


def renames_in_history(git: Git, commit: str, now: Source, paths: Set[str]) -> dict[str, str]:
    """Where `paths` went: through the history up to `commit`, and from there to `now`."""
    listing = now.listing
    missing = {path for path in paths - listing.files if path not in listing.directories}
    if not missing:
        return {}
    tree = GitTree.of_commit(git, commit)
    places = {path: path for path in missing}
    pending, asked = missing - tree.listing.files, set()
    while pending:
        asked |= pending
        moves = _committed_renames(git, commit, sorted(pending))
        # A package folder has no renames of its own, only those of its files.
        inside = {old: new for old, new in moves.items() if old.rpartition("/")[0] in pending}
        places = inside | {
            old: moves.get(at, at) if at in pending else at for old, at in places.items()
        }
        pending = set(places.values()) - tree.listing.files - asked
    moves = renames_between(tree, now, set(places.values()))
    return moves | {old: moves.get(at, at) for old, at in places.items() if at != old}


def _committed_renames(git: Git, commit: str, paths: list[str]) -> dict[str, str]:
    renames: dict[str, str] = {}
    for start in range(0, len(paths), _PATHS_PER_COMMAND):
        commits = git.run("rev-list", commit, "--", *paths[start : start + _PATHS_PER_COMMAND])
        options = ("--stdin", "--no-commit-id", "--relative", "-r", "-z", "-M", "--diff-filter=R")
        fields = git.run("diff-tree", *options, "--name-status", stdin=commits).split(b"\0")
        for old, new in zip(fields[1::3], fields[2::3], strict=False):
            renames.setdefault(path_text(old), path_text(new))  # the newest commit comes first
    return renames


def _best_pairs(scores: Iterable[tuple[float, str, str]]) -> dict[str, str]:
    """Pairs each path at most once: the most similar first, and then those that keep their name."""
    renames: dict[str, str] = {}
    taken = set()
    for _, old, new in sorted(scores, key=lambda s: (-s[0], basename(s[1]) != basename(s[2]), s)):
        if old not in renames and new not in taken:
            renames[old] = new
            taken.add(new)
    return renames


def _lines(source: Source, path: str) -> Counter[bytes]:
    try:
        return Counter(source.read(path).content.splitlines())
    except Unreadable:
        return Counter()


def _similarity(first: Counter[bytes], second: Counter[bytes]) -> float:
    def size(lines: Counter[bytes]) -> int:
        return sum((len(line) + 1) * count for line, count in lines.items())

    shared = size(first & second)
    return shared and shared / max(size(first), size(second))
