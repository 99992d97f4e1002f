"""Python has no built-in client, so its imports say which files may call another service."""

import re
from collections.abc import Iterable

from archproof.formats.decoding import decode
from archproof.model.facts import FileFacts
from archproof.source import Source, Unreadable

_CLIENTS = re.compile(
    "request|http|urllib3|curl|treq|twisted|uplink|xmlrpc|zeep|rpc|gql|graphql"
    "|kafka|pika|amqp|mqtt|kombu|nats|pulsar|zmq|faust|faststream|redis|boto|azure|pubsub"
)
_CLIENT_IMPORT = re.compile(
    r"(?:from|import) (?:urllib(?:\.| import )request|requests|httpx|aiohttp|grpc|\w*kafka|\w*pika)"
)
_MANIFEST_SUFFIXES = (".toml", ".txt", ".in", ".cfg", ".lock", ".py", ".yml", "")
_MANIFEST = re.compile(
    r"pyproject\.toml|setup\.(py|cfg)|Pipfile|(poetry|uv)\.lock|environment\.yml"
    r"|requirements.*\.(txt|in)"
)


class PythonClients:
    def may_use_client(self, imports: FileFacts) -> bool:
        names = (
            " ".join([fact.module or "", *fact.symbols]) if fact.package else fact.target_file or ""
            for fact in imports.facts
            if fact.package or "grpc" in (fact.target_file or "")
        )
        return _CLIENTS.search(" ".join(names)) is not None

    def may_wrap_client(self, source: Source, paths: Iterable[str]) -> bool:
        """Whether a manifest requires a client, or one of these files names one."""

        def text_of(path: str) -> str:
            return decode(source.read(path).content)

        manifests = source.listing.matching(_MANIFEST, _MANIFEST_SUFFIXES)
        try:
            texts = (re.sub(r"\S+://\S+|#.*", "", text_of(path)).lower() for path in manifests)
            return any(map(_CLIENTS.search, texts)) or any(
                _CLIENT_IMPORT.search(text_of(path)) for path in paths
            )
        except Unreadable:
            return True
