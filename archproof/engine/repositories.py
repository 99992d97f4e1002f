"""Finds the repository that a request means."""

import os
import posixpath
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from archproof.engine.host import Host
from archproof.engine.identity import entry_by_short_id, has_origin
from archproof.engine.roots import has_spec, project_root
from archproof.engine.workspace import Workspace
from archproof.model.errors import ArchproofError, unknown_name
from archproof.model.remotes import remote_path, short_ids
from archproof.source.checkout import Checkout
from archproof.source.git import path_text

if TYPE_CHECKING:
    from archproof.store.records import Registration


class Repository(NamedTuple):
    repo_id: str
    workspace: Workspace
    origin: str | None  # its path on its host, such as `acme/shop`
    default_ref: str | None = None  # what is read in place of the working tree
    # Both are set if the registry knows it. Its spec and waivers may then lie elsewhere.
    entry: "Registration | None" = None
    host: Host | None = None
    offline: str | None = None  # why the platform's store could not be asked about it

    @property
    def spec_repo(self) -> str | None:
        return self.entry.spec_repo if self.entry else None

    @property
    def hides_its_spec(self) -> bool:
        """Whether its spec lies in a repository that the caller may not see."""
        return bool(self.host and self.spec_repo and not self.host.may_see(self.spec_repo))

    @property
    def has_workers(self) -> bool:
        """Workers see the registered folder or clone, and no other checkout of the repository."""
        if self.host is None or self.entry is None:
            return False
        return self.host.indexes_on_demand and self.entry.root == str(self.checkout.root)

    def central(self) -> "Repository | None":
        """The repository whose spec judges this one, if that is another."""
        if self.host is None or self.spec_repo is None:
            return None
        repository = registered(self.host, self.spec_repo)
        if repository is None or repository.spec_repo:
            cause = "has no spec of its own" if repository else "is not registered"
            message = f"'{self.repo_id}' takes its spec from '{self.spec_repo}', which {cause}"
            raise ArchproofError("spec_not_found", message)
        if (
            self.hides_its_spec and repository.entry and repository.entry.error
        ):  # it may quote the spec
            return repository._replace(
                entry=repository.entry._replace(error="its owners can see why")
            )
        return repository

    @property
    def checkout(self) -> Checkout:
        return self.workspace.checkout

    @property
    def names(self) -> frozenset[str]:
        return frozenset(filter(None, [self.repo_id, self.origin]))

    def has_spec(self) -> bool:
        return has_spec(self.checkout.root)

    def relative(self, path: str) -> str:
        """A request's path as the repository spells it."""
        root = self.checkout.root
        clean = posixpath.normpath(path.replace("\\", "/"))
        if posixpath.isabs(clean) and "\0" not in clean:
            # Only the folder is resolved: the file itself may be a symlink, or not exist yet.
            folder, name = posixpath.split(clean)
            clean = os.path.relpath(Path(os.path.realpath(folder), name), root)
        if clean.partition("/")[0] in ("", ".", "..") or "\0" in clean or clean[1:3] == ":/":
            raise ArchproofError("invalid_request", f"'{path}' is no path inside the repository")
        return clean


def existing_folder(host: Host, path: str) -> Path:
    try:
        folder = Path(os.path.realpath((host.cwd or Path()) / path))
        # Before the disk is asked, so that a refusal says nothing about what lies outside.
        require_within_roots(host, folder, path)
        os.scandir(folder).close()
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not a valid path"
        raise ArchproofError("unreadable_path", f"cannot read '{path}': {cause}") from error
    return folder


def require_within_roots(host: Host, folder: Path, written: str) -> None:
    if not _within_roots(host, folder):
        message = f"'{written}' is outside the folders that this server may read"
        raise ArchproofError("forbidden", message)


def at_root(host: Host, root: Path, repo_id: str | None = None) -> Repository:
    return _with_entry(host, _checkout_at(host, root, repo_id))


def _with_entry(host: Host, found: Repository) -> Repository:
    """A checkout of a registered repository shares its central spec and its held waivers."""
    found = found._replace(entry=None, host=None)
    if found.offline or (found.has_spec() and not host.on_platform):
        return found  # the everyday check, which opens no store
    try:
        entry = host.store().registration(found.repo_id)
        if entry is None and found.repo_id == found.origin:
            entry = entry_by_short_id(host, found.origin)
    except ArchproofError as error:
        if not _falls_back(host, error):
            raise
        return found._replace(offline=error.message)
    if entry and (entry.root == str(found.checkout.root) or has_origin(host, entry, found.origin)):
        return found._replace(repo_id=entry.repo_id, entry=entry, host=host)
    return found


def _falls_back(host: Host, error: ArchproofError) -> bool:
    """A command does without the platform's store, and says so. A server does not."""
    return error.code == "unavailable" and host.roots is None


