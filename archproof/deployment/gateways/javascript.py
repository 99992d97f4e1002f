"""The routes of Next.js, and the proxies of Vite, webpack, Angular and http-proxy-middleware."""

import re
from collections.abc import Iterator, Mapping

from archproof.deployment.gateways import patterns
from archproof.deployment.gateways.source import SourceFile
from archproof.languages import ir
from archproof.model.deployment import Forward, Rewrite
from archproof.model.folders import join, parent, upwards

_PARAMETER = re.compile(r":([A-Za-z_]\w*)(\([^()]*\))?([*+?]?)|\(\.\*\)")
_PROXY_MAKERS = ("createProxyMiddleware", "legacyCreateProxyMiddleware", "proxy", "httpProxy")


def next_forwards(source: SourceFile) -> Iterator[Forward]:
    literals = (source.entries(node) for node in source.nodes if isinstance(node, ir.Map))
    for number, rewrite in enumerate(literals):
        is_redirect = "permanent" in rewrite or "statusCode" in rewrite
        if is_redirect or "source" not in rewrite or "destination" not in rewrite:
            continue
        line = source.line_of(rewrite["source"])
        if not (urls := source.texts(rewrite["destination"])):
            source.files.add_gap(source.path, line, "the target of a rewrite is computed")
        for path in source.texts(rewrite["source"]):
            pattern = patterns.template_pattern(_PARAMETER.sub(_as_template, path))
            for origin, downstream in map(patterns.split_url, urls):
                downstream = _PARAMETER.sub(lambda name: f"$<{name[1]}>", downstream)
                yield Forward(
                    pattern,
                    origin,
                    source.path,
                    line,
                    "regex",
                    rewrites=(Rewrite(pattern, downstream),),
                    priority=-number,
                    is_conditional="has" in rewrite or "missing" in rewrite,
                    listener=source.path,
                )


def _as_template(parameter: re.Match[str]) -> str:
    name, constraint, repeat = parameter.groups()
    takes_rest = not name or repeat in ("*", "+") or constraint in ("(.*)", "(.+)")
    return f"{{{'*' * takes_rest}{name or ''}{'?' * (repeat == '?')}}}"


def proxy_forwards(source: SourceFile) -> Iterator[Forward]:
    """The first route that fits wins."""
    for number, (contexts, options) in enumerate(_proxies(source)):
        entries = source.entries(options)
        targets = source.texts(entries.get("target", options))
        for context in contexts:
            line = source.line_of(context)
            if not targets:
                source.files.add_gap(source.path, line, "the target of a proxy is computed")
            route = Forward("/", "", source.path, line, priority=-number, listener=source.path)
            route = _on_context(route, context)._replace(rewrites=tuple(_rewrites(entries, source)))
            yield from (route._replace(target=target) for target in targets)


def _proxies(source: SourceFile) -> Iterator[tuple[list[str], ir.Expr]]:
    """The paths of each proxy, with its options or its target."""
    tables = [source.entries(node) for node in source.nodes if isinstance(node, ir.Map)]
    for table in tables:
        if "context" in table and "target" in table:
            yield source.texts(table["context"]), ir.Map("map", tuple(table.items()))
        for context, options in table.items():
            is_url = any(re.match(r"\w+://|\$\{", text) for text in source.texts(options))
            if context.startswith(("/", "^")) and (is_url or "target" in source.entries(options)):
                yield [context], options


def middleware_forwards(source: SourceFile) -> Iterator[Forward]:
    """`app.use(path, createProxyMiddleware(options))`, and express-http-proxy's `proxy(url)`."""
    for number, use in enumerate(source.calls("use")):
        proxy = source.value(use.arguments[-1]) if use.arguments else None
        if not (isinstance(proxy, ir.Call) and ir.last_name(proxy) in _PROXY_MAKERS):
            continue
        given = list(proxy.arguments)
        options = next((e for e in map(source.entries, given) if "target" in e), {})
        targets = source.texts(options.get("target", given[0] if given else None))
        if not targets:
            source.files.add_gap(source.path, use.line, "the target of a proxy is computed")
        mounts = source.texts(use.arguments[0]) if use.arguments[1:] else []
        contexts = source.texts(options.get("pathFilter", given[0] if options else None))
        route = Forward("/", "", source.path, use.line, priority=-number, listener=source.path)
        route = route._replace(rewrites=tuple(_rewrites(options, source)))
        # Express takes off the path of the mount. The middleware put it back until version 3.
        if mounts and not (options and _restores_mount(source)):
            route = route._replace(replacement="")
        routes = [route._replace(path=mount) for mount in mounts]
        for taken in routes or [_on_context(route, context) for context in contexts or ["/"]]:
            yield from (taken._replace(target=target) for target in targets)


def _restores_mount(source: SourceFile) -> bool:
    folders = upwards(parent(source.path))
    manifests = (source.files.text(join(folder, "package.json")) or "" for folder in folders)
    versions = (
        re.search(r'"http-proxy-middleware"\s*:\s*"\D{0,3}(\d)', text) for text in manifests
    )
    major = next((version[1] for version in versions if version), "3")
    return major < "3" or "legacyCreateProxyMiddleware" in source.text


def _on_context(route: Forward, context: str) -> Forward:
    if context.startswith("^"):
        return route._replace(path=context, match="regex")
    return route._replace(path=context.partition("*")[0] or "/", match="prefix")


def _rewrites(options: Mapping[str, ir.Expr], source: SourceFile) -> Iterator[Rewrite]:
    for pattern, replacement in source.entries(options.get("pathRewrite")).items():
        yield from (Rewrite(pattern, text, is_last=True) for text in source.texts(replacement)[:1])
    function = source.value(options.get("rewrite") or options.get("pathRewrite"))
    calls = [node for node in ir.descendants(function) if isinstance(node, ir.Call)]
    for call in reversed(calls):  # The first call of a chain lies deepest.
        if ir.last_name(call) == "replace" and len(call.arguments) == 2:
            old, new = map(source.value, call.arguments)
            if isinstance(old, ir.Call) and ir.last_name(old) == "RegExp" and old.arguments:
                expressions = source.texts(old.arguments[0])
            else:
                expressions = list(map(re.escape, source.texts(old)))
            yield from map(Rewrite, expressions[:1], source.texts(new))
