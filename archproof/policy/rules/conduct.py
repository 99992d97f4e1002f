"""Rules that one fact from a query can break: auth, encryption, interfaces and placement."""

from collections.abc import Callable, Mapping, Sequence

from archproof.model.violations import Advice
from archproof.policy import solver, terms
from archproof.policy.findings import Outcome
from archproof.policy.reader import View
from archproof.policy.rules.emitted import emitted, fix_here, lack_of_facts, own_arguments
from archproof.policy.smt import Refutation
from archproof.policy.statements import finding_at
from archproof.spec.query_results import Emitted
from archproof.spec.rules import (
    DenyUnauthenticatedFlow,
    DenyUnencryptedFlow,
    RequireDependencyViaInterface,
    RequireOperationIn,
    RequireOperationOnDataIn,
    Rule,
)

# By rule kind: the kind of fact, its key, the violation's type, and what the code has to do.
_PROTECTIONS = {
    "DenyUnauthenticatedFlow": ("auth", "authenticated", "require_auth_violation", "Authenticate"),
    "DenyUnencryptedFlow": ("encryption", "encrypted", "require_encryption_violation", "Encrypt"),
}


def _broken(
    rule: Rule, formula: str, facts: Sequence[Emitted], said: Callable[[Emitted], Mapping[str, str]]
) -> list[tuple[Emitted, Refutation]]:
    """Z3 holds each fact, as the values of a few named strings, against the rule's formula."""

    def case(emitted_fact: Emitted) -> Refutation:
        values = said(emitted_fact)
        fact = (emitted_fact.fact.id, terms.has_values(**values))
        return Refutation(rule.id, formula, [fact], declared=terms.strings(*values))

    return solver.refuted((emitted_fact, case(emitted_fact)) for emitted_fact in facts)


def judge_link(rule: Rule, view: View) -> Outcome:
    body, select = rule.body, view.entities.select
    assert isinstance(
        body, DenyUnauthenticatedFlow | DenyUnencryptedFlow | RequireDependencyViaInterface
    )
    sources, targets = select(body.source), select(body.target)
    if isinstance(body, RequireDependencyViaInterface):
        kind, key, type_ = "dependency", "interface", "require_dependency_violation"
        required = body.interface
    else:
        (kind, key, type_, verb), required = _PROTECTIONS[rule.kind], "true"
    ends = terms.all_of([terms.is_one_of("source", sources), terms.is_one_of("target", targets)])
    facts = [claim for claim in emitted(view, kind) if claim.fact.subject in sources]
    about = f"{kind} facts from '{body.source}' to '{body.target}'"
    yield from lack_of_facts(
        rule, view, kind, [f for f in facts if f.fact.target in targets], about
    )

    def said(claim: Emitted) -> dict[str, str]:
        ends = {"source": claim.fact.subject or "", "target": claim.fact.target or ""}
        return {**ends, key: claim.values.get(key, "")}

    for claim, case in _broken(rule, f"(=> {ends} (= {key} {terms.text(required)}))", facts, said):
        source, target, given = said(claim).values()
        subjects, detected, fact = [source, target], claim.detected, claim.fact
        if kind == "dependency":
            how = f"through '{given}'" if given else "directly"
            message = f"'{source}' depends on '{target}' {how}, not through '{required}'"
            fix = f"Have {fact.file} depend on the interface {required} of {target} instead."
            advice = fix_here("use_public_interface", claim, fix)
            subjects.append(required)
            detected["interface"] = given or None
        else:
            message = f"The flow from '{source}' to '{target}' is not {key}"
            fix = f"{verb} the call to {target} at {fact.file}:{fact.fact.line}."
            advice = fix_here("fix_auth_policy", claim, fix)
        yield finding_at(
            rule, type_, subjects, fact, message, advice, refutation=case, detected=detected
        )


def judge_operation(rule: Rule, view: View) -> Outcome:
    body = rule.body
    assert isinstance(body, RequireOperationIn | RequireOperationOnDataIn)
    homes, meant = view.entities.select(body.component), {"operation": body.operation}
    if isinstance(body, RequireOperationOnDataIn):
        meant["data"] = body.data
    facts = emitted(view, "operation", operation=body.operation)
    about = f"the operation '{body.operation}'"
    yield from lack_of_facts(rule, view, "operation", facts, about, **meant)

    def said(performed: Emitted) -> dict[str, str]:
        return {
            "component": performed.fact.subject or "",
            **{k: performed.values.get(k, "") for k in meant},
        }

    formula = f"(=> {terms.has_values(**meant)} {terms.is_one_of('component', homes)})"
    lawful = [performed.fact.file for performed in facts if performed.fact.subject in homes]
    for performed, case in _broken(rule, formula, facts, said):
        fact, place = performed.fact, performed.fact.subject or ""
        files = {fact.file: "performs the operation"}
        files |= dict.fromkeys(lawful[:1], f"already performs it in {body.component}")
        there = f", where {lawful[0]} already does it" if lawful else ""
        fix = f"Move {fact.target} from {fact.file} to {body.component}{there}, and call that."
        detected = {**meant, "required_component": str(body.component), **performed.detected}
        yield finding_at(
            rule,
            "require_operation_violation",
            [place, *own_arguments(rule)],
            fact,
            f"The operation '{fact.target}' belongs in '{body.component}', not in '{place}'",
            Advice("move_dependency", [place, *sorted(homes)], files, fix),
            refutation=case,
            detected=detected,
        )
