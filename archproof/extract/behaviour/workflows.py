"""Reads a GitHub Actions workflow."""

import re
from collections.abc import Callable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter

import yaml

from archproof.extract.behaviour.workflow_conditions import condition_of
from archproof.formats.yaml_file import YamlFile
from archproof.model.behaviour import ALWAYS, NEVER, Guard, combined
from archproof.model.workflows import (
    BRANCHES,
    EVENT,
    REF,
    TAGS,
    TO_IMAGES,
    TO_NPM,
    TO_PAGES,
    TO_RELEASES,
    Action,
    Grant,
    Job,
    Step,
    Workflow,
)

_ACTIONS = [
    (re.compile(pattern, re.IGNORECASE), action)
    for pattern, action in (
        (r"(?:npm|yarn)(?:\s+-\S+(?:\s+[^\s-]\S*)??)*\s+publish\b(?![:-])|npm-publish", TO_NPM),
        (r"docker(?:\s+image|[\s-]+compose)?\s+push|docker/build-push-action", TO_IMAGES),
        (r"docker\s+buildx\s.*--push\b", TO_IMAGES),
        (r"gh\s+release\s+create|softprops/action-gh-release|actions/create-release", TO_RELEASES),
        (r"actions/deploy-pages|peaceiris/actions-gh-pages|github-pages", TO_PAGES),
    )
]
_DRY_RUN = re.compile(r"""--dry-run(?! false|=(?!["']?true))""")
_COMMENT = re.compile(r"""("[^"]*"|'[^']*')|(?:^|(?<=\s))#.*""")
_ONLY_PRINTS = re.compile(r"\s*(?:echo|printf)\s(?!.*(?:\$\(|`))")
_EVEN_IF_SKIPPED = re.compile(
    r"\b(?:always|cancelled|failure)\s*\(|[!|]\s*success\s*\(|\bsuccess\s*\(\)\s*[|=!]"
)
_ANY_REF = (
    *("push", "create", "workflow_dispatch", "workflow_call"),
    *("deployment", "deployment_status", "registry_package"),
)
Read = Callable[[str], bytes | None]


def read_workflow(path: str, content: bytes, read: Read) -> Workflow | None:
    """None for a file with nothing but comments. `read` fetches the actions that it uses."""
    reader = _Reader(path, content, read, ())
    return reader.workflow(reader.file.root) if reader.file.root else None


