import pytest

from tests.deployment.clusters import by_name, deployment, read, service, settings_of, variables

BASE = {
    "base/kustomization.yaml": """
        resources: [web.yaml]
        configMapGenerator:
        - name: urls
          literals: [STOCK_URL=http://stock, PRICES_URL=http://prices]
    """,
    "base/web.yaml": [
        deployment(
            "web", envFrom=[{"configMapRef": {"name": "urls"}}], env=variables(DB_HOST="db")
        ),
        service("web"),
    ],
}


def test_each_overlay_is_a_variant_and_its_base_is_not_counted():
    workloads, gaps = read(
        BASE
        | {
            "dev/kustomization.yaml": "bases: [../base]",
            "prod/kustomization.yaml": """
                resources: [../base]
                namespace: shop
                namePrefix: prod-
                images: [{name: acme/web, newName: acme/site, newTag: "2"}]
                configMapGenerator: [{name: urls, behavior: merge, envs: [urls.env]}]
            """,
            "prod/urls.env": "# Production\n\nSTOCK_URL=http://prod-stock\n",
        }
    )
    dev, prod = workloads
    assert (gaps, dev.variant, prod.variant) == ([], "dev", "prod")
    assert (prod.name, prod.image, prod.hosts[1]) == ("web", "acme/site:2", "prod-web.shop")
    assert settings_of(prod) == settings_of(dev) | {"STOCK_URL": "http://prod-stock"}
    assert prod.environment[0][2:4] == ("prod/urls.env", 3)


def test_patches_and_components_change_a_workload_and_are_none_themselves():
    [web], gaps = read(
        BASE
        | {
            "prod/kustomization.yaml": """
                resources: [../base]
                components: [../cache]
                patchesStrategicMerge: [patch.yaml]
            """,
            "prod/patch.yaml": deployment("web", env=variables(DB_HOST="cloud")),
            "cache/kustomization.yaml": """
                kind: Component
                patches:
                - target: {kind: Deployment, name: w.*}
                  patch: |
                    - op: add
                      path: /spec/template/spec/containers/0/env/-
                      value: {name: CACHE_HOST, value: redis}
            """,
        }
    )
    values = {setting.key: setting[1:4] for setting in web.environment}
    assert gaps == []
    assert values["DB_HOST"][:2] == ("cloud", "prod/patch.yaml")
    assert values["CACHE_HOST"] == ("redis", "cache/kustomization.yaml", 7)


def test_one_base_under_two_prefixes_gives_two_sets_of_hosts():
    files = BASE | {"kustomization.yaml": "resources: [a, b]"}
    for name in "ab":
        files[f"{name}/kustomization.yaml"] = f"resources: [../base]\nnamePrefix: {name}-"
    assert [workload.hosts[0] for workload in read(files)[0]] == ["a-web", "b-web"]


def test_common_labels_give_a_service_its_selector():
    files = {
        "kustomization.yaml": "resources: [all.yaml]\ncommonLabels: {part: web}",
        "all.yaml": [deployment("web"), service("site", selector=None)],
    }
    assert by_name(files)["web"].hosts[0] == "site"


def test_what_cannot_be_built_is_a_gap_and_the_rest_counts():
    kustomization = """
        bases: [../base]
        resources: ["https://example.com/acme/base?ref=v1"]
        components: [.]
        patches:
        - target: {kind: Deployment}
          patch: '[{"op": "remove", "path": "/nothing"}]'
    """
    workloads, gaps = read(BASE | {"prod/kustomization.yaml": kustomization})
    assert [workload.name for workload in workloads] == ["web"]
    assert [line for _, line, _ in gaps] == [2, 3, 6]


def test_a_cycle_of_bases_is_a_gap():
    files = {f"{n}/kustomization.yaml": f"resources: [../{(n + 1) % 3}]" for n in range(3)}
    assert read(files)[1] == [("2/kustomization.yaml", 1, "Not read: its bases include each other")]


def test_bases_that_double_each_other_end_at_a_limit():
    files = {f"{n}/kustomization.yaml": f"resources: [../{n + 1}, ../{n + 1}]" for n in range(25)}
    _, gaps = read(files | {"25/kustomization.yaml": "resources: []"})
    assert {reason for *_, reason in gaps} == {"Not read: the overlay includes too many files"}


@pytest.mark.parametrize(
    ("operation", "path", "fits"),
    [
        ("add", "/metadata/annotations/note", True),
        ("replace", "/spec/template/spec/serviceAccountName", True),
        ("add", "/metadata/labels/note", False),
        ("replace", "/spec/absent/note", False),
    ],
)
def test_an_operation_fits_where_kustomize_lets_it(operation, path, fits):
    patch = {
        "target": {"kind": "Deployment"},
        "patch": f"- {{op: {operation}, path: {path}, value: a}}",
    }
    overlay = {"resources": ["web.yaml"], "patches": [patch]}
    _, gaps = read({"kustomization.yaml": overlay, "web.yaml": deployment("web")})
    assert (gaps == []) == fits
