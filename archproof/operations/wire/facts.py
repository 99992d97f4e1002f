"""Facts and components on the wire."""

from pydantic import Field

from archproof.model import facts
from archproof.model.fact_data import LinkData
from archproof.model.facts import Confidence
from archproof.model.graph import PlacedFact
from archproof.operations.wire.base import Output, absent
from archproof.spec import declarations


class Provenance(Output):
    extractor: str
    strategy: str = Field(description="`ast`, or `regex` if recovered after a parse error.")
    file: str
    line: int
    evidence: str


class Link(Output):
    kind: str = Field(description="`http`, `rpc`, `graphql`, `topic` or `library`.")
    basis: str = Field(description="What chose the provider: `contract`, `host`, `path` or `name`.")
    contract: str | None = absent()
    provider: str | None = absent("The other end, as `<repo_id>:<file>:<line>`.")
    candidates: list[str] | None = absent("All the providers that fit, if there are several.")

    @classmethod
    def of(cls, fact: facts.Fact) -> "Link | None":
        if not isinstance(link := fact.data, LinkData):
            return None
        return cls(
            kind=link.kind,
            basis=link.basis,
            contract=link.contract,
            provider=link.provider,
            candidates=list(link.candidates) or None,
        )


class Fact(Output):
    fact_id: str
    kind: str = Field(description="What the code does, or `flow` for the edge that follows.")
    subject: str | None = Field(description="The file's component, or null if it has none.")
    confidence: Confidence
    target: str | None = absent("The component, node or resource that it leads to.")
    target_file: str | None = absent()
    package: str | None = absent("The third-party or standard package that is imported.")
    module: str | None = absent("The full name that is imported from `package`.")
    standard: bool | None = absent("True for the language's standard library.")
    technology: str | None = absent()
    route: str | None = absent("Such as `GET /api/users/{id}`. Absent when the URL is unknown.")
    rpc: str | None = absent("Such as `CartService.AddItem`.")
    graphql: str | None = absent("The operation type and a root field, such as `query user`.")
    topic: str | None = absent()
    host: str | None = absent("The host or service name at which a call or a connection is aimed.")
    connects_to: str | None = absent("The technology of a connection, such as `postgres`.")
    database: str | None = absent("The database that a connection names.")
    table: str | None = absent("A table or collection. Absent when its name is computed.")
    model: str | None = absent()
    link: Link | None = absent("For a flow that is a call to another service, or a shared library.")
    type_only: bool
    test: bool = Field(description="The file is test code.")
    provenance: Provenance | None = absent()

    @classmethod
    def of(cls, placed: PlacedFact, with_provenance: bool = True) -> "Fact":
        fact = placed.fact
        provenance = Provenance(
            extractor=placed.extractor,
            strategy=fact.strategy,
            file=placed.file,
            line=fact.line,
            evidence=fact.evidence,
        )
        return cls(
            fact_id=placed.id,
            kind=placed.kind,
            subject=placed.subject,
            confidence=fact.confidence,
            target=placed.target,
            target_file=fact.target_file,
            package=fact.package,
            module=fact.module,
            standard=fact.standard or None,
            technology=fact.technology,
            route=fact.endpoint_in("http"),
            rpc=fact.endpoint_in("rpc"),
            graphql=fact.endpoint_in("graphql"),
            topic=fact.endpoint_in("topic"),
            host=fact.host,
            connects_to=fact.connects_to,
            database=fact.database,
            table=fact.table,
            link=Link.of(fact),
            type_only=fact.type_only,
            test=placed.test,
            provenance=provenance if with_provenance else None,
        )


class Component(Output):
    component_id: str
    repo_id: str
    runs_on: str | None
    paths: str | None = Field(description="Its glob; for a family, the glob of the folders.")
    role: str | None = absent()
    layer: str | None = absent()
    owner: str | None = absent()
    tags: list[str] | None = absent()
    public: list[str] | None = absent()
    exclude: list[str] | None = absent()
    optional: bool | None = absent("It may have no file.")

    @classmethod
    def of(cls, repo_id: str, name: str, declared: declarations.Component) -> "Component":
        return cls(
            component_id=name,
            repo_id=repo_id,
            runs_on=declared.runs_on,
            paths=declared.paths or declared.each,
            role=declared.role,
            layer=declared.layer,
            owner=declared.owner,
            tags=list(declared.tags) or None,
            public=list(declared.public) or None,
            exclude=list(declared.exclude) or None,
            optional=declared.optional or None,
        )
