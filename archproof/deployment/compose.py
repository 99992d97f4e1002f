"""The services of Compose files."""

from collections.abc import Iterator

from archproof.deployment.files import Files
from archproof.deployment.products import product_of_image
from archproof.deployment.settings.secrets import safe_settings
from archproof.formats.yaml_tree import Table
from archproof.model.deployment import Setting, Workload
from archproof.model.folders import join, parent


def compose_workloads(files: Files) -> Iterator[Workload]:
    for path in files.named(r"(?:docker-)?compose.*\.ya?ml"):
        for document in files.documents(path):
            services = document.table("services") if isinstance(document, Table) else Table()
            for name in services:
                yield _workload(path, name, services.lines[name], services.table(name))


def _workload(path: str, name: str, line: int, service: Table) -> Workload:
    context = service.text("build") or service.table("build").text("context")
    image, variables = service.text("image"), service.table("environment")
    environment = (
        Setting(key, variables.text(key) or "", path, variables.lines[key]) for key in variables
    )
    return Workload(
        name,
        path,
        line,
        deployment=f"compose {parent(path)}",
        image=image,
        root=None if context is None else join(parent(path), context),
        product=product_of_image(image) if image else None,
        hosts=(name.lower(),),
        environment=safe_settings(environment),
    )
