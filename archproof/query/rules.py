"""`.archproof/rules/*.lisp`: each program returns findings, which become violations."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import takewhile
from pathlib import PurePosixPath
from typing import cast

from archproof.formats.decoding import decode
from archproof.model.errors import ArchproofError, Diagnostic
from archproof.model.facts import Fact
from archproof.model.statements import statement
from archproof.model.violations import Advice, Notice, RuleNote
from archproof.policy.findings import Finding, Outcome
from archproof.policy.reader import View
from archproof.policy.search import ExtraRule, reader_for, search
from archproof.policy.statements import finding_at
from archproof.policy.verdict import violation_id
from archproof.query import limits
from archproof.query.architecture import FINDING, Found
from archproof.query.problems import Problem
from archproof.query.program import ALLOWED, Program, checked
from archproof.query.subjects import Broken, QueryContext, Subject
from archproof.query.types import list_of
from archproof.query.values import Record
from archproof.spec.declarations import Spec
from archproof.spec.rules import Rule, implicit_rule
from archproof.spec.tokens import Source

KIND = "Custom"


def custom_rules(files: Mapping[str, bytes], spec: Spec) -> Iterator[ExtraRule]:
    for path, content in files.items():
        source = Source(path, decode(content))
        with _blamed_on(source):
            program = checked_rule(source.text)
        place = program.expanded.core.place
        name, because = PurePosixPath(path).stem, _opening_comment(source.text)
        rule = implicit_rule(name, KIND, path, source.span(*place), because)
        yield ExtraRule(rule, partial(_judge, program, source))


def checked_rule(text: str) -> Program:
    program = checked(text, list_of(FINDING))
    program.require_only(ALLOWED)
    return program


@contextmanager
def _blamed_on(source: Source) -> Iterator[None]:
    try:
        yield
    except Problem as problem:
        span = source.span(*(problem.place or (0, 0)))
        diagnostic = Diagnostic(problem.message, span, source.line(span.line))
        raise ArchproofError.of_diagnostics(problem.code, [diagnostic]) from None


def _opening_comment(text: str) -> str | None:
    lines = takewhile(lambda line: line.startswith(";"), text.lstrip().splitlines())
    return " ".join(" ".join(line.lstrip(";") for line in lines).split()) or None


def _judge(program: Program, source: Source, rule: Rule, view: View) -> Outcome:
    reader, graph = view.reader, view.reader.graph

    def stated_violations() -> list[Broken]:
        # A rule looks beyond the check's scope.
        whole = search(reader_for(graph), view.probable)
        home.records.update(whole.reader.records)
        by_id = {violation_id(graph.repo_id, finding): finding for finding in whole.findings}
        return [
            Broken(key, f.type, f.rule.id, f.message, f.source, f.target, f.hops[0].fact.file)
            for key, f in by_id.items()
        ]

    home = Subject(
        graph.repo_id, lambda: graph, stated_violations, view.probable, follows_links=True
    )
    with _blamed_on(source):
        value, machine = program.run(ALLOWED, QueryContext(lambda: home, lambda: [home]))
        results: list[Found] = [record.content for record in cast(tuple[Record, ...], value)]
        for result in results:
            machine.output.spend(1 + len(result.subject) + len(result.message))
            machine.memory.spend(limits.MEMORY_PER_FACT * max(len(result.facts), 1))
    yield from (Notice("rule_output", line, source.name) for line in machine.printed)
    counted = {gap for record in reader.read(home.records) for gap in record.gaps}
    yield from (gap for gap in home.gaps() if gap not in counted)
    doubts = [f"'{name}' {why}" for name, why in graph.links.stale_repositories().items()]
    if places := home.unknown_calls():
        doubts.append(f"the target of a call is unknown, as at {min(places)}")
    yield from [RuleNote(rule.id, "; ".join(doubts))] if doubts else ()
    reader.met_probable |= home.met_probable
    for number, result in enumerate(results, 1):
        yield from _findings(rule, view, result, number)


def _findings(rule: Rule, view: View, result: Found, number: int) -> Iterator[Finding]:
    """One finding for each fact. Those of one subject are merged into one violation."""
    subject, message, facts = result
    outline, scope = view.entities.outline, view.reader.scope
    concerns = None
    if not facts:
        # It is shown at what its subject names, and any file of that can have caused it.
        component, file, line = None, rule.span.file, rule.span.line
        concerns = frozenset(scope or ())
        if subject in outline.components:
            declared = view.entities.declaration(subject).span
            component, file, line = subject, declared.file, declared.line
            concerns = frozenset(outline.files[subject])
        elif subject in outline.owners:
            component, file, line = next(iter(outline.owners[subject]), None), subject, 1
            concerns = frozenset([subject])
        if scope is not None and concerns.isdisjoint(scope):
            return
        fact = Fact("custom", line, message)
        repo_id = view.reader.graph.repo_id
        facts = (statement(repo_id, component, subject, file, fact, number=number),)
    files = dict.fromkeys((placed.file for placed in facts), "It holds what the rule reports")
    advice = Advice("follow_custom_rule", (), files, rule.because or f"See {rule.text}", "low")
    for placed in facts:
        made = finding_at(rule, "custom_violation", [subject], placed, message, advice)
        # The subject is in the key, so that excusing one subject excuses no other.
        yield made._replace(name=(KIND, subject), key=(*made.key, subject), concerns=concerns)
