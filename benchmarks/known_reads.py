"""python -m benchmarks.known_reads FOLDER OWNER/NAME...

Indexes the HEAD of each repository with an empty cache. It says for how many calls the fields that
are read are known, and what share of the index's CPU time went into finding them. FOLDER holds the
repositories at `owner+name` or `owner+name/repo`.
"""

import os
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from archproof.engine.context import RequestContext
from archproof.extract.endpoints.evaluation.interpreter import Interpreter
from archproof.extract.endpoints.reads import tracing
from archproof.languages import is_test
from archproof.model.fact_data import EndpointData
from archproof.model.facts import Fact
from archproof.operations.registry import call
from benchmarks.corpus import copy_commit
from tests.support import commit

Located = list[tuple[str, Fact]]


def outcome_of(fact: Fact) -> str:
    reads = fact.data_of(EndpointData).reads
    if reads is None:
        return "unknown"
    if any(read.escapes and not read.path for read in reads):
        return "all escapes"
    return "some fields" if reads else "no field"


def measure(root: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    find = tracing.with_reads

    def timed(interpreter: Interpreter, facts: Located) -> Located:
        start = time.process_time()
        found = find(interpreter, facts)
        counts["ms for reads"] += round(1000 * (time.process_time() - start))
        calls = {
            (path, fact.line, fact.endpoint): fact
            for path, fact in found
            if fact.kind in ("calls_route", "calls_rpc") and fact.endpoint and not is_test(path)
        }
        counts.update(map(outcome_of, calls.values()))
        return found

    with tempfile.TemporaryDirectory() as folder, patch.object(tracing, "with_reads", timed):
        os.environ.update(ARCHPROOF_CACHE_DIR=folder, ARCHPROOF_DATA_DIR=folder)
        start = sum(os.times()[:4])  # with the processes that it starts
        request = {"repo": {"repo_id": f"measured/{root.name}", "root": str(root)}}
        call("index_repo", request, RequestContext.local(root))
        counts["ms in all"] = round(1000 * (sum(os.times()[:4]) - start))
    return counts


def main(folder: str, *names: str) -> None:
    total: Counter[str] = Counter()
    for name in names:
        with tempfile.TemporaryDirectory() as scratch:
            root = copy_commit(Path(folder), name, "HEAD", Path(scratch))
            commit(root, {"architecture.ag": 'component All { paths: "**" }\n'})
            total += (counts := measure(root))
        print(name, dict(sorted(counts.items())), flush=True)
    print("All", dict(sorted(total.items())))


if __name__ == "__main__":
    main(*sys.argv[1:])
