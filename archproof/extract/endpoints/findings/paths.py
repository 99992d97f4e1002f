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


def _parameter(match: re.Match[str]) -> str:
    name = match["braced"] or match["angled"] or match["colon"] or (match["star"] or "").strip("*")
    rule = match["rule"] or match["converter"] or match["regex"] or match["curly"] or ""
    if rule == "$":  # Go's way to say that the path ends here
        return ""
    is_optional = rule.endswith("?") or rule.startswith("=") or match["mark"] == "?"
    rule = rule.partition("=")[0].strip(":? ")
    is_wildcard = match[0][0] in "*(" and not (match[0] == "*" and match.end() < len(match.string))
    if (
        match["stars"]
        or is_wildcard
        or match["mark"] in ("*", "+")
        or rule in ("path", "...", ".*")
    ):
        return f"{{*{name or 'rest'}}}"
    is_plain = rule not in ("", "str", "string") and not re.search(r"[{}/\s]", rule)
    return "{" + (name or "_") + (f":{rule}" if is_plain else "") + ("?}" if is_optional else "}")


def tidy(path: str) -> str:
    return "/" + "/".join(filter(None, path.split("/")))


def shortened(text: str) -> str:
    """Cuts a path or URL to a length that regular expressions read quickly."""
    if len(text) > _MAX_LENGTH:
        cut("length")
    spend_on_search(min(len(text), _MAX_LENGTH))
    return text[:_MAX_LENGTH]


def _from_braces(match: re.Match[str]) -> str:
    """Express 5 writes an optional parameter as `{/:id}`."""
    return f"/{match[1]}?" if match[1].startswith(":") else f"/{match[1]}"


def route_paths(written: str) -> list[str]:
    """The paths that a route matches. There are several if it has optional parameters."""
    written = re.sub(r"\{/([:*]\w+)\}", _from_braces, shortened(written))
    path = tidy(_PARAMETER.sub(_parameter, written.rstrip("/")))
    shorter = [path[: match.start()] for match in _OPTIONAL.finditer(path) if _is_last(match)]
    return [tidy(_OPTIONAL.sub(r"/{\1}", form)) for form in (path, *shorter)]


def _is_last(match: re.Match[str]) -> bool:
    return not _OPTIONAL.sub("", match.string[match.end() :])


def of_regex(pattern: str) -> str:
    """The path of a route that is written as a regular expression."""
    pattern = re.sub(r"^\^|(\\?/\??)?(\$|\\Z)?$", "", shortened(pattern))
    return _GROUP.sub(_from_group, pattern).replace("\\", "").replace("?", "")


def _from_group(match: re.Match[str]) -> str:
    star = "*" if match[0] in (".*", ".+", "(.*)") else ""
    return "{" + star + (match[1] or "_") + "}"
