"""Z3 decides. Any answer but the expected one stops the check: it is never read as a pass."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from archproof.model.errors import ArchproofError
from archproof.model.violations import Proof
from archproof.policy import smt
from archproof.policy.network import Absence, Network

# Z3's own count of work, for each question. Unlike a time limit, it ends a run at the same place
# on every machine.
RESOURCE_LIMIT = 500_000_000
_ANSWER = re.compile(r"^(sat|unsat|unknown)\n(?:\((?!error)([^)]*)\))?", re.MULTILINE)
# A context serves one thread at a time, and is too slow to make for each request.
_idle_contexts: list[Any] = []


def confirm_absent(claims: Sequence[tuple[str, Absence]]) -> None:
    """Each claim, with its rule's id, must be satisfiable together with the raw edges."""
    by_network: dict[Network, list[tuple[str, Absence]]] = defaultdict(list)
    for rule_id, claim in claims:
        if claim.sources and claim.targets:
            by_network[claim.network].append((rule_id, claim))
    for network, group in by_network.items():
        script = smt.absences(network, [claim for _, claim in group])
        _ask(script, [rule_id for rule_id, _ in group], "sat")


def prove(refutations: Sequence[smt.Refutation]) -> list[Proof]:
    if not refutations:
        return []
    script = smt.constants([name for each in refutations for name in each.names])
    for each in refutations:
        assertions = each.assertions([f"n{index}" for index in range(len(each.facts) + 1)])
        script += ["(push)", *assertions, "(check-sat)(get-unsat-core)(pop)"]
    cores = _ask(script, [each.rule_id for each in refutations], "unsat")
    return [_proof(each, core) for each, core in zip(refutations, cores, strict=True)]


def _proof(refutation: smt.Refutation, core: str) -> Proof:
    # Minimal, since the path visits no node twice and has one fact for each hop.
    ids = refutation.ids
    needed = tuple(ids[index] for index in sorted(int(label[1:]) for label in core.split()))
    how = "they imply, step by step," if refutation.steps else "it is"
    facts = f"these {len(refutation.facts)} facts" if len(refutation.facts) > 1 else "this fact"
    return Proof(
        f"(assert {refutation.rule})",
        "\n".join(f"(assert {formula})" for _, formula in refutation.facts),
        f"Z3 answered unsat on the rule and {facts}: {how} what the rule forbids.",
        needed,
        refutation.script(),
    )


def _ask(commands: Iterable[str], rule_ids: Sequence[str], expected: str) -> list[str]:
    """Runs one question for each of `rule_ids`, and returns the unsat cores."""
    output = _run(f"(push)(set-option :rlimit {RESOURCE_LIMIT}){''.join(commands)}(pop)")
    answers = _ANSWER.findall(output)
    for index, rule_id in enumerate(rule_ids):
        answer = answers[index][0] if index < len(answers) else "nothing"
        if answer == "unknown":
            message = f"Z3 could not decide the rule {rule_id} within its resource limit"
            raise ArchproofError("undecided", message)
        if answer != expected:
            message = f"Z3 answered {answer} on the rule {rule_id}, against the graph search"
            raise ArchproofError("undecided", f"{message}. Please report this bug")
    if failure := re.search(r'\(error "(.*)', output):
        raise ArchproofError("undecided", f"Z3 refused the rule {rule_ids[0]}: {failure[1]}")
    return [core for _, core in answers]


def _run(script: str) -> str:
    import z3

    try:
        context = _idle_contexts.pop()
    except IndexError:
        context, script = z3.Context(), smt.PRELUDE + script
    try:
        output: str = z3.Z3_eval_smtlib2_string(context.ref(), script)
    except z3.Z3Exception as error:
        # The context is in an unknown state now, and is not used again.
        text = error.value.decode() if isinstance(error.value, bytes) else str(error.value)
        return text if "(error" in text else f'(error "{text}")'
    _idle_contexts.append(context)
    return output
