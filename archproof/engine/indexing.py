"""Fetches a repository, stores one commit of it, and decides whether that becomes current."""

import logging
import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from archproof import settings
from archproof.engine import repo_patterns
from archproof.engine.context import Caller, RequestContext
from archproof.engine.graphs import live_graph, snapshot_of
from archproof.engine.links.organisation import source_tree
from archproof.engine.links.publishing import record_breakage
from archproof.engine.links.stored_map import relink
from archproof.engine.map_drift.upkeep import keep_up_history
from archproof.engine.repositories import (
    existing_folder,
    open_registered,
    repository_at,
)
from archproof.engine.retrying import retried_until_settled
from archproof.engine.revisions import Revision, revision_at
from archproof.engine.services import Services
from archproof.engine.specs import load_spec, own_spec_file, spec_for_facts, without_central_text
from archproof.links.index import index_key
from archproof.links.profiles import contracts_in, index_entry
from archproof.model.errors import ArchproofError
from archproof.model.facts import ALL_KINDS
from archproof.model.graph import with_reads
from archproof.model.remotes import aliases_of, answers_to, owner_pattern, remote_path, short_ids
from archproof.model.snapshots import Snapshot
from archproof.source.clones import Remote, clone_folder, parse_remote, update_clone
from archproof.source.git import Git
from archproof.spec.declarations import NO_SPEC, Spec
from archproof.store.base import Contents, Size
from archproof.store.records import JobRequest, Registration, StoredBaseline

ReportStage = Callable[[str, int, int], None]  # takes the stage, the items done and their total


class Indexed(NamedTuple):
    commit: str | None  # None for a folder that has none
    size: Size | None
    spec_changed: bool  # if so, the repositories that it judges need new snapshots


class UnfollowedCommitError(ArchproofError):
    """An error in a commit other than the followed branch's tip. It makes nothing stale."""


def allowed_remote(caller: Caller, url: str) -> Remote:
    remote = parse_remote(url)
    if remote.folder is not None:
        caller.require_readable(Path(os.path.realpath(remote.folder.replace("\0", ""))), url)
    elif caller.git_hosts is not None and remote.host not in caller.git_hosts:
        raise ArchproofError("forbidden", f"this server may not clone from '{remote.host}'")
    return remote


def index(context: RequestContext, request: JobRequest, report: ReportStage) -> Indexed:
    """The registry is written last, so that a failure leaves the last good state serving."""
    store = context.services.store()
    entry = _amended(context, request, store.registration(request.repo_id))
    if entry.url and _needs_fetch(request, entry):
        report("fetching", 0, 0)
        update_clone(allowed_remote(context.caller, entry.url), request.ref)
    if _has_lost_its_branch(request, entry):
        message = "'%s' has no branch '%s' any more, so it now follows its default branch"
        logging.getLogger(__name__).warning(message, entry.repo_id, entry.ref)
        request = request._replace(ref="HEAD")
    revision = _revision(context, request, entry)
    while True:
        known = store.registration(request.repo_id)
        latest = _amended(context, request, known)
        if latest.root != entry.root:
            raise ArchproofError("conflict", "the repository was moved while it was being indexed")
        latest = latest._replace(spec_repo=_spec_repo(context, request, latest, revision))
        revision = revision._replace(repository=open_registered(context, latest))
        spec = _spec_of(revision, latest)
        size = store.touch(snapshot_of(revision, spec)) if revision.commit else None
        if revision.commit and size is None:
            _save(context.services, revision, spec, report)
            continue  # the registry and the central spec may have changed meanwhile
        new = _published(context.services, request, latest, revision, spec, size)
        if known and known.snapshot and new.snapshot not in (None, known.snapshot):
            retried_until_settled(context.services, record_breakage)(context, revision, spec, known)
        # A spec that was registered meanwhile has not seen this entry, and starts no job for it.
        if _replace_entry(context, known, new) and not (
            spec is NO_SPEC and _spec_repo(context, request, new, revision)
        ):
            break
    report("linking", 0, 0)
    relink(context)
    if revision.commit:
        retried_until_settled(context.services, keep_up_history)(context, revision)
        report("pruning", 0, 0)
        _prune(context.services, snapshot_of(revision, spec))
    # Telling an unchanged spec from a changed one is left to those jobs, which then write nothing.
    return Indexed(revision.commit, size, known is not None and known.snapshot != new.snapshot)


