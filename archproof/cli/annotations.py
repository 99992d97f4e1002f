"""A verdict as GitHub Actions' workflow commands."""

import secrets
from collections.abc import Iterable, Iterator

from archproof.cli.placing import Remark, anchor, explanation, from_top, placed_here, unknowns
from archproof.cli.terminal import Line
from archproof.engine.checking import Check
from archproof.model.errors import ArchproofError
from archproof.model.text import printable

_REMARKS_SHOWN = 20


def annotations(check: Check, report: Iterable[Line]) -> Iterator[Line]:
    """GitHub shows only a step's first few annotations of each level, so the report follows."""

    def at(level: str, title: str, remark: Remark) -> Line:
        remark = placed_here(check, remark)
        file = remark.file and from_top(check, remark.file)
        return _command(level, title, remark._replace(file=file))

    if failure := check.verdict.failure:
        yield failure_annotation(failure)
    for violation in check.verdict.violations:
        remark = Remark(explanation(check, violation), *anchor(check, violation))
        yield at("error", violation.block, remark)
    for heading, remarks in unknowns(check):
        lines = [printable(remark.as_text()) for remark in remarks[:_REMARKS_SHOWN]]
        lines += ["..."] * (len(remarks) > _REMARKS_SHOWN)
        yield _command("warning", f"{heading} ({len(remarks):,})", Remark("\n".join(lines)))
    for warning in check.verdict.warnings:
        yield at("warning", warning.code.replace("_", " "), Remark.of(warning))
    # The report quotes source text, in which the runner must not look for commands.
    token = secrets.token_hex(16)
    yield [f"::stop-commands::{token}"]
    yield from report
    yield [f"::{token}::"]


def failure_annotation(error: ArchproofError) -> Line:
    return _command("error", "could not check", Remark(error.message))


def _command(level: str, title: str, remark: Remark) -> Line:
    line = remark.line if remark.file else None
    fields = {"file": remark.file, "line": line, "title": f"archproof: {title}"}
    written = (
        f"{key}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in fields.items()
        if value
    )
    return [f"::{level} {','.join(written)}::{_escaped(remark.message)}"]


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
