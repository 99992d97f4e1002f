"""The incompatible changes to OpenAPI documents and .proto files between two sets of files."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from archproof.formats.openapi import Document, is_openapi, read_openapi
from archproof.formats.proto import read_proto
from archproof.languages import is_test
from archproof.links.shapes import WHOLE, Break, openapi, proto
from archproof.links.values import FileSet
from archproof.model.errors import ArchproofError
from archproof.model.facts import Gap

T = TypeVar("T")
_DOCUMENTS = (".yml", ".yaml", ".json")


class Comparison(NamedTuple):
    breaks: list[tuple[str, Break]]  # each with its file
    gaps: list[Gap]


def compare_files(old: FileSet, new: FileSet, paths: Iterable[str]) -> Comparison:
    """Compares the definitions among `paths`, at which the two sets of files differ."""
    comparison = Comparison([], [])
    changed = [path for path in paths if not is_test(path)]
    if any(path.endswith(".proto") for path in changed):
        _compare_protos(old, new, comparison)
    if documents := [path for path in changed if path.endswith(_DOCUMENTS)]:
        _compare_documents(old, new, documents, comparison)
    return comparison


def _compare_protos(old: FileSet, new: FileSet, comparison: Comparison) -> None:
    def paths(files: FileSet) -> list[str]:
        return [p for p in sorted(files.paths) if p.endswith(".proto") and not is_test(p)]

    gaps: list[Gap] = []
    before, after = _read(old, paths(old), read_proto, []), _read(new, paths(new), read_proto, gaps)
    # A file that no longer parses would read as one that lost everything.
    after |= {gap.file: before[gap.file] for gap in gaps if gap.file in before}
    comparison.gaps.extend(gap for gap in gaps if gap.file in before)
    comparison.breaks.extend(proto.breaks(before, after))


def _compare_documents(
    old: FileSet, new: FileSet, changed: list[str], comparison: Comparison
) -> None:
    def read(path: str, content: bytes) -> Document | None:
        return read_openapi(path, content) if is_openapi(content) else None

    gaps: list[Gap] = []
    before, after = _read(old, changed, read, []), _read(new, changed, read, gaps)
    added = {
        path: document for path, document in after.items() if document and not before.get(path)
    }
    unread = {gap.file: gap for gap in gaps}
    for path, was in before.items():
        if was is None:
            continue
        if path in unread:
            comparison.gaps.append(unread[path])
            continue
        now = after.get(path)
        successors = {path: now} if now else added  # it may have been renamed, or turned into JSON
        options = [
            (name, list(openapi.breaks(was, document))) for name, document in successors.items()
        ]
        if options:
            name, breaks = min(options, key=lambda option: sum(b.field == WHOLE for b in option[1]))
            comparison.breaks.extend((name, change) for change in breaks)
    _note_other_files(old, [p for p in changed if p in before and not before[p]], comparison)


def _note_other_files(old: FileSet, changed: list[str], comparison: Comparison) -> None:
    """Schemas in a file that a document only refers to are not compared."""
    fragments = [p for p in changed if b"properties" in (old.read(p) or b"")]
    candidates = [p for p in sorted(old.paths) if fragments and p.endswith(_DOCUMENTS)]
    texts = _read(old, candidates, lambda _, text: text if is_openapi(text) else b"", [])
    for path in fragments:
        name = path.rpartition("/")[2].encode()
        if user := next((p for p, text in texts.items() if name in text), None):
            message = f"It changed, and the schemas that {user} takes from it were not compared"
            comparison.gaps.append(Gap("invalid_manifest", path, None, message))


def _read(
    files: FileSet, paths: Iterable[str], parse: Callable[[str, bytes], T], gaps: list[Gap]
) -> dict[str, T]:
    parsed = {}
    for path in (path for path in paths if path in files.paths):
        try:
            parsed[path] = parse(path, files.read(path) or b"")
        except ArchproofError as error:
            message = f"Its shapes were not compared: {error.message}"
            gaps.append(
                Gap("invalid_manifest", path, error.span.line if error.span else None, message)
            )
    return parsed
