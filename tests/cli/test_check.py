"""`archproof check`, as people and hooks run it."""

import json
import os
import pty
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from archproof import settings
from archproof.cli.dispatch import main
from tests.servers import environment
from tests.shop import DATABASE, FILES, FLOW, REACH, SPEC, USES_DATA, ids_in
from tests.support import PROJECT, commit, git, run_cli, write


@pytest.fixture
def check(shop, monkeypatch, capsys):
    monkeypatch.chdir(shop)

    def run(*words):
        status = main(["check", *map(str, words)])
        printed = capsys.readouterr()
        text = printed.out + printed.err
        return status, json.loads(text) if "json" in words else text

    return run


def new_in(check, *words):
    status, verdict = check("--format", "json", *words)
    assert status == (1 if verdict["violations"] else 0)
    return ids_in(verdict)


def test_the_report_shows_rule_lines_hops_and_coverage(check):
    status, text = check()
    assert status == 1
    for expected in [
        "DataBoundary: deny flow Api -> Data  architecture.ag:14",
        "because Queries are reviewed in one place",
        "src/api/orders.ts:1  Api -> Data  (owner: web)",
        "1 | import { rows } from '../data/store';",
        "Ui -> Service -> Data",
        "src/service/orders.ts:1  Service -> Data",
        f"archproof explain {FLOW}",
        "8 files: ",
        "FAILED: 3 violations",
    ]:
        assert expected in text
    assert "\x1b" not in text


def test_the_example_breaks_the_four_rules_that_it_says():
    done = run_cli(PROJECT, "check", "examples/shop", "--format", "json")
    assert [each["type"] for each in json.loads(done.stdout)["violations"]] == [
        "layer_violation",
        "package_violation",
        "require_flow_violation",
        "public_interface_violation",
    ]


def test_colour_on_a_terminal(shop):
    leader, follower = pty.openpty()
    env = {**environment(TERM="xterm"), "NO_COLOR": ""}
    command = [sys.executable, "-m", "archproof", "check"]
    with subprocess.Popen(command, cwd=shop, env=env, stdout=follower):
        os.close(follower)
        assert b"\x1b[" in os.read(leader, 4096)
    os.close(leader)


def test_source_text_cannot_steer_the_terminal(check, shop):
    write(shop, {"src/api/orders.ts": "import '../data/store'; // \x1b[2J\n"})
    assert "\\x1b[2J" in check()[1]


def test_a_plain_folder_respects_gitignore(tmp_path, check):
    write(tmp_path / "plain", {**FILES, ".gitignore": "src/api/\n"})
    assert new_in(check, tmp_path / "plain") == [
        each.replace("acme/shop", "plain") for each in (REACH, DATABASE)
    ]
    assert check(tmp_path / "plain", "--diff", "main")[0] == 2


def test_untracked_files_count_and_ignored_ones_do_not(check, shop):
    write(shop, {".gitignore": "gen*", "src/api/gen.ts": USES_DATA, "src/api/build/x.ts": ""})
    write(shop, {"src/api/build/x.ts": "import '../../data/store';"})
    assert new_in(check) == [FLOW.replace("orders", "build/x"), FLOW, REACH, DATABASE]


def test_a_diff_starts_at_the_merge_base(check, shop):
    git(shop, "switch", "-q", "-c", "feature")
    commit(shop, {"src/api/users.ts": "import '../data/store';"})
    git(shop, "switch", "-q", "main")
    commit(shop, {"src/api/orders.ts": ""})
    git(shop, "switch", "-q", "feature")
    assert new_in(check, "--diff", "main") == [FLOW.replace("orders", "users")]


def test_a_diff_finds_a_path_whose_last_hop_is_new(check, shop):
    commit(shop, {"src/service/orders.ts": "export const list = 1;\n"})
    write(shop, {"src/service/orders.ts": USES_DATA})
    [violation] = check("--diff", "HEAD", "--format", "json")[1]["violations"]
    assert [hop["new"] for hop in violation["hops"]] == [False, True]


def test_staged_reads_the_index_and_not_the_disk(check, shop):
    write(shop, {"src/api/users.ts": "import '../data/store';"})
    assert new_in(check, "--staged") == []
    git(shop, "add", "-A")
    write(shop, {"src/api/users.ts": ""})
    assert new_in(check, "--staged") == [FLOW.replace("orders", "users")]


def test_a_locked_change_cannot_excuse_itself(check, shop):
    loose = SPEC.replace("deny flow Api -> Data", "deny flow Data -> Api")
    write(shop, {"src/api/users.ts": "import '../data/store';", "architecture.ag": loose})
    assert new_in(check, "--diff", "HEAD", "--locked") == [FLOW.replace("orders", "users")]


