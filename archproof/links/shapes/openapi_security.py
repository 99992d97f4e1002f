"""Whether the credentials that opened an operation still do. A scheme's name is not on the wire."""

from collections.abc import Iterator
from typing import NamedTuple

from archproof.formats.json_nodes import Node
from archproof.formats.openapi import Document, Operation
from archproof.links.shapes.walk import Change

_ADDRESSES = ("tokenUrl", "authorizationUrl", "refreshUrl", "openIdConnectUrl")


class _Credential(NamedTuple):
    kind: str  # such as "bearer" or "apiKey in header x-key"
    addresses: frozenset[str]  # at which a caller gets it
    scopes: frozenset[str]

    def meets(self, wanted: "_Credential") -> bool:
        is_same = self.kind == wanted.kind and self.addresses <= wanted.addresses
        return is_same and wanted.scopes <= self.scopes

    def __str__(self) -> str:
        return f"{self.kind} ({', '.join(sorted(self.scopes))})" if self.scopes else self.kind


def lost_credentials(
    old: Document, before: Operation, new: Document, after: Operation
) -> Iterator[Change]:
    options = _options(new, after)
    for held in _options(old, before):
        if not any(all(any(c.meets(w) for c in held) for w in wanted) for wanted in options):
            had, has = _worded([held]), _worded(options)
            text = f"changed from {had} to {has}" if had != has else f"moved the issuer of {had}"
            yield Change("security", text, after.security.place)


def _options(document: Document, operation: Operation) -> list[list[_Credential]]:
    """A caller needs all the credentials of any one option."""
    return [
        [
            _credential(name, document.schemes.get(name), frozenset(option.texts(name)))
            for name in option.names
        ]
        for option in operation.security.items()
    ] or [[]]


def _credential(name: str, scheme: Node | None, scopes: frozenset[str]) -> _Credential:
    if scheme is None:
        return _Credential(name, frozenset(), scopes)
    kind = scheme.text("type") or scheme.text("$ref") or name
    if kind == "http":
        kind = (scheme.text("scheme") or kind).lower()
    elif kind == "apiKey":
        place, key = scheme.text("in"), scheme.text("name") or ""
        kind = f"apiKey in {place} {key.lower() if place == 'header' else key}"
    holders = (scheme, *scheme.at("flows").entries().values())
    addresses = frozenset(text for h in holders for key in _ADDRESSES for text in h.texts(key))
    return _Credential(kind, addresses, scopes)


def _worded(options: list[list[_Credential]]) -> str:
    return " or ".join(" and ".join(map(str, option)) or "none" for option in options)
