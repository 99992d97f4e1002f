"""axios, and the NestJS service that wraps it."""

import re

from archproof.extract.endpoints.evaluation.arguments import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import expand, value_of, with_default
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Outside,
    Record,
    Text,
    Unknown,
    Value,
)
from archproof.extract.endpoints.findings import LOWER
from archproof.extract.endpoints.findings.requests import BASE, Client, given_client, request

rules = Rules()


@rules.value("axios *.axios")
@rules.type("@nestjs/axios.HttpService")
def _default(call: Call) -> Value:
    """One for each package, since `axios.defaults` holds for all of its files."""
    package = call.world.settings.project_of(call.site.path, "package.json")
    return call.world.once(("axios", package), lambda: Client("axios"))


@rules.type("axios.{AxiosInstance,Axios}")
def _given(call: Call) -> Value:
    return given_client(call, "axios")


@rules.value("axios:{AxiosInstance,Axios}")
def _type(call: Call) -> Value:
    return Outside("axios.AxiosInstance")


@rules.call("axios:create axios.create")
def _create(call: Call) -> Value:
    base = call.option(call.given(0), "baseURL")
    inherited = getattr(call.receiver, "fields", {})
    return Client("axios", dict(inherited) if base is NULL else {BASE: base})


@rules.call(f"axios:{LOWER} axios:{{postForm,putForm,patchForm}}")
def _verb(call: Call) -> Value:
    has_body = call.name.startswith(("post", "put", "patch"))
    return _send(call, call.name.removesuffix("Form"), call.given(0), call.given(1 + has_body))


@rules.call("axios:{(),request}")
def _request(call: Call) -> Value:
    first = call.given(0)
    is_url = len(call.arguments) > 1 or type(first) in (str, Text)
    is_url = is_url or (type(first) is Unknown and bool(re.search(r"(?i)url|path", first.name)))
    options = call.given(1) if is_url else first
    method = with_default(call.option(options, "method"), "GET")
    return _send(call, method, first if is_url else call.option(options, "url"), options)


def _send(call: Call, method: Value, url: Value, options: Value) -> Value:
    base = (
        call.option(options, "baseURL")
        if type(options) is Record and "baseURL" in options.fields
        else NULL
    )
    return request(
        call, method, url, call.receiver if base is NULL else Client("axios", {BASE: base})
    )


@rules.call("axios:request.use")
def _interceptor(call: Call) -> Value:
    """One that sets `config.baseURL`, or puts something before `config.url`."""
    marker = Unknown("<url>")
    config = Record({"url": marker})
    call.run(call.given(0), config)
    for pieces in expand(config.fields["url"]):
        if len(pieces) > 1 and pieces[-1] == marker:
            call.receiver.fields[BASE] = value_of(pieces[:-1])
    if "baseURL" in config.fields:
        call.receiver.fields[BASE] = config.fields["baseURL"]
    return UNKNOWN


@rules.call("axios:*")
def _other(call: Call) -> Value:
    return UNKNOWN
