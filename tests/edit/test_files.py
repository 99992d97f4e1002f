# ruff: noqa: E501 (a table is easiest to read with one case on each line)
"""Writing, and the report on the architecture."""

import codecs
import os
from pathlib import Path

import pytest

from archproof.exemptions.renaming import Renaming
from archproof.model.exemptions import Covered
from tests.edit.editing import error_of, outcome, place, renamed, snapshot
from tests.query.asking import SHOP
from tests.support import ask, commit, git, run_cli, write

RENAME = {"file_path": "a.py", "at": 0, "to": "y"}
WAIVE = "--owner=me --reason=later --expires=2999-01-01"
RULES = """\
invariant Layers { deny flow Web -> Store deny reach Web -> db layers Store > Logic, Web }
service Shop { runs_on: db failure_mode: degrade }
test Sane { assert no(Web).reach(some(Store)).without(Logic) }
"""


@pytest.fixture
def shop(tmp_path):
    declarations = SHOP["architecture.ag"].partition("invariant")[0]
    specs = {"architecture.ag": f'import "spec/parts.ag"\n{RULES}', "spec/parts.ag": declarations}
    commit(tmp_path / "shop", {**SHOP, **specs})
    return tmp_path / "shop"


def at(root, path, word):
    return {"file_path": path, "at": (root / path).read_text().index(word)}


def ids_of(violations):
    return [each["violation_id"] for each in violations]


@pytest.mark.parametrize(
    ("mark", "encoding", "head"),
    [
        (b"", "utf-8", ""),
        (codecs.BOM_UTF8, "utf-8", ""),
        (codecs.BOM_UTF16_BE, "utf-16-be", ""),
        (codecs.BOM_UTF32_LE, "utf-32-le", ""),
        (b"", "utf-16-le", ""),
        (b"", "cp1252", "# coding: cp1252\r\n"),
        (b"", "latin-1", ""),
    ],
)
def test_encoding_line_ends_and_mode_are_kept(tmp_path, mark, encoding, head):
    text, file = head + "s = 'é'\r\nx = 1\nprint(x)\r\n", tmp_path / "a.py"
    file.write_bytes(mark + text.encode(encoding))
    file.chmod(0o751)
    assert ask(tmp_path, "read", {"file_path": "a.py"})["source"] == text
    ask(tmp_path, "rename", {**RENAME, "at": text.index("x")})
    assert file.read_bytes() == mark + text.replace("x", "y").encode(encoding)
    assert (file.stat().st_mode & 0o777, os.listdir(tmp_path)) == (0o751, ["a.py"])


def test_a_character_that_the_encoding_lacks_is_refused(tmp_path):
    source = "# coding: ascii\n‸x = 1"
    assert "cannot hold 'é'" in renamed(tmp_path, "a.py", source, "é")


def test_a_stale_hash_is_refused(tmp_path):
    write(tmp_path, {"a.py": "x = 1"})
    first = ask(tmp_path, "read", {"file_path": "a.py"})["hash"]
    second = ask(tmp_path, "rename", {**RENAME, "expected_hash": first})["hash"]
    again = {**RENAME, "to": "z"}
    assert error_of(tmp_path, "rename", {**again, "expected_hash": first}).code == "conflict"
    assert ask(tmp_path, "rename", {**again, "expected_hash": second})["source"] == "z = 1"


def test_a_dry_run_gives_a_diff_that_git_applies(shop, tmp_path):
    write(shop, {"a.py": "x = 1\nprint(x)"})
    before = snapshot(shop)
    answer = ask(shop, "rename", {**RENAME, "dry_run": True})
    assert snapshot(shop) == before
    write(tmp_path, {"patch": answer["diff"]})
    git(shop, "apply", tmp_path / "patch")
    assert (shop / "a.py").read_text() == answer["source"] == "y = 1\nprint(y)"


