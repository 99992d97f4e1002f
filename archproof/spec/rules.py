"""The rules that a spec can state, each with what it needs in order to be judged and shown."""

import re
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, TypeVar

from archproof.model import ids
from archproof.model.errors import Span

Effect = Literal["allow", "deny"]
OPERATIONS = ("read", "create", "update", "delete")  # a `permission` block may name others too


# What a rule is about. Components and services each have their own flows, so no rule joins them.
Level = Literal["components", "services", "both"]
SelectorKind = Literal[
    "name",
    "all",
    "role",
    "layer",
    "resource",
    "tag",
    "owner",
    "service",
    "datastore",
    "broker",
    "external",
    "files",
    "package",
]
# Each of these takes a string. spec/entities.py says which components a selector stands for, and
# policy/service_view.py says which nodes of the system map.
LABEL_KINDS: tuple[SelectorKind, ...] = ("tag", "owner")  # components and services carry these
MAP_KINDS: tuple[SelectorKind, ...] = ("service", "datastore", "broker", "external")
PATTERN_KINDS: tuple[SelectorKind, ...] = ("files", "package")  # see policy/file_sets.py


class Selector(NamedTuple):
    """An end of a rule: an entity, a family member (`Feature.billing`), or a group of entities."""

    name: str
    by: SelectorKind = "name"
    exceptions: tuple["Selector", ...] = ()  # these have none of their own

    def __str__(self) -> str:
        is_quoted = self.by in (*LABEL_KINDS, *PATTERN_KINDS)
        is_quoted |= self.by in MAP_KINDS and self.name != "*"
        name = f'"{self.name}"' if is_quoted else self.name
        text = name if self.by in ("name", "all", "files") else f"{self.by} {name}"
        return f"{text} except {', '.join(map(str, self.exceptions))}" if self.exceptions else text

    @property
    def parts(self) -> tuple["Selector", ...]:
        """Itself without its exceptions, and then each of those."""
        return (self._replace(exceptions=()), *self.exceptions)

    @property
    def has_patterns(self) -> bool:
        return any(part.by in PATTERN_KINDS for part in (self, *self.exceptions))


EVERY_SERVICE = Selector("*", "service")


Reads = Literal[
    "flows",  # single flows between entities, from imports, accesses and calls
    "paths",  # chains of such flows, which may lead through any file or repository
    "imports",  # imports alone
    "files",  # what single files import, whatever components lie at the other end
    "code",  # what functions do, as queries and the readers of behaviour report it
    "symbols",  # classes, functions and fields, and what they use
    "workflows",
    "changes",  # the files that a diff touches
    "services",  # the edges of the system map
    "spec",  # nothing else, so the compiler decides the rule
]
_Pick = Callable[[Any], Sequence[Selector]]  # picks some of a body's selectors
_Body = TypeVar("_Body", bound=type)


def _source_field(body: Any) -> Sequence[Selector]:
    source = getattr(body, "source", None)
    return [source] if isinstance(source, Selector) else []


class RuleKind(NamedTuple):
    """All that the rest of archproof has to know about a kind of rule. Decorate a body with it."""

    name: str  # ids, waivers and baselines store it, so it must never change
    reads: Reads
    judge: str | None  # a module in policy/rules, and its function unless that is `judge`
    sources: _Pick = _source_field  # the selectors whose code has to be read
    permitted: _Pick = lambda _: ()  # if one of these is empty, the rule only becomes stricter
    offenders: _Pick = _source_field  # only their code can break the rule. Empty: any code may
    sentence: str | None = None  # the rule in plain words, with the body's fields in braces
    next_step: str = "remove one step of each path"  # for a violation with no advice of its own
    takes_services: bool = False  # its judge also works on the system map
    takes_symbols: bool = False  # a set of symbols may stand where a component does

    def __call__(self, body: _Body) -> _Body:
        KINDS[body] = self
        return body

    @property
    def is_on_flows(self) -> bool:
        """Whether a call, or a flow in another repository, can break such a rule."""
        return self.reads in ("flows", "paths")

    @property
    def is_on_dependencies(self) -> bool:
        return self.is_on_flows or self.reads == "imports"

    @property
    def needs_code(self) -> bool:
        """Whether a source that holds only notes and settings leaves it nothing to check."""
        return self.is_on_dependencies or self.reads in ("files", "symbols")


