"""The folders of a repository that hold an application or a library."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from archproof.deployment.builds import Build, Built, Planned
from archproof.deployment.dockerfiles import DOCKERFILE_NAMES, image_settings, is_for_tools
from archproof.deployment.files import Files
from archproof.deployment.products import image_name, image_tag
from archproof.deployment.projects import Project, folder_name, projects_in
from archproof.deployment.settings.secrets import safe_settings
from archproof.deployment.skaffold import skaffold_builds
from archproof.deployment.sources import Sources
from archproof.deployment.spring import with_spring
from archproof.deployment.variables import with_jvm_options
from archproof.model.deployment import Application, Workload
from archproof.model.folders import upwards


def applications_in(
    files: Files, planned: Sequence[Planned]
) -> tuple[list[Application], list[Workload]]:
    """There is one application for each workload's `root`, and always at least one."""
    projects = projects_in(files)
    sources = Sources(files, projects)
    by_skaffold = list(skaffold_builds(files))
    declared = [*(build for _, build in planned if build), *by_skaffold]
    built = sources.resolve([*declared, *_lone_builds(files, declared)])
    workloads = [
        _placed(workload, built[build]) if build else workload for workload, build in planned
    ]
    images: dict[str, dict[Build, Built]] = defaultdict(dict)
    for build, result in built.items():
        # An image that nothing deploys and that holds no code may be only a base or a toolbox.
        holds_code = result.root in projects or result.root in files.code_folders
        if result.root is not None and (build.name or holds_code or result.image.product):
            images[result.root][build] = result
    applications = {root: _of_project(project, sources) for root, project in projects.items()}
    applications |= _programs(files, projects, sources, images)
    for root in {*images, *(w.root for w in workloads if w.root is not None)} - applications.keys():
        applications[root] = _of_folder(files, root, applications)
    roots = _roots_by_image(workloads, {build.name: built[build].root for build in by_skaffold})
    for root, application in applications.items():
        names = [image_name(image) for image in roots if roots[image] == root]
        application = _with_images(application, images.get(root, {}), names)
        is_support = root in projects and projects[root].is_support
        applications[root] = with_spring(files, application, is_support)
    workloads = [_with_known_root(workload, roots, applications) for workload in workloads]
    return _with_repository(files, _with_shared_code(files, applications, projects)), workloads


def _lone_builds(files: Files, declared: Sequence[Build]) -> Iterator[Build]:
    used = {build.dockerfile for build in declared}
    for path in files.named(DOCKERFILE_NAMES):
        if path not in used and not is_for_tools(path):
            yield Build(path)


def _placed(workload: Workload, built: Built) -> Workload:
    """A product's image holds its configuration as a mount would."""
    product = built.image.product
    mounts = (*workload.mounts, *(filter(None, built.copied) if product else ()))
    return workload._replace(root=built.root, product=product, mounts=tuple(dict.fromkeys(mounts)))


def _roots_by_image(
    workloads: Sequence[Workload], by_skaffold: Mapping[str, str | None]
) -> dict[str, str]:
    """Images go without their tags. One that runs several applications names none of them."""
    roots = defaultdict(set)
    for image, root in (*((w.image, w.root) for w in workloads), *by_skaffold.items()):
        if image and root is not None:
            roots[image.removesuffix(image_tag(image))].add(root)
    return {image: folders.pop() for image, folders in roots.items() if len(folders) == 1}


def _with_known_root(
    workload: Workload, roots: Mapping[str, str], applications: Mapping[str, Application]
) -> Workload:
    """Another file may build its image. Or the image is named like the product that we build."""
    if workload.root is not None or (image := workload.image) is None:
        return workload
    alike = (
        root
        for root, application in applications.items()
        if workload.product and application.product == workload.product
        if application.requires and image_name(image) in application.names
    )
    return workload._replace(
        root=roots.get(image.removesuffix(image_tag(image)), next(alike, None))
    )


def _of_project(project: Project, sources: Sources) -> Application:
    is_program = project.is_program or len(sources.programs_of(project)) == 1
    is_library = project.is_support or (
        not is_program and (project.is_workspace or project.is_required)
    )
    return Application(
        project.root,
        project.names[0],
        project.file,
        project.names,
        is_program=is_program and not is_library,
        is_library=is_library,
        requires=project.requires,
    )


def _of_folder(files: Files, root: str, projects: Mapping[str, Application]) -> Application:
    """It has the dependencies of the manifest above it, if it has code."""
    around = next((projects[above] for above in upwards(root) if above in projects), None)
    requires = around.requires if around and root in files.code_folders else ()
    name = folder_name(files, root)
    return Application(root, name, "", (name,), requires=requires)


def _programs(
    files: Files,
    projects: Mapping[str, Project],
    sources: Sources,
    images: Mapping[str, Mapping[Build, Built]],
) -> dict[str, Application]:
    """The programs of a module that has several, unless an image shows that it is one service."""
    programs = {}
    for root, project in projects.items():
        folders = sources.programs_of(project)
        is_whole = any(not built.is_template for built in images.get(root, {}).values())
        is_split = not is_whole and (not root or not images.keys().isdisjoint(folders))
        if is_split and len(folders) > 1 and root not in folders and not project.is_support:
            for folder in folders:
                name = folder_name(files, folder)
                programs[folder] = Application(
                    folder, name, project.file, (name,), requires=project.requires
                )
    return programs


def _with_images(
    application: Application, images: Mapping[Build, Built], image_names: Sequence[str]
) -> Application:
    """The first image gives the environment. It is the one that a deployment names, if any."""
    images = {build: built for build, built in images.items() if not built.is_template}
    if not images:
        return application
    build, (_, image, *_) = next(iter(images.items()))
    deployed_as = {built.image.product for build, built in images.items() if build.name}
    is_run = not application.is_library or bool(deployed_as or image.command or image.entrypoint)
    names = (*application.names, *image_names)
    environment = with_jvm_options(image_settings(image, build.dockerfile or ""))
    return application._replace(
        file=application.file or build.dockerfile or "",
        names=tuple(dict.fromkeys(filter(None, names))),
        is_program=is_run,
        product=image.product if len(deployed_as) < 2 else None,  # Else each workload has its own.
        ports=tuple(dict.fromkeys(port for built in images.values() for port in built.image.ports)),
        environment=safe_settings(environment),
    )


def _with_shared_code(
    files: Files, applications: Mapping[str, Application], projects: Mapping[str, Project]
) -> list[Application]:
    """A project that is not run itself is a library if several of its folders are applications."""
    parts = Counter(
        next((above for above in upwards(root) if above in projects), None)
        for root, application in applications.items()
        if root not in projects and root in files.code_folders and not application.product
    )
    return [
        application._replace(
            is_library=not application.is_program and (application.is_library or parts[root] > 1)
        )
        for root, application in sorted(applications.items())
    ]


def _with_repository(files: Files, applications: list[Application]) -> list[Application]:
    """The application at the top, or else the only one, also answers to the repository's name.

    The top is an application even without a manifest, if most of the code lies in no other.
    """
    name, roots = files.repository_name, {application.root for application in applications}
    prefixes = tuple(f"{root}/" for root in roots)
    held = len(files.code) if "" in roots else sum(path.startswith(prefixes) for path in files.code)
    if not applications or held * 2 < len(files.code):
        applications = [Application("", name, "", (name,)), *applications]
    own = [a.root for a in applications if a.root in files.code_folders and not a.is_library]
    answering = {"", *own} if len(own) == 1 else {""}
    return [
        application._replace(names=tuple(dict.fromkeys((*application.names, name))))
        if application.root in answering
        else application
        for application in applications
    ]
