"""python -m benchmarks.platform_commit REPOSITORY

Indexes a Python repository through a worker, beside an embedded index of it, and then commits that
each change one file. Neo4j compiles its own code as it runs, so the first index is timed twice: on
a server that has just started, and then under another name and with no cache.
"""

import shutil
import sys
import time
from pathlib import Path

from benchmarks.corpus import scratch_copy
from benchmarks.index_cost import index
from benchmarks.platform_stack import Platform, load_average, platform
from tests.shop import make_shop
from tests.support import commit, git


def indexed(stack: Platform, root: Path) -> tuple[float, float, int]:
    """The seconds and CPU seconds that it took, and the nodes and edges that it added."""

    def size() -> int:
        return stack.count("()") + stack.count("()-->()")

    before, cpu, start = size(), stack.cpu_seconds(), time.perf_counter()
    job = stack.ended(stack.call("index_repo", url=root.as_uri(), wait=False)["job_id"])
    seconds, cpu, added = time.perf_counter() - start, stack.cpu_seconds() - cpu, size() - before
    print(f"{root.name}: {job['files']:,} files, {job['facts']:,} facts,", end=" ")
    print(f"{job['files_parsed']:,} parses, {seconds:.1f} s, {cpu:.1f} CPU s,", end=" ")
    print(f"{added:,} added ({load_average()})")
    return seconds, cpu, added


def main(repository: Path) -> None:
    with scratch_copy(repository) as root, platform(root.parent / "stack", root.parent, 1) as stack:
        embedded, _ = index(root)
        indexed(stack, make_shop(root.parent / "warm-up"))  # so the first run pays for no start-up
        git(root.parent, "clone", "-q", str(root), "twin")
        for copy in (root.parent / "twin", root):
            shutil.rmtree(root.parent / "stack" / "cache")
            first = indexed(stack, copy)
            print(f"  {first[0] / embedded:.2f} times the embedded index's {embedded:.1f} s")
        files = git(root, "ls-files", "*.py").splitlines()
        edited = files[len(files) // 2]
        for what, change in [
            ("an edit", {edited: (root / edited).read_text() + "\nimport added\n"}),
            ("a new file", {edited.replace(".py", "_more.py"): "import added\n"}),
        ]:
            commit(root, change)
            shares = (now / was for now, was in zip(indexed(stack, root), first, strict=True))
            print(
                "  {}: {:.1%} of the time, {:.1%} of the CPU, {:.2%} of the graph".format(
                    what, *shares
                )
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
