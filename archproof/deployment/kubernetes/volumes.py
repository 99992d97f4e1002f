"""The files that a container gets from ConfigMaps, and the settings and routes in them."""

import re
from collections.abc import Iterator, Mapping, Sequence

from archproof.deployment.files import Files
from archproof.deployment.gateways.finding import forwards_by_file
from archproof.deployment.gateways.reading import checked
from archproof.deployment.kubernetes.cluster import Cluster
from archproof.deployment.kubernetes.resources import Resource, Text, pod_of
from archproof.deployment.settings.mounted import MOUNTED_NAME, in_picked_profiles
from archproof.deployment.settings.parsing import settings_in
from archproof.formats.yaml_tree import Table
from archproof.model.deployment import Forward, Setting
from archproof.model.errors import ArchproofError

_SPRING_FILE = re.compile(r"application(?:-.+)?\.(?:ya?ml|properties)")


def mounted_files(container: Table, workload: Resource, cluster: Cluster) -> dict[str, Text]:
    """Each file's text, by its name."""
    # Spring Cloud Kubernetes reads the ConfigMap of the application's name without a mount.
    namesake = _data(workload.names[0], workload, cluster)
    texts = {name: text for name, text in namesake.items() if _SPRING_FILE.fullmatch(name)}
    volumes = {v.text("name"): v for v in pod_of(workload).table("spec").tables("volumes")}
    for mount in container.tables("volumeMounts"):
        volume, only = volumes.get(mount.text("name"), Table()), mount.text("subPath")
        for source in (volume, *volume.table("projected").tables("sources")):
            for path, text in _projected(source.table("configMap"), workload, cluster):
                if only in (None, path):
                    target = (mount.text("mountPath") or path) if only else path
                    texts[target.rpartition("/")[2]] = text
    return texts


def mounted_settings(
    texts: Mapping[str, Text], variables: Sequence[Setting], files: Files
) -> list[Setting]:
    """They still hold secrets."""
    names = filter(MOUNTED_NAME.fullmatch, texts)
    settings = (setting for name in names for setting in _settings_in(name, texts[name], files))
    return in_picked_profiles(settings, variables)


def mounted_forwards(texts: Mapping[str, Text], files: Files) -> tuple[Forward, ...]:
    """The routes that are written inside a ConfigMap. A file of its own is read as a mount."""
    inline = {f"config/{name}": text for name, text in texts.items() if not text.is_whole_file}
    if not inline:
        return ()
    volume = Files(inline.keys(), lambda path: str(inline[path]), files.repository_name)
    forwards = [
        checked(route, volume) for file in forwards_by_file(volume) for route in file.forwards
    ]
    for gap in volume.gaps:
        file, line = inline[gap.file].location_of_line(gap.line or 1)
        files.gaps[gap._replace(file=file, line=line)] = None
    places = (inline[forward.file].location_of_line(forward.line) for forward in forwards)
    return tuple(
        forward._replace(file=file, line=line)
        for forward, (file, line) in zip(forwards, places, strict=True)
    )


def _settings_in(name: str, text: Text, files: Files) -> Iterator[Setting]:
    try:
        for setting in settings_in(name, str(text)):
            file, line = text.location_of_line(setting.line)
            yield setting._replace(file=file, line=line)
    except ArchproofError as error:
        location = text.location_of_line(error.span.line if error.span else 1)
        files.add_gap(*location, error.diagnostics[0].message)


def _projected(
    reference: Table, workload: Resource, cluster: Cluster
) -> Iterator[tuple[str, Text]]:
    data = _data(reference.text("name") or "", workload, cluster)
    paths = {item.text("key"): item.text("path") for item in reference.tables("items")}
    for key, text in data.items():
        if path := paths.get(key) if paths else key:
            yield path, text


def _data(name: str, workload: Resource, cluster: Cluster) -> dict[str, Text]:
    tables = (source.body.table("data") for source in cluster.find("ConfigMap", name, workload))
    return {key: text for data in tables for key, text in data.items() if isinstance(text, Text)}
