"""Small Kubernetes objects, and what is read from files that hold them."""

from textwrap import dedent

import yaml

from archproof.deployment.files import Files
from archproof.deployment.kubernetes.reading import kubernetes_workloads


def read(texts):
    """The workloads and the gaps. A file is text, an object or a list of objects."""
    written = {path: _as_text(content) for path, content in texts.items()}
    files = Files(written.keys(), written.__getitem__, "shop")
    workloads = list(kubernetes_workloads(files))
    return workloads, [tuple(gap[1:4]) for gap in files.gaps]


def by_name(texts):
    workloads, gaps = read(texts)
    assert gaps == []
    return {workload.name: workload for workload in workloads}


def settings_of(workload):
    return {setting.key: setting.value for setting in workload.environment}


def resource(kind, name, namespace=None, annotations=None, api="v1", **fields):
    metadata = {"name": name, "namespace": namespace, "annotations": annotations}
    return {"apiVersion": api, "kind": kind, "metadata": metadata, **fields}


def pod(name, *others, volumes=(), **container):
    containers = [*others, {"name": name, "image": f"acme/{name}:1", **container}]
    spec = {"containers": containers, "volumes": list(volumes)}
    return {"metadata": {"labels": {"app": name}}, "spec": spec}


def deployment(name, *others, namespace=None, **container):
    spec = {"template": pod(name, *others, **container)}
    return resource("Deployment", name, namespace, spec=spec)


def service(name, selects=None, namespace=None, **spec):
    spec = {"selector": {"app": selects or name}, **spec}
    return resource("Service", name, namespace, spec=spec)


def variables(**values):
    return [{"name": name, "value": value} for name, value in values.items()]


def _as_text(content):
    if isinstance(content, str):
        return dedent(content).lstrip("\n")
    return yaml.safe_dump_all(content if isinstance(content, list) else [content], sort_keys=False)
