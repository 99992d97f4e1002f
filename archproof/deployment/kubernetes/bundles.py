"""Sorts a repository's Kubernetes files into the sets that are applied together."""

from collections.abc import Iterator, Sequence

from archproof.deployment.files import Files
from archproof.deployment.kubernetes.cluster import Cluster
from archproof.deployment.kubernetes.helm.releases import Releases
from archproof.deployment.kubernetes.kustomize import Kustomizations
from archproof.deployment.kubernetes.manifests import manifest_resources
from archproof.deployment.kubernetes.operators import operated_resources
from archproof.deployment.kubernetes.resources import Bundle
from archproof.deployment.kubernetes.workloads import BundleReader
from archproof.model.deployment import Workload


def bundled_workloads(
    files: Files, manifests: Sequence[str], kustomizations: Sequence[str], charts: Sequence[str]
) -> Iterator[Workload]:
    overlays = Kustomizations(files, kustomizations)
    bundles = list(overlays.bundles())
    if charts:
        bundles += Releases(files, charts).bundles()
    plain = (path for path in manifests if path not in overlays.used_files)
    resources = [resource for path in plain for resource in manifest_resources(files, path)]
    bundles.append(Bundle("kubernetes", "", resources))
    for bundle in bundles:
        bundle.resources.extend(list(operated_resources(files, bundle.resources)))
    shared = {
        variant: Cluster(
            [r for bundle in bundles if bundle.variant in ("", variant) for r in bundle.resources]
        )
        for variant in {bundle.variant for bundle in bundles}
    }
    for bundle in bundles:
        yield from BundleReader(files, bundle, shared[bundle.variant]).workloads()
