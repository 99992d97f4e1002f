"""Z3 decides. Any answer but the expected one stops the check: it is never read as a pass."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import compress
from typing import TypeVar

from archproof.model.errors import ArchproofError
from archproof.model.violations import Proof
from archproof.policy import libz3, passes, smt
from archproof.policy.network import Absence, Claim, Network, NoOtherCycle

T = TypeVar("T")

# Z3's own count of work, for each question. Unlike a time limit, it ends a run at the same place
# on every machine.
RESOURCE_LIMIT = 500_000_000
_WORD_LIMIT = 50_000_000  # a unit of work on strings takes far longer
_ANSWER = re.compile(r"^(sat|unsat|unknown)\n(?:\((?!error)([^)]*)\))?", re.MULTILINE)
_ESCAPE = re.compile(r"\\u\{([0-9a-f]+)\}")
# A context serves one thread at a time, and is too slow to make for each request.
_idle_contexts: dict[str, list[libz3.Context]] = defaultdict(list)  # by their prelude


def confirm_absent(claims: Sequence[tuple[str, Claim]]) -> None:
    """Has Z3 confirm each claim on the raw edges. A claim comes with its rule's id."""
    alike: dict[tuple[Network, bool], list[tuple[str, Absence]]] = defaultdict(list)
    cycles = [(rule_id, claim) for rule_id, claim in claims if isinstance(claim, NoOtherCycle)]
    for rule_id, claim in claims:
        if isinstance(claim, Absence) and claim.sources and claim.targets:
            alike[claim.network, claim.transitive].append((rule_id, claim))
    for (network, transitive), group in alike.items():
        if singly := _confirm_together(network, transitive, group):
            script = smt.absences(network, [claim for _, claim in singly])
            _ask(script, [rule_id for rule_id, _ in singly], "sat")
    if cycles:
        questions = (
            line for _, no_other_cycle in cycles for line in passes.another_cycle(no_other_cycle)
        )
        _ask(questions, [rule_id for rule_id, _ in cycles], "unsat")


def _confirm_together(
    network: Network, transitive: bool, claims: Sequence[tuple[str, Absence]]
) -> list[tuple[str, Absence]]:
    """Returns those that have to be asked one by one."""
    groups = network.groups(set(network.links)) if transitive else []
    on_cycles = {node for group in groups if len(group) > 1 for node in group}
    singly = [pair for pair in claims if not on_cycles.isdisjoint(pair[1].blocked)]
    together = [pair for pair in claims if on_cycles.isdisjoint(pair[1].blocked)]
    for start in range(0, len(together), passes.CLAIMS_AT_ONCE):
        batch = together[start : start + passes.CLAIMS_AT_ONCE]
        question = passes.absent_together(network, [claim for _, claim in batch], groups)
        if _answers([question], [batch[0][0]], smt.PRELUDE)[0][0] != "sat":
            singly += batch  # to learn which rule it is
    return singly


def contradictory(cases: Sequence[smt.Refutation]) -> list[bool]:
    """Says for each case whether its rule and its facts cannot all hold."""
    scripts = [_question(case) for case in cases]
    asked = dict(zip(scripts, (case.rule_id for case in cases), strict=True))  # many are alike
    answers = _answers(asked, list(asked.values()), smt.ANY_THEORY) if asked else []
    unsat = {script for script, (word, _) in zip(asked, answers, strict=True) if word == "unsat"}
    return [script in unsat for script in scripts]


def refuted(cases: Iterable[tuple[T, smt.Refutation]]) -> list[tuple[T, smt.Refutation]]:
    """Keeps the contradictory cases. Each case comes with what it is about."""
    tried = list(cases)
    return list(compress(tried, contradictory([case for _, case in tried])))


def word_in(rule_id: str, language: str, preferences: Sequence[str]) -> str | None:
    """Returns a member of a regular language, from the first of `preferences` that has one."""

    def member(of: str) -> str | None:
        options = f"(set-option :produce-models true)(set-option :rlimit {_WORD_LIMIT})"
        question = f"(declare-const word String)(assert (str.in_re word {of}))(check-sat)"
        # In a context of its own, since what Z3 finds depends on all that it was asked before.
        output = _run(f"{options}{smt.ANY_THEORY}{question}(get-value (word))", None)
        if output.startswith("unsat"):
            return None
        match = re.match(r'sat\s*\(\(word "((?:[^"]|"")*)"', output)
        if match is None:
            raise _undecided(rule_id)
        return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), match[1].replace('""', '"'))

    if (anyone := member(language)) is None:
        return None
    with suppress(ArchproofError):  # the verdict stands without a nicer example
        nicer = (member(f"(re.inter {preference} {language})") for preference in preferences)
        return next(filter(None, nicer), anyone)
    return anyone


