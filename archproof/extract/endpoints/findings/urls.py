"""What a URL with holes says: its host, its path, and whose parameters would tell more."""

import re
from typing import NamedTuple

from archproof.deployment.settings.secrets import looks_random
from archproof.extract.endpoints.evaluation.alternatives import either
from archproof.extract.endpoints.evaluation.texts import Pieces, expand, holes, known_parts
from archproof.extract.endpoints.evaluation.values import Text, Unknown, Value
from archproof.extract.endpoints.findings.paths import shortened, tidy

_HOLE = "\0"
_ORIGIN = re.compile(r"(?:([\w+\0-]+):)?//([^/]*)|(?=[\w.-]+:[\d\0]+(?:/|$))()([^/]*)")
_OTHER_SCHEME = re.compile(r"(?i)(data|blob|file|mailto|ftp|chrome[\w-]*):")
_PASSWORD = re.compile(r"([\w+\0-]+://[^/?#@:\[]*+:)(?![\d\0]*+(?:[/?#]|$))(\S*@)")
_BASE = re.compile(r"\0[\0:]*(?::\d+)?")
_LOCAL_PORT = re.compile(r"(?:localhost|127\.0\.0\.1):([0-9]{1,5})")
_PATH_NAME = re.compile(
    r"(?i)(path|url|uri|endpoint|route|resource|suffix|href)(s|name|part)?$|^(api|action|method|command|cmd)$"
)
_BASE_NAME = re.compile(r"(?i)base|prefix|root|context")
_ORIGIN_NAME = re.compile(r"(?i)base|host|server|root|origin|address|domain|ur[li]")
_QUERY_NAME = re.compile(r"(?i)quer|param|search|filter|^qs?$|stringify|options")
_GENERIC_SEGMENT = re.compile(r"(?i)api|rest|v\d[\w.]*|\d|")
_DAPR_INVOCATION = re.compile(r"/v1\.0/invoke/([\w.-]+)/method(/.*)")
_PLACEHOLDER = re.compile(r"(?<=/):(\w+)|\$?\{(\w*+)[^{}]*\}")


class Url(NamedTuple):
    path: str | None  # None if too little of it is known
    host: str | None = None
    env: str | None = None
    is_sure: bool = False
    is_http: bool = True
    missing: tuple[Unknown, ...] = ()  # holes that stand for the path itself, not for an id in it
    bases: tuple[Unknown, ...] = ()  # holes before the path, which may hide a prefix
    ids: tuple[Unknown, ...] = ()
    port: str | None = None  # only that of the local machine, where it alone says who is meant
    likely_path: str | None = None  # in place of `path`, where its end may be several segments


def _start(url: Pieces) -> str | Unknown:
    return next((piece for piece in url if isinstance(piece, str) or not piece.is_optional), "")


def _is_absolute(url: Pieces) -> bool:
    first = _start(url)
    if isinstance(first, Unknown):
        return bool(first.env)
    return bool(re.match(r"[\w+-]+://", first))


def _starts_with_base(url: Pieces) -> bool:
    first = _start(url)
    is_named = isinstance(first, Unknown) and _ORIGIN_NAME.search(first.name)
    return bool(is_named and "".join(known_parts(url)).partition("?")[0].strip("/"))


def join_url(base: Value, relative: Value, resolves: bool) -> Value:
    """Appends to a base URL. With `resolves`, "/a" replaces the base's path, as in a browser."""
    values: list[Value] = []
    for url in expand(relative):
        start = _start(url)
        for before in [()] if _is_absolute(url) else expand(base):
            if _starts_with_base(url) and not known_parts(before):
                before = ()
            if resolves and before and isinstance(last := before[-1], str) and start:
                origin = re.match(r"(?:.*?//)?[^/]*", last)
                end = origin.end() if origin else 0
                is_rooted = isinstance(start, str) and start.startswith("/")
                before = (*before[:-1], last[: end if is_rooted else max(end, last.rfind("/"))])
            is_apart = isinstance(start, str) and start.startswith(("?", "/"))
            values.append(Text((*before, "/" if before and not is_apart else "", *url)))
    return either(values)


