"""`permission`: the roles that each C# method checks, against what it does to the data."""

import re
from collections.abc import Iterator, Sequence

from archproof.model.behaviour import Method
from archproof.model.fact_data import StatementData
from archproof.model.facts import Confidence, Fact
from archproof.model.statements import Statement, statement
from archproof.model.violations import Advice, RuleNote
from archproof.policy import solver, terms
from archproof.policy.findings import Outcome, Unchecked
from archproof.policy.reader import View
from archproof.policy.rules.emitted import own_arguments
from archproof.policy.smt import Refutation
from archproof.policy.statements import finding_at
from archproof.spec.rules import OPERATIONS, Grant, Permission, Rule, Selector
from archproof.spec.spelling import folded, spelt_as_in

_BY_VERB = {"get": "read", "post": "create", "put": "update", "patch": "update", "delete": "delete"}
_BY_PREFIX = {
    "Get": "read",
    "Read": "read",
    "Create": "create",
    "Update": "update",
    "Edit": "update",
    "Delete": "delete",
}


def judge(rule: Rule, view: View) -> Outcome:
    body, entities, inputs = rule.body, view.entities, view.files
    assert isinstance(body, Permission)
    is_data = body.on_type in entities.spec.data_types
    owners, scope = entities.outline.owners, view.reader.scope
    homes = entities.components if is_data else entities.select(Selector(body.on_type))
    paths = [
        path
        for path in (owners if scope is None else sorted(scope))
        if inputs.reads_role_checks(path)
        and homes.intersection(owners[path])
        and not inputs.is_test(path)
    ]
    methods, gaps = inputs.methods(paths)
    view.reader.searched.update(paths)
    yield from gaps
    for field in dict.fromkeys(grant.when_field for grant in body.rules if grant.when_field):
        yield Unchecked(RuleNote(rule.id, f"`when {field}` is not checked; its roles are"))
    named = list(dict.fromkeys(name for grant in body.rules for name in grant.covered))
    tried, met = [], set()
    for path, in_file in methods.items():
        for number, method in enumerate(in_file, 1):
            confidence = _is_about(method, body.on_type) if is_data else "definite"
            if confidence is None:
                continue
            for operation in _performed(method, named):
                does = f"{operation} {body.on_type}"
                fact = _statement(view, path, method, does, number, confidence)
                if view.counts(fact):
                    met.add(operation)
                    cases = _cases(rule, body.rules, method, operation, fact)
                    tried += [((fact, operation, complaint), case) for complaint, case in cases]
    if scope is None and (unmet := [word for word in named if word not in met]):
        reason = f"found no C# method that can {' or '.join(unmet)} {body.on_type}"
        yield RuleNote(rule.id, reason, not met or not set(unmet) <= set(OPERATIONS))
    for (fact, operation, complaint), case in solver.refuted(tried):
        name = fact.fact.data_of(StatementData).function
        allowed = ",".join(sorted(_roles(body.rules, "allow", operation) - {"*"}))
        fix = f'Put [Authorize(Roles = "{allowed or "<role>"}")] on {name}, and no other role.'
        yield finding_at(
            rule,
            "permission_violation",
            own_arguments(rule),
            fact,
            f"{name} can {operation} {body.on_type}, and {complaint}",
            Advice("fix_auth_policy", [fact.subject or ""], {fact.file: "holds the method"}, fix),
            refutation=case,
            detected={"data": body.on_type, "operation": operation},
        )


def _roles(grants: Sequence[Grant], effect: str, operation: str) -> set[str]:
    return {
        grant.role_value for grant in grants if grant.kind == effect and grant.covers(operation)
    }


def _performed(method: Method, named: Sequence[str]) -> list[str]:
    """Returns the method's operations. A word of the block's own, as in `ApproveInvoice`, wins.

    A form can only post, so `[HttpPost] DeleteInvoice` deletes.
    """
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+", method.name.rpartition(".")[2])
    starts = {"".join(words[:count]).lower() for count in range(1, len(words) + 1)}
    own = [
        own_word for own_word in named if own_word not in OPERATIONS and folded(own_word) in starts
    ]
    by_name = [_BY_PREFIX[word] for word in words[:1] if word in _BY_PREFIX]
    return own[:1] or list(dict.fromkeys([*(_BY_VERB[verb] for verb in method.verbs), *by_name]))


def _is_about(method: Method, data: str) -> Confidence | None:
    """`InvoicesController.Delete(int id)` need not mention an invoice to delete one."""
    forms = (data, f"{data}s", f"{data}es", re.sub("y$", "ies", data))
    noun = f"({'|'.join(forms)})"
    is_named = re.search(rf"\.[A-Z][a-z]+{noun}(Async|By[A-Z]\w*)?$", method.name)
    if is_named or not set(forms).isdisjoint(method.mentions):
        return "definite"
    return "probable" if re.search(rf"(^|\.){noun}Controller\.\w+$", method.name) else None


def _statement(
    view: View, path: str, method: Method, does: str, number: int, confidence: Confidence
) -> Statement:
    checked = ", ".join(
        dict.fromkeys([*(r for demand in method.demands for r in demand), *method.tested])
    )
    evidence = f"{method.name} can {does}, and checks {f'for {checked}' if checked else 'no role'}"
    fact = Fact("data_access", method.line, evidence, confidence, data=StatementData(method.name))
    owner, extractor = view.entities.outline.owners[path][0], view.files.extractor(path)
    return statement(
        view.reader.graph.repo_id, owner, does, path, fact, extractor=extractor, number=number
    )


def _cases(
    rule: Rule, grants: Sequence[Grant], method: Method, operation: str, fact: Statement
) -> Iterator[tuple[str, Refutation]]:
    """Yields each thing that the block asks of the method, with the words for its absence."""
    allowed, denied = _roles(grants, "allow", operation), _roles(grants, "deny", operation)
    declared = [grant.role_value for grant in grants]

    def among(roles: Sequence[str]) -> str:
        return terms.is_one_of("role", {spelt_as_in(declared, spelling) for spelling in roles})

    listed = [*(role for demand in method.demands for role in demand), *method.tested]
    # A test in the body narrows who gets in only where no attribute says so.
    gates = [among(demand) for demand in method.demands or filter(None, [method.tested])]
    passes = terms.all_of([*gates, f"(not {among(method.refused)})"])
    definitions = [
        "(declare-fun checks (String) Bool)",
        "(declare-fun admits (String) Bool)",
        f"(define-fun listed ((role String)) Bool {among(listed)})",
        f"(define-fun passes ((role String)) Bool {passes})",
    ]

    def case(formula: str, relation: str, definition: str, roles: Sequence[str]) -> Refutation:
        said = terms.all_of(
            f"(= ({relation} {r}) ({definition} {r}))" for r in map(terms.text, roles)
        )
        return Refutation(rule.id, formula, [(fact.id, said)], declared=definitions)

    if allowed and "*" not in allowed:
        formula = terms.any_of(f"(checks {terms.text(role)})" for role in sorted(allowed))
        complaint = f"does not check for the role {' or '.join(sorted(allowed))}"
        yield complaint, case(formula, "checks", "listed", sorted(allowed))
    if "*" in denied:  # every role but those that are allowed by name
        denied |= {spelt_as_in(declared, spelling) for spelling in listed} - allowed
    for role in sorted(denied):
        complaint = "admits any role" if role == "*" else f"admits the denied role {role}"
        yield complaint, case(f"(not (admits {terms.text(role)}))", "admits", "passes", [role])
