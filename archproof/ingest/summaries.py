"""Runs a reader over files: from the cache where it can, in parallel where it must parse."""

import os
import re
import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from archproof.ingest.analysis import Reader
from archproof.ingest.cache import SummaryCache
from archproof.ingest.languages import suffix_of
from archproof.ingest.sources import Source, Unreadable
from archproof.ingest.version import extractor_version
from archproof.model.text import decode

Progress = Callable[[int, int], None]  # files parsed, and files to parse
_MAX_THREADS = 8
# No import is found in these, which would read as a file that has none.
_STAND_INS = {
    b"version https://git-lfs.github.com/spec/": "it is a Git LFS pointer, and not the file",
    b"\0GITCRYPT\0": "it is encrypted by git-crypt",
}


class Summary(NamedTuple):
    content_id: str
    value: Any


def summarise(
    reader: Reader[Any],
    source: Source,
    paths: Sequence[str],
    cache: SummaryCache | None,
    progress: Progress | None = None,
) -> dict[str, Summary | Unreadable]:
    def key(path: str, content_id: str) -> str:
        return f"{extractor_version()}:{reader.name}:{suffix_of(path)}:{content_id}"

    found: dict[str, Summary | Unreadable] = {}
    ids = {}
    for path in paths:
        try:
            ids[path] = source.content_id(path)
        except Unreadable as error:
            found[path] = error
    cached = cache.get([key(*item) for item in ids.items()]) if cache else {}
    missing = []
    for path, content_id in ids.items():
        if key(path, content_id) in cached:
            found[path] = Summary(content_id, cached[key(path, content_id)])
        else:
            missing.append(path)
    fresh: dict[str, Any] = {}

    def parse(path: str) -> None:
        try:
            blob = source.read(path)
            _require_source(blob.content)
            value = reader.read(suffix_of(path), blob.content)
        except Unreadable as error:
            found[path] = error
        except RecursionError:
            found[path] = Unreadable("it is nested too deeply")
        else:
            # Keyed by the bytes that were parsed: the file may have changed since it was hashed.
            fresh[key(path, blob.id)] = value
            found[path] = Summary(blob.id, value)
        if progress:
            progress(len(found) - len(paths) + len(missing), len(missing))

    _in_parallel(parse, missing)
    if cache:
        cache.put(fresh)
    return found


def _require_source(content: bytes) -> None:
    for start, reason in _STAND_INS.items():
        if content.startswith(start):
            raise Unreadable(reason)
    # As PowerShell's `>>` leaves a file that was UTF-8.
    if 0 in content and re.search(r"(?:[ -~]\0){8}", decode(content)):
        raise Unreadable("a part of it is in UTF-16. Save all of it in one encoding")


def _in_parallel(work: Callable[[str], None], items: list[str]) -> None:
    """Threads, since tree-sitter releases the GIL and servers and task workers cannot fork.

    concurrent.futures would do, but importing it takes longer than parsing a few files.
    """
    pending = items[::-1]
    failures: list[BaseException] = []

    def drain() -> None:
        try:
            while not failures:
                try:
                    item = pending.pop()
                except IndexError:
                    return
                work(item)
        except BaseException as error:
            failures.append(error)

    helpers = min(os.cpu_count() or 1, _MAX_THREADS, len(items)) - 1
    threads = [threading.Thread(target=drain, daemon=True) for _ in range(helpers)]
    for thread in threads:
        thread.start()
    drain()
    for thread in threads:
        thread.join()
    if failures:
        raise failures[0]
