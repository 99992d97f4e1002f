"""Folders as real repositories have them."""

import unicodedata

import pytest

from archproof.graph.ownership import Ownership
from archproof.model.errors import ArchproofError
from tests.robustness.tiny import IMPORT, SPEC, tiny
from tests.spec.compiling import compiled
from tests.support import ask, run_cli, write


@pytest.mark.parametrize("key", ['paths: "{}/**"', 'each: "{}/*"'])
@pytest.mark.parametrize("in_spec", ["NFC", "NFD"])
@pytest.mark.parametrize("on_disk", ["NFC", "NFD"])
def test_accents_match_however_they_are_composed(tmp_path, key, in_spec, on_disk):
    written, folder = (unicodedata.normalize(form, "le caf\u00e9") for form in (in_spec, on_disk))
    spec = SPEC.replace('paths: "ui/**"', key.format(written))
    root = tiny(tmp_path, {"architecture.ag": spec, f"{folder}/x/a.py": IMPORT})
    (violation,) = ask(root, "check_repo")["violations"]
    assert violation["detected"]["file"].endswith("/x/a.py")


def test_a_very_deep_folder_has_its_owner():
    ownership = Ownership(compiled(SPEC), set(), set())
    assert ownership.owners("ui/" + "a/" * 1500 + "x.py") == ("Ui",)


@pytest.mark.parametrize("path", [".archproof/rules/a.lisp", ".aglang/extractors/a.agq.yml"])
def test_rules_that_git_ignores_are_still_read(tmp_path, path):
    root = tiny(tmp_path, {path: "[((", ".gitignore": ".a*/"})
    with pytest.raises(ArchproofError) as refusal:
        ask(root, "check_repo")
    assert refusal.value.span.file == path


def test_rules_behind_a_link_out_of_the_repository_stop_the_check(tmp_path):
    write(tmp_path, {"outside/rules/a.lisp": "(list)"})
    root = tiny(tmp_path / "repo")
    (root / ".archproof").symlink_to(tmp_path / "outside")
    with pytest.raises(ArchproofError, match="the repository"):
        ask(root, "check_repo")


def test_the_working_directory_shadows_no_import(tmp_path):
    names = ("argparse", "json", "sqlite3", "wcmatch", "tree_sitter", "z3")
    root = tiny(tmp_path, {f"{name}.py": "raise SystemExit(9)" for name in names})
    assert run_cli(root, "check").returncode == 0
