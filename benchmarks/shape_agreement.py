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
from benchmarks.openapi_changes import OPENAPI, Api, Unfit, pick_from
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
_PASSES_HERE = {"rename a message", "rename a oneof"}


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
    options = ["--flatten-allof", "--flatten-params", "--allow-external-refs=false", "-f", "json"]
    sides = {"api.json": old}, {"api.json": new}
    done = _run(["oasdiff", "changelog", "old/api.json", "new/api.json", *options], *sides)
    if done.returncode:
        print(f"oasdiff refused {path.name} after '{kind}': {done.stderr.strip()[:200]}")
        raise Unfit
    rows = sorted(json.loads(done.stdout or "[]"), key=lambda row: row["level"])
    return Trial(kind, path.name, *sides, {row["id"]: row["level"] >= _WARNING for row in rows})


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
    return [str(b) for _, b in breaks if not b.is_wire_safe], [gap.message for gap in gaps]


def _outcome(trial: Trial, is_flagged: bool) -> str:
    if is_flagged == any(trial.findings.values()):
        return "agree: unsafe" if is_flagged else "agree: safe"
    is_meant = trial.findings.keys() & _FAILS_HERE if is_flagged else trial.kind in _PASSES_HERE
    return "differ on purpose" if is_meant else "differ"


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
        outcome = _outcome(trial, bool(breaks or gaps))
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
