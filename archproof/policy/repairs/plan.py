"""From a check's violations to tasks that can be done side by side."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from archproof.model.graph import Edge, PlacedFact
from archproof.model.text import counted
from archproof.model.violations import Advice
from archproof.policy.covers import Cover
from archproof.policy.findings import Finding
from archproof.policy.repairs.clusters import clusters
from archproof.policy.repairs.cutting import DEFAULT_BUDGET, choose
from archproof.policy.repairs.goals import Offence, Site, problem_of, site_of
from archproof.policy.verdict import Judgement, violation_id


class Cut(NamedTuple):
    """One file's dependency on one thing, which has to go."""

    facts: Sequence[PlacedFact]  # one for each line
    violations: Sequence[str]  # the ids of those in which it takes part

    @property
    def file(self) -> str:
        return self.facts[0].file

    @property
    def step(self) -> tuple[str, str]:
        """The ends of the cut: a component, or a file in none, and an entity or a package."""
        first = self.facts[0]
        return first.subject or first.file, first.target or first.fact.package or first.edge[1]


class Plan(NamedTuple):
    tasks: Sequence[Sequence[Cut]]  # no file is in two
    lower_bound: int  # no plan has fewer lines
    uncuttable: Sequence[str]  # the ids of the violations that rest on no dependency

    @property
    def cuts(self) -> list[Cut]:
        return [cut for task in self.tasks for cut in task]

    @property
    def cost(self) -> int:
        return cost_of(self.cuts)


def cost_of(cuts: Iterable[Cut]) -> int:
    return sum(len(cut.facts) for cut in cuts)


def plan(judgement: Judgement, wanted: Set[str], budget: int = DEFAULT_BUDGET) -> Plan:
    """Clears those of the `wanted` violations that count, and that rest on dependencies."""
    offences, uncuttable = [], []
    covers = judgement.options.covers().values()
    for identifier, finding in _counting(judgement, wanted):
        if finding.predicate is None:
            uncuttable.append(identifier)
        else:
            offences.append((identifier, Offence(finding, _excused(finding, covers))))
    problem = problem_of(offence for _, offence in offences)
    choice = choose(problem.goals, [len(bundle) for bundle in problem.sites], budget)
    sites = {*problem.forced, *(site for number in choice.cut for site in problem.sites[number])}
    bound = len(problem.forced) + choice.lower_bound
    return Plan(_tasks(_cuts(sites, offences)), bound, list(dict.fromkeys(uncuttable)))


def planned_advice(judgement: Judgement, ids: Sequence[str], given: Advice) -> Advice:
    """Widens the advice on one violation, so that it breaks every path and not just one."""
    if not any(judgement.findings[identifier].route for identifier in ids):
        return given
    repairs = plan(judgement, set(ids), DEFAULT_BUDGET // 10)
    cuts, components = repairs.cuts, judgement.reader.entities.components
    steps: dict[tuple[str, str], int] = defaultdict(int)
    for cut in cuts:
        steps[cut.step] += len(cut.facts)
    files = {cut.file: f"holds the step {' -> '.join(cut.step)}" for cut in cuts}
    if not cuts or (files.keys() <= given.files.keys() and given.confidence == "high"):
        return given
    named = [name for step in steps for name in step if name in components]
    listed = ", ".join(f"{a} -> {b} ({counted(n, 'place')})" for (a, b), n in steps.items())
    is_optimal = repairs.cost == repairs.lower_bound
    least = "the fewest lines" if is_optimal else "the fewest lines found"
    text = f"Remove these dependencies, {least} that break every offending path: {listed}."
    if given.fix_class not in ("break_cycle", "move_dependency"):  # it also says what to do instead
        text = f"{text} {given.explanation}"
        files |= {path: why for path, why in given.files.items() if path not in files}
        named += given.components
    return given._replace(
        components=list(dict.fromkeys(named)),
        files=files,
        explanation=text,
        confidence="high" if is_optimal else "medium",
    )


def _counting(judgement: Judgement, wanted: Set[str]) -> Iterator[tuple[str, Finding]]:
    counting = {
        violation.id for violation in judgement.verdict.violations if violation.id in wanted
    }
    for finding in judgement.raw_findings:
        if (identifier := violation_id(judgement.reader.graph.repo_id, finding)) in counting:
            yield identifier, finding


def _excused(finding: Finding, covers: Iterable[Cover]) -> Set[Edge]:
    covered = [edges for cover in covers if (edges := cover.get(finding.key))]
    return covered[0] if len(covered) == 1 else frozenset().union(*covered)


def _cuts(sites: Set[Site], offences: Iterable[tuple[str, Offence]]) -> list[Cut]:
    facts: dict[Edge, dict[int, PlacedFact]] = defaultdict(dict)
    served: dict[Edge, dict[str, None]] = defaultdict(dict)
    for identifier, (finding, _) in offences:
        for hop in finding.offending():
            if site_of(hop.fact) in sites:
                facts[hop.fact.edge].setdefault(hop.fact.fact.line, hop.fact)
                served[hop.fact.edge][identifier] = None
    return [Cut(_by_line(facts[edge]), list(served[edge])) for edge in sorted(facts)]


def _by_line(facts: Mapping[int, PlacedFact]) -> list[PlacedFact]:
    return [facts[line] for line in sorted(facts)]


def _tasks(cuts: Sequence[Cut]) -> list[list[Cut]]:
    """Groups the cuts of one step or one file, since those usually have one remedy."""
    return sorted(clusters(cuts, lambda cut: (cut.file, cut.step)), key=cost_of)