@pytest.mark.parametrize(
    ("files", "words", "cause"),
    [
        ({"architecture.ag": None}, [], "there is no architecture.ag"),
        ({"architecture.ag": None}, [], "Draft one with `archproof init`"),
        ({"architecture.ag": ""}, [], "declares no component"),
        ({"architecture.ag": b"\xff\x00\x01"}, [], "architecture.ag:1:1"),
        ({"architecture.ag": SPEC + "invariant X { deny flow Apy -> Data }"}, [], "'Api'?"),
        ({}, ["--spec", "other.ag"], "there is no spec at 'other.ag'"),
        ({}, ["--spec", "src"], "it is not a file"),
        ({}, ["--diff", "mian"], "did you mean 'main'"),
        ({}, ["--diff=--output=x"], "unknown git ref"),
        ({}, ["nowhere"], "cannot read 'nowhere'"),
        ({}, ["--locked"], "needs a base"),
        ({}, ["--strct"], "unrecognized arguments: --strct"),
    ],
)
def test_bad_input_is_exit_2_with_its_cause(check, shop, files, words, cause):
    write(shop, files)
    status, text = check(*words)
    assert (status, cause in text, "Traceback" in text) == (2, True, False), text
    status, answer = check(*words, "--format", "json")
    assert (status, answer["error"].keys() >= {"code", "message", "span"}) == (2, True)


def test_a_shallow_clone_is_told_the_fix(check, shop, tmp_path):
    commit(shop)
    git(tmp_path, "clone", "-q", "--depth=1", f"file://{shop}", "shallow")
    assert "git fetch --unshallow" in check(tmp_path / "shallow", "--diff", "HEAD~1")[1]


def test_a_symlink_out_of_the_repository_is_a_gap(check, shop, tmp_path):
    write(tmp_path, {"outside/x.ts": "import '../data/store';"})
    (shop / "src/api/file.ts").symlink_to(tmp_path / "outside/x.ts")
    (shop / "src/api/folder").symlink_to(tmp_path / "outside")
    verdict = check("--format", "json")[1]
    assert ids_in(verdict) == [FLOW, REACH, DATABASE]
    gaps = [(gap["kind"], gap["file"]) for gap in verdict["coverage"]["gaps"]]
    assert gaps == [("symlink", "src/api/file.ts"), ("symlink", "src/api/folder")]
    assert check("--strict")[0] == 2


def test_a_file_in_an_unread_language_is_counted(check, shop):
    write(shop, {"src/api/Legacy.scala": "import data.store"})
    assert "src/api/Legacy.scala: Not read: Scala is not supported" in check()[1]


@pytest.mark.parametrize(
    "name", ["-rf.ts", "a b é.ts", "new\nline.ts", "x:y%.ts", "*.ts", "\udcff.ts"]
)
def test_odd_file_names(check, shop, name):
    write(shop, {f"src/api/{name}": USES_DATA})
    on_disk = new_in(check, "--diff", "HEAD")
    git(shop, "add", "-A")
    assert len(on_disk) == 1 and new_in(check, "--staged") == on_disk


def test_a_repository_cannot_run_programs_through_git(check, shop, tmp_path):
    program = f"touch {tmp_path}/ran"
    commit(shop, {".gitattributes": "* filter=x diff=x\n"})
    for key in ("core.fsmonitor", "filter.x.clean", "filter.x.smudge", "diff.x.textconv"):
        git(shop, "config", key, program)
    (shop / "src/api/orders.ts").rename(shop / "src/api/moved.ts")
    assert [check(*words)[0] for words in ([], ["--staged"], ["--diff", "HEAD"])] == [1, 0, 0]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("damage", [lambda b: b"junk", lambda b: b[: len(b) // 2], bytes.swapcase])
def test_a_damaged_cache_is_rebuilt(check, damage):
    expected = check()
    files = [each for each in settings.cache_dir().rglob("*") if each.is_file()]
    assert files
    for file in files:
        file.write_bytes(damage(file.read_bytes()))
    assert check() == check() == expected


def test_a_library_in_the_checked_repository_is_not_loaded(shop):
    write(shop, {"libz3.so": "not a library", "libz3.so.5.5": "not a library"})
    done = run_cli(shop, "check", env={"LD_DEBUG": "files"})
    assert done.returncode == 1 and f"{shop}/libz3" not in done.stderr


def test_a_cache_that_cannot_be_written_is_done_without(check, shop, monkeypatch):
    monkeypatch.setenv("ARCHPROOF_CACHE_DIR", str(shop / "architecture.ag"))
    assert new_in(check) == [FLOW, REACH, DATABASE]


def test_several_processes_check_and_index_at_once(shop):
    commands = [["check", "--format", "json"], ["index", "."]] * 3
    with ThreadPoolExecutor(6) as pool:
        done = list(pool.map(lambda words: run_cli(shop, *words), commands))
    assert [each.returncode for each in done] == [1, 0] * 3, [each.stderr for each in done]
    assert len({each.stdout for each in done[::2]}) == 1


def test_a_check_imports_nothing_heavy(shop):
    done = run_cli(shop, "check", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "tree_sitter" in imported
    assert imported.isdisjoint({"pydantic", "fastapi", "mcp", "neo4j", "celery", "rich", "jinja2"})
    assert imported.isdisjoint({"tree_sitter_java", "wcmatch"})
