"""Which containers of a pod are part of the system, and which only assist another."""

import re

from archproof.deployment.products import image_name, product_of_image, products
from archproof.formats.yaml_tree import Table

_SIDECAR = re.compile(
    r"sidecar|cloud-?sql|istio|proxyv2|linkerd|daprd|oauth2?-proxy|rbac-proxy|exporter|reloader"
    r"|(?:^|[ -])(?:agent|metrics|logger|git-sync)(?: |$)"
)
_MAIN_FIRST = ("", "datastore", "broker", "gateway", "platform", "tool")  # "" is no product


def main_container(containers: list[Table], workload_name: str) -> Table:
    """An application before any product, and then the one that the workload is named after."""

    def rank(container: Table) -> tuple[bool, int, bool]:
        names = container.text("name") or "", image_name(container.text("image") or "")
        kind = product_kind(container)
        is_sidecar = _SIDECAR.search(" ".join(names)) is not None and workload_name not in names
        is_namesake = any(name and name in workload_name for name in names)
        # In the pod `mongo`, an unknown image only assists. In the pod `web`, nginx does.
        is_its_product = kind != "gateway" and names[1] and names[1] in workload_name
        return is_sidecar, 0 if is_its_product else _MAIN_FIRST.index(kind), not is_namesake

    return min(containers, key=rank)


def product_of(container: Table) -> str | None:
    return product_of_image(container.text("image") or "")


def product_kind(container: Table) -> str:
    return products()[name].kind if (name := product_of(container)) else ""
