"""python -m benchmarks.platform_commit REPOSITORY

Indexes a Python repository through a worker, and then commits that each change one file.
"""

import sys
import time
from pathlib import Path

from benchmarks.corpus import scratch_copy
from benchmarks.platform_stack import Platform, load_average, platform
from tests.shop import make_shop
from tests.support import commit, git


def indexed(stack: Platform, root: Path) -> tuple[float, int]:
    """The seconds that it took, and the nodes and edges that it added."""
    before, start = stack.count("()") + stack.count("()-->()"), time.perf_counter()
    job = stack.ended(stack.call("index_repo", url=root.as_uri(), wait=False)["job_id"])
    seconds = time.perf_counter() - start
    added = stack.count("()") + stack.count("()-->()") - before
    print(f"{root.name}: {job['files']:,} files, {job['facts']:,} facts,", end=" ")
    print(f"{job['files_parsed']:,} parses, {seconds:.1f} s, {added:,} added ({load_average()})")
    return seconds, added


def main(repository: Path) -> None:
    with scratch_copy(repository) as root, platform(root.parent / "stack", root.parent, 1) as stack:
        indexed(stack, make_shop(root.parent / "warm-up"))  # so the first run pays for no start-up
        first = indexed(stack, root)
        files = git(root, "ls-files", "*.py").splitlines()
        edited = files[len(files) // 2]
        for what, change in [
            ("an edit", {edited: (root / edited).read_text() + "\nimport added\n"}),
            ("a new file", {edited.replace(".py", "_more.py"): "import added\n"}),
        ]:
            commit(root, change)
            seconds, added = indexed(stack, root)
            shares = f"{seconds / first[0]:.3f} of the time, {added / first[1]:.2%} of the graph"
            print(f"  {what}: {shares}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
