"""A query turns what code does into the facts that rules are about."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from archproof.model.facts import Confidence

QUERY_FOLDER = ".aglang/extractors"
QUERY_SUFFIXES = (".agq.yml", ".agq.yaml")
PLACEHOLDER = re.compile(r"\$([A-Za-z_]\w*)")
PHASES = ("before", "after")

_VALUE = ("subject", "path", "relation", "value")
# For each kind that a query can emit: its required keys, and its optional ones.
EMITTED: Mapping[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "flow": (("from", "to"), ()),
    "transition": (("data", "field", "to"), ("from",)),
    "operation": (("operation", "component"), ("data",)),
    "auth": (("from", "to", "authenticated"), ()),
    "encryption": (("from", "to", "encrypted"), ()),
    "dependency": (("from", "to"), ("interface",)),
    "value": (_VALUE, ()),
    "operation_event": (("operation", "phase", *_VALUE), ()),
    "event": (("event",), ("scope",)),
}


class Query(NamedTuple):
    id: str
    owner: str
    version: int
    confidence: Confidence
    match: Mapping[str, tuple[str, ...]]  # each key with the values that it may have
    kind: str  # of what it emits
    emit: Mapping[str, str]  # its other keys, which may hold `$key`
    file: str
