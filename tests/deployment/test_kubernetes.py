import json
import pickle
from base64 import b64encode

import pytest

from archproof.model.deployment import Rewrite
from tests.deployment.clusters import (
    by_name,
    deployment,
    pod,
    read,
    resource,
    service,
    settings_of,
    variables,
)


@pytest.mark.parametrize(
    "workload",
    [
        *(
            resource(kind, "web", spec={"template": pod("web")})
            for kind in ("StatefulSet", "DaemonSet", "Job", "DeploymentConfig", "Rollout")
        ),
        resource("CronJob", "web", spec={"jobTemplate": {"spec": {"template": pod("web")}}}),
        resource("Pod", "web", spec=pod("web")["spec"]),
        resource("Service", "web", api="serving.knative.dev/v1", spec={"template": pod("web")}),
        {"apiVersion": "v1", "kind": "List", "items": [deployment("web")]},
    ],
)
def test_each_kind_of_workload_is_read_from_yaml_and_json(workload):
    assert by_name({"web.yaml": workload})["web"].image == "acme/web:1"
    assert by_name({"k8s/web.json": json.dumps(workload)})["web"].image == "acme/web:1"


def test_sidecars_are_left_out_but_a_database_in_the_pod_is_not():
    web = deployment(
        "web",
        {"name": "proxy", "image": "gcr.io/cloud-sql-connectors/cloud-sql-proxy:2"},
        {"name": "web-front", "image": "nginx"},
        {"name": "cache", "image": "redis", "ports": [{"containerPort": 6379}]},
    )
    services = [service("web"), service("cache", "web", ports=[{"port": 6379}])]
    workloads = by_name({"all.yaml": [web, *services]})
    assert {name: (w.image, w.hosts[0]) for name, w in workloads.items()} == {
        "web": ("acme/web:1", "web"),
        "web-cache": ("redis", "cache"),
    }


def test_variables_come_from_config_maps_and_the_command_line():
    reference = {"configMapKeyRef": {"name": "urls", "key": "HOST"}}
    web = deployment(
        "web",
        envFrom=[{"prefix": "STOCK_", "configMapRef": {"name": "urls"}}],
        env=[{"name": "DB_HOST", "valueFrom": reference}, *variables(URL="http://$(DB_HOST):80")],
        args=["--prices.url=http://prices"],
    )
    urls = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: urls}\ndata:\n  HOST: stock\n"
    workload = by_name({"web/k8s.yaml": web, "infra/urls.yaml": urls})["web"]
    assert settings_of(workload) == {
        "STOCK_HOST": "stock",
        "DB_HOST": "stock",
        "URL": "http://${DB_HOST}:80",
        "prices.url": "http://prices",
    }
    assert workload.environment[0][2:4] == ("infra/urls.yaml", 5)
    assert b"kubernetes.resources" not in pickle.dumps(workload)


def test_the_nearest_config_map_counts_and_equally_near_ones_are_variants():
    web = deployment("web", envFrom=[{"configMapRef": {"name": "urls"}}])
    files = {
        f"k8s/{name}/urls.yaml": resource("ConfigMap", "urls", data={"URL": f"http://{name}"})
        for name in ("dev", "prod")
    }
    assert settings_of(by_name({**files, "k8s/dev/web.yaml": web})["web"]) == {"URL": "http://dev"}
    environment = by_name({**files, "k8s/web.yaml": web})["web"].environment
    assert [(s.value, s.variant) for s in environment] == [
        ("http://dev", "dev"),
        ("http://prod", "prod"),
    ]


def test_a_secret_gives_only_where_its_connection_strings_lead():
    url = b64encode(b"postgres://me:hunter2@db/shop").decode()
    texts = {"HOST": "hunter2", "API_URL": "https://api.acme.io/hunter2"}
    secret = resource("Secret", "keys", data={"DB_URL": url, "X_URL": "%"}, stringData=texts)
    web = deployment("web", envFrom=[{"secretRef": {"name": "keys"}}])
    assert settings_of(by_name({"all.yaml": [secret, web]})["web"]) == {
        "HOST": "${HOST}",
        "X_URL": "${X_URL}",
        "DB_URL": "postgres://db/shop",
        "API_URL": "https://api.acme.io",
    }


def test_a_mounted_settings_file_keeps_its_lines():
    config_map = """
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: files}
        data:
          application.yml: |
            stock:
              url: http://stock
            password: hunter2
          application-cloud.yml: |
            prices.url: http://prices
          application-local.yml: |
            stock.url: http://localhost
    """
    web = deployment(
        "web",
        env=variables(SPRING_PROFILES_ACTIVE="cloud"),
        volumeMounts=[{"name": "v", "mountPath": "/config"}],
        volumes=[{"name": "v", "configMap": {"name": "files"}}],
    )
    environment = by_name({"files.yaml": config_map, "web.yaml": web})["web"].environment
    assert [tuple(setting[:5]) for setting in environment[:-1]] == [
        ("stock.url", "http://stock", "files.yaml", 7, ""),
        ("prices.url", "http://prices", "files.yaml", 10, ""),
    ]


