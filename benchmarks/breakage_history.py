"""Replays a monorepo's commits, and prints what each takes from its own services.

    python -m benchmarks.breakage_history CHECKOUT COMMITS

Whoever reads the lines decides which are false alarms.
"""

import sys
from pathlib import Path

from archproof.engine.context import RequestContext
from archproof.engine.differences import changed_since
from archproof.engine.graphs import graph_for
from archproof.engine.links.changes import may_take_away
from archproof.engine.links.losses import Losses
from archproof.engine.links.organisation import lone_organisation
from archproof.engine.repositories import repository_at
from archproof.engine.revisions import Revision
from archproof.engine.specs import NO_SPEC


def main(root: Path, count: int) -> None:
    context = RequestContext.local(root)
    repository = repository_at(context, root)
    options = ("--first-parent", "--parents", "--min-parents=1", f"--max-count={count}", "HEAD")
    rows = repository.checkout.require_git().run("rev-list", *options).decode().splitlines()
    evaluated = failed = 0
    for commit, parent, *_ in map(str.split, rows):
        revision, base = (Revision.of_commit(repository, each) for each in (commit, parent))
        if not may_take_away(revision, NO_SPEC, parent, set(changed_since(base, revision))):
            continue
        organisation = lone_organisation(
            context, revision, NO_SPEC, graph_for(context, revision, NO_SPEC)
        )
        losses = Losses(context, organisation, revision, NO_SPEC, base)
        links = [(loss, link) for loss in losses.in_use for link in loss.links]
        for loss, link in links:
            print(commit[:10], link.confidence, loss.what, link.consumer.where, flush=True)
        for gap in losses.gaps:
            print(commit[:10], "gap", gap.place, gap.message, flush=True)
        evaluated += 1
        failed += any(link.confidence == "definite" for _, link in links)
    print(f"{len(rows)} commits, {evaluated} evaluated, {failed} with a violation")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), int(sys.argv[2]))
