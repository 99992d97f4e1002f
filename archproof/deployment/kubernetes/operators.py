"""The custom resources from which a controller in the cluster makes workloads."""

from collections.abc import Iterator, Sequence

from archproof.deployment.files import Files
from archproof.deployment.kubernetes.resources import Location, Resource, table_of, text_at
from archproof.formats.yaml_tree import Table

# By API group and kind: the product's image, and what follows the name in each of its Services.
_SERVERS = {
    ("postgresql.cnpg.io", "Cluster"): ("postgres", ("-rw", "-ro", "-r")),
    ("acid.zalan.do", "postgresql"): ("postgres", ("", "-repl", "-pooler")),
    ("postgres-operator.crunchydata.com", "PostgresCluster"): (
        "postgres",
        ("-primary", "-replicas", "-ha", "-pgbouncer"),
    ),
    ("mysql.oracle.com", "InnoDBCluster"): ("mysql", ("", "-instances")),
    ("k8s.mariadb.com", "MariaDB"): ("mariadb", ("", "-primary", "-secondary")),
    ("mongodbcommunity.mongodb.com", "MongoDBCommunity"): ("mongo", ("-svc",)),
    ("elasticsearch.k8s.elastic.co", "Elasticsearch"): ("elasticsearch", ("-es-http",)),
    ("kafka.strimzi.io", "Kafka"): ("kafka", ("-kafka-bootstrap", "-kafka-brokers")),
    ("rabbitmq.com", "RabbitmqCluster"): ("rabbitmq", ("", "-nodes")),
}
_ARGO_CHANGES = ("chart", "helm", "kustomize", "plugin")


def operated_resources(files: Files, resources: Sequence[Resource]) -> Iterator[Resource]:
    """The servers that operators would start. What Argo CD or Flux would change gives a gap."""
    for resource in resources:
        group = (resource.body.text("apiVersion") or "").partition("/")[0]
        if server := _SERVERS.get((group, resource.kind)):
            yield from stand_in(resource.name, *server, resource.location, resource.namespace)
        elif group == "argoproj.io" and _changes_its_source(resource.spec):
            reason = "the charts, values and patches of an Argo CD application are not applied"
            files.add_gap(*resource.location, reason)
        elif group.endswith("fluxcd.io") and resource.kind == "HelmRelease":
            files.add_gap(*resource.location, "a Flux release and its values are not applied")


def stand_in(
    name: str, image: str, endings: Sequence[str], location: Location, namespace: str = ""
) -> list[Resource]:
    """A workload that runs an image, with one Service for each ending of its name."""
    labels = table_of(chart=name)
    containers = [table_of(name=name, image=image)]
    pod = table_of(metadata=table_of(labels=labels), spec=table_of(containers=containers))

    def resource(kind: str, ending: str, **spec: Table) -> Resource:
        metadata = table_of(name=name + ending, namespace=namespace)
        written = text_at(kind, location)
        return Resource(table_of(kind=written, metadata=metadata, spec=table_of(**spec)))

    services = (resource("Service", ending, selector=labels) for ending in endings)
    return [resource("StatefulSet", "", template=pod), *services]


def _changes_its_source(spec: Table) -> bool:
    spec = spec.table("template").table("spec") or spec  # An ApplicationSet has a template.
    sources = (spec.table("source"), *spec.tables("sources"))
    return any(source.get(field) for source in sources for field in _ARGO_CHANGES)
