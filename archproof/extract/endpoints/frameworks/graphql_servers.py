"""The resolvers of GraphQL's root fields."""

import re

from archproof.extract.endpoints.evaluation import expressions, modules, objects
from archproof.extract.endpoints.evaluation.arguments import Call, annotations, has_annotation
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import only_literal
from archproof.extract.endpoints.evaluation.values import (
    UNKNOWN,
    Class,
    Closure,
    Handle,
    Outside,
    Record,
    Site,
    Value,
    either,
    find,
    force,
)
from archproof.extract.endpoints.evaluation.world import Module, World
from archproof.extract.endpoints.findings import report
from archproof.languages import ir

rules = Rules()

_ROOTS = ("Query", "Mutation", "Subscription")
_ANNOTATIONS = [shape.format(root) for root in _ROOTS for shape in ("{}", "{}Mapping", "Dgs{}")]


def _serve(world: World, site: Site, framework: str, root: str, field: str) -> None:
    report(world, site, "serves_graphql", f"{root.lower()} {field}", framework)


def _camel(name: str) -> str:
    name = re.sub(r"(?<=[^_])_+([a-z\d])", lambda found: found[1].upper(), name)
    return name[:1].lower() + name[1:]


def _name(value: Value) -> str:
    """DGS generates constants at build time, each named after the type or field that it holds."""
    if type(value) is not Outside or "DgsConstants." not in value.name:
        return only_literal(value)
    *_, holder, name = value.name.split(".")
    if name.endswith(("_TYPE", "TYPE_NAME")):
        return (holder if name == "TYPE_NAME" else name.removesuffix("_TYPE")).title()
    return _camel(name)


def _root_of(name: str) -> str | None:
    match = re.search(r"(Quer(?:y|ies)|Mutations?|Subscriptions?)(Root|Type)?$", name)
    return match[1].replace("ies", "y").rstrip("s") if match else None


@rules.each_file
def _resolver_maps(module: Module) -> None:
    """`{ Query: { user() {} } }`, and graphql-js's `new GraphQLObjectType({ name: "Query" })`."""
    if module.world.family.name != "typescript" or not module.shows("graphql_servers"):
        return
    for node in ir.walk(*module.tree):
        entries = dict(node[1]) if node[0] == "map" else {}
        if type(name := entries.get("name")) is str and "fields" in entries:
            entries = {name.removeprefix("Root").removesuffix("Type"): entries["fields"]}
        for root in (each for each in _ROOTS if each in entries):
            call = Call(module.frame, 1, "")
            value = expressions.evaluate(entries[root], module.frame)
            for record in find(either([value, call.run(value)]), Record):
                _serve_record(module, root, record)


def _serve_record(module: Module, root: str, record: Record, depth: int = 3) -> None:
    source = module.world.project.text(module.path) or ""
    for name, value in record.fields.items():
        if name == "fields" and type(force(value)) is Record:  # a client cache's type policy
            continue
        handlers = (
            Site(closure.code.module.path, closure.code.node.line)
            for closure in find(value, Closure)
        )
        written = re.compile(rf"\b{re.escape(name)}\b").search(
            source, max(source.find(f"{root}:"), 0)
        )
        site = next(
            handlers,
            Site(module.path, source.count("\n", 0, written.start() if written else 0) + 1),
        )
        _serve(module.world, site, "graphql-js", root, name)
    for spread in record.rest if depth else ():
        for each in find(
            modules.exports_of(force(spread)) if type(force(spread)) is Module else spread, Record
        ):
            _serve_record(module, root, each, depth - 1)


@rules.each_class
def _annotated(holder: Class) -> None:
    """NestJS, TypeGraphQL, Spring for GraphQL and DGS."""
    world = holder.module.world
    is_script = world.family.name == "typescript"
    if not holder.module.shows("graphql_servers") or (
        is_script and not has_annotation(holder.node, "Resolver")
    ):
        return
    for function, frame in objects.functions(holder):
        for annotation in annotations(frame, function, *_ANNOTATIONS, "SchemaMapping", "DgsData"):
            root = next(
                (name for name in _ROOTS if name in annotation.name),
                _name(annotation.given(None, "typeName", "parentType")),
            )
            if root in _ROOTS and (is_script or annotation.name not in _ROOTS):
                options = (annotation.option(given, "name") for given in annotation.arguments)
                names = [
                    *map(only_literal, options),
                    _name(annotation.given(0, "value", "name", "field")),
                    function.name,
                ]
                framework = (
                    "nestjs" if is_script else "dgs" if "Dgs" in annotation.name else "spring"
                )
                _serve(world, annotation.site, framework, root, next(filter(None, names)))


@rules.each_class
def _by_convention(holder: Class) -> None:
    """Strawberry, Graphene, gqlgen and Hot Chocolate, where the root is a class of that name."""
    world, family = holder.module.world, holder.module.world.family.name
    if family == "python" and (root := _root_of(holder.name)):
        for each in objects.ancestry(holder):
            _python_fields(each, root)
    marked = (
        [ir.last_name(annotation) for annotation in holder.node.annotations]
        if family == "csharp"
        else []
    )
    root = next(filter(None, map(_root_of, marked)), holder.name if holder.name in _ROOTS else None)
    if family == "go" and re.fullmatch(r"(query|mutation|subscription)Resolver", holder.name):
        root = holder.name.removesuffix("Resolver")
    elif family != "csharp" or not holder.module.shows("graphql_servers"):
        return
    for function, frame in objects.functions(holder) if root else ():
        if root and function.name[:1].isupper() and "private" not in function.traits:
            name = (
                re.sub(r"^Get(?=[A-Z])|Async$", "", function.name)
                if family == "csharp"
                else function.name
            )
            framework = "gqlgen" if family == "go" else "hotchocolate"
            _serve(world, Site(frame.module.path, function.line), framework, root, _camel(name))


def _python_fields(holder: Class, root: str) -> None:
    libraries = [
        each
        for each in ("strawberry", "graphene")
        if holder.module.world.index.mentions(holder.module.path, each)
    ]
    for name, [(node, frame), *_] in holder.members.items() if libraries else ():
        written = (
            [node[2]]
            if node[0] == "field"
            else [e for e in node[5] if ir.last_name(e) in ("field", "mutation", "subscription")]
        )
        is_field = bool(written) and (
            ir.is_form(written[0], "call") or node[0] == "func" or libraries[0] == "strawberry"
        )
        if is_field and not name.startswith("_"):
            given = dict(written[0][3]).get("name") if ir.is_form(written[0], "call") else None
            site = Site(frame.module.path, node[4])
            _serve(
                frame.world, site, libraries[0], root, given if type(given) is str else _camel(name)
            )


@rules.call("ariadne.{Query,Mutation,Subscription,Object}Type")
def _ariadne_type(call: Call) -> Value:
    return Handle("ariadne", {"<root>": call.text(0) or call.name.removesuffix("Type")})


@rules.call("ariadne:{field,set_field,source}")
def _ariadne_field(call: Call) -> Value:
    if call.receiver.fields["<root>"] in _ROOTS and call.text(0, "name"):
        _serve(
            call.world, call.site, "ariadne", call.receiver.fields["<root>"], call.text(0, "name")
        )
    return UNKNOWN
