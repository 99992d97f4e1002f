"""The routes of Apache's mod_proxy."""

import re
from collections.abc import Iterator, Mapping, Sequence

from archproof.deployment.files import Files
from archproof.deployment.gateways import patterns
from archproof.deployment.gateways.directives import (
    Directive,
    TreeBuilder,
    descendants,
    named,
    words_of,
)
from archproof.model.deployment import Forward

_SIGN = re.compile(r"(?im)^[ \t]*(?:ProxyPass(?:Match)?\s|RewriteRule\s.*[\[,]P(?:roxy)?[\],])")
# Rewrite rules run first, then the last location that fits, then the first `ProxyPass`.
_REWRITE, _LOCATION = 2_000_000, 1_000_000


def apache_forwards(files: Files, path: str) -> Iterator[Forward]:
    if not _SIGN.search(text := files.text(path) or ""):
        return
    tree = _directives(path, text)
    balancers = {
        proxy.first.rstrip("/"): [member.first for member in named(proxy.block, "balancermember")]
        for proxy in named(descendants(tree), "proxy")
    }
    for member in named(descendants(tree), "balancermember"):
        if member.first.startswith("balancer:"):
            balancers.setdefault(member.first.rstrip("/"), []).extend(member.arguments[1:2])
    outside = [directive for directive in tree if directive.name != "virtualhost"]
    for host in named(tree, "virtualhost") or [Directive("", [], path, 1, [])]:
        names = (
            n for line in named(host.block, "servername", "serveralias") for n in line.arguments
        )
        blank = Forward(
            "/",
            "",
            path,
            host.line,
            hosts=patterns.virtual_hosts(names),
            listener=f"{path}:{host.line}",
            ports=patterns.ports_in(host.arguments),
        )
        yield from _routes([*outside, *host.block], blank, balancers)


def _directives(path: str, text: str) -> list[Directive]:
    """The libraries for this format lose the lines, and the order of unlike directives."""
    tree, pending = TreeBuilder(path), list[str]()
    for number, line in enumerate(text.split("\n"), 1):
        pending.append(line.strip().removesuffix("\\"))
        if line.rstrip().endswith("\\"):
            continue
        line, start, pending = " ".join(pending), number + 1 - len(pending), []
        # What `<IfModule>` and its like hold is taken to be in force.
        if not line or line.lower().startswith(("#", "<if", "</if", "<else", "</else")):
            continue
        if line.startswith("</"):
            tree.close(start)
        elif words := words_of(line.strip("<>") if line.startswith("<") else line):
            tree.add([words[0].lower(), *words[1:]], start, opens_block=line.startswith("<"))
    return tree.finish()


def _routes(
    directives: Sequence[Directive], blank: Forward, balancers: Mapping[str, list[str]]
) -> Iterator[Forward]:
    has_condition = False
    for number, directive in enumerate(directives):
        name, arguments = directive.name, directive.arguments
        route = blank._replace(line=directive.line, priority=-number)
        if name in ("proxypass", "proxypassmatch") and len(arguments) > 1:
            is_regex = name == "proxypassmatch"
            yield from _passed(route, arguments[0], arguments[1], is_regex, balancers)
        elif name in ("location", "locationmatch") and arguments:
            is_regex = name == "locationmatch" or arguments[0] == "~"
            for line in named(directive.block, "proxypass", "proxypassmatch"):
                route = route._replace(line=line.line, priority=_LOCATION + number)
                url = next((word for word in line.arguments if "://" in word), line.first)
                yield from _passed(route, arguments[-1], url, is_regex, balancers)
        elif name == "rewriterule" and len(arguments) > 2:
            flags = set(arguments[2].upper().strip("[]").split(","))
            if flags & {"P", "PROXY"}:
                route = route._replace(priority=_REWRITE - number, is_conditional=has_condition)
                pattern = "(?i)" * ("NC" in flags) + arguments[0]
                url = arguments[1].replace("%{REQUEST_URI}", "/$0")
                yield from _passed(route, pattern, url, True, balancers, appends=False)
        if name in ("rewritecond", "rewriterule"):
            has_condition = name == "rewritecond"


def _passed(
    route: Forward,
    path: str,
    url: str,
    is_regex: bool,
    balancers: Mapping[str, list[str]],
    appends: bool = True,
) -> Iterator[Forward]:
    origin, uri = patterns.split_url(re.sub(r"(?<=\w)(?=\$\d)", "/", url, count=1))
    if not is_regex:
        route = route._replace(path=path, match="segments", replacement=uri)
    elif appends and "$" not in uri:  # Without a group, all of the path is appended.
        route = route._replace(path=path, match="regex", rewrites=(patterns.add_prefix(uri),))
    else:
        if not appends and not path.removeprefix("(?i)").startswith("^/"):
            path = path.replace("^", "^/?", 1)  # In .htaccess, a path has no first slash.
        route = route._replace(path=path, match="regex", rewrites=(patterns.whole_path(path, uri),))
    for target in balancers.get(origin) or [origin]:
        yield route._replace(target="" if url == "!" or "%" in target else target)
