"""Changes to the files in `.archproof/`: one writer at a time, and never half written."""

import fcntl
import os
from collections.abc import Callable
from pathlib import Path

from archproof.model.errors import ArchproofError


def update(root: Path, path: str, change: Callable[[bytes | None], bytes | None]) -> None:
    """Replaces the file by what `change` makes of it. None stands for no file."""
    target = root / path
    if Path(os.path.realpath(target)) != target:
        raise ArchproofError("write_failed", f"will not write '{path}' through a symlink")
    try:
        # The lock is on the root folder, so that no lock file is left in the repository.
        folder = os.open(root, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            before = target.read_bytes() if target.exists() else None
            after = change(before)
            if after is None:
                target.unlink(missing_ok=True)
            elif after != before:
                _replace(target, after)
        finally:
            os.close(folder)
    except OSError as error:
        raise ArchproofError("write_failed", f"cannot write '{path}': {error.strerror}") from error


def _replace(target: Path, content: bytes) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.tmp")
    draft.unlink(missing_ok=True)  # left by a writer that was killed
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
