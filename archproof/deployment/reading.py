"""Joins what the readers of each format find."""

from archproof.deployment.applications import applications_in
from archproof.deployment.aspire.workloads import aspire_workloads
from archproof.deployment.builds import Planned
from archproof.deployment.compose.workloads import compose_workloads
from archproof.deployment.files import Files
from archproof.deployment.gateways.reading import with_forwards
from archproof.deployment.kubernetes.reading import kubernetes_workloads
from archproof.deployment.settings.reading import settings_files_in, with_settings
from archproof.deployment.spring import with_spring_name
from archproof.model.deployment import Deployment


def read_deployment(files: Files) -> Deployment:
    planned = [
        *compose_workloads(files),
        *map(Planned, kubernetes_workloads(files)),
        *aspire_workloads(files),
    ]
    applications, workloads = applications_in(files, planned)
    applications = list(map(with_spring_name, with_settings(files, applications)))
    applications, workloads = with_forwards(files, applications, workloads)
    served = settings_files_in(files, applications)
    return Deployment(tuple(applications), tuple(workloads), tuple(served), tuple(files.gaps))
