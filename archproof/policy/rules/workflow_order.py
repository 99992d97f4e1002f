"""`require before`: one step of a workflow must come before another."""

from collections.abc import Sequence

from archproof.model.behaviour import ALWAYS
from archproof.model.statements import Statement
from archproof.model.violations import RuleNote
from archproof.model.workflows import Job, Workflow
from archproof.policy import solver, terms
from archproof.policy.findings import Outcome
from archproof.policy.reader import View
from archproof.policy.rules.workflow_jobs import (
    Deed,
    finding_in,
    lack_of_workflows,
    statement_of,
    unread_calls,
    with_callees,
    workflows_of,
)
from archproof.policy.smt import Refutation
from archproof.spec.rules import BeforeRule, Rule


def judge(rule: Rule, view: View) -> Outcome:
    body = rule.body
    assert isinstance(body, BeforeRule)
    named = workflows_of(view, body.workflow)
    workflows = [with_callees(view, w) for w in named if not _is_judged_in_callers(view, w, named)]
    tried = []
    for workflow in workflows:
        for number, job in enumerate(workflow.jobs.values(), 1):
            if position := _first(job, body.after):
                evidence = f"The job '{job.name}' runs {body.after}"
                line = job.steps[position[0]].line
                deed = Deed(workflow.path, job.name, line, body.after, evidence, ALWAYS)
                fact = statement_of(view, "workflow_step", deed, number)
                tried.append(((fact, job), _case(rule, body, workflow, job, fact)))
    yield from lack_of_workflows(rule, view, body.workflow)
    yield from unread_calls(rule, workflows)
    if workflows and not tried:
        yield RuleNote(rule.id, f"no step has '{body.after}'", could_hide_violation=False)
    for (fact, job), case in solver.refuted(tried):
        message = f"'{body.before}' must come before '{body.after}' in the job '{job.name}'"
        fix = f"Run '{body.before}' earlier in that job, or in a job that it `needs`."
        yield finding_in(rule, fact, message, fix, case, {"job": job.name})


def _is_judged_in_callers(view: View, workflow: Workflow, named: Sequence[Workflow]) -> bool:
    """It runs only when others of `named` call it, and they may have taken the earlier step."""
    if not workflow.is_only_called:
        return False
    callers = [
        candidate
        for candidate in workflows_of(view, "*")
        if any(job.calls == workflow.path for job in candidate.jobs.values())
    ]
    return bool(callers) and all(
        caller in named and not caller.is_only_called for caller in callers
    )


def _first(job: Job, text: str) -> tuple[int, int] | None:
    """Finds the first step that has the text, and where in it. What a step runs counts first."""
    for index, step in enumerate(job.steps):
        if (offset := "\n".join(step.texts[::-1]).find(text)) >= 0:
            return index, offset
    return None


def _case(
    rule: Rule, body: BeforeRule, workflow: Workflow, job: Job, fact: Statement
) -> Refutation:
    """`done` says of each job that the earlier step has run by its end. `needs` has no cycle."""
    done = {name: f"done_{index}" for index, name in enumerate(workflow.jobs)}
    declared = [f"(declare-const {name} Int)" for name in ("step", "offset")]
    for name, other_job in workflow.jobs.items():
        has_it = "true" if _first(other_job, body.before) else "false"
        formula = terms.any_of([has_it, *(done[other] for other in other_job.needs)])
        declared.append(f"(define-fun {done[name]} () Bool {formula})")
    ways = [done[name] for name in job.needs]
    if earlier := _first(job, body.before):
        ways.append(f"(< {earlier[0]} step)")
        ways.append(f"(and (= {earlier[0]} step) (< {earlier[1]} offset))")
    step, offset = _first(job, body.after) or (0, 0)
    said = f"(and happens (= step {step}) (= offset {offset}))"
    formula = f"(=> happens {terms.any_of(ways)})"
    return Refutation(
        rule.id, formula, [(fact.id, said)], declared=[*declared, "(declare-const happens Bool)"]
    )
