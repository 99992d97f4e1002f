"""A check of a whole working tree finds the importers that an edit breaks, and only those."""

import pytest

from tests.support import ask, commit, write

FILES = {
    "architecture.ag": 'node n : server { trust: trusted }\ncomponent A { runs_on: n paths: "**" }',
    "lib.py": "from base import rate\nLIMIT = 1\n",
    "base.py": "rate = 2\n",
    "empty.py": "",
    "star.py": "from lib import *\n",
    "direct.py": "from lib import LIMIT, rate\n",
    "indirect.py": "from star import LIMIT\n",
}


def broken_files(root):
    warnings = ask(root, "check_repo")["warnings"]
    return {each["file"] for each in warnings if each["code"] == "broken_import"}


@pytest.mark.parametrize(
    ("lib", "broken"),
    [
        ("from base import rate\nLIMIT = 5\n", set()),
        ("from base import rate\nMOST = 1\n", {"direct.py", "indirect.py"}),
        ("from empty import rate\nLIMIT = 1\n", {"lib.py", "direct.py"}),
        (None, {"star.py", "direct.py"}),
    ],
)
@pytest.mark.parametrize("was_open", ["", "globals().update(z=1)\n"])
def test_importers_of_an_edited_module(tmp_path, lib, broken, was_open):
    commit(tmp_path, {**FILES, "lib.py": FILES["lib.py"] + was_open})
    write(tmp_path, {"lib.py": lib})
    assert broken_files(tmp_path) == broken


@pytest.mark.parametrize(
    ("old", "new", "taken"),
    [
        ("export default function one() {}", "export function one() {}", "first"),
        ("const one = 1;\nexport { one as default };", "export const one = 1;", "first"),
        ("export const {\n  rate,\n} = f();", "const {\n  rate,\n} = f();", "{ rate }"),
        ("export {\n  rate,\n} from './a';", "import {\n  rate,\n} from './a';", "{ rate }"),
    ],
)
def test_a_lost_export_that_no_edited_line_names(tmp_path, old, new, taken):
    other = "\nexport const other = 1;\n"
    files = {"a.ts": "export const rate = 1;", "use.ts": f"import {taken} from './lib';"}
    commit(tmp_path, {"architecture.ag": FILES["architecture.ag"], "lib.ts": old + other, **files})
    write(tmp_path, {"lib.ts": new + other})
    assert broken_files(tmp_path) == {"use.ts"}


def test_a_new_package_that_hides_a_module(tmp_path):
    commit(tmp_path, FILES)
    write(tmp_path, {"lib/__init__.py": "rate = 2\n"})
    assert broken_files(tmp_path) == {"direct.py", "indirect.py"}


def test_named_files_are_reported_in_one_order(tmp_path):
    users = {f"use{number}.py": "from lib import GONE\n" for number in range(9)}
    commit(tmp_path, FILES | users)
    warnings = ask(tmp_path, "check_scope", {"scope": {"kind": "files", "files": [*users]}})[
        "warnings"
    ]
    assert [each["file"] for each in warnings] == [*users]


@pytest.mark.parametrize("others", [{}, {"new.py": ""}])
@pytest.mark.parametrize(
    ("added", "is_broken"),
    [("from base import rate\n", False), ("from base import tax\n", True), ("lib.MOST\n", True)],
)
def test_a_name_that_an_edit_adds_is_looked_up(tmp_path, added, is_broken, others):
    text = "import lib\nfrom empty import never_there\nlib.LIMIT\n"
    commit(tmp_path, {**FILES, "user.py": text})
    write(tmp_path, {"user.py": text + added, **others})
    warnings = ask(tmp_path, "check_repo")["warnings"]
    assert [w["file"] for w in warnings if w["code"] == "broken_import"] == ["user.py"] * is_broken
