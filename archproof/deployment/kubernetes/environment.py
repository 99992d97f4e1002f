"""The settings that a container gets from its variables and its command line.

They still hold secrets, though none from a Secret.
"""

import re
from base64 import b64decode
from collections import defaultdict
from collections.abc import Iterator
from posixpath import commonpath

from archproof.deployment.kubernetes.cluster import Cluster
from archproof.deployment.kubernetes.resources import Resource
from archproof.deployment.settings.secrets import safe_address
from archproof.deployment.settings.unread import missing_source
from archproof.deployment.variables import options_in, with_jvm_options, words_of
from archproof.formats.yaml_tree import Table
from archproof.model.deployment import ANY_KEY, Setting

_REFERENCE = re.compile(r"\$\$|\$\(([\w.-]+)\)")
_CONNECTION_STRING = re.compile(
    r"(?i)^[\w:+.-]+://|@tcp\(|(?:^|[; ])(?:host|server|data source) ?="
)
_WEB_ORIGIN = re.compile(r"(?i)(?:https?|wss?)://[^/]*")


def environment_of(container: Table, workload: Resource, cluster: Cluster) -> list[Setting]:
    # A name has several values if the repository has several ConfigMaps that could be meant.
    variables: dict[str, list[Setting]] = {}
    for source in container.tables("envFrom"):
        prefix = source.text("prefix") or ""
        for kind, field in (("ConfigMap", "configMapRef"), ("Secret", "secretRef")):
            name = source.table(field).text("name")
            if name and not cluster.find(kind, name, workload):
                variables[ANY_KEY] = [missing_source(*workload.location_of(name))]
            for key, settings in _entries(kind, source.table(field), workload, cluster).items():
                variables[prefix + key] = [entry._replace(key=prefix + key) for entry in settings]
    for variable in container.tables("env"):
        if name := str(variable.text("name") or ""):
            variables[name] = list(_values(name, variable, workload, cluster))
    environment = with_jvm_options(entry for settings in variables.values() for entry in settings)
    if command := [*container.texts("command"), *container.texts("args")]:
        words = words_of([_with_placeholders(word) for word in command])
        environment += options_in(words, *workload.location_of(command[-1]))
    return environment


def _values(name: str, variable: Table, workload: Resource, cluster: Cluster) -> Iterator[Setting]:
    if (value := variable.text("value")) is not None:
        yield Setting(name, _with_placeholders(value), *workload.location_of(value))
        return
    source = variable.table("valueFrom")
    for kind, field in (("ConfigMap", "configMapKeyRef"), ("Secret", "secretKeyRef")):
        reference = source.table(field)
        entries = _entries(kind, reference, workload, cluster)
        key = reference.text("key")
        yield from (entry._replace(key=name) for entry in entries.get(key or "", ()))
        if key and key not in entries:  # It is unknown, but still overrides a default in the code.
            yield Setting(name, f"${{{name}}}", *workload.location_of(variable["name"]))
    if source.table("fieldRef").text("fieldPath") == "metadata.namespace":
        location = workload.location_of(variable["name"])
        yield Setting(name, workload.namespace or "default", *location)
    elif "fieldRef" in source:
        yield Setting(name, f"${{{name}}}", *workload.location_of(variable["name"]))


def _with_placeholders(text: str) -> str:
    """`$(NAME)` is filled in when linking, which keeps each part's line and copies no secret."""
    return _REFERENCE.sub(lambda use: f"${{{use[1]}}}" if use[1] else "$", str(text))


def _entries(
    kind: str, reference: Table, workload: Resource, cluster: Cluster
) -> dict[str, list[Setting]]:
    """Where namesakes differ, each is a variant, named by what tells their files apart."""
    sources = cluster.find(kind, reference.text("name") or "", workload)
    shared = commonpath([source.location[0] for source in sources] or [""])
    entries = defaultdict(list)
    for source in sources:
        variant = re.split(r"/|\.ya?ml$", source.location[0][len(shared) :].lstrip("/"))[0]
        for setting in _connections(source) if kind == "Secret" else _data(source, "data"):
            entries[setting.key].append(setting._replace(variant=variant))
    return {
        key: settings
        if len({s.value for s in settings}) > 1
        else [settings[0]._replace(variant="")]
        for key, settings in entries.items()
    }


def _data(source: Resource, field: str) -> Iterator[Setting]:
    for key, value in source.body.table(field).items():
        if isinstance(value, str):
            yield Setting(key, str(value), *source.location_of(value))


def _connections(secret: Resource) -> Iterator[Setting]:
    """Anything in a Secret may be secret, except where its connection strings lead."""
    settings = []
    for setting in _data(secret, "data"):
        try:
            settings.append(setting._replace(value=b64decode(setting.value).decode()))
        except ValueError:  # It is a placeholder, or no text.
            settings.append(setting._replace(value=""))
    for setting in (*settings, *_data(secret, "stringData")):
        if _CONNECTION_STRING.search(setting.value) and (address := safe_address(setting.value)):
            origin = _WEB_ORIGIN.match(address)  # A webhook's path is its password.
            yield setting._replace(value=origin[0] if origin else address)
        else:  # It is unknown, but still overrides a default in the code.
            yield setting._replace(value=f"${{{setting.key}}}")
