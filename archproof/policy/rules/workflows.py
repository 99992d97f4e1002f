"""`workflow_policy`: Z3 looks for a run that reaches a step and that the rules do not permit."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from archproof.model.behaviour import ALWAYS, Guard, combined
from archproof.model.violations import Notice, RuleNote
from archproof.model.workflows import DESTINATIONS, Workflow
from archproof.policy import solver, terms
from archproof.policy.findings import Finding, Outcome
from archproof.policy.reader import View
from archproof.policy.rules import runs
from archproof.policy.rules.workflow_jobs import (
    Deed,
    covers,
    finding_in,
    lack_of_workflows,
    statement_of,
    unread_calls,
    with_callees,
    workflows_of,
)
from archproof.policy.smt import Refutation
from archproof.spec.declarations import Spec
from archproof.spec.rules import ActionRule, PermissionRule, Rule

_SCOPES = (
    *("actions", "attestations", "checks", "contents", "deployments", "discussions", "id-token"),
    *("issues", "models", "packages", "pages", "pull-requests", "repository-projects"),
    *("security-events", "statuses"),
)


def judge(rule: Rule, view: View) -> Outcome:
    body, spec = rule.body, view.entities.spec
    assert isinstance(body, ActionRule | PermissionRule)
    allows = [other for other in spec.rules if _is_allow_for(other, rule)]
    if body.effect == "allow" and allows[0] is not rule:
        return  # the first of them speaks for the whole list
    workflows = workflows_of(view, "*" if body.effect == "allow" else body.workflow)
    yield from lack_of_workflows(rule, view, body.workflow)
    if body.effect == "deny":
        # What a workflow calls runs on its behalf, whoever owns that file.
        judged = {workflow.path for workflow in workflows}
        workflows = [with_callees(view, workflow, judged) for workflow in workflows]
    if isinstance(body, ActionRule):
        yield from unread_calls(rule, workflows)
        deeds = [deed for workflow in workflows for deed in _actions(view, workflow, body)]
        reachable = {
            target_of(spec, *destination[1:])
            for destination in DESTINATIONS
            if destination[0] == body.action
        }
        if reachable.isdisjoint(view.entities.select(body.target)):
            yield RuleNote(
                rule.id, f"no step that archproof knows can {body.action} to '{body.target}'"
            )
    else:
        deeds = [deed for workflow in workflows for deed in _grants(view, workflow, body)]
        yield from _misspelt_scope(rule, body)
        for workflow in workflows if body.effect == "deny" else ():
            if workflow.grants is None and any(
                job.grants is None for job in workflow.jobs.values()
            ):
                message = "It states no `permissions`, so its token has the repository's defaults"
                yield Notice(
                    "default_permissions", f"{message}, which cannot be checked", workflow.path
                )
                yield RuleNote(rule.id, f"the permissions of {workflow.path} are not stated")
    numbers: Counter[str] = Counter()
    for deed in deeds:
        permitted = runs.permitted_by(body.when, "deny")
        if body.effect == "allow":
            bodies = [e.body for e in allows if isinstance(e.body, ActionRule | PermissionRule)]
            fitting = [line for line in bodies if covers(view, line.workflow, deed.path)]
            permitted = runs.any_of([runs.permitted_by(line.when, "allow") for line in fitting])
        numbers[deed.path] += 1
        if finding := _offence(rule, view, deed, permitted, allows, numbers[deed.path]):
            yield finding


def _misspelt_scope(rule: Rule, body: PermissionRule) -> Iterator[RuleNote]:
    """GitHub adds scopes, so only one that is very near a known one counts as a mistake."""
    scope = scope_of(body)
    if scope not in _SCOPES and (near := get_close_matches(scope, _SCOPES, n=1, cutoff=0.8)):
        yield RuleNote(rule.id, f"GitHub has no permission '{scope}' (did you mean '{near[0]}'?)")


def scope_of(body: PermissionRule) -> str:
    return body.permission.replace("_", "-")


def accesses_of(body: PermissionRule) -> tuple[str, ...]:
    """Returns the grants that the line is about. To be able to write is to be able to read."""
    return ("read", "write") if (body.effect, body.access) == ("deny", "read") else (body.access,)


def _is_allow_for(other: Rule, rule: Rule) -> bool:
    def subject(line: Rule) -> object:
        body = line.body
        if isinstance(body, PermissionRule):
            return scope_of(body), body.access
        return isinstance(body, ActionRule) and (body.action, body.target)

    is_allow = other.block == rule.block and getattr(other.body, "effect", None) == "allow"
    return is_allow and subject(other) == subject(rule)


def _offence(
    rule: Rule, view: View, deed: Deed, permitted: str, allows: Sequence[Rule], number: int
) -> Finding | None:
    reaching = runs.of_guard(deed.guard)
    run = solver.word_in(rule.id, runs.but_not(reaching, permitted), runs.preferences())
    if run is None:
        return None
    event, _, ref = run.partition(" ")
    declared = [
        f"(define-fun {name} ((run String)) Bool (str.in_re run {language}))"
        for name, language in (("reaches", reaching), ("permitted", permitted))
    ]
    is_action = isinstance(rule.body, ActionRule)
    fact = statement_of(view, "workflow_step" if is_action else "workflow_permission", deed, number)
    at = terms.text(run)
    case = Refutation(
        rule.id,
        f"(=> (happens {at}) (permitted {at}))",
        [(fact.id, f"(=> (reaches {at}) (happens {at}))")],
        declared=[*declared, "(declare-fun happens (String) Bool)"],
    )
    fix = f"Remove it from {deed.path}, or keep it from such runs with `on:` or an `if:`."
    if getattr(rule.body, "effect", None) == "allow":
        fix += f" The policy permits only: {'; '.join(allow.text for allow in allows)}."
    message = f"The workflow must NOT {deed.what} {runs.described(event, ref)}"
    return finding_in(
        rule, fact, message, fix, case, {"event": event, "ref": ref, "job": deed.job or None}
    )


def _runs_of(view: View, workflow: Workflow, callees: tuple[str, ...] = ()) -> Guard:
    """A reusable workflow runs whenever a job of this repository that calls it does."""
    triggers, calls = dict(workflow.triggers), []
    for other in workflows_of(view, "*") if "workflow_call" in triggers else ():
        for job in other.jobs.values():
            if job.calls == workflow.path and other.path not in callees:
                calls.append(
                    combined("and", [_runs_of(view, other, (*callees, workflow.path)), job.guard])
                )
                triggers.pop("workflow_call", None)
    return combined("or", [*triggers.values(), *calls])


def target_of(spec: Spec, name: str, type_: str) -> str | None:
    if name in spec.nodes:
        return name
    return next((node.name for node in spec.nodes.values() if node.type == type_), None)


def _actions(view: View, workflow: Workflow, body: ActionRule) -> Iterator[Deed]:
    targets, path = view.entities.select(body.target), workflow.path
    for job in workflow.jobs.values():
        for step, action in (
            (job_step, done) for job_step in job.steps for done in job_step.actions
        ):
            target = target_of(view.entities.spec, action.node_name, action.node_type)
            if action.verb == body.action and target in targets:
                guards = [_runs_of(view, workflow), job.guard, step.guard, action.guard]
                what = f"{action.verb} to {target}"
                evidence = f"The job '{job.name}' runs {action.evidence}"
                yield Deed(path, job.name, action.line, what, evidence, combined("and", guards))


def _grants(view: View, workflow: Workflow, body: PermissionRule) -> Iterator[Deed]:
    scope, accesses = scope_of(body), accesses_of(body)
    levels = [
        (job_entry.name, job_entry.grants, job_entry.guard) for job_entry in workflow.jobs.values()
    ]
    for job, grants, guard in [("", workflow.grants, ALWAYS), *levels]:
        for grant in grants or ():
            if grant.scope in (scope, "*") and grant.access in accesses:
                access = f"{scope}: {grant.access}"
                written = f"{grant.access}-all" if grant.scope == "*" else access
                evidence = f"{f'The job {job!r}' if job else 'The workflow'} is granted {written}"
                when = combined("and", [_runs_of(view, workflow), guard])
                yield Deed(workflow.path, job, grant.line, f"have {access}", evidence, when)