def test_only_the_working_tree_is_written(shop, tmp_path):
    write(tmp_path, {"outside/a.py": "x = 1", "shop/.git/a.py": "x = 1", "shop/a.py": "x = 1"})
    for name, target in {"out": "../outside", "out.py": "../outside/a.py", "in.py": "a.py"}.items():
        (shop / name).symlink_to(target)
    commit(shop)
    before = snapshot(tmp_path)
    for path in ("../outside/a.py", "out/a.py", "out.py", ".git/a.py"):
        assert error_of(shop, "rename", {**RENAME, "file_path": path}).code in (
            "forbidden",
            "invalid_request",
        )
    old = {"repo": {"ref": {"kind": "branch", "branch": "main"}}}
    assert "only a working tree" in error_of(shop, "rename", {**RENAME, **old}).message
    assert snapshot(tmp_path) == before
    assert ask(shop, "rename", {**RENAME, "file_path": "in.py"})["changed_files"] == ["a.py"]
    assert (shop / "in.py").is_symlink()


@pytest.mark.parametrize(
    ("request_", "code"),
    [
        ({"file_path": "missing.py"}, "unknown_file"),
        ({"file_path": "notes.txt"}, "invalid_request"),
        ({"file_path": "folder.py"}, "unreadable_path"),
        ({"at": -1}, "invalid_request"),
        ({"at": 10**30}, "refused"),
        ({"to": ""}, "refused"),
    ],
)
def test_bad_requests(tmp_path, request_, code):
    write(tmp_path, {"a.py": "x = 1", "notes.txt": "x", "folder.py/b": ""})
    assert error_of(tmp_path, "rename", {**RENAME, **request_}).code == code


def test_the_report_has_what_an_edit_adds_and_resolves(shop):
    assert ask(shop, "read", {"file_path": "util/text.py"})["report"]["violations"] == []
    request = place(shop, "web/page.py", "import «store.rows»\n")
    report = ask(shop, "replace", {**request, "with": "os"})["report"]
    assert "viol:shop:Layers:Web:Store:web/page.py:1" in ids_of(report["violations_resolved"])
    assert report["violations"] == report["violations_added"] == []
    back = ask(shop, "replace", {**request, "end": 9, "with": "store.rows"})["report"]
    assert ids_of(back["violations_added"]) == ids_of(report["violations_resolved"])


def test_an_edit_that_breaks_the_spec_says_that_nothing_was_checked(shop):
    start = at(shop, "architecture.ag", "Web")["at"]
    request = {"file_path": "architecture.ag", "start": start, "end": start + 3, "with": "Wbe"}
    report = ask(shop, "replace", request)["report"]
    assert "'Wbe'" in report["unchecked"]
    assert "violations_resolved" not in report


@pytest.mark.parametrize(
    ("name", "source", "component", "package"),
    [
        ("web/a.py", "from store import rows\n‸rows", "Store", None),
        ("web/a.py", "from store.rows import (\n  a,\n  b,\n)\n‸b", "Store", None),
        ("web/a.py", "import store.rows as a, util.text as b\n‸b", "Util", None),
        ("web/a.py", "import requests\n‸requests", None, "requests"),
        ("web/a.py", "‸x = 1", "Web", None),
        ("web/a.ts", "import {\n  a,\n} from '../store/b';\n‸a", "Store", None),
        ("web/a.js", "const { a } = require('../store/b');\n‸a", "Store", None),
        ("web/a.ts", "import a from './gone'; import b from '../store/b';\n‸a", None, None),
    ],
)
def test_type_at_gives_the_component(shop, name, source, component, package):
    answer = ask(shop, "type_at", place(shop, name, source, {"store/b.ts": "export let a"}))
    assert (answer["component"], answer["package"]) == (component, package)


