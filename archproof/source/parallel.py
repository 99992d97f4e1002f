"""Spreads work over every core. Python runs one thread at a time, so a command forks.

A fork is safe only while no other thread is at work. Servers and task workers therefore use
threads, which still overlap wherever tree-sitter or git is running.
"""

import marshal
import os
import select
import signal
import sys
import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, Generic, TypeVar, cast

T = TypeVar("T")
R = TypeVar("R")
Progress = Callable[[int, int], None]  # items done, and items to do

_MAX_WORKERS = 8
_ITEMS_WORTH_A_FORK = 16
_MOST_BATCHES = 250  # so that the number of each fits a byte
_may_fork = False
_with_own_core: list["Forked[Any]"] = []
between_forks = threading.Lock()


class ForkSafeThread(threading.Thread):
    """A thread that does not stand in the way of forks: it works only in `with between_forks`."""


@contextmanager
def forks_allowed() -> Iterator[None]:
    """Lets a process fork, which is meant for one that runs a single command and ends."""
    global _may_fork
    before, _may_fork = _may_fork, True
    try:
        yield
    finally:
        _may_fork = before


def can_fork() -> bool:
    return _may_fork and cores() > 1 and is_fork_safe()


def is_fork_safe() -> bool:
    threads = sum(not isinstance(thread, ForkSafeThread) for thread in threading.enumerate())
    # On macOS, system libraries start threads that Python does not know of.
    return sys.platform == "linux" and threads == 1


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Forked(Generic[R]):
    """Starts `work` now in a copy of this process. Its result must suit `marshal`.

    The copy only ever saves time: if it fails or is killed, `result` does the work here, and so
    raises what the work raises. Leaving the `with` ends a copy whose result was not wanted.
    """

    def __init__(self, work: Callable[[], R]) -> None:
        self._work = work
        self._child: int | None = None
        reading, writing = os.pipe()
        with between_forks, suppress(OSError):  # out of memory, or of processes
            self._child = os.fork()
        if self._child == 0:
            try:
                os.close(reading)
                with open(writing, "wb") as pipe:
                    pipe.write(marshal.dumps(work()))  # type: ignore[arg-type]
            finally:
                os._exit(0)  # the copy must not run the caller's code or exit handlers
        os.close(writing)
        self._pipe = open(reading, "rb")  # noqa: SIM115 - `__exit__` closes it

    def __enter__(self) -> "Forked[R]":
        return self

    def __exit__(self, *failure: object) -> None:
        self._pipe.close()
        if self._child:
            with suppress(OSError):
                os.kill(self._child, signal.SIGKILL)
                os.waitpid(self._child, 0)

    def is_at_work(self) -> bool:
        return not select.select([self._pipe], [], [], 0)[0]

    def wait(self) -> None:
        """For work whose result lies elsewhere. It is not repeated if the copy failed."""
        self._pipe.read()

    def result(self) -> R:
        with suppress(EOFError, ValueError, TypeError):  # nothing came, or only a part
            return cast(R, marshal.loads(self._pipe.read()))
        return self._work()


@contextmanager
def core_kept_for(fork: Forked[Any]) -> Iterator[None]:
    """While that copy is at work, `parallel_map` leaves it a core, since all will wait for it."""
    _with_own_core.append(fork)
    try:
        yield
    finally:
        _with_own_core.remove(fork)


class WorkAhead(Generic[R]):
    """Work that a command starts on another core, while it is still importing its modules."""

    def __init__(self) -> None:
        self._started: dict[Hashable, Forked[R]] = {}

    @contextmanager
    def start(self, work: Callable[[], R], key: Hashable = None) -> Iterator[None]:
        """Does nothing where a fork is unsafe."""
        with ExitStack() as stack:
            if can_fork():
                self._started[key] = stack.enter_context(Forked(work))
                stack.callback(self._started.pop, key, None)
            yield

    def is_at_work(self) -> bool:
        return any(fork.is_at_work() for fork in self._started.values())

    def take(self, key: Hashable = None) -> R | None:
        """Returns the result, once. It is None if no such work was started."""
        return self._started.pop(key).result() if key in self._started else None


def parallel_map(
    work: Callable[[T], R], items: Sequence[T], progress: Progress | None, is_slow: bool = False
) -> list[R]:
    """Returns `work` of each item, in order, and calls `progress` once for each.

    The work may run in another process, so only its result is kept, and that must suit `marshal`.
    """
    workers = min(cores(), _MAX_WORKERS)
    if items and can_fork():
        free = workers - sum(fork.is_at_work() for fork in _with_own_core)
        forks = min(free, len(items) // (2 if is_slow else _ITEMS_WORTH_A_FORK))
        # Too few items for a fork are quickest on this thread alone.
        return _in_processes(work, items, max(forks, 1), progress)
    return _in_threads(work, items, min(workers, len(items)), progress)


def _in_processes(
    work: Callable[[T], R], items: Sequence[T], workers: int, progress: Progress | None
) -> list[R]:
    """Each process takes the next batch when it is free, since files differ widely in size."""
    size = len(items) // _MOST_BATCHES + 1
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    done: dict[int, list[R]] = {}
    reported = 0

    def run(number: int) -> list[R]:
        return [work(item) for item in batches[number]]

    def report(count: int) -> None:
        nonlocal reported
        while progress and reported < min(count, len(items)):
            progress(reported := reported + 1, len(items))

    done[0] = run(0)  # before the copies are made, so that they inherit a loaded grammar
    with ExitStack() as stack:
        queue = stack.enter_context(_queue_of(range(1, len(batches))))
        others = [
            stack.enter_context(Forked(lambda: {number: run(number) for number in queue}))
            for _ in range(1, workers)
        ]
        for number in queue:
            done[number] = run(number)
            report(number * size)
        for other in others:
            done |= other.result()
    for number in range(len(batches)):  # A copy may have failed.
        done[number] = done.get(number) or run(number)
        report((number + 1) * size)
    return [result for number in range(len(batches)) for result in done[number]]


@contextmanager
def _queue_of(numbers: range) -> Iterator[Iterator[int]]:
    """Gives each number to just one of the processes that read it. They are bytes in a pipe."""
    reading, writing = os.pipe()
    try:
        os.write(writing, bytes(numbers))
        os.close(writing)
        yield map(ord, iter(lambda: os.read(reading, 1), b""))
    finally:
        os.close(reading)


def _in_threads(
    work: Callable[[T], R], items: Sequence[T], workers: int, progress: Progress | None
) -> list[R]:
    """concurrent.futures would do, but importing it takes longer than parsing a few files."""
    pending = list(reversed(range(len(items))))
    results: dict[int, R] = {}
    failures: list[BaseException] = []

    def drain() -> None:
        try:
            while not failures:
                try:
                    index = pending.pop()
                except IndexError:
                    return
                results[index] = work(items[index])
                if progress:
                    progress(len(results), len(items))
        except BaseException as error:
            failures.append(error)

    threads = [threading.Thread(target=drain, daemon=True) for _ in range(workers - 1)]
    for thread in threads:
        thread.start()
    drain()
    for thread in threads:
        thread.join()
    if failures:
        raise failures[0]
    return [results[index] for index in range(len(items))]
