"""Joins what the readers of each format find."""

from archproof.deployment.applications import applications_in
from archproof.deployment.aspire.workloads import aspire_workloads
from archproof.deployment.builds import Planned
from archproof.deployment.catalog import catalog_entries
from archproof.deployment.code_owners import CodeOwners
from archproof.deployment.compose.workloads import compose_workloads
from archproof.deployment.files import Files
from archproof.deployment.gateways.reading import with_forwards
from archproof.deployment.kubernetes.reading import kubernetes_workloads
from archproof.deployment.settings.reading import settings_files_in, with_settings
from archproof.deployment.settings.secrets import safe_image
from archproof.deployment.spring import with_spring_name
from archproof.model.deployment import Deployment
from archproof.model.folders import join


def read_deployment(files: Files) -> Deployment:
    planned = [
        *compose_workloads(files),
        *map(Planned, kubernetes_workloads(files)),
        *aspire_workloads(files),
    ]
    applications, workloads = applications_in(files, planned)
    applications = list(map(with_spring_name, with_settings(files, applications)))
    workloads = [run._replace(image=run.image and safe_image(run.image)) for run in workloads]
    applications, workloads = with_forwards(files, applications, workloads)
    served = settings_files_in(files, applications)
    owners = CodeOwners(files)
    # The owners of a folder are those of any ordinary file in it.
    owned = (app._replace(owners=owners.of(join(app.root, "file"))) for app in applications)
    catalog = tuple(catalog_entries(files))
    return Deployment(tuple(owned), tuple(workloads), tuple(served), tuple(files.gaps), catalog)
