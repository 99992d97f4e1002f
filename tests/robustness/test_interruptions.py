"""A write that is cut short leaves the old content or the new, and the next command works."""

import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from archproof.api.tokens import Tokens
from archproof.cli.dispatch import main
from tests.robustness.tiny import IMPORT, tiny
from tests.support import JOBS_IN_THIS_PROCESS, PROJECT, commit

RENAME = json.dumps({"file_path": "ui/page.py", "at": len(IMPORT) + 10, "to": "renamed"})
WRITERS = {
    "store and cache": ["index", "."],
    "waivers": ["waive", "viol:repo:Apart", "--owner=a", "--reason=b", "--expires=2999-01-01"],
    "baseline": ["baseline"],
    "tokens": ["token", "create", "second"],
    "source": ["call", "rename", RENAME],
}
# Sends itself a signal at the last step of a write: a file's rename, or the store's commit.
INTERRUPTED = f"""
import os, signal, sqlite3, sys
# A background job inherits an ignored SIGINT, which a terminal never does.
signal.signal(signal.SIGINT, signal.default_int_handler)
from archproof.cli.dispatch import main
{JOBS_IN_THIS_PROCESS}
def strike(*_):
    os.kill(os.getpid(), int(sys.argv[1]))

class Connection(sqlite3.Connection):
    def execute(self, statement, *values):
        if statement == "COMMIT" and self.total_changes > 3:
            strike()
        return super().execute(statement, *values)

connect = sqlite3.connect
sqlite3.connect = lambda *given, **named: connect(*given, **named, factory=Connection)
sys.addaudithook(lambda event, given: event == "os.rename" and ".tmp" in str(given) and strike())
sys.exit(main(sys.argv[2:]))
"""


def _fill_the_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))


@pytest.mark.parametrize("fault", ["full disk", signal.SIGINT, signal.SIGKILL], ids=str)
@pytest.mark.parametrize("writer", WRITERS)
def test_a_write_that_is_cut_short(tmp_path, monkeypatch, writer, fault):
    root = tiny(tmp_path / "repo", {"ui/page.py": f"{IMPORT}def first(value): return value\n"})
    commit(root)
    monkeypatch.chdir(root)
    tokens = Tokens(Path(os.environ["ARCHPROOF_DATA_DIR"]))
    tokens.create("first", "read")
    source, is_full = (root / "ui/page.py").read_bytes(), fault == "full disk"
    done = subprocess.run(
        [sys.executable, "-BPc", INTERRUPTED, "0" if is_full else str(+fault), *WRITERS[writer]],
        env={**os.environ, "PYTHONPATH": str(PROJECT)},
        preexec_fn=_fill_the_disk if is_full else None,
        capture_output=True,
        text=True,
    )
    said = done.stdout + done.stderr
    assert done.returncode == {"full disk": 2, signal.SIGINT: 130, signal.SIGKILL: -9}[fault], said
    assert "Traceback" not in said and "report this bug" not in said

    assert (root / "ui/page.py").read_bytes() == source
    assert [each.name for each in tokens.all()] == ["first"]
    assert fault == signal.SIGKILL or not list(root.rglob("*.tmp"))
    assert main(["check"]) == 1
    assert main(WRITERS[writer]) == 0
