"""How an image is made, and what comes of it."""

from typing import NamedTuple

from archproof.deployment.dockerfiles import Image
from archproof.model.deployment import Workload


class Build(NamedTuple):
    """One way to make an image, as a Compose file, a Skaffold file or a Dockerfile alone has it."""

    dockerfile: str | None
    context: str | None = None  # None if nothing says
    target: str | None = None
    arguments: tuple[tuple[str, str], ...] = ()
    name: str = ""  # of the service or the image
    run_words: tuple[str, ...] = ()  # the command and working folder that replace the image's
    mounts: tuple[str, ...] = ()


class Planned(NamedTuple):
    """A workload whose `root` follows from its build, if it has one."""

    workload: Workload
    build: Build | None = None


class Built(NamedTuple):
    root: str | None  # None for a ready-made product that has no folder to itself
    image: Image
    copied: tuple[str, ...] = ()  # the files and folders of the repository that it holds
    is_template: bool = False  # it builds whichever program an argument names, and none is given
