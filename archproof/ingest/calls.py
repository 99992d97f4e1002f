"""The calls that some files make, found without evaluating a whole repository for them.

Every check of a rule on flows asks for these, and in most the answer is that there are none.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import count

from archproof.ingest.extraction import Extraction
from archproof.ingest.languages import BY_SUFFIX, is_test, suffix_of
from archproof.ingest.parallel import Progress
from archproof.ingest.sources import Source, Unreadable
from archproof.model.facts import FactKind, FileFacts, Gap
from archproof.model.graph import Outline
from archproof.model.text import decode

# Up to this many code files, evaluating all of them takes about a second.
SMALL_REPOSITORY = 500
_IMPORTS: frozenset[FactKind] = frozenset({"imports"})
# Python has no built-in client, so its imports say which files are worth a second reading.
_PYTHON_CLIENTS = re.compile(
    "request|http|urllib3|curl|treq|twisted|uplink|xmlrpc|zeep|rpc|gql|graphql"
    "|kafka|pika|amqp|mqtt|kombu|nats|pulsar|zmq|faust|faststream|redis|boto|azure|pubsub"
)
_MANIFEST_SUFFIXES = (".toml", ".txt", ".in", ".cfg", ".lock", ".py", ".yml", "")
_PYTHON_MANIFEST = re.compile(
    r"pyproject\.toml|setup\.(py|cfg)|Pipfile|(poetry|uv)\.lock|environment\.yml"
    r"|requirements.*\.(txt|in)"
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
        self._followed: set[str] = set()  # those whose imports have been reached too

    def calls(self, paths: Sequence[str], kinds: frozenset[FactKind]) -> dict[str, FileFacts]:
        """Files with nothing to report may be missing."""
        own = self._code(paths)
        languages = set(map(_language_of, own))
        nearby: Iterable[str] = self._outline.owners
        if self.is_partial:
            # Python code that requires no client library is searched only one import deep.
            is_shallow = languages <= {"python"} and not self._requires_python_client
            reached = self._reach(own, is_shallow)
            nearby = (path for path in reached if _may_use_client(path, reached[path]))
        nearby = sorted(path for path in self._code(nearby) if _language_of(path) in languages)
        clients = self._extraction.clients(self._source, nearby) if nearby else {}
        calling = {_language_of(path) for path, used in clients.items() if used.has_sign}
        by_file = {
            path: FileFacts(gaps=tuple(Gap(kind, path, line, text) for kind, line, text in unread))
            for path in own
            if path in clients and (unread := clients[path].unread)
        }
        callers = [path for path in own if _language_of(path) in calling]
        return by_file | (self.endpoints(callers, kinds) if callers else {})

    def endpoints(self, paths: Sequence[str], kinds: frozenset[FactKind]) -> dict[str, FileFacts]:
        own = self._code(paths)
        within = frozenset(self._reach(own)) if self.is_partial else None
        return self._extraction.facts(self._source, own, kinds, self._progress, within=within)

    def _code(self, paths: Iterable[str]) -> list[str]:
        return [path for path in paths if path not in self._outline.opaque and not is_test(path)]

    def _reach(self, paths: Sequence[str], is_shallow: bool = False) -> Mapping[str, FileFacts]:
        """The imports of these files, of those asked for before, and of all that they lead to."""
        outline, reached, frontier = self._outline, self._reached, set(paths)
        for step in count():
            if missing := sorted(frontier - reached.keys()):
                reached |= self._extraction.facts(self._source, missing, _IMPORTS)
            if not frontier or (is_shallow and step):
                break
            self._followed |= frontier
            targets = {fact.target_file for path in frontier for fact in reached[path].facts}
            frontier = {path for target in targets if target for path in outline.files_at(target)}
            frontier = (frontier & outline.owners.keys()) - self._followed
        return reached

    @cached_property
    def _requires_python_client(self) -> bool:
        by_suffix = self._source.listing.by_suffix
        paths = (path for suffix in _MANIFEST_SUFFIXES for path in by_suffix.get(suffix, ()))
        for path in filter(_PYTHON_MANIFEST.search, paths):
            try:
                text = decode(self._source.read(path).content)
            except Unreadable:
                return True
            if _PYTHON_CLIENTS.search(re.sub(r"\S+://\S+|#.*", "", text).lower()):
                return True
        return False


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
