"""What the host of a call says about who answers it."""

import re
from collections.abc import Iterable

from archproof.links.values import Profile, Site
from archproof.model.facts import Fact

_NOISE = re.compile(
    r"(?<=.)(?:base|url|uri|addr|address|host|endpoint|service|svc|server|api){1,6}$"
)
_NAMELESS = re.compile(r"localhost|host\.docker\.internal|[\d.]+|\[.*|.*[{$].*")
_PRIVATE = re.compile(
    r"[^.]+|.*\.(?:local|localhost|internal|svc|consul|lan|corp|default|test|example)"
    r"|(?:.*\.)?example\.(?:com|org|net)"
)


def plain(name: str) -> str:
    """`cart-service`, `CartService` and `CART_SERVICE_ADDR` are all `cart`."""
    return _NOISE.sub("", re.sub(r"[^a-z0-9]", "", name[:200].lower()))


def host_of(call: Fact) -> str | None:
    """None if it says nothing, as `localhost` does."""
    host = re.sub(r":\d+$", "", (call.host or "").lower())
    return host if host and not _NAMELESS.fullmatch(host) else None


def service_called(call: Fact) -> str | None:
    """The first label of its host, else the name of the setting that holds its base URL."""
    setting = re.sub(r"^(?:VITE|REACT_APP|NEXT_PUBLIC)_", "", call.detail("env") or "")
    name = (host_of(call) or "").partition(".")[0] or setting
    return plain(name) or None


def is_outside(call: Fact, repo_names: Iterable[str]) -> bool:
    """Whether it goes to a public host that does not bear the name of the repositories' owner."""
    host = host_of(call)
    if host is None or _PRIVATE.fullmatch(host):
        return False
    owners = {plain(name.partition("/")[0]) for name in repo_names}
    return owners.isdisjoint(map(plain, host.split(".")[:-1]))


def names_of(site: Site, profile: Profile) -> set[str]:
    """Those of its repository, its component, and the projects that hold its file."""
    file = site.placed.file
    names = {each.name for each in profile.services if file.startswith(each.folder)}
    component = (site.placed.subject or "").rpartition(".")[2]
    return (names | {plain(component)}) - {""}
