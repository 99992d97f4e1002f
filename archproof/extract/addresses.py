"""The addresses that a file's text names, whatever its language and whichever client uses them.

They show a probable use of a service where no call can be followed.
"""

import re
from collections.abc import Iterable, Iterator

from archproof.languages.analysis import Reader
from archproof.languages.syntax import normalised
from archproof.model.facts import Fact
from archproof.model.refs import ServiceRef, SettingRef

# Each pattern starts with fixed text, since the search for that is quick.
_URL = re.compile(rb"://([A-Za-z][\w-]*)(?:\.[a-z0-9.-]*\b(?:svc|local))?[:/\"'`]")
_WEB_SCHEME = re.compile(rb"(?:https?|wss?|grpcs?|lb)$")
# These name a service by its id in a registry.
_SERVICE_ID = re.compile(
    rb"(?:@(?:Feign|Ribbon|LoadBalancer|Grpc)Client\(\s*(?:(?:name|value|serviceId)\s*=\s*)?"
    rb"|\.(?:choose|getInstances|getNextServerFromEureka)\(\s*)\"([A-Za-z][\w-]*)\"(?![^()]{0,200}url)"
)
_SETTING_END = re.compile(
    rb"_(?:UR[LI]|HOST(?:NAME)?|ADDR(?:ESS)?|ENDPOINT|SERVICE|SERVER|API|BASE|TARGET)\b"
)
_SETTING_START = re.compile(rb"(?:[\"'`{]|\benv\.)([A-Z][A-Z0-9_]*)$")
_COMMENT = re.compile(rb"\s*(?:#|//|/?\*|<!--|--|>>>)|.*\s(?:#|//)\s")
_LONGEST_LINE = 300
_MOST = 200


def _read(suffix: str, content: bytes) -> list[tuple[int, bool, str]]:
    """Returns the first line that names each, whether it is a host, and the name."""
    source = normalised(content)
    first: dict[tuple[bool, bytes], int] = {}
    for offset, is_host, name in _names_in(source):
        first.setdefault((is_host, name), offset)
        if len(first) == _MOST:
            break
    return sorted(
        (source.count(b"\n", 0, offset) + 1, is_host, name.decode())
        for (is_host, name), offset in first.items()
    )


def _names_in(source: bytes) -> Iterator[tuple[int, bool, bytes]]:
    for match in _URL.finditer(source):
        before = _code_before(source, match.start())
        if match[1].lower() != b"localhost" and _WEB_SCHEME.search(before[-6:]):
            yield match.start(), True, match[1].lower()
    for match in _SERVICE_ID.finditer(source) if b"Client" in source else ():
        if _code_before(source, match.start() + 1):
            yield match.start(), True, match[1].lower()
    for match in _SETTING_END.finditer(source):
        if start := _SETTING_START.search(_code_before(source, match.start())):
            yield match.start(), False, start[1] + match[0]


def _code_before(source: bytes, offset: int) -> bytes:
    """The line up to this offset, or nothing if that lies in a comment."""
    before = source[max(0, offset - _LONGEST_LINE) : offset].rpartition(b"\n")[2]
    return b"" if _COMMENT.match(before) else before


ADDRESSES = Reader("addresses", _read)


def address_facts(rows: Iterable[tuple[int, bool, str]]) -> tuple[Fact, ...]:
    return tuple(
        Fact("names_address", line, f"Names the host {name}", "possible", ServiceRef(name))
        if is_host
        else Fact("names_address", line, f"Names the setting {name}", "possible", SettingRef(name))
        for line, is_host, name in rows
    )
