"""manage_baseline."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from archproof.engine.checking import Check, CheckOptions, check
from archproof.engine.exemptions import renames_up_to, writable_root
from archproof.engine.host import Host
from archproof.engine.trees import Tree
from archproof.exemptions.baselines import format_baseline, parse_baseline
from archproof.exemptions.paths import DEFAULT_BASELINE, baseline_names, baseline_path
from archproof.exemptions.writing import update
from archproof.model.errors import unknown_name
from archproof.model.exemptions import Covered
from archproof.operations.registry import operation
from archproof.operations.wire.base import Output, Response
from archproof.operations.wire.targets import Name, RepoRequest
from archproof.policy.covers import cover_in, paths_in, recorded, renamed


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
    file: str
    violations: int
    edges: int


class BaselineResponse(Response):
    baselines: list[Baseline] = Field(description="The one that was written, or all for `list`.")


@operation("write")
def manage_baseline(request: BaselineRequest, host: Host) -> BaselineResponse:
    """Record the violations that exist today, so that checks fail only on new ones; or prune, list
    or delete such records. Creating one is a person's decision when adopting the rules: never do it
    to make your own change pass. The files are under .archproof/, for review in git."""
    tree = request.tree(host)
    names = baseline_names(tree.source.listing.files)
    if request.action == "list":
        return BaselineResponse(
            baselines=[_describe(n, tree.read(baseline_path(n))) for n in names]
        )
    path, written = baseline_path(request.name), []
    judged = None if request.action == "delete" else _judge(host, tree, request)

    def rewrite(content: bytes | None) -> bytes | None:
        if content is None and request.action != "create":
            raise unknown_name("unknown_ref", "baseline", request.name, names)
        if judged is None:
            return None
        if request.action == "prune":
            written.append(format_baseline(_still_broken(judged, parse_baseline(path, content))))
        else:
            written.append(format_baseline(_to_record(judged, request.name)))
        return written[0]

    update(writable_root(tree.repository), path, rewrite)
    return BaselineResponse(baselines=[_describe(request.name, each) for each in written])


def _judge(host: Host, tree: Tree, request: BaselineRequest) -> Check:
    # Without the old baseline, so that a damaged one can be replaced.
    without = tree.with_overlay({baseline_path(DEFAULT_BASELINE): None})
    # Pruning keeps the probable edges of a baseline that was made for strict checks.
    return check(host, without, CheckOptions(strict=request.strict or request.action == "prune"))


def _to_record(judged: Check, name: str) -> list[Covered]:
    # Baselining a waived violation would make its expiry meaningless.
    waived = {each.violation.id for each in judged.verdict.suppressed if name == DEFAULT_BASELINE}
    return [recorded(each) for key, each in judged.judgement.findings.items() if key not in waived]


def _still_broken(judged: Check, entries: list[Covered]) -> Iterator[Covered]:
    cover = cover_in(entries)
    cover = renamed(cover, renames_up_to(judged.tree, paths_in(cover)))
    for finding in judged.judgement.findings.values():
        entry, known = recorded(finding), cover.get(finding.key, frozenset())
        if kept := tuple(edge for edge in entry.edges if edge in known):
            yield entry._replace(edges=kept)


def _describe(name: str, content: bytes | None) -> Baseline:
    entries = parse_baseline(baseline_path(name), content)
    edges = sum(len(each.edges) for each in entries)
    return Baseline(name=name, file=baseline_path(name), violations=len(entries), edges=edges)
