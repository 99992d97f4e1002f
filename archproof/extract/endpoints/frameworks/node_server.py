"""Node's own server. A handler routes by its own logic, so what it serves is a gap."""

from archproof.extract.endpoints.evaluation.alternatives import alternatives
from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import Closure
from archproof.extract.endpoints.findings import findings
from archproof.languages import is_test
from archproof.model.facts import Gap

rules = Rules()

_MESSAGE = "What it serves is unknown: the routes of a handler for Node's http server are not read"


@rules.call("{node:,}{http,https,http2}{,.default}.{createServer,createSecureServer}")
def _server(call: Call) -> None:
    """A framework's application is no gap. unread.toml finds a handler that is written in place."""
    path, line = call.site
    handlers = (choice for argument in call.arguments for choice in alternatives(argument))
    if not is_test(path) and any(type(h) is Closure and h.site != call.site for h in handlers):
        findings(call.interpreter).gaps.add((path, Gap("unsupported_server", path, line, _MESSAGE)))
