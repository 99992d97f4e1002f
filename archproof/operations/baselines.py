"""manage_baseline."""

from collections.abc import Callable, Iterator
from typing import Literal

from pydantic import Field

from archproof.engine.checking import Check, CheckOptions, check
from archproof.engine.context import RequestContext
from archproof.engine.exemptions import renames_up_to, writable_root
from archproof.engine.graphs import snapshot_of
from archproof.engine.revisions import Revision
from archproof.engine.stored_exemptions import (
    covers_in,
    covers_text,
    stored_baselines,
    uses_stored_exemptions,
)
from archproof.engine.visibility import hidden_names, require_all_visible
from archproof.exemptions.baselines import format_baseline, parse_baseline
from archproof.exemptions.paths import DEFAULT_BASELINE, baseline_names, baseline_path
from archproof.model import ids
from archproof.model.errors import ArchproofError, unknown_name
from archproof.model.exemptions import Covered
from archproof.operations.registry import operation
from archproof.operations.wire.base import Output, Response
from archproof.operations.wire.targets import Name, RepoRequest
from archproof.policy.covers import cover_in, paths_in, recorded, renamed
from archproof.source.writing import update
from archproof.store.records import StoredBaseline

_Change = Callable[[list[Covered] | None], list[Covered] | None]  # None stands for no baseline


class BaselineRequest(RepoRequest):
    action: Literal["create", "prune", "list", "delete"] = Field(
        "create",
        description="`create` records today's violations, in place of what the baseline had."
        " `prune` only drops what has been fixed.",
    )
    name: Name = Field(
        DEFAULT_BASELINE,
        description=f"Checks apply `{DEFAULT_BASELINE}`. Any other is only for `list_drift`.",
    )
    strict: bool = Field(False, description="Record probable violations too, for strict checks.")

    @property
    def only_reads(self) -> bool:
        return self.action == "list"


class Baseline(Output):
    name: str
    file: str = Field(description="Its path, or `store:NAME` for one that the store holds.")
    held_in: Literal["file", "store"]
    violations: int
    edges: int


class BaselineResponse(Response):
    baselines: list[Baseline] = Field(description="The one that was written, or all for `list`.")


@operation("write")
def manage_baseline(request: BaselineRequest, context: RequestContext) -> BaselineResponse:
    """Record the violations that exist today, so that checks fail only on new ones; or prune, list
    or delete such records. Creating one is a person's decision when adopting the rules: never do it
    to make your own change pass. A server holds it with an audit trail; otherwise it is a file
    under .archproof/, for review in git."""
    revision, name = request.revision(context), request.name
    repository, path = revision.repository, baseline_path(name)
    stored = {baseline.name: baseline for baseline in stored_baselines(repository)}
    names = baseline_names(revision.listing.files)
    if request.action == "list":
        files = [
            _describe(n, parse_baseline(baseline_path(n), revision.read(baseline_path(n))))
            for n in names
        ]
        records = [_describe(n, covers_in(record.covers), True) for n, record in stored.items()]
        return BaselineResponse(baselines=[*records, *files])
    in_store = uses_stored_exemptions(repository) and (
        request.action == "create" or name not in names
    )
    in_store = in_store or name in stored
    judged = None if request.action == "delete" else _judge(context, revision, request)
    hidden = hidden_names(context, repository.repo_id)

    def changed(old: list[Covered] | None) -> list[Covered] | None:
        if old is None and request.action != "create":
            raise unknown_name("unknown_ref", "baseline", name, [*stored, *names])
        require_all_visible(hidden, old or (), f"the baseline '{name}'")
        if judged is None:
            return None
        if request.action == "prune":
            return list(_still_broken(judged, old or []))
        return _to_record(judged, name)

    if in_store:
        entries = _edit_in_store(context, request, revision, judged, changed)
    else:
        entries = _edit_in_file(request, revision, path, changed)
    return BaselineResponse(
        baselines=[] if entries is None else [_describe(name, entries, in_store)]
    )


def _edit_in_store(
    context: RequestContext,
    request: BaselineRequest,
    revision: Revision,
    judged: Check | None,
    change: _Change,
) -> list[Covered] | None:
    repo_id, name = revision.repo_id, request.name
    snapshot = snapshot_of(revision, judged.spec).key if judged and revision.commit else None

    def rewrite(old: StoredBaseline | None) -> StoredBaseline | None:
        entries = change(covers_in(old.covers) if old else None)
        if entries is None:
            return None
        if old and request.action == "prune":
            return old._replace(covers=covers_text(entries))
        return StoredBaseline(repo_id, name, covers_text(entries), revision.commit, snapshot)

    detail = f"at {revision.commit or 'the working tree'}"
    event = context.event(repo_id, f"baseline.{request.action}", name, detail)
    now = context.services.store().change(StoredBaseline, ids.join(repo_id, name), rewrite, event)
    return covers_in(now.covers) if now else None


def _edit_in_file(
    request: BaselineRequest, revision: Revision, path: str, change: _Change
) -> list[Covered] | None:
    results = []

    def rewrite(content: bytes | None) -> bytes | None:
        # Only pruning reads the old one, so that a damaged one can be replaced or deleted.
        old = parse_baseline(path, content) if request.action == "prune" else []
        results.append(entries := change(None if content is None else old))
        return None if entries is None else format_baseline(entries)

    update(writable_root(revision.repository), path, rewrite)
    return results[0]


def _judge(context: RequestContext, revision: Revision, request: BaselineRequest) -> Check:
    # The old baseline is left out, so that a damaged one can be replaced.
    without = revision.with_overlay({baseline_path(DEFAULT_BASELINE): None})
    # Pruning keeps the probable edges of a baseline that was made for strict checks.
    judged = check(
        context, without, CheckOptions(strict=request.strict or request.action == "prune")
    )
    if unchecked := judged.verdict.coverage.unjudged:
        # The violations of that rule would be dropped from the baseline.
        raise ArchproofError("incomplete", f"a rule was not checked: {unchecked[0]}")
    return judged


def _to_record(judged: Check, name: str) -> list[Covered]:
    # Baselining a waived violation would make its expiry meaningless.
    suppressed = judged.verdict.suppressed if name == DEFAULT_BASELINE else ()
    waived = {entry.violation.id for entry in suppressed if entry.by == "waiver"}
    return [
        recorded(finding) for key, finding in judged.judgement.findings.items() if key not in waived
    ]


def _still_broken(judged: Check, entries: list[Covered]) -> Iterator[Covered]:
    cover = cover_in(entries)
    cover = renamed(cover, renames_up_to(judged.revision, paths_in(cover)))
    for finding in judged.judgement.findings.values():
        entry, known = recorded(finding), cover.get(finding.key, frozenset())
        if kept := tuple(edge for edge in entry.edges if edge in known):
            yield entry._replace(edges=kept)


def _describe(name: str, entries: list[Covered], in_store: bool = False) -> Baseline:
    return Baseline(
        name=name,
        file=f"store:{name}" if in_store else baseline_path(name),
        held_in="store" if in_store else "file",
        violations=len(entries),
        edges=sum(len(entry.edges) for entry in entries),
    )
