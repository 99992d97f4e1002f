"""Whether one glob lies wholly inside another, whatever files a repository has.

Where that cannot be told from the globs' segments, the answer is no. Two components then both own
the files that they share, and so no rule loses sight of a file.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from archproof.formats.globs import alternatives, is_negated, literal_prefix, matcher

_ANY_TEXT = "\0"  # no glob spells it, so only a wildcard matches it
_ONLY_STARS = re.compile(r"[^?\[\\(]*")


@lru_cache(maxsize=4096)
def is_narrower(inner: str, outer: str, suffix: str) -> bool:
    """Whether `inner` lies inside `outer` and not the other way round.

    If they cross, they are compared again for files with this suffix alone. `src/db/**` thus takes
    its TypeScript files from `src/**/*.ts`.
    """
    for ending in ("", suffix):
        inside, around = lies_inside(inner, outer, ending), lies_inside(outer, inner, ending)
        if inside or around:
            return inside and not around
    return False


def lies_inside(inner: str, outer: str, suffix: str = "") -> bool:
    """Whether `outer` matches every path that ends in `suffix` and that `inner` matches."""
    if inner == outer:
        return True
    inner_globs, outer_globs = alternatives(inner), alternatives(outer)
    if any(map(is_negated, inner_globs)):
        inner_globs = ["**"]
    left_out = [literal_prefix(glob[1:]) for glob in outer_globs if is_negated(glob)]
    wanted = [_segments(glob) for glob in outer_globs if not is_negated(glob)] or [["**", "*"]]
    for glob in inner_globs:
        prefix, segments = literal_prefix(glob), _segments(glob)
        if any(prefix.startswith(other) or other.startswith(prefix) for other in left_out):
            return False
        if segments[-1].endswith("*"):
            segments[-1] += suffix
        elif "." in segments[-1] and _has_only_stars(glob) and not glob.endswith(suffix):
            continue
        if not any(_covers(other, segments) for other in wanted):
            return False
    return True


def _segments(glob: str) -> list[str]:
    segments = glob.split("/")
    return [*segments, "*"] if segments[-1] == "**" else segments


def _covers(outer: Sequence[str], inner: Sequence[str]) -> bool:
    @cache
    def covers_from(at_outer: int, at_inner: int) -> bool:
        if at_outer == len(outer) or at_inner == len(inner):
            return at_outer == len(outer) and at_inner == len(inner)
        if outer[at_outer] == "**":
            return covers_from(at_outer + 1, at_inner) or covers_from(at_outer, at_inner + 1)
        fits = _covers_segment(outer[at_outer], inner[at_inner])
        return fits and covers_from(at_outer + 1, at_inner + 1)

    return covers_from(0, 0)


def _covers_segment(outer: str, inner: str) -> bool:
    if inner == "**":
        return False
    if outer in (inner, "*"):
        return True
    # The folder in front keeps the rule on dots at the top of a repository out of this.
    if literal_prefix(unescaped := re.sub(r"\\.", "_", inner)) == unescaped:
        return matcher(f"_/{outer}")("_/" + re.sub(r"\\(.)", r"\1", inner))
    are_simple = _has_only_stars(inner) and _has_only_stars(outer)
    return are_simple and matcher(f"_/{outer}")("_/" + inner.replace("*", _ANY_TEXT))


def _has_only_stars(glob: str) -> bool:
    return _ONLY_STARS.fullmatch(glob) is not None
