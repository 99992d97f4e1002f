"""Puts together the `FactGraph` of a revision."""

from archproof.engine.context import RequestContext
from archproof.engine.extra_rules import queries_in
from archproof.engine.links.linker import Linker
from archproof.engine.revisions import Revision
from archproof.engine.source_files import RevisionFiles
from archproof.graph.facts import FactGraph, PluginOutput
from archproof.spec.declarations import Spec


def labelled(spec: Spec, revision: Revision) -> Spec:
    """Adds the tags and owners that the repository's files give, if a rule selects by those."""
    if not (spec.components and spec.selects_by_label):
        return spec
    from archproof.engine.labels import with_labels

    return with_labels(spec, revision)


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
    spec = spec if spec.labels else labelled(spec, revision)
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
