"""The routes of nginx, also in templates that `envsubst`, Helm or Jinja fill in."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache
from itertools import product
from posixpath import commonprefix

from archproof.deployment.files import Files
from archproof.deployment.gateways import patterns
from archproof.deployment.gateways.directives import (
    MAX_DEPTH,
    Directive,
    Malformed,
    TreeBuilder,
    descendants,
    named,
)
from archproof.deployment.settings.secrets import holds_credential
from archproof.model.deployment import SAME_GATEWAY, Forward, PathMatch, Rewrite
from archproof.model.folders import parent

# These come with the image or with certificates, and hold no route.
_USUAL_INCLUDE = re.compile(
    r"mime|params|cgi|ssl|tls|letsencrypt|modules|snippets|(?:conf|default|http)\.d/\*|sites-enabled"
)
_PASSES = ("proxy_pass", "grpc_pass", "fastcgi_pass", "uwsgi_pass", "scgi_pass")
_SIGN = re.compile(
    r"(?m)(?:^|[{;])[ \t]*(?:(?:proxy|grpc|fastcgi|uwsgi|scgi)_pass\s|upstream\s+\S+\s*\{"
    r"|(?:server|http)\s*\{|location\s[^;{]{1,300}\{)"
)
_PLACEHOLDER = re.compile(r"\$\{(\w+)(?::?-([^{}]*))?\}|\{\{([^{}]{0,300})\}\}")
_TEMPLATE_STATEMENT = re.compile(r"\{%[^\n%]{0,300}%\}|^[ \t]*(?:\0[^\0\n]*\0[ \t]*)+\r?$", re.M)
_VARIABLE = re.compile(r"\0([^\0]*)\0|\$([A-Za-z_]\w*)")
_SAME_PATH = re.compile(r"/?\$(?:request_uri|uri|document_uri)\b")
_QUERY = re.compile(r"(?:\?|\$is_args|\$args|\$query_string).*")
_MAX_DIRECTIVES = 50_000
_MAX_ALTERNATIVES = 32
# nginx tries exact paths, then prefixes marked `^~`, then expressions in their order.
_REWRITE, _EXACT, _STOPS_SEARCH, _REGEX = 4_000_000, 3_000_000, 2_000_000, 1_000_000

_Values = Mapping[str, list[str]]


def nginx_forwards(files: Files, paths: Sequence[str]) -> dict[str, Iterator[Forward]]:
    """The routes of each file that no other includes."""
    paths = [path for path in paths if _SIGN.search(files.text(path) or "")]
    reader = _Reader(files, paths)
    trees = {path: reader.whole(path) for path in paths}
    return {
        path: _forwards(tree, reader.upstreams(path, tree), files)
        for path, tree in trees.items()
        if path not in reader.included
    }


class _Reader:
    def __init__(self, files: Files, paths: Sequence[str]) -> None:
        self._files, self._paths, self._left = files, paths, 0
        self.included: set[str] = set()
        self._parsed = cache(self._parse)
        self._meant_by = cache(self._find_included)
        self._upstreams_in = cache(self._find_upstreams)

    def whole(self, path: str) -> list[Directive]:
        self._left = _MAX_DIRECTIVES
        try:
            return list(self._with_includes(self._parsed(path), (path,), 0))
        except Malformed as error:
            self._files.add_gap(path, error.line, error.reason)
            return []

    def upstreams(self, path: str, tree: list[Directive]) -> _Values:
        """An image's own nginx.conf includes all of conf.d, so a file beside this one counts."""
        return self._upstreams_in(parent(path)) | _upstreams(tree)

    def _find_upstreams(self, folder: str) -> dict[str, list[str]]:
        paths = (path for path in self._paths if parent(path) == folder)
        return _upstreams([directive for path in paths for directive in self._parsed(path)])

    def _with_includes(
        self, directives: list[Directive], within: tuple[str, ...], depth: int
    ) -> Iterator[Directive]:
        for directive in directives:
            self._left -= 1
            if self._left < 0 or depth > MAX_DEPTH:
                raise Malformed(None, "with what it includes, it is too large")
            if directive.name != "include":
                block = self._with_includes(directive.block, within, depth + 1)
                yield directive._replace(block=list(block))
                continue
            paths = self._meant_by(directive.first, directive.file)
            if not paths and self._is_missing(directive.first):
                reason = "it includes a file that is not in the repository"
                self._files.add_gap(directive.file, directive.line, reason)
            for path in paths:
                if path not in within:
                    yield from self._with_includes(self._parsed(path), (*within, path), depth + 1)
                    if within[0] not in self.included:  # Of a cycle, one file must be read.
                        self.included.add(path)

    def _is_missing(self, pattern: str) -> bool:
        """A file that has no route is not among `_paths`, though the repository has it."""
        folder, _, name = pattern.rpartition("/")
        if _USUAL_INCLUDE.search(pattern):
            return False
        if "*" in name:
            leaves = {known.rpartition("/")[2] for known in self._files.folders}
            return folder.rpartition("/")[2] not in leaves
        return not self._files.named(rf"{re.escape(name)}(?:\.\w+)?")

    def _find_included(self, pattern: str, origin: str) -> list[str]:
        """The pattern is a path in the image. It means the nearby files that end like it."""
        folder, _, name = pattern.rpartition("/")
        ending = f"*/{folder.rpartition('/')[2]}/{name}" if "*" in name else f"*/{name}"
        near = parent(origin) if "*" in name else parent(parent(origin))
        fitting = [
            path
            for path in self._paths
            if path != origin and path.startswith(near and f"{near}/")
            if fnmatchcase("/" + re.sub(r"\.(template|tmpl|tpl|j2)$", "", path), ending)
        ]
        if "*" in name:
            return fitting
        return sorted(fitting, key=lambda path: -len(commonprefix([path, origin])))[:1]

    def _parse(self, path: str) -> list[Directive]:
        try:
            return _directives(path, self._files.text(path) or "")
        except Malformed as error:
            self._files.add_gap(path, error.line, f"not valid for nginx: {error.reason}")
            return []


