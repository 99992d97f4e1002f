"""Kubernetes objects whose values remember their lines through patches and templates."""

from collections.abc import Callable, Iterable, Iterator
from itertools import count
from typing import Any, NamedTuple

from archproof.formats.yaml_tree import Table

Location = tuple[str, int]  # a file and a line

# An alias stands for a whole tree, so a short file can spell billions of values.
MAX_VALUES = 200_000


class Unreadable(Exception):
    """Its message is the reason for a gap, so it never quotes a value."""

    def __init__(self, reason: str, location: Location | None = None) -> None:
        super().__init__(reason)
        self.reason, self.location = reason, location


class Text(str):
    """A string, with the place where it is written."""

    location: Location
    # If it holds the lines of a file, this gives the place of each.
    locate: Callable[[int], Location] | None = None

    @property
    def is_whole_file(self) -> bool:
        return self.locate is not None and self.locate(1) == (self.location[0], 1)

    def location_of_line(self, line: int) -> Location:
        return self.locate(line) if self.locate else self.location


def text_at(value: str, location: Location) -> Text:
    text = Text(value)
    text.location = location
    return text


class Resource(NamedTuple):
    body: Table
    former_names: tuple[str, ...] = ()  # those that it had before Kustomize renamed it

    @property
    def kind(self) -> str:
        """Knative's `Service` is a workload, so it gets a kind of its own."""
        is_knative = "knative" in (self.body.text("apiVersion") or "")
        return f"{'Knative' if is_knative else ''}{self.body['kind']}"

    @property
    def metadata(self) -> Table:
        return self.body.table("metadata")

    @property
    def spec(self) -> Table:
        return self.body.table("spec")

    @property
    def name(self) -> str:
        return str(self.metadata.text("name") or "")

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.former_names, self.name)

    @property
    def namespace(self) -> str:
        """It is "" if whoever applies the file chooses it."""
        return str(self.metadata.text("namespace") or "")

    @property
    def location(self) -> Location:
        kind: Text = self.body["kind"]
        return kind.location

    def location_of(self, value: object) -> Location:
        return value.location if isinstance(value, Text) else self.location


class Bundle(NamedTuple):
    """The objects that are applied together."""

    name: str
    variant: str
    resources: list[Resource]


def located(document: Any, locate: Callable[[int], Location], limit: int = MAX_VALUES) -> Any:
    """A copy in which each string is a `Text`, and no two places share a part."""
    counter = count()

    def copy(value: Any, line: int) -> Any:
        if next(counter) > limit:
            raise Unreadable(f"it has more than {limit} values", locate(1))
        if isinstance(value, Table):
            table = Table()
            table.update((key, copy(value[key], value.lines.get(key, line))) for key in value)
            return table
        if isinstance(value, list):
            return [copy(item, line) for item in value]
        if type(value) is not str:
            return value
        text = text_at(value, locate(line))
        if "\n" in value:  # A block starts on the line after its key.
            text.locate = lambda inner: locate(line + inner)
        return text

    return copy(document, 1)


def resources_in(documents: Iterable[Any]) -> Iterator[Resource]:
    """The objects among documents that are `located`, and those in their lists."""
    for document in documents:
        if not isinstance(document, Table) or not (kind := document.text("kind")):
            continue
        if kind.endswith("List") or kind == "Template":  # The latter is OpenShift's.
            yield from resources_in(document.tables("items") + document.tables("objects"))
        elif Resource(document).name:
            yield Resource(document)


def table_of(**fields: Any) -> Table:
    table = Table()
    table.update(fields)
    return table


def table_at(table: Table, *keys: str) -> Table:
    """The mapping at the end of the keys. It is made if it is not there."""
    for key in keys:
        table[key] = table.table(key)
        table = table[key]
    return table


# The keys that lead from each kind of workload to the template of its pods.
POD_TEMPLATES: dict[str, tuple[str, ...]] = {
    "Pod": (),
    "CronJob": ("spec", "jobTemplate", "spec", "template"),
    **dict.fromkeys(("Deployment", "StatefulSet", "DaemonSet", "Job"), ("spec", "template")),
    **dict.fromkeys(("ReplicaSet", "ReplicationController"), ("spec", "template")),
    **dict.fromkeys(("DeploymentConfig", "KnativeService", "Rollout"), ("spec", "template")),
}


def pod_of(workload: Resource) -> Table:
    pod = workload.body
    for key in POD_TEMPLATES[workload.kind]:
        pod = pod.table(key)
    return pod
