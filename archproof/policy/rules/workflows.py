"""`workflow_policy`: Z3 looks for a run that reaches a step and that the rules do not permit."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from archproof.model.behaviour import ALWAYS, Guard, combined
from archproof.model.facts import Fact, FactKind
from archproof.model.violations import Advice, Notice, RuleNote
from archproof.model.workflows import DESTINATIONS, Grant, Job, Workflow
from archproof.policy import solver, terms
from archproof.policy.evidence import View
from archproof.policy.findings import Finding, Outcome
from archproof.policy.rules import runs
from archproof.policy.rules.emitted import own_arguments
from archproof.policy.smt import Refutation
from archproof.policy.statements import Statement, finding_at, statement
from archproof.spec.declarations import Spec
from archproof.spec.rules import ActionRule, BeforeRule, PermissionRule, Rule, Selector


class _Deed(NamedTuple):
    """A step's action, or a grant."""

    path: str
    job: str
    line: int
    what: str  # such as "publish to npm_registry"
    evidence: str
    guard: Guard  # the runs in which it happens


def judge(rule: Rule, view: View) -> Outcome:
    body, spec = rule.body, view.entities.spec
    assert isinstance(body, ActionRule | PermissionRule)
    allows = [each for each in spec.rules if _is_allow_for(each, rule)]
    if body.effect == "allow" and allows[0] is not rule:
        return  # the first of them speaks for the whole list
    workflows = _workflows(view, "*" if body.effect == "allow" else body.workflow)
    yield from _lack_of_workflows(rule, view, body.workflow)
    if isinstance(body, ActionRule):
        deeds = [deed for each in workflows for deed in _actions(view, each, body)]
        reachable = {_target(spec, *each[1:]) for each in DESTINATIONS if each[0] == body.action}
        if reachable.isdisjoint(view.entities.select(body.target)):
            yield RuleNote(
                rule.id, f"no step that archproof knows can {body.action} to '{body.target}'"
            )
    else:
        deeds = [deed for each in workflows for deed in _grants(view, each, body)]
        for each in workflows if body.effect == "deny" else ():
            if each.grants is None and any(job.grants is None for job in each.jobs.values()):
                message = "It states no `permissions`, so its token has the repository's defaults"
                yield Notice(
                    "default_permissions", f"{message}, which cannot be checked", each.path
                )
    numbers: Counter[str] = Counter()
    for deed in deeds:
        permitted = runs.permitted_by(body.when, "deny")
        if body.effect == "allow":
            bodies = [e.body for e in allows if isinstance(e.body, ActionRule | PermissionRule)]
            fitting = [each for each in bodies if _covers(view, each.workflow, deed.path)]
            permitted = runs.any_of([runs.permitted_by(each.when, "allow") for each in fitting])
        numbers[deed.path] += 1
        if found := _offence(rule, view, deed, permitted, allows, numbers[deed.path]):
            yield found


def _is_allow_for(other: Rule, rule: Rule) -> bool:
    def subject(each: Rule) -> object:
        body = each.body
        if isinstance(body, PermissionRule):
            return body.permission.replace("_", "-"), body.access
        return isinstance(body, ActionRule) and (body.action, body.target)

    is_allow = other.block == rule.block and getattr(other.body, "effect", None) == "allow"
    return is_allow and subject(other) == subject(rule)