def _directives(path: str, text: str) -> list[Directive]:
    # crossplane's public functions take only the names of files on the disk.
    from crossplane.errors import NgxParserBaseException
    from crossplane.lexer import _lex_file_object

    # A placeholder is marked by NULs, since the lexer would take its braces for a block's.
    text = _TEMPLATE_STATEMENT.sub("", _PLACEHOLDER.sub(_marked, text.replace("\0", "")))
    tree, words, start = TreeBuilder(path), list[str](), 1
    try:
        for token, line, is_quoted in _lex_file_object(io.StringIO(text + "\n", newline=None)):
            if is_quoted or not (token in ("{", "}", ";") or token.startswith("#")):
                start = start if words else line
                words.append(token)
            elif token == "}" and words:
                raise Malformed(start, "a directive does not end in ';'")
            elif token == "}":
                tree.close(line)
            elif token in ("{", ";"):
                tree.add(words, start, opens_block=token == "{")
                words = []
    except NgxParserBaseException as error:
        raise Malformed(error.lineno, "a block of Lua is malformed") from None
    return tree.finish()


def _upstreams(tree: list[Directive]) -> dict[str, list[str]]:
    return {
        upstream.first: [server.first for server in named(upstream.block, "server")]
        for upstream in named(descendants(tree), "upstream")
    }


def _marked(placeholder: re.Match[str]) -> str:
    name = placeholder[1] or re.sub(r"[^\w.]+", "_", placeholder[3]).strip("._")
    default = f":{placeholder[2]}" if placeholder[2] else ""
    return f"\0{name}{default}\0" + "\n" * placeholder[0].count("\n")


def _forwards(tree: list[Directive], upstreams: _Values, files: Files) -> Iterator[Forward]:
    mapped = {
        table.arguments[-1].lstrip("$"): [row.first for row in table.block if row.first]
        for table in named(descendants(tree), "map")
        if table.arguments
    }
    servers = [server for server in named(descendants(tree), "server") if server.block]
    for server in servers or [tree[0]._replace(block=tree)] if tree else ():
        if named(descendants(server.block), *_PASSES):
            yield from _Server(server, upstreams, files).forwards(mapped)


