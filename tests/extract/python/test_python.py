"""Python imports: how they are read, where they lead, and what is said when they lead nowhere."""

import pytest

from tests.support import analyse

B, SUB = "pkg/b.py", "pkg/sub/__init__.py"
PACKAGE = dict.fromkeys(["pkg/__init__.py", B, SUB, "pkg/sub/b.py", "pkg/é.py"], "")


def check(source, files=(), path="pkg/a.py"):
    files = files if isinstance(files, dict) else dict.fromkeys(files, "")
    return analyse({**PACKAGE, **files, path: source})[path]


def outcome(*arguments, **options):
    """The files and packages, with "?" after a probable one, and the kinds of the gaps."""
    found = check(*arguments, **options)
    return {
        (fact.target_file or f"package {fact.package}") + "?" * (fact.confidence != "definite")
        for fact in found.facts
        if fact.kind == "imports" and fact.package != "importlib"
    } | {gap.kind for gap in found.gaps}


@pytest.mark.parametrize(
    "source",
    [
        "\ufeff# coding: utf-8\r\nimport pkg.é\r\n",
        "import pkg.e\u0301",
        "import pkg.é".encode("utf-16"),
        b"# -*- coding: latin-1-unix -*-\nimport pkg.\xe9",
        b"#!/bin/python\r# vim: fileencoding=cp1252\rimport pkg.\xe9\r",
        b"# coding: utf-7\n+AGk-mport pkg.+AOk-",
        "# a\rimport pkg.é\r# coding: latin-1\r",
        "# coding: utf-16\nimport pkg.é",
        "# coding: hex\nimport pkg.é",
        "# coding: unheard\nimport pkg.é",
        "import pkg . é as\\\n e",
        "from.import(é)",
    ],
)
def test_encodings_and_spellings(source):
    assert outcome(source) == {"pkg/é.py"}


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("print 'a'\nexec 'b'\nimport pkg.b", {B}),
        ("lazy import pkg.b\nlazy from pkg import sub", {B, SUB}),
        ("<<<<<<< HEAD\nimport pkg.b\n=======\nimport pkg.sub\n>>>>>>> x\n", {B, SUB}),
        ("x = [\nfrom pkg import (\n b as c,  # d\n sub,\n)\n'import pkg.é'", {B, SUB}),
        ("x = [\nfrom pkg import b, \\\n sub\nfrom pkg.b import *", {B, SUB}),
        ("def f(:\n  x = (yield\n    from g)\nimport pkg.b", {B}),
        ("from pkg import (b\n sub)", {B, SUB, "syntax_error"}),
        ("import pkg.b pkg.sub", {B, SUB, "syntax_error"}),
        ("import pkg.b as\n", {B, "syntax_error"}),
        ("from pkg.sub imprt b\nimport pkg.b", {B, "syntax_error"}),
        ("from pkg import\n", {"syntax_error"}),
        ('import pkg.b\nx = """\n', {B, "syntax_error"}),
    ],
)
def test_a_syntax_error_is_a_gap_only_where_it_could_hide_an_import(source, wanted):
    assert outcome(source) == wanted
    assert (check(source).status == "partly_read") == ("syntax_error" in wanted)


@pytest.mark.parametrize(
    ("before", "wanted"),
    [
        ("if TYPE_CHECKING:", True),
        ("if (typing.TYPE_CHECKING):", True),
        ("from typing import TYPE_CHECKING as T\nif T:", True),
        ("TYPE_CHECKING = False\nif TYPE_CHECKING:", True),
        ("if x and TYPE_CHECKING:", True),
        ("if TYPE_CHECKING and (x or y):", True),
        ("if x: pass\nelif TYPE_CHECKING:", True),
        ("if not TYPE_CHECKING or x: pass\nelse:", True),
        ("if TYPE_CHECKING or x:", False),
        ("if TYPE_CHECKING and x if y else z:", False),
        ("if not TYPE_CHECKING:", False),
        ("if TYPE_CHECKING: pass\nelse:", False),
        ("if not TYPE_CHECKING and x: pass\nelse:", False),
        ("TYPE_CHECKING = True\nif TYPE_CHECKING:", False),
    ],
)
def test_an_import_is_type_only_if_it_never_runs(before, wanted):
    facts = check(f"{before}\n    import pkg.b\n").facts
    assert [fact.type_only for fact in facts if fact.target_file] == [wanted]


