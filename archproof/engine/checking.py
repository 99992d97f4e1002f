"""A check of one tree: whole, within a scope, or against a base."""

from collections.abc import Sequence, Set
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from archproof.engine.approvals import approvals_needed
from archproof.engine.config_files import (
    CheckConfig,
    MergeTarget,
    changed_config_files,
    config_may_differ,
    fitted_to_base,
    label_files,
    locked_config,
)
from archproof.engine.context import RequestContext
from archproof.engine.differences import may_have_edited_names, moved_submodules
from archproof.engine.exemptions import load_exemptions, own_event_queries
from archproof.engine.extra_rules import extra_rules, unread_config_files
from archproof.engine.fact_graphs import fact_graph, labelled
from archproof.engine.links.linker import Linker
from archproof.engine.links.plan import Pin, confirmed_pins, link_rules
from archproof.engine.revisions import Revision
from archproof.engine.source_files import WORKFLOW_FILE
from archproof.engine.specs import detectable_technologies, load_spec, own_spec_file
from archproof.extract.project import content_id_of
from archproof.formats.decoding import decode
from archproof.graph.facts import FactGraph
from archproof.graph.ownership import Ownership
from archproof.languages.driver_tables import OWN_TABLE
from archproof.model.errors import ArchproofError, unknown_name
from archproof.model.fact_data import MapData
from archproof.model.facts import CALL_KINDS
from archproof.model.graph import BaseGraph, Outline, PlacedFact
from archproof.model.refs import is_foreign_path
from archproof.model.violations import Notice, Verdict
from archproof.policy.covers import cover_of, paths_in, renamed
from archproof.policy.exemptions import NO_EXEMPTIONS, Exemptions
from archproof.policy.facts import CheckScope
from archproof.policy.plan import plan_calls
from archproof.policy.search import ExtraRule, read_ahead, reader_for, search
from archproof.policy.strictness import Strictness
from archproof.policy.verdict import Base, Judgement, JudgeOptions, judge
from archproof.spec.declarations import Spec


class CheckOptions(NamedTuple):
    spec: Path | None = None
    strict: bool = False
    require_ast: bool = False
    read_all: bool = False
    locked: bool = False  # the spec, waivers and baseline come from the base
    historical: bool = False  # an old tree under today's spec, which may lack what that names
    base: Revision | None = None  # report only what is new since then
    target: MergeTarget | None = None  # the rules that it has gained since `base` count too
    accept_exceptions: bool = False  # the change may excuse the violations that it adds
    files: Sequence[str] | None = None
    components: Sequence[str] | None = None
    changed_since: Revision | None = None  # for change rules alone, where there is no `base`
    finds_broken_imports: bool = True  # an edit's own checks need not, since it refuses those
    is_next_commit: bool = False  # the index against HEAD, so a merge has other bases too


class Check(NamedTuple):
    revision: Revision
    spec: Spec
    graph: FactGraph
    judgement: Judgement
    options: CheckOptions
    pins: Sequence[Pin] = ()  # the snapshots that its links were derived over

    @property
    def verdict(self) -> Verdict:
        return self.judgement.verdict

    @property
    def base(self) -> Revision | None:
        return self.options.base

    @property
    def scope(self) -> Set[str] | None:
        """The code files that the check is about, or None for all of them."""
        return self.judgement.reader.scope

    @property
    def exemptions(self) -> Exemptions:
        return self.judgement.options.exemptions

    def changed_files(self) -> list[str]:
        """Lists the code files that differ from the base's, or all of them without a base."""
        paths, now = list(self.graph.outline.owners), self.revision.source
        if self.base is None:
            return paths
        before, moved = self.base.source, set(moved_submodules(self.base, self.revision))
        return [p for p in paths if p in moved or content_id_of(now, p) != content_id_of(before, p)]


def compared_with(revision: Revision, ref: str) -> tuple[Revision, MergeTarget | None]:
    """Returns the merge base with `ref`, and where `ref` is now if it has moved on."""
    git = revision.checkout.require_git()
    if ref == "HEAD" and revision.commit is None:  # the index too is compared with HEAD itself
        return Revision.of_commit(
            revision.repository, git.find_commit("HEAD")
        ), None  # maybe no commit yet
    tip = git.commit(ref)
    base = git.merge_base(tip, revision.commit or "HEAD", called=ref)
    return Revision.of_commit(revision.repository, base), None if tip == base else MergeTarget(
        ref, tip
    )


def diff_base(revision: Revision, ref: str) -> Revision:
    return compared_with(revision, ref)[0]


