"""check_repo, check_scope and check_file."""

from typing import Any, Literal

from pydantic import Field

from archproof.engine.checking import Check
from archproof.engine.context import RequestContext
from archproof.model.errors import ArchproofError
from archproof.model.facts import CALL_KINDS, DEPENDENCY_KINDS
from archproof.model.links import is_link
from archproof.operations.registry import operation
from archproof.operations.wire.facts import Fact
from archproof.operations.wire.targets import JudgedRequest, Name, Scope
from archproof.operations.wire.verdicts import Verdict, components_in, verdict_fields


class CheckRequest(JudgedRequest):
    limit: int | None = Field(
        None, ge=0, le=10_000, description="The most violations to list. By default all."
    )

    def fields_of(self, check: Check) -> dict[str, Any]:
        options = self.options
        return verdict_fields(check, self.limit, options.include_smtlib, options.debug_extractors)


class CheckRepoRequest(CheckRequest):
    mode: Literal["full", "diff", "staged"] = Field(
        "full", description="`diff` and `staged` list only what the change introduces."
    )
    base: Name | None = Field(None, description="For `diff`: a git ref. Default HEAD.")


@operation()
def check_repo(request: CheckRepoRequest, context: RequestContext) -> Verdict:
    """Check a whole repository against the rules in its architecture.ag. Start here: it needs no
    arguments. Each violation has a stable `violation_id`, its file and line, and `fix_hints`.
    `coverage` says what was not read or not checked, so read it before you trust a pass."""
    if request.mode == "full" and request.base:
        raise ArchproofError("invalid_request", "`base` needs the mode 'diff'")
    diff = Scope(kind="diff", base=request.base, staged=request.mode == "staged")
    return Verdict(
        **request.fields_of(request.check(context, None if request.mode == "full" else diff))
    )


class CheckScopeRequest(CheckRequest):
    scope: Scope


class CheckScopeResponse(Verdict):
    affected_components: list[str] = Field(
        description="Those with a file in scope, and those that take part in a violation."
    )


@operation()
def check_scope(request: CheckScopeRequest, context: RequestContext) -> CheckScopeResponse:
    """Check part of a repository: some files, some components, or what a diff introduces. It gives
    what `check_repo` gives for that part, paths through other files included, and parses only
    what changed. Use it to verify a finished piece of work."""
    check = request.check(context, request.scope)
    outline = check.graph.outline
    paths = check.scope if check.scope is not None else check.changed_files()
    affected = {owner for path in paths for owner in outline.owners.get(path, ())}
    affected.update(components_in(check, check.verdict.violations))
    return CheckScopeResponse(**request.fields_of(check), affected_components=sorted(affected))


class CheckFileRequest(CheckRequest):
    file_path: Name = Field(description="Relative to the repository's root.")


class CheckFileResponse(Verdict):
    components: list[str] = Field(description="The file's owners. No rule starts from none.")
    facts: list[Fact] = Field(description="All that the file depends on.")


@operation()
def check_file(request: CheckFileRequest, context: RequestContext) -> CheckFileResponse:
    """Check one file, and list what it depends on. Call it after each edit; or call it before
    saving, with the new text in `overlay`. It reports every violation in which this file holds an
    offending dependency, including a step in the middle of a forbidden path or cycle."""
    check = request.check(context, Scope(kind="file", file=request.file_path), read_all=True)
    paths = sorted(check.scope or ())
    records = check.graph.records(paths, DEPENDENCY_KINDS).values()
    # Finding calls is slow, so they are listed only where the spec takes an interest in them.
    spans_services = bool(check.spec.contracts or check.spec.repos)
    callers = [p for p in paths if spans_services or p in check.judgement.reader.calls_sought]
    calls = check.graph.records(callers, CALL_KINDS).values() if callers else ()
    facts = [Fact.of(fact) for record in records for fact in record.facts]
    facts += [Fact.of(fact) for record in calls for fact in record.facts if is_link(fact)]
    owners = [owner for path in paths for owner in check.graph.outline.owners[path]]
    fields = request.fields_of(check)
    fields["summary"].facts_emitted = len(facts)
    return CheckFileResponse(**fields, components=owners, facts=facts)
