"""What the judges of workflows share: which jobs a rule is about, and how one is reported."""

from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from archproof.model.behaviour import Guard, combined
from archproof.model.errors import ArchproofError
from archproof.model.fact_data import StatementData
from archproof.model.facts import Fact, FactKind
from archproof.model.statements import Statement, statement
from archproof.model.violations import Advice, RuleNote
from archproof.model.workflows import Job, Workflow
from archproof.policy.findings import Finding, Unchecked
from archproof.policy.network import NOTHING
from archproof.policy.reader import View
from archproof.policy.rules.emitted import own_arguments
from archproof.policy.smt import Refutation
from archproof.policy.statements import finding_at
from archproof.spec.rules import Rule, Selector

_MOST_JOBS = 5000  # calls of calls multiply
_DEEPEST_CALL = 20


class Deed(NamedTuple):
    """A step's action, or a grant."""

    path: str
    job: str
    line: int
    what: str  # such as "publish to npm_registry"
    evidence: str
    guard: Guard  # the runs in which it happens


def covers(view: View, workflow: Selector | str, path: str) -> bool:
    if not isinstance(workflow, Selector):
        return True
    return not view.entities.select(workflow).isdisjoint(view.files.owners(path))


def workflows_of(view: View, named: Selector | str) -> list[Workflow]:
    paths, scope = view.files.workflow_files(), view.reader.request_scope
    if scope is not None and scope.other_files.isdisjoint(paths):
        return []
    meant = (path for path in paths if covers(view, named, path))
    return [workflow for path in meant if (workflow := view.files.workflow(path))]


def with_callees(view: View, workflow: Workflow, left_out: Set[str] = NOTHING) -> Workflow:
    """Adds the jobs of the reusable workflows that it calls, each at the line of its call."""
    callable_paths = set(view.files.workflow_files()) - left_out

    def jobs_of(caller: Workflow, chain: tuple[str, ...]) -> dict[str, Job]:
        jobs: dict[str, Job] = {}
        for job in caller.jobs.values():
            path = job.calls or ""
            callee = path in callable_paths and path not in chain and view.files.workflow(path)
            if callee:
                if len(jobs) > _MOST_JOBS or len(chain) > _DEEPEST_CALL:
                    message = f"{workflow.path} calls more reusable workflows than GitHub would run"
                    raise ArchproofError("limit_exceeded", message)
                inner = jobs_of(callee, (*chain, path)).values()
                called = [_called_by(job, inner_job, callee) for inner_job in inner]
                jobs.update((inner_job.name, inner_job) for inner_job in called)
                # Whatever needs the calling job waits for all of these.
                job = job._replace(needs=[*job.needs, *(inner_job.name for inner_job in called)])
            jobs[job.name] = job
        return jobs

    return workflow._replace(jobs=jobs_of(workflow, (workflow.path,)))


def _called_by(caller: Job, job: Job, callee: Workflow) -> Job:
    line = caller.steps[0].line
    grants = callee.grants if job.grants is None else job.grants
    return Job(
        f"{caller.name} / {job.name}",
        [*caller.needs, *(f"{caller.name} / {needed}" for needed in job.needs)],
        combined("and", [caller.guard, job.guard]),
        [grant._replace(line=line) for grant in grants or ()],
        [
            step._replace(
                line=line, actions=[action._replace(line=line) for action in step.actions]
            )
            for step in job.steps
        ],
        job.calls,
    )


def lack_of_workflows(rule: Rule, view: View, named: Selector | str) -> Iterator[RuleNote]:
    if not any(covers(view, named, path) for path in view.files.workflow_files()):
        yield RuleNote(rule.id, f"there is no workflow for '{named}' in .github/workflows")


def unread_calls(rule: Rule, workflows: Sequence[Workflow]) -> Iterator[Unchecked]:
    for workflow in workflows:
        used = (step.texts[1] for job in workflow.jobs.values() for step in job.steps)
        for name in dict.fromkeys(used):
            if "/.github/workflows/" in name and not name.startswith("./"):
                reason = f"{workflow.path} calls {name}, whose steps are in another repository"
                yield Unchecked(RuleNote(rule.id, reason))


def statement_of(view: View, kind: FactKind, deed: Deed, number: int) -> Statement:
    owner = next(iter(view.files.owners(deed.path)), None)
    fact = Fact(kind, deed.line, deed.evidence, data=StatementData(deed.job))
    repo_id = view.reader.graph.repo_id
    return statement(
        repo_id, owner, deed.what, deed.path, fact, extractor="GitHub Actions reader", number=number
    )


def finding_in(
    rule: Rule,
    fact: Statement,
    message: str,
    fix: str,
    case: Refutation,
    detected: dict[str, object],
) -> Finding:
    components = [fact.subject] if fact.subject else []
    return finding_at(
        rule,
        "workflow_violation",
        own_arguments(rule),
        fact,
        message,
        Advice("fix_workflow", components, {fact.file: "is the workflow"}, fix, "high"),
        refutation=case,
        detected={"workflow": fact.subject or fact.file, **detected},
        listed_in="workflow_violations",
    )