KINDS: dict[type, RuleKind] = {}  # by the class of the body


def _all_selectors(body: Any) -> Sequence[Selector]:
    return selectors_of(body)


def _if_denied_to_one(body: Any) -> Sequence[Selector]:
    """To allow something to one workflow is to deny it to all others."""
    return () if body.effect == "allow" or body.workflow == "*" else selectors_of(body)


def _if_allowed(body: Any) -> Sequence[Selector]:
    return selectors_of(body) if body.effect == "allow" else ()


def _lower_tiers(body: Any) -> Sequence[Selector]:
    return [selector for tier in body.tiers[1:] for selector in tier]


@RuleKind(
    "DenyFlow",
    reads="flows",
    judge="flows",
    sentence="{source} must not use {target} directly.",
    next_step="remove the dependency, or move the code to a component that may have it",
    takes_services=True,
    takes_symbols=True,
)
class DenyFlow(NamedTuple):
    source: Selector
    target: Selector


@RuleKind(
    "DenyReach",
    reads="paths",
    judge="paths",
    sentence="{source} must not depend on {target}, even indirectly.",
    takes_services=True,
)
class DenyReach(NamedTuple):
    source: Selector
    target: Selector


@RuleKind(
    "RequireFlowVia",
    reads="paths",
    judge="paths",
    permitted=lambda body: [body.via],
    sentence="{source} may reach {target} only through {via}.",
    next_step="send the dependency through the required component",
    takes_services=True,
)
class RequireFlowVia(NamedTuple):
    source: Selector
    target: Selector
    via: Selector


@RuleKind(
    "Layers",
    reads="flows",
    judge="flows",
    sources=_lower_tiers,
    offenders=_all_selectors,
    sentence="Layers, from the top: {tiers}. A layer must not depend on one above it.",
    next_step="move the shared code down a layer, or have the higher layer pass it in",
    takes_services=True,
    takes_symbols=True,
)
class Layers(NamedTuple):
    tiers: tuple[tuple[Selector, ...], ...]  # highest first; `A, B > C` puts A and B in one tier


@RuleKind(
    "Independent",
    reads="flows",
    judge="flows",
    sources=lambda body: body.members,
    offenders=_all_selectors,
    sentence="These must not depend on each other: {members}.",
    next_step="move what they share into a component that both may use",
    takes_services=True,
    takes_symbols=True,
)
class Independent(NamedTuple):
    members: tuple[Selector, ...]


@RuleKind(
    "Only",
    reads="flows",
    judge="flows",
    permitted=lambda body: body.allowed,
    sentence="{source} may depend on no other component than {allowed}.",
    next_step="go through one of the listed components",
    takes_services=True,
    takes_symbols=True,
)
class Only(NamedTuple):
    source: Selector
    allowed: tuple[Selector, ...]


@RuleKind(
    "DenyCycle",
    reads="paths",
    judge="cycles",
    sources=lambda body: body.among,
    offenders=_all_selectors,
    sentence="{among} must not depend on each other in a cycle.",
    next_step="remove one step of the cycle, usually the one with the fewest imports",
    takes_services=True,
)
class DenyCycle(NamedTuple):
    among: tuple[Selector, ...]  # empty: every component


@RuleKind(
    "DenyShared",
    reads="services",
    judge="sharing",
    sources=lambda body: body.among,
    offenders=_all_selectors,
    sentence="No two of {among} may use the same {store}.",
    takes_services=True,
)
class DenyShared(NamedTuple):
    store: Literal["datastore", "table"]
    among: tuple[Selector, ...]


@RuleKind(
    "MaxHops",
    reads="services",
    judge="hops",
    sentence="No chain of calls from {source} may be longer than {limit}.",
    takes_services=True,
)
class MaxHops(NamedTuple):
    limit: int
    source: Selector


@RuleKind(
    "OnlyExposed",
    reads="services",
    judge="exposure",
    permitted=lambda body: body.allowed,
    sentence="Only {allowed} may have a published port, an Ingress or a load balancer.",
    takes_services=True,
)
class OnlyExposed(NamedTuple):
    allowed: tuple[Selector, ...]


