"""gRPC, and Connect. Stubs are known by the names that protoc gives them, and are never read."""

import re
from collections.abc import Iterable, Mapping

from archproof.extract.endpoints.evaluation.alternatives import alternatives, force
from archproof.extract.endpoints.evaluation.annotations import annotations
from archproof.extract.endpoints.evaluation.classes import ancestry, inherited_methods, methods_of
from archproof.extract.endpoints.evaluation.formats import substituted
from archproof.extract.endpoints.evaluation.interpreter import Call, Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import expand, first_literal
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Class,
    External,
    Handle,
    Module,
    Record,
    Text,
    Unknown,
    Value,
    name_of,
)
from archproof.extract.endpoints.findings import Origin, Problem, problem_of, report, report_invalid
from archproof.extract.endpoints.findings.urls import read_url
from archproof.formats.proto import read_proto
from archproof.languages import ir, is_test
from archproof.languages.analysis import Reader
from archproof.model.budget import Site, spend_on_search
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


def _protos(
    interpreter: Interpreter,
) -> Mapping[str, tuple[list[tuple[str, list[str]]], Problem | None]]:
    return interpreter.project.summaries(_SERVICES, interpreter.project.with_suffix(".proto"))


def _services(interpreter: Interpreter) -> Mapping[str, Mapping[str, str]]:
    """Each service's rpcs, by the key under which any language's spelling finds them."""

    def read() -> Mapping[str, Mapping[str, str]]:
        services: dict[str, dict[str, str]] = {}
        for declared, problem in _protos(interpreter).values():
            # The services of an invalid file are known only by their stubs' names.
            for name, rpcs in () if problem else declared:
                services.setdefault(name, {}).update({_key(rpc): rpc for rpc in rpcs})
        return services

    return interpreter.once(_SERVICES, read)


@rules.extra_words
def _users_of_stubs(interpreter: Interpreter) -> Iterable[str]:
    index = interpreter.index
    for path, (declared, problem) in _protos(interpreter).items():
        if problem and not is_test(path):
            named = index.mentioning(_stub_names(name for name, _ in declared))
            marked = [p for p, scan in index.scans.items() if "grpc" in scan.frameworks]
            for user in set(marked).union(*named.values()):
                report_invalid(interpreter, user, path, problem)
    return _stub_names(_services(interpreter))


def _stub_names(services: Iterable[str]) -> Iterable[str]:
    shapes = "{}Client New{}Client {}Stub {}BlockingStub Register{}Server Unimplemented{}Server"
    return (shape.format(name) for name in services for shape in shapes.split())


def _matched(pattern: re.Pattern[str], name: str) -> str | None:
    spend_on_search(len(name))
    match = pattern.search(name)
    return next(filter(None, match.groups()), None) if match else None


def report_rpc(
    interpreter: Interpreter,
    site: Site,
    kind: FactKind,
    service: str,
    method: str,
    target: Value = NULL,
    origin: Origin | None = None,
) -> bool:
    rpcs = _services(interpreter).get(service)
    if rpcs is None:
        name = re.sub(r"(?:^|_)(\w)", lambda match: match[1].upper(), method.removesuffix("Async"))
    else:
        name = rpcs.get(_key(method)) or rpcs.get(_key(method).removesuffix("async"), "")
    if name and service not in _BUILT_IN:
        address = substituted(target, _SCHEME, lambda match, count: "")
        url = read_url(("//", *expand(address)[0]))
        data = EndpointData(settings=(url.env,) if url.env else ())
        rpc, is_sure = f"{service}.{name}", rpcs is not None
        report(
            interpreter,
            site,
            kind,
            rpc,
            "grpc",
            is_sure=is_sure,
            host=url.host,
            data=data,
            origin=origin,
        )
    return bool(name)


def _target(value: Value, depth: int = 3) -> Value:
    """The address with which a channel was opened."""
    for alternative in alternatives(value):
        if type(alternative) in (str, Text) or (type(alternative) is Unknown and alternative.env):
            return alternative
        for argument in alternative.arguments if type(alternative) is External and depth else ():
            if (address := _target(argument, depth - 1)) is not NULL:
                return address
    return NULL


def _uses_tonic(interpreter: Interpreter, module: Module) -> bool:
    return interpreter.language == "rust" and module.has_marker("grpc")


def _stub(call: Call, name: str, channel: Value) -> Value | None:
    may_be_stub = "grpc" in name.lower() or "." in name or call.frame.module.has_marker("grpc")
    likely = _matched(_LIKELY_STUB, name) if may_be_stub else None
    service = _matched(_STUB, name) or (likely if likely in _services(call.interpreter) else None)
    if not service and _uses_tonic(call.interpreter, call.frame.module):
        service = _matched(_TONIC_STUB, name)
    return Handle("grpc", {"<service>": service, "<channel>": channel}) if service else None


@rules.type("*")
def _given(call: Call) -> Value | None:
    return _stub(call, name_of(call.given(0)), NULL)


