"""The version of extraction, which keys cached summaries and stored snapshots."""

import hashlib
import os
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path


@cache
def extractor_version() -> str:
    """A digest of the code that extracts, so that no one has to remember to raise a number."""
    digest = hashlib.sha256(repr(sys.version_info[:2]).encode())
    package = Path(__file__).parent.parent
    for part in ("ingest", "model"):
        for folder, subfolders, names in os.walk(package / part):
            subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
            for name in sorted(names):
                with open(os.path.join(folder, name), "rb") as file:
                    digest.update(file.read())
    # The names of the grammars' metadata folders hold their versions, and listing them is far
    # cheaper than importing importlib.metadata.
    bindings = find_spec("tree_sitter")
    if bindings and bindings.origin:
        installed = os.listdir(Path(bindings.origin).parent.parent)
        digest.update(repr(sorted(n for n in installed if n.startswith("tree_sitter"))).encode())
    return digest.hexdigest()[:16]
