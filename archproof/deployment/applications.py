"""The folders of a repository that hold an application or a library."""

from collections.abc import Sequence

from archproof.deployment.files import Files
from archproof.deployment.products import product_of_image
from archproof.languages import LANGUAGES
from archproof.model.deployment import Application, Workload
from archproof.model.folders import parent


def applications_in(files: Files, workloads: Sequence[Workload]) -> list[Application]:
    """There is one for each workload's `root`, and always at least one."""
    manifests = "|".join(filter(None, (language.manifest_names for language in LANGUAGES)))
    shown_by = {workload.root: "" for workload in workloads if workload.root is not None}
    shown_by |= {
        parent(path): path for path in (*files.named(manifests), *files.named("Dockerfile"))
    }
    applications = []
    for root, path in sorted((shown_by or {"": ""}).items()):
        name = root.rpartition("/")[2] or files.repository_name
        is_image = path.endswith("Dockerfile")
        lines = (files.text(path) or "").splitlines() if is_image else []
        bases = [line.split()[1] for line in lines if line.startswith("FROM ")]
        product = product_of_image(bases[-1]) if bases else None
        applications.append(Application(root, name, path, (name,), is_image, product=product))
    return applications
