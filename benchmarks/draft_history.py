"""python -m benchmarks.draft_history CHECKOUT COMMITS

Drafts a spec that many commits ago, and then checks each later commit of the main line by it. It
prints each alarm when it first appears, for a reader to judge. The checkout must be a spare clone.
"""

import shutil
import subprocess
import sys
from pathlib import Path

from archproof.engine.context import RequestContext
from archproof.model.errors import ArchproofError
from archproof.operations.registry import call


def git(root: Path, *words: str) -> str:
    return subprocess.run(["git", *words], cwd=root, capture_output=True, text=True).stdout


def alarms(context: RequestContext, root: Path) -> dict[str, str]:
    """By what stays the same when a file moves: the rule and the two components."""
    try:
        verdict = call("check_repo", {"repo": {"root": str(root)}}, context)
    except ArchproofError as error:
        return {error.message: ""}
    found = {verdict["error"]["message"]: ""} if verdict.get("error") else {}
    return found | {v["message"]: v["detected"]["file"] for v in verdict["violations"]}


def main(root: Path, count: int) -> int:
    first, *later = git(root, "rev-list", "--first-parent", f"-{count + 1}", "HEAD").split()[::-1]
    context = RequestContext.local(root)
    git(root, "checkout", "-q", first)
    files = call("draft_spec", {"repo": {"root": str(root)}}, context)["files"]
    try:
        for path, text in files.items():
            (root / path).parent.mkdir(exist_ok=True)
            (root / path).write_text(text)
        seen, noisy = set(alarms(context, root)), 0
        assert not seen, seen
        for commit in later:
            git(root, "checkout", "-q", commit)
            assert git(root, "rev-parse", "HEAD").strip() == commit, f"cannot check out {commit}"
            new = {key: file for key, file in alarms(context, root).items() if key not in seen}
            seen, noisy = seen.union(new), noisy + bool(new)
            for message, file in new.items():
                print(f"  {commit[:10]} {file}: {message}", flush=True)
    finally:
        (root / "architecture.ag").unlink()
        shutil.rmtree(root / ".archproof", ignore_errors=True)
        git(root, "checkout", "-q", later[-1])
    lines = files["architecture.ag"].count("\n")
    print(f"The draft has {lines} lines. {noisy} of {len(later)} commits raise an alarm.")
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), int(sys.argv[2])))
