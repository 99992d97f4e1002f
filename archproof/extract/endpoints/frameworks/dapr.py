"""Dapr: its topics, and the requests that its sidecar hands to another application."""

from archproof.extract.endpoints.evaluation.alternatives import either
from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import with_default
from archproof.extract.endpoints.evaluation.values import UNKNOWN, External, Text, Value, name_of
from archproof.extract.endpoints.findings.requests import request
from archproof.extract.endpoints.findings.urls import join_url
from archproof.extract.endpoints.frameworks.brokers import (
    PUBLISHES,
    SUBSCRIBES,
    Broker,
    after_context,
    argument,
    report_topics,
)
from archproof.languages import ir

rules = Rules()
_dapr = Broker(rules, "dapr", "dapr", "dapr|^_?client$|^pubsub$|^invoker$")


def _topic(call: Call) -> Value:
    """The name of the pub/sub component comes first."""
    return call.given(after_context(call) + 1, "topic_name", "topicName", "topic")


@rules.method_name("WithTopic")
def _with_topic(call: Call) -> None:
    if call.frame.module.has_marker("dapr"):
        report_topics(call, SUBSCRIBES, "dapr", _topic(call))


@rules.method_name(
    """invoke invoke_method{,_async} invokeMethod InvokeMethod{,Async,WithContent}
    CreateInvokeMethodRequest"""
)
def _invoke(call: Call) -> Value | None:
    if not _dapr.may_own(call) or len(call.inputs) - (ir.TYPE_ARGUMENTS in call.keywords) < 2:
        return None
    has_verb_first = "HttpMethod" in name_of(call.given(0))
    start = after_context(call) + has_verb_first
    verbs = {
        "csharp": call.given(0) if has_verb_first else "POST",
        "python": with_default(call.given(None, "http_verb"), "GET"),
        "typescript": call.given(2) if len(call.arguments) > 2 else "GET",
        "go": call.given(3),
        "jvm": either(verb for verb in call.all(External) if "HttpExtension" in verb.name),
    }
    application = call.given(start, "app_id", "appId")
    path = call.given(start + 1, "method_name", "methodName")
    url = join_url(Text(("http://", application)), path, resolves=False)
    return request(call, verbs.get(call.language, UNKNOWN), url, framework="dapr")


_dapr.methods(PUBLISHES, "publish publish_event publishEvent {,Bulk}PublishEvent{,Async}", _topic)
_dapr.methods(SUBSCRIBES, "subscribe subscribe_with_handler", _topic)
_dapr.functions(SUBSCRIBES, "aspnet.route:WithTopic", _topic)
_dapr.functions(SUBSCRIBES, "common.Subscription", argument(None, "Topic"))
_dapr.annotated(SUBSCRIBES, "Topic", lambda call: call.given(1, "name"))
