"""python -m benchmarks.platform_scale [REPOSITORIES]

Loads generated repositories of 5,000 facts through the workers of one platform, and a tenth of
them into another. Then it times the same operations on both, in turns, so that whatever else the
machine does slows both alike.
"""

import random
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from archproof.store.neo4j.cypher import statement
from archproof.store.neo4j.edges import Target
from benchmarks.corpus import p95
from benchmarks.platform_stack import Platform, load_average, platform
from tests.platform.cluster import operators_in
from tests.support import commit

COMPONENTS, FILES, REQUESTS = 10, 25, 200
RULES = "invariant Rules { deny reach C0 -> C9  deny flow C4 -> C3  deny cycle }"
ROUTE = "import fastapi\napp = fastapi.FastAPI()\n@app.get('/service{}/items')\ndef items(): ...\n"


def generate(root: Path, number: int) -> None:
    """Layers, each of which uses the next. The rules need every file."""
    rng, files = random.Random(number), {}
    spec = [
        f'contract Api{n} {{ GET "/service{n}/items" }}'
        for n in (number, number // 2 - 1)
        if n >= 0
    ]
    for layer in range(COMPONENTS):
        role = f"implements: Api{number}" if layer == 0 else ""
        role = f"consumes: Api{number // 2 - 1}" if layer == 9 and number > 1 else role
        spec.append(f'component C{layer} {{ paths: "c{layer}/**" {role} }}')
        for file in range(FILES):
            lines = [f"import library{n}" for n in rng.sample(range(60), 8 if layer < 9 else 14)]
            lines += [f"import c{layer}.m{n}" for n in rng.sample(range(FILES), 7) if n != file][:6]
            lines += [f"import c{layer + 1}.m{n}" for n in rng.sample(range(FILES), 3) if layer < 9]
            files[f"c{layer}/m{file}.py"] = "\n".join([*lines, f"NAME = {rng.random()}\n"])
    files["c0/m0.py"] += ROUTE.format(number)
    commit(root, {"architecture.ag": "\n".join([*spec, RULES]), **files})


def load(stack: Platform, roots: list[Path]) -> None:
    start = time.perf_counter()
    jobs = [stack.call("index_repo", url=r.as_uri(), repo_id=r.name, wait=False) for r in roots]
    facts = sum(stack.ended(each["job_id"])["facts"] for each in jobs)
    seconds = time.perf_counter() - start
    print(f"{len(roots)} repositories, {facts:,} facts in {seconds:.0f} s:", end=" ")
    print(f"{facts / seconds:,.0f} facts a second ({load_average()})\n  {stack.peak_memory()}")


def requests_about(number: int) -> dict[str, dict[str, object]]:
    repo = {"repo_id": f"r{number}"}
    return {
        "trace_violation": {**repo, "violation_id": f"viol:r{number}:Rules:C0:C9"},
        "graph_component": {**repo, "component_id": f"C{random.randrange(COMPONENTS)}"},
        "list_contract_consumers": {"contract_id": f"Api{number}"},
    }


def timed(stack: Platform, operation: str, number: int) -> float:
    start = time.perf_counter()
    stack.call(operation, **requests_about(number)[operation])
    return (time.perf_counter() - start) * 1000


def compare(small: Platform, large: Platform, count: int) -> None:
    for stack, size in ((small, count // 10), (large, count)):
        first = [timed(stack, "trace_violation", number) for number in range(size)]
        print(f"The first trace_violation of each of {size}, with nothing cached:", end=" ")
        print(f"median {statistics.median(first):.0f} ms, p95 {p95(first):.0f} ms")
    for operation in requests_about(0):
        pairs = [
            (
                timed(small, operation, random.randrange(count // 10)),
                timed(large, operation, random.randrange(count)),
            )
            for _ in range(REQUESTS + REQUESTS // 2)
        ]
        few, many = zip(*pairs[-REQUESTS:], strict=True)  # the others warmed the JVM
        print(
            f"{operation}: median {statistics.median(many):.0f} ms, p95 {p95(many):.0f} ms,",
            end=" ",
        )
        print(f"{p95(many) / p95(few):.2f} of the p95 at {count // 10} ({load_average()})")
    print(f"  {large.peak_memory()}")


def profiles(stack: Platform) -> Iterator[tuple[str, Any]]:
    snapshot = stack.graph.read("records/get", uid="Repository:r1")[0][0]["snapshot"]
    files = [row[1] for row in stack.graph.read("read/outline", snapshot=snapshot)[0][0][3]]
    values = {
        "snapshot": snapshot,
        "files": files,
        "entities": [Target("Component", "C5", "r1").key],
        "kinds": ["imports"],
        "name": "Api1",
        "after": -1,
        "type": "FLOW",
        "equal": {},
        "defaults": {},
        "limit": 100,
    }
    names = ["policy_subgraph", "graph_component_outgoing", "graph_component_incoming"]
    for name in (*names, "outline", "list_facts", "list_contract_consumers"):
        text = f"PROFILE {statement(f'read/{name}')}"
        yield name, stack.graph.attempt(lambda s, text=text: s.run(text, values).consume().profile)


def hits(plan: Any) -> int:
    return int(plan["dbHits"]) + sum(map(hits, plan.get("children", ())))


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        roots = [folder / f"r{number}" for number in range(count)]
        for number, root in enumerate(roots):
            generate(root, number)
        with (
            platform(folder / "large", folder, 2) as large,
            platform(folder / "small", folder, 2) as small,
        ):
            load(large, roots)
            load(small, roots[: count // 10])
            compare(small, large, count)
            for name, plan in profiles(large):
                scans = [each for each in operators_in(plan) if "Scan" in each]
                print(f"PROFILE {name}: {hits(plan):,} hits, scans: {', '.join(scans) or 'none'}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
