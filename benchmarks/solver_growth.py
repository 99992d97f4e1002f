"""How the cost of a verdict grows with the architecture. python -m benchmarks.solver_growth

It times `judge` alone, searches and Z3 together, on facts that are already extracted. The large
architecture has ten times the components, edges and rules of the small one, so linear growth is a
ratio of 10. Times are CPU times, and each is the best of three.
"""

import random
import tempfile
import time
from pathlib import Path

from archproof.engine.context import RequestContext
from archproof.engine.fact_graphs import fact_graph
from archproof.engine.repositories import repository_at
from archproof.engine.revisions import revision_at
from archproof.policy.verdict import JudgeOptions, judge
from archproof.spec.compiler import compile_spec

# `low` is always below `high`, and edges lead downwards: only the first two rules can be broken.
RULES = (
    "invariant R{n} {{ deny flow C{high} -> C{low} }}",
    "invariant R{n} {{ deny reach C{high} -> C{low} }}",
    "invariant R{n} {{ deny reach C{low} -> C{high} }}",
    "invariant R{n} {{ require flow C{low} -> C{high} via C{other} }}",
    "invariant R{n} {{ layers C{high} > C{low} }}",
    "invariant R{n} {{ independent C{high}, C{low} }}",
    'invariant R{n} {{ deny package C{low} -> "left-pad" }}',
    "invariant R{n} {{ deny dataflow D{low} -> C{high} }}",
    "data_policy R{n} {{ deny jurisdiction j{low} -> C{high} }}",
    "invariant R{n} {{ deny cycle among C{high}, C{low}, C{other} }}",
)


def layered(components: int) -> tuple[set[tuple[int, int]], list[str]]:
    chance, edges = random.Random(1), set[tuple[int, int]]()
    while len(edges) < components * 10:
        high, low = sorted(chance.sample(range(components), 2))
        edges.add((high, low))
    rules = ["invariant Acyclic { deny cycle }"]
    for n in range(1, components // 2):
        high, other, low = sorted(chance.sample(range(components), 3))
        rules.append(RULES[n % len(RULES)].format(n=n, high=high, low=low, other=other))
    return edges, rules


def complete(components: int) -> tuple[set[tuple[int, int]], list[str]]:
    edges = {(a, b) for a in range(components) for b in range(components) if a != b}
    return edges, [
        "invariant R { deny cycle  deny reach C0 -> C1  require flow C2 -> C3 via C4 }",
        "invariant S { deny reach C5 -> Alone }",
    ]


def measure(components: int, edges: set[tuple[int, int]], rules: list[str]) -> float:
    lines = ['component Alone { paths: "alone/**" }', *rules]
    files = {f"c{n}/m.ts": "" for n in range(components)}
    for n in range(components):
        lines.append(f"data D{n} {{ jurisdiction: j{n} id: UUID }}")
        lines.append(f'component C{n} {{ paths: "c{n}/**" handles: D{n} }}')
    for source, target in sorted(edges):
        files[f"c{source}/m.ts"] += f"import '../c{target}/m';\n"
    spec = compile_spec("architecture.ag", lambda _: "\n".join(lines).encode())
    context, times = RequestContext.local(None), []
    with tempfile.TemporaryDirectory() as folder:
        revision = revision_at(repository_at(context, Path(folder))).with_overlay(files)
        graph, options = fact_graph(context, revision, spec), JudgeOptions(context.services.now())
        for _ in range(4):  # the first run also extracts the facts
            start = time.process_time()
            verdict = judge(graph, options).verdict
            times.append(time.process_time() - start)
    size = f"{components:,} components, {len(edges):,} edges, {len(spec.rules)} rules"
    print(f"{size}: {min(times[1:]):.3f} s, {len(verdict.violations)} violations")
    return min(times[1:])


if __name__ == "__main__":
    small, large = (measure(size, *layered(size)) for size in (100, 1000))
    print(f"Ten times the size takes {large / small:.1f} times as long.")
    measure(200, *complete(200))