@rules.call("*")
def _generated_function(call: Call) -> Value | None:
    if service := _matched(_REGISTRATION, call.full_name):
        for record in call.all(Record):
            if record.of:
                _serve_class(call.interpreter, record.of, service)
        return UNKNOWN
    return _stub(call, call.full_name, call.arguments[0] if call.arguments else NULL)


def _named_by(call: Call, definition: Value) -> str | None:
    """The service that `pkg.Cart.service`, `CartService` or "Cart" stands for."""
    written = definition.name if type(definition) is External else first_literal(definition)
    name = written.removesuffix(".service").rpartition(".")[2]
    for service in (name, name.removesuffix("Service"), name.removesuffix("Definition")):
        if service in _services(call.interpreter):
            return service
    return name.replace("ServiceService", "Service") if name.isidentifier() else None


@rules.call("@{connectrpc,bufbuild}/connect.create{,Promise,Callback}Client nice-grpc.createClient")
@rules.method_name("getService")
def _client_of(call: Call) -> Value | None:
    type_argument = call.text(None, ir.TYPE_ARGUMENTS)
    service = _named_by(call, call.given(0)) or type_argument.removesuffix("Client")
    if not service or not call.frame.module.has_marker("grpc"):
        return None
    return Handle("grpc", {"<service>": service, "<channel>": NULL})


def _is_declared(call: Call, method: str) -> bool:
    service = first_literal(call.handle.fields["<service>"])
    return _key(method) in _services(call.interpreter).get(service, ())


def _report_call(call: Call, method: str, origin: Origin | None = None) -> bool:
    fields = call.handle.fields
    service, target = first_literal(fields["<service>"]), _target(fields["<channel>"])
    return report_rpc(call.interpreter, call.site, "calls_rpc", service, method, target, origin)


@rules.call("grpc:*")
def _call(call: Call) -> Value | None:
    if _NOT_RPC.match(call.name) and not _is_declared(call, call.name):
        return None
    origin = Origin("grpc", call.name, (call.site,))
    return Unknown("response") if _report_call(call, call.name, origin) else None


@rules.value("grpc:*")
def _method(call: Call) -> Value | None:
    """A stub's method can be passed on, as to `promisify`, or have variants such as `.future()`."""
    if not _is_declared(call, call.text(0)):
        return None
    _report_call(call, call.text(0))
    return UNKNOWN


@rules.method_name("addService service")
def _add_service(call: Call) -> Value | None:
    service = _named_by(call, call.given(0)) if len(call.arguments) > 1 else None
    if not service or (call.name == "service" and service not in _services(call.interpreter)):
        return None
    for handlers in alternatives(call.given(1)):
        handlers = handlers.exports if type(handlers) is Module else handlers
        if type(handlers) is Record and handlers.of:
            _serve_class(call.interpreter, handlers.of, service)
            continue
        names = handlers.fields.keys() if type(handlers) is Record else ()
        for name in names or _services(call.interpreter).get(service, {}).values():
            report_rpc(call.interpreter, call.site, "serves_rpc", service, name)
    return UNKNOWN


def _serve_class(interpreter: Interpreter, holder: Class, service: str) -> None:
    known = _services(interpreter).get(service)
    for name in known.values() if known else ():
        interpreter.declared_member(holder, name)  # In Go, this loads the file of that method.
    for method in inherited_methods(holder):
        node = method.node
        is_public = node.name[:1].isupper() or interpreter.language in ("jvm", "typescript", "rust")
        count = sum(parameter.kind != "self" for parameter in node.parameters)
        if known or (is_public and count in (1, 2, 3) and "private" not in node.traits):
            report_rpc(interpreter, method.site, "serves_rpc", service, node.name)


def _implemented(interpreter: Interpreter, module: Module, base: str) -> str | None:
    """The service that a class serves if it has a base of this name."""
    if service := _matched(_BASE, base):
        return service
    if not module.has_marker("grpc"):
        return None
    last, is_tonic = base.rpartition(".")[2], _uses_tonic(interpreter, module)
    bare = re.sub(r"(Base|Server|Controller|Implementation)$", "", last)
    if bare in _services(interpreter) and (bare != last or is_tonic):
        return bare
    return _matched(_TONIC_BASE, base) if is_tonic else None


@rules.each_class
def _implementation(interpreter: Interpreter, holder: Class) -> None:
    for ancestor in ancestry(holder):
        resolved = (name_of(force(base)) for base in ancestor.bases)
        for name in (*map(ir.dotted, ancestor.node.bases), *resolved):
            if service := _implemented(interpreter, holder.module, name):
                _serve_class(interpreter, holder, service)
    for method in methods_of(holder):
        for rpc in annotations(interpreter, method, "GrpcMethod", "GrpcStreamMethod"):
            service, name = rpc.text(0) or holder.name, rpc.text(1) or method.node.name
            report_rpc(interpreter, rpc.site, "serves_rpc", service, name)
