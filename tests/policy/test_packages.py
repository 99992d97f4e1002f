"""`deny package`: what a glob names, and what an exemption covers."""

import pytest

from tests.policy.judging import idle, verdict_of
from tests.support import ask, commit


def spec(*globs):
    rules = " ".join(f'deny package A -> "{each}"' for each in globs)
    return {"architecture.ag": f'component A {{ paths: "**" }} invariant I {{ {rules} }}'}


@pytest.mark.parametrize(
    ("glob", "name", "source", "is_broken"),
    [
        ("{os,subprocess}", "a.py", "import os", True),
        ("@(os|sys)", "a.py", "import os", True),
        ("{*,os}", "a.py", "import os", True),
        ("{*,os}", "a.py", "import sys", False),
        ("{fs,net}", "a.ts", "import 'node:fs'", True),
        ("node:path", "a.ts", "import 'path'", True),
        ("node:*", "a.py", "import os", False),
        ("lodash/**", "a.ts", "import 'lodash'", True),
    ],
)
def test_what_a_glob_names(glob, name, source, is_broken, tmp_path):
    assert verdict_of(tmp_path, {**spec(glob), name: source})["passed"] != is_broken


def test_a_registry_s_spelling_is_reported(tmp_path):
    verdict = verdict_of(tmp_path, {**spec("SQLAlchemy"), "a.py": "import sqlalchemy"})
    assert "imports 'sqlalchemy'" in idle(verdict)["I:DenyPackage:A:SQLAlchemy"]


@pytest.mark.parametrize("excuse", ["waiver", "diff"])
@pytest.mark.parametrize(
    ("globs", "name", "old", "new"),
    [
        (["django.db", "django.http"], "a.py", "import django.db\n", "import django.http\n"),
        (["Microsoft.*"], "A.cs", "using Microsoft.Extensions;\n", "using Microsoft.Data;\n"),
    ],
)
def test_one_part_of_a_package_excuses_no_other(globs, name, old, new, excuse, tmp_path):
    def waive():
        waiver = {"owner": "a", "reason": "b", "expires_at": "2999-01-01"}
        for each in verdict_of(tmp_path)["violations"]:
            ask(tmp_path, "manage_waiver", {"violation_id": each["violation_id"], **waiver})

    commit(tmp_path, {**spec(*globs), name: old})
    request = {"mode": "diff"} if excuse == "diff" else {}
    if excuse == "waiver":
        waive()
    assert verdict_of(tmp_path, {name: "\n" + old}, request)["passed"]
    (found,) = verdict_of(tmp_path, {name: old + new}, request)["violations"]
    assert found["detected"]["line"] == 2
    waive()
    assert verdict_of(tmp_path)["passed"]