@pytest.mark.parametrize("old", ["Web", "Store", "db", "Layers"])
@pytest.mark.parametrize("excuse", ["baseline", f"waive viol:shop:Layers {WAIVE}"])
def test_a_rename_in_a_spec_follows_imports_and_carries_exemptions(shop, old, excuse):
    assert run_cli(shop, *excuse.split()).returncode == 0
    [stored] = (shop / ".archproof").iterdir()
    if stored.suffix == ".yml":
        stored.write_text(stored.read_text().replace("owner: me", "owner: me  # ask first"))
    files = [shop / "architecture.ag", shop / "spec/parts.ag", stored]
    before = [file.read_text() for file in files]
    suppressed = ids_of(ask(shop, "check_repo")["suppressed"])

    answer = ask(shop, "rename", {**at(shop, "architecture.ag", old), "to": "New"})
    assert answer["report"]["violations_added"] == answer["report"]["violations_resolved"] == []
    assert [file.read_text() for file in files[:2]] == [t.replace(old, "New") for t in before[:2]]
    assert ("# ask first" in stored.read_text()) == (stored.suffix == ".yml")
    verdict = ask(shop, "check_repo")
    assert len(verdict["suppressed"]) == len(suppressed) > 2
    assert not [each for each in verdict["warnings"] if each["code"].startswith("stale")]
    assert all(
        each in stored.read_text() for each in (i[10:] for i in ids_of(verdict["suppressed"]))
    )


def test_a_contract_is_renamed_in_a_rule_about_several():
    entry = Covered("Legacy, Orders:Serves:Orders", "Legacy, Orders:Serves:Orders", ())
    assert Renaming("Orders", "New", {"Serves"}).covered(entry).rule == "Legacy, New:Serves:Orders"
    assert Renaming("Orders", "New").covered(entry).rule == "Legacy, Orders:Serves:New"


def test_a_failed_write_leaves_every_file_as_it_was(shop, monkeypatch):
    before, move = snapshot(shop), Path.replace

    def failing(draft, target):
        if target.name == "architecture.ag":
            raise OSError(5, "Input/output error")
        return move(draft, target)

    monkeypatch.setattr(Path, "replace", failing)
    for path, word in (("architecture.ag", "Web"), ("spec/parts.ag", "Store")):
        assert error_of(shop, "rename", {**at(shop, path, word), "to": "N"}).code == "write_failed"
    monkeypatch.undo()
    assert snapshot(shop) == before


@pytest.mark.parametrize(
    ("spec", "to", "others", "reason"),
    [
        ("contract ‸Cart { rpc Get(A) -> B }", "N", {}, "the service of the rpc Cart.Get"),
        ("data ‸Order { a: Int }", "N", {"a.py": "class Order: pass"}, "which a.py has"),
        ("data ‸Order { a: Int } contract C { GET \"/\" -> Reply }", "Reply", {}, "would change"),
        ("data ‸Order { a: Int }", "String", {}, "would change"),
        ("node ‸db : server {}", "postgres", {}, "receives the flows"),
        ("node ‸db : server {}", "N", {".archproof/rules/r.lisp": '(do "db" \'())'}, "r.lisp names it"),
        ("enum E { ‸Value }", "N", {}, "not the name of a declaration"),
    ],
)  # fmt: skip
def test_names_in_a_spec_that_mean_more_than_their_mentions(tmp_path, spec, to, others, reason):
    request = place(tmp_path, "architecture.ag", spec + ' component A { paths: "**" }', others)
    assert reason in outcome(tmp_path, "rename", {**request, "to": to})


def test_every_spec_that_imports_a_declaration_is_renamed(tmp_path):
    user = 'import "../shared.ag"\ncomponent A {{ paths: "**" runs_on: {} }}'
    alone = 'node app : server {} component A { paths: "**" }'
    others = {f"{n}/architecture.ag": user.format("app") for n in "ab"} | {"c.ag": alone}
    assert (
        renamed(tmp_path, "shared.ag", "node ‸app : server {}", "n", others) == "node n : server {}"
    )
    assert [(tmp_path / p).read_text() for p in others] == [user.format("n")] * 2 + [alone]
