"""The project's own imports: none forms a cycle, and a plain check loads few."""

import re
from graphlib import TopologicalSorter

from tests.robustness.tiny import tiny
from tests.support import PROJECT, analyse, run_cli

MOST_MODULES = 150
NOT_FOR_IMPORTS = ("store", "links", "query", "operations", "languages.ir", "extract.behaviour")


def test_no_file_lies_on_an_import_cycle():
    paths = (PROJECT / "archproof").rglob("*.py")
    found = analyse({path.relative_to(PROJECT).as_posix(): path.read_bytes() for path in paths})
    imports = {
        path: {fact.target_file for fact in file.facts if fact.target_file}
        for path, file in found.items()
    }
    assert "archproof/policy/verdict.py" in imports["archproof/engine/checking.py"]
    TopologicalSorter(imports).prepare()  # it raises, and names a cycle


def test_a_plain_check_loads_only_what_imports_need(tmp_path):
    done = run_cli(tiny(tmp_path, {}), "check", env={"PYTHONVERBOSE": "1"})
    loaded = set(re.findall(r"^import 'archproof\.([\w.]+)'", done.stderr, re.MULTILINE))
    assert "policy.verdict" in loaded and len(loaded) <= MOST_MODULES
    assert loaded.isdisjoint(NOT_FOR_IMPORTS)
