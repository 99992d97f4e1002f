"""A checked, immutable spec."""

import re
from collections.abc import Callable, Iterable, Mapping
from types import MappingProxyType
from typing import NamedTuple

from archproof.model.errors import Diagnostic, Span
from archproof.spec.rules import LABEL_KINDS, Rule, Selector, selectors_of


class Infrastructure(NamedTuple):
    """A node or a resource."""

    name: str
    type: str  # without its parameter: `cluster(k8s)` has the type `cluster`
    span: Span
    parameter: str | None = None
    trust: str | None = None
    auth: str | None = None
    protocol: str | None = None
    connectivity: str | None = None
    host: str | None = None
    database: str | None = None

    @property
    def has_address(self) -> bool:
        return bool(self.host or self.database)


class Component(NamedTuple):
    """Has exactly one of `paths` and `each`."""

    name: str
    span: Span
    paths: str | None = None
    each: str | None = None
    exclude: tuple[str, ...] = ()
    public: tuple[str, ...] = ()
    owner: str | None = None
    runs_on: str | None = None
    role: str | None = None
    layer: str | None = None
    repo: str | None = None
    implements: tuple[str, ...] = ()
    consumes: tuple[str, ...] = ()
    handles: tuple[str, ...] = ()
    optional: bool = False  # it may have no file
    tags: tuple[str, ...] = ()
    exclusive: bool = False  # it takes its files from every component that is not

    @property
    def file_glob(self) -> str:
        """What its files match. For a family, the files of all members."""
        return self.paths or f"{(self.each or '').rstrip('/')}/**"


class Repo(NamedTuple):
    name: str
    url: str
    span: Span
    branch: str | None = None

    @property
    def is_pattern(self) -> bool:
        return "*" in self.url


class Endpoint(NamedTuple):
    kind: str  # http, graphql, grpc, queue_publish or queue_subscribe
    name: str  # "GET /users/{id}", "query user", "Cart.Get", or the topic
    span: Span
    inputs: tuple[str, ...] = ()
    result: str | None = None

    @property
    def identity(self) -> str:
        return identity_of(self.kind, self.name)


def identity_of(kind: str, name: str) -> str:
    """Equal for two spellings of one endpoint, such as `/users/{id}` and `/Users/:key/`."""
    if kind != "http":
        return f"{kind} {name}"
    method, _, path = name.partition(" ")
    path = re.sub(r"\$?\{[^}]*\}|(?<=/):\w+", "{}", path.lower()).partition("?")[0]
    return f"{method} /{'/'.join(filter(None, path.split('/')))}"


class Contract(NamedTuple):
    name: str
    endpoints: tuple[Endpoint, ...]
    span: Span


class Enum(NamedTuple):
    name: str
    values: tuple[str, ...]
    span: Span


UNION = "|"


class FieldType(NamedTuple):
    """A scalar, enum or data type; or `List`, `Optional`, `Map` or UNION with its arguments."""

    name: str
    arguments: tuple["FieldType", ...] = ()

    def __str__(self) -> str:
        if self.name == UNION:
            return " | ".join(map(str, self.arguments))
        if self.arguments:
            return f"{self.name}<{', '.join(map(str, self.arguments))}>"
        return self.name


class DataType(NamedTuple):
    name: str
    fields: Mapping[str, FieldType]
    span: Span
    classification: str | None = None
    jurisdiction: str | None = None


class SymbolKey(NamedTuple):
    name: str
    values: tuple[str | Selector, ...]  # one of them has to fit


class SymbolSet(NamedTuple):
    """The classes, functions and fields that fit all its keys."""

    name: str
    span: Span
    keys: tuple[SymbolKey, ...]
    optional: bool = False  # it may match nothing

    @property
    def selectors(self) -> list[Selector]:
        return [value for key in self.keys for value in key.values if isinstance(value, Selector)]


def selectors_behind(
    selectors: Iterable[Selector], sets: Mapping[str, SymbolSet], with_exceptions: bool = True
) -> list[Selector]:
    """The parts of these selectors, and of those in the sets that they name, however indirectly."""
    found: dict[Selector, None] = {}
    pending = list(selectors)
    for whole in pending:
        for part in whole.parts if with_exceptions else whole.parts[:1]:
            if part not in found and part.by == "name" and part.name in sets:
                pending += sets[part.name].selectors
            found[part] = None
    return list(found)


def may_have_symbols(
    selector: Selector, sets: Mapping[str, SymbolSet], is_meant: Callable[[Selector], bool]
) -> bool:
    """Whether it may have symbols in the components that are meant. Only `in` confines a set."""
    if selector.by != "name" or selector.name not in sets:
        return is_meant(selector)
    return all(
        any(isinstance(v, Selector) and may_have_symbols(v, sets, is_meant) for v in key.values)
        for key in sets[selector.name].keys
        if key.name == "in"
    )


class Inert(NamedTuple):
    """A declaration that is accepted but states no rule: a `service`, `test` or `plugin`."""

    keyword: str
    name: str
    span: Span


class Labels(NamedTuple):
    tags: tuple[str, ...] = ()
    owners: tuple[str, ...] = ()


class Spec(NamedTuple):
    """Every mapping is by name, in declaration order."""

    digest: str  # of the text of all its files
    files: tuple[str, ...]  # the root first
    nodes: Mapping[str, Infrastructure]
    resources: Mapping[str, Infrastructure]
    components: Mapping[str, Component]
    repos: Mapping[str, Repo]
    contracts: Mapping[str, Contract]
    rules: tuple[Rule, ...]  # of every kind of block
    inert: tuple[Inert, ...]
    warnings: tuple[Diagnostic, ...]
    enums: Mapping[str, Enum]
    data_types: Mapping[str, DataType]
    repo_patterns: tuple[Repo, ...] = ()  # the `repo` declarations that select many repositories
    symbols: Mapping[str, SymbolSet] = MappingProxyType({})
    # What the repository's files say of each component and member. A check fills it in.
    labels: Mapping[str, Labels] = MappingProxyType({})

    @property
    def selects_by_label(self) -> bool:
        selectors = (selector for rule in self.rules for selector in selectors_of(rule.body))
        return any(part.by in LABEL_KINDS for selector in selectors for part in selector.parts)

    @property
    def judged_rules(self) -> list[Rule]:
        """The rules that a check judges on components."""
        return [rule for rule in self.rules if rule.traits.judge and rule.level != "services"]

    @property
    def enforced(self) -> "Spec":
        """The same spec, without the rules that only warn."""
        return self._replace(rules=tuple(rule for rule in self.rules if not rule.is_warning))

    @property
    def has_subjects(self) -> bool:
        """Whether there is anything to check: a component, or a rule that needs none."""
        has_more = any(inert.keyword == "hidden" for inert in self.inert)  # for another token
        return has_more or bool(self.components) or any(r.needs_no_component for r in self.rules)

    @property
    def has_plugins(self) -> bool:
        return any(inert.keyword == "plugin" for inert in self.inert)


NO_SPEC = Spec("", (), {}, {}, {}, {}, {}, (), (), (), {}, {})  # for work that needs only facts
