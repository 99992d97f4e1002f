"""index_repo, list_repos and remove_repo."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from archproof.engine.context import RequestContext
from archproof.engine.identity import LONGEST_ID, default_id, entry_by_earlier_id, require_valid_id
from archproof.engine.indexing import allowed_remote
from archproof.engine.jobs import LONGEST_WAIT_SECONDS, require_no_failure, submit, wait_for
from archproof.engine.links.stored_map import relink
from archproof.engine.repositories import require_registered, unregistered_checkout
from archproof.engine.running import refuse, run_follow_ups, run_job
from archproof.model.errors import ArchproofError
from archproof.model.remotes import remote_path
from archproof.operations.registry import operation
from archproof.operations.wire.base import Output, Request, Response, absent
from archproof.operations.wire.paging import PagedRequest, PagedResponse
from archproof.operations.wire.targets import Name, RepoRequest, RepositoryRef
from archproof.store.records import JobRequest, Registration, Schedule, StoredSummary


class IndexRequest(RepoRequest):
    url: Name | None = Field(None, description="A git URL to clone, in place of `repo.root`.")
    spec_repo: Name | None = Field(
        None,
        description="The registered repository whose spec judges this one. By default its own"
        " spec, else the registered one that declares its URL. Its own id undoes this.",
    )
    wait: bool = Field(
        True,
        description="Wait up to ten minutes for the job. Without workers it always ends first.",
    )


class Indexed(Output):
    commit: str | None = absent("Absent for a folder that has no commit.")
    files: int | None = absent("The code files in the stored snapshot.")
    facts: int | None = absent()
    indexed_at: str | None = absent()


class IndexResponse(Indexed, Response):
    repo_id: str
    job_id: str = Field(description="For `get_job`.")
    status: Literal["indexed", "registered", "queued", "running"] = Field(
        description="`registered` where there is no commit to store."
    )


@operation("write")
def index_repo(request: IndexRequest, context: RequestContext) -> IndexResponse:
    """Register a repository by its folder or git URL, and store the facts of one commit. After
    that, any operation finds it by `repo_id`, and it takes part in answers across repositories.
    Call it again to fetch new commits. A branch that is named is followed from then on; a commit
    id is indexed once. The current checkout needs no indexing to be checked."""
    job = submit(context, _job_request(request, context))
    if context.services.queue is None:
        run_job(context, job.job_id)
    waits = request.wait or context.services.queue is None
    job = wait_for(context.services, job, LONGEST_WAIT_SECONDS if waits else 0)
    require_no_failure(job)
    done = "indexed" if job.commit else "registered"
    outcome = {
        "status": done if job.state == "succeeded" else job.state,
        "indexed_at": job.finished_at if job.commit else None,
    }
    return IndexResponse.model_validate(job._asdict() | outcome)


def _job_request(request: IndexRequest, context: RequestContext) -> JobRequest:
    repo, url = request.repo or RepositoryRef(), request.url
    repo_id, root = repo.repo_id or request.repo_id, None
    if url and repo.root:
        raise ArchproofError("invalid_request", "give either `url` or `repo.root`")
    if url:
        repo_id = _name_for_url(context, url, repo_id)
    elif repo.root or not repo_id or context.services.store().registration(repo_id) is None:
        repository = request.repository(context)
        root = str(repository.checkout.root)
        repo_id = repo_id or default_id(context, repository.repo_id, None, root)
    context.caller.require_visible(repo_id)
    require_valid_id(repo_id)
    if request.spec_repo not in (None, repo_id):
        require_registered(context, request.spec_repo or "")
    ref = repo.ref.revision if repo.ref else None
    return JobRequest("index", repo_id, url, root, ref, request.spec_repo)


def _name_for_url(context: RequestContext, url: str, repo_id: str | None) -> str:
    origin = remote_path(url)
    if stored := entry_by_earlier_id(context.services, origin):
        origin = stored.repo_id
    if (caller := context.caller).repo_ids is not None:
        # A caller must not read another repository by cloning it under a name that it may see.
        entries = context.services.store().registrations()
        same = {entry.repo_id for entry in entries if entry.url == url} or {origin}
        if not caller.may_see(repo_id or origin) or not any(map(caller.may_see, same)):
            raise ArchproofError("forbidden", "this token may not index that repository")
    try:
        allowed_remote(context.caller, url)
    except ArchproofError as error:
        # The job gets nothing of the URL, which may hold a secret.
        raise refuse(context, JobRequest("index", (repo_id or "")[:LONGEST_ID]), error) from None
    return repo_id or default_id(context, remote_path(url), url, None)


class RepositoryEntry(Indexed):
    repo_id: str
    root: str | None = absent("Absent for one that was added by URL.")
    url: str | None = absent()
    origin: str | None = absent("Its path on its git host, such as `acme/shop`.")
    ref: str | None = absent("The ref that is indexed, if it is not the default branch.")
    registered: bool = Field(description="False for the current checkout until it is indexed.")
    spec_repo: str | None = absent("The repository whose spec judges this one, if it is another.")
    no_spec: bool = Field(False, description="It is mapped and linked, and no spec judges it.")
    stale: bool = Field(False, description="The last attempt to index it failed.")
    last_error: str | None = absent("Why.")
    failed_at: str | None = absent()


class ListReposRequest(PagedRequest):
    pass


class ListReposResponse(PagedResponse):
    repos: list[RepositoryEntry]


@operation()
def list_repos(request: ListReposRequest, context: RequestContext) -> ListReposResponse:
    """List the repositories that can be named by `repo_id`: the indexed ones, each with its stored
    commit, and the checkout in which archproof runs."""
    visible = (entry for entry in _entries(context) if context.caller.may_see(entry.repo_id))
    page, cursor = request.page(visible, lambda entry: entry.repo_id)
    return ListReposResponse(repos=page, next_cursor=cursor)


def _entries(context: RequestContext) -> Iterator[RepositoryEntry]:
    known = context.services.store().registrations()
    for entry in known:
        shown = {"root": None if entry.url else entry.root, "stale": bool(entry.error)}
        shown["origin"] = entry.origin_path
        yield RepositoryEntry(**entry._asdict() | shown, last_error=entry.error, registered=True)
    if here := unregistered_checkout(context, known):
        yield RepositoryEntry(repo_id=here.repo_id, root=str(here.checkout.root), registered=False)


class RemoveRequest(Request):
    repo_id: Name


class RemoveResponse(Response):
    repo_id: str


@operation("admin")
def remove_repo(request: RemoveRequest, context: RequestContext) -> RemoveResponse:
    """Take a repository out of the registry, with its snapshots and its schedules. Its waivers,
    baselines, scans and audit trail stay, and apply again if it is indexed under the same id."""
    store, repo_id = context.services.store(), require_registered(context, request.repo_id).repo_id
    if store.judged_by(repo_id):
        raise ArchproofError("conflict", f"other repositories take their spec from '{repo_id}'")
    for schedule in store.find(Schedule, repo_id):
        store.change(Schedule, schedule.key, lambda _: None)
    event = context.event(repo_id, "repository.remove", repo_id)
    store.change(Registration, repo_id, lambda _: None, event)
    relink(context)
    store.change(StoredSummary, repo_id, lambda _: None)
    run_follow_ups(context)
    store.prune(repo_id, 0, ())
    return RemoveResponse(repo_id=repo_id)
