"""Watermill, on any of its brokers."""

from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import Value
from archproof.extract.endpoints.frameworks.brokers import (
    PUBLISHES,
    SUBSCRIBES,
    Broker,
    argument,
    report_topics,
)

rules = Rules()
_watermill = Broker(
    rules, "watermill", r"watermill|^message\.(Publisher|Subscriber|\w*Router)", "pub|sub|router"
)


@rules.method_name("AddHandler")
def _handler(call: Call) -> Value | None:
    """It reads one topic, and writes its results to another."""
    if not _watermill.may_own(call) or len(call.arguments) != 6:
        return None
    report_topics(call, SUBSCRIBES, "watermill", call.given(1))
    return report_topics(call, PUBLISHES, "watermill", call.given(3))


_watermill.methods(PUBLISHES, "Publish", argument(0))
_watermill.methods(SUBSCRIBES, "Subscribe AddNoPublisherHandler AddConsumerHandler", argument(1))
