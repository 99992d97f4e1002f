"""Pages of a list. A cursor holds the key of the last item, so a page never repeats one."""

import base64
import json
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from pydantic import Field

from archproof.model.errors import ArchproofError
from archproof.operations.wire.base import Request, Response

T = TypeVar("T")
MAX_LIMIT = 10_000


class PagedRequest(Request):
    limit: int = Field(1000, ge=1, le=MAX_LIMIT, description="The most items in one page.")
    cursor: str | None = Field(None, description="The `next_cursor` of the page before.")

    def position(self, *types: type) -> tuple[Any, ...] | None:
        """Returns the key in the cursor, whose parts must have these types."""
        if not self.cursor:
            return None
        try:
            key = json.loads(base64.urlsafe_b64decode(self.cursor))
            json.dumps(key, ensure_ascii=False).encode()  # refuses half a surrogate pair
        except (ValueError, RecursionError):
            key = None
        fits = isinstance(key, list) and tuple(map(type, key)) == types
        if not fits or any(isinstance(part, int) and abs(part) >= 2**31 for part in key):
            raise ArchproofError("invalid_request", "cursor: pass a `next_cursor` as it was given")
        return tuple(key)

    def page(self, items: Iterable[T], key: Callable[[T], str]) -> tuple[list[T], str | None]:
        after = self.position(str)
        rest = sorted((item for item in items if not after or key(item) > after[0]), key=key)
        more = len(rest) > self.limit
        return rest[: self.limit], cursor_at(key(rest[self.limit - 1])) if more else None


class PagedResponse(Response):
    next_cursor: str | None = Field(description="Pass it as `cursor`. Null on the last page.")


def cursor_at(*key: object) -> str:
    return base64.urlsafe_b64encode(json.dumps(key).encode()).decode()
