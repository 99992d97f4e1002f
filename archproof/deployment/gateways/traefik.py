"""The routes of Traefik, in the file provider's files and in the labels of containers."""

import re
from collections.abc import Iterator, Sequence

from archproof.deployment.gateways import patterns
from archproof.deployment.gateways.keys import Key, key_tree
from archproof.model.deployment import Forward, Rewrite, Workload

_TOKEN = re.compile(r"(!?)\s*(\w+)\(((?:\s*(?:`[^`]*`|\"[^\"]*\")\s*,?)*)\s*\)|&&|\|\||!?\(|\)")
_MAX_ALTERNATIVES = 64

_Test = tuple[str, list[str]]  # a matcher's name and its arguments


def traefik_forwards(http: Key) -> Iterator[Forward]:
    for router in http["routers"]:
        service = http["services"][_local(router["service"].text)]
        weighted = (http["services"][_local(s["name"].text)] for s in service["weighted.services"])
        servers = (server for s in (service, *weighted) for server in s["loadbalancer.servers"])
        for url in (url for server in servers for url in server["url"].texts):
            yield from router_forwards(router, http, patterns.split_url(url)[0])


def labelled_forwards(workloads: Sequence[Workload]) -> Iterator[Forward]:
    """The workloads are those that run together. One may use another's middleware."""
    shared = key_tree(label for workload in workloads for label in workload.labels)["traefik.http"]
    for workload in workloads:
        labels = key_tree(workload.labels)["traefik"]
        if labels["enable"].is_false or workload.product == "traefik":
            continue
        forwards = [
            forward
            for router in labels["http.routers"]
            if not router["service"].text.endswith("@internal")
            for forward in router_forwards(router, shared, workload.name)
        ]
        forwards += _of_version_1(labels["frontend.rule"], workload.name)
        if not forwards and labels["enable"].is_true:  # The default rule tests the host alone.
            route = labels["enable"].forward()
            forwards.append(route._replace(target=workload.name, hosts=(workload.name,)))
        yield from (forward._replace(variant=workload.variant) for forward in forwards)


def _local(name: str) -> str:
    return name.partition("@")[0]


def router_forwards(router: Key, http: Key, target: str) -> Iterator[Forward]:
    if not (rule := router["rule"].text):
        return
    route = (
        router["rule"]
        .forward()
        ._replace(
            target=target,
            rewrites=tuple(_rewrites(router["middlewares"].items, http["middlewares"])),
            priority=patterns.whole_number(router["priority"].text) or len(rule),
        )
    )
    for tests in _alternatives(_TOKEN.finditer(rule[:2000])):
        forwards = [route]
        for name, arguments in tests:
            tested = (new for forward in forwards for new in _tested(forward, name, arguments))
            forwards = list(tested)[:_MAX_ALTERNATIVES]
        yield from forwards


def _alternatives(tokens: Iterator[re.Match[str]], depth: int = 0) -> list[list[_Test]]:
    """The rule up to a closing bracket, as lists of tests of which all must hold."""
    done: list[list[_Test]] = []
    current: list[list[_Test]] = [[]]
    for token in tokens:
        if token[0] == ")":
            break
        if token[0] == "||":
            done, current = done + current, [[]]
        elif token[2]:
            arguments = re.findall(r"[`\"]([^`\"]*)[`\"]", token[3])
            current = [[*tests, (token[1] + token[2], arguments)] for tests in current]
        elif token[0] != "&&" and depth < 20:
            inner = _alternatives(tokens, depth + 1)
            inner = [[("!", [])]] if token[0] == "!(" else inner
            current = [tests + more for tests in current for more in inner][:_MAX_ALTERNATIVES]
    return (done + current)[:_MAX_ALTERNATIVES]


def _tested(route: Forward, name: str, arguments: list[str]) -> Iterator[Forward]:
    if name == "Host":
        yield route._replace(hosts=patterns.virtual_hosts(arguments))
    elif name == "Method":
        yield route._replace(methods=tuple(method.upper() for method in arguments))
    elif name == "PathPrefix":
        yield from (route._replace(path=path, match="prefix") for path in arguments)
    elif name == "Path":
        yield from (patterns.on_template(route, path) for path in arguments)
    elif name == "PathRegexp":
        yield from (route._replace(path=path, match="regex") for path in arguments)
    else:
        yield route._replace(is_conditional=True)


def _rewrites(names: list[str], middlewares: Key) -> Iterator[Rewrite]:
    for middleware in (middlewares[_local(name)] for name in names):
        chained = (middlewares[_local(name)] for name in middleware["chain.middlewares"].items)
        for step in (middleware, *chained):
            if prefixes := step["stripprefix.prefixes"].items:
                yield Rewrite(f"^(?:{'|'.join(map(re.escape, prefixes))})", "")
            elif expressions := step["stripprefixregex.regex"].items:
                yield Rewrite(f"^(?:{'|'.join(expressions)})", "")
            elif prefix := step["addprefix.prefix"].text:
                yield patterns.add_prefix(prefix)
            elif path := step["replacepath.path"].text:
                yield Rewrite("^.*$", path)
            elif pattern := step["replacepathregex.regex"].text:
                yield Rewrite(
                    pattern, patterns.with_groups(step["replacepathregex.replacement"].text)
                )


def _of_version_1(rule: Key, target: str) -> list[Forward]:
    """Its rules read `Host:shop.io;PathPrefixStrip:/api`."""
    forwards = [rule.forward()._replace(target=target, priority=len(rule.text))] if rule else []
    for test in filter(None, rule.text.split(";")[:4]):
        name, _, listed = test.strip().partition(":")
        arguments = [argument.strip() for argument in listed.split(",")[:8]]
        if name.endswith("Strip"):
            forwards = [forward._replace(replacement="") for forward in forwards]
        name = name.removesuffix("Strip")
        forwards = [new for forward in forwards for new in _tested(forward, name, arguments)]
    return forwards
