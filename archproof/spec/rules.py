"""The rules that a spec can state. A body's class name is the rule's kind in ids and verdicts."""

from typing import Literal, NamedTuple

from archproof.model.errors import Span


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

    @property
    def kind(self) -> str:
        return type(self.body).__name__
