"""The daemon gives a new process's answers, to its own user alone, and ends by itself."""

import fcntl
import json
import os
import pty
import random
import resource
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from ctypes import CDLL
from pathlib import Path

import pytest

from archproof.cli.daemon.starting import FILES_WORTH_A_DAEMON
from tests.links.systems import calling, serving
from tests.support import PROJECT, commit, git, run_cli, write

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or "NoNewPrivs:\t0" not in Path("/proc/self/status").read_text(),
    reason="only Linux has a daemon, and not in a sandbox",
)

SPEC = """
component Web { paths: "web/**" }
component Db { paths: "db/**" }
component Rest { paths: "{cart,stock,notes}/**" }
invariant Layers { deny flow Web -> Db }
"""
FILES = {
    "architecture.ag": SPEC,
    "web/page.py": "from lib import show\n",
    "lib.py": "def show(): ...\n",
    "db/rows.py": "ROWS = []\n",
    "db/api.py": serving("/rows"),
    "stock/app.py": serving("/product"),
    "cart/app.py": calling("http://stock/product"),
    **{f"notes/{number}.md": "" for number in range(FILES_WORTH_A_DAEMON)},
}
FORBIDDEN = {"web/page.py": "import db.rows\n"}
ALONE = {"ARCHPROOF_DAEMON_SECONDS": "0"}


def socket_file():
    return Path(os.environ["ARCHPROOF_CACHE_DIR"], "daemon", "socket")


def daemons():
    """The ids of those that use this test's cache. Unlike its children, each leads a session."""
    mark, found = f"ARCHPROOF_CACHE_DIR={os.environ['ARCHPROOF_CACHE_DIR']}\0".encode(), set()
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            process = int(folder.name)
            if os.getsid(process) == process and mark in (folder / "environ").read_bytes():
                found.add(process)
    return found


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def outcome(root, *words, **options):
    done = run_cli(root, *words, **options)
    return done.returncode, done.stdout, done.stderr


def served(root, *words, **options):
    return from_daemon(lambda: outcome(root, *words, **options))


def from_daemon(run):
    """The daemon's answer. A command that did the work itself would leave a new socket."""
    for _ in range(5):  # On a busy machine, a command may not wait until the daemon is ready.
        before = socket_file().stat()
        answer = run()
        if socket_file().exists() and socket_file().stat().st_ctime_ns == before.st_ctime_ns:
            return answer
    pytest.fail("the daemon did not answer")


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("ARCHPROOF_DAEMON_SECONDS", "120")
    commit(tmp_path / "shop", FILES)
    yield tmp_path / "shop"
    for process in daemons():
        with suppress(ProcessLookupError):
            os.kill(process, signal.SIGKILL)


@pytest.fixture
def daemon(root):
    assert outcome(root, "check")[0] == 0
    [process] = daemons()
    served(root, "check")  # On a busy machine, it may take a while to be ready.
    return process


def change(root, choose):
    def edit(name, *texts):
        return lambda: write(root, {name: choose(texts) if (root / name).exists() else texts[0]})

    def clone_again():
        shutil.rmtree(root / ".git")
        commit(root)

    def amend_spec():
        write(root, {"architecture.ag": SPEC.replace("flow", choose(["flow", "reach"]))})

    steps = [
        edit("web/page.py", "import db.rows\n", "from lib import show\n", "import db.api \n", None),
        edit("web/new.py", "from db import rows\n", calling("http://db/rows"), None),
        edit("web/__init__.py", "", "from lib import ROWS\n"),
        edit("lib.py", "from db.rows import ROWS as show\n", "def show(): ...\n", "", None),
        edit("stock/app.py", serving("/product"), serving("/item")),
        edit(".gitignore", "web/new.py\n", ""),
        amend_spec,
        clone_again,
        lambda: commit(root),
        lambda: git(root, "checkout", "--", "."),
        lambda: git(root, "add", "-A"),
    ]
    for _ in range(2):
        choose(steps)()


def test_after_any_change_it_answers_as_a_new_process_does(root, tmp_path):
    choose, statuses = random.Random(7).choice, []
    write(root, {"web/keep.py": ""})
    alone = ALONE | {"ARCHPROOF_CACHE_DIR": str(tmp_path / "other")}
    for _ in range(12):
        words = choose([["check"], ["check", "-v", "--strict"], ["check", "--diff", "HEAD"]])
        expected = outcome(root, *words, env=alone)
        ask = served if socket_file().exists() and expected[0] != 2 else outcome
        assert ask(root, *words) == expected
        statuses += [expected[0]] if ask is served else []
        change(root, choose)
    assert {0, 1} <= set(statuses)


