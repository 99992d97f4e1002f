"""index_repo and list_repos."""

import os
from collections.abc import Iterator
from pathlib import Path

from pydantic import Field

from archproof.engine.host import Host
from archproof.engine.repositories import Repository, current, require_within_roots
from archproof.engine.trees import Tree
from archproof.graph.store import Registration, SnapshotInfo
from archproof.ingest.clones import parse_remote, update_clone
from archproof.model import settings
from archproof.model.errors import ArchproofError
from archproof.model.facts import ALL_KINDS
from archproof.model.remotes import remote_path
from archproof.operations.registry import operation
from archproof.operations.wire.base import Output, Response, absent
from archproof.operations.wire.paging import PagedRequest, PagedResponse
from archproof.operations.wire.targets import Name, RepoRequest, RepositoryRef


class IndexRequest(RepoRequest):
    url: Name | None = Field(None, description="A git URL to clone, in place of `repo.root`.")
    wait: bool = Field(True, description="The embedded store always indexes before it answers.")


class Indexed(Output):
    commit: str | None = absent("Absent for a folder that has no commit.")
    files: int | None = absent("The code files in the stored snapshot.")
    facts: int | None = absent()
    indexed_at: str | None = absent()


class IndexResponse(Indexed, Response):
    repo_id: str
    status: str = Field(description="`indexed`, or `registered` where there is no commit to store.")


@operation("write")
def index_repo(request: IndexRequest, host: Host) -> IndexResponse:
    """Register a repository by its folder or git URL, and store the facts of one commit. After
    that, any operation finds it by `repo_id`, and it takes part in answers across repositories.
    Call it again to fetch new commits. The current checkout needs no indexing to be checked."""
    repo, store = request.repo or RepositoryRef(), host.store()
    repo_id, ref = repo.repo_id or request.repo_id, repo.ref.revision if repo.ref else None
    if request.url and repo.root:
        raise ArchproofError("invalid_request", "give either `url` or `repo.root`")
    known = store.registration(repo_id) if repo_id and not (repo.root or request.url) else None
    url = request.url or (known.url if known else None)
    ref = ref or (known.ref if known else None)
    repository = _cloned(host, url, repo_id) if url else request.repository(host)
    git = repository.checkout.git
    has_commit = git is not None and (ref is not None or git.find_commit("HEAD") is not None)
    tree = Tree.at(repository, ref or ("HEAD" if has_commit else None))
    # Everything that can fail comes first, so that a failure leaves the last good state serving.
    spec = tree.spec()
    if tree.commit:
        graph = tree.graph(host, spec)
        records = graph.records(list(graph.outline.owners), ALL_KINDS)
        store.save(tree.snapshot(spec), graph.outline, records.values())
    store.register(Registration(repository.repo_id, str(repository.checkout.root), url, ref))
    if tree.commit:
        store.publish(tree.snapshot(spec))
    return IndexResponse(
        repo_id=repository.repo_id,
        status="indexed" if tree.commit else "registered",
        **dict(_indexed(store.current(repository.repo_id) if tree.commit else None)),
    )


def _cloned(host: Host, url: str, repo_id: str | None) -> Repository:
    remote, origin = parse_remote(url), remote_path(url)
    # A caller must not read another repository by cloning it under a name that it may see.
    same = {each.repo_id for each in host.store().registrations() if each.url == url}
    if not host.may_see(repo_id or origin) or not any(map(host.may_see, same or [origin])):
        raise ArchproofError("forbidden", "this token may not index that repository")
    if remote.folder is not None:
        require_within_roots(host, Path(os.path.realpath(remote.folder.replace("\0", ""))), url)
    elif host.git_hosts is not None and remote.host not in host.git_hosts:
        raise ArchproofError("forbidden", f"this server may not clone from '{remote.host}'")
    folder = update_clone(remote, settings.data_dir() / "clones")
    return Repository(repo_id or origin, host.workspaces.at(folder, bare=True), origin)


class RepositoryEntry(Indexed):
    repo_id: str
    root: str | None = absent("Absent for one that was added by URL.")
    url: str | None = absent()
    ref: str | None = absent("The ref that is indexed, if it is not the default branch.")
    registered: bool = Field(description="False for the current checkout until it is indexed.")


class ListReposRequest(PagedRequest):
    pass


class ListReposResponse(PagedResponse):
    repos: list[RepositoryEntry]


@operation()
def list_repos(request: ListReposRequest, host: Host) -> ListReposResponse:
    """List the repositories that can be named by `repo_id`: the indexed ones, each with its stored
    commit, and the checkout in which archproof runs."""
    visible = (each for each in _entries(host) if host.may_see(each.repo_id))
    page, cursor = request.page(visible, lambda each: each.repo_id)
    for index, entry in enumerate(page):
        page[index] = entry.model_copy(update=dict(_indexed(host.store().current(entry.repo_id))))
    return ListReposResponse(repos=page, next_cursor=cursor)


def _entries(host: Host) -> Iterator[RepositoryEntry]:
    known = host.store().registrations()
    for repo_id, root, url, ref in known:
        root_shown = None if url else root
        yield RepositoryEntry(repo_id=repo_id, root=root_shown, url=url, ref=ref, registered=True)
    here = current(host)
    if here and here.has_spec():
        root = str(here.checkout.root)
        if all(here.repo_id != each.repo_id and root != each.root for each in known):
            yield RepositoryEntry(repo_id=here.repo_id, root=root, registered=False)


def _indexed(info: SnapshotInfo | None) -> Indexed:
    if info is None:
        return Indexed()
    counts = {"files": info.files, "facts": info.facts}
    return Indexed(commit=info.snapshot.commit, indexed_at=info.indexed_at, **counts)
