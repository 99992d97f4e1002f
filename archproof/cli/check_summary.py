"""A verdict as Markdown for a pull request: who breaks, and which of their tests would show it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, cast

from archproof.cli.markdown import MOST_ROWS, code, row
from archproof.engine.checking import Check
from archproof.engine.context import RequestContext
from archproof.engine.links.consumer_tests import ConsumerTests, CoveringTest
from archproof.engine.links.linker import organisation_at
from archproof.model.text import counted

_IN_A_CELL = 3
_OTHERS_SHOWN = 10
_DOUBTS = (
    "probable_violation",
    "unseen_consumers",
    "unknown_prefix",
    "unconfirmed_adaptation",
    "stale_snapshot",
    "hidden_repositories",
)
_Consumer = Mapping[str, Any]  # an entry of a violation's `detected.consumers`
_Lines = dict[tuple[str, int], list[tuple[_Consumer, str]]]  # each with all that it loses


def summary(context: RequestContext, check: Check) -> Iterator[str]:
    verdict = check.verdict
    organisation = organisation_at(context, check.revision, check.spec)
    tests = ConsumerTests(context, organisation, check.revision)
    by_service: dict[tuple[str, str], _Lines] = defaultdict(lambda: defaultdict(list))
    others = []
    for violation in verdict.violations:
        detected = check.judgement.findings[violation.id].detected
        consumers = cast(Sequence[_Consumer], detected.get("consumers", ()))
        for consumer in consumers:
            for name in consumer["services"] or [consumer["component_id"] or ""]:
                what = str(detected["change"])
                lines = by_service[consumer["repo_id"], name]
                lines[consumer["file"], consumer["line"]].append((consumer, what))
        if not consumers:
            others.append(f"{violation.block}: {violation.message}")
    yield from ("### Who breaks", "")
    if verdict.failure:
        yield from (f"The check is incomplete: {code(verdict.failure.message)}", "")
    if not by_service:
        yield "No service is sure to break."
    organisation.with_ids({repo_id for repo_id, _ in by_service})
    room = MOST_ROWS
    for (repo_id, name), lines in sorted(by_service.items()):
        if room > 0:
            yield from _service(repo_id, name, dict(sorted(lines.items())[:room]), tests)
        room -= len(lines)
    if room < 0:
        yield from (f"The first {MOST_ROWS} lines are shown.", "")
    if by_service:
        yield "Tests are found by reading the code. None was run."
    doubts = [warning.message for warning in verdict.warnings if warning.code in _DOUBTS]
    for heading, texts in (("Other violations", others), ("Not sure", doubts)):
        yield from ("", f"{heading} ({len(texts):,}):", "") if texts else ()
        yield from (f"- {code(text)}" for text in texts[:_OTHERS_SHOWN])
    yield ""


def _service(repo_id: str, name: str, lines: _Lines, tests: ConsumerTests) -> Iterator[str]:
    owners = dict.fromkeys(owner for losses in lines.values() for owner in losses[0][0]["owners"])
    owned = f"owned by {', '.join(map(code, owners))}" if owners else "with no known owner"
    yield from (f"#### {code(name or repo_id)} in {code(repo_id)}, {owned}", "")
    yield from ("| Line | What it loses | Its tests |", "| --- | --- | --- |")
    for (file, line), losses in lines.items():
        is_sure = any(consumer["confidence"] == "definite" for consumer, _ in losses)
        place = code(f"{file}:{line}") + ("" if is_sure else " (probably)")
        lost = _first_few([code(what) for _, what in losses])
        yield row([place, lost, _tests(tests.of(repo_id, file, line))])
    yield ""


def _tests(tests: Sequence[CoveringTest] | None) -> str:
    if not tests:
        return "Not known: its code could not be read" if tests is None else "None found"
    return _first_few(list(map(_test, tests)))


def _first_few(items: Sequence[str]) -> str:
    more = [f"and {counted(len(rest), 'other')}"] if (rest := items[_IN_A_CELL:]) else []
    return "<br>".join([*items[:_IN_A_CELL], *more])


def _test(test: CoveringTest) -> str:
    if test.how == "imports":
        return f"{code(test.file)} only imports this code"
    way = " → ".join(map(code, test.through)) or "its function"
    return f"{code(f'{test.file}:{test.line}')} {test.how} {way}"
