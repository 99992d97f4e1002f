"""A check of one tree: whole, within a scope, or against a base."""

from collections.abc import Sequence, Set
from pathlib import Path
from typing import NamedTuple

from archproof.engine.approvals import approvals_needed
from archproof.engine.config_files import (
    CheckConfig,
    Target,
    changed_config_files,
    config_may_differ,
    fitted_to_base,
    locked_config,
)
from archproof.engine.context import RequestContext
from archproof.engine.exemptions import Exemptions, load_exemptions, own_event_queries
from archproof.engine.extra_rules import extra_rules, unread_config_files
from archproof.engine.inputs import WORKFLOW_FILE, RevisionInputs, moved_submodules
from archproof.engine.links.graphs import Reading
from archproof.engine.links.plan import Linking, Pin
from archproof.engine.revisions import Revision
from archproof.engine.scripts import with_unread_scripts
from archproof.engine.specs import detectable_technologies, load_spec, own_spec_file
from archproof.extract.project import content_id_of
from archproof.formats.decoding import decode
from archproof.graph.ownership import Ownership
from archproof.languages.driver_tables import OWN_TABLE
from archproof.model.errors import ArchproofError, unknown_name
from archproof.model.facts import CALL_KINDS
from archproof.model.graph import Graph, PlacedFact
from archproof.model.violations import Notice, Verdict
from archproof.policy.covers import cover_of, merged, paths_in, renamed
from archproof.policy.inputs import Scope
from archproof.policy.search import ExtraRule, gather, search
from archproof.policy.verdict import Base, Judgement, JudgeOptions, judge
from archproof.spec.declarations import Spec
from archproof.spec.entities import Entities


class CheckOptions(NamedTuple):
    spec: Path | None = None
    strict: bool = False
    require_ast: bool = False
    read_all: bool = False
    locked: bool = False  # the spec, waivers and baseline come from the base
    historical: bool = False  # an old tree under today's spec, which may lack what that names
    base: Revision | None = None  # report only what is new since then
    target: Target | None = None  # the rules that it has gained since `base` count too
    accept_exceptions: bool = False  # the change may excuse the violations that it adds
    files: Sequence[str] | None = None
    components: Sequence[str] | None = None
    changed_since: Revision | None = None  # for change rules alone, where there is no `base`


class Check(NamedTuple):
    revision: Revision
    base: Revision | None
    spec: Spec
    graph: Graph
    scope: Set[str] | None
    exemptions: Exemptions
    judgement: Judgement
    options: CheckOptions
    pins: Sequence[Pin] = ()  # the snapshots that its links were derived over

    @property
    def verdict(self) -> Verdict:
        return self.judgement.verdict

    def changed_files(self) -> list[str]:
        """The code files that differ from the base's, or all of them where there is no base."""
        paths, now = list(self.graph.outline.owners), self.revision.source
        if self.base is None:
            return paths
        before, moved = self.base.source, set(moved_submodules(self.base, self.revision))
        return [p for p in paths if p in moved or content_id_of(now, p) != content_id_of(before, p)]


def compared_with(revision: Revision, ref: str) -> tuple[Revision, Target | None]:
    """Where the tree's history and `ref` part, and where `ref` is now, if it has moved on."""
    git = revision.checkout.require_git()
    if ref == "HEAD" and revision.commit is None:  # the index too is compared with HEAD itself
        return Revision.of_commit(
            revision.repository, git.find_commit("HEAD")
        ), None  # maybe no commit yet
    tip = git.commit(ref)
    base = git.merge_base(tip, revision.commit or "HEAD", called=ref)
    return Revision.of_commit(revision.repository, base), None if tip == base else Target(ref, tip)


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
    return check_with(
        context, revision, load_spec(policy_revision, options.spec, options.locked), options
    )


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
        Entities(own.spec, own.graph.outline).require_members()
    if not options.historical and any(rule.kind == "DenyPackage" for rule in spec.rules):
        from archproof.policy.package_names import require_matchable

        require_matchable(own.judgement.evidence, bool(revision.repository.spec_repo or spec.repos))
    if base is None or not (edited or (target and config_may_differ(base, target.commit, spec))):
        return own
    from archproof.engine.other_rules import Change, with_other_rules

    def judge_by(config: CheckConfig) -> Judgement:
        return _judged(context, revision, config, options).judgement

    is_trusted = options.accept_exceptions or revision.kind == "index"
    change = Change(revision, base, edited, is_trusted)
    judgement = with_other_rules(own.judgement, change, target, judge_by)
    approvals = approvals_needed(base, revision, spec, context.services.now()) if edited else []
    verdict = judgement.verdict._replace(warnings=(*judgement.verdict.warnings, *approvals))
    return own._replace(judgement=judgement._replace(verdict=verdict))


