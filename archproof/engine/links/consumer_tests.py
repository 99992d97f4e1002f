"""Which of a consumer's tests exercise one of its lines, as far as reading the code shows."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from archproof.engine.context import RequestContext
from archproof.engine.links.organisation import revision_of
from archproof.engine.revisions import Revision
from archproof.extract.callers import Callers, Mention
from archproof.languages import Language, is_test, running_language
from archproof.links.linking import fit_of
from archproof.links.organisation import Organisation
from archproof.links.services import home_of
from archproof.links.values import Site
from archproof.model.errors import ArchproofError


class CoveringTest(NamedTuple):
    file: str
    line: int | None
    how: Literal["calls", "requests", "imports"]
    through: tuple[str, ...] = ()  # the route, if any, and the functions on the way to the line


class ConsumerTests:
    def __init__(
        self, context: RequestContext, organisation: Organisation, revision: Revision | None
    ) -> None:
        """`revision` is that of the repository at hand."""
        self._context, self._organisation, self._revision = context, organisation, revision
        self._callers, self._requests = cache(self._open), cache(self._read_requests)
        self.of = cache(self._of)

    def _of(self, repo_id: str, file: str, line: int) -> list[CoveringTest] | None:
        """One for each file of tests, with the firmest first. None if the code cannot be read."""
        language = running_language(file)
        if language is None or language.resolver is None:
            return None
        try:
            callers = self._callers(repo_id, language)
            mentions = list(callers.leading_to(file, line))
            tests = [
                *(CoveringTest(m.file, m.line, "calls", m.through) for m in mentions),
                *self._requesting(repo_id, mentions),
                *(CoveringTest(test, None, "imports") for test in callers.importing(file)),
            ]
        except (ArchproofError, RecursionError):
            return None
        firsts: dict[str, CoveringTest] = {}
        for test in (test for test in tests if is_test(test.file)):
            firsts.setdefault(test.file, test)
        return list(firsts.values())

    def _open(self, repo_id: str, language: Language) -> Callers:
        revision = self._revision
        if revision is None or repo_id != self._organisation.checked:
            revision = revision_of(self._context, self._organisation.repository(repo_id))
        return Callers(revision.repository.workspace.project(revision.source), language)

    def _requesting(self, repo_id: str, mentions: list[Mention]) -> Iterator[CoveringTest]:
        """The tests that request a route whose handler leads to the line."""
        repository, ways = self._organisation.repository(repo_id), defaultdict(list)
        for mention in mentions:
            ways[mention.file, mention.line].append(mention.through)
        for route in repository.sites(["serves_route"]):
            for through in ways.get((route.placed.file, route.fact.line), [])[:1]:
                home = home_of(route.placed.file, repository.profile)
                for call in self._requests(repo_id):
                    # The tests of another service request that service's routes.
                    theirs = home_of(call.placed.file, repository.profile)
                    is_ours = theirs == home or theirs not in repository.profile.applications
                    if is_ours and fit_of(call, route):
                        way = (route.address.name, *through)
                        yield CoveringTest(call.placed.file, call.fact.line, "requests", way)

    def _read_requests(self, repo_id: str) -> list[Site]:
        graph = self._organisation.repository(repo_id).graph
        tests = list(filter(is_test, graph.outline.owners))
        records = graph.records(tests, frozenset({"calls_route"})).values()
        facts = (placed for record in records for placed in record.facts)
        return [Site(repo_id, p) for p in facts if p.kind == "calls_route" and p.fact.endpoint]
