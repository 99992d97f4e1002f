import pytest

from archproof.deployment.kubernetes.helm.rendering import Renderer
from archproof.deployment.kubernetes.helm.syntax import Template
from tests.deployment.clusters import by_name, read, settings_of

VALUES = {"name": "web", "off": False, "port": 80, "urls": {"b": "z", "a": "x"}, "all": [1, 2, 3]}
# Helm gives these answers too.
RENDERINGS = [
    ('{{ urlquery "a b@c" }}', "a+b%40c"),
    ('{{ $ca := genCA "ca" 365 }}{{ if $ca.Cert }}made{{ end }}', "made"),
    ('{{ regexReplaceAll "(a+)b" "aab-ab" "${1}c" }} {{ regexMatch "^w" "web" }}', "aac-ac true"),
    ("a  {{- /* }} */ -}}\n b {{ `}}` }}", "ab }}"),
    ('{{ .Values.none | default "x" | upper | quote }}', '"X"'),
    ('{{ printf "%s-%v" .Values.name .Values.port | trunc 4 | trimSuffix "-" }}', "web"),
    ('{{ if .Values.off }}a{{ else if eq .Values.name "x" "web" }}b{{ else }}c{{ end }}', "b"),
    ("{{ with .Values.urls }}{{ .a }}{{ $.Values.name }}{{ end }}", "xweb"),
    ("{{ range $key, $url := .Values.urls }}{{ $key }}={{ $url }};{{ end }}", "a=x;b=z;"),
    ("{{ $n := 0 }}{{ range .Values.all }}{{ $n = add $n . }}{{ end }}{{ $n }}", "6"),
    ("{{ range until 5 }}{{ if eq . 2 }}{{ break }}{{ end }}{{ . }}{{ end }}", "01"),
    ("{{ range list }}a{{ else }}b{{ end }}", "b"),
    ('{{ define "t" }}<{{ .x }}>{{ end }}{{ template "t" dict "x" 1 }}', "<1>"),
    ('{{ tpl "{{ .Values.name }}" . }}', "web"),
    ("u:{{ toYaml .Values.urls | nindent 2 }}", "u:\n  a: x\n  b: z"),
    ('{{ (merge (dict "a" 1) .Values.urls).b }}{{ index .Values "urls" "a" }}', "zx"),
    ('{{ and .Values.off (fail "no") }} {{ or "" 1 }} {{ not 0 }}', "false 1 true"),
    ('{{ semverCompare ">=1.19-0" "v1.33.0" }} {{ semverCompare "<1.14" "1.33.0" }}', "true false"),
]
WORKLOAD = """
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: {{ .Chart.Name }}
    spec:
      template:
        spec:
          containers:
          - image: acme/{{ .Chart.Name }}
            env:
            {{- range $name, $value := .Values.env }}
            - name: {{ $name }}
              value: {{ $value | quote }}
            {{- end }}
            - name: DB_HOST
              value: {{ .Release.Name }}-postgresql
"""
CHART = {
    "shop/Chart.yaml": "name: shop",
    "shop/values.yaml": "env:\n  STOCK_URL: http://stock\n",
    "shop/templates/web.yaml": WORKLOAD,
}


@pytest.mark.parametrize(("text", "expected"), RENDERINGS)
def test_templates_render_as_in_helm(text, expected):
    template, renderer = Template(text, ("t", 1)), Renderer(1000, lambda *gap: pytest.fail(gap[2]))
    renderer.definitions |= template.definitions
    assert "".join(renderer.render(template.nodes, {"Values": VALUES}).chunks) == expected


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_evidence_is_the_line_of_the_value_or_of_the_template(newline):
    template = WORKLOAD.replace("\n    ", "\n").lstrip().replace("\n", newline)
    shop = by_name(CHART | {"shop/templates/web.yaml": template})["shop"]
    assert (shop.file, shop.line) == ("shop/templates/web.yaml", 2)
    assert [setting[1:4] for setting in shop.environment] == [
        ("http://stock", "shop/values.yaml", 2),
        ("shop-postgresql", "shop/templates/web.yaml", 16),
    ]


