"""python -m benchmarks.peers REPOSITORY [ROUNDS]

Times `archproof check` beside each of import-linter, tach and dependency-cruiser that is on the
PATH and reads the repository's language. They are given the `deny flow` rules of its
architecture.ag, whose components must be folders. In a cold run no tool has a cache. An edit run
follows one more forbidden import. archproof is timed with its daemon, and without it.
"""

import json
import os
import posixpath
import shutil
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

from archproof.formats.globs import literal_prefix, matcher
from archproof.spec.compiler import compile_spec
from archproof.spec.rules import DenyFlow
from benchmarks.corpus import scratch_copy
from tests.support import git, write

Ban = tuple[str, str]  # the globs of two components
ALONE = "archproof without its daemon"
CACHES = (".import_linter_cache", ".tach", "node_modules/.cache")


def bans_in(root: Path) -> list[Ban]:
    spec = compile_spec("architecture.ag", lambda name: (root / name).read_bytes())
    flows = [rule.body for rule in spec.rules if isinstance(rule.body, DenyFlow)]
    return [tuple(spec.components[end.name].paths for end in flow) for flow in flows]


def module_of(glob: str) -> str:
    return literal_prefix(glob).rstrip("/").replace("/", ".")


def import_linter(root: Path, bans: list[Ban]) -> list[str]:
    lines = ["[importlinter]", f"root_package = {module_of(bans[0][0]).partition('.')[0]}"]
    for number, (source, target) in enumerate(bans):
        lines += [f"[importlinter:contract:{number}]", f"name = {number}", "type = forbidden"]
        lines += [f"source_modules = {module_of(source)}", "allow_indirect_imports = true"]
        lines += [f"forbidden_modules = {module_of(target)}"]
    write(root, {".importlinter": "\n".join(lines)})
    return ["lint-imports"]


def tach(root: Path, bans: list[Ban]) -> list[str]:
    forbidden: dict[str, list[str]] = {module_of(end): [] for ban in bans for end in ban}
    for source, target in bans:
        forbidden[module_of(source)].append(module_of(target))
    lines = ["source_roots = ['.']", "ignore_type_checking_imports = false"]
    for module, targets in forbidden.items():
        lines += ["[[modules]]", f"path = '{module}'", f"cannot_depend_on = {json.dumps(targets)}"]
    write(root, {"tach.toml": "\n".join(lines)})
    return ["tach", "check"]


def dependency_cruiser(root: Path, bans: list[Ban]) -> list[str]:
    def files(glob: str) -> dict[str, str]:
        return {"path": f"^{literal_prefix(glob)}{'' if '**' in glob else '[^/]*$'}"}

    rules = [{"from": files(a), "to": files(b), "severity": "error"} for a, b in bans]
    settings = {"forbidden": rules, "options": {"tsPreCompilationDeps": True, "cache": True}}
    write(root, {".dependency-cruiser.json": json.dumps(settings)})
    return ["depcruise", bans[0][0].partition("/")[0]]


def break_rule(root: Path, source: str, target: str) -> None:
    stem = posixpath.splitext(target)[0]
    if source.endswith(".py"):
        line = f"import {stem.replace('/', '.')}"
    else:
        line = f"import './{posixpath.relpath(stem, posixpath.dirname(source))}';"
    write(root, {source: f"{(root / source).read_text()}\n{line}\n"})


def timed(command: list[str], root: Path, broken_file: str) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    name, said = Path(broken_file).stem, done.stdout + done.stderr
    assert done.returncode and name in said, f"{command[0]} missed {broken_file}: {said[-500:]}"
    return seconds


def main(repository: Path, rounds: int) -> None:
    with scratch_copy(repository) as root:
        bans = bans_in(root)
        plain = [path for path in git(root, "ls-files").splitlines() if "/_" not in path]
        plain.sort(key=lambda path: path.count("/"))
        sources, targets = (list(filter(matcher(glob), plain)) for glob in bans[0])
        peers = [import_linter, tach] if sources[0].endswith(".py") else [dependency_cruiser]
        every = (peer(root, bans) for peer in peers)
        commands = {each[0]: each for each in every if shutil.which(each[0])}
        if not commands:
            sys.exit("no peer for this language is on the PATH")
        cache = os.environ["ARCHPROOF_CACHE_DIR"]
        for name, idle in ((ALONE, 0), ("archproof", 60)):  # A new daemon is busy for a moment.
            settings = f"ARCHPROOF_DAEMON_SECONDS={idle}", f"ARCHPROOF_CACHE_DIR={cache}/{idle}"
            commands[name] = ["env", *settings, "archproof", "check", "--verbose"]
        break_rule(root, sources[0], targets[0])
        seconds: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        for number in range(1, rounds + 1):
            for folder in (*CACHES, cache):
                shutil.rmtree(root / folder, ignore_errors=True)
            for name, command in commands.items():
                seconds["cold"][name].append(timed(command, root, sources[0]))
            edited = sources[number % len(sources)]
            break_rule(root, edited, targets[number % len(targets)])
            for name, command in commands.items():
                seconds["edit"][name].append(timed(command, root, edited))
    for mode, by_tool in seconds.items():
        medians = {tool: statistics.median(each) for tool, each in by_tool.items()}
        print(f"{mode}:", ", ".join(f"{tool} {median:.2f} s" for tool, median in medians.items()))
        ours = {name: medians.pop(name) for name in ("archproof", ALONE)}
        for name, median in ours.items():
            print(f"  {name}: {median / min(medians.values()):.2f} of the fastest peer")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 7)
