"""The routes of a Caddyfile."""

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
from archproof.model.deployment import Forward, Rewrite

_PROXIES = ("reverse_proxy", "php_fastcgi")


def caddy_forwards(files: Files, path: str) -> Iterator[Forward]:
    tree = _directives(path, files.text(path) or "")
    # A file with one site needs no braces around it.
    sites = tree if not tree or tree[0].block else [tree[0]._replace(block=tree[1:])]
    snippets = {site.name.strip("()"): site.block for site in sites if site.name.startswith("(")}
    for site in sites:
        imported = (d for line in named(site.block, "import") for d in snippets.get(line.first, ()))
        block = [*site.block, *imported]
        if site.name.startswith("(") or not named(descendants(block), *_PROXIES):
            continue
        addresses = [word.strip(",").rpartition("//")[2] for word in (site.name, *site.arguments)]
        hosts, ports = patterns.virtual_hosts(addresses), patterns.ports_in(addresses)
        listener = f"{path}:{site.line}"
        blank = Forward("/", "", path, site.line, hosts=hosts, listener=listener, ports=ports)
        matchers = {line.name: line for line in descendants(block) if line.name.startswith("@")}
        yield from _routes(block, blank, matchers)


def _directives(path: str, text: str) -> list[Directive]:
    tree = TreeBuilder(path)
    for number, line in enumerate(text.split("\n"), 1):
        line = re.sub(r"\{(?:\$|env\.)([^{}]*)\}", r"${\1}", re.sub(r"(?:^|\s)#.*", "", line))
        if (words := words_of(line)) == ["}"]:
            tree.close(number)
        elif words:
            opens_block = words[-1] == "{"
            tree.add(words[:-1] if opens_block else words, number, opens_block)
    return tree.finish()


def _routes(
    block: Sequence[Directive], outer: Forward, matchers: Mapping[str, Directive]
) -> Iterator[Forward]:
    outer = outer._replace(rewrites=(*outer.rewrites, *_rewrites(block)))
    for directive in named(block, "handle", "handle_path", "route", *_PROXIES):
        has_matcher = directive.first.startswith(("/", "@", "*"))
        routes = _matched(outer, directive.first, matchers) if has_matcher else [outer]
        for route in routes[:100]:
            route = route._replace(line=directive.line)
            if directive.name == "handle_path":
                strip = patterns.remove_prefix(directive.first.rstrip("*"))
                route = route._replace(rewrites=(*route.rewrites, strip))
            if directive.name in _PROXIES:
                listed = (word for to in named(directive.block, "to") for word in to.arguments)
                targets = [*directive.arguments[has_matcher:], *listed] or [""]
                yield from (route._replace(target=target) for target in targets)
            elif named(descendants(directive.block), *_PROXIES):
                yield from _routes(directive.block, route, matchers)
            else:
                yield route


def _matched(route: Forward, matcher: str, matchers: Mapping[str, Directive]) -> list[Forward]:
    paths = [matcher]
    if definition := matchers.get(matcher):
        inline = definition._replace(name=definition.first, arguments=definition.arguments[1:])
        tests = definition.block or [inline]
        paths = [path for test in named(tests, "path") for path in test.arguments] or ["*"]
        route = route._replace(is_conditional=any(test.name != "path" for test in tests))
    return [route if path == "*" else _on_path(route, path) for path in paths]


def _on_path(route: Forward, path: str) -> Forward:
    if "*" in path[:-1]:
        return route._replace(path=f"^{'.*'.join(map(re.escape, path.split('*')))}$", match="regex")
    return route._replace(path=path.rstrip("*"), match="prefix" if path.endswith("*") else "exact")


def _rewrites(block: Sequence[Directive]) -> Iterator[Rewrite]:
    for directive in named(block, "uri", "rewrite"):
        match directive.name, directive.arguments:
            case "uri", [*_, "strip_prefix", prefix]:
                yield patterns.remove_prefix(prefix)
            case "uri", [*_, "replace", old, new]:
                yield Rewrite(re.escape(old), new)
            case "uri", [*_, "path_regexp", pattern, replacement]:
                yield Rewrite(pattern, patterns.with_groups(replacement))
            case "rewrite", ["*", path] | [path]:
                yield Rewrite("^.*$", re.sub(r"\{(?:uri|path)\}", "$0", path))
