"""The resolvers of GraphQL's root fields."""

import re

from archproof.extract.endpoints.evaluation.alternatives import either, find, force
from archproof.extract.endpoints.evaluation.annotations import annotations, has_annotation
from archproof.extract.endpoints.evaluation.classes import ancestry, methods_of
from archproof.extract.endpoints.evaluation.interpreter import Call, Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import first_literal
from archproof.extract.endpoints.evaluation.values import (
    UNKNOWN,
    Class,
    Closure,
    External,
    Field,
    Handle,
    Module,
    Record,
    Value,
)
from archproof.extract.endpoints.findings import line_in, report
from archproof.extract.endpoints.frameworks.basics import map_entries
from archproof.languages import ir
from archproof.model.budget import Site

rules = Rules()

_ROOTS = ("Query", "Mutation", "Subscription")
_DECORATORS = ("field", "mutation", "subscription")
_ANNOTATIONS = [shape.format(root) for root in _ROOTS for shape in ("{}", "{}Mapping", "Dgs{}")]


def _serve(interpreter: Interpreter, site: Site, framework: str, root: str, field: str) -> None:
    report(interpreter, site, "serves_graphql", f"{root.lower()} {field}", framework)


def _camel(name: str) -> str:
    name = re.sub(r"(?<=[^_])_+([a-z\d])", lambda match: match[1].upper(), name)
    return name[:1].lower() + name[1:]


def _name(value: Value) -> str:
    """DGS generates constants at build time, each named after the type or field that it holds."""
    if type(value) is not External or "DgsConstants." not in value.name:
        return first_literal(value)
    *_, holder, name = value.name.split(".")
    if name.endswith(("_TYPE", "TYPE_NAME")):
        return (holder if name == "TYPE_NAME" else name.removesuffix("_TYPE")).title()
    return _camel(name)


def _root_of(name: str) -> str | None:
    match = re.search(r"(Quer(?:y|ies)|Mutations?|Subscriptions?)(Root|Type)?$", name)
    return match[1].replace("ies", "y").rstrip("s") if match else None


@rules.each_file
def _resolver_maps(interpreter: Interpreter, module: Module) -> None:
    """Reads `{ Query: { user() {} } }`, and `new GraphQLObjectType({ name: "Query" })`."""
    if interpreter.language != "typescript" or not module.has_marker("graphql_servers"):
        return
    for entries in map(map_entries, ir.walk(*module.tree)):
        if type(name := entries.get("name")) is str and "fields" in entries:
            entries = {name.removeprefix("Root").removesuffix("Type"): entries["fields"]}
        for root in filter(entries.__contains__, _ROOTS):
            call = Call(interpreter.frame_of(module), 1, "")
            value = interpreter.evaluate(entries[root], call.frame)
            for record in find(either([value, call.run(value)]), Record):
                _serve_record(interpreter, module, root, record)


def _serve_record(
    interpreter: Interpreter, module: Module, root: str, record: Record, depth: int = 3
) -> None:
    source = interpreter.project.text(module.path) or ""
    start = max(source.find(f"{root}:"), 0)
    for name, value in record.fields.items():
        if name == "fields" and type(force(value)) is Record:  # It is a client cache's policy.
            continue
        match = re.compile(rf"\b{re.escape(name)}\b").search(source, start)
        written_at = Site(module.path, line_in(source, match.start()) if match else 1)
        site = next((handler.site for handler in find(value, Closure)), written_at)
        _serve(interpreter, site, "graphql-js", root, name)
    for spread in map(force, record.rest if depth else ()):
        for inner in find(spread.exports if type(spread) is Module else spread, Record):
            _serve_record(interpreter, module, root, inner, depth - 1)


@rules.each_class
def _annotated(interpreter: Interpreter, holder: Class) -> None:
    """Reads the resolvers of NestJS, TypeGraphQL, Spring for GraphQL and DGS."""
    is_script = interpreter.language == "typescript"
    is_resolver = not is_script or has_annotation(holder, "Resolver")
    if not is_resolver or not holder.module.has_marker("graphql_servers"):
        return
    for method in methods_of(holder):
        for mapping in annotations(interpreter, method, *_ANNOTATIONS, "SchemaMapping", "DgsData"):
            parent = _name(mapping.given(None, "typeName", "parentType"))
            root = next((name for name in _ROOTS if name in mapping.name), parent)
            if root in _ROOTS and (is_script or mapping.name not in _ROOTS):
                names = [
                    first_literal(mapping.option(given, "name")) for given in mapping.arguments
                ]
                names += [_name(mapping.given(0, "value", "name", "field")), method.node.name]
                framework = "nestjs" if is_script else "dgs" if "Dgs" in mapping.name else "spring"
                _serve(interpreter, mapping.site, framework, root, next(filter(None, names), ""))


@rules.each_class
def _by_convention(interpreter: Interpreter, holder: Class) -> None:
    """In Strawberry, Graphene, gqlgen and Hot Chocolate, a root is a class of that name."""
    language, name = interpreter.language, holder.name
    if language == "python" and (root := _root_of(name)):
        for base in ancestry(holder):
            _serve_python_fields(interpreter, base, root)
    elif language == "go" and re.fullmatch(r"(query|mutation|subscription)Resolver", name):
        _serve_public_methods(interpreter, holder, "gqlgen", name.removesuffix("Resolver"))
    elif language == "csharp" and holder.module.has_marker("graphql_servers"):
        roots = (_root_of(ir.last_name(annotation)) for annotation in holder.node.annotations)
        if root := next(filter(None, roots), name if name in _ROOTS else None):
            _serve_public_methods(interpreter, holder, "hotchocolate", root)


def _serve_public_methods(
    interpreter: Interpreter, holder: Class, framework: str, root: str
) -> None:
    for method in methods_of(holder):
        name = method.node.name
        if name[:1].isupper() and "private" not in method.node.traits:
            name = re.sub(r"^Get(?=[A-Z])|Async$", "", name) if framework != "gqlgen" else name
            _serve(interpreter, method.site, framework, root, _camel(name))


def _serve_python_fields(interpreter: Interpreter, holder: Class, root: str) -> None:
    used = [
        n for n in ("strawberry", "graphene") if interpreter.index.mentions(holder.module.path, n)
    ]
    for name, [member, *_] in holder.members.items() if used else ():
        if type(member) is Field:
            declaration = member.node.value
            is_field = isinstance(declaration, ir.Call) or used[0] == "strawberry"
        else:
            decorators = (d for d in member.node.annotations if ir.last_name(d) in _DECORATORS)
            declaration = next(decorators, None)
            is_field = declaration is not None
        if is_field and not name.startswith("_"):
            keywords = dict(declaration.keywords) if isinstance(declaration, ir.Call) else {}
            field = given if type(given := keywords.get("name")) is str else _camel(name)
            _serve(interpreter, Site(member.module.path, member.node.line), used[0], root, field)


@rules.call("ariadne.{Query,Mutation,Subscription,Object}Type")
def _ariadne_type(call: Call) -> Value:
    return Handle("ariadne", {"<root>": call.text(0) or call.name.removesuffix("Type")})


@rules.call("ariadne:{field,set_field,source}")
def _ariadne_field(call: Call) -> Value:
    root, field = first_literal(call.handle.fields["<root>"]), call.text(0, "name")
    if root in _ROOTS and field:
        _serve(call.interpreter, call.site, "ariadne", root, field)
    return UNKNOWN
