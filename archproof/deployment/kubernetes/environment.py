"""The settings that a container gets from its variables and its command line."""

import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress

from archproof.deployment.kubernetes.cluster import Cluster
from archproof.deployment.kubernetes.resources import Resource
from archproof.deployment.settings.secrets import safe_settings
from archproof.formats.yaml_tree import Table
from archproof.model.deployment import Setting

_REFERENCE = re.compile(r"\$\$|\$\(([\w.-]+)\)")
_CONNECTION_STRING = re.compile(r"(?i)^[\w:+.-]+://|(?:^|;)\s*(?:host|server|data source)\s*=")
_WEB_ORIGIN = re.compile(r"(?i)(?:https?|wss?)://[^/]*")
_LONGEST_VALUE = 4096


def environment_of(container: Table, workload: Resource, cluster: Cluster) -> tuple[Setting, ...]:
    # A name has several values if the repository has several ConfigMaps that could be meant.
    variables: dict[str, list[Setting]] = {}
    for source in container.tables("envFrom"):
        prefix = source.text("prefix") or ""
        for kind, field in (("ConfigMap", "configMapRef"), ("Secret", "secretRef")):
            for key, settings in _entries(kind, source.table(field), workload, cluster).items():
                variables[prefix + key] = [entry._replace(key=prefix + key) for entry in settings]
    for variable in container.tables("env"):
        if name := str(variable.text("name") or ""):
            variables[name] = list(_values(name, variable, variables, workload, cluster))
    return safe_settings(setting for settings in variables.values() for setting in settings)


def _values(
    name: str,
    variable: Table,
    earlier: dict[str, list[Setting]],
    workload: Resource,
    cluster: Cluster,
) -> Iterator[Setting]:
    if (value := variable.text("value")) is not None:
        yield Setting(name, _expanded(value, earlier), *workload.location_of(value))
        return
    source = variable.table("valueFrom")
    for kind, field in (("ConfigMap", "configMapKeyRef"), ("Secret", "secretKeyRef")):
        reference = source.table(field)
        entries = _entries(kind, reference, workload, cluster)
        yield from (
            entry._replace(key=name) for entry in entries.get(reference.text("key") or "", ())
        )
    if source.table("fieldRef").text("fieldPath") == "metadata.namespace":
        yield Setting(
            name, workload.namespace or "default", *workload.location_of(variable["name"])
        )


def _expanded(text: str, variables: dict[str, list[Setting]]) -> str:
    """Fills in each `$(NAME)`. A secret is never copied into a variable with a harmless name."""

    def value_of(reference: re.Match[str]) -> str:
        if not reference[1]:
            return "$"
        settings = safe_settings(variables.get(reference[1], ()))
        return settings[0].value if len(settings) == 1 else f"${{{reference[1]}}}"

    expanded = _REFERENCE.sub(value_of, text) if len(text) <= _LONGEST_VALUE else str(text)
    return str(expanded if len(expanded) <= _LONGEST_VALUE else text)


def _entries(
    kind: str, reference: Table, workload: Resource, cluster: Cluster
) -> dict[str, list[Setting]]:
    entries: dict[str, list[Setting]] = {}
    for source in cluster.find(kind, reference.text("name") or "", workload):
        for setting in _connections(source) if kind == "Secret" else _data(source, "data"):
            entries.setdefault(setting.key, []).append(setting)
    return entries


def _data(source: Resource, field: str) -> Iterator[Setting]:
    for key, value in source.body.table(field).items():
        if isinstance(value, str):
            yield Setting(key, str(value), *source.location_of(value))


def _connections(secret: Resource) -> Iterator[Setting]:
    """Anything in a Secret may be secret, except where its connection strings lead."""
    settings = list(_data(secret, "stringData"))
    for setting in _data(secret, "data"):
        with suppress(ValueError):  # It is a placeholder, or no text.
            settings.append(setting._replace(value=b64decode(setting.value).decode()))
    for setting in settings:
        if not _CONNECTION_STRING.search(setting.value):
            continue
        # The variable that takes the value has its own name, and that one is judged later.
        for safe in safe_settings([setting._replace(key="url", value=setting.value.strip())]):
            origin = _WEB_ORIGIN.match(safe.value)  # A webhook's path is its password.
            yield setting._replace(value=origin[0] if origin else safe.value)
