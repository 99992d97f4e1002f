"""Stands in for the published charts of well-known products, which are not in the repository."""

from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from archproof.deployment.kubernetes.helm.charts import Dependency
from archproof.deployment.kubernetes.helm.syntax import Template
from archproof.deployment.kubernetes.helm.values import as_text
from archproof.deployment.kubernetes.operators import stand_in
from archproof.deployment.kubernetes.resources import Resource, Text
from archproof.deployment.products import product_of_image

# What the charts of Bitnami and of the products' makers put after the name of each Service.
_SERVICE_ENDINGS = {
    "postgres": ("-hl", "-primary", "-read", "-pgpool"),
    "mysql": ("-primary", "-secondary"),
    "redis": ("-master", "-primary", "-replicas"),
    "kafka": ("-controller-headless", "-broker-headless"),
    "elasticsearch": ("-master",),
    "jaeger": ("-collector", "-agent", "-query"),
    "prometheus": ("-server",),
}


def common_library(dependency: Dependency) -> Template:
    """Its lines are not in the repository, so they all count as that of the dependency."""
    text = files(__package__).joinpath("common.tpl").read_text("utf-8")
    return Template(text.replace("\n", " "), dependency.entry["name"].location)


def published_resources(
    dependency: Dependency, release: str, values: Mapping[str, Any]
) -> list[Resource]:
    """A workload and its Services, or nothing if the chart is of no well-known product."""
    chart: Text = dependency.entry["name"]
    image = chart.removesuffix("-cluster").removesuffix("-sharded").removesuffix("-ha")
    if not (product := product_of_image(image)):
        return []
    name = as_text(values.get("nameOverride")) or dependency.name
    name = release if name in release else f"{release}-{name}"
    name = as_text(values.get("fullnameOverride")) or name
    endings = ("", "-headless", *_SERVICE_ENDINGS.get(product, ()))
    return stand_in(name, image, endings, chart.location)
