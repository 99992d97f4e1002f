"""What a worker and the scheduler may reach."""

import os
from pathlib import Path

from archproof.engine.host import Host, Workspaces
from archproof.engine.jobs import lease_seconds
from archproof.ingest.cache import SummaryCache
from archproof.model import settings

_PARSED_REPOSITORIES = 2  # jobs seldom return to one soon, and the cache on disk has the rest


def job_host() -> Host:
    """No folder and no git host but those that the environment names."""
    lease_seconds()  # a mistake there is better reported now than by every job
    roots = settings.listed("ARCHPROOF_ROOTS", os.pathsep)
    return Host.local(Path())._replace(
        workspaces=Workspaces(SummaryCache(settings.cache_dir()), _PARSED_REPOSITORIES),
        cwd=None,
        roots=tuple(Path(os.path.realpath(each)) for each in roots),
        git_hosts={each.lower() for each in settings.listed("ARCHPROOF_GIT_HOSTS")},
        actor="scheduler",
    )
