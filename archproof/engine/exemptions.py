"""A revision's waivers and baseline, with renamed files under their present names."""

from collections.abc import Iterable, Iterator, Set
from pathlib import Path

from archproof.engine.repositories import Repository
from archproof.engine.revisions import Revision, revision_at
from archproof.exemptions.paths import DEFAULT_BASELINE
from archproof.languages.driver_tables import OWN_TABLE
from archproof.model import ids
from archproof.model.errors import ArchproofError
from archproof.model.exemptions import BASELINE, WAIVERS, Covered, Waiver
from archproof.model.refs import is_foreign_path
from archproof.model.violations import Notice
from archproof.policy.covers import cover_in, paths_in, renamed
from archproof.policy.exemptions import Exemptions
from archproof.spec.queries import Query


def waiver_id(repo_id: str, name: str) -> str:
    return f"{ids.join('waiver', repo_id)}:{name}"


def writable_root(repository: Repository) -> Path:
    if repository.checkout.bare:
        message = f"'{repository.repo_id}' was added by URL; make this change in a checkout of it"
        raise ArchproofError("invalid_request", message)
    return repository.checkout.root


def load_exemptions(kept_in: Revision, applied_to: Revision) -> Exemptions:
    """Reads the exemptions of `kept_in`, and follows renames up to `applied_to`."""
    repository = kept_in.repository
    # A repository must not excuse itself from rules that are not its own.
    in_files, entries = ([], []) if repository.spec_repo else _in_files(kept_in)
    stored: list[Waiver] = []
    if repository.entry:
        from archproof.engine.stored_exemptions import stored_baseline, stored_waivers

        stored = stored_waivers(repository)
        entries += stored_baseline(repository, DEFAULT_BASELINE) or ()
    waivers = {
        waiver_id(repository.repo_id, waiver.name): waiver for waiver in (*in_files, *stored)
    }
    covers = {key: cover_in(waiver.covers) for key, waiver in waivers.items()}
    baseline = [cover_in([entry]) for entry in entries]
    paths = {path for cover in (*covers.values(), *baseline) for path in paths_in(cover)}
    moves = renames_up_to(applied_to, paths)
    covers = {key: renamed(cover, moves) for key, cover in covers.items()}
    return Exemptions(
        waivers,
        covers,
        [renamed(cover, moves) for cover in baseline],
        {waiver_id(repository.repo_id, waiver.name) for waiver in stored},
        (*staleness_warnings(applied_to), *_under_a_central_spec(kept_in)),
    )


def staleness_warnings(revision: Revision) -> Iterator[Notice]:
    """Warns if the answer is made without the platform, or from a stale snapshot."""
    repository = revision.repository
    if repository.offline:
        message = "So this was answered locally, without the platform's waivers and central specs"
        yield Notice("answered_locally", f"{repository.offline}. {message}")
    central = repository.central()
    is_current = repository.entry and revision.commit and revision.commit == repository.entry.commit
    for entry in (repository.entry if is_current else None, central.entry if central else None):
        if entry and entry.error and entry.commit:
            message = f"'{entry.repo_id}' is stale at {entry.commit[:12]}, since indexing failed"
            yield Notice("stale_snapshot", f"{message} at {entry.failed_at}: {entry.error}")


def own_event_queries(revision: Revision, queries: Iterable[Query]) -> Iterator[Notice]:
    """Warns of local queries that emit events, since those can satisfy a central rule."""
    for query in queries if revision.repository.spec_repo else ():
        if query.kind == "event" and not is_foreign_path(query.file, revision.listing.files):
            message = f"{query.file} emits events, which can satisfy the central spec's rules"
            yield Notice("own_events", message, query.file)


def _under_a_central_spec(revision: Revision) -> Iterator[Notice]:
    """Warns of files by which a repository could excuse itself from a central spec."""
    if (central := revision.repository.central()) is None:
        return
    files = revision.listing.files
    for path in (path for path in (WAIVERS, BASELINE) if path in files):
        message = f"{path} is ignored: a central spec yields only to what the server holds"
        yield Notice("ignored_exemptions", message, path)
    if OWN_TABLE in files and revision_at(central).read(OWN_TABLE) is None:
        message = f"{OWN_TABLE} changes which drivers the rules of '{central.repo_id}' see here"
        yield Notice("own_drivers", message, OWN_TABLE)


def _in_files(revision: Revision) -> tuple[list[Waiver], list[Covered]]:
    waivers: list[Waiver] = []
    entries: list[Covered] = []
    # The parsers are imported late, since most checks have neither file.
    if (content := revision.read(WAIVERS)) is not None:
        from archproof.exemptions.waivers import parse_waivers

        waivers = parse_waivers(content)
    if (content := revision.read(BASELINE)) is not None:
        from archproof.exemptions.baselines import parse_baseline

        entries = parse_baseline(BASELINE, content)
    return waivers, entries


def renames_up_to(revision: Revision, paths: Set[str]) -> dict[str, str]:
    """Returns the present names of those of `paths` that the revision no longer has."""
    git = revision.checkout.git
    if git is None or paths <= revision.listing.files:
        return {}
    from archproof.extract.renames import renames_in_history

    commit = revision.commit or git.find_commit("HEAD")
    return renames_in_history(git, commit, revision.source, paths) if commit else {}
