"""A plain check loads few of the project's modules."""

import re

from tests.robustness.tiny import tiny
from tests.support import run_cli

MOST_MODULES = 155
NOT_FOR_IMPORTS = ("store", "links", "query", "operations", "languages.ir", "extract.behaviour")


def test_a_plain_check_loads_only_what_imports_need(tmp_path):
    done = run_cli(tiny(tmp_path, {}), "check", env={"PYTHONVERBOSE": "1"})
    loaded = set(re.findall(r"^import 'archproof\.([\w.]+)'", done.stderr, re.MULTILINE))
    assert "policy.verdict" in loaded and len(loaded) <= MOST_MODULES
    assert loaded.isdisjoint(NOT_FOR_IMPORTS)
