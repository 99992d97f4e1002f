"""Reads the deployment of a repository that a test writes as a mapping of paths to texts."""

from textwrap import dedent

from archproof.deployment.files import Files
from archproof.deployment.reading import read_deployment


def deployment_of(texts):
    return read_deployment(Files(texts.keys(), lambda path: dedent(texts[path]), "shop"))


def applications_of(texts):
    return {application.root: application for application in deployment_of(texts).applications}


def workloads_of(texts, variant=""):
    workloads = deployment_of(texts).workloads
    return {workload.name: workload for workload in workloads if workload.variant == variant}


def environment_of(holder):
    return {setting.key: setting.value for setting in holder.environment}
