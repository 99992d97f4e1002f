"""Git URLs, in their several spellings, and the repository that each one means."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple
from urllib.parse import quote, unquote

_URL = re.compile(
    r"(?:(?P<scheme>[\w+.-]+)://)?(?:[^/]*@)?(?P<host>\[[^/\]]*\]|[^/:]*)(?P<colon>:?)(?P<path>.*)",
    re.S,
)
# The hosts that serve SSH under another name than HTTPS.
_SSH_HOST = re.compile(r"^(?:ssh|altssh|www)\.")
_AZURE = "dev.azure.com"
# A server that is installed below the top of its host has such a folder only in HTTP URLs.
_INSTALLED_BELOW = ("gitlab", "gitea", "forgejo", "bitbucket", "stash")
_OWNER_AND_NAME_ONLY = ("github.com", "bitbucket.org")
_PUBLIC_HOSTS = (*_OWNER_AND_NAME_ONLY, "gitlab.com", _AZURE)
_WEB_PAGE = re.compile(r"[^/]+/.+?/(?:-|tree|blob|src/branch)/.|(?:projects|users)/[^/]+/repos/.")


class RemoteLocation(NamedTuple):
    """Where a repository lives. All its URLs give the same location, apart from case."""

    host: str  # empty for a folder of this machine, or a bare path
    path: str


def location_of(url: str) -> RemoteLocation:
    parts = _URL.fullmatch(url.strip())
    assert parts  # every part of the pattern is optional
    scheme, host, path = parts["scheme"], parts["host"], parts["path"]
    if not scheme and not parts["colon"] and "." not in host.strip("."):
        host, path = "", host + path  # as in `acme/shop`
    segments = [segment for segment in path.split("/") if segment not in ("", ".", "..")]
    # Without a scheme, git takes a number after the colon for the owner. People mean a port.
    if parts["colon"] and path.partition("/")[0].isdigit() and (scheme or len(segments) > 2):
        del segments[0]
    name = unquote("/".join(segments)) if scheme or host else "/".join(segments)
    segments = name.removesuffix("/.git").removesuffix(".git").split("/")
    host = _SSH_HOST.sub("", host.lower())
    if host == _AZURE or host.endswith(".visualstudio.com"):
        return RemoteLocation(_AZURE, "/".join(_on_azure(host, segments)))
    if scheme in ("http", "https") and host not in _PUBLIC_HOSTS:
        if len(segments) > 2 and segments[0] in _INSTALLED_BELOW:
            del segments[0]
        if len(segments) == 3 and segments[0] == "scm":  # Bitbucket Server has this one too
            del segments[0]
    return RemoteLocation(host, "/".join(segment for segment in segments if segment != "_git"))


def _on_azure(host: str, segments: list[str]) -> list[str]:
    """The organisation, the project and the repository that an Azure DevOps URL names."""
    if segments[0] == "v3" and "_git" not in segments:
        return segments[1:]
    if host != _AZURE:
        below = segments[1:] if segments[0].lower() == "defaultcollection" else segments
        segments = [host.partition(".")[0], *below]
    segments = [segment for segment in segments if segment not in ("_git", "_optimized", "_full")]
    # A project that is named like its repository may be left out.
    return [*segments, segments[1]] if len(segments) == 2 else segments


def remote_path(url: str) -> str:
    """A repository's default id: its whole path on its host, such as `acme/shop/backend/api`."""
    host, path = location_of(url)
    if not host and url.strip().startswith(("file:", "/", ".", "~")):
        return short_path(path)  # an id holds no path of a machine
    return path or host


def short_path(path: str) -> str:
    return "/".join(path.split("/")[-2:])


def short_ids(path: str) -> list[str]:
    """The two-segment ids under which a store may hold the repository at a longer path."""
    if path.count("/") < 2:
        return []
    forms = (short_path(path), f"_git/{path.rpartition('/')[2]}")
    return list(dict.fromkeys([*forms, *map(quote, forms)]))


def aliases_of(path: str, name: str | None = None) -> tuple[str, ...]:
    """What the repository at `path`, declared as `name`, may be called. The surest comes first."""
    # A checkout with no origin is called by its folder, which is the URL's last segment.
    aliases = (path, *short_ids(path), *filter(None, [name]), path.rpartition("/")[2])
    return tuple(alias.casefold() for alias in aliases)


def answers_to(names: Iterable[str], aliases: Sequence[str]) -> bool:
    """Whether the repository with this id and origin is the one that has these `aliases_of`."""
    names, path = {name.casefold() for name in names}, aliases[0]
    if whole_paths := [name for name in names if name.count("/") > 1]:
        # A mirror or a proxy may put folders before a path, and a spec may leave groups out.
        if "/" in path and any(
            f"/{name}".endswith(f"/{path}") or path.endswith(f"/{name}") for name in whole_paths
        ):
            return True
        names.difference_update(short_ids(path), *map(short_ids, whole_paths))
    return not names.isdisjoint(aliases)


def url_problem(url: str) -> str | None:
    """Why no repository can have this URL. No message repeats it, since it may hold a secret."""
    host, path = location_of(url)
    if not path and ("/" in url or ":" in url or not host):
        return "this URL names no repository"
    if re.search(r"[*{}<>$\\\x00-\x1f]", path + host) or " " in host:
        return "this URL has a wildcard, a placeholder or a character that no repository has"
    if re.search(r"[?#@]", path):
        return "this URL has a query, a fragment or a revision after the repository's path"
    is_too_long = (host in _OWNER_AND_NAME_ONLY and path.count("/") > 1) or (
        host == _AZURE and path.count("/") > 2
    )
    if is_too_long or (host and (_WEB_PAGE.match(path) or ".git/" in path)):
        return "this is the URL of a page or a folder, and not of the repository"
    if host in _PUBLIC_HOSTS and "/" not in path:
        return "this URL names an owner, and no repository"
    return None


def pattern_problem(url: str) -> str | None:
    """The same, for a URL in which `*` stands for the rest of the paths below one owner."""
    host, path = location_of(url)
    owner, _, below = path.partition("/")
    if "*" in host + owner or not below:
        return "a pattern must spell out its host and its owner, as in github.com/acme/*"
    return url_problem(url.replace("*", "x"))


def owner_pattern(path: str) -> str:
    """The widest pattern that fits a path, or that holds another pattern."""
    return f"{path.partition('/')[0].casefold()}/*"


def fits_pattern(path: str, pattern: str) -> bool:
    """Is false for a declared path that is no pattern. A `*` also matches across subgroups."""
    return "*" in pattern and fnmatchcase(path.casefold(), pattern.casefold().replace("[", "[[]"))
