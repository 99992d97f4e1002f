"""`deny undeclared_package` and `deny dev_package`."""

import json

import pytest

from tests.policy.judging import codes, verdict_of, violations_in
from tests.support import commit, run_cli, write

UNDECLARED, DEV = "deny undeclared_package in App", "deny dev_package in App"


def spec(rule):
    return {"architecture.ag": f'component App {{ paths: "**" }}\ninvariant Rule {{ {rule} }}\n'}


def offences(root, files, rule):
    verdict = verdict_of(root, files | spec(rule))
    return sorted(each["detected"]["to"] for each in violations_in(verdict))


def package(**fields):
    return json.dumps(fields, indent=2)


def test_each_kind_of_entry_in_package_json(tmp_path):
    manifest = package(
        dependencies={"zod": "3", "old": "npm:react@16"},
        peerDependencies={"vue": "3"},
        optionalDependencies={"fsevents": "2"},
        devDependencies={"vue": "3", "vitest": "2", "@types/estree": "1"},
        engines={"vscode": "1"},
    )
    names = "zod/v4 old vue fsevents vitest vscode fs node:path virtual:icons react left-pad"
    code = "".join(f'import "{name}";\n' for name in names.split())
    files = {"package.json": manifest, "a.ts": code + 'import type { Node } from "estree";\n'}
    assert offences(tmp_path, files, UNDECLARED) == ["left-pad", "react"]
    assert offences(tmp_path, files, DEV) == ["estree", "vitest"]
    assert offences(tmp_path, files, f"{DEV} ignore type_only") == ["vitest"]


def test_types_alone_do_not_declare_a_package_that_runs(tmp_path):
    files = {"package.json": package(dependencies={"@types/pg": "8"}), "a.ts": 'import "pg";'}
    assert offences(tmp_path, files, UNDECLARED) == ["pg"]


def test_tests_may_import_development_packages_but_no_undeclared_ones(tmp_path):
    files = {"package.json": package(devDependencies={"vitest": "2"}), "a.ts": "export {};"}
    files["a.test.ts"] = 'import "vitest"; import "msw";'
    assert offences(tmp_path, files, DEV) == []
    assert offences(tmp_path, files, UNDECLARED) == ["msw"]


WORKSPACE = {
    "package.json": package(name="root", workspaces=["libs/*"], dependencies={"zod": "3"}),
    "libs/a/package.json": package(name="a"),
    "libs/a/esm/package.json": package(type="module"),
    "libs/a/esm/index.ts": 'import "zod"; import "b"; import "../../b/index";',
    "libs/b/package.json": package(name="b"),
    "libs/b/index.ts": "export {};",
}


def test_a_member_of_a_workspace_declares_its_own_packages_and_siblings(tmp_path):
    assert offences(tmp_path, WORKSPACE, UNDECLARED) == ["b", "zod"]
    mended = package(name="a", dependencies={"zod": "3", "b": "workspace:*"})
    assert offences(tmp_path, {"libs/a/package.json": mended}, UNDECLARED) == []


def test_nx_declares_packages_at_its_root(tmp_path):
    assert offences(tmp_path, WORKSPACE | {"nx.json": "{}"}, UNDECLARED) == []


PYTHON_MANIFESTS = {
    "standard": {
        "pyproject.toml": '[project]\nname = "x"\ndependencies = ["PyYAML>=6"]\n'
        '[project.optional-dependencies]\ns3 = ["boto3"]\ntest = ["pytest"]\n'
    },
    "groups": {
        "pyproject.toml": '[project]\nname = "x"\ndependencies = ["pyyaml", "boto3"]\n'
        '[dependency-groups]\nqa = ["pytest", {include-group = "other"}]\n'
    },
    "poetry": {
        "pyproject.toml": '[tool.poetry.dependencies]\npyyaml = "^6"\nboto3 = {version = "*"}\n'
        '[tool.poetry.group.dev.dependencies]\npytest = "*"\n'
    },
    "pipenv": {"Pipfile": '[packages]\npyyaml = "*"\nboto3 = "*"\n[dev-packages]\npytest = "*"\n'},
    "setup.cfg": {
        "setup.cfg": "[options]\ninstall_requires =\n  pyyaml\n  boto3\n"
        "[options.extras_require]\ndev = pytest\n"
    },
    "setup.py": {
        "setup.py": 'setup(install_requires=["pyyaml","boto3"], extras_require={"dev": ["pytest"]})'
    },
    "lists": {
        "pyproject.toml": "[tool.ruff]\n",
        "requirements/base.txt": "\ufeffPyYAML==6.0  # why\r\n-r ../aws.pip\r\n",
        "requirements/dev.txt": "-r base.txt\npytest\n",
        "aws.pip": "boto3\n",
    },
    "compiled": {
        "requirements.in": "pyyaml\nboto3\n",
        "requirements.txt": "pyyaml==6.0\nboto3==1.34 \\\n  --hash=sha256:00\nurllib3==2.0\n",
        "dev-requirements.txt": "pytest\n",
    },
}


