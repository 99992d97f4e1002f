"""How a verdict names a file of another repository: `<repo_id>:<path>`."""

from archproof.engine.revisions import Revision


def foreign_path(repo_id: str, path: str) -> str:
    return f"{repo_id}:{path}"


def is_elsewhere(revision: Revision, path: str) -> bool:
    return ":" in path and path not in revision.listing.files
