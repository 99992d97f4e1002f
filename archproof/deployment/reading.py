"""Joins what the readers of each format find."""

from archproof.deployment.applications import applications_in
from archproof.deployment.compose import compose_workloads
from archproof.deployment.files import Files
from archproof.model.deployment import Deployment


def read_deployment(files: Files) -> Deployment:
    workloads = [*compose_workloads(files)]
    applications = applications_in(files, workloads)
    return Deployment(tuple(applications), tuple(workloads), gaps=tuple(files.gaps))
