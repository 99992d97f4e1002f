"""python -m benchmarks.organisation_scale [SERVICES]

Loads a generated organisation through the workers of one platform, and a tenth of it into another.
It checks every edge and verdict in both. Then it times commits and questions on both, in turns, so
that whatever else the machine does slows both alike. Exits with 1 if a ratio is above its limit.
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from archproof.store.neo4j.records import indexed_key
from archproof.store.records import OPEN, Job
from benchmarks.organisation import LIBRARY, PROBE, Organisation
from benchmarks.platform_stack import Platform, load_average, platform

WORKERS, COMMITS, ROUNDS = 2, 6, 10
_ROUTE = '\n\n@app.get("/{0}/more{1}")\ndef more{1}():\n    return {{}}\n'
# Each has its operation, its request, and the most that it may grow for ten times the services.
QUESTIONS: Mapping[str, tuple[str, Mapping[str, Any], int]] = {
    "consumers": ("list_contract_consumers", {"contract_id": f"{PROBE.title()}Api"}, 2),
    "one-hop impact": ("trace_impact", {"service": PROBE, "depth": 1}, 2),
    "whole impact": ("trace_impact", {"service": PROBE}, 10),
    "review": ("org_review", {}, 10),
}


def index(stack: Platform, folder: Path, names: list[str], pause: float = 0.02) -> None:
    """Returns when these jobs, and all that they have started, have ended."""
    for name in names:
        stack.call("index_repo", url=(folder / name).as_uri(), repo_id=name, wait=False)
    start = indexed_key(Job, "", OPEN)
    span = {"start": start, "end": f"{start[:-1]};"}
    while stack.graph.read("records/with_tag", **span, limit=1)[0][0]:
        time.sleep(pause)


def load(stack: Platform, organisation: Organisation, size: int) -> None:
    names = organisation.grow(size)
    start, cpu = time.perf_counter(), stack.cpu_seconds()
    index(stack, organisation.folder, names, pause=1)
    seconds, cpu = time.perf_counter() - start, stack.cpu_seconds() - cpu
    print(f"{size:,} services in {seconds:.0f} s, {cpu / size:.2f} CPU s and", end=" ")
    print(f"{stack.count('(:Job)') / size:.2f} jobs each ({load_average()})", flush=True)


def verify(stack: Platform, organisation: Organisation) -> None:
    edges = stack.rows(
        "MATCH (a:Service)-[:CALLS|SENDS_TO|DEPENDS_ON|USES|WIRED_TO]->(b) RETURN a.name, b.repo_id"
    )
    assert sorted(map(tuple, edges)) == sorted(organisation.edges), (
        "the edges are not the true ones"
    )
    review = stack.call("org_review")
    assert {(link["from"], link["to"]) for link in review["links"]} == organisation.edges
    statuses = {row["repo_id"]: row["status"] for row in review["repositories"]}
    wanted = dict.fromkeys([LIBRARY, *organisation.callees], "passing")
    assert statuses == wanted | dict.fromkeys(organisation.failing, "failing"), statuses
    assert stack.count("(:Job {state: 'failed'})") == 0
    pins = stack.call("check_repo", repo_id=PROBE)["snapshots"]
    print(f"  all {len(edges):,} true edges and no other; a check pins {len(pins)} snapshots")


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def commit_time(stack: Platform, folder: Path, name: str, is_comment: bool) -> float:
    """Until the links and the review are current. A comment may start no other job."""
    jobs = stack.count("(:Job)")
    milliseconds = timed(partial(index, stack, folder, [name]))
    assert not is_comment or stack.count("(:Job)") == jobs + 1, "a comment has started other jobs"
    generations = "MATCH (summary:Summary) RETURN sum(summary.generation)"
    kept = stack.rows(generations)
    statuses = {row["status"] for row in stack.call("org_review")["repositories"]}
    is_current = statuses == {"passing", "failing"} and stack.rows(generations) == kept
    assert is_current, "the review had to judge a repository"
    return milliseconds


def report(what: str, pairs: list[list[float]], limit: int) -> bool:
    """The first third of the pairs only warm the JVM."""
    few, many = map(statistics.median, zip(*pairs[len(pairs) // 3 :], strict=True))
    print(f"{what}: {few:,.0f} ms and {many:,.0f} ms, {many / few:.2f} times", end=" ")
    print(f"(at most {limit}; {load_average()})", flush=True)
    return many / few <= limit


def compare(stacks: tuple[Platform, Platform], organisation: Organisation) -> bool:
    holds = []
    for what, name, path, before, after in [
        ("a comment in a service", PROBE, f"{PROBE}/api.py", "# A comment.\n", ""),
        ("a new route", PROBE, f"{PROBE}/api.py", "", _ROUTE),
        ("a comment in the library", LIBRARY, "acme_shared/__init__.py", "# A comment.\n", ""),
    ]:
        pairs, folder = [], organisation.folder
        for number in range(COMMITS):
            organisation.edit(name, path, before, after.format(name, number))
            pairs.append([commit_time(stack, folder, name, not after) for stack in stacks])
        holds.append(report(what, pairs, 2))
    for what, (operation, request, limit) in QUESTIONS.items():
        asks = [partial(stack.call, operation, **request) for stack in stacks]
        holds.append(report(what, [list(map(timed, asks)) for _ in range(ROUNDS * 3 // 2)], limit))
    return all(holds)


def main(size: int) -> int:
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        organisation = Organisation(folder / "repositories")
        organisation.folder.mkdir()
        with (
            platform(folder / "small", organisation.folder, WORKERS) as small,
            platform(folder / "large", organisation.folder, WORKERS) as large,
        ):
            for stack, services in ((small, size // 10), (large, size)):
                load(stack, organisation, services)
                verify(stack, organisation)
            holds = compare((small, large), organisation)
            print(large.peak_memory())
    print(f"{(time.perf_counter() - start) / 60:.0f} minutes in all")
    return int(not holds)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 2000))