def newly_selected(context: RequestContext, central_id: str) -> list[Registration]:
    """The repositories without a spec that this repository's spec declares or selects."""
    store = context.services.store()
    central = store.registration(central_id)
    if central is None or not central.declares:
        return []
    unjudged = (entry for entry in store.registrations() if entry.no_spec)
    return [
        entry
        for entry in unjudged
        if _paths_declared_for(context, central, entry)
        or repo_patterns.selects(context.services, central, entry)
    ]


def mark_stale(services: Services, request: JobRequest, cause: str) -> None:
    """Records that indexing the followed branch failed.

    A job that a check or a provider caused says nothing about that branch.
    """

    def stale(entry: Registration | None) -> Registration | None:
        return entry and entry._replace(error=cause, failed_at=services.instant())

    if request.cause not in ("check", "provider"):
        services.store().change(Registration, request.repo_id, stale)


def _amended(
    context: RequestContext, request: JobRequest, known: Registration | None
) -> Registration:
    """Returns the repository's entry, with the place and the branch that the request names."""
    entry = known or Registration(request.repo_id, "")
    if url := request.url or (None if request.root else entry.url):
        root = str(clone_folder(url))
        entry = entry._replace(root=root, url=url, origin=remote_path(url))
    elif folder := request.root or entry.root:
        caller = context.caller.with_folder_of(entry)
        repository = repository_at(context, existing_folder(caller, folder))
        entry = entry._replace(
            root=str(repository.checkout.root), url=None, origin=repository.origin
        )
    else:
        raise ArchproofError(
            "unknown_repository", f"'{request.repo_id}' is not registered any more"
        )
    if request.ref and request.cause != "check" and _can_be_followed(entry, request.ref):
        return entry._replace(ref=None if request.ref == "HEAD" else request.ref)
    return entry._replace(ref=None) if known and known.root != entry.root else entry


def _can_be_followed(entry: Registration, ref: str) -> bool:
    """Asks git, since a branch may look like a commit's id, and a revision like a branch."""
    return ref == "HEAD" or (Path(entry.root).is_dir() and Git(Path(entry.root)).has_ref(ref))


def _has_lost_its_branch(request: JobRequest, entry: Registration) -> bool:
    """Is true only after a restore. Any other entry has a last good snapshot, which serves on."""
    if request.ref or entry.snapshot or entry.ref is None:
        return False
    return not _can_be_followed(entry, entry.ref)


def _needs_fetch(request: JobRequest, entry: Registration) -> bool:
    if not Path(entry.root, "HEAD").exists():
        return True
    if request.cause == "check":
        return Git(Path(entry.root)).find_commit(request.ref or "") is None
    return request.cause not in ("spec", "provider")


def _revision(context: RequestContext, request: JobRequest, entry: Registration) -> Revision:
    repository = open_registered(context, entry)._replace(default_ref=None)
    git, ref = repository.checkout.git, request.ref or entry.ref
    has_commit = git is not None and (entry.url or git.find_commit("HEAD"))
    return revision_at(repository, ref or ("HEAD" if has_commit else None))


def _spec_repo(
    context: RequestContext, request: JobRequest, entry: Registration, revision: Revision
) -> str | None:
    """A repository without a spec belongs to the registered one that declares or selects it."""
    if request.spec_repo:
        return None if request.spec_repo == request.repo_id else request.spec_repo
    if entry.spec_repo or own_spec_file(revision) or revision.repository.has_spec():
        return entry.spec_repo
    centrals = [
        registration
        for registration in _declaring(context.services, entry)
        if registration.repo_id != entry.repo_id and not registration.spec_repo
    ]
    declared = [
        (registration.repo_id, path)
        for registration in centrals
        for path in _paths_declared_for(context, registration, entry)
    ]
    exact = {repo_id for repo_id, path in declared if path == (entry.origin or "").casefold()}
    selecting = (c.repo_id for c in centrals if repo_patterns.selects(context.services, c, entry))
    candidates = sorted(exact or {repo_id for repo_id, _ in declared} or selecting)
    if len(candidates) > 1:
        message = f"the specs of {' and '.join(candidates)} declare it; choose one by `spec_repo`"
        raise ArchproofError("conflict", message)
    return candidates[0] if candidates else None


def _declaring(services: Services, entry: Registration) -> list[Registration]:
    """Those whose specs declare a name that ends as this one's does, or a pattern of its owner."""
    store = services.store()
    names = {alias for name in entry.names for alias in aliases_of(name)}
    names.update(map(owner_pattern, entry.names))
    rows = store.links.with_keys([index_key("declares", name) for name in names])
    repo_ids = [snapshot.repo_id for _, snapshot in rows]
    repo_ids += (other.repo_id for other in store.links.unsettled())  # They may have no snapshot.
    return store.get_many(Registration, repo_ids)


