"""What a repository's build, settings and deployment files say. None of it holds a secret.

A `variant` is a profile, an overlay or an override file. It is "" for what holds without one.
"""

from typing import NamedTuple

from archproof.model.facts import Gap


class Setting(NamedTuple):
    key: str  # as it is written
    value: str  # other settings appear in it as `${KEY}` or `${KEY:default}`
    file: str
    line: int
    variant: str = ""


class SettingsFile(NamedTuple):
    """A file that a config server hands to the applications of a name."""

    application: str  # "application" stands for all of them
    settings: tuple[Setting, ...]


class Forward(NamedTuple):
    """One route of a gateway."""

    prefix: str  # of the paths that it takes
    target: str  # a URL or a host, in which settings appear as they do in a `Setting`
    replacement: str  # what the provider gets in place of the prefix
    file: str
    line: int
    variant: str = ""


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


class Deployment(NamedTuple):
    """All of the above, for one repository."""

    applications: tuple[Application, ...] = ()
    workloads: tuple[Workload, ...] = ()
    settings_files: tuple[SettingsFile, ...] = ()
    gaps: tuple[Gap, ...] = ()
