"""The calls that some files make, found without evaluating a whole repository for them.

Every check of a rule on flows asks for these, and in most the answer is that there are none.
"""

import re
from collections.abc import Mapping, Sequence

from archproof.ingest.extraction import Extraction
from archproof.ingest.languages import BY_SUFFIX, is_test, suffix_of
from archproof.ingest.parallel import Progress
from archproof.ingest.sources import Source
from archproof.model.facts import FactKind, FileFacts
from archproof.model.graph import Outline

# Up to this many code files, evaluating all of them takes about a second.
SMALL_REPOSITORY = 500
_IMPORTS: frozenset[FactKind] = frozenset({"imports"})
# Python has no built-in client, so its imports say which files are worth a second reading.
_PYTHON_CLIENTS = re.compile(
    "request|http|urllib3|curl|treq|twisted|uplink|xmlrpc|zeep|rpc|gql|graphql"
    "|kafka|pika|amqp|mqtt|kombu|nats|pulsar|zmq|faust|faststream|redis|boto|azure|pubsub"
)


class Nearby:
    """Evaluates some files together with all that they import, since a wrapper may lie there."""

    def __init__(
        self, extraction: Extraction, source: Source, outline: Outline, progress: Progress | None
    ) -> None:
        self._extraction, self._source, self._outline = extraction, source, outline
        self._progress = progress
        # Code that the files do not import may add to a URL, so a small repository is read whole.
        self.is_partial = len(outline.owners) > SMALL_REPOSITORY
        self._reached: dict[str, FileFacts] = {}

    def calls(self, paths: Sequence[str], kinds: frozenset[FactKind]) -> dict[str, FileFacts]:
        """Files with nothing to report may be missing."""
        own = self._code(paths)
        if self.is_partial:
            reached = self._reach(own)
            nearby = self._code([path for path in reached if _may_use_client(path, reached[path])])
        else:
            nearby = self._code(list(self._outline.owners))
        languages = set(map(_language_of, own))
        nearby = sorted(path for path in nearby if _language_of(path) in languages)
        clients = self._extraction.clients(self._source, nearby) if nearby else {}
        calling = {_language_of(path) for path, used in clients.items() if used.has_sign}
        unread = ((path, clients[path].gaps(path)) for path in own if path in clients)
        by_file = {path: FileFacts(gaps=gaps) for path, gaps in unread if gaps}
        callers = [path for path in own if _language_of(path) in calling]
        return by_file | (self.endpoints(callers, kinds) if callers else {})

    def endpoints(self, paths: Sequence[str], kinds: frozenset[FactKind]) -> dict[str, FileFacts]:
        own = self._code(paths)
        within = frozenset(self._reach(own)) if self.is_partial else None
        return self._extraction.facts(self._source, own, kinds, self._progress, within=within)

    def _code(self, paths: Sequence[str]) -> list[str]:
        return [path for path in paths if path not in self._outline.opaque and not is_test(path)]

    def _reach(self, paths: Sequence[str]) -> Mapping[str, FileFacts]:
        """The imports of these files, of those asked for before, and of all that they lead to."""
        outline, frontier = self._outline, set(paths) - self._reached.keys()
        while frontier:
            found = self._extraction.facts(self._source, sorted(frontier), _IMPORTS)
            self._reached |= found
            facts = (fact for file in found.values() for fact in file.facts)
            targets = {fact.target_file for fact in facts if fact.target_file}
            frontier = {path for target in targets for path in outline.files_at(target)}
            frontier = (frontier & outline.owners.keys()) - self._reached.keys()
        return self._reached


def _may_use_client(path: str, imports: FileFacts) -> bool:
    if _language_of(path) != "python":
        return True
    names = (
        " ".join([fact.module or "", *fact.symbols]) if fact.package else fact.target_file or ""
        for fact in imports.facts
        if fact.package or "grpc" in (fact.target_file or "")
    )
    return _PYTHON_CLIENTS.search(" ".join(names)) is not None


def _language_of(path: str) -> str:
    language = BY_SUFFIX.get(suffix_of(path))
    return language.module if language else ""
