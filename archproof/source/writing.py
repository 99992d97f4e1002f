"""Changes to a repository's files: one writer at a time, and never half written."""

import fcntl
import os
import secrets
import stat
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from archproof.model.errors import ArchproofError


class Rewrite(NamedTuple):
    before: bytes
    after: bytes


def update(root: Path, path: str, change: Callable[[bytes | None], bytes | None]) -> None:
    """Replaces the file by what `change` makes of it. None stands for no file."""
    target = _target(root, path)
    with writing(path), _locked(root):
        before = target.read_bytes() if target.exists() else None
        after = change(before)
        if after is None:
            target.unlink(missing_ok=True)
        elif after != before:
            with _draft(target, after) as draft:
                draft.replace(target)


def rewrite_all(root: Path, rewrites: Mapping[str, Rewrite]) -> None:
    """Writes every file or none. Each must still hold what its change was made from."""
    targets = {path: _target(root, path) for path in rewrites}
    with writing("."), _locked(root), ExitStack() as cleanup:
        drafts = {}
        for path, target in targets.items():
            with writing(path):
                if not target.is_file() or target.read_bytes() != rewrites[path].before:
                    raise ArchproofError("conflict", f"'{path}' changed during the edit")
                if not os.access(target, os.W_OK):
                    raise ArchproofError("write_failed", f"'{path}' is read-only")
                drafts[path] = cleanup.enter_context(_draft(target, rewrites[path].after))
        # Only renames are left, so a full disk has shown itself by now.
        with ExitStack() as undo:
            for path, draft in drafts.items():
                with writing(path):
                    draft.replace(targets[path])
                undo.callback(_restore, targets[path], rewrites[path].before)
            undo.pop_all()


def is_gits_own(path: Path) -> bool:
    return any(part.casefold() == ".git" for part in path.parts)


def _target(root: Path, path: str) -> Path:
    target = root / path
    if ".." in target.parts or not target.is_relative_to(root) or is_gits_own(target):
        raise ArchproofError("write_failed", f"will not write '{path}', outside the working tree")
    if Path(os.path.realpath(target)) != target:
        raise ArchproofError("write_failed", f"will not write '{path}' through a symlink")
    return target


@contextmanager
def writing(path: str | Path) -> Iterator[None]:
    """Turns a failure to write into an error that names the file."""
    try:
        yield
    except OSError as error:
        raise ArchproofError("write_failed", f"cannot write '{path}': {error.strerror}") from error


@contextmanager
def _locked(root: Path) -> Iterator[None]:
    # The lock is on the root folder, so that no lock file is left in the repository.
    folder = os.open(root, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)


@contextmanager
def _draft(target: Path, content: bytes) -> Iterator[Path]:
    """Writes a temporary file beside `target`, with its mode and owner, to take its place."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".archproof-{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                status = target.stat()
                with suppress(PermissionError):  # only root may give a file away
                    os.fchown(file.fileno(), status.st_uid, status.st_gid)
                os.fchmod(file.fileno(), stat.S_IMODE(status.st_mode))
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _restore(target: Path, content: bytes) -> None:
    with _draft(target, content) as draft:
        draft.replace(target)
