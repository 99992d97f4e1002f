"""The network addresses in a URL, a connection string or the value of a setting."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

_HOST = re.compile(r"[a-z0-9_](?:[a-z0-9_.-]{0,251}[a-z0-9])?")


class NetworkAddress(NamedTuple):
    host: str  # in lower case
    port: int | None = None
    scheme: str = ""
    path: str = ""  # a URL's, without a final slash
    database: str | None = None


def addresses_in(value: str) -> list[NetworkAddress]:
    """Reads a URL, `host:port` or a bare host, or a list of these."""
    addresses = (_address(part.strip()) for part in value.split(","))
    return [address for address in addresses if address]


def _address(text: str) -> NetworkAddress | None:
    try:
        url = urlsplit(text if "://" in text else f"//{text}")
        port = url.port
    except ValueError:
        return None
    if not url.hostname or not _HOST.fullmatch(url.hostname):
        return None
    return NetworkAddress(url.hostname, port, url.scheme, url.path.rstrip("/"))
