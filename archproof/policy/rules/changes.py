"""`require touched R when touched T`."""

from archproof.model.facts import Fact
from archproof.model.refs import family_of
from archproof.model.statements import statement
from archproof.model.violations import Advice, RuleNote
from archproof.policy import solver
from archproof.policy.findings import Outcome, Unchecked
from archproof.policy.reader import View
from archproof.policy.smt import Refutation
from archproof.policy.statements import finding_at
from archproof.policy.terms import text
from archproof.spec.rules import RequireTouched, Rule

_FILES_SUGGESTED = 10


def judge(rule: Rule, view: View) -> Outcome:
    body, inputs, touched = rule.body, view.files, view.files.touched()
    assert isinstance(body, RequireTouched)
    if touched is None:
        reason = "a change rule needs a diff: check with --diff REF or --staged"
        yield Unchecked(RuleNote(rule.id, reason, could_hide_violation=False))
        return

    trigger, required = body.trigger.name, body.required.name
    causes, companions = (
        sorted(inputs.matching(component, touched)) for component in (trigger, required)
    )
    if not inputs.lives_here(required):
        yield Unchecked(
            RuleNote(rule.id, f"'{required}' is in another repository, and so not in this diff")
        )
        return
    said = Fact("change", 1, f"Is changed, as part of {trigger}")
    facts = [statement(view.reader.graph.repo_id, trigger, required, p, said) for p in causes]
    is_trigger, is_required = (f"(touched {text(component)})" for component in (trigger, required))
    # The diff is a closed world: what it does not touch is untouched.
    diff = [is_required if companions else f"(not {is_required})"]
    formula, declared = f"(=> {is_trigger} {is_required})", ["(declare-fun touched (String) Bool)"]
    cases = [
        Refutation(rule.id, formula, [(f.id, is_trigger)], diff, declared=declared) for f in facts
    ]
    if not any(solver.contradictory(cases)):
        return
    files = dict.fromkeys(causes[:_FILES_SUGGESTED], "trigger component evidence")
    candidates = inputs.matching(required)[:_FILES_SUGGESTED]
    files |= dict.fromkeys(candidates, "required companion change")
    declaration = view.entities.spec.components[family_of(required)]
    glob = declaration.paths or declaration.each or ""
    fix = f"Bring {required} ({glob}) up to date in the same change."
    advice = Advice("add_companion_change", [required], files, fix, "high")
    detected = {
        "trigger": trigger,
        "required": required,
        "trigger_files": causes,
        "required_glob": glob,
    }
    message = f"'{trigger}' changed, but '{required}' did not"
    for fact, case in zip(facts, cases, strict=True):
        finding = finding_at(
            rule,
            "change_violation",
            (),
            fact,
            message,
            advice,
            refutation=case,
            detected=detected,
            listed_in="change_violations",
        )
        yield finding._replace(name=(trigger, required))
