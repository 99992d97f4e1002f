"""python -m benchmarks.index_cost REPOSITORY [COPIES]

Times a full `archproof index` of a Python repository beside tree-sitter alone, parsing the same
files on one thread, and gives the peak memory of all the index's processes. With COPIES, it also
indexes a repository that holds that many different copies of the code. It needs Linux.
"""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import tree_sitter_python
from tree_sitter import Language, Parser

from benchmarks.corpus import scratch_copy
from tests.servers import environment
from tests.support import commit, git


def parse_only(root: Path, files: list[str]) -> float:
    parser, start = Parser(Language(tree_sitter_python.language())), time.perf_counter()
    for path in files:
        parser.parse((root / path).read_bytes())
    return time.perf_counter() - start


def index(root: Path) -> tuple[float, float]:
    """Seconds and megabytes, with an empty cache and store."""
    for name in ("ARCHPROOF_CACHE_DIR", "ARCHPROOF_DATA_DIR"):
        shutil.rmtree(os.environ[name], ignore_errors=True)
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "archproof", "index", root], env=environment()
    ) as process:
        peak = 0
        while process.poll() is None:
            peak = max(peak, kilobytes_of(process.pid))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.5)  # Each look at the memory slows the index.
    assert process.returncode == 0
    return time.perf_counter() - start, peak / 1024


def kilobytes_of(process: int) -> int:
    """With all that it started. A page that several processes share counts once."""
    try:
        shares = Path(f"/proc/{process}/smaps_rollup").read_text()
        children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
    except (FileNotFoundError, ProcessLookupError):
        return 0
    own = re.search(r"^Pss: +(\d+)", shares, re.MULTILINE)
    return (int(own[1]) if own else 0) + sum(kilobytes_of(int(child)) for child in children)


def multiply(root: Path, files: list[str], copies: int) -> None:
    for number in range(1, copies):
        for path in files:
            target = root / f"copy{number}" / path
            target.parent.mkdir(parents=True, exist_ok=True)
            # Different bytes, or the cache would parse each file once.
            target.write_bytes((root / path).read_bytes() + b"\n# copy %d\n" % number)
    spec = (root / "architecture.ag").read_text()
    commit(root, {"architecture.ag": spec.replace('paths: "', 'paths: "{,copy*/}')})


def main(repository: Path, copies: int) -> None:
    with scratch_copy(repository) as root:
        files = git(root, "ls-files", "*.py").splitlines()
        parsing, (seconds, memory) = parse_only(root, files), index(root)
        print(f"{len(files):,} files: tree-sitter {parsing:.1f} s, index {seconds:.1f} s,", end=" ")
        print(f"ratio {seconds / parsing:.2f}, peak {memory:.0f} MB", flush=True)
        if copies > 1:
            multiply(root, files, copies)
            more_seconds, more_memory = index(root)
            print(f"{copies} copies: {more_seconds / seconds:.1f} times the time,", end=" ")
            print(f"{more_memory / memory:.1f} times the memory")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1)
