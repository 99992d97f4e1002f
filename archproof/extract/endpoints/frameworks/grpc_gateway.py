"""grpc-gateway. It serves the paths in a service's `google.api.http` options, through its rpcs."""

import re

from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import NULL, UNKNOWN, Value
from archproof.extract.endpoints.findings import findings, verbs_of
from archproof.extract.endpoints.findings.routers import declare
from archproof.extract.endpoints.frameworks.grpc import report_rpc
from archproof.formats.proto import read_proto
from archproof.languages.analysis import Reader
from archproof.model.errors import ArchproofError
from archproof.model.facts import Gap

rules = Rules()

_REGISTRATION = re.compile(r"\.Register(\w+)Handler(FromEndpoint|Client|Server|)$")
_BOUND_SEGMENTS = re.compile(r"\{[\w.]+=([^}]*)\}")  # as in `/v1/{name=shelves/*}`
_NO_ROUTES = "What it serves through grpc-gateway is in no .proto file of the repository"


def _read(suffix: str, content: bytes) -> list[tuple[str, str, str, str]]:
    """Each route's service, rpc, method and path. The rules for gRPC report an invalid file."""
    try:
        services = read_proto("", content).services
    except ArchproofError:
        return []
    return [(s.name, rpc.name, *route) for s in services for rpc in s.rpcs for route in rpc.routes]


_ROUTES = Reader("proto-routes", _read)


@rules.call("*")
def _register(call: Call) -> Value | None:
    registration = _REGISTRATION.search(call.full_name)
    if not (registration and call.frame.module.has_marker("grpc_gateway")):
        return None
    interpreter, site, (service, way) = call.interpreter, call.site, registration.groups()
    protos = interpreter.project.summaries(_ROUTES, interpreter.project.with_suffix(".proto"))
    routes = [route[1:] for rows in protos.values() for route in rows if route[0] == service]
    for rpc, method, template in routes:
        declare(interpreter, site, "grpc-gateway", [method], [_path_of(template)])
        if way != "Server":  # That one calls the implementation in its own process.
            target = call.given(2) if way == "FromEndpoint" else NULL
            report_rpc(interpreter, site, "calls_rpc", service, rpc, target)
    if not routes:
        gap = Gap("unsupported_server", site.path, site.line, _NO_ROUTES)
        findings(interpreter).gaps.add((site.path, gap))
    return UNKNOWN


@rules.method_name("HandlePath")
def _handle_path(call: Call) -> Value | None:
    if not call.frame.module.has_marker("grpc_gateway"):
        return None
    methods = verbs_of(call.given(0))
    declare(call.interpreter, call.site, "grpc-gateway", methods, [call.given(1)])
    return UNKNOWN


def _path_of(template: str) -> str:
    path = _BOUND_SEGMENTS.sub(r"\1", template)
    path = re.sub(r"(?<!\*)\*(?!\*)", "{name}", path)
    return re.sub(r"\{[\w.]*\.", "{", path)
