"""Our own bare clones of repositories that were added by URL."""

import fcntl
import hashlib
import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from archproof.ingest.git import Git
from archproof.model.errors import ArchproofError

_PROTOCOLS = ("https", "http", "ssh", "file")
_HOST = r"[A-Za-z0-9][A-Za-z0-9.-]*"
_SCP_STYLE = re.compile(rf"\w[\w.-]*@(?P<host>{_HOST}):(?!-)\S+")
_AUTHORITY = re.compile(rf"(?:\w[\w.-]*@)?(?P<host>{_HOST}|\[[0-9a-fA-F:]+\])(?::\d+)?")
_REFSPECS = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*", "+HEAD:refs/archproof/HEAD")


class Remote(NamedTuple):
    url: str
    protocol: str
    host: str | None = None
    folder: str | None = None  # of a file:// URL


def is_url(text: str) -> bool:
    return "://" in text or _SCP_STYLE.fullmatch(text) is not None


def parse_remote(url: str) -> Remote:
    """Refuses whatever git might read differently from us. No message repeats the URL."""
    if found := _SCP_STYLE.fullmatch(url):
        return Remote(url, "ssh", found["host"].lower())
    protocol, _, rest = url.partition("://")
    authority = rest.partition("/")[0]
    if protocol not in _PROTOCOLS or re.search(r"[\x00-\x1f\x7f\\?#]", url):
        message = "a git URL is https://, http://, ssh://, file:// or user@host:path, with no query"
        raise ArchproofError("invalid_request", message)
    if protocol == "file" and not authority:
        return Remote(url, protocol, folder=unquote(urlsplit(url).path))
    if "@" in authority and (protocol != "ssh" or ":" in authority.rpartition("@")[0]):
        message = "the URL holds credentials, which would be stored; use a git credential helper"
        raise ArchproofError("invalid_request", message)
    if protocol == "file" or not (found := _AUTHORITY.fullmatch(authority)):
        raise ArchproofError("invalid_request", "the URL has no valid host")
    return Remote(url, protocol, found["host"].lower().strip("[]"))


def update_clone(remote: Remote, clones: Path) -> Path:
    """Makes or refreshes the clone. Its HEAD is the commit of the remote's default branch."""
    folder = clones.resolve() / f"{hashlib.sha256(remote.url.encode()).hexdigest()[:24]}.git"
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with open(folder.with_suffix(".lock"), "wb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            is_new = not (folder / "HEAD").exists()
            folder.mkdir(exist_ok=True)
            try:
                _fetch(Git(folder, protocol=remote.protocol), remote)
            except ArchproofError:
                if is_new:
                    shutil.rmtree(folder)
                raise
    except OSError as error:
        message = f"cannot keep a clone in {clones}: {os.strerror(error.errno or 0)}"
        raise ArchproofError("store_failed", message) from error
    return folder


def _fetch(git: Git, remote: Remote) -> None:
    git.run("init", "--quiet", "--bare", "--template=")
    # A redirect could lead to a host that was not allowed.
    options = ("-c", "http.followRedirects=false", "fetch", "--quiet", "--prune", "--no-auto-gc")
    try:
        git.run(*options, "--no-recurse-submodules", "--", remote.url, *_REFSPECS)
    except ArchproofError as error:
        cause = error.message.partition(": ")[2]
        raise ArchproofError("clone_failed", f"cannot fetch {remote.url}: {cause}") from None
    git.run("symbolic-ref", "HEAD", "refs/archproof/HEAD")
