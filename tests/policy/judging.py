"""Checks a small repository, and has a second solver check every proof."""

import textwrap

import cvc5
import yaml

from tests.case_files import LISTS
from tests.support import ask, write


def query(match, emit, name="Q", confidence="definite"):
    body = {"id": name, "owner": "team", "version": 1, "confidence": confidence}
    text = yaml.safe_dump({**body, "match": match, "emit": emit})
    return {f".aglang/extractors/{name}.agq.yml": text}


def cvc5_answer(script):
    terms = cvc5.TermManager()
    solver, symbols = cvc5.Solver(terms), cvc5.SymbolManager(terms)
    parser = cvc5.InputParser(solver, symbols)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "proof")
    said = ""
    while not (command := parser.nextCommand()).isNull():
        said += command.invoke(solver, symbols)
    return said.strip()


def assert_minimal_proof(violation):
    """Unsatisfiable as it stands, and satisfiable without any one of its assertions."""
    proof = violation["z3_proof"]
    lines = proof["smtlib"].splitlines()
    assertions = [line for line in lines if line.startswith("(assert")]
    assert proof["core"][0] == violation["rule_id"]
    assert len(proof["core"]) == sum(":named" in line for line in assertions) >= 2
    assert cvc5_answer(proof["smtlib"]) == "unsat"
    for dropped in assertions:
        assert cvc5_answer("\n".join(line for line in lines if line != dropped)) == "sat", dropped


def verdict_of(root, files=None, request=None, operation="check_repo"):
    write(root, {path: text and textwrap.dedent(text) for path, text in (files or {}).items()})
    request = request or {}
    options = {"include_smtlib": True, **request.get("options", {})}
    verdict = ask(root, operation, {**request, "options": options})
    for each in violations_in(verdict):
        assert_minimal_proof(each)
    return verdict


def violations_in(verdict):
    return [each for name in LISTS for each in verdict[name]]


def offending_lines(verdict):
    return sorted({o["line"] for each in violations_in(verdict) for o in each["occurrences"]})


def marked_lines(text):
    """The numbers of the lines that a test marks as offending."""
    return [number for number, line in enumerate(text.split("\n"), 1) if line.endswith("BAD")]


def codes(verdict):
    return [each["code"] for each in verdict["warnings"]]


def idle(verdict):
    return {n["rule_id"]: n["reason"] for n in verdict["coverage"]["rules_without_evidence"]}
