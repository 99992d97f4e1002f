"""Finds the files of custom rules and queries, here and in the central repository."""

from collections.abc import Iterable, Iterator
from importlib import import_module

from archproof.engine.revisions import Revision, revision_at
from archproof.formats.decoding import decode
from archproof.languages.driver_tables import OWN_TABLE
from archproof.model import ids
from archproof.model.errors import ArchproofError
from archproof.model.refs import FileRef
from archproof.model.violations import RuleNote
from archproof.policy.search import ExtraRule
from archproof.spec.declarations import Spec
from archproof.spec.queries import QUERY_FOLDER, QUERY_SUFFIXES, Query

CUSTOM_RULES, CUSTOM_SUFFIXES = ".archproof/rules", (".lisp",)


def files_in(revision: Revision, folder: str, suffixes: tuple[str, ...]) -> dict[str, bytes]:
    """Returns the central repository's files in `folder`, and then the revision's own."""
    own, central = own_files_in(revision, folder, suffixes), revision.repository.central()
    if central is None:
        return own
    shared = own_files_in(revision_at(central), folder, suffixes)
    files = {FileRef(path, central.repo_id).label: content for path, content in shared.items()}
    return files | {
        path: text for path, text in own.items() if not same_text(text, shared.get(path))
    }


def own_files_in(revision: Revision, folder: str, suffixes: tuple[str, ...]) -> dict[str, bytes]:
    """Returns the files directly inside `folder`, in the order of their names."""
    listing = revision.listing
    names = [*listing.aliases, *listing.links]
    names += listing.files if folder in listing.directories else ()
    if any(f"{folder}/".startswith(f"{link}/") for link in listing.links) and (
        listing.follow(folder) is None
    ):
        raise ArchproofError("unreadable_path", f"'{folder}' is a link out of the repository")
    if revision.kind == "working_tree":  # like a spec, these count even where git ignores them
        on_disk = (revision.checkout.root / folder).glob("*")
        names += {f"{folder}/{file.name}" for file in on_disk} - revision.overlaid
    paths = {p for p in names if p.endswith(suffixes) and p.rpartition("/")[0] == folder}
    return {path: revision.read(path) or b"" for path in sorted(paths)}


def same_text(first: bytes | None, second: bytes | None) -> bool:
    if first is None or second is None:
        return first is second
    return decode(first).splitlines() == decode(second).splitlines()


def queries_in(revision: Revision) -> list[Query]:
    if not (files := files_in(revision, QUERY_FOLDER, QUERY_SUFFIXES)):
        return []
    from archproof.spec.query_files import parse_queries

    return parse_queries(files)


def extra_rules(policy_revision: Revision, spec: Spec) -> list[ExtraRule]:
    files = files_in(policy_revision, CUSTOM_RULES, CUSTOM_SUFFIXES)
    if not files:
        return []
    return list(import_module("archproof.query.rules").custom_rules(files, spec))


def central_drivers(revision: Revision) -> bytes | None:
    """Returns the central repository's table of drivers, which takes the place of any other."""
    central = revision.repository.central()
    return revision_at(central).read(OWN_TABLE) if central else None


def _replaced_drivers(revision: Revision, policy_revision: Revision) -> Iterable[RuleNote]:
    central = central_drivers(revision)
    own = None if central is None else policy_revision.read(OWN_TABLE)
    if own is None or same_text(own, central):
        return ()
    return [_unread(OWN_TABLE, "the central table is read in its place. Move its rows there")]


def _in_subfolders(revision: Revision, policy_revision: Revision) -> Iterator[RuleNote]:
    def misplaced(revision: Revision) -> Iterator[str]:
        listing = revision.listing
        for folder, suffixes in (CUSTOM_RULES, CUSTOM_SUFFIXES), (QUERY_FOLDER, QUERY_SUFFIXES):
            paths = (*listing.files, *listing.aliases) if folder in listing.directories else ()
            below = (p for p in paths if p.startswith(f"{folder}/") and p.endswith(suffixes))
            yield from sorted(p for p in below if p.rpartition("/")[0] != folder)

    paths = list(misplaced(policy_revision))
    if central := revision.repository.central():
        paths += (FileRef(path, central.repo_id).label for path in misplaced(revision_at(central)))
    return (
        _unread(path, "a file in a subfolder is not read. Move it up, or elsewhere")
        for path in paths
    )


def _unread(path: str, reason: str) -> RuleNote:
    return RuleNote(ids.join(path, "Unread"), f"{path}: {reason}")


def unread_config_files(revision: Revision, policy_revision: Revision) -> list[RuleNote]:
    """Reports the config files that the check does not read. With any, it cannot pass.

    `policy_revision` is where config files come from: the base, if the check is locked.
    """
    return [
        *_replaced_drivers(revision, policy_revision),
        *_in_subfolders(revision, policy_revision),
    ]
