"""How each client library hands over a response, stage by stage, until it is the body.

A library that is not listed here has unknown reads, since it may deliver to a callback.
"""

import re
from collections.abc import Mapping

from archproof.extract.endpoints.evaluation.interpreter import Interpreter
from archproof.extract.endpoints.reads.held import BODY, MESSAGE, RAW
from archproof.languages import is_test

HARMLESS = "harmless"  # it shows nothing of the body
DECODES = "decodes"  # into the type that the call names
# A response of axios, if the interceptor that would replace it is for another client. The code may
# then name members that it lacks.
UNINTERCEPTED = "unintercepted"
_VERBS = "get|post|put|patch|delete|head|options"
_STATUS = """status ok headers url statusText status_code statusCode reason cookies elapsed
is_success is_error redirected method encoding content_type close aclose release
StatusCode Status Header Headers IsSuccessStatusCode ReasonPhrase ContentLength Close Dispose
code isSuccessful header"""


def _members(harmless: str = "", **leading_to: str) -> dict[str, str]:
    """Each keyword is a stage, with the members that give it."""
    members = dict.fromkeys((_STATUS + " " + harmless).split(), HARMLESS)
    return members | {name: stage for stage, names in leading_to.items() for name in names.split()}


# What each member of a stage gives, as a property or as a method. Any other is an escape.
MEMBERS: Mapping[str, Mapping[str, str]] = {
    "fetch": _members(body="json", raw="text", fetch="clone"),
    **dict.fromkeys(("axios", UNINTERCEPTED), _members("config", body="data")),
    "generated": _members("error", body="data", fetch="response"),
    "angular": _members(body="body"),
    "python": _members(body="json", raw="text content read aread", python="raise_for_status"),
    "go": _members(raw="Body"),
    "go_request": _members(
        "Body Method URL Host AddCookie SetBasicAuth TransferEncoding", go_request="WithContext"
    ),
    "python_request": _members("data json params files", python_request="prepare"),
    "dotnet": _members(
        dotnet="Content EnsureSuccessStatusCode Result ConfigureAwait GetAwaiter GetResult",
        raw="ReadAsStringAsync ReadAsStreamAsync ReadAsByteArrayAsync",
        decodes="ReadFromJsonAsync ReadAsAsync",
    ),
    "jvm_request": _members(),
    "jvm": _members(jvm="execute", raw="body"),
    "fluent_request": {
        **dict.fromkeys(("header", "headers", "accept", "contentType"), "fluent_request"),
        **dict.fromkeys(("body", "bodyValue", "cookie", "attribute"), "fluent_request"),
        "retrieve": "fluent",
    },
    "fluent": _members(
        "toBodilessEntity awaitBodilessEntity",
        fluent="onStatus",
        decodes="""bodyToMono bodyToFlux bodyToFlow body toEntity toEntityList toEntityFlux
        awaitBody awaitBodyOrNull""",
    ),
    RAW: _members(raw="decode string Result ConfigureAwait", decodes="Decode"),
}
# What a library's function makes of a stage that it is given first.
FUNCTIONS: Mapping[tuple[str, str], str] = {
    ("go_request", "Do"): "go",
    ("go_request", "httputil.DumpRequest"): HARMLESS,
    ("go_request", "httputil.DumpRequestOut"): HARMLESS,
    ("python_request", "prepare_request"): "python_request",
    ("python_request", "send"): "python",
    ("jvm_request", "send"): "jvm",
    ("jvm_request", "newCall"): "jvm",
    **{(RAW, name): BODY for name in ("json.loads", "json.load", "orjson.loads", "JSON.parse")},
    **{(RAW, name): RAW for name in ("io.ReadAll", "ioutil.ReadAll", "json.NewDecoder")},
    **{(RAW, name): DECODES for name in ("json.Unmarshal", "readValue", "fromJson")},
    **{(RAW, f"JsonSerializer.Deserialize{end}"): DECODES for end in ("", "Async")},
    (RAW, "JsonConvert.DeserializeObject"): DECODES,
}
# For some frameworks, the stage that a method of each pattern returns.
_RESULTS: Mapping[str, Mapping[str, str]] = {
    "fetch": {r"\w*[fF]etch": "fetch"},
    "ky": {".*": "fetch"},
    "ofetch": {rf"\$fetch|ofetch|{_VERBS}": BODY},
    "axios angularjs": {".*": "axios"},
    "generated": {f"(?i){_VERBS}": "generated"},
    "angular": {_VERBS: BODY},
    "requests httpx aiohttp": {
        f"{_VERBS}|request": "python",
        "Request|build_request": "python_request",
    },
    "urllib": {"urlopen": RAW},
    "net/http": {"Get|Post|PostForm|Head": "go", r"NewRequest\w*": "go_request"},
    "httpclient": {
        r"\w+FromJsonAs\w+": DECODES,
        r"Get(String|Stream|ByteArray)Async": RAW,
        ".*": "dotnet",
    },
    "resttemplate": {
        "put|delete|postForLocation": HARMLESS,
        r"\w+For(Object|Entity)|exchange": DECODES,
    },
    "webclient restclient": {"uri": "fluent_request", "retrieve": "fluent"},
    "okhttp jdk": {"build": "jvm_request"},
    "grpc": {".*": MESSAGE},
}
# The methods of an interface say what these decode.
DECLARATIVE = frozenset({"feign", "spring", "retrofit", "refit", "jaxrs"})
# A file with all the words of an entry may read or reshape any response of the framework.
_HOOKS: Mapping[str, tuple[str, ...]] = {
    "axios": ("transformResponse",),
    "angularjs": ("transformResponse", "interceptors"),
    "generated": ("interceptors response", "onResponse", "responseTransformer", "responseStyle"),
    "angular": ("HttpResponse body HttpInterceptor", "HttpResponse body HttpInterceptorFn"),
    "ky": ("afterResponse", "parseJson"),
    "ofetch": ("onResponse", "parseResponse"),
    "requests": ("requests hooks", "requests Session super"),
    "httpx": ("event_hooks",),
    "feign": ("feign Decoder",),
    "retrofit": ("responseBodyConverter", "Interceptor proceed toResponseBody"),
    "resttemplate": ("ClientHttpRequestInterceptor getBody",),
    "httpclient": ("DelegatingHandler ReadAsStringAsync", "DelegatingHandler ReadFromJsonAsync"),
}
_EVERY_DECODER = ("UNWRAP_ROOT_VALUE",)


def result_of(framework: str, method: str) -> str | None:
    tables = (table for names, table in _RESULTS.items() if framework in names.split())
    patterns = next(tables, {}).items()
    return next((stage for pattern, stage in patterns if re.fullmatch(pattern, method)), None)


def next_stage(stage: str, member: str) -> str | None:
    is_undefined = stage == UNINTERCEPTED and member != "request"
    return MEMBERS[stage].get(member, HARMLESS if is_undefined else None)


def has_hooks(interpreter: Interpreter, framework: str) -> bool:
    entries = (*_HOOKS.get(framework, ()), *_EVERY_DECODER)
    return any(files_with(interpreter, words) for words in entries)


def files_with(interpreter: Interpreter, words: str) -> list[str]:
    """The files outside the tests that have all these words."""

    def search() -> list[str]:
        first, *others = words.split()
        index = interpreter.index
        paths = (path for path in index.mentioning([first]).get(first, ()) if not is_test(path))
        return sorted(p for p in paths if all(index.mentions(p, word) for word in others))

    return interpreter.once((files_with, words), search)
