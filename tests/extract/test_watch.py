"""A process that keeps a checkout always lists what a new one would."""

import random
import shutil
import sys
import time

import pytest

from archproof.engine.workspace import Workspaces
from archproof.source import watch
from archproof.source.cache import SummaryCache
from archproof.source.checkout import Checkout
from archproof.source.inotify import FolderEvents
from archproof.source.scan import scan_checkout
from tests.support import commit, git, write

FILES = {".gitignore": "*.log\n", "a/x.py": "", "a/deep/y.py": "", "b/z.py": ""}


@pytest.fixture(params=["stat", "notices"])
def kept(request, tmp_path, monkeypatch):
    monkeypatch.setattr(watch, "_FOLDERS_WORTH_INOTIFY", 0 if request.param == "notices" else 1000)
    # Or every file here would be too young to trust, and each request would scan again.
    monkeypatch.setattr("archproof.source.scan._TICK_NS", 0)
    monkeypatch.setattr("archproof.source.scan._FINE_TICK_NS", 0)
    root = tmp_path / "above/repo"
    commit(root, FILES)
    checkout = Checkout(root)
    for _ in range(3):
        checkout.working_tree()
    return checkout


def assert_current(checkout):
    assert checkout.working_tree().listing.same_as(Checkout(checkout.root).working_tree().listing)


def test_a_save_through_a_temporary_file_needs_no_scan(kept, monkeypatch):
    monkeypatch.setattr("archproof.source.checkout.scan_checkout", None)
    write(kept.root, {"a/x.tmp": "import b"})
    (kept.root / "a/x.tmp").rename(kept.root / "a/x.py")
    assert kept.working_tree().read("a/x.py").content == b"import b"


def test_a_folder_that_is_replaced_by_its_like(kept):
    shutil.rmtree(kept.root / "a")
    write(kept.root, {name: "" for name in FILES if name.startswith("a/")})
    assert_current(kept)
    write(kept.root, {"a/deep/new.py": ""})
    assert "a/deep/new.py" in kept.working_tree().listing.files


def test_a_folder_above_that_is_replaced(kept):
    above = kept.root.parent
    shutil.copytree(above.rename(above.with_name("old")), above)
    write(kept.root, {"b/new.py": ""})
    assert "b/new.py" in kept.working_tree().listing.files


def listed_after_a_pause(checkout):
    time.sleep(0.02)  # The kernel's clock for files must tick, since `kept` trusts young stamps.
    checkout.working_tree()
    return checkout.working_tree().listing.files


def test_a_repository_inside_that_becomes_a_plain_folder(kept):
    commit(kept.root / "a/copied", {"new.py": ""})
    assert "a/copied/new.py" not in listed_after_a_pause(kept)
    shutil.rmtree(kept.root / "a/copied/.git")
    assert "a/copied/new.py" in listed_after_a_pause(kept)


def test_excludes_behind_a_symlink(kept, tmp_path):
    write(tmp_path, {"dotfiles/ignore": "new.py\n", "above/repo/a/new.py": ""})
    (tmp_path / "ignore").symlink_to("dotfiles/ignore")
    git(kept.root, "config", "core.excludesFile", str(tmp_path / "ignore"))
    assert "a/new.py" not in listed_after_a_pause(kept)
    (tmp_path / "dotfiles/ignore").write_text("")
    assert "a/new.py" in listed_after_a_pause(kept)


def test_excludes_that_an_included_file_names(kept, tmp_path):
    write(tmp_path, {"ignore": "new.py\n", "above/repo/a/new.py": ""})
    git(kept.root, "config", "include.path", "../../included")
    assert "a/new.py" in listed_after_a_pause(kept)
    write(tmp_path, {"above/included": f"[core]\nexcludesFile = {tmp_path.as_posix()}/ignore\n"})
    assert "a/new.py" not in listed_after_a_pause(kept)
    (tmp_path / "above/included").write_text("")
    assert "a/new.py" in listed_after_a_pause(kept)


def test_an_edit_of_gitignore_during_a_scan(kept, monkeypatch):
    def scan_and_edit(repository):
        scan = scan_checkout(repository)
        time.sleep(0.02)
        write(kept.root, {".gitignore": "new.py\n"})
        return scan

    write(kept.root, {"a/new.py": ""})
    with monkeypatch.context() as patch:
        patch.setattr("archproof.source.checkout.scan_checkout", scan_and_edit)
        assert "a/new.py" in kept.working_tree().listing.files
    assert "a/new.py" not in listed_after_a_pause(kept)


def test_a_file_that_a_sparse_checkout_takes_away(kept):
    before = kept.working_tree().content_id("b/z.py")
    git(kept.root, "sparse-checkout", "set", "a")
    assert not (kept.root / "b").exists()
    assert kept.working_tree().content_id("b/z.py") == before


def test_a_clone_in_the_place_of_a_worktree(kept, tmp_path):
    workspaces, root = Workspaces(SummaryCache(tmp_path / "cache")), tmp_path / "linked"
    git(kept.root, "worktree", "add", str(root))
    assert [workspaces.at(root).checkout.origin() for _ in range(2)] == [None, None]
    shutil.rmtree(root)
    git(tmp_path, "clone", str(kept.root), "linked")
    assert workspaces.at(root).checkout.origin() == str(kept.root)


def test_random_changes(kept):
    chance = random.Random(1)
    for step in range(40):
        folder = kept.root / chance.choice(["a", "a/deep", "b", "c", "c/d"])
        folder.mkdir(parents=True, exist_ok=True)
        match chance.randrange(5):
            case 0:
                shutil.rmtree(folder)
            case 1:
                folder.rename(kept.root / f"moved{step}")
            case 2:
                (folder / f"{step}{chance.choice(['.py', '.log'])}").touch()
            case 3:
                (folder / f"link{step}.py").symlink_to("x.py")
        assert_current(kept)
        kept.working_tree()


@pytest.mark.skipif(sys.platform != "linux", reason="inotify is Linux's")
def test_notices_name_the_folder_and_admit_a_loss(tmp_path):
    write(tmp_path, FILES)
    notices = FolderEvents(bytes(tmp_path) + b"/", [b"", b"a/", b"b/"])
    assert notices.touched() == set()
    write(tmp_path, {"a/new.py": "", "b/z.py": "only its content"})
    assert notices.touched() == {b"a/"}
    shutil.rmtree(tmp_path / "b")
    assert notices.touched() is None


def test_a_file_system_that_is_not_known_to_be_local_gets_no_notices(tmp_path, monkeypatch):
    monkeypatch.setattr("archproof.source.inotify._LOCAL_FILE_SYSTEMS", set())
    assert FolderEvents.of(bytes(tmp_path) + b"/", [b""]) is None