def _question(case: smt.Refutation) -> str:
    formulas = [case.rule, *(formula for _, formula in case.facts), *case.steps]
    assertions = "".join(f"(assert {asserted})" for asserted in formulas)
    return f"(push){''.join(case.declared)}{assertions}(check-sat)(pop)"


def prove(refutations: Sequence[smt.Refutation]) -> list[Proof]:
    on_paths = iter(
        _prove_paths([refutation for refutation in refutations if refutation.relations])
    )
    others = iter(
        _prove_others([refutation for refutation in refutations if not refutation.relations])
    )
    return [next(on_paths if refutation.relations else others) for refutation in refutations]


def _prove_others(refutations: Sequence[smt.Refutation]) -> list[Proof]:
    for refutation, is_refuted in zip(refutations, contradictory(refutations), strict=True):
        if not is_refuted:
            raise _disagreement(refutation.rule_id, "sat")
    return [_proof(least, least.ids) for least in map(_least, refutations)]


def _least(case: smt.Refutation) -> smt.Refutation:
    """Drops each fact and step that the contradiction can spare. Z3's own core may keep some."""
    for fact in case.facts[::-1] if len(case.facts) > 1 else ():
        fewer = case._replace(facts=[other for other in case.facts if other != fact])
        case = fewer if contradictory([fewer])[0] else case
    for step in case.steps:
        fewer = case._replace(steps=[other for other in case.steps if other != step])
        case = fewer if contradictory([fewer])[0] else case
    return case


def _prove_paths(refutations: Sequence[smt.Refutation]) -> list[Proof]:
    if not refutations:
        return []
    script = smt.constants([name for case in refutations for name in case.names])
    for refutation in refutations:
        assertions = refutation.assertions(
            [f"n{index}" for index in range(len(refutation.facts) + 1)]
        )
        script += ["(push)", *assertions, "(check-sat)(get-unsat-core)(pop)"]
    cores = _ask(script, [case.rule_id for case in refutations], "unsat")
    # Minimal, since the path visits no node twice and has one fact for each hop.
    return [
        _proof(case, [case.ids[n] for n in sorted(int(label[1:]) for label in core.split())])
        for case, core in zip(refutations, cores, strict=True)
    ]


def _proof(refutation: smt.Refutation, needed: Sequence[str]) -> Proof:
    how = "together they are" if len(refutation.facts) > 1 else "it is"
    if refutation.steps:
        how = "they imply, step by step," if refutation.relations else f"in a closed world, {how}"
    facts = f"these {len(refutation.facts)} facts" if len(refutation.facts) > 1 else "this fact"
    return Proof(
        f"(assert {refutation.rule})",
        "\n".join(f"(assert {formula})" for _, formula in refutation.facts),
        f"Z3 answered unsat on the rule and {facts}: {how} what the rule forbids.",
        tuple(needed),
        refutation.script(),
    )


def _ask(commands: Iterable[str], rule_ids: Sequence[str], expected: str) -> list[str]:
    """Runs one question for each of `rule_ids`, and returns the unsat cores."""
    return [core for _, core in _answers(commands, rule_ids, smt.PRELUDE, expected)]


def _answers(
    commands: Iterable[str], rule_ids: Sequence[str], prelude: str, expected: str | None = None
) -> list[tuple[str, str]]:
    """Returns `sat` or `unsat` for each of `rule_ids`, with the core if one was asked for."""
    output = _run(f"(push)(set-option :rlimit {RESOURCE_LIMIT}){''.join(commands)}(pop)", prelude)
    failure = re.search(r'\(error "(.*)', output)
    answers = _ANSWER.findall(output[: failure.start()] if failure else output)
    for rule_id, (answer, _) in zip(rule_ids, answers, strict=False):
        if answer == "unknown":
            raise _undecided(rule_id)
        if expected and answer != expected:
            raise _disagreement(rule_id, answer)
    if failure or len(answers) < len(rule_ids):
        rule_id = rule_ids[min(len(answers), len(rule_ids) - 1)]
        cause = failure[1] if failure else "it gave no answer"
        if re.search("resource limit|canceled", cause):
            raise _undecided(rule_id)
        raise ArchproofError("undecided", f"Z3 refused the rule {rule_id}: {cause}")
    return answers


def _undecided(rule_id: str) -> ArchproofError:
    message = f"Z3 could not decide the rule {rule_id} within its resource limit"
    return ArchproofError("undecided", message)


def _disagreement(rule_id: str, answer: str) -> ArchproofError:
    message = f"Z3 answered {answer} on the rule {rule_id}, against the search"
    return ArchproofError("undecided", f"{message}. Please report this bug")


def _run(script: str, prelude: str | None) -> str:
    """Runs a script. Without a prelude, it gets a new context that is not used again."""
    idle = _idle_contexts[prelude] if prelude else []
    try:
        context = idle.pop()
    except IndexError:
        context, script = libz3.new_context(), (prelude or "") + script
    output = context.run(script)
    if not context.has_failed:
        idle.append(context)
    return output
