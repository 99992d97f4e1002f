import re

import pytest

from archproof.query.program import PRELUDE
from tests.query.asking import SHOP, value
from tests.support import PROJECT, ask, write

MANUAL = (PROJECT / "docs/queries.md").read_text()
QUERIES = re.findall(r"```lisp\n((?:(?!```).)*?); => ([^\n]*)\n```", MANUAL, re.DOTALL)
RULES = dict(
    re.findall(r"`(\.archproof/rules/[\w-]+\.lisp)`:\n\n```lisp\n(.*?)```", MANUAL, re.DOTALL)
)


def test_every_example_is_run():
    assert (len(QUERIES), len(RULES), MANUAL.count("```lisp")) == (5, 2, 7)


@pytest.mark.parametrize(("query", "expected"), QUERIES, ids=range(len(QUERIES)))
def test_queries(tmp_path, query, expected):
    write(tmp_path / "shop", SHOP)
    assert value(query, tmp_path / "shop") == expected


@pytest.mark.parametrize(
    ("users", "owner", "messages"),
    [
        (8, 'owner: "core"', []),
        (9, 'owner: "core"', ["Util has 9 dependants (invariant: few-dependants)"]),
        (8, "", ["Util has no owner (invariant: owned)"]),
    ],
)
def test_rules(tmp_path, users, owner, messages):
    spec = (
        f'component Util {{ paths: "util.py" {owner} }} component App {{ each: "a*" owner: "a" }}'
    )
    files = {f"a{number}/main.py": "import util" for number in range(users)}
    write(tmp_path, {"architecture.ag": spec, "util.py": "", **files, **RULES})
    assert [each["message"] for each in ask(tmp_path, "check_repo")["violations"]] == messages


def test_every_function_is_listed():
    listed = re.findall(r"`\(?([^\s`()]+)", MANUAL)
    assert sorted(PRELUDE.keys() - listed) == []
