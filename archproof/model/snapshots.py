"""The name under which one commit of one repository is stored."""

import hashlib
import json
from typing import NamedTuple

from archproof.model.errors import ArchproofError, Outdated


class Snapshot(NamedTuple):
    """The whole of one commit under one spec. It never changes."""

    repo_id: str
    commit: str
    extractor_version: str  # a digest of all the code that made it
    policy_digest: str  # a digest of everything that decides how facts are placed

    @property
    def key(self) -> str:
        return digest_of(self)


def digest_of(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, check_circular=False).encode()).hexdigest()[:32]


def pruned_in_use() -> ArchproofError:
    """The error for a snapshot that is gone, which would otherwise read as empty, and pass."""
    return Outdated("store_failed", "the snapshot was pruned while in use; retry")