def read_url(pieces: Pieces) -> Url:
    text = "".join(
        piece.replace(_HOLE, "") if isinstance(piece, str) else "" if piece.is_optional else _HOLE
        for piece in pieces
    )
    text = re.split(r"[?#]|\{[?&]", _without_password(text.strip()), maxsplit=1)[0]
    if _OTHER_SCHEME.match(text):
        return Url(None, is_http=False)
    text = shortened(text)
    required = [hole for hole in holes(pieces) if not hole.is_optional][: text.count(_HOLE)]
    if (
        text.startswith(f"{_HOLE}//") and required[0].name == "protocol"
    ):  # A browser's has the colon.
        text = f"{_HOLE}:{text[1:]}"
    host, port, start, bases = None, None, 0, []
    if origin := _ORIGIN.match(text):
        name = (origin[2] or origin[4] or "").rpartition("@")[2]
        start = origin.end()
        if re.search(r"[^\0:.-]\0+$|\0\0$", name):  # as in f"http://shop{path}"
            last, name = required[text[:start].count(_HOLE) - 1], name[:-1]
            if text[start:].strip("/") and not _is_path(last, may_be_base=False):
                bases = [last]
            else:
                start -= 1
        port = local[1] if (local := _LOCAL_PORT.fullmatch(name)) else None
        name = name.partition(":")[0]
        host = name.lower() if name and _HOLE not in name and "{" not in name else None
    elif base := _BASE.match(text):
        start = base.end()
        # The last of the leading holes is the path if nothing follows, or if it is named so.
        last, is_followed = required[base[0].count(_HOLE) - 1], bool(text[start:].strip("/"))
        is_named = base[0].endswith(_HOLE * 2) and _is_path(last, may_be_base=not is_followed)
        if is_named or (start == len(text) and text.endswith(_HOLE)):
            start -= 1
        bases = required[: text[:start].count(_HOLE)]
    before = text[:start].count(_HOLE)
    optional = [hole for hole in holes(pieces) if hole.is_optional]
    env = next(
        (unknown.env for unknown in (*optional, *required[: before or 1]) if unknown.env), None
    )
    url = _with_path(text[start:], required[before:], bool(origin))
    if through_sidecar := _DAPR_INVOCATION.fullmatch(url.path or ""):
        return url._replace(path=through_sidecar[2], host=through_sidecar[1].lower())
    return url._replace(
        path=_without_keys(url.path, host),
        likely_path=_without_keys(url.likely_path, host),
        host=host,
        port=port,
        env=env,
        is_sure=url.is_sure and not bases and all(unknown.env for unknown in optional),
        missing=url.missing + tuple(bases if url.path is None else ()),
        bases=(*bases, *optional),
    )


def _without_password(text: str) -> str:
    """One with `/`, `?` or `#` in it would be read as a host or a path. Its holes stay."""
    match = _PASSWORD.match(text)
    return f"{match[1]}{_HOLE * match[2].count(_HOLE)}@{text[match.end() :]}" if match else text


def _without_keys(path: str | None, host: str | None) -> str | None:
    """Webhooks and some other outside services take their key as a segment of the path."""
    if not path or "." not in (host or ""):
        return path
    segments = path.split("/")
    return "/".join("{_}" if "{" not in s and looks_random(s) else s for s in segments)


def _is_path(hole: Unknown, may_be_base: bool = True) -> bool:
    return bool(_PATH_NAME.search(hole.name)) and (may_be_base or not _BASE_NAME.search(hole.name))


def _with_path(text: str, unknowns: list[Unknown], has_origin: bool) -> Url:
    chunks = text.split(_HOLE)
    has_words = any(not _GENERIC_SEGMENT.fullmatch(word) for word in re.split(r"[/.:\0-]", text))
    path, missing, ids = chunks[0], [], []
    is_vague, likely = False, None
    for index, (hole, after) in enumerate(zip(unknowns, chunks[1:], strict=True)):
        is_glued = bool(path) and path[-1] not in "/=:,.@(-_~'"
        is_last = not "".join(chunks[index + 1 :]).strip("/")
        if is_glued and is_last and _QUERY_NAME.search(hole.name):
            continue
        follows_prefix = _GENERIC_SEGMENT.fullmatch(path.rstrip("/").rpartition("/")[2])
        if not has_words or _is_path(hole) or (is_glued and is_last):
            missing.append(hole)
            is_file = (
                hole.name.lower().endswith(("path", "action", "command"))
                and not is_glued
                and not follows_prefix
            )
            is_vague |= not has_words or (_is_path(hole) and not is_file)
            is_below = hole.name.lower().endswith(("path", "url")) and not follows_prefix
            if is_below and is_last and has_words and len(missing) == 1:
                likely = f"{path.rstrip('/')}/{{{hole.name}}}"
            if is_glued and is_last:
                continue  # It is most likely a query string.
        else:
            ids.append(hole)
        path += f"{{{re.sub(r'[^0-9A-Za-z_]', '', hole.name) or '_'}}}{after}"
    if is_vague or re.search(r"\s", path) or not (path or has_origin):
        likely = _normal(likely) if likely and not re.search(r"\s", likely) else None
        return Url(None, missing=tuple(missing), likely_path=likely)
    return Url(_normal(path), is_sure=not missing, missing=tuple(missing), ids=tuple(ids))


def _normal(path: str) -> str:
    path = _PLACEHOLDER.sub(lambda match: f"{{{match[1] or match[2] or '_'}}}", path)
    return tidy("/".join(part for part in path.split("/") if part not in (".", "..")))
