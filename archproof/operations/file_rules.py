"""get_rules_for_file."""

from collections.abc import Set

from pydantic import Field

from archproof.engine.context import RequestContext
from archproof.engine.fact_graphs import fact_graph
from archproof.engine.source_files import WORKFLOW_FILE
from archproof.engine.specs import detectable_technologies, load_spec, ownership_in
from archproof.operations.registry import operation
from archproof.operations.wire.base import Output, Response, Warning, absent
from archproof.operations.wire.facts import Component
from archproof.operations.wire.targets import Name, OverlayRequest
from archproof.policy.file_sets import has_file
from archproof.policy.permissions import Permissions, closed_by_chains, closed_by_paths
from archproof.policy.reader import View
from archproof.policy.rules.paths import path_ban
from archproof.policy.search import reader_for
from archproof.spec.declarations import may_have_symbols
from archproof.spec.entities import Entities
from archproof.spec.receivers import receivers
from archproof.spec.rules import (
    ActionRule,
    DenyPackage,
    PermissionRule,
    RequirePublic,
    Rule,
)


class FileRulesRequest(OverlayRequest):
    file_path: Name = Field(description="Relative to the root. The file need not exist yet.")


class RuleEntry(Output):
    rule_id: str
    invariant: str
    text: str = Field(description="As written in the spec.")
    location: str
    because: str | None = absent()
    ignores_type_only: bool = Field(description="Type-only imports do not break it.")
    ignores_calls: bool | None = absent("Calls over the network do not break it.")
    ignores_messages: bool | None = absent("Messages through a broker do not break it.")
    ignored_imports: list[str] | None = absent("Imports that do not break it, as globs.")
    enforced: bool


class FileRulesResponse(Response):
    file: str
    components: list[Component] = Field(description="The file's owners.")
    may_depend_on: list[str] = Field(description="The other components, nodes and resources.")
    must_not_depend_on: dict[str, list[str]] = Field(
        description="Each entity with the ids of the rules that a dependency on it would break,"
        " by itself or by completing a forbidden path or cycle."
    )
    denied_packages: list[str] = Field(description="Globs of packages that it must not import.")
    public_only: dict[str, list[str]] = Field(
        description="Components of which it may import only the files that match these globs."
    )
    rules: list[RuleEntry] = Field(description="Every rule that bears on the file.")
    warnings: list[Warning]


@operation()
def get_rules_for_file(request: FileRulesRequest, context: RequestContext) -> FileRulesResponse:
    """Ask what a file may depend on, before you write it: its component, the components, databases
    and packages that it may and must not use, and the rules that say so with their reasons."""
    revision = request.revision(context)
    path = revision.repository.relative(request.file_path)
    # A new file can add a member to a family, so it is treated as if it existed.
    revision = revision if path in revision.listing.files else revision.with_overlay({path: ""})
    reader = reader_for(fact_graph(context, revision, load_spec(revision)))
    entities, spec = reader.entities, reader.entities.spec
    owners = ownership_in(revision, spec).owners(path)
    permissions = Permissions(entities)
    denied: dict[str, list[str]] = {}
    closed: list[tuple[Rule, Set[str]]] = [
        ban for owner in owners for ban in permissions.forbidding(owner)
    ]
    for rule in spec.rules:
        view = View.of(reader, rule, False)
        closed += [(rule, closed_by_paths(rule, node, view)) for node in owners or [path]]
        closed.append((rule, closed_by_chains(rule, path, view).difference(owners)))
    for rule, targets in closed:
        for target in targets:
            denied[target] = list(dict.fromkeys([*denied.get(target, ()), rule.id]))
    is_workflow = WORKFLOW_FILE.fullmatch(path) is not None
    blamed = {identifier for rule_ids in denied.values() for identifier in rule_ids}
    rules = [
        r for r in spec.rules if r.id in blamed or _bears_on(r, set(owners), entities, is_workflow)
    ]
    rules = [r for r in spec.rules if r in rules or _names_file(r, path, View.of(reader, r, False))]
    bodies = [rule.body for rule in rules]
    guarded = entities.select(*(body.target for body in bodies if isinstance(body, RequirePublic)))
    everything = {*entities.components, *spec.nodes, *spec.resources}
    # A node that only runs components is nothing that code could depend on.
    hosts = {component.runs_on for component in spec.components.values()}
    for technology in detectable_technologies(revision):
        hosts.difference_update(receivers(spec, technology))
    message = (
        "This file is in no component, so no rule starts from it, though paths lead through it"
    )
    return FileRulesResponse(
        file=path,
        components=[Component.of(reader.graph.repo_id, n, entities.declaration(n)) for n in owners],
        may_depend_on=sorted(everything.difference(denied, owners, hosts)),
        must_not_depend_on=dict(sorted(denied.items())),
        denied_packages=[body.package for body in bodies if isinstance(body, DenyPackage)],
        public_only={
            n: list(entities.declaration(n).public) for n in sorted(guarded - set(owners))
        },
        rules=[_entry(rule) for rule in rules],
        warnings=[]
        if owners or not spec.components
        else [Warning(code="unowned_file", message=message, file=path)],
    )


def _names_file(rule: Rule, path: str, view: View) -> bool:
    patterns = (selector for selector in rule.sources if selector.by == "files")
    return any(has_file(selector, path, view) is not None for selector in patterns)


def _bears_on(rule: Rule, owners: set[str], entities: Entities, is_workflow: bool) -> bool:
    body = rule.body
    # Any file can add an edge between services: as code, as a setting or as a deployment.
    if isinstance(body, RequirePublic) or rule.level != "components":
        return True
    if rule.on_symbols:
        return any(
            may_have_symbols(
                source, entities.spec.symbols, lambda s: bool(owners & entities.select(s))
            )
            for source in rule.sources
        )
    if ban := path_ban(rule, entities):
        return not owners.isdisjoint(ban.sources)
    if isinstance(body, ActionRule | PermissionRule) and not is_workflow:
        return False
    if rule.offenders:
        return not owners.isdisjoint(entities.select(*rule.offenders))
    if rule.traits.reads == "workflows":
        return True
    return bool(owners) and not (is_workflow and rule.traits.reads == "code")


def _entry(rule: Rule) -> RuleEntry:
    return RuleEntry(
        rule_id=rule.id,
        invariant=rule.block,
        text=rule.text,
        location=f"{rule.span.file}:{rule.span.line}",
        because=rule.because,
        ignores_type_only=rule.ignore_type_only,
        ignores_calls=rule.ignore_calls or None,
        ignores_messages=rule.ignore_messages or None,
        ignored_imports=list(map(str, rule.ignored_imports)) or None,
        enforced=not rule.is_warning,
    )
