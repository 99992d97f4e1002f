"""The HTTP status of each error code."""

from archproof.model.errors import ArchproofError

# Any other code means that the request is well formed, and the fault lies in the repository.
UNPROCESSABLE = 422
STATUSES = {
    "invalid_request": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "spec_not_found": 404,
    "not_found": 404,
    "method_not_allowed": 405,
    "conflict": 409,
    "too_large": 413,
    "rate_limited": 429,
    "internal_error": 500,
    "git_failed": 500,
    "write_failed": 500,
    "store_failed": 503,
    "unavailable": 503,
}


def status_of(error: ArchproofError) -> int:
    return 404 if error.code.startswith("unknown_") else STATUSES.get(error.code, UNPROCESSABLE)
