"""What the host of a call, or the setting that holds its URL, says about who answers it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from archproof.model.fact_data import EndpointData
from archproof.model.facts import Fact

_ADDRESS_WORDS = "base|url|uri|addr|address|host|hostname|endpoint"
_ADDRESS_SUFFIX = re.compile(rf"(?:{_ADDRESS_WORDS}){{1,4}}$")
_ROLE_SUFFIX = re.compile(rf"(?<=.)(?:{_ADDRESS_WORDS}|service|svc|server|api){{1,6}}$")
_BUNDLER_PREFIX = re.compile(r"^(?:VITE|REACT_APP|VUE_APP|(?:NEXT_|NUXT_|EXPO_)?PUBLIC)_")
# Any system has its `api` or its `BACKEND_URL`, so these words do not say whose is meant.
_GENERIC = re.compile(
    rf"(?:{_ADDRESS_WORDS}|apis?|app|application|backend|client|dev|domain|external|frontend"
    r"|gateway|graphql|grpc|https?|internal|local|origin|path|port|prefix|prod|public|rest"
    r"|root|self|server|services?|site|staging|svc|web|www|v\d)*"
)
_LOCAL = re.compile(r"localhost|host\.docker\.internal|127\.[\d.]+|0\.0\.0\.0")
_NAMELESS = re.compile(rf"{_LOCAL.pattern}|[\d.]+|\[.*|.*[{{$].*")
_INTERNAL = re.compile(r"[^.]+|.*\.(?:local|localhost|internal|svc|consul|lan|corp|default)")
_RESERVED = re.compile(r".*\.(?:test|example)|(?:.*\.)?example\.(?:com|org|net)")
_LONGEST_NAME = 200


class CalledName(NamedTuple):
    """A name by which a call may mean a service."""

    name: str  # as `exact_name` spells it
    written: str  # the host or the setting that it comes from
    is_host: bool

    @property
    def is_generic(self) -> bool:
        return is_generic(self.name)


def exact_name(name: str) -> str:
    """`orders-api`, `Orders.API` and `ORDERS_API` are one name, and `orders-service` is another."""
    return re.sub(r"[^a-z0-9]", "", name[:_LONGEST_NAME].lower())


def loose_name(name: str) -> str:
    """`cart`, `cart-service` and `CartApi` are all `cart`."""
    return _ROLE_SUFFIX.sub("", exact_name(name))


def host_of(call: Fact) -> str | None:
    """The call's host, or None if it names no service, as `localhost` does not."""
    host = re.sub(r":\d+$", "", (call.host or "").lower()).rstrip(".")
    return host if host and not is_nameless(host) else None


def called_names(call: Fact, repo_names: Iterable[str]) -> list[CalledName]:
    """The first label of the call's host, and then the name in its setting."""
    names = []
    if host := host_of(call):
        names.append(CalledName(exact_name(host.partition(".")[0]), host, is_host=True))
    if is_outside(call, repo_names):
        # The `api` of api.stripe.com is not our `api`, whichever setting holds that URL.
        return [name for name in names if not name.is_generic]
    setting = call.data_of(EndpointData).setting or ""
    # In `Services:Orders:Url` and `clients.orders.base-url`, one section holds the name.
    sections = re.split(r"[.:]|__", _BUNDLER_PREFIX.sub("", setting))
    for text in ("".join(sections), *reversed(sections)):
        names.append(CalledName(_ADDRESS_SUFFIX.sub("", exact_name(text)), setting, is_host=False))
    return [name for name in dict.fromkeys(names) if name.name]


def is_relative(call: Fact) -> bool:
    """Whether the call's whole URL is known and is only a path, as in a browser's `fetch`."""
    has_base = call.host or call.data_of(EndpointData).setting or call.confidence != "definite"
    return call.endpoint_in("http") is not None and not has_base


def is_built_into_page(setting: str) -> bool:
    """Whether a bundler writes the variable's value into the code that browsers get."""
    return _BUNDLER_PREFIX.match(setting) is not None


def is_generic(name: str) -> bool:
    return _GENERIC.fullmatch(exact_name(name)) is not None


def is_local(host: str) -> bool:
    """Whether it is the machine on which the caller runs."""
    return _LOCAL.fullmatch(host) is not None


def is_nameless(host: str) -> bool:
    return _NAMELESS.fullmatch(host) is not None


def is_internal(host: str) -> bool:
    """Whether only a deployment's own network resolves it."""
    return _INTERNAL.fullmatch(host) is not None


def is_private(host: str) -> bool:
    """Whether it is internal, or one of the names that the internet keeps for examples."""
    return is_internal(host) or _RESERVED.fullmatch(host) is not None


def is_outside(call: Fact, repo_names: Iterable[str]) -> bool:
    """Whether it goes to a public host that does not bear the name of the repositories' owner."""
    host = host_of(call)
    if host is None or is_private(host):
        return False
    owners = {loose_name(name.partition("/")[0]) for name in repo_names}
    return owners.isdisjoint(map(loose_name, host.split(".")[:-1]))
