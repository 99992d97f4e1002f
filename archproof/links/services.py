"""Which service a file belongs to, and how well a name fits that service."""

from enum import Enum, IntEnum
from typing import NamedTuple

from archproof.links.hosts import CalledName, exact_name, loose_name
from archproof.links.libraries import ecosystem_of
from archproof.links.systems import Distance
from archproof.links.values import Profile, ServiceName, Site
from archproof.model.refs import family_of, short_name_of

# A folder with one of these names holds one service in each of its subfolders.
_SERVICE_PARENTS = ("apps", "cmd", "microservices", "packages", "services")


class Relation(Enum):
    """Whether the two ends of a call run in one service."""

    SAME = "same"
    SEPARATE = "separate"
    UNKNOWN = "unknown"


class Spelling(IntEnum):
    EXACT = 0
    LOOSE = 1
    INNER = 2  # the name of a part of a service, such as a component or a folder
    INNER_LOOSE = 3


class NameMatch(NamedTuple):
    """How well a called name fits a provider. The least is the best."""

    spelling: Spelling
    distance: Distance
    source: int  # a Compose name comes before a project's, and that before the repository's
    lacks_inner_name: bool  # it tells apart the services that share their repository's name


def relation(call: Site, served: Site, profile: Profile) -> Relation:
    """Whether both ends run in one service. `profile` is that of the provider's repository."""
    files = call.placed.file, served.placed.file
    languages = {ecosystem_of(file) for file in files}
    if call.repo_id != served.repo_id or (len(languages) > 1 and None not in languages):
        return Relation.SEPARATE
    components = {family_of(site.placed.subject or "") for site in (call, served)}
    if len({node for component, node in profile.nodes if component in components}) > 1:
        return Relation.SEPARATE
    projects = {project_of(file, profile) for file in files}
    if projects.issubset(profile.applications):
        return Relation.SEPARATE if len(projects) > 1 else Relation.SAME
    if len(projects) > 1:  # a library may be part of the provider, or of another program
        return Relation.UNKNOWN
    project = projects.pop()
    tops = {_top_folder(file, project) for file in files}
    return Relation.UNKNOWN if len(tops - {""}) > 1 else Relation.SAME


def is_within_one_service(first: Site, second: Site, profile: Profile) -> bool:
    """Whether neither the layout of the repository nor its spec sets the two apart."""
    return first.party == second.party and relation(first, second, profile) == Relation.SAME


def home_of(file: str, profile: Profile) -> str:
    """The folder that the files of one service share, as far as the layout tells."""
    project = project_of(file, profile)
    return project if project in profile.applications else project + _top_folder(file, project)


def is_one_package(call: Site, served: Site, profile: Profile) -> bool:
    """Whether one manifest publishes both ends, and neither lies in a folder of services."""
    files = call.placed.file, served.placed.file
    project, other = (project_of(file, profile) for file in files)
    if project != other or any("/" in _top_folder(file, project) for file in files):
        return False
    packages = [
        package for package in profile.packages if package.ecosystem == ecosystem_of(files[0])
    ]
    ours, theirs = (
        {p.name for p in packages if not p.root or file.startswith(f"{p.root}/")} for file in files
    )
    return not ours.isdisjoint(theirs)


def is_repository_name(name: str, profile: Profile) -> bool:
    """Whether the whole repository has exactly this name."""
    return ServiceName(name, "") in profile.services


def is_in_application(site: Site, profile: Profile) -> bool:
    return project_of(site.placed.file, profile) in profile.applications


def name_match(
    called: CalledName, call: Site, served: Site, profile: Profile, distance: Distance
) -> NameMatch | None:
    """How a name fits the provider, whose repository has this profile and distance."""
    name, file, loose = called.name, served.placed.file, loose_name(called.name)
    declared = [service for service in profile.services if file.startswith(service.folder)]
    component = exact_name(short_name_of(served.placed.subject or ""))
    inner, own = {component}, set()
    if distance == Distance.SAME_REPOSITORY:
        inner.update(map(exact_name, file.split("/")[:-1]))
        own = _undeclared_names(call, served, profile, inner, component)
        if called.is_host:
            ends = relation(call, served, profile)
            declared = [s for s in declared if s.name == name or not _is_callers(s, call, ends)]
    lacks_inner_name = loose not in map(loose_name, inner)
    matches = [
        NameMatch(
            Spelling.EXACT if known == name else Spelling.LOOSE, distance, source, lacks_inner_name
        )
        for known, source in (
            *((service.name, _source_of(service)) for service in declared),
            *((known, 2) for known in own),
        )
        if loose_name(known) == loose
    ]
    if not lacks_inner_name:
        spelling = Spelling.INNER if name in inner else Spelling.INNER_LOOSE
        matches.append(NameMatch(spelling, distance, 0, False))
    return min(matches, default=None)


def _is_callers(service: ServiceName, call: Site, ends: Relation) -> bool:
    """Whether this is the caller's own name, so that another spelling means another service.

    `orders-api` calls `orders-service`. But `shop-api` may well be a part of the repository `shop`.
    """
    if ends == Relation.SEPARATE or not call.placed.file.startswith(service.folder):
        return False
    return ends == Relation.SAME or service.name != loose_name(service.name)


def _source_of(service: ServiceName) -> int:
    return 0 if service.is_deployed else 1 if service.folder else 2


def _undeclared_names(
    call: Site, served: Site, profile: Profile, inner: set[str], component: str
) -> set[str]:
    """The names of a service that has no manifest of its own: its component and its folders."""
    file, project = served.placed.file, project_of(served.placed.file, profile)
    names = set()
    if relation(call, served, profile) != Relation.SAME:
        names = {component} if project in profile.applications else set(inner)
    # One image may be started as several services, each from a top folder of its own.
    top = _top_folder(file, project)
    if not project and top != _top_folder(call.placed.file, project):
        names.add(exact_name(top.rpartition("/")[2]))
    return names - {""}


def project_of(file: str, profile: Profile) -> str:
    """The deepest folder around the file that has a manifest, else the root."""
    folders = (service.folder for service in profile.services if file.startswith(service.folder))
    return max(folders, key=len, default="")


def _top_folder(file: str, project: str) -> str:
    """The first folder on the way from the project to the file, or "" if there is none."""
    folders = file.removeprefix(project).split("/")[:-1]
    return "/".join(folders[: 2 if folders and folders[0] in _SERVICE_PARENTS else 1])