class _Server:
    def __init__(self, server: Directive, upstreams: _Values, files: Files) -> None:
        self._server, self._upstreams, self._files = server, upstreams, files
        self._locations = named(descendants(server.block), "location")
        self._final = tuple(at.arguments[-1] for at in self._locations if at.first == "^~")
        names = (n for line in named(server.block, "server_name") for n in line.arguments)
        self._blank = Forward(
            "/",
            "",
            server.file,
            server.line,
            "prefix",
            hosts=patterns.virtual_hosts(_VARIABLE.sub("$", name) for name in names),
            listener=f"{server.file}:{server.line}",
            ports=patterns.ports_in(listen.first for listen in named(server.block, "listen")),
        )

    def forwards(self, variables: _Values) -> Iterator[Forward]:
        variables = _with_sets(variables, self._server)
        yield from self._rerouted(self._server, self._blank._replace(priority=_REWRITE))
        if named(self._server.block, *_PASSES):  # a stream, or a file for a location to include
            yield from self._passed(self._server, self._blank, variables)
        for number, location in enumerate(self._locations):
            if location.arguments and not location.first.startswith("@"):
                yield from self._of_location(location, self._route(location, number), variables)

    def _route(self, location: Directive, number: int) -> Forward:
        written = re.fullmatch(r"(?s)(=|\^~|~\*?|)(.*)", "".join(location.arguments))
        assert written
        modifier, path = written[1], re.sub(r"\0([^\0]*)\0", r"${\1}", written[2])
        match: PathMatch = "exact" if modifier == "=" else "prefix"
        priority = _EXACT if modifier == "=" else _STOPS_SEARCH * path.startswith(self._final)
        if modifier.startswith("~"):
            path, match, priority = "(?i)" * (modifier == "~*") + path, "regex", _REGEX - number
        return self._blank._replace(
            path=path, match=match, priority=priority, file=location.file, line=location.line
        )

    def _of_location(
        self, location: Directive, route: Forward, variables: _Values
    ) -> Iterator[Forward]:
        variables = _with_sets(variables, location)
        for branch in named(location.block, "if"):
            yield from self._passed(branch, route._replace(is_conditional=True), variables)
        if named(location.block, *_PASSES):
            yield from self._passed(location, route, variables)
        elif fallback := self._fallback(location):
            yield from self._passed(fallback, route, _with_sets(variables, fallback))
        elif rewrites := _rewrites(location):
            yield route._replace(target=SAME_GATEWAY, rewrites=rewrites)
        else:
            yield route

    def _fallback(self, location: Directive) -> Directive | None:
        """The location that gets the requests for which `try_files` finds no file."""
        last = "".join(
            line.arguments[-1] for line in named(location.block, "try_files") if line.first
        )
        for other in self._locations if last.startswith("@") or ".php" in last else ():
            is_script = ".php" in last and named(other.block, "fastcgi_pass")
            if (is_script or other.first == last) and named(other.block, *_PASSES):
                return other
        return None

    def _rerouted(self, server: Directive, route: Forward) -> Iterator[Forward]:
        for number, line in enumerate(named(server.block, "rewrite")):
            if rewrites := _rewrites(server._replace(block=[line])):
                yield route._replace(
                    path=line.first,
                    match="regex",
                    target=SAME_GATEWAY,
                    rewrites=rewrites,
                    priority=route.priority - number,
                    line=line.line,
                )

    def _passed(self, block: Directive, route: Forward, variables: _Values) -> Iterator[Forward]:
        rewrites = _rewrites(block)
        for line in named(block.block, *_PASSES):
            route = route._replace(file=line.file, line=line.line, rewrites=rewrites)
            has_variables = bool(re.search(r"\$(?:\d|[a-z])", line.first))
            for url in _expanded(line.first, variables):
                url = _QUERY.sub("", url)
                keeps_path = _SAME_PATH.search(url)
                origin, uri = patterns.split_url(url[: keeps_path.start()] if keeps_path else url)
                if group := re.search(r"\$\d$", origin):  # as in `http://cart$1`
                    origin, uri = origin[: group.start()], group[0] + uri
                if re.search(r"\$(?!\{)", origin):
                    self._files.add_gap(line.file, line.line, "each request decides its target")
                    yield route
                    continue
                sent = route
                if keeps_path:
                    sent = route._replace(rewrites=(*rewrites, patterns.add_prefix(uri)))
                elif uri:
                    sent = _with_uri(route, uri, has_variables)
                yield from (sent._replace(target=target) for target in self._targets(origin))

    def _targets(self, origin: str) -> Iterator[str]:
        scheme, separator, host = origin.rpartition("://")
        for server in self._upstreams.get(host, [host]):
            for address in _expanded(server, {}):
                yield "" if address.startswith("unix:") else scheme + separator + address


def _with_uri(route: Forward, uri: str, has_variables: bool) -> Forward:
    """A URI replaces the location's prefix. If the directive has variables, it replaces all."""
    if route.match == "regex" or has_variables:
        pattern = route.path if route.match == "regex" and not route.rewrites else ""
        rewrite = patterns.whole_path(pattern, re.sub(r"\$([a-z_]\w*)", r"$<\1>", uri))
    elif route.rewrites:
        rewrite = Rewrite(f"^{re.escape(route.path)}", uri)
    else:
        return route._replace(replacement=uri)
    return route._replace(rewrites=(*route.rewrites, rewrite))


def _rewrites(block: Directive) -> tuple[Rewrite, ...]:
    """Those that change the path inside nginx. The others redirect the client."""
    lines = (line.arguments for line in named(block.block, "rewrite") if len(line.arguments) > 1)
    return tuple(
        patterns.whole_path(
            pattern, re.sub(r"\$([a-z_]\w*)", r"$<\1>", _QUERY.sub("", path)), bool(flags)
        )
        for pattern, path, *flags in lines
        if "://" not in path and flags not in (["redirect"], ["permanent"])
    )


def _with_sets(variables: _Values, block: Directive) -> _Values:
    known = dict(variables)
    for line in named(block.block, "set"):
        is_secret = holds_credential(line.first) and "://" not in "".join(line.arguments)
        if len(line.arguments) == 2 and not is_secret:
            known[line.first.lstrip("$")] = _expanded(line.arguments[1], known)
    return known


def _expanded(text: str, variables: _Values) -> list[str]:
    """Fills in nginx's own variables. One in capitals is the environment's, and so a setting."""
    parts: list[list[str]] = []
    at = 0
    for use in _VARIABLE.finditer(text):
        name = use[1] or use[2] or ""
        unknown = f"${{{name}}}" if use[1] or name.isupper() else use[0]
        parts += (
            [text[at : use.start()]],
            variables.get(name) or [unknown],
        )
        at = use.end()
    texts = zip(product(*parts, [text[at:]]), range(_MAX_ALTERNATIVES), strict=False)
    return [re.sub(r"\0([^\0]*)\0", r"${\1}", "".join(pieces))[:2000] for pieces, _ in texts]
