"""What is kept must be made anew when the code that made it changes."""

import ast
import shutil
from pathlib import Path

import pytest

import archproof
from archproof.engine.context import RequestContext
from archproof.source import version
from tests.support import ask, commit

PACKAGE = Path(archproof.__file__).parent


def files_used_by(module):
    """Those that it imports, directly or not, and at any depth of a function."""
    found, waiting = set(), [module]
    while waiting:
        path = PACKAGE.parent.joinpath(*waiting.pop().split("."))
        for file in {path.with_suffix(".py"), path / "__init__.py"} - found:
            if not (file.is_relative_to(PACKAGE) and file.is_file()):
                continue
            found.add(file)
            for node in ast.walk(ast.parse(file.read_text())):
                if isinstance(node, ast.Import):
                    waiting += (each.name for each in node.names)
                elif isinstance(node, ast.ImportFrom):
                    waiting += [node.module, *(f"{node.module}.{e.name}" for e in node.names)]
    return {each.relative_to(PACKAGE).as_posix() for each in found}


@pytest.mark.parametrize(
    ("writer", "covered"),
    [
        ("extract.project", version.EXTRACTING),
        ("extract.summaries", version.EXTRACTING),
        ("engine.indexing", version.EXTRACTING + version.INDEXING),
    ],
)
def test_no_module_whose_output_is_kept_is_left_out(writer, covered):
    used = files_used_by(f"archproof.{writer}")
    assert "model/facts.py" in used
    left_out = {each for each in used if each.partition("/")[0] not in covered}
    assert left_out <= {"__init__.py", "settings.py", "workers/queue.py"}  # none shapes a result


@pytest.fixture
def edit(tmp_path, monkeypatch):
    """Changes a file in the copy of the package that the versions are taken from."""
    copy = shutil.copytree(PACKAGE, tmp_path / "code", ignore=shutil.ignore_patterns("*.pyc"))
    monkeypatch.setattr(version, "_PACKAGE", copy)

    def forget():
        version.extractor_version.cache_clear()
        version.snapshot_version.cache_clear()

    def change(path):
        with (copy / path).open("a") as file:
            file.write("\n")
        forget()

    yield change
    forget()


def test_snapshots_are_rebuilt_without_parsing_again(tmp_path, edit):
    def snapshot():
        ask(tmp_path / "shop", "index_repo")
        return RequestContext.local(tmp_path).services.store().registration("shop").snapshot

    commit(tmp_path / "shop", {"architecture.ag": 'component A { paths: "**" }', "a.py": ""})
    first, parser = snapshot(), version.extractor_version()
    edit("cli/main.py")
    assert snapshot() == first
    edit("links/keys.py")
    assert (second := snapshot()) != first
    assert version.extractor_version() == parser
    edit("extract/a-table.yml")
    assert snapshot() != second
