"""The links that an indexed commit broke or changed. They are stored under their field names.

Once such a commit is indexed, no current snapshot shows what was there before. So a record is
written then, and stays until one side is repaired.
"""

from typing import NamedTuple, TypeVar

from archproof.links.values import LinkKind
from archproof.model import ids


class BrokenLink(NamedTuple):
    """A use of an endpoint, table, column or export that its provider's commit took away."""

    repo_id: str  # the consumer
    used: str  # the endpoint, as the consumer spells it
    provider: str
    kind: LinkKind
    endpoint: str
    file: str
    line: int
    commit: str  # the provider's last that had it
    component: str | None = None
    doubt: str | None = None  # why the link was only probable
    is_routed: bool = False  # the provider is a gateway, and `file` had its route

    @property
    def is_about_endpoint(self) -> bool:
        """Whether the provider's own code served it."""
        return self.kind not in ("table", "library") and not self.is_routed

    @property
    def key(self) -> str:
        return ids.join(self.repo_id, self.used, self.provider, self.kind, self.endpoint)

    @property
    def tag(self) -> str:
        return self.provider


class SchemaChangedLink(NamedTuple):
    """A file that uses an endpoint, and was written for a schema that has changed since.

    While it stays, its provider is compared with the commit that had the old schema.
    """

    repo_id: str  # the consumer
    file: str  # the consumer's
    provider: str
    kind: LinkKind
    endpoint: str
    commit: str  # the provider's last with the old schema
    required: str = ""  # the names that a request newly needs, with spaces between them
    is_edited: bool = False  # the code of the call has changed since, so it may have caught up

    @property
    def key(self) -> str:
        return ids.join(self.repo_id, self.file, self.provider, self.kind, self.endpoint)

    @property
    def tag(self) -> str:
        return self.provider


LinkRecord = TypeVar("LinkRecord", BrokenLink, SchemaChangedLink)