@pytest.mark.parametrize(
    ("call", "path", "wanted"),
    [
        ("load('.b', __package__)", "pkg/a.py", {B}),
        ("load(name='..b', package='pkg.sub')", "run.py", {B}),
        ("load('..b', __name__)", "pkg/a.py", {B}),
        ("load('..b', __name__)", SUB, {B}),
        ("load('.b', __name__)", SUB, {"pkg/sub/b.py"}),
        ("__import__('pkg', fromlist=['b'])", "run.py", {B}),
        ("__import__('b', None, None, (), 1)", "pkg/a.py", {B}),
        ("__import__('pkg', fromlist=[name])", "run.py", {"computed_import"}),
        ("__import__('pkg', fromlist=names)", "run.py", {"computed_import"}),
        ("load(f'pkg.{name}')", "run.py", {"computed_import"}),
        ("load('pkg\\x2eb')", "run.py", {"computed_import"}),
        ("map(load, names)", "run.py", {"computed_import"}),
    ],
)
def test_dynamic_imports(call, path, wanted):
    assert outcome(f"from importlib import import_module as load\n{call}", path=path) == wanted


@pytest.mark.parametrize(
    ("source", "files", "wanted"),
    [
        ("import json", ["json.py"], {"json.py"}),
        ("import gc", ["gc.py"], {"package gc"}),
        ("import email.utils", ["email/utils.py"], {"package email"}),
        ("import redis", ["redis/redis.conf"], {"package redis"}),
        ("from ns import m", ["ns/m.py"], {"ns/m.py"}),
        ("from ns import m, gone", ["ns/m.py"], {"ns/m.py", "unresolved_import"}),
        ("import pkg.fast", ["pkg/fast.pyi"], {"pkg/fast.pyi"}),
        ("import lib.m", ["src/lib/m.py"], {"src/lib/m.py"}),
        ("import pkg.gone", [], {"unresolved_import"}),
        ("from ... import b", [], {"unresolved_import"}),
        ("import helper", ["tools/helper.py"], {"package helper", "unresolved_import"}),
    ],
)
def test_search_order(source, files, wanted):
    assert outcome(source, files) == wanted


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", '\ufeff[tool.setuptools]\r\npackage-dir = {"" = "x/y"}\r\n'),
        ("pyproject.toml", '[tool.poetry]\npackages = [{include = "m", from = "x/y"}]'),
        ("pyproject.toml", "[tool.pytest.ini_options]\npythonpath = ['..', 'x\\y']"),
        ("pyproject.toml", '[tool.pytest.ini_options]\npythonpath = ". x/y"'),
        ("setup.cfg", "[options]\r\npackage_dir:\r\n    =x/y\r\n"),
        ("setup.py", "setup(packages=find_packages(where='x/y'))"),
    ],
)
def test_roots_from_packaging_files(name, text):
    assert outcome("import m", {name: text, "x/y/m.py": ""}) == {"x/y/m.py"}


@pytest.mark.parametrize("text", ["[project", f"a = {'1' * 5000}"], ids=["syntax", "number"])
def test_a_broken_pyproject_is_a_gap(text):
    assert outcome("import pkg.b", {"pyproject.toml": text}) == {B, "invalid_manifest"}


def test_workspace_members():
    files = {"app/pyproject.toml": '[project]\nname = "app"\ndependencies = ["Acme.One>=1"]'}
    for name in ("one", "two"):
        files[f"{name}/pyproject.toml"] = f'[project]\nname = "acme-{name}"'
        files[f"{name}/src/kit/__init__.py"] = ""
    assert outcome("import kit", files, "app/m.py") == {"one/src/kit/__init__.py"}
    assert outcome("import kit.gone", files, "app/m.py") == {"unresolved_import"}
    assert outcome("import kit", files, "run.py") == {
        "one/src/kit/__init__.py?",
        "two/src/kit/__init__.py?",
    }


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("from redis import Redis\nRedis()", "definite"),
        ("import redis.asyncio\nredis.asyncio.from_url(u)", "definite"),
        ("from redis import Redis\ndef f(r: Redis): isinstance(r, Redis)", "probable"),
    ],
)
def test_only_a_used_client_is_a_definite_access(source, wanted):
    assert [f.confidence for f in check(source).facts if f.technology == "redis"] == [wanted]


@pytest.mark.parametrize("script", ["tools/a.py", "tools/z.py"])
def test_a_script_and_a_package_below_it_resolve_apart(script):
    files = {script: "import logging", "tools/logging.py": "", "tools/pkg/__init__.py": ""}
    found = analyse({**files, "tools/pkg/m.py": "import logging"})
    assert found[script].facts[0].target_file == "tools/logging.py"
    assert found["tools/pkg/m.py"].facts[0].package == "logging"
