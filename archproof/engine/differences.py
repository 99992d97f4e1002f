"""Which files differ between two revisions."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from weakref import WeakKeyDictionary

from archproof.engine.revisions import Revision
from archproof.extract.project import content_id_of
from archproof.languages import BY_SUFFIX, suffix_of
from archproof.source import Source, Unreadable
from archproof.source.objects import GitTree
from archproof.source.overlay import Overlay

_FEW_FILES = 20

# One check asks twice what differs from each commit. Under None is what differs from the index.
_asked_of_git: WeakKeyDictionary[Source, dict[str | None, set[str]]] = WeakKeyDictionary()
_heads: WeakKeyDictionary[Source, str | None] = WeakKeyDictionary()


def differences(before: Revision, after: Revision) -> Iterator[str]:
    """The paths that are not the same in both. A rename is a difference at both of its ends."""
    old, new = before.source, after.source
    yield from old.listing.files ^ new.listing.files
    yield from {path for path, _ in old.listing.links.items() ^ new.listing.links.items()}
    yield from moved_submodules(before, after)
    untouched = after.repository.checkout.untouched_ids() if after.kind == "working_tree" else {}
    for path in old.listing.files & new.listing.files:
        was = content_id_of(old, path)
        if was and was == untouched.get(path) and path not in after.overlaid:
            continue
        if was != content_id_of(new, path) and not _same_text(before, after, path):
            yield path


def changed_since(old: Revision, new: Revision) -> list[str]:
    if old.commit and old.commit == new.commit:
        return sorted(new.overlaid)
    return sorted(differences(old, new))


def possibly_changed(new: Revision, commits: Collection[str]) -> dict[str, set[str]]:
    """At least the paths that differ from each commit. It reads no file on disk."""
    checkout = new.checkout
    if new.kind != "working_tree" or not commits:
        earlier = {commit: Revision.of_commit(new.repository, commit) for commit in commits}
        return {commit: set(changed_since(old, new)) for commit, old in earlier.items()}
    known = _asked_of_git.setdefault(new.source, {})
    if None not in known:
        known[None] = checkout.touched(new.listing) | new.overlaid
    known |= {commit: checkout.staged_since(commit) for commit in commits if commit not in known}
    return {commit: known[None] | known[commit] for commit in commits}


def state_at(commit: str, new: Revision) -> Revision:
    """The commit's files. A process that asks only once is spared listing them all."""
    if new.kind == "working_tree" and not (new.overlaid or new.checkout.is_asked_often):
        paths = sorted(possibly_changed(new, [commit])[commit])
        if 0 < len(paths) <= _FEW_FILES:
            old = GitTree.of_commit(new.checkout.require_git(), commit, paths)
            sides = old.listing, new.listing
            if all(set(paths).isdisjoint([*side.links, *side.submodules]) for side in sides):
                with suppress(Unreadable):
                    was = {
                        p: old.read(p).content if p in old.listing.files else None for p in paths
                    }
                    return new._replace(source=Overlay(new.source, was), overlaid=frozenset(was))
    return Revision.of_commit(new.repository, commit)


def head_of(revision: Revision) -> str | None:
    """Returns the commit from which a revision's files were edited, if they can have been."""
    git = revision.checkout.git
    if revision.kind == "commit":
        return revision.commit if revision.overlaid else None
    if git and revision.source not in _heads:
        _heads[revision.source] = git.find_commit("HEAD")
    return _heads.get(revision.source)


def has_names(path: str) -> bool:
    """Whether the file's imports can lead to a module that lacks the name that they take."""
    language = BY_SUFFIX.get(suffix_of(path))
    return language is not None and language.naming is not None


def may_have_edited_names(revision: Revision) -> bool:
    commit = head_of(revision)
    return commit is not None and any(map(has_names, possibly_changed(revision, [commit])[commit]))


def moved_submodules(before: Revision, after: Revision) -> Iterator[str]:
    """Those that came, went or are at another commit, whether in git's index or only on disk."""
    old, new = before.listing.submodules, after.listing.submodules
    checkout = after.repository.checkout
    for path in sorted({*old, *new}):
        on_disk = checkout.submodule_head(path) if after.kind == "working_tree" else None
        if old.get(path) != new.get(path) or on_disk not in (None, old.get(path)):
            yield path


def _same_text(before: Revision, after: Revision, path: str) -> bool:
    """A checkout may have CRLF where git keeps LF."""
    if after.kind != "working_tree" or None in (
        content_id_of(t.source, path) for t in (before, after)
    ):
        return False
    return (
        after.source.read(path).content.replace(b"\r\n", b"\n") == before.source.read(path).content
    )
