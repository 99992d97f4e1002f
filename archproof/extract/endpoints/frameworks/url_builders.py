"""The types that hold a URL and the builders that assemble one. A URL's value is its text."""

import re
from dataclasses import replace

from archproof.extract.endpoints.evaluation.alternatives import force, items_of
from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import expand, is_url, literal
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    External,
    Handle,
    Items,
    Record,
    Text,
    Value,
    unknown_of,
)
from archproof.extract.endpoints.findings.url_parts import (
    Part,
    origin_of,
    path_of,
    with_part,
    with_segments,
)
from archproof.extract.endpoints.findings.urls import join_url
from archproof.languages import ir

rules = Rules()

_URL = "<url>"  # the field in which a builder keeps what it has so far
_NO_HOST = ("http://", UNKNOWN, "/")  # as in Go's `url.URL{Path: p}`
# The methods and properties that replace a part.
_SETTERS: dict[Part, str] = {
    "scheme": "scheme Scheme setScheme protocol",
    "host": "host Host setHost hostname authority encodedAuthority netloc",
    "port": "port Port setPort",
    "path": "Path pathname setPath replacePath encodedPath",
}
_PARTS = {name: part for part, names in _SETTERS.items() for name in names.split()}
_NAMES = f"{{{','.join(_PARTS)}}}"
_APPENDS = """path pathSegment segment add{,Encoded}PathSegment{,s} append{,Encoded}Path
appendPathSegments push extend"""
# A constructor's parameters, by their number.
_POSITIONS: dict[tuple[str, int], tuple[Part | None, ...]] = {
    ("URI", 4): ("scheme", "host", "path"),
    ("URI", 5): ("scheme", "host", "path"),
    ("URI", 7): ("scheme", None, "host", "port", "path"),
    ("URL", 3): ("scheme", "host", "path"),
    ("URL", 4): ("scheme", "host", "port", "path"),
    **{("UriBuilder", n): ("scheme", "host", "port", "path") for n in range(2, 6)},
}


def _of(kind: str, names: str) -> str:
    return " ".join(f"{kind}:{name}" for name in names.split())


def builder(url: Value = "") -> Handle:
    return Handle("url", {_URL: url})


def built(value: Value) -> Value:
    """The URL of a builder. Any other value stays as it is."""
    value = force(value)
    if not isinstance(value, Handle) or value.kind != "url":
        return value
    assigned = {name: part for name, part in value.fields.items() if name != _URL}
    return _with_named(value.fields[_URL], assigned)


def _with_named(url: Value, named: dict[str, Value]) -> Value:
    for name, value in named.items():
        if part := "path" if name == "path" else _PARTS.get(name):
            url = with_part(url, part, value)
    return url


@rules.call("URL url.URL Uri URI {yarl,httpx}.URL yarl.URL.build")
def _url(call: Call) -> Value:
    if call.keywords.keys() & {"Host", "host"} and not call.arguments:
        return _with_named("", call.keywords)
    if "Path" in call.keywords:
        return Text((*_NO_HOST, call.keywords["Path"]))
    if positions := _POSITIONS.get((call.name, len(call.arguments))):
        return _with_positions(positions, call.arguments)
    first, second = call.given(0), call.given(1)
    if second is NULL or (type(second) is External and "UriKind" in second.name):
        return first
    base, relative = (second, first) if call.language == "typescript" else (first, second)
    return join_url(base, relative, resolves=True)


def _with_positions(positions: tuple[Part | None, ...], values: list[Value]) -> Value:
    return _with_named("", {p: v for p, v in zip(positions, values, strict=False) if p})


@rules.call("urllib.parse.{urlunparse,urlunsplit}")
def _from_tuple(call: Call) -> Value:
    if type(given := call.given(0)) is not Items:
        return given
    return _with_positions(("scheme", "host", "path"), items_of(given))


@rules.call("{node:,}url{,.default}.format")
def _from_object(call: Call) -> Value:
    given = call.given(0)
    return _with_named("", given.fields) if type(given) is Record else given


@rules.call("urllib.parse.urljoin {node:,}url{,.default}.resolve")
def _resolve(call: Call) -> Value:
    return join_url(call.given(0), call.given(1), resolves=True)


@rules.call("text:{resolve,join,Parse,ResolveReference}")
def _resolve_against(call: Call) -> Value | None:
    if len(call.arguments) != 1 or not is_url(call.receiver):
        return None
    relative = call.given(0)
    if call.name == "join" and not _joins_urls(call):
        return None
    if type(relative) is Text and relative.parts[:-1] == _NO_HOST:
        relative = relative.parts[-1]
    return join_url(call.receiver, relative, resolves=True)


def _joins_urls(call: Call) -> bool:
    """In other uses of `join`, either side is a separator."""
    if call.language == "python":
        known = literal(expand(call.receiver)[0])
        return known is None or re.match(r"\w+://", known) is not None
    return call.language == "rust" and not re.fullmatch(r"\W+", call.text(0))


@rules.call("text:{JoinPath,joinpath,AppendPathSegment,AppendPathSegments}")
def _appended(call: Call) -> Value | None:
    applies = is_url(call.receiver) or call.name != "joinpath"
    return with_segments(call.receiver, *_segments(call)) if applies else None