@RuleKind(
    "DenyPackage",
    reads="imports",
    judge="packages",
    sentence="{source} must not import a package that matches {package}.",
    next_step="use the package in a component that may, and call that",
)
class DenyPackage(NamedTuple):
    source: Selector
    package: str


@RuleKind(
    "DenyImportChain",
    reads="imports",
    judge="chains",
    sentence="{source} must not import {target}, even through other files.",
    next_step="remove one import of each chain",
)
class DenyImportChain(NamedTuple):
    source: Selector
    target: Selector


@RuleKind(
    "RequirePublic",
    reads="imports",
    judge="interfaces",
    offenders=_all_selectors,
    sentence="From outside {target}, import only its public files.",
    next_step="import from the component's public files, and export there what is missing",
)
class RequirePublic(NamedTuple):
    target: Selector


@RuleKind(
    "DenyImport",
    reads="files",
    judge="imports",
    sentence="{source} must not import {target}.",
)
class DenyImport(NamedTuple):
    source: Selector
    target: Selector


@RuleKind(
    "DenyFileChain",
    reads="files",
    judge="imports.judge_chains",
    offenders=lambda _: (),
    sentence="{source} must not import {target}, even through other files.",
)
class DenyFileChain(NamedTuple):
    """`deny import_chain` with a pattern at one of its ends."""

    source: Selector
    target: Selector


@RuleKind(
    "DenyFileCycle",
    reads="files",
    judge="files.judge_cycles",
    sources=_all_selectors,
    offenders=lambda _: (),
    sentence="No file of {among} may lie on a cycle of imports.",
    next_step="remove one import of the cycle, or move what both files need to a third",
)
class DenyFileCycle(NamedTuple):
    among: tuple[Selector, ...]


@RuleKind(
    "DenyOrphan",
    reads="files",
    judge="files.judge_orphans",
    sources=_all_selectors,
    offenders=_all_selectors,
    sentence="Each file of {among} must import something, or be imported.",
)
class DenyOrphan(NamedTuple):
    among: tuple[Selector, ...]


@RuleKind(
    "DenyUnresolvedImport",
    reads="files",
    judge="files.judge_unresolved",
    sources=_all_selectors,
    offenders=_all_selectors,
    sentence="Each import in {among} must lead to a file or a package.",
)
class DenyUnresolvedImport(NamedTuple):
    among: tuple[Selector, ...]


PackageEntry = Literal["undeclared", "dev", "optional", "peer", "duplicate"]


@RuleKind(
    "DenyPackageEntry",
    reads="files",
    judge="manifests.judge_imports",
    sources=_all_selectors,
    offenders=_all_selectors,
    sentence="{among} must import no package that is {entry} in its manifest.",
)
class DenyPackageEntry(NamedTuple):
    entry: PackageEntry
    among: tuple[Selector, ...]


@RuleKind(
    "RequireVersion",
    reads="files",
    judge="manifests.judge_versions",
    offenders=lambda _: (),
    sentence="{source} may use {package} only in the versions {range}.",
)
class RequireVersion(NamedTuple):
    source: Selector
    package: str
    range: str


@RuleKind(
    "RequireSymbolsIn",
    reads="symbols",
    judge="symbols",
    sources=lambda body: body.subjects,
    permitted=lambda body: body.homes,
    sentence="Each symbol of {subjects} must be in {homes}.",
    takes_symbols=True,
)
class RequireSymbolsIn(NamedTuple):
    subjects: tuple[Selector, ...]
    homes: tuple[Selector, ...]


@RuleKind(
    "DenySymbols",
    reads="symbols",
    judge="symbols",
    sources=lambda body: body.subjects,
    takes_symbols=True,
)
class DenySymbols(NamedTuple):
    subjects: tuple[Selector, ...]
    places: tuple[Selector, ...]  # empty: anywhere


@RuleKind("DenyUse", reads="symbols", judge="symbols", takes_symbols=True)
class DenyUse(NamedTuple):
    source: Selector
    name: str
    exceptions: tuple[str, ...]


@RuleKind("DenyDataFlow", reads="paths", judge="paths", offenders=_all_selectors)
class DenyDataFlow(NamedTuple):
    data: str
    target: Selector


