"""Redis: channels and streams."""

from archproof.extract.endpoints.evaluation.arguments import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import NULL, Items, Outside, Record, Value
from archproof.extract.endpoints.frameworks.brokers import PUBLISHES, SUBSCRIBES, Broker

rules = Rules()
_redis = Broker(
    rules,
    "redis",
    r"redis|jedis|^ISubscriber|ConnectionMultiplexer",
    r"redis|jedis|^_?(pub|sub)|^rdb$",
)


def _channel(call: Call) -> Value:
    has_context = call.world.family.name == "go"
    return call.given(has_context, "channel", "name")


def _channels(call: Call) -> Value:
    family = call.world.family.name
    if family in ("go", "jvm"):  # after a context, or a listener
        return Items(call.arguments[1:])
    return Items(call.arguments[:1] if family == "csharp" else call.arguments[:])


def _streams(call: Call) -> Value:
    streams = call.given(2 if call.name == "xreadgroup" else 0, "streams")
    return Items(list(streams.fields)) if type(streams) is Record else NULL


@rules.call("RedisChannel.{Literal,Pattern}")
def _named(call: Call) -> Value:
    return call.given(0)


_redis.methods(PUBLISHES, "publish Publish PublishAsync convertAndSend xadd xAdd", _channel)
_redis.methods(
    SUBSCRIBES, "subscribe psubscribe pSubscribe Subscribe PSubscribe SubscribeAsync", _channels
)
_redis.methods(SUBSCRIBES, "xread xreadgroup", _streams)
_redis.methods(
    SUBSCRIBES,
    "addMessageListener",
    lambda call: Items(
        [outside.arguments[-1] for outside in call.all(Outside, 1) if outside.arguments]
    ),
)
