"""Custom resources: those that are read, and those that give a gap."""

import pytest

from tests.deployment.clusters import by_name, read, resource


@pytest.mark.parametrize(
    ("api", "kind", "product", "host"),
    [
        ("postgresql.cnpg.io/v1", "Cluster", "postgres", "main-rw"),
        ("kafka.strimzi.io/v1beta2", "Kafka", "kafka", "main-kafka-bootstrap.data.svc"),
        ("rabbitmq.com/v1beta1", "RabbitmqCluster", "rabbitmq", "main"),
    ],
)
def test_an_operators_resource_stands_for_its_server(api, kind, product, host):
    server = by_name({"a.yaml": resource(kind, "main", "data", api=api)})["main"]
    assert server.product == product
    assert host in server.hosts


def argo(**source):
    return resource("Application", "a", api="argoproj.io/v1alpha1", spec={"source": source})


@pytest.mark.parametrize(
    ("path", "content", "word"),
    [
        ("a.yaml", argo(path="chart", helm={"values": "a: b"}), "Argo CD"),
        ("a.yaml", resource("HelmRelease", "a", api="helm.toolkit.fluxcd.io/v2"), "Flux"),
        ("helmfile.yaml", "releases: []", "helmfile"),
        ("kustomization.yaml", "transformers: [labels.yaml]", "transformers"),
    ],
)
def test_what_a_controller_would_change_is_a_gap(path, content, word):
    ((file, _, message),) = read({path: content})[1]
    assert file == path
    assert word in message


def test_an_application_that_only_names_a_folder_is_no_gap():
    assert read({"a.yaml": argo(path="k8s")}) == ([], [])


def test_an_ingress_route_has_its_rule_and_its_middlewares():
    rule = {
        "match": "Host(`shop.io`) && PathPrefix(`/api`)",
        "middlewares": [{"name": "all"}],
        "services": [{"name": "orders"}],
    }
    objects = [
        resource("IngressRoute", "shop", spec={"routes": [rule]}),
        resource("Middleware", "all", spec={"chain": {"middlewares": [{"name": "strip"}]}}),
        resource("Middleware", "strip", spec={"stripPrefix": {"prefixes": ["/api"]}}),
    ]
    (route,) = by_name({"a.yaml": objects})["ingress"].forwards
    assert (route.path, route.target, route.hosts) == ("/api", "orders", ("shop.io",))
    assert [rewrite.pattern for rewrite in route.rewrites] == ["^(?:/api)"]
    assert "middleware" in read({"a.yaml": objects[:2]})[1][0][2]