def _checkout_at(host: Host, root: Path, repo_id: str | None = None) -> Repository:
    workspace = host.workspaces.at(root)
    url = workspace.checkout.origin()
    origin = remote_path(url) if url else None
    own_name = origin or path_text(os.fsencode(root.name)) or "root"
    return Repository(repo_id or own_name, workspace, origin)


def current(host: Host) -> Repository | None:
    """The checkout in which the process runs, under its own name."""
    if host.cwd is None:
        return None
    root = project_root(host.cwd)
    return at_root(host, root) if _within_roots(host, root) else None


def locate(host: Host, repo_id: str | None = None, root: str | None = None) -> Repository:
    """By `root`, else in the registry, else the current checkout unless its origin is another."""
    if repo_id is not None:
        require_visible(host, repo_id)
    if root is not None:
        repository = at_root(host, existing_folder(host, root))
    elif repo_id is not None and (known := _registered_or_here(host, repo_id)):
        return known
    else:
        here = current(host)
        if here is None and repo_id is None:
            raise ArchproofError("unknown_repository", "name a repository by `repo_id` or `root`")
        if here is None or (repo_id and not _may_be_called(here, repo_id)):
            ids = [each.repo_id for each in [*host.store().registrations(), here] if each]
            raise unknown_name(
                "unknown_repository", "repository", repo_id or "", filter(host.may_see, ids)
            )
        repository = here
    name = (
        repository.repo_id if host.repo_ids is None else _name_for_limited_caller(host, repository)
    )
    name = repo_id or name
    return (
        repository
        if name == repository.repo_id
        else _with_entry(host, repository._replace(repo_id=name))
    )


def _registered_or_here(host: Host, repo_id: str) -> Repository | None:
    try:
        return registered(host, repo_id)
    except ArchproofError as error:
        here = current(host.embedded()) if _falls_back(host, error) else None
        if here is None or not _may_be_called(here, repo_id):
            raise
        return here._replace(repo_id=repo_id, entry=None, host=None, offline=error.message)


def _may_be_called(here: Repository, repo_id: str) -> bool:
    is_repository = here.checkout.git is not None or here.has_spec()
    path = (here.origin or repo_id).casefold()
    return is_repository and repo_id.casefold() in (path, *short_ids(path))


def _name_for_limited_caller(host: Host, found: Repository) -> str:
    """A folder is judged by the names that it really has, whatever the request calls it."""
    known = host.store().registrations()
    names = [entry.repo_id for entry in known if entry.root == str(found.checkout.root)]
    # A sub-folder goes by its bare name, which a folder in another repository may share.
    is_whole = found.checkout.top in (None, found.checkout.root)
    if not names and is_whole and all(entry.repo_id != found.repo_id for entry in known):
        names = [found.repo_id]
        if host.cwd and found.checkout.root == project_root(host.cwd):
            # A token may name the server's own checkout by the end of its path.
            names += sorted(set(short_ids(found.repo_id)).difference(e.repo_id for e in known))
    name = next(filter(host.may_see, names), None)
    if name is None:
        raise ArchproofError("forbidden", "this token may not read that repository")
    return name


def registered(host: Host, repo_id: str) -> Repository | None:
    entry = host.store().registration(repo_id)
    return opened(host, entry) if entry else None


def opened(host: Host, entry: "Registration") -> Repository:
    """It is read at its current snapshot. Without the platform, a folder is read as it is."""
    root = Path(entry.root)
    if not root.is_dir():
        message = f"the folder of '{entry.repo_id}' is gone; index the repository again"
        raise ArchproofError("unreadable_path", message)
    if entry.url is None:
        require_within_roots(host, root, entry.repo_id)
        repository = _checkout_at(host, root, entry.repo_id)
        ref = entry.commit if host.on_platform else None
    else:
        workspace = host.workspaces.at(root, bare=True)
        repository = Repository(entry.repo_id, workspace, remote_path(entry.url))
        ref = entry.commit or entry.ref or "HEAD"
    return repository._replace(default_ref=ref, entry=entry, host=host)


def _within_roots(host: Host, folder: Path) -> bool:
    return host.roots is None or any(folder.is_relative_to(root) for root in host.roots)


def require_visible(host: Host, repo_id: str) -> None:
    if not host.may_see(repo_id):
        raise ArchproofError("forbidden", f"this token may not read the repository '{repo_id}'")


def require_registered(host: Host, repo_id: str) -> "Registration":
    require_visible(host, repo_id)
    if entry := host.store().registration(repo_id):
        return entry
    known = (
        registration.repo_id
        for registration in host.store().registrations()
        if host.may_see(registration.repo_id)
    )
    raise unknown_name("unknown_repository", "registered repository", repo_id, known)
