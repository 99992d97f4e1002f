"""What the local commands do differently for Windows, as far as another system can show it."""

import os
import re
import sys
import threading

import pytest

from archproof.cli.daemon import protocol
from archproof.source.locks import folder_locked
from archproof.source.writing import update
from tests.support import PROJECT, ask, commit, git

ONLY_ON_POSIX = {"fcntl", "grp", "pwd", "resource", "termios"}
IMPORT = re.compile(r"^ *(?:from|import) (\w+)", re.M)
SPEC = """component A { paths: "a/**" }
component B { paths: "b/**" }
invariant Apart { deny flow A -> B }"""


def test_no_module_imports_what_windows_lacks():
    paths = set(PROJECT.glob("archproof/**/*.py")) - {PROJECT / "archproof/cli/daemon/server.py"}
    sources = [path.read_text("utf-8") for path in paths]  # That one runs only on Linux.
    imported = {name for text in sources for name in IMPORT.findall(text)}
    assert "os" in imported and imported.isdisjoint(ONLY_ON_POSIX)


@pytest.mark.parametrize("platform", ["win32", "darwin"])
def test_no_daemon_is_asked_or_started(monkeypatch, platform):
    monkeypatch.setenv("ARCHPROOF_DAEMON_SECONDS", "60")
    monkeypatch.setattr(sys, "platform", platform)
    assert protocol.idle_seconds() == 0


@pytest.mark.parametrize("platform", sorted({sys.platform, "win32"}))
def test_writers_wait_for_each_other_and_leave_no_file(tmp_path, monkeypatch, platform):
    update(tmp_path, "count", lambda _: b"0")  # filelock is loaded for the real system
    monkeypatch.setattr(sys, "platform", platform)
    if platform == "win32":
        monkeypatch.delattr(os, "fchown", raising=False)
    writer = threading.Thread(target=update, args=[tmp_path, "count", lambda text: text + b"2"])
    with folder_locked(tmp_path):
        writer.start()
        writer.join(0.1)
        (tmp_path / "count").write_text("1")
    writer.join()
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("count", "12")]


@pytest.mark.skipif(sys.platform == "win32", reason="it makes a symlink")
def test_a_symlink_that_git_wrote_as_a_file_still_leads_on(tmp_path):
    origin, clone = tmp_path / "origin", tmp_path / "clone"
    commit(origin, {"architecture.ag": SPEC, "a/x.ts": "import './link';", "b/y.ts": ""})
    (origin / "a/link.ts").symlink_to("../b/y.ts")
    commit(origin)
    git(tmp_path, "clone", "-q", "-c", "core.symlinks=false", origin, clone)
    assert not (clone / "a/link.ts").is_symlink()
    assert not ask(clone, "check_repo")["passed"]
    (clone / "a/link.ts").write_text("export const own = 1;")
    assert ask(clone, "check_repo")["passed"]