def check(context: RequestContext, revision: Revision, options: CheckOptions) -> Check:
    if options.locked and options.base is None:
        message = "a locked check needs a base to take the spec from: add --diff REF or --staged"
        raise ArchproofError("invalid_request", message)
    if options.locked and options.accept_exceptions:
        message = "--locked ignores a change's exceptions, so it cannot accept them: give only one"
        raise ArchproofError("invalid_request", message)
    if config := _adopted_since(revision, options):
        return _judged(context, revision, config, options)
    policy_revision = options.base if options.locked and options.base else revision
    spec = load_spec(policy_revision, options.spec, options.locked)
    own = check_with(context, revision, spec, options)
    if options.finds_broken_imports and not options.historical:
        own = _with_broken_imports(own)
    return _as_merge(context, own) if options.is_next_commit and own.verdict.violations else own


def _with_broken_imports(own: Check) -> Check:
    options = own.options
    names_files = options.files is not None and options.components is None
    if not (names_files or options.strict or options.base or may_have_edited_names(own.revision)):
        return own
    from archproof.engine.import_warnings import with_broken_imports

    judgement = with_broken_imports(own.judgement, own.revision, options.base, names_files)
    return own._replace(judgement=judgement)


def _as_merge(context: RequestContext, own: Check) -> Check:
    """Does not blame a merge that is being committed for what one of its parents has already."""
    from archproof.policy.merges import without_inherited

    for commit in own.revision.checkout.require_git().merge_heads():
        parent = Revision.of_commit(own.revision.repository, commit)
        other = check(
            context, own.revision, own.options._replace(base=parent, is_next_commit=False)
        )
        own = own._replace(judgement=without_inherited(own.judgement, other.judgement, commit))
    return own


def check_with(
    context: RequestContext, revision: Revision, spec: Spec, options: CheckOptions
) -> Check:
    base, target, config = options.base, options.target, CheckConfig(revision, spec, spec)
    if base and options.locked:
        config = locked_config(base, revision, spec)
    edited = changed_config_files(base, revision, spec) if base and not options.locked else []
    if base and not set(edited).isdisjoint(spec.files):
        config = config._replace(base_spec=fitted_to_base(spec, revision, base))
    own = _judged(context, revision, config, options)
    if not options.historical:
        own.graph.entities.require_members()
        own.graph.entities.require_labels()
    if not options.historical and any(rule.kind == "DenyPackage" for rule in spec.rules):
        from archproof.policy.package_names import require_matchable

        require_matchable(own.judgement.reader, bool(revision.repository.spec_repo or spec.repos))
    if base is None or not (edited or (target and config_may_differ(base, target.commit, spec))):
        return own
    from archproof.engine.other_rules import Change, judge_by_other_rules
    from archproof.policy.other_rules import combine

    def judge_by(config: CheckConfig) -> Judgement:
        return _judged(context, revision, config, options).judgement

    is_trusted = options.accept_exceptions or revision.kind == "index"
    change = Change(revision, base, edited, is_trusted)
    other_rules = judge_by_other_rules(own.judgement, change, target, judge_by)
    approvals = approvals_needed(base, revision, spec, context.services.now()) if edited else []
    return own._replace(judgement=combine(own.judgement, other_rules, approvals))


def _adopted_since(revision: Revision, options: CheckOptions) -> CheckConfig | None:
    """Returns the target's rules, for a branch that left it before it had any spec."""
    base, target = options.base, options.target
    if base is None or target is None or options.spec or revision.repository.spec_repo:
        return None
    if own_spec_file(base) or own_spec_file(revision):
        return None
    tip = Revision.of_commit(revision.repository, target.commit)
    spec = load_spec(tip) if own_spec_file(tip) else None
    return spec and CheckConfig(tip, spec, spec)


def _judged(
    context: RequestContext, revision: Revision, config: CheckConfig, options: CheckOptions
) -> Check:
    """Gathers all that a verdict rests on, and judges. The config may be another revision's."""
    policy_revision, spec, base_spec = config
    if not spec.has_subjects:
        message = f"{spec.files[0]} declares no component, so there is nothing to check"
        raise ArchproofError("invalid_spec", message)
    strictness = Strictness(options.strict, options.require_ast, options.read_all)
    custom_rules = extra_rules(policy_revision, spec)

    def gather(state: Revision, spec: Spec, is_base: bool) -> tuple[FactGraph, Linker]:
        trusted = _with_files_of(policy_revision, state, spec)
        spec = labelled(spec, trusted)
        plan = plan_calls(spec, strictness, has_custom_rules=bool(custom_rules))
        linker = Linker(context, trusted, spec, plan)
        graph = fact_graph(
            context,
            state,
            spec,
            linker=linker,
            policy_revision=policy_revision,
            changed_since=None if is_base else options.base or options.changed_since,
            historical=is_base or options.historical,
        )
        return graph, linker

    graph, linker = gather(revision, spec, is_base=False)
    scope, warnings = _scope(revision, spec, graph, options)
    _ = graph.plugin_output  # a plugin that may not be trusted must fail before it runs on the base
    exemptions = NO_EXEMPTIONS if options.historical else load_exemptions(policy_revision, revision)
    reader, linkers, base = reader_for(graph, scope), [linker], None
    read_ahead(reader)  # Meanwhile, another core finds the changed files, which come next.
    if options.base is None:
        protecting = link_rules(context, spec, linkers, None, scope)
    else:
        base_graph, base_linker = gather(options.base, base_spec, is_base=True)
        linkers.append(base_linker)
        protecting = of_base = link_rules(context, spec, linkers, options.base, scope)
        if base_spec is not spec:
            of_base = link_rules(context, base_spec, [base_linker], None)
        base = _base(options.base, base_graph, revision, strictness, custom_rules + of_base)
    judge_options = JudgeOptions(
        now=context.services.now(),
        strictness=strictness,
        scope=scope,
        base=base,
        exemptions=exemptions,
        detectable=lambda: detectable_technologies(linker.revision),
        unchecked=unread_config_files(revision, policy_revision),
        extra_rules=custom_rules + protecting,
        warnings=[*warnings, *own_event_queries(revision, graph.queries)],
    )
    judgement = judge(graph, judge_options, reader)
    return Check(revision, spec, graph, judgement, options, confirmed_pins(linkers))


