"""Every framework's way to write a route's path, in one form: `/users/{id:int}/{*rest}`."""

import re

from archproof.model.budget import cut, spend_on_search

_BRACED = r"\{(?P<stars>\*{0,2})(?P<braced>\w*+)(?P<rule>(?:[^{}]|\{[^{}]*\})*)\}"
_ANGLED = r"<(?:(?P<converter>\w+)(?:\([^>]*\))?:)?(?P<angled>\w+)>"
_COLON = (
    r"(?<![\w}):]):(?P<colon>[A-Za-z_]\w*)"
    r"(?:\((?P<regex>[^/]*?)\)|\{(?P<curly>[^/]*)\})?(?P<mark>[?*+]?)"
)
_STAR = r"(?<![^/])(?:\*(?P<star>\*|\w*)|\(\.\*\))(?![^/])"
_PARAMETER = re.compile("|".join((_BRACED, _ANGLED, _COLON, _STAR)))
_OPTIONAL = re.compile(r"/\{([^{}]*)\?\}")
_GROUP = re.compile(r"\((?:\?P?<(\w+)>)?(?:[^()]|\([^()]*\))*\)|(?:\\[dw]|\[[^\]]*\]|\.)[+*]")
_MAX_LENGTH = 2_000


def _parameter(found: re.Match[str]) -> str:
    name = found["braced"] or found["angled"] or found["colon"] or (found["star"] or "").strip("*")
    rule = found["rule"] or found["converter"] or found["regex"] or found["curly"] or ""
    if rule == "$":  # Go's way to say that the path ends here
        return ""
    is_optional = rule.endswith("?") or rule.startswith("=") or found["mark"] == "?"
    rule = rule.partition("=")[0].strip(":? ")
    is_wildcard = found[0][0] in "*(" and not (found[0] == "*" and found.end() < len(found.string))
    if (
        found["stars"]
        or is_wildcard
        or found["mark"] in ("*", "+")
        or rule in ("path", "...", ".*")
    ):
        return f"{{*{name or 'rest'}}}"
    is_plain = rule not in ("", "str", "string") and not re.search(r"[{}/\s]", rule)
    return f"{{{name or '_'}{f':{rule}' * is_plain}{'?' * is_optional}}}"


def tidy(path: str) -> str:
    return "/" + "/".join(filter(None, path.split("/")))


def shortened(text: str) -> str:
    """A path or URL of a length that regular expressions read quickly."""
    if len(text) > _MAX_LENGTH:
        cut("length")
    spend_on_search(min(len(text), _MAX_LENGTH))
    return text[:_MAX_LENGTH]


def route_paths(written: str) -> list[str]:
    """Two, or more, if parameters are optional."""
    written = re.sub(
        r"\{/([:*]\w+)\}", lambda m: f"/{m[1]}{'?' * (m[1][0] == ':')}", shortened(written)
    )
    path = tidy(_PARAMETER.sub(_parameter, written.rstrip("/")))
    shorter = [path[: found.start()] for found in _OPTIONAL.finditer(path) if _is_last(found)]
    return [tidy(_OPTIONAL.sub(r"/{\1}", each)) for each in (path, *shorter)]


def _is_last(found: re.Match[str]) -> bool:
    return not _OPTIONAL.sub("", found.string[found.end() :])


def of_regex(pattern: str) -> str:
    """A route that is written as a regular expression."""
    pattern = re.sub(r"^\^|(\\?/\??)?(\$|\\Z)?$", "", shortened(pattern))
    path = _GROUP.sub(
        lambda found: f"{{{'*' * (found[0] in ('.*', '.+', '(.*)'))}{found[1] or '_'}}}", pattern
    )
    return path.replace("\\", "").replace("?", "")
