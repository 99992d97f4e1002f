"""Unsaved text laid over another source."""

from collections.abc import Mapping

from archproof.source import Blob, Listing, Source, Unreadable


class Overlay:
    def __init__(self, base: Source | None, changes: Mapping[str, bytes | None]) -> None:
        """A change of None deletes the file."""
        self._base = base
        self._changes = {
            path: None if content is None else Blob.of(content) for path, content in changes.items()
        }
        below = base.listing if base else Listing((), {})
        written = {path for path, blob in self._changes.items() if blob}
        deleted = self._changes.keys() - written
        self.listing = below
        if not written <= below.files or deleted:
            links = {link: text for link, text in below.links.items() if link not in changes}
            self.listing = Listing((below.files | written) - deleted, links, below.submodules)

    def content_id(self, path: str) -> str:
        if self._base and path not in self._changes:
            return self._base.content_id(path)
        return self.read(path).id

    def read(self, path: str) -> Blob:
        if self._base and path not in self._changes:
            return self._base.read(path)
        blob = self._changes.get(path)
        if blob is None:
            raise Unreadable("there is no such file")
        return blob