@RuleKind(
    "RequireDataFlowVia",
    reads="paths",
    judge="paths",
    permitted=lambda body: [body.via],
    offenders=_all_selectors,
)
class RequireDataFlowVia(NamedTuple):
    data: str
    target: Selector
    via: Selector


@RuleKind("DenyUnauthenticatedFlow", reads="code", judge="conduct.judge_link")
class DenyUnauthenticatedFlow(NamedTuple):
    source: Selector
    target: Selector


@RuleKind("DenyUnencryptedFlow", reads="code", judge="conduct.judge_link")
class DenyUnencryptedFlow(NamedTuple):
    source: Selector
    target: Selector


@RuleKind("RequireDependencyViaInterface", reads="code", judge="conduct.judge_link")
class RequireDependencyViaInterface(NamedTuple):
    source: Selector
    target: Selector
    interface: str


@RuleKind(
    "RequireOperationIn",
    reads="code",
    judge="conduct.judge_operation",
    permitted=lambda body: [body.component],
)
class RequireOperationIn(NamedTuple):
    operation: str
    component: Selector


@RuleKind(
    "RequireOperationOnDataIn",
    reads="code",
    judge="conduct.judge_operation",
    permitted=lambda body: [body.component],
)
class RequireOperationOnDataIn(NamedTuple):
    operation: str
    data: str
    component: Selector


@RuleKind("RequireContractImplementedBy", reads="spec", judge=None, offenders=_all_selectors)
class RequireContractImplementedBy(NamedTuple):
    """Decided by the compiler: a spec that breaks it is refused."""

    contract: str
    component: Selector


@RuleKind("DenyClassification", reads="paths", judge="paths")
class DenyClassification(NamedTuple):
    classification: str
    to_trust: str


@RuleKind("DenyJurisdiction", reads="paths", judge="paths", offenders=_all_selectors)
class DenyJurisdiction(NamedTuple):
    jurisdiction: str
    target: Selector


@RuleKind("RequireAuth", reads="paths", judge="paths")
class RequireAuth(NamedTuple):
    from_trust: str
    to_trust: str


@RuleKind("DenyFlowWhenData", reads="paths", judge="paths")
class DenyFlowWhenData(NamedTuple):
    from_trust: str
    to_trust: str
    classification: str


@RuleKind("DenyInject", reads="code", judge="injection")
class DenyInject(NamedTuple):
    source: Selector
    target: Selector


@RuleKind("DenyInjectReach", reads="code", judge="injection")
class DenyInjectReach(NamedTuple):
    source: Selector
    target: Selector


@RuleKind("DenyLifetime", reads="code", judge="injection")
class DenyLifetime(NamedTuple):
    source: str  # singleton, scoped or transient
    target: str


@RuleKind("DenyLifetimeReach", reads="code", judge="injection")
class DenyLifetimeReach(NamedTuple):
    source: str
    target: str


@RuleKind("DenyResolve", reads="code", judge="injection.judge_resolve")
class DenyResolve(NamedTuple):
    service: str
    source: Selector


@RuleKind(
    "RequireTouched",
    reads="changes",
    judge="changes",
    permitted=lambda body: [body.required],
    offenders=_all_selectors,
)
class RequireTouched(NamedTuple):
    required: Selector
    trigger: Selector


class Trigger(NamedTuple):
    """The `when` of a workflow rule."""

    kind: str  # pull_request, branch or tag
    value: str | None = None

    def __str__(self) -> str:
        return self.kind if self.value is None else f"{self.kind} {self.value}"


@RuleKind(
    "ActionRule",
    reads="workflows",
    judge="workflows",
    permitted=_if_allowed,
    offenders=_if_denied_to_one,
)
class ActionRule(NamedTuple):
    effect: Effect
    action: str  # publish, deploy or release
    workflow: Selector | Literal["*"]
    target: Selector
    when: Trigger | None = None


@RuleKind(
    "PermissionRule",
    reads="workflows",
    judge="workflows",
    permitted=_if_allowed,
    offenders=_if_denied_to_one,
)
class PermissionRule(NamedTuple):
    """What a workflow's token may do. The `permission` block is `Permission`."""

    effect: Effect
    workflow: Selector | Literal["*"]
    permission: str
    access: str
    when: Trigger | None = None


