"""Prisma's schemas, which say what database a client opens and where it is generated."""

import re
from collections.abc import Iterable
from functools import cached_property

from archproof.languages.analysis import Project
from archproof.languages.relational import ANY_RELATIONAL
from archproof.languages.technologies import dialect_of
from archproof.languages.typescript.paths import below
from archproof.model.folders import join, parent, upwards

_COMMENT = re.compile(r"^\s*//.*", re.MULTILINE)
_PROVIDER = re.compile(r'\bdatasource\s+\w+\s*\{[^}]*?\bprovider\s*=\s*"([^"]*)"')
_GENERATOR = re.compile(r"\bgenerator\s+\w+\s*\{([^}]*)\}")
_CLIENT = re.compile(r'\bprovider\s*=\s*"prisma-client(?:-js)?"')
_OUTPUT = re.compile(r'\boutput\s*=\s*"([^"]*)"')


class Schemas:
    def __init__(self, project: Project) -> None:
        self._project = project

    @cached_property
    def _texts(self) -> dict[str, str]:
        return {
            path: _COMMENT.sub("", self._project.text(path) or "")
            for path in self._project.with_suffix(".prisma")
            if "node_modules" not in path.split("/")
        }

    @cached_property
    def _technologies(self) -> dict[str, str | None]:
        return {
            path: dialect_of(match[1])
            for path, text in self._texts.items()
            if (match := _PROVIDER.search(text))
        }

    @cached_property
    def _outputs(self) -> dict[str, str]:
        return {
            join(parent(path), output[1]): path
            for path, text in self._texts.items()
            for generator in _GENERATOR.findall(text)
            if _CLIENT.search(generator) and (output := _OUTPUT.search(generator))
        }

    def generating(self, places: Iterable[str]) -> str | None:
        """Returns the schema whose client is generated at one of these paths."""
        for output, schema in self._outputs.items():
            if any(below(output, place) is not None for place in places):
                return schema
        return None

    def technologies(self, path: str) -> list[str]:
        """Returns the technologies of the schemas nearest to a file.

        Equally near ones all count.
        """
        for directory in upwards(parent(path)):
            near = {
                schema: name
                for schema, name in self._technologies.items()
                if below(directory, schema) is not None
            }
            # A project's own schema wins over those of the projects inside it.
            own = [
                name
                for schema, name in near.items()
                if parent(schema) in (directory, join(directory, "prisma"))
            ]
            if near:
                return sorted({name or ANY_RELATIONAL for name in own or near.values()})
        return [ANY_RELATIONAL]
