"""Which of a gateway's routes takes a request, and the path that it sends on."""

import re
from collections.abc import Sequence
from typing import Any

from archproof.deployment.gateways.patterns import fixed_start
from archproof.formats.regexes import compiled
from archproof.model.deployment import Forward

_PARAMETER = re.compile(r"\$?\{[^{}]*\}")
# A route's pattern may want digits or letters where a call has a parameter, so both are tried.
_STAND_INS = ("7391046582", "qzxjkvwqzx")
_GROUP = re.compile(r"\$(?:(\d)|<(\w+)>)")
_LONGEST_PATH = 2_000


def winners(forwards: Sequence[Forward], method: str, path: str) -> list[Forward]:
    """The best of the routes that take the request, and each better one that might take it."""
    taking = [
        forward
        for forward in forwards
        if not forward.methods or method in (*forward.methods, "ANY")
        if _may_take(forward, path)
    ]
    sure = (
        forward
        for forward in taking
        if not forward.is_conditional and not (method == "ANY" and forward.methods)
        if sent_path(forward._replace(rewrites=()), path) is not None
    )
    least = max(map(_rank, sure), default=None)
    return [forward for forward in taking if least is None or _rank(forward) >= least]


def sent_path(forward: Forward, path: str) -> str | None:
    """None if the route does not take the path, or if a pattern of it cannot be run."""
    for stand_in in _STAND_INS:
        sent = _sent(forward, _PARAMETER.sub(stand_in, path))
        if sent is not None:
            return _PARAMETER.sub("{}", sent).replace(stand_in, "{}")
    return None


def _may_take(forward: Forward, path: str) -> bool:
    if forward.match == "regex":
        if not path.lower().startswith(fixed_start(forward).lower()):
            return False
        if compiled(forward.path) is None:
            return True
    return sent_path(forward._replace(rewrites=()), path) is not None


def _rank(forward: Forward) -> tuple[int, bool, int, bool]:
    is_bounded = forward.match == "regex" and ".*" not in forward.path
    return forward.priority, forward.match == "exact", len(fixed_start(forward)), is_bounded


def _sent(forward: Forward, path: str) -> str | None:
    if (span := _matched(forward, path)) is None:
        return None
    if forward.replacement is not None:
        path = path[: span[0]] + forward.replacement + path[span[1] :]
    for rewrite in forward.rewrites:
        if (pattern := compiled(rewrite.pattern)) is None or len(path) > _LONGEST_PATH:
            return None
        if match := pattern.search(path):
            path = path[: match.start()] + _filled(rewrite.replacement, match) + path[match.end() :]
            if rewrite.is_last:
                break
    return re.sub("/+", "/", f"/{path[:_LONGEST_PATH]}")


def _matched(forward: Forward, path: str) -> tuple[int, int] | None:
    """A fact's path has lost its final slash, so a route that wants one takes it too."""
    stem = forward.path.rstrip("/")
    if forward.match == "regex":
        pattern = compiled(forward.path)
        match = pattern and (pattern.search(path) or pattern.search(f"{path}/"))
        return match.span() if match else None
    if path.rstrip("/") == stem:
        return 0, len(path)
    start = {"exact": None, "prefix": forward.path, "segments": f"{stem}/"}[forward.match]
    if start is None or not path.startswith(start):
        return None
    return 0, len(forward.path) if forward.match == "prefix" else len(stem)


def _filled(replacement: str, match: Any) -> str:
    groups = {str(number): text for number, text in enumerate((match[0], *match.groups()))}
    groups |= match.groupdict()
    return _GROUP.sub(lambda use: groups.get(use[1] or use[2], "{}") or "", replacement)
