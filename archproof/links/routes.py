"""Whether a call reaches a served endpoint, by the rules of the framework that serves it."""

import re
from functools import lru_cache
from typing import NamedTuple

from archproof.links.values import Address

_PARAMETER = re.compile(r"\$?\{(?:[^{}]|\{[^{}]*\})*\}|(?<![^/]):\w+\??")
_UNKNOWN = "\0"  # stands for a part of a call that is known only at run time
_NUMBER, _UUID = r"-?\d+", r"[0-9a-fA-F-]{32,36}"
_CONSTRAINTS = {"int": _NUMBER, "long": _NUMBER, "guid": _UUID, "uuid": _UUID}
_CONSTRAINTS |= dict.fromkeys((r"\d+", "[0-9]+"), _NUMBER)
# The wildcards of RabbitMQ, NATS, MQTT and Redis
_TOPIC_PART = re.compile(r"(\{[^{}]*\}|\*|#|>$|(?<=/)\+)")


class Fit(NamedTuple):
    """How closely an endpoint fits a call. A router prefers the greatest."""

    is_whole: bool = True  # no catch-all took the rest of the path
    literals: tuple[bool, ...] = (True,)  # for each segment: it is fixed text
    method: int = 2  # 2 for the call's own, 1 for any, 0 for a GET that answers a HEAD

    @property
    def is_vague(self) -> bool:
        """Too many services have a route such as `/` or `/{page}` for it to name one."""
        return not any(self.literals)


def fit(call: Address, served: Address, ignores_case: bool = True) -> Fit | None:
    if call.kind != served.kind:
        return None
    if call.kind == "http":
        return _route_fit(call.name, served.name, ignores_case)
    if call.kind == "topic":
        same = call.name == served.name or _topic_fits(call.name, served.name)
    elif call.kind == "rpc":  # each language's stubs spell a method in their own case
        same = call.name.lower() == served.name.lower()
    else:
        same = call.name == served.name
    return Fit() if same else None


def identity(address: Address) -> Address:
    """Equal for two spellings of one endpoint, such as `/users/{id}` and `/Users/:key/`."""
    if address.kind != "http":
        return Address(
            address.kind, address.name.lower() if address.kind == "rpc" else address.name
        )
    method, _, path = address.name.partition(" ")
    return Address("http", f"{method} /{'/'.join(_segments(_PARAMETER.sub('{}', path.lower())))}")


def is_same(first: Address, second: Address) -> bool:
    """Whether two addresses have one `identity`, where `ANY` stands for every method."""
    a, b = identity(first), identity(second)
    if a.kind == b.kind == "http" and "ANY" in (a.name[:3], b.name[:3]):
        return a.name.partition(" ")[2] == b.name.partition(" ")[2]
    return a == b


def _segments(path: str) -> list[str]:
    return [segment for segment in path.split("/") if segment]


def _route_fit(call: str, served: str, ignores_case: bool) -> Fit | None:
    (wanted, _, path), (offered, _, pattern) = call.partition(" "), served.partition(" ")
    if wanted == offered:
        method = 2
    elif "ANY" in (wanted, offered):
        method = 1
    elif (wanted, offered) == ("HEAD", "GET"):
        method = 0
    else:
        return None
    given = _segments(_PARAMETER.sub(_UNKNOWN, path).partition("?")[0])
    steps = _steps(pattern, ignores_case)
    literals: list[bool] = []
    for index, step in enumerate(steps):
        if step.takes_rest:
            return Fit(False, tuple(literals), method)
        if index >= len(given):
            if not step.is_optional:
                return None
        elif step.takes(given[index]):
            literals.append(step.is_literal)
        else:
            return None
    return Fit(True, tuple(literals), method) if len(given) <= len(steps) else None


class _Segment(NamedTuple):
    """One segment of a served path."""

    texts: tuple[str, ...]  # the fixed text around its parameters
    ignores_case: bool
    constraint: str | None = None
    is_optional: bool = False
    takes_rest: bool = False

    @property
    def is_literal(self) -> bool:
        return len(self.texts) == 1

    def takes(self, segment: str) -> bool:
        if self.constraint and _UNKNOWN not in segment:
            return re.fullmatch(self.constraint, segment) is not None
        return _fills(self.texts, segment.lower() if self.ignores_case else segment, 1)


@lru_cache(maxsize=4096)
def _steps(pattern: str, ignores_case: bool) -> tuple[_Segment, ...]:
    parameters, steps = iter(_PARAMETER.findall(pattern)), []
    for segment in _segments(_PARAMETER.sub(_UNKNOWN, pattern.replace(_UNKNOWN, ""))):
        texts = tuple((segment.lower() if ignores_case else segment).split(_UNKNOWN))
        written = [next(parameters).strip("${}") for _ in range(len(texts) - 1)]
        step = _Segment(texts, ignores_case)
        if segment == _UNKNOWN:
            name, _, constraint = written[0].partition(":")
            step = step._replace(
                constraint=_CONSTRAINTS.get(constraint.rstrip("?")) if name else None,
                is_optional=written[0].endswith("?") or "=" in name,
                takes_rest=name.startswith("*") or name.endswith("...") or constraint == "path",
            )
        steps.append(step)
    return tuple(steps)


def _topic_fits(topic: str, pattern: str) -> bool:
    parts = _TOPIC_PART.split(pattern)
    if len(parts) == 1 or not parts[0]:  # a pattern with no fixed start is not looked up
        return False
    return _fills(tuple(parts[::2]), topic, 0)


def _fills(texts: tuple[str, ...], given: str, least: int) -> bool:
    """Whether `given` is `texts`, with `least` or more characters between each two."""
    if len(texts) == 1:
        return given == texts[0]
    if not given.startswith(texts[0]):
        return False
    at = len(texts[0])
    for text in texts[1:-1]:
        at = given.find(text, at + least)
        if at < 0:
            return False
        at += len(text)
    return given.endswith(texts[-1]) and len(given) - len(texts[-1]) - at >= least