class _Reader:
    def __init__(self, path: str, content: bytes, read: Read, users: tuple[str, ...]) -> None:
        self.file = YamlFile(path, content)
        self._path, self._read, self._users = path, read, users

    def workflow(self, root: yaml.Node) -> Workflow:
        top = self._mapping(root, "a workflow")
        for key in ("on", "jobs"):
            if key not in top:
                raise self.file.error(root, f"a workflow needs the key '{key}'")
        nodes = self._mapping(top["jobs"], "`jobs`")
        fields = {name: self._mapping(node, f"the job '{name}'") for name, node in nodes.items()}
        needs = {name: self._texts(job.get("needs"), "`needs`") for name, job in fields.items()}
        for name, wanted in needs.items():
            for other in (job for job in wanted if job not in needs):
                raise self.file.error(fields[name]["needs"], f"there is no job '{other}'")
        try:
            order = list(TopologicalSorter(needs).static_order())
        except CycleError as error:
            cycle = error.args[1]
            message = f"these jobs need each other: {' -> '.join(cycle)}"
            raise self.file.error(fields[cycle[0]]["needs"], message) from None
        jobs: dict[str, Job] = {}
        for name in order:
            jobs[name] = self._job(name, fields[name], [jobs[job] for job in needs[name]])
        return Workflow(self._path, self._triggers(top["on"]), self._grants(top), jobs)

    def _triggers(self, node: yaml.Node) -> dict[str, Guard]:
        events: Mapping[str, yaml.Node | None] = (
            self._mapping(node, "`on`")
            if isinstance(node, yaml.MappingNode)
            else dict.fromkeys(self._texts(node, "`on`"))
        )
        return {
            event: combined("and", [("is", EVENT, "==", event), self._refs(event, settings)])
            for event, settings in events.items()
        }

    def _refs(self, event: str, settings: yaml.Node | None) -> Guard:
        """What `github.ref` can be in a run for this event."""
        is_filtered = event in ("push", "pull_request")
        filters = self._mapping(settings, f"`{event}`") if is_filtered else {}
        if event.startswith("pull_request") and event != "pull_request_target":
            merge: Guard = ("is", REF, "like", "refs/pull/[0-9]+/merge")
            # The run for a pull request that was merged is on its base branch.
            may_be_merged = "closed" in self._texts(filters.get("types"), "`types`")
            base = self._filtered(filters, "branches", BRANCHES) if may_be_merged else NEVER
            return combined("or", [merge, base])
        kinds = {"branches": BRANCHES, "tags": TAGS}
        # To filter only branches is to take no tags, and the other way round.
        if named := [kind for kind in kinds if {kind, f"{kind}-ignore"} & filters.keys()]:
            return combined("or", (self._filtered(filters, kind, kinds[kind]) for kind in named))
        prefixes = (
            kinds.values() if event in _ANY_REF else [TAGS if event == "release" else BRANCHES]
        )
        return combined("or", (("is", REF, "starts", prefix) for prefix in prefixes))

    def _filtered(self, filters: Mapping[str, yaml.Node], kind: str, prefix: str) -> Guard:
        """The last pattern that matches a ref decides."""
        guard = NEVER if kind in filters else ("is", REF, "starts", prefix)
        for key in (kind, f"{kind}-ignore"):
            for pattern in self._texts(filters.get(key), f"`{key}`"):
                full = prefix + pattern.removeprefix("!")
                if pattern.startswith("!") == (key == kind):
                    guard = combined("and", [guard, ("is", REF, "!like", full)])
                else:
                    guard = combined("or", [guard, ("is", REF, "like", full)])
        return guard

    def _job(self, name: str, fields: Mapping[str, yaml.Node], needs: list[Job]) -> Job:
        condition, uses = self._text(fields, "if"), self._text(fields, "uses")
        inherited = [] if _EVEN_IF_SKIPPED.search(condition) else [job.guard for job in needs]
        guard = combined("and", [condition_of(condition)[0], *inherited])
        steps = list(self._step(fields, fields["uses"])) if uses else self._steps(fields)
        calls = uses.removeprefix("./") if uses.startswith("./") else None
        return Job(name, [job.name for job in needs], guard, self._grants(fields), steps, calls)

    def _steps(self, fields: Mapping[str, yaml.Node]) -> list[Step]:
        nodes = self.file.items(fields["steps"], "`steps`") if "steps" in fields else []
        return [step for node in nodes for step in self._step(self._mapping(node, "a step"), node)]

    def _step(self, fields: Mapping[str, yaml.Node], node: yaml.Node) -> Iterator[Step]:
        name, uses, run = (self._text(fields, key) for key in ("name", "uses", "run"))
        line, guard = node.start_mark.line + 1, condition_of(self._text(fields, "if"))[0]
        inputs = self._mapping(fields.get("with"), "`with`") if uses else {}
        enabled = [
            condition_of(self._text(inputs, key))[is_negative]
            for key, is_negative in (("push", False), ("dry-run", True), ("dry_run", True))
        ]
        actions = list(_actions(uses, line, combined("and", enabled)))
        script = [_COMMENT.sub(r"\1", text) for text in run.replace("\\\n", " ").split("\n")]
        for command in re.split(r"&&|\s&\s|[;|\n]", "\n".join(script)):
            if not _DRY_RUN.search(command) and not _ONLY_PRINTS.match(command):
                actions += _actions(command, line, ALWAYS)
        yield Step(line, [name, uses, "\n".join(script)], guard, actions)
        for inner in self._steps_of_action(uses):
            within = [action._replace(line=line) for action in inner.actions]
            yield Step(line, inner.texts, combined("and", [guard, inner.guard]), within)

    def _steps_of_action(self, uses: str) -> list[Step]:
        """Those of a composite action of this repository."""
        if not uses.startswith("./") or ".." in uses.split("/"):
            return []
        for name in ("action.yml", "action.yaml"):
            path = f"{uses.rstrip('/')}/{name}".removeprefix("./")
            if path not in self._users and (content := self._read(path)) is not None:
                action = _Reader(path, content, self._read, (*self._users, path))
                runs = action._mapping(action.file.root, "an action").get("runs")
                return action._steps(action._mapping(runs, "`runs`"))
        return []

    def _grants(self, fields: Mapping[str, yaml.Node]) -> list[Grant] | None:
        node = fields.get("permissions")
        if node is None:
            return None
        if isinstance(node, yaml.ScalarNode) and node.value in ("read-all", "write-all"):
            return [Grant("*", node.value.removesuffix("-all"), node.start_mark.line + 1)]
        grants = []
        for scope, value in self._mapping(node, "`permissions`").items():
            access = self.file.text(value, f"the permission '{scope}'")
            if access not in ("read", "write", "none"):
                raise self.file.error(value, f"a permission is read, write or none, not '{access}'")
            grants.append(Grant(scope.replace("_", "-"), access, value.start_mark.line + 1))
        return grants

    def _mapping(self, node: yaml.Node | None, what: str) -> dict[str, yaml.Node]:
        if node is None or node.tag.endswith(":null"):
            return {}
        entries = self.file.mapping(node, what)
        if "<<" in entries:
            raise self.file.error(node, "GitHub does not read YAML's merge key '<<'")
        return entries

    def _text(self, fields: Mapping[str, yaml.Node], key: str) -> str:
        node = fields.get(key)
        if node is None or (isinstance(node, yaml.ScalarNode) and not node.value.strip()):
            return ""
        return self.file.text(node, f"`{key}`")

    def _texts(self, node: yaml.Node | None, what: str) -> list[str]:
        if node is None or node.tag.endswith(":null"):
            return []
        nodes = [node] if isinstance(node, yaml.ScalarNode) else self.file.items(node, what)
        return [self.file.text(item, what) for item in nodes]


def _actions(text: str, line: int, guard: Guard) -> Iterator[Action]:
    for pattern, action in _ACTIONS:
        if match := pattern.search(text):
            yield Action(*action, match[0], line, guard)
