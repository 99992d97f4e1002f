"""The holder of a token, and running an operation with their rights."""

import logging
from typing import NamedTuple, get_args

from archproof.engine.context import RequestContext
from archproof.model.errors import ArchproofError
from archproof.operations.registry import Access, find
from archproof.operations.wire.base import Response

_LEVELS: tuple[Access, ...] = get_args(Access)
_log = logging.getLogger(__name__)


class Principal(NamedTuple):
    name: str
    access: Access
    repo_ids: frozenset[str] | None = None  # None for every repository

    def may(self, needed: Access) -> bool:
        return _LEVELS.index(self.access) >= _LEVELS.index(needed)

    def require(self, needed: Access, what: str) -> None:
        if not self.may(needed):
            message = f"this {what} needs a token with {needed} scope"
            raise ArchproofError("forbidden", f"{message}, and this one has {self.access}")

    def narrowed(self, context: RequestContext) -> RequestContext:
        return context.with_caller(repo_ids=self.repo_ids, actor=self.name)


# Whoever reaches a server without tokens, or starts one on stdio, could run the command instead.
LOCAL_USER = Principal("local", "admin")


def dispatch(
    name: str, body: str | bytes, context: RequestContext, principal: Principal
) -> Response:
    """Raises nothing but ArchproofError."""
    operation = find(name)
    request = operation.parse(body)
    principal.require(operation.access_for(request), name)
    try:
        return operation.run(request, principal.narrowed(context))
    except ArchproofError:
        raise
    except Exception as error:
        _log.exception("%s failed", name)
        # The exception's text may name things that this caller may not see.
        message = f"{name} failed with {type(error).__name__}; the server's log has the details"
        raise ArchproofError("internal_error", message) from error
