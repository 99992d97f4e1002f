"""python -m benchmarks.check_file REPOSITORY

Times `check_file` on a running server, each time just after an edit to that file, beside a whole
`archproof check` of the same repository in a new process with a warm cache.
"""

import random
import statistics
import sys
import time
from pathlib import Path

from benchmarks.corpus import p95, scratch_copy
from tests.servers import http_client, serving
from tests.support import git, run_cli

EDITS = 200


def main(repository: Path) -> None:
    with scratch_copy(repository) as root, serving(root) as url, http_client(url) as client:
        files = git(root, "ls-files", "*.py").splitlines()
        for _ in range(2):
            client.post("/v1/check_repo").raise_for_status()
        seconds = []
        for number, path in enumerate(random.Random(1).choices(files, k=EDITS)):
            with (root / path).open("a") as file:
                file.write(f"\nimport added_{number}\n")
            start = time.perf_counter()
            answer = client.post("/v1/check_file", json={"file_path": path}).json()
            seconds.append(time.perf_counter() - start)
            assert any(fact.get("package") == f"added_{number}" for fact in answer["facts"])
        start = time.perf_counter()
        run_cli(root, "check")
        whole = time.perf_counter() - start
    print(f"{len(files):,} files, {EDITS} edits")
    print(f"check_file: median {statistics.median(seconds) * 1000:.0f} ms,", end=" ")
    print(f"p95 {p95(seconds) * 1000:.0f} ms, {p95(seconds) / whole:.3f} of a whole check")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
