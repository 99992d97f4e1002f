"""A checked, immutable spec."""

from collections.abc import Mapping
from typing import NamedTuple

from archproof.model.errors import Diagnostic, Span
from archproof.spec.rules import Rule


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


class Repo(NamedTuple):
    name: str
    url: str
    span: Span
    branch: str | None = None


class Endpoint(NamedTuple):
    kind: str  # http, graphql, grpc, queue_publish or queue_subscribe
    name: str  # "GET /users/{id}", "query user", "Cart.Get", or the topic
    span: Span
    inputs: tuple[str, ...] = ()
    result: str | None = None


class Contract(NamedTuple):
    name: str
    endpoints: tuple[Endpoint, ...]
    span: Span


class Inert(NamedTuple):
    """A declaration that is accepted but states no rule: a `service`, `test` or `plugin`."""

    keyword: str
    name: str
    span: Span


class Spec(NamedTuple):
    """Every mapping is by name, in declaration order."""

    digest: str  # of the text of all its files
    files: tuple[str, ...]
    nodes: Mapping[str, Infrastructure]
    resources: Mapping[str, Infrastructure]
    components: Mapping[str, Component]
    repos: Mapping[str, Repo]
    contracts: Mapping[str, Contract]
    rules: tuple[Rule, ...]  # of every kind of block
    inert: tuple[Inert, ...]
    warnings: tuple[Diagnostic, ...]
