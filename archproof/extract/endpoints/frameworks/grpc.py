"""gRPC, and Connect. Stubs are known by the names that protoc gives them, and are never read."""

import re
from collections.abc import Iterable, Mapping

from archproof.extract.endpoints.evaluation import modules, objects
from archproof.extract.endpoints.evaluation.arguments import Call, annotations
from archproof.extract.endpoints.evaluation.formats import substituted
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import expand, only_literal
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Class,
    Handle,
    Outside,
    Record,
    Site,
    Text,
    Unknown,
    Value,
    alternatives,
    force,
)
from archproof.extract.endpoints.evaluation.world import Module, World
from archproof.extract.endpoints.findings import Problem, problem_of, report, report_invalid
from archproof.extract.endpoints.findings.urls import read_url
from archproof.formats.proto import read_proto
from archproof.languages import ir, is_test
from archproof.languages.analysis import Reader
from archproof.model.budget import spend_on_search
from archproof.model.errors import ArchproofError
from archproof.model.fact_data import EndpointData
from archproof.model.facts import FactKind

rules = Rules()

_BUILT_IN = ("Health", "ServerReflection")
# Names that only protoc writes, and then names that count if a .proto file has such a service.
_STUB = re.compile(
    r"(\w+)Grpc(?:Kt)?\.\w+Stub$|_pb2_grpc\.(\w+)Stub$|(?:^|\.)(\w+)\.\3Client$"
    r"|^(?:\w*(?:pb|proto|grpc)\w*|[a-z]*v\d+)\.(?:New)?(\w+Service)Client$"
)
_TONIC_STUB = re.compile(r"\w_client\.(\w+)Client(?:\.(?:connect|new|with_interceptor))?$")
_TONIC_BASE = re.compile(r"\w_server\.(\w+)$")
_LIKELY_STUB = re.compile(
    r"(?:^|\.)(?:New)?(\w+?)(?:Client(?:Impl)?|PromiseClient|(?:Blocking|Future|Coroutine)?Stub)(?:\.connect|\.new)?$"
    r"|grpc.*\.(\w+)$"
)
_BASE = re.compile(
    r"(\w+)Servicer$|(\w+?)(?:Coroutine)?ImplBase$|(\w+)\.\3Base$|Unimplemented(\w+)(?:Server|Handler)$"
)
_REGISTRATION = re.compile(
    r"\.Register(\w+)Server$|\badd_(\w+)Servicer_to_server$|connect\.New(\w+)Handler$"
)
_SCHEME = re.compile(r"^\w+:///?")
_NOT_RPC = re.compile(
    r"with[A-Z]|With[A-Z]|(?i:close|unwrap|expect|clone)$|getChannel|waitForReady"
)


def _read(suffix: str, content: bytes) -> tuple[list[tuple[str, list[str]]], Problem | None]:
    try:
        services = read_proto("", content).services
    except ArchproofError as error:
        names = re.findall(rb"\bservice\s+(\w+)", content)
        return [(name.decode(), []) for name in names], problem_of(error)
    return [(service.name, [rpc.name for rpc in service.rpcs]) for service in services], None


_SERVICES = Reader("proto-services", _read)


def _key(name: str) -> str:
    return name.replace("_", "").lower()


def _protos(world: World) -> Mapping[str, tuple[list[tuple[str, list[str]]], Problem | None]]:
    return world.project.summaries(_SERVICES, world.project.with_suffix(".proto"))


def _services(world: World) -> Mapping[str, Mapping[str, str]]:
    """Each service's rpcs, by the key under which any language's spelling finds them."""

    def read() -> Mapping[str, Mapping[str, str]]:
        found: dict[str, dict[str, str]] = {}
        for listed, problem in _protos(world).values():
            # The services of an invalid file are known only by their stubs' names.
            for name, rpcs in () if problem else listed:
                found.setdefault(name, {}).update({_key(rpc): rpc for rpc in rpcs})
        return found

    services: Mapping[str, Mapping[str, str]] = world.once(_SERVICES, read)
    return services


