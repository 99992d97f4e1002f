"""A chart's files: its values, its dependencies, and the objects that its templates see."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, NamedTuple

from archproof.deployment.files import Files
from archproof.deployment.kubernetes.helm.functions import FUNCTIONS
from archproof.deployment.kubernetes.helm.syntax import Template
from archproof.deployment.kubernetes.helm.values import Record
from archproof.deployment.kubernetes.manifests import located_documents
from archproof.deployment.kubernetes.resources import Unreadable, located, table_of
from archproof.formats.yaml_tree import Table, documents_of
from archproof.model.folders import join, parent

_VARIANT_FILE = re.compile(
    r"(?:values[-._/]([^/]+)|([^/]+)[-._]values"
    r"|(?:envs?|environments|overrides|values)/(?:values[-._])?([^/]+?)(?:/values)?)\.ya?ml"
)


class Dependency(NamedTuple):
    entry: Table  # as `Chart.yaml` lists it
    folder: str | None  # None if the chart is not in the repository

    @property
    def name(self) -> str:
        return str(self.entry.text("alias") or self.entry["name"])

    @property
    def repository(self) -> str:
        return self.entry.text("repository") or ""


class Chart:
    def __init__(self, files: Files, folder: str, paths: Sequence[str]) -> None:
        """`paths` are those of its files, from its folder."""
        self.folder, self.path = folder, join(folder, "Chart.yaml")
        self._files, self._paths = files, paths
        self.metadata = self._table("Chart.yaml")
        self.name = str(self.metadata.text("name") or folder.rpartition("/")[2])

    @cached_property
    def defaults(self) -> dict[str, Any]:
        return self._values("values.yaml")

    def variants(self) -> Iterator[tuple[str, dict[str, Any]]]:
        for path in self._paths:
            if name := _VARIANT_FILE.fullmatch(path):
                yield name[name.lastindex or 0], self._values(path)

    @cached_property
    def templates(self) -> dict[str, Template]:
        """By their paths from the chart's folder."""
        templates = {}
        for name in self._paths:
            if name.startswith("templates/") and not name.endswith(("NOTES.txt", ".md")):
                path = join(self.folder, name)
                text = (self._files.text(path) or "").replace("\r\n", "\n")
                try:
                    templates[name] = Template(text, (path, 1))
                except Unreadable as error:
                    self._files.add_gap(*error.location or (path, 1), error.reason)
        return templates

    def dependencies(self, charts: dict[str, "Chart"]) -> list[Dependency]:
        """Those that it lists, and any other chart in its `charts` folder."""
        inner = join(self.folder, "charts")
        local = {chart.name: folder for folder, chart in charts.items() if parent(folder) == inner}
        entries = [
            entry
            for source in (self.metadata, self._table("requirements.yaml"))
            for entry in source.tables("dependencies")
            if entry.text("name")
        ]
        listed = {entry["name"] for entry in entries}
        dependencies = []
        for entry in (*entries, *(table_of(name=name) for name in local if name not in listed)):
            repository = entry.text("repository") or ""
            folder = local.get(entry["name"])
            if repository.startswith("file://"):
                folder = join(self.folder, repository.removeprefix("file://"))
            elif folder is None:  # A team often publishes the charts that it keeps here.
                namesakes = [f for f, c in charts.items() if c.name == entry["name"] and c != self]
                folder = namesakes[0] if len(namesakes) == 1 else None
            dependencies.append(Dependency(entry, folder if folder in charts else None))
        return dependencies

    def files_object(self) -> Record:
        def text_of(name: str) -> str:
            return self._files.text(join(self.folder, name)) or "" if name in self._paths else ""

        def glob(pattern: str) -> Record:
            texts = {name: text_of(name) for name in self._paths if fnmatchcase(name, pattern)}
            by_name = {name.rpartition("/")[2]: text for name, text in texts.items()}
            return Record(texts, AsConfig=lambda: FUNCTIONS["toYaml"](by_name), AsSecrets=str)

        return Record({}, Get=text_of, Glob=glob, Lines=lambda name: text_of(name).splitlines())

    def _table(self, name: str) -> Table:
        documents = located_documents(self._files, join(self.folder, name))
        return next((document for document in documents if isinstance(document, Table)), Table())

    def _values(self, name: str) -> dict[str, Any]:
        path = join(self.folder, name)
        if not self._table(name):  # This also gives the gap of a file that cannot be read.
            return {}
        documents = documents_of(path, self._files.text(path) or "", is_typed=True)
        tables = (document for document in documents if isinstance(document, Table))
        values: dict[str, Any] = located(next(tables), lambda line: (path, line))
        return values
