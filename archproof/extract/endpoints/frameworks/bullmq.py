"""BullMQ and Bull, also through NestJS. A topic is the name of a queue."""

from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import Value
from archproof.extract.endpoints.frameworks.brokers import (
    PUBLISHES,
    SUBSCRIBES,
    Broker,
    argument,
    destination,
    own_name,
)

rules = Rules()
_bull = Broker(rules, "bullmq", r"^bull(mq)?\b", "(?!)")
_QUEUE = "bullmq.queue"


@rules.call("bullmq.Queue bull bull.default")
@rules.injected("InjectQueue")
def _queue(call: Call) -> Value:
    return destination(_QUEUE, call.given(0))


rules.value(f"{_QUEUE}:name")(own_name)
_bull.functions(PUBLISHES, f"{_QUEUE}:{{add,addBulk,upsertJobScheduler}}", own_name)
_bull.functions(SUBSCRIBES, f"{_QUEUE}:process", own_name)
_bull.functions(SUBSCRIBES, "bullmq.Worker", argument(0))
_bull.annotated(SUBSCRIBES, "Processor", argument(0, "name"))
