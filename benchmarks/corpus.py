"""What the benchmarks share: a scratch copy of a repository, and summaries of timings."""

import os
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def scratch_copy(repository: Path) -> Iterator[Path]:
    """A copy to edit, with an empty cache and store in the environment."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "repository")
        shutil.copytree(repository, root, symlinks=True)
        # Copying changed every file's stat, which git's index remembers.
        subprocess.run(["git", "status"], cwd=root, capture_output=True, check=True)
        os.environ["ARCHPROOF_CACHE_DIR"] = f"{folder}/cache"
        os.environ["ARCHPROOF_DATA_DIR"] = f"{folder}/data"
        yield root


def p95(seconds: Sequence[float]) -> float:
    return statistics.quantiles(seconds, n=20)[-1]