def test_a_mounted_nginx_file_gives_its_routes():
    config_map = """
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: files}
        data:
          site: |
            server {
              location /api/ { proxy_pass http://stock/; }
            }
    """
    front = deployment(
        "front",
        image="nginx",
        volumeMounts=[{"name": "v", "mountPath": "/etc/nginx/default.conf", "subPath": "site"}],
        volumes=[{"name": "v", "configMap": {"name": "files"}}],
    )
    [forward] = by_name({"files.yaml": config_map, "front.yaml": front})["front"].forwards
    assert forward[:4] == ("/api/", "http://stock", "files.yaml", 7)


def test_two_namespaces_keep_their_own_services():
    objects = [
        entry
        for namespace in ("shop", "billing")
        for entry in (
            deployment(f"{namespace}-api", namespace=namespace),
            deployment("db", namespace=namespace, image="postgres"),
            service("db", namespace=namespace),
        )
    ]
    workloads = by_name({"all.yaml": objects})
    assert workloads["db.shop"].hosts == (
        "db",
        "db.shop",
        "db.shop.svc",
        "db.shop.svc.cluster.local",
    )
    assert workloads["db.shop"].deployment == workloads["shop-api"].deployment
    assert workloads["db.shop"].deployment != workloads["db.billing"].deployment


def test_what_opens_a_workload_to_the_outside():
    backend = {"service": {"name": "routed"}}
    objects = [
        *(deployment(name) for name in ("inner", "balanced", "routed")),
        deployment("pinned", ports=[{"hostPort": 80}]),
        *(service("inner"), service("balanced", type="LoadBalancer"), service("routed")),
        resource("Ingress", "front", spec={"defaultBackend": backend}),
    ]
    workloads = by_name({"all.yaml": objects})
    assert {name for name in workloads if workloads[name].exposed_at} == {
        "balanced",
        "pinned",
        "routed",
    }


def _ingress(api, path, target):
    entry = {"path": path, "backend": {"serviceName": "web"}}
    rules = [{"host": "Shop.io", "http": {"paths": [entry]}}]
    annotations = {"nginx.ingress.kubernetes.io/rewrite-target": target}
    return resource("Ingress", "front", None, annotations, api, spec={"rules": rules})


def _route(kind, **rule):
    rules = [{"backendRefs": [{"name": "web"}], **rule}]
    return resource(kind, "front", spec={"hostnames": ["shop.io"], "rules": rules})


_STRIP = {"urlRewrite": {"path": {"replacePrefixMatch": "/"}}}
_ISTIO_RULE = {
    "match": [{"uri": {"prefix": "/api/"}}],
    "rewrite": {"uri": "/"},
    "route": [{"destination": {"host": "web"}}],
}


@pytest.mark.parametrize(
    ("gateway", "expected"),
    [
        (
            _ingress("networking.k8s.io/v1", "/api(/|$)(.*)", "/$2"),
            ("^/api(/|$)(.*)", "regex", None, (Rewrite("^(?:/api(/|$)(.*)).*", "/$2"),)),
        ),
        (_ingress("extensions/v1beta1", "/api", "/"), ("/api", "prefix", "/", ())),
        (
            _route("HTTPRoute", matches=[{"path": {"value": "/api"}}], filters=[_STRIP]),
            ("/api", "segments", "/", ()),
        ),
        (
            _route("GRPCRoute", matches=[{"method": {"service": "a.Cart", "method": "Get"}}]),
            ("/a.Cart/Get", "exact", None, ()),
        ),
        (
            resource(
                "VirtualService",
                "front",
                spec={"hosts": ["shop.io"], "gateways": ["main"], "http": [_ISTIO_RULE]},
            ),
            ("/api/", "prefix", "/", ()),
        ),
        (
            resource("Route", "front", spec={"host": "shop.io", "to": {"name": "web"}}),
            ("/", "segments", None, ()),
        ),
    ],
)
def test_routes_into_the_cluster(gateway, expected):
    ingress = by_name({"front.yaml": gateway})["ingress"]
    [forward] = ingress.forwards
    assert (ingress.product, ingress.hosts, forward.target) == ("ingress", ("shop.io",), "web")
    assert (forward.path, forward.match, forward.replacement, forward.rewrites) == expected


def test_a_route_inside_the_mesh_is_no_way_in():
    mesh = resource("VirtualService", "web", spec={"hosts": ["web"], "http": [_ISTIO_RULE]})
    workloads = by_name({"all.yaml": [mesh, deployment("web"), service("web")]})
    assert [(name, workloads[name].exposed_at) for name in workloads] == [("web", None)]


def test_an_alias_bomb_and_a_malformed_file_are_gaps():
    levels = (f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(30))
    head = "apiVersion: v1\nkind: Pod\n"
    files = {"bomb.yaml": f"{head}a0: &a0 x\n{''.join(levels)}", "bad.yaml": f"{head}a: b: c\n"}
    workloads, gaps = read({**files, "web.yaml": deployment("web")})
    assert [workload.name for workload in workloads] == ["web"]
    assert [gap[:2] for gap in gaps] == [("bad.yaml", 3), ("bomb.yaml", None)]
