"""Tells a repository that was just founded from an old one that was just indexed."""

from pathlib import Path

from archproof.model.errors import ArchproofError
from archproof.source.git import Git
from archproof.store.base import Store
from archproof.store.records import Job, lowest_id

# A script may make and index an organisation's repositories one after another.
_SET_UP_SECONDS = 3600


def founding_commit(store: Store, repo_id: str, commit: str) -> str | None:
    """The first commit of a repository that was founded after archproof began to index others."""
    registration = store.registration(repo_id)
    # After an upgrade, a repository that has long been indexed is linked for the first time.
    if registration is None or any(job.state == "succeeded" for job in store.find(Job, repo_id)):
        return None
    git = Git(Path(registration.root))
    try:
        if git.is_shallow():
            return None
        roots = git.run("rev-list", "--max-parents=0", "--timestamp", commit).decode()
    except ArchproofError:
        return None
    seconds, root = min((int(row.split()[0]), row.split()[1]) for row in roots.splitlines())
    earlier_jobs = store.find(Job, before=lowest_id("job", seconds - _SET_UP_SECONDS), limit=1)
    return root if earlier_jobs else None
