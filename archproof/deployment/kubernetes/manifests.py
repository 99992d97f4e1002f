"""The objects in a file of YAML or JSON."""

from typing import Any

from archproof.deployment.files import Files
from archproof.deployment.kubernetes.resources import Resource, Unreadable, located, resources_in


def located_documents(files: Files, path: str) -> list[Any]:
    try:
        documents: list[Any] = located(files.documents(path), lambda line: (path, line))
    except Unreadable as error:
        files.add_gap(path, None, error.reason)
        return []
    return documents


def manifest_resources(files: Files, path: str) -> list[Resource]:
    return list(resources_in(located_documents(files, path)))
