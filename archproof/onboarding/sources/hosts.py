"""Lists a GitHub organisation or user, or a GitLab group."""

from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Annotated
from urllib.parse import quote, urlsplit

from pydantic import BaseModel, Field

from archproof.model.errors import ArchproofError
from archproof.onboarding.sources.api_client import ApiClient, RefusedError
from archproof.onboarding.sources.candidates import Candidate, why_skipped
from archproof.source.credentials import token_for
from archproof.store.records import Source

# A URL to clone is made from this and the source's own address, so an answer cannot choose a host.
_Path = Annotated[str, Field(pattern=r"^[\w.+-]+(/[\w.+-]+)+$")]
_GITHUB_HEADERS = {"Accept": "application/vnd.github+json"}
# The oldest come first, so a repository that is made meanwhile shifts no page.
_GITHUB_ORDER = "per_page=100&sort=created&direction=asc"
_GITLAB_QUERY = "per_page=100&order_by=id&sort=asc&include_subgroups=true&with_shared=false"


class _Account(BaseModel):
    login: str


class _GitHubRepository(BaseModel):
    id: int
    full_name: _Path
    fork: bool = False
    archived: bool = False
    disabled: bool = False
    size: int | None = None


class _GitLabProject(BaseModel):
    id: int
    path_with_namespace: _Path
    default_branch: str | None = None
    archived: bool | None = None
    empty_repo: bool | None = None
    repository_access_level: str | None = None
    marked_for_deletion_on: str | None = None
    forked_from_project: object = None

    @property
    def is_empty(self) -> bool:
        has_no_branch = "default_branch" in self.model_fields_set and not self.default_branch
        return has_no_branch if self.empty_repo is None else self.empty_repo


def github_api_url(site: str) -> str:
    host = urlsplit(site).netloc
    is_cloud = host == "github.com" or host.endswith(".ghe.com")
    return f"https://api.{host}" if is_cloud else f"{site}/api/v3"


def on_github(source: Source) -> Iterator[Candidate]:
    site, owner = _site_and_owner(source)
    if "/" in owner:
        message = (
            "this URL names no organisation or user. For one repository, use `archproof index`"
        )
        raise ArchproofError("invalid_request", message)
    with closing(ApiClient(github_api_url(site), token_for(site), _GITHUB_HEADERS)) as api:
        listing = f"{_github_listing(api, quote(owner))}{_GITHUB_ORDER}"
        for repository in api.pages(listing, list[_GitHubRepository]):
            name = repository.full_name
            states = {"archived": repository.archived, "disabled": repository.disabled}
            skipped = why_skipped(source, name, repository.fork, **states)
            # The size is worked out only once an hour, and is 0 until then.
            if not skipped and repository.size == 0 and _has_no_branch(api, name):
                skipped = "empty"
            yield _candidate(site, repository.id, name, skipped)


def _github_listing(api: ApiClient, owner: str) -> str:
    if api.get(f"users/{owner}", dict).get("type") == "Organization":
        return f"orgs/{owner}/repos?type=all&"
    # A user's private repositories are listed only to that user. An app's token has no user.
    with suppress(RefusedError):
        if api.has_token and api.get("user", _Account).login.casefold() == owner.casefold():
            return "user/repos?affiliation=owner&"
    return f"users/{owner}/repos?type=owner&"


def _has_no_branch(api: ApiClient, name: str) -> bool:
    with suppress(RefusedError):  # Its job will then say what is wrong.
        return not api.get(f"repos/{name}/branches?per_page=1", list)
    return False


def on_gitlab(source: Source) -> Iterator[Candidate]:
    site, group = _site_and_owner(source)
    with closing(ApiClient(f"{site}/api/v4", token_for(site), {})) as api:
        listing = f"groups/{quote(group, safe='')}/projects?{_GITLAB_QUERY}"
        projects = list(api.pages(listing, list[_GitLabProject]))
        archived = {project.id for project in projects if project.archived}
        # Without a token, GitLab leaves out most fields, but still filters by them.
        if any(project.archived is None for project in projects):
            archived = {p.id for p in api.pages(f"{listing}&archived=true", list[_GitLabProject])}
        for project in projects:
            skipped = why_skipped(
                source,
                project.path_with_namespace,
                project.forked_from_project is not None,
                archived=project.id in archived,
                deleted=project.marked_for_deletion_on is not None,
                disabled=project.repository_access_level == "disabled",
                empty=project.is_empty,
            )
            yield _candidate(site, project.id, project.path_with_namespace, skipped)


def _site_and_owner(source: Source) -> tuple[str, str]:
    """Also reads the address of a page about the owner, as a browser shows it."""
    scheme, host, path, _, _ = urlsplit(source.location)
    folder = f"/{source.site_path}".rstrip("/")
    segments = path.removeprefix(folder).partition("/-/")[0].strip("/").split("/")
    if segments[0] == {"github": "orgs", "gitlab": "groups"}[source.kind]:
        segments = segments[1:2] if source.kind == "github" else segments[1:]
    if not (path.startswith(f"{folder}/") and segments and all(s.strip(".") for s in segments)):
        raise ArchproofError("invalid_request", "this URL names no organisation, user or group")
    return f"{scheme}://{host}{folder}", "/".join(segments)


def _candidate(site: str, number: int, name: str, skipped: str | None) -> Candidate:
    identity = f"{site.partition('://')[2]}#{number}"
    return Candidate(identity, name, f"{site}/{name}.git", host_number=number, skipped=skipped)
