"""Work that reads several snapshots starts again if indexing replaces one meanwhile."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import ParamSpec, TypeVar

from archproof.model.errors import Outdated

P = ParamSpec("P")
T = TypeVar("T")
_RETRIES = 4


def retried_if_outdated(read: Callable[P, T]) -> Callable[P, T]:
    """Wraps a function that changes nothing, so that it is safe to call again."""

    @wraps(read)
    def retried(*arguments: P.args, **options: P.kwargs) -> T:
        for _ in range(_RETRIES):
            with suppress(Outdated):
                return read(*arguments, **options)
        return read(*arguments, **options)

    return retried
