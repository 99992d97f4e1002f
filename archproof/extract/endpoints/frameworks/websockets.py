"""WebSockets. A connection starts as a GET, so it is a request and its server a route."""

import re

from archproof.extract.endpoints.evaluation.alternatives import (
    either,
)
from archproof.extract.endpoints.evaluation.annotations import (
    annotations,
)
from archproof.extract.endpoints.evaluation.interpreter import Call, Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import (
    map_known_parts,
    with_default,
)
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Class,
    External,
    Record,
    Value,
    name_of,
)
from archproof.extract.endpoints.findings.requests import request
from archproof.extract.endpoints.findings.routers import given_router, new_router, router_of, serve
from archproof.extract.endpoints.findings.urls import join_url
from archproof.extract.endpoints.frameworks.brokers import (
    after_context,
    argument,
)

rules = Rules()
_SOCKET_IO_PATH = "/socket.io"


def _connect(call: Call, url: Value, framework: str = "websocket") -> None:
    """The call is left to other rules, so that its result stays a value of its library."""
    if url is not NULL:
        request(call, "GET", url, framework=framework)


def _accept(call: Call, path: Value, framework: str = "websocket") -> None:
    serve(call, new_router(call, framework, is_root=True), ["GET"], path)


def _is_marked(call: Call) -> bool:
    return call.frame.module.has_marker("websockets")


@rules.call(
    """WebSocket {window,globalThis}.WebSocket ws ws.{default,WebSocket} ReconnectingWebSocket
    {reconnecting-websocket,isomorphic-ws,sockjs-client,react-use-websocket}{,.default} SockJS
    Stomp.client {stompjs,@stomp/stompjs}{,.Stomp}.client websockets{,.client}.connect
    websocket.{create_connection,WebSocketApp} tokio_tungstenite.connect_async"""
)
def _open(call: Call) -> None:
    _connect(call, call.given(0, "uri", "url"))


@rules.call("rxjs/webSocket.webSocket @stomp/stompjs.Client")
def _open_with_options(call: Call) -> None:
    _connect(call, argument(0, "url", "brokerURL")(call))


@rules.method_name("Dial DialContext ConnectAsync withUrl WithUrl")
def _dial(call: Call) -> None:
    if re.search(r"(?i)websocket|HubConnectionBuilder", name_of(call.receiver)):
        is_hub = call.name.endswith("Url")
        _connect(call, call.given(after_context(call)), "signalr" if is_hub else "websocket")


@rules.type("ClientWebSocket websocket.Dialer")
def _dialer(call: Call) -> Value:
    return External(f"{call.full_name}()")


def _connect_socket_io(call: Call, url: Value, path: Value) -> None:
    """The path in the URL is a namespace. The request itself goes to the path in the options."""
    origin = map_known_parts(url, lambda text: re.sub(r"(?<![:/])/(?!/).*", "", text))
    path = with_default(path, _SOCKET_IO_PATH)
    _connect(call, join_url(origin, path, resolves=False), "socket.io")


@rules.call("socket.io-client socket.io-client.{default,io,connect,Manager}")
def _socket_io_client(call: Call) -> None:
    has_url = type(call.given(0)) is not Record
    options = call.given(1 if has_url else 0)
    _connect_socket_io(call, call.given(0) if has_url else NULL, call.option(options, "path"))


@rules.method_name("connect")
def _python_socket_io_client(call: Call) -> None:
    if re.match(r"socketio\.\w*Client\(\)$", name_of(call.receiver)):
        _connect_socket_io(call, call.given(0, "url"), call.given(None, "socketio_path"))


@rules.call(
    "socket.io socket.io.{default,Server,listen} socketio.{,Async}Server flask_socketio.SocketIO"
)
def _socket_io_server(call: Call) -> None:
    if call.full_name.startswith("socket.io-client"):
        return  # Its `io` is taken for `socket.io` too, since names are matched by their ends.
    paths = [call.option(options, "path") for options in call.all(Record) if not options.of]
    path = either([*paths, call.given(None, "path")])
    _accept(call, _SOCKET_IO_PATH if path is NULL else path, "socket.io")


@rules.call("ws.{Server,WebSocketServer} websockets.serve websockets.server.serve")
def _server(call: Call) -> None:
    """Without a path, it takes connections at any."""
    path = call.option(call.given(0), "path") if type(call.given(0)) is Record else NULL
    _accept(call, "/{*path}" if path is NULL else path)


@rules.call(
    "{fastapi,flask}:{websocket,websocket_route,add_websocket_route,add_api_websocket_route}"
)
@rules.call("express:ws aspnet:MapHub")
def _route(call: Call) -> Value:
    serve(call, router_of(call), ["GET"], call.given(0, "path", "pattern"))
    return UNKNOWN


@rules.method_name("MapHub")
def _hub(call: Call) -> Value:
    return _route(call.on(given_router(call, "aspnet")))


@rules.method_name("addEndpoint addHandler")
def _spring_endpoint(call: Call) -> None:
    if _is_marked(call) and call.language == "jvm":
        paths = call.arguments if call.name == "addEndpoint" else call.arguments[1:]
        for path in paths:
            _accept(call, path, "spring")


@rules.each_class
def _annotated(interpreter: Interpreter, holder: Class) -> None:
    for call in annotations(interpreter, holder, "ServerEndpoint"):
        _accept(call, call.given(0, "value"))
    for call in annotations(interpreter, holder, "WebSocketGateway"):
        _socket_io_server(call)