def _offence(
    rule: Rule, view: View, deed: _Deed, permitted: str, allows: Sequence[Rule], number: int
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
    fact = _statement(view, "workflow_step" if is_action else "workflow_permission", deed, number)
    at = terms.text(run)
    case = Refutation(
        rule.id,
        f"(=> (happens {at}) (permitted {at}))",
        [(fact.id, f"(=> (reaches {at}) (happens {at}))")],
        declared=[*declared, "(declare-fun happens (String) Bool)"],
    )
    fix = f"Remove it from {deed.path}, or keep it from such runs with `on:` or an `if:`."
    if getattr(rule.body, "effect", None) == "allow":
        fix += f" The policy permits only: {'; '.join(each.text for each in allows)}."
    message = f"The workflow must NOT {deed.what} {runs.described(event, ref)}"
    return _finding(
        rule, fact, message, fix, case, {"event": event, "ref": ref, "job": deed.job or None}
    )


def _finding(
    rule: Rule,
    fact: Statement,
    message: str,
    fix: str,
    case: Refutation,
    detected: dict[str, object],
) -> Finding:
    advice = Advice(
        "fix_workflow",
        list(filter(None, [fact.subject])),
        {fact.file: "is the workflow"},
        fix,
        "high",
    )
    return finding_at(
        rule,
        "workflow_violation",
        own_arguments(rule),
        fact,
        message,
        advice,
        refutation=case,
        detected={"workflow": fact.subject or fact.file, **detected},
        listed_in="workflow_violations",
    )


def _statement(view: View, kind: FactKind, deed: _Deed, number: int) -> Statement:
    owner = next(iter(view.inputs.owners(deed.path)), None)
    fact = Fact(kind, deed.line, deed.evidence, details=(f"function={deed.job}",))
    repo_id = view.evidence.graph.repo_id
    return statement(repo_id, owner, deed.what, deed.path, fact, "GitHub Actions reader", number)


def _covers(view: View, workflow: Selector | str, path: str) -> bool:
    if not isinstance(workflow, Selector):
        return True
    return not view.entities.select(workflow).isdisjoint(view.inputs.owners(path))


def _workflows(view: View, named: Selector | str) -> list[Workflow]:
    paths, scope = view.inputs.workflow_files(), view.inputs.scope
    if scope is not None and scope.other_files.isdisjoint(paths):
        return []
    meant = (path for path in paths if _covers(view, named, path))
    return [found for path in meant if (found := view.inputs.workflow(path))]


def _lack_of_workflows(rule: Rule, view: View, named: Selector | str) -> Iterator[RuleNote]:
    if not any(_covers(view, named, path) for path in view.inputs.workflow_files()):
        yield RuleNote(rule.id, f"there is no workflow for '{named}' in .github/workflows")


def _runs_of(view: View, workflow: Workflow, callees: tuple[str, ...] = ()) -> Guard:
    """A reusable workflow runs whenever a job of this repository that calls it does."""
    triggers, calls = dict(workflow.triggers), []
    for other in _workflows(view, "*") if "workflow_call" in triggers else ():
        for job in other.jobs.values():
            if job.calls == workflow.path and other.path not in callees:
                calls.append(
                    combined("and", [_runs_of(view, other, (*callees, workflow.path)), job.guard])
                )
                triggers.pop("workflow_call", None)
    return combined("or", [*triggers.values(), *calls])


def _target(spec: Spec, name: str, type_: str) -> str | None:
    if name in spec.nodes:
        return name
    return next((each.name for each in spec.nodes.values() if each.type == type_), None)


def _actions(view: View, workflow: Workflow, body: ActionRule) -> Iterator[_Deed]:
    targets = view.entities.select(body.target)
    for job in workflow.jobs.values():
        for step in job.steps:
            for action in step.actions:
                target = _target(view.entities.spec, action.node_name, action.node_type)
                if action.verb == body.action and target in targets:
                    guard = combined(
                        "and", [_runs_of(view, workflow), job.guard, step.guard, action.guard]
                    )
                    evidence = f"The job '{job.name}' runs {action.evidence}"
                    yield _Deed(
                        workflow.path,
                        job.name,
                        action.line,
                        f"{action.verb} to {target}",
                        evidence,
                        guard,
                    )


def _grants(view: View, workflow: Workflow, body: PermissionRule) -> Iterator[_Deed]:
    scope = body.permission.replace("_", "-")
    # To be able to write is to be able to read.
    accesses = (
        (body.access, "write") if (body.effect, body.access) == ("deny", "read") else (body.access,)
    )
    levels: list[tuple[str, Sequence[Grant] | None, Guard]] = [("", workflow.grants, ALWAYS)]
    for job, grants, guard in [
        *levels,
        *((j.name, j.grants, j.guard) for j in workflow.jobs.values()),
    ]:
        for grant in grants or ():
            if grant.scope in (scope, "*") and grant.access in accesses:
                written = (
                    f"{grant.access}-all" if grant.scope == "*" else f"{scope}: {grant.access}"
                )
                evidence = f"{f'The job {job!r}' if job else 'The workflow'} is granted {written}"
                when = combined("and", [_runs_of(view, workflow), guard])
                yield _Deed(
                    workflow.path, job, grant.line, f"have {scope}: {grant.access}", evidence, when
                )


def judge_order(rule: Rule, view: View) -> Outcome:
    body = rule.body
    assert isinstance(body, BeforeRule)
    workflows, tried = _workflows(view, body.workflow), []
    for workflow in workflows:
        for number, job in enumerate(workflow.jobs.values(), 1):
            if position := _first(job, body.after):
                evidence = f"The job '{job.name}' runs {body.after}"
                deed = _Deed(
                    workflow.path,
                    job.name,
                    job.steps[position[0]].line,
                    body.after,
                    evidence,
                    ALWAYS,
                )
                fact = _statement(view, "workflow_step", deed, number)
                tried.append((fact, job, _order_case(rule, body, workflow, job, fact)))
    yield from _lack_of_workflows(rule, view, body.workflow)
    if workflows and not tried:
        yield RuleNote(rule.id, f"no step has '{body.after}'", could_hide_violation=False)
    for (fact, job, case), is_broken in zip(
        tried, solver.contradictory([t[2] for t in tried]), strict=True
    ):
        if is_broken:
            message = f"'{body.before}' must come before '{body.after}' in the job '{job.name}'"
            fix = f"Run '{body.before}' earlier in that job, or in a job that it `needs`."
            yield _finding(rule, fact, message, fix, case, {"job": job.name})


def _first(job: Job, text: str) -> tuple[int, int] | None:
    """The first step that has the text, and where in that step. What it runs counts first."""
    for index, step in enumerate(job.steps):
        if (offset := "\n".join(step.texts[::-1]).find(text)) >= 0:
            return index, offset
    return None


def _order_case(
    rule: Rule, body: BeforeRule, workflow: Workflow, job: Job, fact: Statement
) -> Refutation:
    """`done` says of each job that the earlier step has run by its end. `needs` has no cycle."""
    done = {name: f"done_{index}" for index, name in enumerate(workflow.jobs)}
    declared = [f"(declare-const {name} Int)" for name in ("step", "offset")]
    for name, each in workflow.jobs.items():
        has_it = "true" if _first(each, body.before) else "false"
        formula = terms.any_of([has_it, *(done[other] for other in each.needs)])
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
