"""A file is taken as unchanged only where git's index proves it."""

import os

from archproof.source.checkout import Checkout
from tests.support import commit, git, write

LONG_AGO = (1_600_000_000, 1_600_000_000)


def aged(root, files):
    write(root, files)
    for name in files:
        os.utime(root / name, LONG_AGO)
    commit(root)
    return Checkout(root)


def test_old_files_have_the_ids_of_the_index(tmp_path):
    names = ["a.py", "odd\tname\n.py", "sub/é.py"]
    checkout = aged(tmp_path, {name: name for name in names})
    assert checkout.untouched_ids() == {n: git(tmp_path, "rev-parse", f"HEAD:{n}") for n in names}
    assert list(Checkout(tmp_path / "sub").untouched_ids()) == ["é.py"]


def test_an_edit_that_keeps_the_size_and_the_date_is_seen(tmp_path):
    checkout = aged(tmp_path, dict.fromkeys(["edited", "hidden", "gone", "same"], "old"))
    git(tmp_path, "update-index", "--assume-unchanged", "hidden")
    write(tmp_path, {"edited": "new", "hidden": "new", "gone": None})
    os.utime(tmp_path / "edited", LONG_AGO)
    assert list(checkout.untouched_ids()) == ["same"]


def test_a_file_as_young_as_the_index_proves_nothing(tmp_path):
    checkout = aged(tmp_path, {"a": ""})
    os.utime(tmp_path / ".git/index", LONG_AGO)
    assert checkout.untouched_ids() == {}
