"""A verdict as SARIF 2.1.0, within the limits of GitHub's code scanning.

Waived and baselined violations are left out, since GitHub would show them as open alerts.
"""

import hashlib
import re
from collections.abc import Iterator
from urllib.parse import quote

from archproof import __version__
from archproof.cli.placing import (
    Remark,
    anchor,
    explanation,
    from_top,
    is_here,
    placed_here,
    unknowns,
)
from archproof.engine.checking import Check
from archproof.model.graph import PlacedFact
from archproof.model.text import printable
from archproof.model.violations import Violation
from archproof.spec.rules import Rule

Json = dict[str, object]

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
MAX_RESULTS = 5000  # GitHub keeps no more
_MAX_RELATED = 100
_MAX_REMARKS = 500
_MAX_DESCRIPTION = 1024
_MAX_ID = 255  # GitHub rejects a file with a longer one


def sarif_log(check: Check) -> Json:
    verdict = check.verdict
    violations = verdict.violations[:MAX_RESULTS]
    broken = (check.judgement.findings[violation.id].rule for violation in violations)
    rules = {rule.id: rule for rule in (*broken, *check.judgement.rules)}
    numbers = {rule_id: number for number, rule_id in enumerate(rules)}
    counts = ("read", "partly_read", "skipped", "not_needed")
    run = {
        "tool": {
            "driver": {
                "name": "archproof",
                "version": __version__,
                "rules": [_rule(rule) for rule in rules.values()],
            }
        },
        "columnKind": "unicodeCodePoints",
        "invocations": [
            {
                "executionSuccessful": not verdict.incomplete,
                "toolExecutionNotifications": list(_notifications(check)),
            }
        ],
        "results": [
            _result(check, violation, numbers[violation.rule_id]) for violation in violations
        ],
        "properties": {
            "files": {name: getattr(verdict.coverage, name) for name in counts},
            "suppressed": len(verdict.suppressed),
        },
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _short_id(rule_id: str) -> str:
    """A digest stands for the end of a long id, so that it stays distinct and stable."""
    if len(rule_id) <= _MAX_ID:
        return rule_id
    digest = hashlib.sha256(rule_id.encode()).hexdigest()[:16]
    return f"{rule_id[: _MAX_ID - len(digest) - 1]}~{digest}"


def _rule(rule: Rule) -> Json:
    short = f"{rule.block}: {rule.text}"
    full = f"{short}. {' '.join(rule.because.split())}" if rule.because else short
    advice = "For a repair, run `archproof explain` with the violation's id."
    return {
        "id": _short_id(rule.id),
        "name": rule.kind,
        "shortDescription": _message(short, _MAX_DESCRIPTION),
        "fullDescription": _message(full, _MAX_DESCRIPTION),
        "help": _message(f"{full}\nDeclared at {rule.span.file}:{rule.span.line}. {advice}"),
        "defaultConfiguration": {"level": "error"},
        "properties": {"tags": ["architecture", "maintainability"]},
    }


def _result(check: Check, violation: Violation, rule_index: int) -> Json:
    def place_of(placed: PlacedFact) -> tuple[str, int]:
        return placed.file, placed.fact.line or 1

    def located(placed: PlacedFact, text: str) -> Json:
        return {**_location(check, *place_of(placed)), "message": _message(text)}

    first = anchor(check, violation)
    result: Json = {
        "ruleId": _short_id(violation.rule_id),
        "ruleIndex": rule_index,
        "level": "error",
        "message": _message(explanation(check, violation)),
        "locations": [_location(check, *first)],
        # GitHub's upload action adds the line hash, and warns if it finds another one.
        "partialFingerprints": {"violationId/v1": violation.id},
        "properties": {"type": violation.type, "list": violation.listed_in},
    }
    hops = [hop for hop in violation.hops if is_here(check, hop.fact.file)]
    if hops and len(violation.hops) > 1:
        steps = [
            {
                "location": located(hop.fact, f"{hop.source} -> {hop.target}{' (new)' * hop.new}"),
                "importance": "essential" if place_of(hop.fact) == first else "important",
            }
            for hop in hops
        ]
        result["codeFlows"] = [{"threadFlows": [{"locations": steps}]}]
    facts = (*violation.occurrences, *violation.support)
    related = {place_of(fact): fact for fact in facts if is_here(check, fact.file)}
    related.pop(first, None)
    if related:
        shown = enumerate(list(related.values())[:_MAX_RELATED], 1)
        result["relatedLocations"] = [{"id": n, **located(e, e.fact.evidence)} for n, e in shown]
    return result


def _notifications(check: Check) -> Iterator[Json]:
    def notification(level: str, remark: Remark) -> Json:
        remark = placed_here(check, remark)
        place = {"locations": [_location(check, remark.file, remark.line)]} if remark.file else {}
        return {"level": level, "message": _message(remark.message), **place}

    verdict = check.verdict
    if verdict.failure:
        yield notification("error", Remark(verdict.failure.message))
    if len(verdict.violations) > MAX_RESULTS:
        text = f"Only {MAX_RESULTS:,} of {len(verdict.violations):,} violations are listed"
        yield notification("error", Remark(text))
    warnings = [Remark.of(warning) for warning in verdict.warnings]
    for heading, remarks in (("Warning", warnings), *unknowns(check)):
        for remark in remarks[:_MAX_REMARKS]:
            yield notification("warning", remark._replace(message=f"{heading}: {remark.message}"))
        if len(remarks) > _MAX_REMARKS:
            yield notification(
                "warning", Remark(f"{heading}: {len(remarks) - _MAX_REMARKS:,} more")
            )


def _location(check: Check, file: str, line: int | None) -> Json:
    path = quote(from_top(check, file), errors="replace")
    is_outside = path.startswith("/")  # as a spec may be
    artifact = {"uri": f"file://{path}"} if is_outside else {"uri": path, "uriBaseId": "%SRCROOT%"}
    region = {"region": {"startLine": line}} if line else {}
    return {"physicalLocation": {"artifactLocation": artifact, **region}}


def _message(text: str, limit: int | None = None) -> Json:
    """In SARIF's plain text, brackets make a link and braces a placeholder."""
    lines = "\n".join(map(printable, text.split("\n")))
    escaped = re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\\\[\]]", r"\\\g<0>", lines))
    if limit and len(escaped) > limit:
        escaped = escaped[: limit - 3].rstrip("\\{}") + "..."
    return {"text": escaped}
