"""Scans a checkout on another core, while a command is still importing the rest of itself."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from archproof.source import Listing
from archproof.source.git import Git, checkout_of
from archproof.source.parallel import Forked, can_fork
from archproof.source.scan import DiskScan, scan_checkout

# A scan as `marshal` can carry it: the joined file names, links, submodules, raw names and sparse
# files.
_Marshalled = tuple[str, dict[str, str], dict[str, str], dict[str, bytes], dict[str, str]]
_started: dict[Path, Forked[_Marshalled]] = {}


@contextmanager
def scanning_ahead(root: Path | None) -> Iterator[None]:
    if root is None or not can_fork() or checkout_of(root) is None:
        yield
        return
    with Forked(lambda: _marshalled(scan_checkout(Git(root)))) as _started[root]:
        try:
            yield
        finally:
            _started.pop(root, None)


def is_scanning() -> bool:
    return any(scan.is_at_work() for scan in _started.values())


def scanned_ahead(root: Path) -> DiskScan | None:
    """Returns the early scan, once. It has no `directories`, so it cannot be watched."""
    if root not in _started:
        return None
    files, links, submodules, raw_names, sparse = _started.pop(root).result()
    listing = Listing(files.split("\0") if files else (), links, submodules)
    return DiskScan(listing, raw_names, sparse, {})


def _marshalled(scan: DiskScan) -> _Marshalled:
    listing = scan.listing
    files = "\0".join(listing.files)
    return files, listing.links, listing.submodules, scan.raw_names, scan.sparse
