"""Scans a checkout on another core, while a command is still importing the rest of itself."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from archproof.source import Listing
from archproof.source.git import Git, checkout_of
from archproof.source.parallel import WorkAhead
from archproof.source.scan import DiskScan, scan_checkout
from archproof.source.untouched import git_index

# A scan as `marshal` can carry it: the joined file names, links, submodules, raw names, sparse
# files and the hash.
_Marshalled = tuple[str, dict[str, str], dict[str, str], dict[str, bytes], dict[str, str], str]
early_scans = WorkAhead[_Marshalled]()  # by the root of the checkout
early_stats = WorkAhead[tuple[str, str]]()


def scanning_ahead(root: Path | None) -> AbstractContextManager[None]:
    if root is None or checkout_of(root) is None:
        return nullcontext()
    return early_scans.start(lambda: _marshalled(scan_checkout(Git(root))), root)


def comparing_ahead(root: Path | None) -> AbstractContextManager[None]:
    """Finds the touched files, which a check needs only after it has listed them all."""
    if root is None or checkout_of(root) is None:
        return nullcontext()
    return early_stats.start(lambda: git_index(Git(root)).tracked_and_touched(), root)


def scanned_ahead(root: Path) -> DiskScan | None:
    """Returns the early scan, once. It has no `directories`, so it cannot be watched."""
    if (scan := early_scans.take(root)) is None:
        return None
    files, links, submodules, raw_names, sparse, hash_name = scan
    listing = Listing(files.split("\0") if files else (), links, submodules)
    return DiskScan(listing, raw_names, sparse, {}, hash_name)


def _marshalled(scan: DiskScan) -> _Marshalled:
    listing = scan.listing
    files = "\0".join(listing.files)
    return files, listing.links, listing.submodules, scan.raw_names, scan.sparse, scan.hash_name
