"""The ways in which gateways spell paths, as the regular expressions that a `Forward` holds."""

import re
from collections.abc import Iterable

from archproof.model.deployment import Forward, Rewrite

# Ant's `*` and `**`, and the `{name}`, `{*rest}` and `{name:constraint}` of Spring and ASP.NET
_HOLE = re.compile(r"(/?)(?:(\*\*?)|(?<!\$)\{(\*{0,2})(\w*+)((?:[^{}]|\{\d+(?:,\d*)?\})*)\})")
_ANCHOR = re.compile(r"(?:\(\?i\))?\^(?:\(\?:(?=[^|]*$))?")
_LITERALS = re.compile(r"(?:(?:[\w/~@%=,:;!&-]|\\[^\w])(?![?*{]))*")


def fixed_start(forward: Forward) -> str:
    """The text with which every path that the route takes starts, apart from its case."""
    if forward.match != "regex":
        return forward.path
    anchor = _ANCHOR.match(forward.path)
    # Outside a group, a `|` could undo the anchor.
    if not anchor or "|" in re.sub(r"\([^()]*\)", "", forward.path):
        return ""
    literals = _LITERALS.match(forward.path, anchor.end())
    return literals[0].replace("\\", "") if literals else ""


def on_template(forward: Forward, template: str, ignores_case: bool = False) -> Forward:
    """The route, for the paths that fit a template such as `/users/{id}/**`."""
    stem = template.removesuffix("/**")
    if ignores_case or _HOLE.search(stem):
        return forward._replace(path=template_pattern(template, ignores_case), match="regex")
    return forward._replace(path=stem or "/", match="exact" if stem == template else "segments")


def template_pattern(template: str, ignores_case: bool = False) -> str:
    """Each parameter becomes a group of its name."""
    template, parts, at = "/" + template.strip("/"), ["(?i)^" if ignores_case else "^"], 0
    for hole in _HOLE.finditer(template):
        slash, stars, rest, name, details = hole.groups()
        takes_rest = stars == "**" or bool(rest)
        body = ".*" if takes_rest else "[^/]*" if stars else "[^/]+"
        group = slash + (f"(?P<{name}>{body})" if name else body)
        is_optional = takes_rest or (details or "").endswith("?")
        parts += re.escape(template[at : hole.start()]), f"(?:{group})?" if is_optional else group
        at = hole.end()
    return "".join(parts) + re.escape(template[at:].rstrip("/")) + "/?$"


def template_replacement(template: str) -> str:
    return re.sub(r"\{\*{0,2}(\w+)\}", r"$<\1>", template)


def whole_path(pattern: str, replacement: str, is_last: bool = False) -> Rewrite:
    """A rewrite that replaces all of the path, and not only the part that matches."""
    return Rewrite(f"^.*?(?:{pattern}).*$", replacement, is_last)


def with_groups(replacement: str) -> str:
    r"""Spells `${name}`, YAML's `$\{name}` and `\1` as a `Rewrite` does."""
    return re.sub(r"\$\\?\{(\w+)\}|\\(\d)", lambda use: f"$<{use[1] or use[2]}>", replacement)


def add_prefix(prefix: str) -> Rewrite:
    return Rewrite("^", prefix.rstrip("/"))


def remove_prefix(prefix: str) -> Rewrite:
    return Rewrite(f"^{re.escape(prefix.rstrip('/'))}(?:/|$)", "/")


def split_url(url: str) -> tuple[str, str]:
    """The origin and the path of a URL in which settings may appear."""
    url = re.sub(
        r"(?<=://)[\w.-]+:(?![\d$])[^@\s]*@", "", url, count=1
    )  # a password may hold a `/`
    origin = re.match(r"(?:[\w+.-]+://)?(?:\$\{[^{}]*\}|[^/])*", url)
    assert origin, "the pattern also matches nothing"
    return origin[0], url[origin.end() :]


def virtual_hosts(names: Iterable[str]) -> tuple[str, ...]:
    """None if one of the names stands for any host, or is known only when the gateway starts."""
    hosts = tuple(dict.fromkeys(re.sub(r":[\d*]+$", "", name.lower()) for name in names))
    is_any = any(host in ("", "_", "*", "localhost") or "$" in host for host in hosts)
    return () if is_any else hosts


def ports_in(addresses: Iterable[str]) -> tuple[int, ...]:
    ports = (address.rpartition(":")[2] for address in addresses)
    return tuple(int(port) for port in ports if re.fullmatch(r"[0-9]{1,5}", port))


def whole_number(text: str | None, default: int = 0) -> int:
    return int(text) if text and re.fullmatch(r"-?[0-9]{1,10}", text) else default
