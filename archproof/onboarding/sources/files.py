"""Lists a folder of checkouts, or a list of URLs."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from archproof.engine.context import Caller
from archproof.engine.repositories import existing_folder
from archproof.formats.decoding import lines_in
from archproof.model.errors import ArchproofError
from archproof.model.remotes import remote_path, url_problem
from archproof.onboarding.sources.candidates import Candidate, why_skipped
from archproof.source.checkout import read_file
from archproof.source.clones import parse_remote
from archproof.source.git import Git
from archproof.store.records import Source

DEEPEST = 5  # folders below the source
_NOT_SEARCHED = ("node_modules",)


def in_folder(caller: Caller, source: Source) -> Iterator[Candidate]:
    return _below(caller, source, existing_folder(caller, source.location), DEEPEST)


def _below(caller: Caller, source: Source, folder: Path, depth: int) -> Iterator[Candidate]:
    """Never looks inside a checkout, and follows a link only if it leads straight to one."""
    for path in sorted(folder.iterdir()):
        name = path.relative_to(source.location).as_posix()
        try:
            if (path / ".git").exists():
                yield _checkout(caller, source, path, name)
            elif depth > 1 and _is_searched(path):
                yield from _below(caller, source, path, depth - 1)
        except (OSError, ArchproofError) as error:
            cause = error.strerror if isinstance(error, OSError) else error.message
            yield Candidate(str(path), name, skipped=why_skipped(source, name), error=cause)


def _is_searched(path: Path) -> bool:
    is_hidden = path.name.startswith(".") or path.name in _NOT_SEARCHED
    return path.is_dir() and not (is_hidden or path.is_symlink())


def _checkout(caller: Caller, source: Source, path: Path, name: str) -> Candidate:
    if skipped := why_skipped(source, name):
        return Candidate(str(path), name, skipped=skipped)
    root = existing_folder(caller, str(path))
    is_empty = Git(root).line("rev-parse", "--verify", "--quiet", "HEAD") is None
    return Candidate(str(path), name, root=str(root), skipped="empty" if is_empty else None)


def list_lines(path: str) -> list[str]:
    if (content := read_file(Path(path), path)) is None:
        message = f"there is no folder or file at '{path}'. A URL starts with https://"
        raise ArchproofError("unreadable_path", message)
    return lines_in(content)


def in_list(source: Source, lines: Iterable[str]) -> Iterator[Candidate]:
    """A line that is no URL is named by its number, since it may hold a secret."""
    for number, line in enumerate(lines, 1):
        url = " ".join(line.split()).partition(" #")[0]
        if not url or url.startswith("#"):
            continue
        if problem := _problem_with(url):
            yield Candidate(f"line {number}", f"line {number}", error=problem)
        else:
            name = remote_path(url)
            yield Candidate(url, name, url, skipped=why_skipped(source, name))


def _problem_with(url: str) -> str | None:
    try:
        remote = parse_remote(url)
    except ArchproofError as error:
        return error.message
    if remote.folder is None and re.search(r"[ ,;]", url):
        return "a line holds one URL, and nothing else but a # comment"
    return url_problem(url)
