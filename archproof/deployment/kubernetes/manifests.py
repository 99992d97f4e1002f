"""The objects in a file of YAML or JSON."""

from typing import Any

from archproof.deployment.files import Files
from archproof.deployment.kubernetes.resources import (
    MAX_VALUES,
    Resource,
    Unreadable,
    located,
    resources_in,
)

_VALUES_PER_CHARACTER = 5  # Only aliases give more than one.


def located_documents(files: Files, path: str) -> list[Any]:
    limit = min(MAX_VALUES, _VALUES_PER_CHARACTER * len(files.text(path) or "") + 1)
    try:
        documents: list[Any] = located(files.documents(path), lambda line: (path, line), limit)
    except Unreadable as error:
        files.add_gap(path, None, error.reason)
        return []
    return documents


def manifest_resources(files: Files, path: str) -> list[Resource]:
    return list(resources_in(located_documents(files, path)))
