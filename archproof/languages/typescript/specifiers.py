"""What can be told from the text of a specifier alone."""

import re
from typing import NamedTuple

_NODE_MODULES = """
    assert async_hooks buffer child_process cluster console constants crypto dgram
    diagnostics_channel dns domain events fs http http2 https inspector module net os path
    perf_hooks process punycode querystring readline repl stream string_decoder sys timers tls
    trace_events tty url util v8 vm wasi worker_threads zlib
    assert/strict dns/promises fs/promises inspector/promises path/posix path/win32
    readline/promises stream/consumers stream/promises stream/web timers/promises util/types
    _http_agent _http_client _http_common _http_incoming _http_outgoing _http_server _stream_duplex
    _stream_passthrough _stream_readable _stream_transform _stream_wrap _stream_writable
    _tls_common _tls_wrap
"""
_BUILTINS = frozenset(_NODE_MODULES.split())
_PACKAGE = re.compile(r"(@[\w-][\w.-]*/[\w.-]+|[A-Za-z\d][\w.-]*)(?:/(.*))?", re.DOTALL)
_REGISTRY = re.compile(r"(?:npm|jsr):/?((?:@[^/]+/)?[^/@]+)(?:@[^/]*)?(/.*)?")
_SCHEME = re.compile(r"(?:[a-z][a-z\d+.-]+:)?//[^/]+|data:|(?!file:)[a-z][\w+.-]+:[^/]*")
_QUERY = re.compile(r"(?<=.)[?].*|(?<=\w)#.*")


class Outside(NamedTuple):
    package: str
    module: str
    standard: bool = False


def without_bundler_syntax(specifier: str) -> str:
    """Drops webpack's `loader!` in front, and `?query` or `#fragment` behind."""
    if _SCHEME.match(specifier):
        return specifier
    return _QUERY.sub("", specifier.rpartition("!")[2]).replace("\\", "/")


def split_package(specifier: str) -> tuple[str, str] | None:
    """Returns a valid package name and the path inside it."""
    match = _PACKAGE.fullmatch(specifier)
    return (match[1], match[2] or "") if match else None


def builtin(specifier: str) -> Outside | None:
    if specifier in _BUILTINS or specifier.startswith("node:"):
        return Outside(specifier.removeprefix("node:").partition("/")[0], specifier, standard=True)
    return None


def by_scheme(specifier: str) -> Outside | None:
    """Resolves a URL, or a module of a runtime or bundler: `npm:pg@8`, `virtual:icons`."""
    if match := _REGISTRY.fullmatch(specifier):
        return Outside(match[1], match[1] + (match[2] or ""))
    if match := _SCHEME.match(specifier):
        return Outside(match[0], specifier, standard=specifier.startswith("bun:"))
    return None


def installed(path: str) -> Outside | None:
    """Returns the package behind a path into node_modules."""
    _, marker, module = f"/{path}".rpartition("/node_modules/")
    name = split_package(module) if marker else None
    return Outside(name[0], module) if name else None
