"""Requests and messages, and the line to which each belongs.

Each function is first run on its own. If a parameter then stands for the path or the topic, the
function is a wrapper: its callers are followed, and the fact belongs to the one that knows it.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from archproof.extract.endpoints.evaluation.arguments import Call
from archproof.extract.endpoints.evaluation.texts import Pieces, expand, expand_together, holes
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    Code,
    Handle,
    Owner,
    Site,
    Text,
    Unknown,
    Value,
    force,
)
from archproof.extract.endpoints.evaluation.world import World
from archproof.extract.endpoints.findings import author, findings, report, verb_of
from archproof.extract.endpoints.findings.urls import joined, read_url
from archproof.model.budget import spend
from archproof.model.fact_data import EndpointData
from archproof.model.facts import FactKind

BASE = "<base>"  # the field in which a client keeps its base URL
_STEPS_PER_READING = 10
_ASSET = re.compile(r"(?!/api/).*\.(json|svg|png|jpe?g|css|js|html|md|txt|wasm|xml)")


@dataclass(eq=False, repr=False)
class Client(Handle):
    resolves: bool = False  # see `urls.joined`
    is_guess: bool = False  # only its name says that it is a client
    # Gives the full URL, once all that configures the client has been evaluated.
    complete: Callable[[Value], Value] | None = None

    def url(self, given: Value) -> Value:
        if self.complete:
            return self.complete(given)
        names = (BASE, "baseURL", "baseUrl", "BaseAddress", "base_url")
        base = next((self.fields[name] for name in reversed(names) if name in self.fields), NULL)
        return given if force(base) is NULL else joined(base, given, self.resolves)


def given_client(call: Call, kind: str, resolves: bool = False) -> Client:
    """For a `type` rule: a client that someone else may have given a base URL."""
    owner = call.receiver.owner
    return Client(kind, {BASE: Unknown("base", owner, is_silent=True)}, owner, resolves)


class Message(NamedTuple):
    kind: FactKind
    framework: str
    chain: tuple[Site, ...]  # the calls that led here, outermost first
    author: Site
    target: Value
    method: Value = NULL
    client: Client | None = None


class _Reading(NamedTuple):
    endpoint: str | None
    is_sure: bool
    wrappers: frozenset[Owner]  # whose callers know the endpoint
    helpers: frozenset[Owner]  # whose callers may know its prefix or its method
    host: str | None
    data: EndpointData


def request(
    call: Call, method: Value, url: Value, client: Client | None = None, framework: str = ""
) -> Value:
    """Reports a request, and gives what stands for its response."""
    name = framework or (client.kind.partition(".")[0] if client else "")
    return _record(call, "calls_route", name, url, method, client)


def topic(call: Call, kind: FactKind, framework: str, name: Value, is_sure: bool) -> Value:
    return _record(call, kind, framework, name, NULL, Client(framework, is_guess=not is_sure))


def _record(
    call: Call,
    kind: FactKind,
    framework: str,
    target: Value,
    method: Value,
    client: Client | None,
) -> Value:
    world, callers = call.world, call.frame.callers
    chain = (*(caller.site for caller in callers), call.site)
    origin = author(call.site, callers, target)
    message = Message(kind, framework, chain, origin, target, method, client)
    findings(world).messages.append(message)
    world.wanted.update(site.path for site in chain)
    for reading in _readings(message):
        for owner in sorted(
            reading.wrappers | reading.helpers, key=lambda o: (o.module.path, o.name)
        ):
            world.heat(owner, owner in reading.wrappers)
        if call.frame.code and reading.endpoint:
            call.frame.code.is_eventful = True
    return Unknown("response")


def _owners(unknowns: Iterable[Unknown]) -> frozenset[Owner]:
    return frozenset(unknown.owner for unknown in unknowns if unknown.owner)


def _readings(message: Message) -> Iterator[_Reading]:
    client = message.client
    choices = (
        (method, pieces)
        for method, given in expand_together(message.method, message.target)
        for pieces in (expand(client.url(Text(given))) if client else [given])
    )
    for method, pieces in choices:
        spend(_STEPS_PER_READING)
        if message.kind != "calls_route":
            yield _topic_reading(pieces, not (client and client.is_guess))
            continue
        url, verb = read_url(pieces), verb_of(method)
        is_asset = url.path and not url.host and not url.bases and _ASSET.fullmatch(url.path)
        if is_asset or not url.is_http:
            continue
        for hole in url.ids:
            if isinstance(hole.owner, Code) and hole.name == hole.parameter:
                hole.owner.plain.add(hole.parameter)
        settings = (url.env,) if url.env else ()
        is_sure = url.is_sure and not (client and client.is_guess)
        is_sure = is_sure and bool(verb) and not any(hole.is_silent for hole in holes(method))
        yield _Reading(
            f"{verb or 'ANY'} {url.path}" if url.path else None,
            is_sure,
            _owners(url.missing),
            _owners([*url.bases, *holes(method)]) - {client.owner if client else None},
            url.host,
            EndpointData(method=None if url.path else verb or None, settings=settings),
        )


def _topic_reading(pieces: Pieces, is_sure: bool) -> _Reading:
    loud = [hole for hole in holes(pieces) if not hole.is_silent]
    text = "".join(
        p if isinstance(p, str) else "" if p.is_silent else f"{{{p.name or '_'}}}" for p in pieces
    )
    is_known = any(isinstance(piece, str) and piece.strip("./:-_") for piece in pieces)
    settings = tuple(hole.env for hole in holes(pieces) if hole.env)[:1]
    wrappers = frozenset() if is_known else _owners(loud)
    return _Reading(
        text if is_known else None,
        is_sure and not loud,
        wrappers,
        _owners(holes(pieces)) if not loud else frozenset(),
        None,
        EndpointData(settings=settings),
    )


def conclude(world: World) -> None:
    read: list[tuple[Message, list[_Reading]]] = []

    def add_readings(message: Message) -> None:
        read.append((message, list(_readings(message))))

    for message in list(findings(world).messages):
        world.bounded(message.author, add_readings, message)
    by_chain: dict[tuple[Site, ...], list[_Reading]] = defaultdict(list)
    for message, readings in read:
        by_chain[message.chain] += readings
    by_site: dict[tuple[Site, FactKind], list[tuple[Message, _Reading]]] = defaultdict(list)
    for message, readings in read:
        site = _site(message, by_chain)
        for reading in readings:
            if site and not any(owner.is_called for owner in reading.wrappers):
                by_site[site, message.kind].append((message, reading))
    for (site, kind), options in by_site.items():
        world.bounded(site, _report_best, world, site, kind, options)


def _report_best(
    world: World, site: Site, kind: FactKind, options: list[tuple[Message, _Reading]]
) -> None:
    best = max(_rank(*option) for option in options)
    for message, reading in options:
        if _rank(message, reading) == best:
            report(
                world,
                site,
                kind,
                reading.endpoint,
                message.framework,
                reading.is_sure,
                reading.host,
                reading.data,
            )


def _rank(message: Message, reading: _Reading) -> tuple[bool, ...]:
    """What was found with real arguments beats what was found without."""
    client = message.client
    is_helped = not any(owner.is_called for owner in reading.helpers)
    return (
        not reading.wrappers,
        is_helped,
        not (client and client.is_guess),
        not (client and client.owner),
    )


def _site(message: Message, by_chain: dict[tuple[Site, ...], list[_Reading]]) -> Site | None:
    """Going outwards, the first call that does not leave the endpoint to its caller."""
    chain = message.chain
    for index in range(len(chain) - 1, 0, -1):
        alone = by_chain.get(chain[index:])
        if alone is None and chain[index] == message.author:
            return chain[index]
        if alone is not None and not any(isinstance(o, Code) for e in alone for o in e.wrappers):
            return chain[index]
    return chain[0]
