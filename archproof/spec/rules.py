"""The rules that a spec can state. A body's class name is the rule's kind in ids and verdicts."""

import re
from typing import Literal, NamedTuple

from archproof.model import ids
from archproof.model.errors import Span

Effect = Literal["allow", "deny"]
OPERATIONS = ("read", "create", "update", "delete")  # a `permission` block may name others too


class Selector(NamedTuple):
    """An end of a rule: an entity, a family member (`Feature.billing`), or a group of entities."""

    name: str
    by: Literal["name", "role", "layer", "resource"] = "name"

    def __str__(self) -> str:
        return self.name if self.by == "name" else f"{self.by} {self.name}"


class DenyFlow(NamedTuple):
    source: Selector
    target: Selector


class DenyReach(NamedTuple):
    source: Selector
    target: Selector


class RequireFlowVia(NamedTuple):
    source: Selector
    target: Selector
    via: Selector


class Layers(NamedTuple):
    tiers: tuple[tuple[Selector, ...], ...]  # highest first; `A, B > C` puts A and B in one tier


class Independent(NamedTuple):
    members: tuple[Selector, ...]


class Only(NamedTuple):
    source: Selector
    allowed: tuple[Selector, ...]


class DenyCycle(NamedTuple):
    among: tuple[Selector, ...]  # empty: every component


class DenyPackage(NamedTuple):
    source: Selector
    package: str


class DenyImportChain(NamedTuple):
    source: Selector
    target: Selector


class RequirePublic(NamedTuple):
    target: Selector


class DenyDataFlow(NamedTuple):
    data: str
    target: Selector


class RequireDataFlowVia(NamedTuple):
    data: str
    target: Selector
    via: Selector


class DenyUnauthenticatedFlow(NamedTuple):
    source: Selector
    target: Selector


class DenyUnencryptedFlow(NamedTuple):
    source: Selector
    target: Selector


class RequireDependencyViaInterface(NamedTuple):
    source: Selector
    target: Selector
    interface: str


class RequireOperationIn(NamedTuple):
    operation: str
    component: Selector


class RequireOperationOnDataIn(NamedTuple):
    operation: str
    data: str
    component: Selector


class RequireContractImplementedBy(NamedTuple):
    """Decided by the compiler: a spec that breaks it is refused."""

    contract: str
    component: Selector


class DenyClassification(NamedTuple):
    classification: str
    to_trust: str


class DenyJurisdiction(NamedTuple):
    jurisdiction: str
    target: Selector


class RequireAuth(NamedTuple):
    from_trust: str
    to_trust: str


class DenyFlowWhenData(NamedTuple):
    from_trust: str
    to_trust: str
    classification: str


class DenyInject(NamedTuple):
    source: Selector
    target: Selector


class DenyInjectReach(NamedTuple):
    source: Selector
    target: Selector


class DenyLifetime(NamedTuple):
    source: str  # singleton, scoped or transient
    target: str


class DenyLifetimeReach(NamedTuple):
    source: str
    target: str


class DenyResolve(NamedTuple):
    service: str
    source: Selector


class RequireTouched(NamedTuple):
    required: Selector
    trigger: Selector


class Trigger(NamedTuple):
    """The `when` of a workflow rule."""

    kind: str  # pull_request, branch or tag
    value: str | None = None

    def __str__(self) -> str:
        return self.kind if self.value is None else f"{self.kind} {self.value}"


class ActionRule(NamedTuple):
    effect: Effect
    action: str  # publish, deploy or release
    workflow: Selector | Literal["*"]
    target: Selector
    when: Trigger | None = None


class PermissionRule(NamedTuple):
    """What a workflow's token may do. The `permission` block is `Permission`."""

    effect: Effect
    workflow: Selector | Literal["*"]
    permission: str
    access: str
    when: Trigger | None = None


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


class RequireValue(NamedTuple):
    requirement: Comparison
    when: Comparison | None = None


class RequireBefore(NamedTuple):
    operation: str
    requirement: Comparison


class EnsureAfter(NamedTuple):
    operation: str
    requirement: Comparison


class RequirePrecededBy(NamedTuple):
    event: str
    preceded_by: str
    scope: str  # a data type or a component


class Transition(NamedTuple):
    kind: Effect
    source: str  # a state, or "*"
    target: str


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
        return [each for name in self.operations for each in meant.get(name, [name])]

    def covers(self, operation: str) -> bool:
        return operation in self.covered or "*" in self.operations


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
    | DenyPackage
    | DenyImportChain
    | RequirePublic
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
    """`ignore import`: the globs of the importing and the imported files."""

    source: str
    target: str
    span: Span

    def __str__(self) -> str:
        return f'"{self.source}" -> "{self.target}"'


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

    @property
    def kind(self) -> str:
        return self.body.kind if isinstance(self.body, ImplicitRule) else type(self.body).__name__


def implicit_rule(
    block: str, kind: str, text: str, span: Span, because: str | None = None, **arguments: str
) -> Rule:
    body = ImplicitRule(kind, tuple(arguments.items()))
    return Rule(ids.join(block, kind, *arguments.values()), block, body, text, span, because)


def id_of(block: str, body: RuleBody) -> str:
    """The id of a rule. The fields of every body are in the order in which they are written."""
    arguments: list[object] = []
    if isinstance(body, Layers):
        arguments += (",".join(map(str, tier)) for tier in body.tiers)
    elif isinstance(body, StateMachine | Permission):
        arguments += body[:-1]  # the header only, so that editing a line keeps the id
    else:
        for field in body:
            if type(field) is tuple:
                arguments += field
            elif field is not None:
                arguments.append(field)
    return ids.join(block, type(body).__name__, *arguments)


def arguments_of(body: RuleBody) -> dict[str, object]:
    """The JSON form of a body, under the field names of aglc's artifact."""
    if isinstance(body, ImplicitRule):
        return dict(body.arguments)
    arguments = _as_object(body)
    if isinstance(body, ActionRule | RequirePublic):  # their target is not the end of a flow
        return {"target" if key == "to" else key: value for key, value in arguments.items()}
    return arguments


def selectors_of(body: RuleBody) -> list[Selector]:
    """Every selector in a body, in the order written."""
    return _selectors_in(body)


def _selectors_in(value: object) -> list[Selector]:
    if isinstance(value, Selector):
        return [value]
    if isinstance(value, tuple):
        return [selector for part in value for selector in _selectors_in(part)]
    return []


def _as_object(record: NamedTuple) -> dict[str, object]:
    return {
        _json_key(field): _as_json(value)
        for field, value in record._asdict().items()
        if value is not None
    }


def _as_json(value: object) -> object:
    if isinstance(value, Selector):
        return str(value)
    if isinstance(value, Comparison):
        return {**_as_object(value), "value": value.literal}
    if isinstance(value, Trigger | Transition | Grant):
        return _as_object(value)
    if isinstance(value, tuple):
        return [_as_json(part) for part in value]
    return value


def _json_key(field: str) -> str:
    first, *others = {"source": "from", "target": "to"}.get(field, field).split("_")
    return first + "".join(word.title() for word in others)
