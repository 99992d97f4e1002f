"""Finds the object that another one names, and the Services in front of a workload."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from posixpath import commonpath

from archproof.deployment.kubernetes.resources import Resource, pod_of


class Cluster:
    def __init__(self, resources: Sequence[Resource], others: "Cluster | None" = None) -> None:
        """`others` holds what is applied separately, such as a ConfigMap that charts share."""
        self._others = others
        self._named: dict[tuple[str, str], list[Resource]] = defaultdict(list)
        self._selecting: dict[tuple[str, str], list[Resource]] = defaultdict(list)
        self._namespaces = {resource.namespace for resource in resources} - {""}
        for resource in resources:
            for name in set(resource.names):
                self._named[resource.kind, name].append(resource)
            if resource.kind == "Namespace":
                self._namespaces.add(resource.name)
            elif resource.kind == "Service" and (selector := _selector(resource)):
                self._selecting[min(selector)].append(resource)

    def find(self, kind: str, name: str, user: Resource, namespace: str = "") -> list[Resource]:
        """The objects that `user` may mean by a name.

        A repository often holds one object several times, for each way to deploy it. Those in
        the nearest files count.
        """
        namespace = namespace or user.namespace
        ranked = [
            (_nearness(resource, user, namespace), resource)
            for resource in self._named.get((kind, name), ())
            if _may_be_same(resource.namespace, namespace)
        ]
        if not ranked:
            return self._others.find(kind, name, user, namespace) if self._others else []
        best = max(nearness for nearness, _ in ranked)
        return [resource for nearness, resource in ranked if nearness == best]

    def services_of(self, workload: Resource) -> Iterator[Resource]:
        labels = _pairs(pod_of(workload).table("metadata").table("labels").items())
        for label in sorted(labels):
            for service in self._selecting.get(label, ()):
                if _selector(service) <= labels and any(
                    service is meant for meant in self.find("Service", service.names[0], workload)
                ):
                    yield service

    def hosts_of(self, service: Resource, namespace: str = "") -> list[str]:
        """Its names in the cluster's DNS. With no namespace, it may be in any that lacks it."""
        if namespace := service.namespace or namespace:
            namespaces = {namespace}
        else:
            taken = {other.namespace for other in self._named.get(("Service", service.name), ())}
            known = self._others._namespaces if self._others else set()
            namespaces = {"default", *self._namespaces, *known} - taken
        qualified = (
            f"{service.name}.{namespace}{ending}"
            for namespace in sorted(namespaces)
            for ending in ("", ".svc", ".svc.cluster.local")
        )
        return [host.lower() for host in (service.name, *qualified)]


def _may_be_same(namespace: str, other: str) -> bool:
    return namespace == other or not namespace or not other


def _nearness(resource: Resource, user: Resource, namespace: str) -> tuple[bool, bool, int]:
    shared_path = commonpath([resource.location[0], user.location[0]])
    return resource.namespace == namespace, _affixes(resource) == _affixes(user), len(shared_path)


def _affixes(resource: Resource) -> str:
    """What Kustomize has added to its name."""
    return resource.name.replace(resource.names[0], "", 1)


def _selector(service: Resource) -> set[tuple[str, str]]:
    return _pairs(service.spec.table("selector").items())


def _pairs(labels: Iterable[tuple[str, object]]) -> set[tuple[str, str]]:
    return {(key, value) for key, value in labels if isinstance(value, str)}