def _adopted_since(revision: Revision, options: CheckOptions) -> CheckConfig | None:
    """The target's rules, for a branch that left it before it had any spec."""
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
    """One judgement. The steering may be another tree's, and name what this tree lacks."""
    policy_revision, spec, base_spec = config
    if not spec.components:
        message = f"{spec.files[0]} declares no component, so there is nothing to check"
        raise ArchproofError("invalid_spec", message)
    with_base_drivers = _with_drivers_of(policy_revision, revision)
    custom = extra_rules(policy_revision, spec)
    reading: Reading = "whole" if options.strict else "nearby" if custom else "for_rules"
    linking = Linking(context, revision, spec, reading)
    graph, before = linking.graph(with_base_drivers), options.base
    base_linking = linking
    if before and base_spec is not spec:
        base_linking = Linking(context, before, base_spec, reading)
    old = before and base_linking.graph(_with_drivers_of(policy_revision, before))
    scope, beside, warnings = _scope(revision, spec, graph, options)
    since = options.base or options.changed_since
    inputs = RevisionInputs(
        context, revision, spec, policy_revision, since, beside, options.historical
    )
    inputs.reported()  # a plugin that may not be trusted must not run on the base either
    exemptions, now = Exemptions({}, {}, []), context.services.now()
    if not options.historical:
        exemptions = load_exemptions(policy_revision, revision)
    protecting = linking.rules(before)
    base = None
    if before and old:
        extra = custom + (protecting if base_linking is linking else base_linking.rules(None))
        base = _base(
            context, before, old, revision, policy_revision, base_spec, options.strict, extra
        )
    terms = JudgeOptions(
        options.strict,
        options.require_ast,
        options.read_all,
        scope,
        base,
        merged(exemptions.baseline),
        exemptions.in_force(now),
        lambda: detectable_technologies(with_base_drivers),
        unchecked=unread_config_files(revision, policy_revision),
        extra=custom + protecting,
        inputs=inputs,
    )
    judgement = linking.amended(judge(spec, graph, terms))
    judgement = with_unread_scripts(judgement, revision, inputs)
    warnings += own_event_queries(revision, inputs.queries)
    warnings += exemptions.notices(now, judgement, whole=scope is None)
    verdict = judgement.verdict._replace(warnings=(*judgement.verdict.warnings, *warnings))
    judgement = judgement._replace(verdict=verdict)
    pins = linking.pins()
    return Check(revision, options.base, spec, graph, scope, exemptions, judgement, options, pins)


def _with_drivers_of(policy_revision: Revision, revision: Revision) -> Revision:
    """A change could otherwise hide a database by editing the table of drivers."""
    if policy_revision is revision:
        return revision
    own, wanted = (
        each.read(OWN_TABLE) if OWN_TABLE in each.listing.files else None
        for each in (revision, policy_revision)
    )
    return (
        revision
        if own == wanted
        else revision.with_overlay({OWN_TABLE: None if wanted is None else decode(wanted)})
    )


def members_of(spec: Spec, graph: Graph, name: str) -> list[str]:
    """The component of that name, or all the members of that family."""
    components = graph.outline.components
    if name not in components and name not in spec.components:
        raise unknown_name("unknown_component", "component", name, {*components, *spec.components})
    return [each for each, declared in components.items() if name in (each, declared)]


def require_file(revision: Revision, graph: Graph, path: str) -> None:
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
    revision: Revision, spec: Spec, graph: Graph, options: CheckOptions
) -> tuple[set[str] | None, Scope | None, list[Notice]]:
    if options.files is None and options.components is None:
        return None, None, []
    outline, warnings = graph.outline, []
    scope: set[str] = set()
    members = {m for name in options.components or () for m in members_of(spec, graph, name)}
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
    return scope, Scope(members, others), warnings


def _base(
    context: RequestContext,
    base: Revision,
    graph: Graph,
    revision: Revision,
    policy_revision: Revision,
    spec: Spec,
    strict: bool,
    extra: Sequence[ExtraRule],
) -> Base:
    from archproof.extract.renames import renames_between

    evidence = gather(
        spec, graph, None, RevisionInputs(context, base, spec, policy_revision, historical=True)
    )
    cover = cover_of(search(evidence, strict, extra).findings)
    moves = renames_between(base.source, revision.source, paths_in(cover))
    old_names = {new: old for old, new in moves.items()}

    def has_edge(placed: PlacedFact) -> bool:
        file, target = (old_names.get(end, end) for end in placed.edge)
        if ":" in file and file not in revision.listing.files:
            return True  # another repository's, which no diff of this one changes
        paths = [file] if file in evidence.graph.outline.owners else []
        records = evidence.read(paths, CALL_KINDS & {placed.fact.kind})
        facts = [
            fact
            for each in (*(r.facts for r in records), *evidence.emitted_flows.values())
            for fact in each
        ]
        return any(fact.edge == (file, target) for fact in facts)

    return Base(renamed(cover, moves), has_edge)
