"""Each of these repositories breaks its rule. A check finds that, or says what it did not read."""

import pytest

from archproof.extract.extraction import Extraction
from archproof.model.errors import ArchproofError
from archproof.model.facts import ENDPOINT_KINDS
from archproof.source import MAX_FILE_BYTES
from archproof.source.overlay import Overlay
from tests.robustness.tiny import IMPORT, SPEC, tiny
from tests.support import analyse, ask, commit, git, run_cli, write


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.py", b"x = 1\r\n" + IMPORT.encode("utf-16-le"), "a part of it is in UTF-16"),
        ("a.py", "version https://git-lfs.github.com/spec/v1\nsize 21\n", "Git LFS pointer"),
        ("a.py", b"\0GITCRYPT\0\x9f\x12\xc4", "git-crypt"),
        ("Program.CS", "using Db;", "a suffix with capitals"),
        ("a.gts", "import '../db/store';", "not supported"),
        ("bin/run", f"#!/usr/bin/env python3.12\n{IMPORT}", "python script has no suffix"),
        ("serve", "#!/usr/bin/env -S node --watch\nimport '../db/store'", "node script"),
        ("a.py", "from db \\\n) stray\n    import store\n", "has a syntax error"),
    ],
)
def test_a_file_that_cannot_be_read_is_a_gap(tmp_path, name, content, cause):
    verdict = ask(tiny(tmp_path, {f"ui/{name}": content}), "check_repo")
    (gap,) = verdict["coverage"]["gaps"]
    assert gap["file"] == f"ui/{name}" and cause in gap["message"]


def test_only_a_script_that_a_rule_could_need_fails_a_strict_check(tmp_path):
    script = f"#!/usr/bin/python\n{IMPORT}"
    others = {"db/migrate": script, "unowned": script, "ui/run": "#!/bin/sh\npython a.py\n"}
    root = tiny(tmp_path, others)
    assert run_cli(root, "check", "--strict").returncode == 0
    write(root, {"ui/tool": script})
    done = run_cli(root, "check", "--strict")
    assert done.returncode == 2 and "ui/tool" in done.stderr
    assert "2 skipped" in done.stdout


def test_git_config_cannot_point_at_another_working_tree(tmp_path):
    root = tiny(tmp_path / "repo")
    commit(root)
    write(tmp_path, {"elsewhere/ui/other.py": "", "repo/ui/new.py": IMPORT})
    git(root, "config", "core.worktree", str(tmp_path / "elsewhere"))
    assert not ask(root, "check_repo")["passed"]


@pytest.mark.parametrize(
    ("manifest", "source", "text"),
    [
        ("pyproject.toml", "a.py", "import elsewhere"),
        ("Package.swift", "Sources/A/a.swift", "import B"),
        ("go.mod", "a.go", 'package a\nimport "example.com/b"'),
        ("tsconfig.json", "a.ts", "import 'b'"),
    ],
)
def test_a_manifest_that_is_too_large_is_a_gap(tmp_path, manifest, source, text):
    spec = 'component A { paths: "**" } invariant I { deny package A -> "x" }'
    write(tmp_path, {"architecture.ag": spec, source: text})
    with open(tmp_path / manifest, "wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    coverage = ask(tmp_path, "check_repo")["coverage"]
    assert f"{manifest} cannot be read" in str(coverage)


def test_a_glob_in_a_legacy_encoding_is_refused(tmp_path):
    spec = f"// Andr\u00e9\n{SPEC}".replace("ui/**", "caf\u00e9/**").encode("cp1252")
    with pytest.raises(ArchproofError, match="not UTF-8") as refusal:
        ask(tiny(tmp_path, {"architecture.ag": spec}), "check_repo")
    assert refusal.value.span.line == 2


def test_a_swift_package_without_literal_targets_is_read():
    files = {"Package.swift": "let p = make()", "Sources/A/a.swift": "import B"}
    files |= {"b/Package.swift": '.target(name: "C")', "b/Sources/B/b.swift": "struct B {}"}
    assert analyse(files)["Sources/A/a.swift"].status == "read"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("A.cs", "<<<<<<< HEAD\nusing Db;\nclass A { Store store; }"),
        ("A.java", "package ui;\nimport\nimport db.Store;\nclass A { Store store; }"),
        ("A.kt", "package ui\n=======\nimport db.Store as Rows\nclass A(val rows: Rows)"),
    ],
)
def test_a_half_typed_line_before_an_import_is_a_gap(path, text):
    assert [gap.kind for gap in analyse({path: text})[path].gaps][:1] == ["syntax_error"]


def test_an_unread_file_is_a_gap_where_only_endpoints_are_asked_for():
    source = Overlay(None, {"a.py": b"\0GITCRYPT\0"})
    assert Extraction(None).facts(source, ["a.py"], ENDPOINT_KINDS)["a.py"].status == "skipped"


RENAMED = {
    "architecture.ag": """component Web { paths: "web/**" }
component Db { paths: "db/**" }
invariant Apart { deny reach Web -> Db }
""",
    "web/page.py": "import glue\n",
    "glue.py": "import db.rows\n",
    "db/rows.py": "",
}


def test_an_unchecked_rule_is_no_pass_in_a_review_a_scan_or_a_baseline(tmp_path):
    commit(tmp_path, RENAMED)
    ask(tmp_path, "manage_baseline")
    baseline = (tmp_path / ".archproof/baseline.json").read_text()
    git(tmp_path, "mv", "db", "store")
    commit(tmp_path)
    (reviewed,) = ask(tmp_path, "org_review")["repositories"]
    assert reviewed["status"] == "error" and "'Db' has no file" in reviewed["error"]
    assert run_cli(tmp_path, "baseline", "--prune").returncode == 2
    assert (tmp_path / ".archproof/baseline.json").read_text() == baseline
    assert run_cli(tmp_path, "index", ".", "--repo-id", "shop", "--wait").returncode == 0
    with pytest.raises(ArchproofError, match="'Db' has no file"):
        ask(tmp_path, "scan_repo", {"repo_id": "shop", "wait": True})
    (scan, *_) = ask(tmp_path, "list_scans", {"repo_id": "shop"})["scans"]
    assert "'Db' has no file" in scan["failure"]


def test_a_picture_shows_the_files_that_a_forbidden_path_leads_through(tmp_path):
    commit(tmp_path, RENAMED)
    (reviewed,) = ask(tmp_path, "org_review", {"details": True})["repositories"]
    edges = [(e["from"], e["to"], e["violating"]) for e in reviewed["details"]["dependencies"]]
    assert edges == [("Web", "glue.py", True), ("glue.py", "Db", True)]
