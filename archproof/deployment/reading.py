"""Joins what the readers of each format find."""

from archproof.deployment.applications import applications_in
from archproof.deployment.compose import compose_workloads
from archproof.deployment.files import Files
from archproof.deployment.settings.reading import settings_files_in, with_settings
from archproof.model.deployment import Deployment


def read_deployment(files: Files) -> Deployment:
    workloads = [*compose_workloads(files)]
    applications = with_settings(files, applications_in(files, workloads))
    served = settings_files_in(files, applications)
    return Deployment(tuple(applications), tuple(workloads), tuple(served), tuple(files.gaps))