def _segments(call: Call) -> list[Value]:
    return [item for given in items_of(Items(call.arguments)) for item in items_of(given)]


@rules.call("text:{with_path,copy_with,_replace}")
def _changed(call: Call) -> Value | None:
    named = {"path": call.given(0)} if call.name == "with_path" else call.keywords
    return _with_named(call.receiver, named) if is_url(call.receiver) else None


rules.pass_through(
    """URI.create {url,reqwest}.Url.{parse,parse_with_params} url.{Parse,ParseRequestURI}
    Uri.parse HttpUrl.{get,parse} urllib.parse.{urlparse,urlsplit} QueryHelpers.AddQueryString
    react-router{,-dom}.generatePath ufo.{withQuery,withoutTrailingSlash,withLeadingSlash}"""
)


@rules.call("query-string{,.default}.stringifyUrl")
def _with_query(call: Call) -> Value:
    return call.option(call.given(0), "url")


@rules.call(
    """text:{toHttpUrl,toHttpUrlOrNull,geturl,with_query,update_query,copy_merge_params}
    text:{copy_add_param,copy_set_param,SetQueryParam,SetQueryParams}"""
)
@rules.value("text:{href,AbsoluteUri,OriginalString}")
def _same(call: Call) -> Value:
    return call.receiver


@rules.value("text:{Path,pathname,path,AbsolutePath,PathAndQuery}")
def _path(call: Call) -> Value:
    return path_of(call.receiver)


@rules.value("text:origin")
def _origin(call: Call) -> Value:
    return origin_of(call.receiver)


@rules.call(f"text:{_NAMES}=")
def _assigned(call: Call) -> Value:
    """`u.Path = p`. The result is the variable's new value."""
    return with_part(call.receiver, _PARTS[call.name.removesuffix("=")], call.given(0))


@rules.call("text:{set_path,path_segments_mut}")
def _changed_in_place(call: Call) -> Value | None:
    if not isinstance(call.receiver_node, ir.Name):
        return None
    draft = builder(call.receiver)
    if call.name == "set_path":
        draft.fields["Path"] = call.given(0)
    url = call.frame.lazily(lambda: built(draft), "")
    call.interpreter.store(call.frame.scope.names, call.receiver_node.identifier, url)
    return draft


@rules.call(
    """UriBuilder URIBuilder HttpUrl.Builder Uri.Builder UriBuilder.{fromUri,fromPath}
    UriComponentsBuilder.{fromHttpUrl,fromUriString,fromPath,fromUri,newInstance}"""
)
def _builder(call: Call) -> Value:
    start = _url(replace(call, keywords={})) if call.arguments else ""
    return builder(_with_named(start, call.keywords))


@rules.call("text:{newBuilder,buildUpon}")
def _builder_from(call: Call) -> Value | None:
    if not is_url(call.receiver):
        return None
    return builder(_resolve_against(call) or call.receiver)


@rules.call("url:{cloneBuilder,clone}")
def _copy(call: Call) -> Value:
    return builder(built(call.receiver))


def _keep(call: Call, url: Value) -> Value:
    call.interpreter.store(call.handle.fields, _URL, url)
    return call.receiver


@rules.call(_of("url", _APPENDS))
def _append(call: Call) -> Value:
    url = call.handle.fields[_URL]
    if call.name == "path" and call.text(0).startswith((".", ":")):  # Spring adds no slash.
        return _keep(call, with_part(url, "path", Text((path_of(url), call.given(0)))))
    return _keep(call, with_segments(url, *_segments(call)))


@rules.method_name("path pathSegment addPathSegment addPathSegments appendPath")
def _append_to_unknown(call: Call) -> Value | None:
    """These names also make a builder that a helper returns be followed at once."""
    if call.language != "jvm" or call.name == "path":  # Jackson's nodes have a `path` too.
        return None
    return _append(call.on(builder(unknown_of(call.receiver))))


@rules.call(f"url:{_NAMES}")
def _set(call: Call) -> Value:
    return _keep(call, with_part(call.handle.fields[_URL], _PARTS[call.name], call.given(0)))


@rules.call("url:setPathSegments")
def _set_segments(call: Call) -> Value:
    return _keep(call, with_segments(origin_of(call.handle.fields[_URL]), *_segments(call)))


@rules.call("url:{uri,uriComponents}")
def _start_from(call: Call) -> Value:
    return _keep(call, call.given(0))


@rules.call("url:{setPathSegment,setEncodedPathSegment,removePathSegment,pop}")
def _unread_change(call: Call) -> Value:
    return _keep(call, UNKNOWN)


@rules.value("url:Path")
def _path_so_far(call: Call) -> Value:
    return path_of(call.handle.fields[_URL])


@rules.call("url:{build,buildAndExpand,buildFromMap,toUriString,toString,ToString,toTemplate}")
@rules.value("url:Uri")
def _build(call: Call) -> Value:
    return built(call.receiver)


@rules.call("text:expand")
def _expanded(call: Call) -> Value | None:
    """A template's placeholders name its parameters better than their values do."""
    return call.receiver if call.language == "jvm" else None
