"""The calls that no longer arrive, because a gateway's routes have changed."""

import re
from collections.abc import Iterator, Sequence

from archproof.languages import BY_SUFFIX, suffix_of
from archproof.links import search
from archproof.links.organisation import Organisation
from archproof.links.removals import arrives, at_commit
from archproof.links.repositories import LinkedRepository
from archproof.links.values import FileSet, Link, placeholder_provider
from archproof.model.errors import ArchproofError

_DECLARES_ROUTES = re.compile(rb"(?i)proxy|rewrites|RouteLocator|HandlerFunctions|MapForwarder")


def may_change_routes(changed: Sequence[str], earlier: FileSet) -> bool:
    """Any file of configuration may, but code only if it spoke of routes."""
    if any(suffix_of(path) not in BY_SUFFIX for path in changed):
        return True
    try:
        contents = (earlier.read(path) or b"" for path in changed if path in earlier.paths)
        return any(map(_DECLARES_ROUTES.search, contents))
    except ArchproofError:
        return True


def unrouted(now: Organisation, earlier: LinkedRepository, commit: str | None) -> Iterator[Link]:
    """Each link ends at the gateway's line that used to send the call on."""
    repo_id, before = earlier.repo_id, now.with_here(earlier)
    ranges = list(before.forwarding.ranges_through(repo_id))
    before.sites(["calls_route"], ranges, {repo_id})  # It has to meet the callers' repositories.
    # The calls are today's, since the change may have moved or repaired some of them.
    calls = now.sites(["calls_route"], ranges)
    passing = {
        link.caller: (link, line)
        for link in search.links_from(before, calls)
        for line in link.via
        if line.repo_id == repo_id
    }
    current = search.links_from(now, list(passing))
    arriving = {link.caller for link in current if arrives(link)}
    for call, (link, line) in passing.items():
        if call in arriving:
            continue
        gone = placeholder_provider(repo_id, call.address, None, line.file, line.line)
        link = link._replace(callee=at_commit([gone], commit)[0], via=(), sent_on=None)
        if any(arrival.service is None for arrival in now.forwarding.arrivals(call)):
            link = link._replace(confidence="probable", doubt="its new target is not indexed")
        yield link