def _paths_declared_for(
    context: RequestContext, central: Registration, entry: Registration
) -> list[str]:
    def fitting(paths: Iterable[str]) -> list[str]:
        folded = map(str.casefold, paths)
        return [path for path in folded if answers_to(entry.names, [path, *short_ids(path)])]

    paths_declared = fitting(central.declares)
    if set(paths_declared).isdisjoint(short_ids((entry.origin or "").casefold())):
        return paths_declared
    # The registry may have kept only the end of another repository's path. The spec has all of it.
    spec = load_spec(revision_at(open_registered(context, central), central.commit))
    return fitting(remote_path(repo.url) for repo in spec.repos.values())


def _spec_of(revision: Revision, entry: Registration) -> Spec:
    try:
        return spec_for_facts(revision)
    except ArchproofError as error:
        if entry.spec_repo:  # anyone who may see this repository can read the job's error
            raise without_central_text(error, entry.spec_repo) from None
        git = revision.checkout.git
        if git and revision.commit != git.find_commit(entry.ref or "HEAD"):
            raise UnfollowedCommitError(
                error.code, error.message, error.span, error.diagnostics
            ) from error
        raise


def _save(services: Services, revision: Revision, spec: Spec, report: ReportStage) -> None:
    def parsed(done: int, total: int) -> None:
        report("parsing", done, total)
        if services.progress:
            services.progress(done, total)

    report("resolving", 0, 0)
    graph, tree = with_reads(live_graph(revision, spec, parsed)), source_tree(revision, spec)
    files = list(graph.records(list(graph.outline.owners), ALL_KINDS).values())
    contents = Contents(graph.outline, files, contracts_in(tree), index_entry(tree, files))
    report("writing", 0, 0)
    store, snapshot = services.store(), snapshot_of(revision, spec)
    store.save(snapshot, contents, partial(report, "writing"))
    store.remember(snapshot, contents)  # Linking and judging come next.


def _published(
    services: Services,
    request: JobRequest,
    entry: Registration,
    revision: Revision,
    spec: Spec,
    size: Size | None,
) -> Registration:
    """Returns the entry with this revision as its current state, unless it has a newer one.

    git says which is newer, and is asked after the entry was read. So it does not matter in which
    order two jobs were made, started or ended, and a forced push is followed too.
    """
    declares = () if entry.spec_repo else tuple(remote_path(r.url) for r in spec.repos.values())
    declares += () if entry.spec_repo else tuple(repo_patterns.patterns_of(services, entry, spec))
    if revision.commit is None or size is None:
        return entry.unpublished()._replace(declares=declares, no_spec=spec is NO_SPEC)
    git = revision.checkout.require_git()
    tip = git.find_commit(entry.ref or "HEAD")
    if revision.commit != tip:
        goes_forward = entry.commit is None or _is_ancestor(git, entry.commit, revision.commit)
        if not (tip and goes_forward and _is_ancestor(git, revision.commit, tip)):
            return entry
    elif request.cause not in ("check", "spec", "provider"):
        entry = entry._replace(error=None, failed_at=None)
    key = snapshot_of(revision, spec).key
    if key == entry.snapshot:
        return entry
    entry = entry._replace(declares=declares, snapshot=key, commit=revision.commit)
    entry = entry._replace(no_spec=spec is NO_SPEC)
    return entry._replace(files=size.files, facts=size.facts, indexed_at=services.instant())


def _is_ancestor(git: Git, first: str, second: str) -> bool:
    return git.find_commit(first) is not None and git.line("merge-base", first, second) == first


def _replace_entry(context: RequestContext, old: Registration | None, new: Registration) -> bool:
    """Returns false if another job changed the entry first."""

    def place(entry: Registration | None) -> object:
        return entry and (entry.url or entry.root, entry.ref, entry.spec_repo)

    detail = f"{new.url or new.root} at {new.ref or 'HEAD'}, spec in {new.spec_repo or new.repo_id}"
    action = "repository.change" if old else "repository.add"
    event = context.event(new.repo_id, action, new.repo_id, detail)
    event_if_moved = None if place(old) == place(new) else event
    store = context.services.store()
    current = store.change(Registration, new.key, lambda e: new if e == old else e, event_if_moved)
    return current == new


def _prune(services: Services, latest: Snapshot) -> None:
    store = services.store()
    baselines = store.find(StoredBaseline, latest.repo_id)
    needed = [baseline.snapshot for baseline in baselines if baseline.snapshot]
    newest = int(settings.number("ARCHPROOF_KEPT_SNAPSHOTS", 20))
    store.prune(latest.repo_id, newest, [latest.key, *needed])
