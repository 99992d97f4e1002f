"""Which containers of a pod are part of the system, and which only assist another."""

import re

from archproof.deployment.products import image_name, product_of_image, products
from archproof.formats.yaml_tree import Table

_SIDECAR = re.compile(
    r"sidecar|cloud-?sql|istio|proxyv2|linkerd|daprd|oauth2?-proxy|rbac-proxy|exporter|reloader"
    r"|(?:^|[ -])(?:agent|metrics|logger|git-sync)(?: |$)"
)


def main_container(containers: list[Table], workload_name: str) -> Table:
    """The application, else a store or a broker, else a proxy. Its name breaks a tie."""

    def rank(container: Table) -> tuple[bool, int, bool]:
        names = container.text("name") or "", image_name(container.text("image") or "")
        is_namesake = any(name and name in workload_name for name in names)
        order = ("", "datastore", "broker", "gateway", "platform", "tool")
        is_sidecar = _SIDECAR.search(" ".join(names)) and workload_name not in names
        kind = (
            "" if is_namesake and product_kind(container) != "gateway" else product_kind(container)
        )
        return bool(is_sidecar), order.index(kind), bool(product_kind(container)) or not is_namesake

    return min(containers, key=rank)


def product_of(container: Table) -> str | None:
    return product_of_image(container.text("image") or "")


def product_kind(container: Table) -> str:
    return products()[name].kind if (name := product_of(container)) else ""