@RuleKind("BeforeRule", reads="workflows", judge="workflow_order", offenders=_all_selectors)
class BeforeRule(NamedTuple):
    workflow: Selector
    before: str
    after: str


class Comparison(NamedTuple):
    subject: str  # a data type
    path: tuple[str, ...]
    relation: str
    value: str  # as written, without quotes

    @property
    def literal(self) -> str | float | bool | None:
        """Text that reads as a number, `true`, `false` or `null` is compared as one."""
        if re.fullmatch(r"-?[0-9]{1,100}(\.[0-9]*)?([eE][0-9]{1,2})?", self.value):
            return int(self.value) if self.value.lstrip("-").isdigit() else float(self.value)
        return {"true": True, "false": False, "null": None}.get(self.value, self.value)

    def __str__(self) -> str:
        return f"{self.subject}.{'.'.join(self.path)} {self.relation} {self.value}"


@RuleKind("RequireValue", reads="code", judge="values")
class RequireValue(NamedTuple):
    requirement: Comparison
    when: Comparison | None = None


@RuleKind("RequireBefore", reads="code", judge="values")
class RequireBefore(NamedTuple):
    operation: str
    requirement: Comparison


@RuleKind("EnsureAfter", reads="code", judge="values")
class EnsureAfter(NamedTuple):
    operation: str
    requirement: Comparison


@RuleKind("RequirePrecededBy", reads="code", judge="events")
class RequirePrecededBy(NamedTuple):
    event: str
    preceded_by: str
    scope: str  # a data type or a component


class Transition(NamedTuple):
    kind: Effect
    source: str  # a state, or "*"
    target: str


@RuleKind("StateMachine", reads="code", judge="machines")
class StateMachine(NamedTuple):
    """A whole `machine` block: one `allow` changes what the other lines mean."""

    on_type: str
    on_field: str
    transitions: tuple[Transition, ...]


class Grant(NamedTuple):
    kind: Effect
    role_enum: str  # this and `role_value` are "*" for any role
    role_value: str
    operations: tuple[str, ...]  # ("*",) for all
    when_field: str | None = None

    @property
    def covered(self) -> list[str]:
        """Its operations, with `write` and `*` spelt out."""
        meant = {"write": ("create", "update"), "*": OPERATIONS}
        return [operation for name in self.operations for operation in meant.get(name, [name])]

    def covers(self, operation: str) -> bool:
        return operation in self.covered or "*" in self.operations


@RuleKind("Permission", reads="code", judge="roles")
class Permission(NamedTuple):
    """A whole `permission` block."""

    on_type: str  # a data type or a component
    rules: tuple[Grant, ...]


class ImplicitRule(NamedTuple):
    """A rule that no block of the spec states, such as a custom rule or a contract's."""

    kind: str
    arguments: tuple[tuple[str, str], ...] = ()  # each with its name


# Tuples of different classes compare equal, as in DenyFlow(a, b) == DenyReach(a, b).
# Tell bodies apart by their class, and rules by their id.
RuleBody = (
    DenyFlow
    | DenyReach
    | RequireFlowVia
    | Layers
    | Independent
    | Only
    | DenyCycle
    | DenyShared
    | MaxHops
    | OnlyExposed
    | DenyPackage
    | DenyImportChain
    | RequirePublic
    | DenyFileCycle
    | DenyOrphan
    | DenyUnresolvedImport
    | DenyImport
    | DenyFileChain
    | DenyPackageEntry
    | RequireVersion
    | RequireSymbolsIn
    | DenySymbols
    | DenyUse
    | DenyDataFlow
    | RequireDataFlowVia
    | DenyUnauthenticatedFlow
    | DenyUnencryptedFlow
    | RequireDependencyViaInterface
    | RequireOperationIn
    | RequireOperationOnDataIn
    | RequireContractImplementedBy
    | DenyClassification
    | DenyJurisdiction
    | RequireAuth
    | DenyFlowWhenData
    | DenyInject
    | DenyInjectReach
    | DenyLifetime
    | DenyLifetimeReach
    | DenyResolve
    | RequireTouched
    | ActionRule
    | PermissionRule
    | BeforeRule
    | RequireValue
    | RequireBefore
    | EnsureAfter
    | RequirePrecededBy
    | StateMachine
    | Permission
    | ImplicitRule
)


