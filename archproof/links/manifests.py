"""What a repository's applications and manifests tell the linker of its services and packages."""

from collections.abc import Iterator, Mapping, Sequence

from archproof.deployment.files import Files
from archproof.deployment.products import image_name
from archproof.deployment.projects import JVM_MANIFESTS
from archproof.links.hosts import exact_name
from archproof.links.libraries import required_name
from archproof.links.values import Package, Profile, ServiceName
from archproof.model.deployment import Application, Deployment, Workload

# Other manifests at the root are often shared by all the services of a monorepo.
_ONE_PROGRAM = (*JVM_MANIFESTS, ".csproj")


def profile_of(files: Files, deployment: Deployment, repo_names: Sequence[str]) -> Profile:
    """`deployment` is what `files` say."""
    packages = {
        Package(language.ecosystem, *offer)
        for language, manifest in files.manifests.values()
        for offer in manifest.offers
    }
    required = (name for _, manifest in files.manifests.values() for name in manifest.requires)
    applications = deployment.applications
    roots = {exact_name(name): app.root for app in applications for name in app.names}
    deployed = {host for workload in deployment.workloads for host in _hosts_of(workload, roots)}
    services = {ServiceName(exact_name(name.rpartition("/")[2]), "") for name in repo_names}
    services.update(
        ServiceName(exact_name(name), _prefix(application.root))
        for application in applications
        for name in application.names
    )
    programs = {_prefix(app.root) for app in applications if _holds_one_program(app)}
    return Profile(
        names=tuple(repo_names),
        services=tuple(sorted(services | deployed)),
        packages=tuple(sorted(packages)),
        requires=tuple(sorted({required_name(name) for name in required if name})),
        applications=tuple(sorted(programs.union(host.folder for host in deployed))),
        deployment=deployment,
    )


def _hosts_of(workload: Workload, roots: Mapping[str, str]) -> Iterator[ServiceName]:
    """A workload that is not built here is found among the applications by its image."""
    root = workload.root
    if root is None and workload.image and not workload.product:
        root = roots.get(exact_name(image_name(workload.image)))
    if root is not None:
        yield from (ServiceName(exact_name(host), _prefix(root), True) for host in workload.hosts)


def _holds_one_program(application: Application) -> bool:
    is_own_project = bool(application.root) or application.file.endswith(_ONE_PROGRAM)
    return application.is_program or (is_own_project and not application.is_library)


def _prefix(folder: str) -> str:
    return f"{folder}/" if folder else ""
