"""Turns the objects that are applied together into workloads."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from archproof.deployment.files import Files
from archproof.deployment.gateways.reading import checked
from archproof.deployment.kubernetes.cluster import Cluster
from archproof.deployment.kubernetes.containers import main_container, product_kind, product_of
from archproof.deployment.kubernetes.environment import environment_of
from archproof.deployment.kubernetes.ingress import ROUTE_READERS, Route, is_inside_mesh
from archproof.deployment.kubernetes.resources import (
    POD_TEMPLATES,
    Bundle,
    Location,
    Resource,
    pod_of,
)
from archproof.deployment.kubernetes.traefik import traefik_routes
from archproof.deployment.kubernetes.volumes import (
    mounted_files,
    mounted_forwards,
    mounted_settings,
)
from archproof.deployment.products import image_name
from archproof.deployment.settings.secrets import safe_settings
from archproof.deployment.settings.unread import unread_settings
from archproof.formats.addresses import addresses_in
from archproof.formats.yaml_tree import Table
from archproof.model.deployment import Workload


class BundleReader:
    def __init__(self, files: Files, bundle: Bundle, others: Cluster) -> None:
        self._files, self._bundle = files, bundle
        self._cluster = Cluster(bundle.resources, others)
        self._aliases = cache(self._find_aliases)
        self._routed_at: dict[Location, dict[str, Location]] = defaultdict(dict)

    def workloads(self) -> list[Workload]:
        resources = self._bundle.resources
        # Routes come first, because they expose the Services that they lead to.
        gateways = [gateway for resource in resources if (gateway := self._gateway(resource))]
        pods = [
            (resource.namespace, workload)
            for resource in resources
            if resource.kind in POD_TEMPLATES
            for workload in self._pod_workloads(resource)
        ]
        return [*_with_namespaces_apart(pods), *gateways]

    def _workload(self, resource: Resource, name: str) -> Workload:
        # A bare host means the Service in the caller's own namespace.
        deployment = f"{self._bundle.name} {resource.namespace}".strip()
        return Workload(name, *resource.location, deployment, self._bundle.variant)

    def _find_aliases(self, namespace: str) -> tuple[tuple[str, str], ...]:
        """The hosts of the ExternalName Services, as a pod in this namespace may write them."""
        return tuple(
            (host, address.host)
            for service in self._bundle.resources
            if service.kind == "Service"
            for address in addresses_in((service.spec.text("externalName") or "").rstrip("."))
            for host in self._cluster.hosts_of(service)
            if "." in host or not namespace or service.namespace in ("", namespace)
        )

    def _routes(self, resource: Resource) -> Iterable[Route]:
        if resource.kind == "IngressRoute":
            return traefik_routes(resource, self._cluster, self._files)
        is_gateway = resource.kind in ROUTE_READERS and not is_inside_mesh(resource)
        return ROUTE_READERS[resource.kind](resource) if is_gateway else ()

    def _gateway(self, resource: Resource) -> Workload | None:
        routes = self._routes(resource)
        forwards = tuple(
            route.forward._replace(
                target=self._route_target(route, resource), listener=resource.kind
            )
            for route in routes
        )
        if not forwards:
            return None
        hosts = sorted({host for forward in forwards for host in forward.hosts if "." in host})
        # One controller serves all of these objects, so they share a name and become one service.
        return self._workload(resource, "ingress")._replace(
            product="ingress",
            hosts=tuple(hosts),
            forwards=tuple(checked(forward, self._files) for forward in forwards),
            aliases=self._aliases(resource.namespace),
        )

    def _route_target(self, route: Route, resource: Resource) -> str:
        forward = route.forward
        name, namespace, *_ = *forward.target.split("."), route.namespace or resource.namespace
        services = self._cluster.find("Service", name, resource, namespace)
        for service in services:
            self._routed_at[service.location].setdefault(service.name, (forward.file, forward.line))
        if "." in forward.target:
            return forward.target
        name = services[0].name if services else name
        return f"{name}.{namespace}.svc" if namespace else name

    def _pod_workloads(self, resource: Resource) -> Iterator[Workload]:
        containers = pod_of(resource).table("spec").tables("containers")
        # Without an image it is a patch. A template may fill the image in, so any value will do.
        if not any("image" in container for container in containers):
            return
        name = resource.names[0]  # Overlays that rename a workload still run the same one.
        main = main_container(containers, name)
        stores = [
            container
            for container in containers
            if product_kind(container) in ("datastore", "broker")
            and product_of(container) != product_of(main)
        ]
        services: dict[int, list[Resource]] = defaultdict(list)
        for service in self._cluster.services_of(resource):
            services[id(next((c for c in stores if _serves(c, service)), main))].append(service)
        if resource.kind == "KnativeService":
            services[id(main)].append(resource)
        yield self._container_workload(resource, name, main, services[id(main)])
        for store in stores:
            own_name = f"{name}-{store.text('name') or product_of(store)}"
            yield self._container_workload(resource, own_name, store, services[id(store)])

    def _container_workload(
        self, resource: Resource, name: str, container: Table, services: Sequence[Resource]
    ) -> Workload:
        image = container.text("image")
        texts = mounted_files(container, resource, self._cluster)
        variables = environment_of(container, resource, self._cluster)
        environment = list(variables)
        if not product_of(container):  # A product's own files say nothing that we could use.
            environment[:0] = mounted_settings(texts, environment, self._files)
        hosts = [host for s in services for host in self._cluster.hosts_of(s, resource.namespace)]
        if resource.kind == "StatefulSet":
            hosts += (f"{resource.name}-{index}.{host}" for host in hosts[:] for index in range(3))
        openings = (*filter(None, map(self._opening, services)), *_host_ports(resource, container))
        kept = safe_settings(environment)
        return self._workload(resource, name)._replace(
            image=str(image) if image else None,
            product=product_of(container),
            hosts=tuple(dict.fromkeys(hosts)),
            exposed_at=next(iter(openings), None),
            environment=kept,
            unread_settings=tuple(unread_settings(variables, kept)),
            forwards=mounted_forwards(texts, self._files),
            mounts=tuple(text.location[0] for text in texts.values() if text.is_whole_file),
            aliases=self._aliases(resource.namespace),
        )

    def _opening(self, service: Resource) -> Location | None:
        if service.kind == "KnativeService":
            visibility = service.metadata.table("labels").text("networking.knative.dev/visibility")
            return None if visibility == "cluster-local" else service.location
        if service.spec.text("type") in ("LoadBalancer", "NodePort"):
            return service.location_of(service.spec["type"])
        return self._routed_at[service.location].get(service.name)


def _host_ports(resource: Resource, container: Table) -> Iterator[Location]:
    ports = (port.text("hostPort") for port in container.tables("ports"))
    return (resource.location_of(port) for port in ports if port and port != "0")


def _serves(container: Table, service: Resource) -> bool:
    """Whether all of a Service's ports lead to this container of the pod."""
    ports = container.tables("ports")
    own = {port.text(field) for port in ports for field in ("containerPort", "name")} - {None}
    targets = {p.text("targetPort") or p.text("port") for p in service.spec.tables("ports")}
    return bool(targets) and targets <= own


def _with_namespaces_apart(pods: Sequence[tuple[str, Workload]]) -> Iterator[Workload]:
    """The `db` of two namespaces is two databases, unless one namespace copies the other."""
    contents: dict[str, set[tuple[str, str]]] = defaultdict(set)
    homes: dict[str, set[str]] = defaultdict(set)
    for namespace, workload in pods:
        contents[namespace].add((workload.name, image_name(workload.image or "")))
        homes[workload.name].add(namespace)

    def is_copy(namespace: str, other: str) -> bool:
        ours, theirs = contents[namespace], contents[other]
        return 2 * len(ours & theirs) > min(len(ours), len(theirs))

    for namespace, workload in pods:
        others = homes[workload.name] - {""} if namespace and workload.product else ()
        is_distinct = not all(is_copy(namespace, other) for other in others)
        yield workload._replace(name=f"{workload.name}.{namespace}") if is_distinct else workload
