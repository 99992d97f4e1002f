"""A process that keeps a checkout always lists what a new one would."""

import random
import shutil
import sys

import pytest

from archproof.source import watch
from archproof.source.checkout import Checkout
from archproof.source.inotify import FolderEvents
from tests.support import commit, write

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