class IgnoredImport(NamedTuple):
    """`ignore import`: the patterns of the importing and the imported files."""

    source: str
    target: str
    exceptions: tuple[tuple[str, ...], tuple[str, ...]]  # of each end
    span: Span

    def __str__(self) -> str:
        return " -> ".join(
            str(Selector(end, "files", tuple(Selector(pattern, "files") for pattern in spared)))
            for end, spared in zip((self.source, self.target), self.exceptions, strict=True)
        )


class Rule(NamedTuple):
    """One rule, with what its block says about it."""

    id: str  # <block>:<Kind>:<arguments…>
    block: str
    body: RuleBody
    text: str  # as written, on one line
    span: Span
    because: str | None = None
    ignore_type_only: bool = False
    ignored_imports: tuple[IgnoredImport, ...] = ()
    ignore_calls: bool = False
    ignore_messages: bool = False  # `ignore calls` sets it too
    is_warning: bool = False  # `severity warn`: its violations are reported, and fail nothing
    is_optional: bool = False  # its patterns, tags and owners may match nothing
    level: Level = "components"
    on_symbols: bool = False  # it is judged symbol by symbol

    @property
    def kind(self) -> str:
        return self.traits.name

    @property
    def traits(self) -> RuleKind:
        """Those of its kind. A rule on services alone reads nothing of any component."""
        kind = kind_of(self.body)
        if self.on_symbols:  # a symbol of a set may be declared in any file
            return kind._replace(reads="symbols", judge="symbols", offenders=lambda _: ())
        return kind._replace(reads="services") if self.level == "services" else kind

    @property
    def citation(self) -> str:
        """How a message about this rule starts."""
        return f"{self.span.file}:{self.span.line}: in '{self.text}' ({self.block})"

    @property
    def needs_no_component(self) -> bool:
        return self.level == "services" or self.on_symbols

    @property
    def sources(self) -> Sequence[Selector]:
        """The selectors whose code has to be read."""
        return self.traits.sources(self.body)

    @property
    def offenders(self) -> Sequence[Selector]:
        """The selectors whose code can break it. If there are none, any code may."""
        return self.traits.offenders(self.body)

    @property
    def required_selectors(self) -> list[Selector]:
        """The selectors that have to stand for some file, or the rule checks nothing."""
        sources, permitted = self.sources, self.traits.permitted(self.body)
        return [s for s in selectors_of(self.body) if s in sources or s not in permitted]


def kind_of(body: RuleBody) -> RuleKind:
    if isinstance(body, ImplicitRule):  # whoever makes such a rule supplies its judge
        return RuleKind(body.kind, reads="code", judge=None)
    return KINDS[type(body)]


def implicit_rule(
    block: str, kind: str, text: str, span: Span, because: str | None = None, **arguments: str
) -> Rule:
    body = ImplicitRule(kind, tuple(arguments.items()))
    return Rule(ids.join(block, kind, *arguments.values()), block, body, text, span, because)


def id_of(block: str, body: RuleBody) -> str:
    return ids.join(block, kind_of(body).name, *written_arguments(body))


def written_arguments(body: RuleBody) -> list[str]:
    """The fields of every body are in the order in which they are written."""
    arguments: list[object] = []
    if isinstance(body, Layers):
        arguments += (",".join(map(str, tier)) for tier in body.tiers)
    elif isinstance(body, RequireSymbolsIn | DenySymbols):
        arguments += (",".join(map(str, selectors)) for selectors in body if selectors)
    elif isinstance(body, StateMachine | Permission):
        arguments += body[:-1]  # the header only, so that editing a line keeps the id
    else:
        for field in body:
            if type(field) is tuple:
                arguments += field
            elif field is not None:
                arguments.append(field)
    return list(map(str, arguments))


def selectors_of(body: RuleBody) -> list[Selector]:
    """Every selector in a body, in the order written."""
    return _selectors_in(body)


def _selectors_in(value: object) -> list[Selector]:
    if isinstance(value, Selector):
        return [value]
    if isinstance(value, tuple):
        return [selector for part in value for selector in _selectors_in(part)]
    return []