@rules.starting
def _users_of_stubs(world: World) -> Iterable[str]:
    index = world.index
    for path, (listed, problem) in _protos(world).items():
        if problem and not is_test(path):
            named = index.mentioning(_stub_names(name for name, _ in listed))
            signed = [p for p, survey in index.surveys.items() if "grpc" in survey.frameworks]
            for user in set(signed).union(*named.values()):
                report_invalid(world, user, path, problem)
    return _stub_names(_services(world))


def _stub_names(services: Iterable[str]) -> Iterable[str]:
    shapes = (
        "{}Client",
        "New{}Client",
        "{}Stub",
        "{}BlockingStub",
        "Register{}Server",
        "Unimplemented{}Server",
    )
    return (shape.format(name) for name in services for shape in shapes)


def _matched(pattern: re.Pattern[str], name: str) -> str | None:
    spend_on_search(len(name))
    match = pattern.search(name)
    return next(filter(None, match.groups()), None) if match else None


def _report(
    world: World, site: Site, is_served: bool, service: str, method: str, target: Value = NULL
) -> bool:
    rpcs = _services(world).get(service)
    if rpcs is None:
        name = re.sub(r"(?:^|_)(\w)", lambda found: found[1].upper(), method.removesuffix("Async"))
    else:
        name = rpcs.get(_key(method)) or rpcs.get(_key(method).removesuffix("async"), "")
    if name and service not in _BUILT_IN:
        address = substituted(target, _SCHEME, lambda found, count: "")
        url = read_url(("//", *expand(address)[0]))
        data = EndpointData(settings=(url.env,) if url.env else ())
        kind: FactKind = "serves_rpc" if is_served else "calls_rpc"
        report(world, site, kind, f"{service}.{name}", "grpc", rpcs is not None, url.host, data)
    return bool(name)


def _target(value: Value, depth: int = 3) -> Value:
    """The address with which a channel was opened."""
    for alternative in alternatives(value):
        if type(alternative) in (str, Text) or (type(alternative) is Unknown and alternative.env):
            return alternative
        for argument in alternative.arguments if type(alternative) is Outside and depth else ():
            if (found := _target(argument, depth - 1)) is not NULL:
                return found
    return NULL


def _uses_tonic(module: Module) -> bool:
    return module.world.family.name == "rust" and module.shows("grpc")


def _stub(call: Call, name: str, channel: Value) -> Value:
    likely = (
        _matched(_LIKELY_STUB, name)
        if "grpc" in name.lower() or "." in name or call.frame.module.shows("grpc")
        else None
    )
    service = _matched(_STUB, name) or (likely if likely in _services(call.world) else None)
    if not service and _uses_tonic(call.frame.module):
        service = _matched(_TONIC_STUB, name)
    return Handle("grpc", {"<service>": service, "<channel>": channel}) if service else None


@rules.type("*")
def _given(call: Call) -> Value:
    return _stub(call, call.given(0).name, NULL)


@rules.call("*")
def _generated_function(call: Call) -> Value:
    if service := _matched(_REGISTRATION, call.full_name):
        for record in call.all(Record):
            if record.of:
                _serve_class(record.of, service)
        return UNKNOWN
    return _stub(call, call.full_name, call.arguments[0] if call.arguments else NULL)


def _named_by(call: Call, definition: Value) -> str | None:
    """The service that `pkg.Cart.service`, `CartService` or "Cart" stands for."""
    written = definition.name if type(definition) is Outside else only_literal(definition)
    name = written.removesuffix(".service").rpartition(".")[2]
    known = (
        each
        for each in (name, name.removesuffix("Service"), name.removesuffix("Definition"))
        if each in _services(call.world)
    )
    return next(known, name.replace("ServiceService", "Service") if name.isidentifier() else None)


