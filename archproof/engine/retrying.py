"""Work that reads several snapshots starts again if indexing replaces one meanwhile."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import ParamSpec, TypeVar

from archproof.engine.services import Services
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


def retried_until_settled(services: Services, work: Callable[P, T]) -> Callable[P, T]:
    """Wraps a step of a job, which has nobody to ask again, and must be safe to repeat.

    A central spec's change publishes all its repositories at once, so no fixed number of tries is
    enough. It gives up only if nothing was published since it last failed.
    """

    def retried(*arguments: P.args, **options: P.kwargs) -> T:
        last_state = None
        while True:
            try:
                return retried_if_outdated(work)(*arguments, **options)
            except Outdated:
                if (state := services.store().map.state()) == last_state:
                    raise
                last_state = state

    return retried
