"""When two spellings mean one setting."""

import re
from collections.abc import Collection

from archproof.deployment.settings.secrets import relaxed
from archproof.links.hosts import is_generic

_VARIABLE = re.compile(r"[A-Z][A-Z0-9_]*")
_LAST_INDEX = re.compile(r"\[\d+\]$")


def identity(key: str, is_dotnet: bool) -> str:
    """Settings with one identity override each other. .NET parts sections with `:` or `__` only."""
    if is_dotnet:
        return re.sub(r"__|[:\[]", ".", key.lower()).replace("]", "")
    return relaxed(key)


def without_index(key: str) -> str:
    return _LAST_INDEX.sub("", key)


def answers(asked: str, written: str) -> bool:
    """For keys of one identity. Code that reads the variable DB_HOST does not get DBHOST."""
    return not _VARIABLE.fullmatch(asked) or _parts(asked) == _parts(written)


def completed(key: str, written_keys: Collection[str], is_dotnet: bool) -> str | None:
    """The one key that ends like this one, for code that leaves out a section or a prefix."""
    ending = relaxed(key)
    if not ending or (is_generic(key) and not is_dotnet):
        return None
    fitting = {}
    for written in written_keys:
        parts = re.split(r"[.:]|__", written)
        parts = parts if len(parts) > 1 else written.split("_")
        if any(relaxed("".join(parts[at:])) == ending for at in range(1, len(parts))):
            fitting[relaxed(written)] = written
    if len(fitting) != 1:
        return None
    [written] = fitting.values()
    if not _VARIABLE.fullmatch(key):
        return written
    # LEGACY_ORDERS_URL is another variable than ORDERS_URL, unless others have its prefix too.
    prefix = written[: -len(key)]
    is_prefixed = sum(other.startswith(prefix) for other in written_keys) > 1 or prefix == "APP_"
    return written if written.endswith(key) and is_prefixed else None


def _parts(key: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", without_index(key).lower())
