"""Digests of the code whose output is kept, so that no one has to remember to raise a number."""

import hashlib
import os
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from archproof.source.parallel import WorkAhead

_PACKAGE = Path(__file__).parent.parent
EXTRACTING = ("extract", "deployment", "languages", "source", "formats", "model")
# The engine, which indexes, and the other packages that it may use.
INDEXING = ("engine", "query", "policy", "graph", "exemptions", "links", "spec", "store")
_early_digest = WorkAhead[str]()


def digesting_ahead() -> AbstractContextManager[None]:
    return _early_digest.start(_extractor_digest)


@cache
def extractor_version() -> str:
    """Keys the cached summaries. Every check needs it, so it reads as little as it can."""
    return _early_digest.take() or _extractor_digest()


def _extractor_digest() -> str:
    # The names of the grammars' metadata folders hold their versions, and listing them is far
    # cheaper than importing importlib.metadata.
    bindings = find_spec("tree_sitter")
    origin = bindings and bindings.origin
    installed = os.listdir(Path(origin).parent.parent) if origin else []
    grammars = sorted(name for name in installed if name.startswith("tree_sitter"))
    return _digest(repr((sys.version_info[:2], grammars)), EXTRACTING)


@cache
def snapshot_version() -> str:
    """Keys the stored snapshots, which also hold components, contracts and the keys of links."""
    return _digest(extractor_version(), INDEXING)


def _digest(seed: str, packages: Iterable[str]) -> str:
    """Hashes every file in the packages, code or data."""
    digest = hashlib.sha256(seed.encode())
    for package in packages:
        for folder, subfolders, names in os.walk(_PACKAGE / package):
            subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
            for name in sorted(names):
                with open(os.path.join(folder, name), "rb") as file:
                    digest.update(file.read())
    return digest.hexdigest()[:16]