@rules.call("@{connectrpc,bufbuild}/connect.create{,Promise,Callback}Client nice-grpc.createClient")
@rules.loose("getService")
def _client_of(call: Call) -> Value:
    service = _named_by(call, call.given(0)) or call.text(None, ir.TYPE_ARGUMENTS).removesuffix(
        "Client"
    )
    if not service or not call.frame.module.shows("grpc"):
        return None
    return Handle("grpc", {"<service>": service, "<channel>": NULL})


@rules.call("grpc:*")
def _call(call: Call) -> Value:
    fields = call.receiver.fields
    if _NOT_RPC.match(call.name) and _key(call.name) not in _services(call.world).get(
        fields["<service>"], ()
    ):
        return None
    is_rpc = _report(
        call.world, call.site, False, fields["<service>"], call.name, _target(fields["<channel>"])
    )
    return Unknown("response") if is_rpc else None


@rules.value("grpc:*")
def _method(call: Call) -> Value:
    """One that is passed on, as to `promisify`, or that has variants such as `.future()`."""
    fields = call.receiver.fields
    if _key(call.text(0)) in _services(call.world).get(fields["<service>"], ()):
        _report(
            call.world,
            call.site,
            False,
            fields["<service>"],
            call.text(0),
            _target(fields["<channel>"]),
        )
        return UNKNOWN
    return None


@rules.loose("addService service")
def _add_service(call: Call) -> Value:
    service = _named_by(call, call.given(0)) if len(call.arguments) > 1 else None
    if not service or (call.name == "service" and service not in _services(call.world)):
        return None
    for alternative in alternatives(call.given(1)):
        alternative = (
            modules.exports_of(alternative) if type(alternative) is Module else alternative
        )
        if type(alternative) is Record and alternative.of:
            _serve_class(alternative.of, service)
        elif type(alternative) is Record and alternative.fields:
            for name in alternative.fields:
                _report(call.world, call.site, True, service, name)
        else:
            for name in _services(call.world).get(service, {}).values():
                _report(call.world, call.site, True, service, name)
    return UNKNOWN


def _serve_class(holder: Class, service: str) -> None:
    world = holder.module.world
    known = _services(world).get(service)
    for name in known.values() if known else ():
        objects.declared_member(holder, name)  # in Go, a method can be in any file of the package
    for each in objects.ancestry(holder):
        for function, frame in objects.functions(each):
            is_public = function.name[:1].isupper() or world.family.name in (
                "jvm",
                "typescript",
                "rust",
            )
            takes = len([p for p in function.parameters if p[4] != "self"])
            if known or (is_public and takes in (1, 2, 3) and "private" not in function.traits):
                _report(world, Site(frame.module.path, function.line), True, service, function.name)


def _implemented(module: Module, base: str) -> str | None:
    """The service that a class serves if it has a base of this name."""
    if service := _matched(_BASE, base):
        return service
    if not module.shows("grpc"):
        return None
    last, is_tonic = base.rpartition(".")[2], _uses_tonic(module)
    bare = re.sub(r"(Base|Server|Controller|Implementation)$", "", last)
    if bare in _services(module.world) and (bare != last or is_tonic):
        return bare
    return _matched(_TONIC_BASE, base) if is_tonic else None


@rules.each_class
def _implementation(holder: Class) -> None:
    world = holder.module.world
    for each in objects.ancestry(holder):
        linked = (getattr(force(base), "name", "") for base in each.bases)
        for name in (*map(ir.dotted, each.node.bases), *linked):
            if service := _implemented(holder.module, name):
                _serve_class(holder, service)
    for function, frame in objects.functions(holder):
        for method in annotations(frame, function, "GrpcMethod", "GrpcStreamMethod"):
            _report(
                world,
                method.site,
                True,
                method.text(0) or holder.name,
                method.text(1) or function.name,
            )
