"""CAP, the outbox and event bus for .NET."""

from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.frameworks.brokers import PUBLISHES, SUBSCRIBES, Broker, argument

rules = Rules()
_cap = Broker(rules, "cap", r"ICapPublisher", r"^_?cap")

_cap.methods(PUBLISHES, "Publish PublishAsync", argument(0, "name"))
_cap.methods(PUBLISHES, "PublishDelay PublishDelayAsync", argument(1, "name"))
_cap.annotated(SUBSCRIBES, "CapSubscribe", argument(0, "name"))
