"""Routes such as `/health`. Nearly every service has them, so only a name says which is called."""

import re
from collections.abc import Iterable, Iterator

from archproof.links import hosts
from archproof.links.index import index_key
from archproof.links.values import Address
from archproof.model.fact_data import EndpointData
from archproof.model.graph import PlacedFact
from archproof.model.refs import short_name_of

_OPERATIONAL_ROUTE = re.compile(
    r"(?i)\S+ (?:/(?:api|v\d+|_|-))*/(?:_?health(?:z|-?check)?|ready|readyz|readiness|a?live|livez"
    r"|liveness|ping|status|metrics|version|info|actuator)(?:/(?:health|live|ready|info))*/?"
)


def is_operational(address: Address) -> bool:
    return _OPERATIONAL_ROUTE.fullmatch(address.name) is not None


def host_name(host: str) -> str:
    return hosts.loose_name(host.partition(".")[0])


def component_name(placed: PlacedFact) -> str:
    return hosts.loose_name(short_name_of(placed.subject or ""))


def probe_key(name: str) -> str:
    """The index key of the repositories that call an operational route of this loose name."""
    return index_key("probes", name)


ANY_PROBE = probe_key("*")


def probe_keys(facts: Iterable[PlacedFact]) -> Iterator[str]:
    """A setting may be given any host, so a call that has one could go anywhere."""
    for call in (
        placed.fact for placed in facts if placed.kind == "calls_route" and not placed.test
    ):
        address = Address.of(call)
        # With a query or a doubled slash, it still fits the route, and links by its path.
        if call.endpoint and is_operational(address._replace(name=_plain(address.name))):
            host = hosts.host_of(call)
            is_named = is_operational(address) and not call.data_of(EndpointData).setting
            yield probe_key(host_name(host)) if host and is_named else ANY_PROBE


def _plain(name: str) -> str:
    return re.sub(r"/+", "/", name.partition("?")[0])