def _with_files_of(policy_revision: Revision, revision: Revision, spec: Spec) -> Revision:
    """Overlays the policy's drivers, tags and owners. A change could edit them to escape a rule."""
    if policy_revision is revision:
        return revision
    overlay = {}
    for path in (OWN_TABLE, *label_files(policy_revision, revision, spec)):
        own, wanted = (
            state.read(path) if path in state.listing.files else None
            for state in (revision, policy_revision)
        )
        if own != wanted:
            overlay[path] = None if wanted is None else decode(wanted)
    return revision.with_overlay(overlay)


def members_of(spec: Spec, outline: Outline, name: str) -> list[str]:
    """Returns the component of that name, or all the members of that family."""
    components = outline.components
    if name not in components and name not in spec.components:
        raise unknown_name("unknown_component", "component", name, {*components, *spec.components})
    return [member for member, declared in components.items() if name in (member, declared)]


def require_file(revision: Revision, graph: BaseGraph, path: str) -> None:
    listing, checkout = revision.listing, revision.checkout
    if path in listing.files or path in graph.outline.owners or path in revision.overlaid:
        return
    if path in listing.directories:
        raise ArchproofError("unknown_file", f"'{path}' is a folder; name its files or component")
    if revision.kind == "working_tree" and checkout.has_unlisted(path):
        raise ArchproofError("unknown_file", f"'{path}' is ignored by git, so it is never read")
    name, folder = path.rpartition("/")[2], path.rpartition("/")[0]
    near = (p for p in listing.files if p.endswith(name) or p.rpartition("/")[0] == folder)
    raise unknown_name("unknown_file", "file", path, near)


def _scope(
    revision: Revision, spec: Spec, graph: BaseGraph, options: CheckOptions
) -> tuple[CheckScope | None, list[Notice]]:
    if options.files is None and options.components is None:
        return None, []
    outline, warnings = graph.outline, []
    scope: set[str] = set()
    members = {
        m for name in options.components or () for m in members_of(spec, graph.outline, name)
    }
    scope.update(*(outline.files[member] for member in members))
    others: set[str] = set()
    if members:
        listing = revision.listing
        owners = Ownership(spec, revision.repository.names, listing.directories).owners
        others = {p for p in listing.files - outline.owners.keys() if members & set(owners(p))}
    for path in map(revision.repository.relative, options.files or ()):
        require_file(revision, graph, path)
        if path in outline.owners:
            scope.add(path)
        elif WORKFLOW_FILE.fullmatch(path):
            others.add(path)
        elif path in revision.listing.files:
            others.add(path)
            message = f"'{path}' is not code. If it steers how other files resolve, check those"
            warnings.append(Notice("not_code", message, path))
    return CheckScope(scope, members, others), warnings


def _base(
    base: Revision,
    graph: FactGraph,
    revision: Revision,
    strictness: Strictness,
    extra: Sequence[ExtraRule],
) -> Base:
    """Finds what the base of a diff violates already, under the names that its files have now."""
    from archproof.extract.renames import renames_between

    reader = reader_for(graph)
    cover = cover_of(search(reader, strictness.counts_probable_facts, extra).findings)
    moves = renames_between(base.source, revision.source, paths_in(cover))
    old_names = {new: old for old, new in moves.items()}

    def has_edge(placed: PlacedFact) -> bool:
        file, target = (old_names.get(end, end) for end in placed.edge)
        if isinstance(placed.fact.data, MapData):
            return (file, target) in graph.links.services.edges_like(placed)
        if is_foreign_path(file, revision.listing.files):
            return True  # another repository's, which no diff of this one changes
        paths = [file] if file in graph.outline.owners else []
        records = reader.read(paths, CALL_KINDS & {placed.fact.kind})
        facts = chain(*(record.facts for record in records), *graph.emitted_flows.values())
        return any(fact.edge == (file, target) for fact in facts)

    return Base(renamed(cover, moves), has_edge)
