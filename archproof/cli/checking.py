"""Runs `archproof check`, and prints its verdict in the format that was asked for."""

import os
import sys
from argparse import Namespace
from pathlib import Path

from archproof.cli.commands import FAILED, PASSED, VIOLATED
from archproof.cli.lifetime import process
from archproof.cli.local import local_context
from archproof.cli.report import Report
from archproof.cli.terminal import print_error, print_json, print_lines
from archproof.engine.checking import Check, CheckOptions, check, compared_with
from archproof.engine.context import RequestContext
from archproof.engine.repositories import existing_folder, repository_at
from archproof.engine.revisions import Revision, revision_at
from archproof.engine.roots import project_root
from archproof.model.errors import ArchproofError
from archproof.policy import libz3
from archproof.source.parallel import ForkSafeThread, between_forks


def run_check(arguments: Namespace) -> int:
    try:
        return _run(arguments)
    except ArchproofError as error:
        if arguments.format != "github" or process.is_daemon:
            raise
        from archproof.cli.annotations import failure_annotation

        print_lines([failure_annotation(error)])
        return FAILED


def _run(arguments: Namespace) -> int:
    with local_context() as context:
        result = _check(context, arguments)
        if arguments.format == "json":
            from archproof.operations.wire.verdicts import Verdict, verdict_fields

            answer = Verdict(**verdict_fields(result)).as_json()
        elif arguments.format == "markdown":
            from archproof.cli.check_summary import summary

            lines = list(summary(context, result))
    if arguments.format == "json":
        print_json(answer)
    elif arguments.format == "markdown":
        print_lines([line] for line in lines)
    elif arguments.format == "sarif":
        from archproof.cli.sarif import sarif_log

        print_json(sarif_log(result))
    elif arguments.format == "gitlab":
        from archproof.cli.code_quality import code_quality_report

        print_json(code_quality_report(result))
    elif arguments.format == "github":
        from archproof.cli.annotations import annotations

        print_lines(annotations(result, Report(result, arguments.verbose).lines()))
    else:
        print_lines(Report(result, arguments.verbose).lines())
    if arguments.format in ("text", "sarif", "gitlab") and (failure := result.verdict.failure):
        sys.stdout.flush()
        print_error(failure)
    return FAILED if result.verdict.incomplete else PASSED if result.verdict.passed else VIOLATED


def _check(context: RequestContext, arguments: Namespace) -> Check:
    start = existing_folder(context.caller, arguments.path or ".")
    spec = None
    if arguments.spec is not None:
        written = Path(os.path.abspath(arguments.spec))
        spec = Path(os.path.realpath(written.parent), written.name)
        if not arguments.locked and not os.path.exists(spec):
            raise ArchproofError("spec_not_found", f"there is no spec at '{arguments.spec}'")
    # A spec's globs start at the root, so one that is named leaves PATH as the root.
    repository = repository_at(context, start if spec and arguments.path else project_root(start))
    revision = Revision.of_index(repository) if arguments.staged else revision_at(repository)
    ForkSafeThread(target=_load_solver).start()  # the scan has just left a core free
    ref = "HEAD" if arguments.staged else arguments.diff
    base, target = (None, None) if ref is None else compared_with(revision, ref)
    options = CheckOptions(
        spec,
        arguments.strict,
        locked=arguments.locked,
        base=base,
        target=target,
        accept_exceptions=arguments.accept_exceptions,
        is_next_commit=arguments.staged,
    )
    return check(context, revision, options)


def _load_solver() -> None:
    with between_forks:
        libz3.prepare()
