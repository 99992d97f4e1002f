"""Runs a repository's evaluations on other cores, while its other facts are being extracted.

One evaluation cannot be shared out, and it often takes longer than all the rest. The forks only
fill the cache, so whatever one of them fails to do is done later, in the usual way.
"""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from archproof.extract.connections.analyser import ConnectionAnalyser
from archproof.extract.endpoints import Calls
from archproof.extract.endpoints.analyser import EndpointAnalyser
from archproof.extract.endpoints.scans import indexes_of
from archproof.extract.project import RecordingProject
from archproof.source.parallel import Forked, core_kept_for, cores

FILES_WORTH_A_FORK = 100  # of one family


@contextmanager
def evaluating_ahead(project: RecordingProject, calls: Calls) -> Iterator[Callable[[], None]]:
    """Yields a function that waits for the endpoints and the connections."""

    def evaluate(analyser: EndpointAnalyser | ConnectionAnalyser, path: str) -> None:
        # A job's log and progress go through a pipe that only its own process may use.
        logging.disable()
        project.progress = None
        if isinstance(analyser, ConnectionAnalyser):
            os.nice(10)  # The endpoints take longer, so they must not wait for a core.
        analyser.facts(path)

    def wait() -> None:
        for fork in forks:
            fork.wait()

    families = sorted((list(index.paths) for index in indexes_of(project).values()), key=len)
    large = [paths[0] for paths in families[-cores() :] if len(paths) >= FILES_WORTH_A_FORK]
    analysers = EndpointAnalyser(project, calls=calls), ConnectionAnalyser(project)
    with ExitStack() as stack:
        work = (partial(evaluate, analyser, path) for analyser in analysers for path in large)
        forks = [stack.enter_context(Forked(each)) for each in work]
        for fork in forks[: len(large)]:
            stack.enter_context(core_kept_for(fork))
        yield wait
