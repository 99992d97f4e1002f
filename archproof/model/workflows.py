"""A GitHub Actions workflow, as its rules see it.

Its guards compare two paths, `EVENT` and `REF`. Beside `==` and `!=` their relations are `starts`,
`ends`, `contains` and `like` (one of GitHub's filter patterns), each also with `!` before it.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from archproof.model.behaviour import Guard

EVENT, REF = ("event",), ("ref",)
BRANCHES, TAGS = "refs/heads/", "refs/tags/"
PULL_REQUEST_EVENTS = ("pull_request", "pull_request_target")


class Action(NamedTuple):
    verb: str  # publish, deploy or release
    node_name: str  # the action leads to the node of this name, or else to the first of this type
    node_type: str
    evidence: str  # the part of the step that performs the action
    line: int
    guard: Guard  # the runs of its step in which it happens


TO_NPM = ("publish", "npm_registry", "package_registry")
TO_IMAGES = ("publish", "container_registry", "container_registry")
TO_RELEASES = ("release", "github_releases", "release_host")
TO_PAGES = ("deploy", "github_pages", "static_host")
DESTINATIONS = (TO_NPM, TO_IMAGES, TO_RELEASES, TO_PAGES)  # the first three fields of an action


class Step(NamedTuple):
    line: int
    texts: Sequence[str]  # its name, `uses` and `run`
    guard: Guard  # the runs of its job in which it runs
    actions: Sequence[Action]


class Grant(NamedTuple):
    scope: str  # "*" for `write-all` and `read-all`
    access: str
    line: int


class Job(NamedTuple):
    name: str
    needs: Sequence[str]
    guard: Guard  # the runs in which it starts, given the conditions of the jobs that it needs
    grants: Sequence[Grant] | None  # None if the job has no `permissions`
    steps: Sequence[Step]
    calls: str | None  # the path of the workflow of this repository that it calls, if any


class Workflow(NamedTuple):
    path: str
    triggers: Mapping[str, Guard]  # by event
    grants: Sequence[Grant] | None
    jobs: Mapping[str, Job]  # each job comes after those that it needs

    @property
    def is_only_called(self) -> bool:
        return list(self.triggers) == ["workflow_call"]
