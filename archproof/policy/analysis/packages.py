"""How the globs of two `deny package` rules relate."""

import re
from functools import lru_cache

from archproof.formats.globs import literal_prefix
from archproof.model.refs import PackageRef
from archproof.policy.rules.packages import is_denied, spares_standard


@lru_cache(maxsize=65536)
def includes(wide: str, narrow: str) -> bool | None:
    """Whether `wide` denies all that `narrow` does. None if that cannot be told.

    Only the imported code knows whether `a.b` is a package or a module of `a`, and whether a name
    is in the standard library, which a glob that starts with a wildcard leaves out.
    """
    start, stem = literal_prefix(narrow), literal_prefix(wide)
    if wide == narrow or (wide == "*" and spares_standard(narrow)):
        return True
    if stem and wide == f"{stem}*" and start.startswith(stem):
        return True
    name = re.sub(r"[*?]+", "x", narrow)
    if literal_prefix(name) != name:
        return None if start.startswith(stem) or stem.startswith(start) else False
    if not is_denied(wide, PackageRef(name)):
        first = re.split(r"/|\.|::", name)[0]
        return None if is_denied(wide, PackageRef(first, name)) else False
    return True if stem and start == narrow else None
