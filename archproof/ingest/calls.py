"""The calls that some files make, found without evaluating a whole repository for them.

Every check of a rule on flows asks for these, and in most the answer is that there are none.
"""

from collections.abc import Sequence, Set
from typing import NamedTuple

from archproof.ingest.extraction import Extraction
from archproof.ingest.languages import BY_SUFFIX, is_test, suffix_of
from archproof.ingest.parallel import Progress
from archproof.ingest.sources import Source
from archproof.model.facts import CALL_KINDS, FactKind, FileFacts
from archproof.model.graph import Outline

# Up to this many code files, evaluating all of them takes about a second.
SMALL_REPOSITORY = 500
_IMPORTS: frozenset[FactKind] = frozenset({"imports"})


class Calls(NamedTuple):
    by_file: dict[str, FileFacts]  # files with nothing to report may be missing
    is_partial: bool  # code that these files do not import may yet add to a URL


def calls_in(
    extraction: Extraction,
    source: Source,
    outline: Outline,
    paths: Sequence[str],
    progress: Progress | None,
) -> Calls:
    """A file can call through a wrapper, so the clients of all that it imports count too."""
    own = [path for path in paths if path not in outline.opaque and not is_test(path)]
    is_small = len(outline.owners) <= SMALL_REPOSITORY
    nearby = outline.owners.keys() if is_small else _imported(extraction, source, outline, own)
    languages = set(map(_language_of, own))
    code = [p for p in nearby if p not in outline.opaque and _language_of(p) in languages]
    clients = extraction.clients(source, sorted(path for path in code if not is_test(path)))
    calling = {_language_of(path) for path, used in clients.items() if used.has_sign}
    unread = {path: gaps for path in own if path in clients and (gaps := clients[path].gaps(path))}
    by_file = {path: FileFacts(gaps=gaps) for path, gaps in unread.items()}
    if callers := [path for path in own if _language_of(path) in calling]:
        within = None if is_small else frozenset(nearby)
        by_file |= extraction.facts(source, callers, CALL_KINDS, progress, within=within)
    return Calls(by_file, not is_small)


def _imported(
    extraction: Extraction, source: Source, outline: Outline, paths: Sequence[str]
) -> Set[str]:
    """These files, and all to which their imports lead."""
    reached, frontier = set(paths), set(paths)
    while frontier:
        by_file = extraction.facts(source, sorted(frontier), _IMPORTS).values()
        targets = {fact.target_file for file in by_file for fact in file.facts if fact.target_file}
        frontier = {path for target in targets for path in outline.files_at(target)}
        frontier = (frontier & outline.owners.keys()) - reached
        reached |= frontier
    return reached


def _language_of(path: str) -> str:
    return BY_SUFFIX[suffix_of(path)].module
