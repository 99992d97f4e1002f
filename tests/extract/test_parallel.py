"""Work in forked processes gives what work in one process gives."""

import json
import subprocess
import sys

import pytest

from archproof.source import MAX_FILE_BYTES
from archproof.source.parallel import parallel_map
from tests.robustness.tiny import IMPORT, tiny
from tests.support import PROJECT, ask, commit, run_cli, write

# In a process of its own, since a test runner's threads forbid a fork.
FORKING = """
import json, os, select, signal
from archproof.source import parallel
parallel.cores = lambda: 3
parent = os.getpid()
reading, writing = os.pipe()
def work(number):
    here = os.getpid() == parent
    if not here:
        os.write(writing, b".")
    elif number:  # The parent would otherwise take all of it before a copy has started.
        select.select([reading], [], [], 60)
    {step}
    return [number, here]
with parallel.forks_allowed():
    print(json.dumps(parallel.parallel_map(work, range(100), None)))
"""
only_linux = pytest.mark.skipif(sys.platform != "linux", reason="others use threads")


def forking(step):
    command = [sys.executable, "-c", FORKING.format(step=step)]
    return subprocess.run(command, cwd=PROJECT, capture_output=True, text=True)


@only_linux
def test_the_work_is_shared_and_comes_back_in_order():
    numbers, places = zip(*json.loads(forking("pass").stdout), strict=True)
    assert numbers == tuple(range(100)) and set(places) == {True, False}


@only_linux
@pytest.mark.parametrize("death", ["os.kill(os.getpid(), signal.SIGKILL)", "raise MemoryError"])
def test_the_share_of_a_copy_that_dies_is_done_again(death):
    done = forking(f"if not here: {death}")
    assert json.loads(done.stdout) == [[number, True] for number in range(100)]
    assert done.stderr == ""


@only_linux
def test_a_failure_of_the_work_is_raised_once():
    done = forking("if number == 50: raise ValueError('fifty')")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.count("ValueError: fifty") == 1


def test_threads_keep_the_order_and_report_progress():
    steps = []
    assert parallel_map(str, range(50), lambda *step: steps.append(step)) == list(
        map(str, range(50))
    )
    assert max(steps) == (50, 50)


@pytest.mark.parametrize("flags", [[], ["--staged"]])
def test_a_command_answers_as_a_server_does(tmp_path, monkeypatch, flags):
    root = tiny(tmp_path / "repo", {"ui/café/page.py": IMPORT})
    commit(root)
    files = {f"ui/page{n}.py": f"{IMPORT * (n % 2)}# {n}\n" for n in range(80)}
    files |= {"ui/page11.py": b"\0GITCRYPT\0", "ui/page21.py": b"#" * (MAX_FILE_BYTES + 1)}
    write(root, files)
    (root / "ui/link.py").symlink_to("../db/store.py")
    subprocess.run(["git", "add", "ui"], cwd=root, check=True)
    forked = json.loads(run_cli(root, "check", "--format=json", *flags).stdout)
    monkeypatch.setenv("ARCHPROOF_CACHE_DIR", str(tmp_path / "another"))
    threaded = ask(root, "check_repo", {"mode": "staged" if flags else "full"})
    assert len(forked["violations"]) == (39 if flags else 40)
    assert {gap["kind"] for gap in forked["coverage"]["gaps"]} == {"too_large", "unreadable"}
    for field in ("violations", "coverage"):
        assert forked[field] == threaded[field]
