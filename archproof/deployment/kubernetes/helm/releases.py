"""Installs each chart on paper, once with its defaults and once for each other file of values."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from archproof.deployment.files import Files
from archproof.deployment.kubernetes.helm.charts import Chart, Dependency
from archproof.deployment.kubernetes.helm.published import common_library, published_resources
from archproof.deployment.kubernetes.helm.rendering import Output, Renderer
from archproof.deployment.kubernetes.helm.values import (
    UNKNOWN,
    Record,
    TooLarge,
    overridden,
    plain,
    value_at,
)
from archproof.deployment.kubernetes.resources import (
    Bundle,
    Location,
    Resource,
    Unreadable,
    located,
    resources_in,
)
from archproof.formats.yaml_tree import documents_of
from archproof.model.errors import ArchproofError
from archproof.model.folders import join, parent, upwards

_STEPS_PER_TEMPLATE = 200_000
_STEPS_PER_REPOSITORY = 3_000_000
_MAX_CHARTS_PER_RELEASE = 300
_DOCUMENT_START = re.compile(r"^(?=---(?:\s|$))", re.MULTILINE)
# Templates see a recent cluster that has only the stable APIs of Kubernetes itself.
_STABLE_API = re.compile(r"(?:(?:apps|batch|policy|autoscaling|[\w.]+\.k8s\.io)/)?v\d(?:/\w+)?")
_VERSION = {"Version": "v1.33.0", "GitVersion": "v1.33.0", "Major": "1", "Minor": "33"}


class _Part(NamedTuple):
    """A chart as one release uses it."""

    chart: Chart
    name: str
    values: dict[str, Any]


class Releases:
    def __init__(self, files: Files, chart_files: Sequence[str]) -> None:
        self._files = files
        self._steps = _STEPS_PER_REPOSITORY
        self._charts = _charts(files, chart_files)
        self._dependencies = {
            folder: chart.dependencies(self._charts) for folder, chart in self._charts.items()
        }

    def bundles(self) -> Iterator[Bundle]:
        used = {entry.folder for entries in self._dependencies.values() for entry in entries}
        for folder, chart in self._charts.items():
            if folder in used or chart.metadata.text("type") == "library":
                continue
            for variant, overrides in (("", {}), *chart.variants()):
                try:
                    yield Bundle(
                        f"helm {folder} {variant}", variant, self._install(chart, overrides)
                    )
                except (TooLarge, Unreadable, RecursionError):
                    self._files.add_gap(chart.path, None, "its values or subcharts are too many")

    def _install(self, chart: Chart, overrides: dict[str, Any]) -> list[Resource]:
        parts: list[_Part] = []
        resources: list[Resource] = []
        renderer = Renderer(0, self._files.add_gap)

        def add(part: _Part) -> None:
            parts.append(part)
            if len(parts) > _MAX_CHARTS_PER_RELEASE:
                raise TooLarge
            for dependency in self._dependencies[part.chart.folder]:
                subchart = None if dependency.folder is None else self._charts[dependency.folder]
                values = _values_of(dependency, subchart, part.values)
                if not _is_enabled(dependency, part.values):
                    continue
                if subchart:
                    add(_Part(subchart, dependency.name, values))
                elif dependency.name == "common" and "bitnami" in dependency.repository:
                    renderer.definitions |= common_library(dependency).definitions
                elif published := published_resources(dependency, chart.name, values):
                    resources.extend(published)
                else:
                    location: Location = dependency.entry["name"].location
                    self._files.add_gap(*location, "this chart is not in the repository")

        add(
            _Part(chart, chart.name, plain(overridden(chart.defaults, overrides), keeps_lines=True))
        )
        for part in reversed(parts):  # A chart's definitions override those of its subcharts.
            for name, template in part.chart.templates.items():
                renderer.definitions |= {f"{part.name}/{name}": template.nodes}
                renderer.definitions |= template.definitions
        for part in parts:
            resources += self._rendered(part, chart.name, renderer)
        return resources

    def _rendered(self, part: _Part, release: str, renderer: Renderer) -> Iterator[Resource]:
        for name, template in part.chart.templates.items():
            if name.rpartition("/")[2].startswith("_") or name.startswith("templates/tests/"):
                continue
            renderer.steps = steps = min(_STEPS_PER_TEMPLATE, self._steps)
            try:
                output = renderer.render(template.nodes, _top_object(part, release, name))
            except (TooLarge, RecursionError):
                path = join(part.chart.folder, name)
                self._files.add_gap(path, 1, "this template takes too many steps or too much room")
            else:
                yield from filter(_is_deployed, self._resources_in(output))
            self._steps -= steps - renderer.steps

    def _resources_in(self, output: Output) -> Iterator[Resource]:
        """Each document is parsed alone, so that one mistake does not hide the others."""
        offset = 0

        def locate(line: int, start: int) -> Location:
            return output.locations[min(start + line, len(output.locations)) - 1]

        for text in _DOCUMENT_START.split("".join(output.chunks)):
            try:
                documents = documents_of("", text)
                yield from resources_in(located(documents, partial(locate, start=offset)))
            except (ArchproofError, Unreadable) as error:
                span = error.span if isinstance(error, ArchproofError) else None
                location = locate(span.line if span else 1, offset)
                self._files.add_gap(*location, "what this template gives is not valid YAML")
            offset += text.count("\n")


def _charts(files: Files, chart_files: Sequence[str]) -> dict[str, Chart]:
    folders = set(map(parent, chart_files))
    paths = defaultdict(list)
    for path in files.paths:
        folder = next((folder for folder in upwards(parent(path)) if folder in folders), None)
        if folder is not None:
            paths[folder].append(path[len(folder) :].lstrip("/"))
    return {folder: Chart(files, folder, sorted(paths[folder])) for folder in sorted(folders)}


def _values_of(
    dependency: Dependency, chart: Chart | None, outer: dict[str, Any]
) -> dict[str, Any]:
    """A subchart's values. They are put into its parent's too, whose templates see them."""
    given = outer.get(dependency.name)
    values = overridden(chart.defaults if chart else {}, given if isinstance(given, dict) else {})
    values = overridden(values, {"global": outer.get("global") or {}})
    values = dict(plain(values, keeps_lines=True))
    outer[dependency.name] = values
    return values


def _is_enabled(dependency: Dependency, values: dict[str, Any]) -> bool:
    for condition in (dependency.entry.text("condition") or "").split(","):
        if isinstance(is_on := value_at(values, *condition.strip().split(".")), bool):
            return is_on
    tags = [value_at(values, "tags", tag) for tag in dependency.entry.texts("tags")]
    return True in tags or False not in tags


def _top_object(part: _Part, release: str, template: str) -> dict[str, Any]:
    metadata = {
        key[:1].upper() + key[1:]: value for key, value in plain(part.chart.metadata).items()
    }
    has_api = Record({}, Has=lambda api: bool(_STABLE_API.fullmatch(api)))
    return {
        "Values": part.values,
        "Chart": {**metadata, "Name": part.name},
        "Release": {
            "Name": release,
            "Namespace": "default",
            "Service": "Helm",
            "Revision": 1,
            "IsInstall": True,
        },
        "Capabilities": {"KubeVersion": dict(_VERSION), "APIVersions": has_api},
        "Template": {"Name": f"{part.name}/{template}", "BasePath": f"{part.name}/templates"},
        "Files": part.chart.files_object(),
    }


def _is_deployed(resource: Resource) -> bool:
    hook = resource.metadata.table("annotations").text("helm.sh/hook") or ""
    return "test" not in hook and UNKNOWN not in resource.name