def test_it_serves_any_folder_format_and_hook(root, daemon, tmp_path):
    write(root, FORBIDDEN)
    commit(tmp_path / "small", {"architecture.ag": SPEC, **FORBIDDEN, "db/rows.py": "é = 1\n"})
    event = json.dumps(
        {"cwd": str(root), "tool_name": "Edit", "tool_input": {"file_path": "web/page.py"}}
    )
    for folder, words, options in [
        (root / "web", ["check", "--format", "sarif"], {}),
        (tmp_path, ["check", "small", "--format=gitlab"], {}),
        (root, ["hook", "claude"], {"input": event}),
    ]:
        answer = served(folder, *words, **options)
        assert answer == outcome(folder, *words, env=ALONE, **options)
        assert "web/page.py" in answer[1]


def test_a_terminal_gets_its_colours(root, daemon, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)

    def on_terminal(**variables):
        leader, follower = pty.openpty()
        command = [sys.executable, "-m", "archproof", "check"]
        subprocess.run(command, cwd=root, env=os.environ | variables, stdout=follower)
        os.close(follower)
        with open(leader, "rb", buffering=0) as terminal:
            return terminal.read(10_000)

    expected = on_terminal(**ALONE)
    assert b"\x1b[" in expected and from_daemon(on_terminal) == expected


def test_a_failure_comes_from_the_commands_own_process(root, daemon):
    write(root, {"architecture.ag": "component"})
    status, _, errors = outcome(root, "check")
    assert (status, errors) == (2, outcome(root, "check", env=ALONE)[2])
    wait_for(lambda: daemon not in daemons())


def test_an_incomplete_verdict_is_served_like_any_other(root, daemon):
    write(root, {"web/page.py": "import importlib\nimportlib.import_module(input())\n"})
    answer = served(root, "check", "--strict")
    assert answer[0] == 2 and answer == outcome(root, "check", "--strict", env=ALONE)


def test_so_does_the_failure_of_a_hook(root, daemon):
    write(root, {"architecture.ag": "component"})
    event = json.dumps({"tool_name": "Edit", "tool_input": {"file_path": "web/page.py"}})
    assert "could not check this edit" in outcome(root, "hook", "claude", input=event)[1]
    wait_for(lambda: daemon not in daemons())


@pytest.mark.parametrize(("number", "words", "status"), [(0, "hook claude", 2), (2, "check", 0)])
def test_a_closed_stream_is_an_empty_one(root, daemon, number, words, status):
    answer = outcome(root, *words.split(), preexec_fn=lambda: os.close(number))
    assert answer[0] == status and "AttributeError" not in answer[2]


def test_a_verdict_that_no_one_reads_is_a_failure(root, daemon):
    def break_the_pipe():
        reading, writing = os.pipe()
        os.dup2(writing, 1)
        os.close(reading)

    write(root, FORBIDDEN)
    assert served(root, "check", preexec_fn=break_the_pipe)[0] == 2
    buffered = ALONE | {"PYTHONUNBUFFERED": ""}
    assert outcome(root, "check", preexec_fn=break_the_pipe, env=buffered)[0] == 2


def test_it_does_not_wait_with_too_much_memory(root):
    script = "import archproof.cli.daemon.server as s; s.MOST_MEGABYTES = 1\n"
    script += "import archproof.__main__"
    env = os.environ | {"PYTHONPATH": str(PROJECT)}
    subprocess.check_output([sys.executable, "-Pc", script, "check"], cwd=root, env=env)
    assert socket_file().parent.is_dir()
    wait_for(lambda: not daemons())


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP])
def test_it_is_never_needed(root, daemon, how):
    os.kill(daemon, how)
    write(root, FORBIDDEN)
    assert outcome(root, "check")[0] == served(root, "check")[0] == 1


def test_it_ends_when_idle(root):
    assert outcome(root, "check", env={"ARCHPROOF_DAEMON_SECONDS": "0.2"})[0] == 0
    assert socket_file().parent.is_dir()
    wait_for(lambda: not daemons())
    assert not socket_file().exists()


