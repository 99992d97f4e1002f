"""Holds the comparison of shapes against oasdiff and buf, on seeded changes to real files.

Usage: python -m benchmarks.shape_agreement FOLDER [SEED [CHANGES]]

FOLDER holds OpenAPI 3 documents of one file each, and one subfolder for each proto module. Both
tools must be on the PATH. They get local files only, and nothing that they could download.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

import yaml

from archproof.formats.proto import read_proto
from archproof.links.shapes.files import compare_files
from archproof.links.values import FileSet
from benchmarks.openapi_changes import OPENAPI, Api, Json, Unfit, pick_from
from benchmarks.proto_changes import PROTO, Proto

Texts = Mapping[str, str]  # by path

_TRIES = 200
_BUF = {"version": "v2", "breaking": {"use": ["WIRE_JSON", "RPC_NO_DELETE"]}}
_WARNING = 2  # the least level that `oasdiff breaking` reports
# The deliberate differences, which docs/breaking-changes.md explains. First come the tools' own
# findings that fail here though they do not there, and then the changes that pass only here.
_FAILS_HERE = {
    "response-optional-property-removed",
    "response-optional-property-became-write-only",
    "optional-response-header-removed",
    "RPC_NO_DELETE",
}
_PASSES_HERE = {
    "rename a message": {
        "FIELD_WIRE_JSON_COMPATIBLE_TYPE",
        "RPC_SAME_REQUEST_TYPE",
        "RPC_SAME_RESPONSE_TYPE",
    },
    "rename a oneof": {"FIELD_SAME_ONEOF"},
}


class Trial(NamedTuple):
    kind: str
    source: str
    old: Texts
    new: Texts
    findings: Mapping[str, bool]  # the tool's rules that fired, and whether each is a failure


def _document_trial(path: Path, kind: str, random: Random) -> Trial:
    old = _as_json(path)
    api = Api(json.loads(old), random)
    OPENAPI[kind](api)
    if (new := json.dumps(api.root, indent=1)) == old:
        raise Unfit
    return Trial(kind, path.name, {"api.json": old}, {"api.json": new}, _oasdiff(old, new))


def _oasdiff(old: str, new: str) -> dict[str, bool]:
    options = ["--flatten-allof", "--flatten-params", "--allow-external-refs=false", "-f", "json"]
    sides = {"api.json": old}, {"api.json": new}
    done = _run(["oasdiff", "changelog", "old/api.json", "new/api.json", *options], *sides)
    if done.returncode:
        print(f"oasdiff refused a change: {done.stderr.strip()[:200]}")
        raise Unfit
    rows = sorted(json.loads(done.stdout or "[]"), key=lambda row: row["level"])
    return {row["id"]: row["level"] >= _WARNING for row in rows}


@cache
def _as_json(path: Path) -> str:
    """Both sides are written alike, so that only the change differs."""
    load = json.loads if path.suffix == ".json" else lambda text: yaml.load(text, yaml.CSafeLoader)
    return json.dumps(load(path.read_text("utf-8")), indent=1, default=str)


def _proto_trial(module: Path, kind: str, random: Random) -> Trial:
    old = _with_imports(module, pick_from(random, _service_files(module)))
    path = pick_from(random, (path for path in old if not path.startswith("google/api/")))
    proto = Proto(old[path], random)
    PROTO[kind](proto)
    new = {**old, path: "\n".join(proto.lines)}
    sides = ({**texts, "buf.yaml": json.dumps(_BUF)} for texts in (old, new))
    done = _run(["buf", "breaking", "new", "--against", "old", "--error-format", "json"], *sides)
    rules = {json.loads(line)["type"] for line in done.stdout.splitlines()}
    if done.returncode and not rules:
        raise RuntimeError(done.stderr)
    if "COMPILE" in rules:
        raise Unfit
    return Trial(kind, f"{module.name}/{path}", old, new, {r: r != "RPC_NO_DELETE" for r in rules})


@cache
def _service_files(module: Path) -> list[str]:
    paths = sorted(module.rglob("*.proto"))
    served = (path for path in paths if re.search(rb"(?m)^service ", path.read_bytes()))
    return [str(path.relative_to(module)) for path in served]


@cache
def _with_imports(module: Path, first: str) -> Texts:
    texts = {}
    for path in (pending := [first]):
        if path not in texts and (module / path).exists():
            texts[path] = (module / path).read_text("utf-8")
            pending += read_proto(path, texts[path].encode()).imports
    return texts


def _run(command: list[str], old: Texts, new: Texts) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as folder:
        for side, texts in (("old", old), ("new", new)):
            for path, text in texts.items():
                (file := Path(folder, side, path)).parent.mkdir(parents=True, exist_ok=True)
                file.write_text(text, "utf-8")
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def _ours(trial: Trial) -> tuple[list[str], list[str]]:
    """The breaks that hurt a caller whose reads are not known, and the gaps."""

    def files(texts: Texts) -> FileSet:
        return FileSet(texts.keys(), lambda path: texts[path].encode())

    changed = [path for path in trial.old if trial.old[path] != trial.new[path]]
    breaks, gaps = compare_files(files(trial.old), files(trial.new), changed)
    unsafe = [change for _, change in breaks if not change.is_wire_safe]
    doubts = [*(str(change) for change in unsafe if change.is_gap), *(gap.message for gap in gaps)]
    return [str(change) for change in unsafe if not change.is_gap], doubts


def _outcome(trial: Trial, breaks: list[str], gaps: list[str]) -> str:
    failures = {rule for rule, is_failure in trial.findings.items() if is_failure}
    if bool(breaks or gaps) == bool(failures):
        return "agree: unsafe" if failures else "agree: safe"
    if failures:
        is_meant = failures <= _PASSES_HERE.get(trial.kind, set()) or _is_read_only(trial, failures)
    elif breaks:
        is_meant = not _FAILS_HERE.isdisjoint(trial.findings)
    else:
        is_renamed = trial.kind == "rename a message"
        is_meant = is_renamed and all(gap.endswith("an Any may hold it") for gap in gaps)
    return "differ on purpose" if is_meant else "differ"


def _is_read_only(trial: Trial, failures: set[str]) -> bool:
    """Whether oasdiff fails only requests, and none once the read-only fields are emptied."""

    def without(node: Json) -> Json:
        if isinstance(fields := node.get("properties"), dict):
            unsent = [n for n, f in fields.items() if isinstance(f, dict) and f.get("readOnly")]
            node["properties"] = fields | {name: {"readOnly": True} for name in unsent}
        return node

    if "api.json" not in trial.old or not all("request" in rule for rule in failures):
        return False
    sides = (json.loads(side["api.json"], object_hook=without) for side in (trial.old, trial.new))
    return not any(_oasdiff(*map(json.dumps, sides)).values())


def _measure(
    make: Callable[[Path, str, Random], Trial],
    kinds: list[str],
    sources: list[Path],
    seed: str,
    count: int,
) -> Counter[str]:
    """The kinds take turns. One that fits none of the files is named, and passed over."""
    outcomes: Counter[str] = Counter()
    turn = 0
    while outcomes["changes"] < count and kinds:
        kind, turn = kinds[turn % len(kinds)], turn + 1
        random = Random(f"{seed} {turn}")
        for _ in range(_TRIES):
            try:
                trial = make(random.choice(sources), kind, random)
                break
            except Unfit:
                continue
        else:
            print(f"No file fits: {kind}")
            kinds.remove(kind)
            continue
        breaks, gaps = _ours(trial)
        outcome = _outcome(trial, breaks, gaps)
        outcomes.update(["changes", outcome, *(["only a gap"] if gaps and not breaks else [])])
        if outcome.startswith("differ"):
            ours = [*breaks, *gaps][:1]
            print(f"{outcome}: {kind}, in {trial.source}: {ours} and {sorted(trial.findings)}")
    print(f"{len(kinds)} kinds in {len(sources)} sources: {dict(outcomes)}", flush=True)
    return outcomes


def main(folder: str, seed: str = "0", changes: str = "500") -> None:
    entries, half = sorted(Path(folder).iterdir()), int(changes) // 2
    documents, modules = ([p for p in entries if p.is_dir() == wanted] for wanted in (False, True))
    total = _measure(_document_trial, list(OPENAPI), documents, seed, half if documents else 0)
    total += _measure(_proto_trial, list(PROTO), modules, seed, half if modules else 0)
    same, count = total["agree: safe"] + total["agree: unsafe"], total["changes"]
    print(f"The same verdict: {same} of {count}, {same / count:.1%}")
    print(f"With the deliberate differences: {1 - total['differ'] / count:.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
