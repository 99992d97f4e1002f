"""What the parser hands to the checks.

Every declared name and every use of one keeps its token. That lets an error point at the word,
and it is all that renaming a declaration across the files of a spec would need.
"""

from typing import Literal, NamedTuple

from archproof.spec.declarations import (
    Component,
    Contract,
    DataType,
    Enum,
    Inert,
    Infrastructure,
    Repo,
    SymbolSet,
)
from archproof.spec.rules import Rule, Selector
from archproof.spec.tokens import Token

Namespace = Literal[
    "entity",
    "component",
    "node",
    "repo",
    "contract",
    "enum",
    "type",
    "data type",
    "data type or component",
    "classification",
    "jurisdiction",
]
EntityKind = Literal["entity", "component", "node"]


class NameUse(NamedTuple):
    namespace: Namespace
    name: Token


class SelectorUse(NamedTuple):
    wanted: EntityKind
    selector: Selector
    name: Token  # in `Feature.billing`, the family; in `role domain`, the role
    is_exception: bool = False


class EnumValueUse(NamedTuple):
    enum: Token
    value: Token


class FieldUse(NamedTuple):
    subject: Token
    field: Token


class StatesUse(NamedTuple):
    """The header of a machine, and the states that its lines name."""

    data: Token
    field: Token
    states: tuple[Token, ...]


class ComparisonUse(NamedTuple):
    data: Token
    path: tuple[Token, ...]
    relation: Token
    value: Token


Use = NameUse | SelectorUse | EnumValueUse | FieldUse | StatesUse | ComparisonUse


class WrittenRule(NamedTuple):
    rule: Rule
    whole: Token  # covers the rule
    selectors: tuple[SelectorUse, ...] = ()
    exceptions: tuple[SelectorUse, ...] = ()  # those that follow an `except`


class Block(NamedTuple):
    rules: tuple[WrittenRule, ...]


Declared = (
    Infrastructure | Component | Repo | Contract | Enum | DataType | SymbolSet | Inert | Block
)


class Declaration(NamedTuple):
    keyword: str
    name: Token
    value: Declared
    intact: bool  # if not, a part of `value` is missing, and no error may follow from that


class ParsedFile(NamedTuple):
    declarations: list[Declaration]
    uses: list[Use]
    lost_names: set[str]  # of declarations that were too broken to give a value
