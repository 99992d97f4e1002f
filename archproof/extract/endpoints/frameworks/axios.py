"""axios, and the NestJS service that wraps it."""

import re

from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import expand, value_of
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    External,
    Record,
    Text,
    Unknown,
    Value,
)
from archproof.extract.endpoints.findings import LOWER
from archproof.extract.endpoints.findings.requests import (
    BASE,
    Client,
    client_of,
    derived_client,
    given_client,
    method_in,
    request,
)

rules = Rules()


@rules.value("axios redaxios *.axios")
@rules.type("@nestjs/axios.HttpService")
def _default(call: Call) -> Value:
    """Each package has one client, since `axios.defaults` holds for all of its files."""
    package = call.interpreter.settings.project_of(call.site.path, "package.json")
    return call.interpreter.once(("axios", package), lambda: Client("axios"))


@rules.type("axios.{AxiosInstance,Axios}")
def _given(call: Call) -> Value:
    return given_client(call, "axios")


@rules.value("axios:{AxiosInstance,Axios}")
def _type(call: Call) -> Value:
    return External("axios.AxiosInstance")


@rules.call("axios:create axios.create apisauce{,.default}.create")
def _create(call: Call) -> Value:
    return derived_client(call, "axios", "baseURL")


@rules.call(f"axios:{LOWER} axios:{{postForm,putForm,patchForm}}")
def _verb(call: Call) -> Value:
    has_body = call.name.startswith(("post", "put", "patch"))
    return _send(
        call, call.name.removesuffix("Form"), call.given(0), call.given(2 if has_body else 1)
    )


@rules.call("axios:{(),request}")
def _request(call: Call) -> Value:
    first = call.given(0)
    is_url = len(call.arguments) > 1 or type(first) in (str, Text)
    is_url = is_url or (type(first) is Unknown and bool(re.search(r"(?i)url|path", first.name)))
    options = call.given(1) if is_url else first
    url = first if is_url else call.option(options, "url")
    return _send(call, method_in(call, options), url, options)


def _send(call: Call, method: Value, url: Value, options: Value) -> Value:
    has_base = type(options) is Record and "baseURL" in options.fields
    base = call.option(options, "baseURL") if has_base else NULL
    client = client_of(call) if base is NULL else Client("axios", {BASE: base})
    return request(call, method, url, client)


@rules.call("axios:request.use")
def _interceptor(call: Call) -> Value:
    """An interceptor can set `config.baseURL`, or put something before `config.url`."""
    marker = Unknown("<url>")
    config = Record({"url": marker})
    call.run(call.given(0), config)
    for pieces in expand(config.fields["url"]):
        if len(pieces) > 1 and pieces[-1] == marker:
            call.handle.fields[BASE] = value_of(pieces[:-1])
    if "baseURL" in config.fields:
        call.handle.fields[BASE] = config.fields["baseURL"]
    return UNKNOWN


rules.ignore("axios:*")