def test_it_ends_with_its_cache(daemon):
    shutil.rmtree(os.environ["ARCHPROOF_CACHE_DIR"])
    wait_for(lambda: not daemons())
    assert not Path(os.environ["ARCHPROOF_CACHE_DIR"]).exists()


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_it_ends_with_a_caller_that_is_stopped(root, tmp_path, how):
    waiting = tmp_path / "bin" / "git"
    script = f"#!/bin/sh\n[ -e {tmp_path}/wait ] && touch {tmp_path}/asked && exec sleep 2\n"
    write(tmp_path, {"bin/git": f'{script}exec {shutil.which("git")} "$@"\n'})
    waiting.chmod(0o755)
    env = os.environ | {
        "PATH": f"{waiting.parent}:{os.environ['PATH']}",
        "PYTHONPATH": str(PROJECT),
    }
    outcome(root, "check", env=env)
    served(root, "check", env=env)
    (tmp_path / "wait").touch()
    with subprocess.Popen(
        [sys.executable, "-m", "archproof", "check"],
        cwd=root,
        env=env,
        # A background job inherits an ignored SIGINT, which a terminal never does.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as caller:
        wait_for((tmp_path / "asked").exists)
        caller.send_signal(how)
    assert caller.returncode == (130 if how == signal.SIGINT else -how)
    wait_for(lambda: not daemons())
    assert not socket_file().exists()


def test_it_does_not_outlive_its_code(root, tmp_path):
    copy = shutil.copytree(PROJECT / "archproof", tmp_path / "code" / "archproof")
    env = {"PYTHONPATH": str(copy.parent)}
    time.sleep(0.1)
    outcome(root, "check", env=env)
    assert "PASSED" in served(root, "check", env=env)[1]
    report = copy / "cli" / "report.py"
    report.write_text(report.read_text().replace('"PASSED', '"UPGRADED'))
    assert "UPGRADED" in outcome(root, "check", env=env)[1]


def lower_a_limit():
    resource.setrlimit(resource.RLIMIT_NOFILE, (200, 200))


def enter_a_sandbox():
    assert CDLL(None).prctl(38, 1, 0, 0, 0) == 0  # PR_SET_NO_NEW_PRIVS, as Landlock requires


@pytest.mark.parametrize(
    "options",
    [
        {"env": {"GIT_CONFIG_GLOBAL": os.devnull}},
        {"preexec_fn": lower_a_limit},
        {"preexec_fn": enter_a_sandbox},
    ],
)
def test_a_command_in_other_conditions_does_the_work_itself(root, daemon, options):
    write(root, FORBIDDEN)
    assert outcome(root, "check", **options)[0] == 1
    is_sandboxed = options.get("preexec_fn") is enter_a_sandbox
    if is_sandboxed:  # It leaves no daemon, and the user's own one stays.
        assert daemons() == {daemon}
    else:
        wait_for(lambda: daemon not in daemons() and len(daemons()) == 1)


def test_a_sandboxed_process_gets_no_word_from_it(daemon):
    script = (
        "import socket; s = socket.socket(socket.AF_UNIX); s.connect('socket'); print(s.recv(9))"
    )

    def greeting(**options):
        command = [sys.executable, "-c", script]
        return subprocess.check_output(command, cwd=socket_file().parent, text=True, **options)

    assert greeting() == "b'ready'\n"
    assert greeting(preexec_fn=enter_a_sandbox) == "b''\n"


def test_a_socket_that_others_could_have_made_is_not_asked(root, monkeypatch):
    socket_file().parent.mkdir(parents=True)
    socket_file().parent.chmod(0o777)
    monkeypatch.chdir(socket_file().parent)
    with socket.socket(socket.AF_UNIX) as stranger:
        stranger.bind("socket")
        stranger.listen()
        stranger.setblocking(False)
        assert outcome(root, "check")[0] == 0
        with pytest.raises(BlockingIOError):
            stranger.accept()
    assert not daemons()


def test_it_holds_nothing_of_its_caller(root, tmp_path):
    with open(tmp_path / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        outcome(root, "check", pass_fds=[lock.fileno()])
    served(root, "check")
    [daemon] = daemons()
    wait_for(lambda: os.readlink(f"/proc/{daemon}/cwd") == "/")
    assert os.getsid(daemon) == daemon and socket_file().parent.stat().st_mode & 0o777 == 0o700
    with open(tmp_path / "lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)


@pytest.mark.parametrize(
    ("words", "variables", "files"),
    [
        ([], ALONE, {}),
        ([], {"ARCHPROOF_DAEMON_SECONDS": "", "CI": "true"}, {}),
        ([], {"ARCHPROOF_ALLOW_PLUGINS": "any"}, {}),
        (["--staged"], {}, {}),
        ([], {}, {name: None for name in FILES if name.startswith("notes/")}),
    ],
)
def test_where_none_is_started(root, words, variables, files):
    write(root, files)
    assert outcome(root, "check", *words, env=variables)[0] == 0
    assert not socket_file().exists() and not daemons()


def test_a_setting_that_is_no_number_is_named(root):
    status, _, errors = outcome(root, "check", env={"ARCHPROOF_DAEMON_SECONDS": "off"})
    assert status == 2 and "ARCHPROOF_DAEMON_SECONDS must be a number" in errors
