"""What a worker and the scheduler may reach."""

import os
from pathlib import Path

from archproof import settings
from archproof.engine.host import Host
from archproof.engine.jobs import job_limits, lease_seconds


def job_host() -> Host:
    """No folder and no git host but those that the environment names."""
    # A mistake in these settings is better reported now than by every job.
    lease_seconds()
    job_limits()
    roots = settings.listed("ARCHPROOF_ROOTS", os.pathsep)
    return Host.local(Path())._replace(
        cwd=None,
        roots=tuple(Path(os.path.realpath(root)) for root in roots),
        git_hosts={each.lower() for each in settings.listed("ARCHPROOF_GIT_HOSTS")},
        actor="scheduler",
        isolates_jobs=True,
    )
