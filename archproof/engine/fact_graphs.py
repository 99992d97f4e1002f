"""Puts together the `FactGraph` of a revision."""

from archproof.engine.context import RequestContext
from archproof.engine.extra_rules import queries_in
from archproof.engine.links.linker import Linker
from archproof.engine.revisions import Revision
from archproof.engine.source_files import RevisionFiles
from archproof.graph.facts import FactGraph, PluginOutput
from archproof.spec.declarations import Spec


def fact_graph(
    context: RequestContext,
    revision: Revision,
    spec: Spec,
    *,
    linker: Linker | None = None,
    policy_revision: Revision | None = None,
    changed_since: Revision | None = None,
    historical: bool = False,
) -> FactGraph:
    """Queries come from `policy_revision`, which is the revision itself by default."""
    linker, policy_revision = linker or Linker(context, revision, spec), policy_revision or revision
    files = RevisionFiles(context, revision, spec, changed_since, historical)

    def plugin_output() -> PluginOutput:
        from archproof.engine.plugins import run_plugins

        return run_plugins(revision, policy_revision, spec, files.owners)

    return FactGraph(
        spec,
        linker.narrowed,
        links=linker,
        files=files,
        queries=queries_in(policy_revision),
        run_plugins=plugin_output,
    )
