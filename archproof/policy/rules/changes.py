"""`require touched R when touched T`."""

from archproof.model.facts import Fact
from archproof.model.violations import Advice, RuleNote
from archproof.policy import solver
from archproof.policy.evidence import View
from archproof.policy.findings import Outcome, Unchecked
from archproof.policy.smt import Refutation
from archproof.policy.statements import finding_at, statement
from archproof.policy.terms import text
from archproof.spec.rules import RequireTouched, Rule, Selector

_FILES_SUGGESTED = 10


def judge(rule: Rule, view: View) -> Outcome:
    body, inputs, touched = rule.body, view.inputs, view.inputs.touched()
    assert isinstance(body, RequireTouched)
    if touched is None:
        reason = "a change rule needs a diff: check with --diff REF or --staged"
        yield Unchecked(RuleNote(rule.id, reason, could_hide_violation=False))
        return

    def names(selector: Selector) -> list[str]:
        return [selector.name] if selector.by == "name" else sorted(view.entities.select(selector))

    def touched_in(selector: Selector) -> list[str]:
        return sorted({path for name in names(selector) for path in inputs.matching(name, touched)})

    trigger, required = str(body.trigger), str(body.required)
    causes, companions = touched_in(body.trigger), touched_in(body.required)
    if not any(map(inputs.lives_here, names(body.required))):
        yield Unchecked(
            RuleNote(rule.id, f"'{required}' is in another repository, and so not in this diff")
        )
        return
    facts = [
        statement(
            view.evidence.graph.repo_id,
            trigger,
            required,
            path,
            Fact("change", 1, f"Is changed, as part of {trigger}"),
        )
        for path in causes
    ]
    is_trigger, is_required = (f"(touched {text(each)})" for each in (trigger, required))
    # The diff is a closed world: what it does not touch is untouched.
    diff = [is_required if companions else f"(not {is_required})"]
    formula, declared = f"(=> {is_trigger} {is_required})", ["(declare-fun touched (String) Bool)"]
    cases = [
        Refutation(rule.id, formula, [(f.id, is_trigger)], diff, declared=declared) for f in facts
    ]
    broken = solver.contradictory(cases)
    if not any(broken):
        return
    files = dict.fromkeys(causes[:_FILES_SUGGESTED], "trigger component evidence")
    candidates = [path for name in names(body.required) for path in inputs.matching(name)]
    files |= dict.fromkeys(candidates[:_FILES_SUGGESTED], "required companion change")
    declarations = [
        view.entities.spec.components[n.partition(".")[0]] for n in names(body.required)
    ]
    glob = ", ".join(dict.fromkeys(each.paths or each.each or "" for each in declarations))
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
        found = finding_at(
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
        yield found._replace(name=(trigger, required))
