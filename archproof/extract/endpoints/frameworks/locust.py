"""Locust's users and task sets, whose `client` is aimed at the user's `host`."""

from archproof.extract.endpoints.evaluation.alternatives import either, force
from archproof.extract.endpoints.evaluation.classes import external_bases
from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.objects import declared_member
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import NULL, Class, Handle, Value
from archproof.extract.endpoints.findings import LOWER
from archproof.extract.endpoints.findings.requests import (
    BASE,
    UNKNOWN_BASE,
    Client,
    request_by_verb,
)

rules = Rules()

rules.call(f"locust:{LOWER} locust:request")(request_by_verb)
rules.ignore("locust:* locust_tasks:*")


@rules.type("locust.{HttpUser,FastHttpUser,TaskSet,SequentialTaskSet}")
def _tasks(call: Call) -> Value:
    return Handle("locust_tasks")


@rules.value("locust_tasks:client")
def _client(call: Call) -> Value:
    """A task set is run by the user that it is written in, or else by one of its file."""
    own = call.handle.whole.of if call.handle.whole else None
    users = [holder for holder in own.module.classes if _is_user(holder)] if own else []
    running = [user for user in users if user is own or own in user.statics.fields.values()]
    hosts = (force(declared_member(call.interpreter, u, "host") or NULL) for u in running or users)
    bases = [UNKNOWN_BASE if host is NULL else host for host in hosts]
    return Client("locust", {BASE: either(bases or [UNKNOWN_BASE])})


def _is_user(holder: Class) -> bool:
    return any(name.endswith("HttpUser") for name in external_bases(holder))
