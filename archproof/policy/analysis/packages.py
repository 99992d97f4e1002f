"""How the globs of two `deny package` rules relate."""

import re
from functools import lru_cache

from bracex import expand

from archproof.model.facts import Fact
from archproof.policy.rules.packages import is_denied
from archproof.spec.globs import MAX_EXPANSIONS, literal_prefix


def alternatives(glob: str) -> list[str]:
    """The glob without its braces, so that one rule on `{a,b}` equals two rules."""
    return expand(glob, keep_escapes=True, limit=MAX_EXPANSIONS)


@lru_cache(maxsize=65536)
def includes(wide: str, narrow: str) -> bool | None:
    """Whether `wide` denies all that `narrow` does. None if that cannot be told.

    Only the imported code knows whether `a.b` is a package or a module of `a`, and whether a name
    is in the standard library, which a glob with no literal prefix leaves out.
    """
    start, stem = literal_prefix(narrow), literal_prefix(wide)
    if wide == narrow or (wide == "*" and not start):
        return True
    if stem and wide == f"{stem}*" and start.startswith(stem):
        return True
    name = re.sub(r"[*?]+", "x", narrow)
    if literal_prefix(name) != name:
        return None if start.startswith(stem) or stem.startswith(start) else False
    if not is_denied(wide, Fact("imports", 1, "", package=name)):
        first = re.split(r"/|\.|::", name)[0]
        return (
            None if is_denied(wide, Fact("imports", 1, "", package=first, module=name)) else False
        )
    return True if stem and start == narrow else None