def test_each_file_of_values_is_a_variant():
    workloads, _ = read(CHART | {"shop/values-prod.yaml": "env: {STOCK_URL: 'http://big'}"})
    assert {w.variant: settings_of(w)["STOCK_URL"] for w in workloads} == {
        "": "http://stock",
        "prod": "http://big",
    }


def test_subcharts_library_charts_and_published_charts():
    workloads, gaps = read(
        {
            "shop/Chart.yaml": """
                name: shop
                dependencies:
                - {name: app, alias: orders, repository: "file://../app"}
                - {name: app, alias: beta, repository: "file://../app", condition: beta.enabled}
                - {name: redis, repository: "oci://example.com/charts"}
                - {name: mystery, repository: "oci://example.com/charts"}
            """,
            "shop/values.yaml": "beta: {enabled: false}\norders: {env: {A_URL: 'http://a'}}",
            "app/Chart.yaml": "name: app",
            "app/values.yaml": "env: {A_URL: 'http://z', B_URL: 'http://b'}",
            "app/templates/all.yaml": '{{ include "web" . }}',
            "app/charts/base/Chart.yaml": "name: base\ntype: library",
            "app/charts/base/templates/_all.tpl": '{{ define "web" }}' + WORKLOAD + "{{ end }}",
        }
    )
    redis, orders = workloads
    assert (redis.product, "shop-redis-master" in redis.hosts) == ("redis", True)
    assert (orders.name, [s.value for s in orders.environment[:2]]) == (
        "orders",
        ["http://a", "http://b"],
    )
    assert gaps == [("shop/Chart.yaml", 6, "Not read: this chart is not in the repository")]


def test_names_from_the_common_library_of_bitnami():
    chart = "name: shop\ndependencies: [{name: common, repository: 'oci://example.com/bitnami'}]"
    template = WORKLOAD.replace("{{ .Chart.Name }}", '{{ include "common.names.fullname" . }}')
    files = {"shop/values.yaml": "nameOverride: web", "shop/templates/web.yaml": template}
    assert list(by_name({"shop/Chart.yaml": chart, **files})) == ["shop-web"]


def test_a_part_that_cannot_be_rendered_gives_no_other_host():
    template = WORKLOAD.replace("{{ .Release.Name }}", "{{ mystery 1 }}")
    [shop], gaps = read(CHART | {"shop/templates/web.yaml": template})
    assert [gap[:2] for gap in gaps] == [("shop/templates/web.yaml", 16)]
    assert settings_of(shop) == {"STOCK_URL": "http://stock", "DB_HOST": "${UNKNOWN}-postgresql"}


@pytest.mark.parametrize(
    "text",
    [
        "{{ if 1 }}",
        "{{ end }}",
        "{{ .a",
        "{{ (1 }}",
        "{{ " + "'a'" * 99,
        "{{ $a := until 9999 }}{{ range until 9999 }}{{ $_ := has 1 $a }}{{ end }}",
        "a: b: hunter2",
        '{{ required "hunter2" .Values.none }}',
        "{{ " + "(" * 5000 + " }}",
        '{{ define "a" }}{{ include "a" . }}{{ include "a" . }}{{ end }}{{ include "a" . }}',
        "{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}",
        '{{ $a := "x" }}{{ range until 99 }}{{ $a = print $a $a }}{{ end }}',
        "{{ $a := list }}{{ range until 99 }}{{ $a = list $a $a }}{{ end }}{{ toYaml $a }}",
        '{{ $a := dict }}{{ set $a "a" $a }}',
        '{{ indent 99999999999 "" }}',
    ],
)
def test_a_bad_template_is_a_gap_and_the_rest_of_the_chart_counts(text):
    workloads, gaps = read(CHART | {"shop/templates/bad.yaml": text})
    assert [workload.name for workload in workloads] == ["shop"]
    assert [gap[:2] for gap in gaps] == [("shop/templates/bad.yaml", 1)]
    assert "hunter2" not in gaps[0][2]
