"""What a repository's build, settings and deployment files say. None of it holds a secret.

A `variant` is a profile, an overlay or an override file. It is "" for what holds without one.
"""

from typing import Literal, NamedTuple

from archproof.model.facts import Gap


class Setting(NamedTuple):
    key: str  # as it is written
    value: str  # other settings appear in it as `${KEY}` or `${KEY:default}`
    file: str
    line: int
    variant: str = ""


ANY_KEY = "*"


class UnreadSetting(NamedTuple):
    """A variable whose value is not kept. `ANY_KEY` stands for those of a file that is missing."""

    key: str
    file: str
    line: int


class SettingsFile(NamedTuple):
    """A file that a config server hands to the applications of a name."""

    application: str  # "application" stands for all of them
    settings: tuple[Setting, ...]


# "prefix" takes any path that starts so. "segments" takes `/a` and `/a/b`, but not `/ab`.
PathMatch = Literal["exact", "prefix", "segments", "regex"]


class Rewrite(NamedTuple):
    """Replaces the first match of a regular expression in a path. Without one, it does nothing."""

    pattern: str
    replacement: str  # groups appear in it as `$1` or `$<name>`
    is_last: bool = False  # if it matches, the later ones are skipped


# Two targets that are no address.
SAME_GATEWAY = "."  # the rewritten request is routed again
EVERY_SERVICE = "*"  # each service that the registry knows is routed to under its name


class Forward(NamedTuple):
    """One route of a gateway.

    Of the routes that take a request, the highest `priority` wins, then an exact path, then the
    longest. Routes that tie share the requests.
    """

    path: str  # a regular expression is searched for, so it needs its own `^`
    target: str  # a URL or `host:port`, with settings as in a `Setting`; "" if nothing is sent on
    file: str
    line: int
    match: PathMatch = "segments"
    replacement: str | None = None  # for the part of the path that matched; None keeps it
    rewrites: tuple[Rewrite, ...] = ()  # applied next; last, the target's own path is put in front
    priority: int = 0
    methods: tuple[str, ...] = ()  # in upper case; none stands for all
    hosts: tuple[str, ...] = ()  # the virtual hosts that have it, such as `*.shop.io`; none for all
    is_conditional: bool = False  # it also tests a header or the like, so it hides no other route
    variant: str = ""
    listener: str = ""  # only the routes of one listener compete, such as those of a `server` block
    ports: tuple[int, ...] = ()  # those of the listener, if they are known


class Requirement(NamedTuple):
    """A package that a manifest depends on."""

    name: str
    file: str
    line: int


class Application(NamedTuple):
    """A folder of source that may be run. It is a service if it is deployed or acts as one."""

    root: str  # "" is the top of the repository
    name: str  # its application or package name, else its folder's
    file: str  # the manifest or Dockerfile that shows it; "" for a repository with neither
    names: tuple[str, ...] = ()  # all that it is called, also as an image
    is_program: bool = False  # its own files say that it is run
    is_library: bool = False  # other code depends on it, and nothing says that it is run
    product: str | None = None  # the well-known product that it is built on, such as "nginx"
    ports: tuple[int, ...] = ()  # those on which it listens unless a deployment says otherwise
    requires: tuple[Requirement, ...] = ()
    environment: tuple[Setting, ...] = ()  # what its image sets
    settings: tuple[Setting, ...] = ()  # its own files'; a later one overrides an earlier one
    forwards: tuple[Forward, ...] = ()
    owners: tuple[str, ...] = ()  # by CODEOWNERS


class Workload(NamedTuple):
    """Something that a deployment runs: a Compose service, a Deployment or an Ingress."""

    name: str
    file: str
    line: int
    deployment: str  # it is the same for the workloads that are started together
    variant: str = ""
    image: str | None = None
    root: str | None = None  # of the `Application` from which it is built, if its file says so
    product: str | None = None
    hosts: tuple[str, ...] = ()  # every name that resolves to it, in lower case
    ports: tuple[int, ...] = ()  # those at which the machine that runs it reaches it
    exposed_at: tuple[str, int] | None = None  # the file and line that open it to the outside
    environment: tuple[Setting, ...] = ()  # with the settings on its command line
    mounts: tuple[str, ...] = ()  # the files and folders of this repository that it is given
    forwards: tuple[Forward, ...] = ()
    labels: tuple[Setting, ...] = ()  # those that Traefik reads
    aliases: tuple[tuple[str, str], ...] = ()  # hosts that it may call, and what each stands for
    unread_settings: tuple[UnreadSetting, ...] = ()


CatalogRelation = Literal["dependsOn", "dependencyOf", "providesApis", "consumesApis"]
NODE_ANNOTATION = "archproof/node-id"  # says which node of the map an entity describes
NO_OWNER = "unknown"  # Backstage requires an owner, and its own importer writes this one


class CatalogReference(NamedTuple):
    relation: CatalogRelation
    target: str  # as it is written, such as `component:default/orders`
    file: str
    line: int


class CatalogEntry(NamedTuple):
    """An entity of Backstage's catalog."""

    kind: str  # in lower case, such as "component", "api" or "resource"
    name: str
    file: str
    line: int
    type: str | None = None
    owner: str | None = None
    system: str | None = None
    tags: tuple[str, ...] = ()
    references: tuple[CatalogReference, ...] = ()
    namespace: str = "default"
    title: str | None = None
    node_id: str | None = None


class Deployment(NamedTuple):
    """All of the above, for one repository."""

    applications: tuple[Application, ...] = ()
    workloads: tuple[Workload, ...] = ()
    settings_files: tuple[SettingsFile, ...] = ()
    gaps: tuple[Gap, ...] = ()
    catalog: tuple[CatalogEntry, ...] = ()