@pytest.mark.parametrize("kind", PYTHON_MANIFESTS)
def test_each_python_manifest(kind, tmp_path):
    files = PYTHON_MANIFESTS[kind] | {"app/a.py": "import os, yaml, boto3, pytest, urllib3\n"}
    assert offences(tmp_path, files, UNDECLARED) == ["urllib3"]
    assert offences(tmp_path, files, DEV) == ["pytest"]


def test_distributions_that_share_a_namespace_are_told_apart(tmp_path):
    files = {"requirements.txt": "azure-identity\n", "requirements-dev.txt": "azure-storage-blob\n"}
    files["a.py"] = "from azure.identity import Credential\n"
    assert offences(tmp_path, files, f"{DEV} {UNDECLARED}") == []
    assert offences(tmp_path, {"b.py": "from azure.storage import blob\n"}, DEV) == ["azure"]


def test_a_name_that_only_resembles_an_entry_is_a_probable_violation(tmp_path):
    files = {"requirements.txt": "django-taggit\n", "a.py": "import taggit\n"}
    verdict = verdict_of(tmp_path, files | spec(UNDECLARED))
    assert verdict["passed"] and codes(verdict) == ["probable_violation"]
    assert run_cli(tmp_path, "check", "--strict").returncode == 1


def test_a_service_does_not_inherit_the_list_above_it_and_its_tests_do(tmp_path):
    files = {"requirements.txt": "redis\n", "svc/requirements.txt": "flask\n"}
    files |= {"svc/a.py": "import redis\n", "svc/tests/requirements.txt": "pytest\n"}
    files |= {"svc/tests/test_a.py": "import flask, pytest\n"}
    assert offences(tmp_path, files, UNDECLARED) == ["redis"]


def test_a_sibling_project_needs_an_entry_even_if_its_folder_starts_alike(tmp_path):
    files = {"pyproject.toml": '[tool.pyright]\nextraPaths = ["libs/pay", "libs/pay-api"]\n'}
    for folder, name in (("libs/pay", "pay"), ("libs/pay-api", "pay_api")):
        files[f"{folder}/pyproject.toml"] = f'[project]\nname = "{name}"\n'
        files[f"{folder}/{name}/__init__.py"] = "import pay\n" * (name == "pay_api")
    assert offences(tmp_path, files, UNDECLARED) == ["pay"]
    declared = '[project]\nname = "pay_api"\ndependencies = ["pay"]\n'
    assert offences(tmp_path, {"libs/pay-api/pyproject.toml": declared}, UNDECLARED) == []


def test_go_and_rust(tmp_path):
    files = {
        "go.mod": "module ex.com/m\nrequire github.com/a/b v1.0.0\n",
        "a.go": 'package m\nimport (\n"fmt"\n"github.com/a/b/c"\n"github.com/a/bc"\n)\n',
        "Cargo.toml": '[package]\nname = "m"\nedition = "2021"\n[dependencies]\nmd-5 = "0.10"\n'
        'json = { package = "serde_json", version = "1" }\n[dev-dependencies]\ninsta = "1"\n',
        "src/lib.rs": "use md5::Md5;\nuse json::Value;\nuse rand::Rng;\n"
        "#[cfg(test)]\nmod tests { use insta::assert_snapshot; }\n",
    }
    assert offences(tmp_path, files, f"{UNDECLARED} {DEV}") == ["github.com/a/bc"]
    # Such a name may also be a module that a macro declares.
    assert "'rand'" in verdict_of(tmp_path)["warnings"][0]["message"]


def test_a_language_whose_imports_name_no_package_cannot_pass(tmp_path):
    write(tmp_path, {"A.java": "import org.x.Y;\nclass A {}\n"} | spec(UNDECLARED))
    result = run_cli(tmp_path, "check")
    assert result.returncode == 2 and "only its jar" in result.stdout + result.stderr
    verdict = verdict_of(tmp_path, {"a.py": "import os\n"})
    assert [gap["kind"] for gap in verdict["coverage"]["gaps"]] == ["unsupported_language"]


def test_a_broken_manifest_is_a_gap_and_no_violation(tmp_path):
    files = {"requirements.txt": "-r missing.txt\n", "a.py": "import flask\n"}
    verdict = verdict_of(tmp_path, files | spec(UNDECLARED))
    assert verdict["passed"] and "missing.txt" in verdict["coverage"]["gaps"][0]["message"]


def test_a_diff_that_only_removes_an_entry_fails(tmp_path):
    files = {"requirements.txt": "flask\n", "a.py": "import flask, redis\n"}
    commit(tmp_path, files | spec(UNDECLARED))
    assert run_cli(tmp_path, "check", "--diff", "HEAD").returncode == 0
    write(tmp_path, {"requirements.txt": "# none\n"})
    assert run_cli(tmp_path, "check", "--diff", "HEAD").returncode == 1
