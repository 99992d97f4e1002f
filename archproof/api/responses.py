"""Reading a request's body, and the one shape of failure, in HTTP."""

import json

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from archproof.api.statuses import status_of
from archproof.model.errors import ArchproofError, failure_json
from archproof.operations.registry import require_within_limit

JSON = "application/json"
_HEADERS = {"unauthorized": {"WWW-Authenticate": "Bearer"}, "rate_limited": {"Retry-After": "1"}}


def failure(error: ArchproofError) -> Response:
    body = json.dumps(failure_json(error))
    return Response(body, status_of(error), _HEADERS.get(error.code), JSON)


async def body_of(request: Request) -> bytes:
    """Stops reading at the limit, whatever length the request declares."""
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            require_within_limit(body)
    except ClientDisconnect:
        raise ArchproofError("invalid_request", "the request was cut off") from None
    return bytes(body)
