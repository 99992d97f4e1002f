"""`require version`."""

import json

import pytest

from archproof.formats.versions import version_range
from tests.policy.judging import codes, idle, verdict_of, violations_in
from tests.support import ask, commit, run_cli, write

CODE = {"py": "x = 1\n", "ts": "export {};\n", "go": "package a\n", "rs": "fn f() {}\n"}
CODE |= {"java": "class A {}\n", "cs": "class A {}\n", "swift": "let a = 1\n"}


def spec(name, versions):
    rule = f'require version App -> "{name}" "{versions}"'
    return {"architecture.ag": f'component App {{ paths: "app/**" }}\ninvariant R {{ {rule} }}\n'}


def pom(name, body):
    return f"<project><groupId>g</groupId><artifactId>{name}</artifactId>\n{body}\n</project>"


def dependency(version=""):
    names = "<groupId>org.x</groupId><artifactId>lib</artifactId>"
    return f"<dependencies><dependency>\n{names}{version}</dependency></dependencies>"


def as_json(value):
    return json.dumps(value, indent=1)


NPM = {"app/package.json": as_json({"name": "app", "dependencies": {"lib": "^1.0.0"}})}
PARENT = "<parent><groupId>g</groupId><artifactId>top</artifactId></parent>"
MANAGED = f"<dependencyManagement>{dependency('<version>${v}</version>')}</dependencyManagement>"
CRATE = '[package]\nname = "app"\n[dependencies]\n'
LOCKED = (
    '[[package]]\nname = "other"\nversion = "9.0"\n[[package]]\nname = "lib"\nversion = "1.4.2"'
)
# In each, the package may be 1.4.2 and nothing lower. The last file says so, and no earlier line.
LAYOUTS = {
    "requirements.py": {"requirements.txt": "other\nLib[x]==1.4.2 ; python_version > '3'\n"},
    "range.py": {"pyproject.toml": '[project]\nname = "a"\ndependencies = [\n"lib~=1.4.2"]\n'},
    "poetry.py": {"pyproject.toml": '[tool.poetry.dependencies]\nlib = "^1.4.2"\n'},
    "uv.py": {"pyproject.toml": '[project]\ndependencies = ["lib"]\n', "uv.lock": LOCKED},
    "indirect.py": {"pyproject.toml": '[project]\nname = "a"\n', "poetry.lock": LOCKED},
    "constraints.py": {"requirements.txt": "-c pins.txt\nlib>=1\n", "pins.txt": "lib==1.4.2\n"},
    "pipenv.py": {
        "Pipfile": '[packages]\nlib = "*"\n',
        "Pipfile.lock": as_json({"default": {"lib": {"version": "==1.4.2"}}}),
    },
    "manifest.ts": {"package.json": as_json({"dependencies": {"x": "npm:lib@~1.4.2"}})},
    "npm.ts": NPM
    | {
        "package-lock.json": as_json(
            {
                "packages": {
                    "node_modules/lib": {"version": "1.0.0"},
                    "node_modules/x/node_modules/lib": {"version": "1.1.0"},
                    "app/node_modules/lib": {"version": "1.4.2"},
                }
            }
        )
    },
    "pnpm.ts": NPM
    | {
        "pnpm-lock.yaml": "importers:\n  web:\n    dependencies:\n      lib:\n"
        "        version: 1.0.0\n  app:\n    dependencies:\n      lib:\n"
        "        version: 1.4.2(react@18.0.0)\npackages:\n  lib@1.0.0: {}\n"
    },
    "catalog.ts": {
        "pnpm-workspace.yaml": "catalog:\n  lib: ^1.4.2\n",
        "app/package.json": as_json({"version": "1.4.2", "dependencies": {"lib": "catalog:"}}),
    },
    "yarn.ts": NPM
    | {"yarn.lock": 'lib@1.0.0:\n  version "1.0.0"\n\nlib@^1.0.0, lib@^1.2:\n  version "1.4.2"\n'},
    "berry.ts": NPM
    | {"yarn.lock": '"lib@npm:1.0.0":\n  version: 1.0.0\n\n"lib@npm:^1.0.0":\n  version: 1.4.2\n'},
    "bun.ts": NPM
    | {"bun.lock": '{"packages": {\n"x/lib": ["lib@1.0.0"],\n"lib": ["lib@1.4.2"],\n}}'},
    "replaced.go": {"go.mod": "module a\nrequire lib v1.9.0\nreplace lib => fork v1.4.2\n"},
    "cargo.rs": {"app/Cargo.toml": f'{CRATE}x = {{ package = "lib", version = "1.4.2" }}\n'},
    "locked.rs": {"app/Cargo.toml": f'{CRATE}lib = "1"\n', "Cargo.lock": LOCKED},
    "maven.java": {"pom.xml": pom("a", dependency("<version>1.4.2.RELEASE</version>"))},
    "parent.java": {
        "app/pom.xml": pom("a", PARENT + dependency()),
        "pom.xml": pom("top", f"{MANAGED}\n<properties><v>1.4.2</v></properties>"),
    },
    "gradle.java": {
        "build.gradle": "// api 'org.x:lib:0.1'\ndependencies {\n  api 'org.x:lib:1.4.2'\n}"
    },
    "catalog.java": {
        "app/build.gradle.kts": "dependencies { implementation(libs.x.lib) }",
        "gradle/libs.versions.toml": '[versions]\nx = "1.4.2"\n'
        '[libraries]\nx-lib = { module = "org.x:lib", version.ref = "x" }\n',
    },
    "lockfile.java": {
        "app/build.gradle": 'dependencies { implementation "org.x:lib" }',
        "app/gradle.lockfile": "# Locked\norg.x:lib:1.4.2=compileClasspath\n",
    },
    "central.cs": {
        "app/A.csproj": '<Project><ItemGroup><PackageReference Include="Lib" />'
        "</ItemGroup></Project>",
        "Directory.Packages.props": "<Project><ItemGroup>\n"
        '<PackageVersion Include="lib" Version="1.4.2" /></ItemGroup></Project>',
    },
    "resolved.swift": {
        "Package.swift": "let package = Package(dependencies: [.package(url: u, from: v)])",
        "Package.resolved": as_json({"pins": [{"identity": "lib", "state": {"version": "1.4.2"}}]}),
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_entry_that_decides_is_judged_and_shown(layout, tmp_path):
    suffix, files = layout.partition(".")[2], LAYOUTS[layout]
    write(tmp_path, files | {f"app/a.{suffix}": CODE[suffix]})
    passing = verdict_of(tmp_path, spec("lib", ">=1.4.2 <2"))
    assert passing["passed"] and not passing["coverage"]["gaps"] and not idle(passing)
    (violation,) = violations_in(verdict_of(tmp_path, spec("lib", ">=1.4.3")))
    file, text = list(files.items())[-1]
    shown = violation["detected"]
    assert shown["file"] == file
    assert ("catalog:" if layout == "catalog.ts" else "1.4.2") in text.split("\n")[
        shown["line"] - 1
    ]


@pytest.mark.parametrize(
    ("notation", "written", "inside", "outside"),
    [
        ("npm", "^0.2.3", "0.2.3 0.2.9", "0.2.2 0.3.0"),
        ("npm", "^0.0", "0.0.9", "0.1.0"),
        ("npm", "~1", "1.9.0", "2.0.0"),
        ("npm", "1.2", "1.2.7", "1.3.0"),
        ("npm", "<=1.2 || >2", "1.2.9 3.0.0", "1.3.0 2.9.0"),
        ("npm", "1.2.3 - 2", "1.2.3 2.9.9", "1.2.2 3.0.0"),
        ("npm", ">= 1.0.0-beta.2", "1.0.0-rc.1 1.0.0", "1.0.0-beta.1 1.0.0-0"),
        ("cargo", "1.2", "1.9.0", "1.1.0 2.0.0"),
        ("cargo", "1.2.*", "1.2.5", "1.3.0"),
        ("exact", "1.2", "1.2.0", "1.2.1"),
        ("exact", "1.+", "1.7", "2.0"),
        ("exact", "[1.0,2.0),[3.0]", "1.0 3.0", "2.0 3.1"),
        ("exact", ">=1,!=1.5.*,<2", "1.4 1.6", "1.5.1 2"),
        ("rule", ">2.31", "2.31.1", "2.31.0"),
        ("rule", ">=33", "33.0-jre v33.1.0+incompatible", "33.0-SNAPSHOT 33.0.0-M1"),
    ],
)
def test_each_notation(notation, written, inside, outside):
    versions = version_range(written, notation)
    for version in f"{inside} {outside}".split():
        assert version_range(version, "exact").is_subset(versions) == (version in inside.split())


@pytest.mark.parametrize(
    ("name", "versions", "why"),
    [
        ("lib", "new", "no range of versions"),
        ("lib", "", "no range of versions"),
        ("lib", ">=3 <2", "no version lies in"),
        ("lib>=2", ">=2", "has a version"),
    ],
)
def test_a_slip_in_the_rule_is_an_error(name, versions, why, tmp_path):
    write(tmp_path, {"app/a.py": ""} | spec(name, versions))
    result = run_cli(tmp_path, "check")
    assert result.returncode == 2 and why in result.stderr


def test_a_lock_file_that_the_manifest_has_outrun_does_not_count(tmp_path):
    files = {"app/a.py": "", "requirements.txt": "lib==1.0\n", "uv.lock": LOCKED}
    assert not verdict_of(tmp_path, files | spec("lib", ">=1.4"))["passed"]


def test_an_entry_without_a_version_allows_any(tmp_path):
    files = {"app/a.py": "", "requirements.txt": "PyYAML\n"}
    assert not verdict_of(tmp_path, files | spec("yaml", ">=6"))["passed"]


def test_what_only_the_build_knows_is_a_gap(tmp_path):
    files = {"app/A.java": CODE["java"], "pom.xml": pom("a", dependency())}
    verdict = verdict_of(tmp_path, files | spec("org.x:*", ">=1"))
    assert "'org.x:lib' is unknown" in verdict["coverage"]["gaps"][0]["message"]
    assert run_cli(tmp_path, "check", "--strict").returncode == 2


def test_a_name_that_nothing_lists_is_no_strict_pass(tmp_path):
    files = {"app/a.py": "", "requirements.txt": "requests\n"}
    assert "no manifest" in str(idle(verdict_of(tmp_path, files | spec("reqests", ">=2"))))
    assert run_cli(tmp_path, "check", "--strict").returncode == 2


def test_another_projects_package_in_a_shared_lock_file_is_only_probable(tmp_path):
    files = {"app/a.rs": "", "app/Cargo.toml": CRATE, "Cargo.lock": LOCKED}
    verdict = verdict_of(tmp_path, files | spec("lib", ">=2"))
    assert verdict["passed"] and codes(verdict) == ["probable_violation"]


def test_a_check_of_the_manifest_and_a_diff_see_a_downgrade(tmp_path):
    commit(tmp_path, {"app/a.py": "", "requirements.txt": "lib==1.5\n"} | spec("lib", ">=2"))
    assert run_cli(tmp_path, "baseline").returncode == 0
    commit(tmp_path, {})
    assert run_cli(tmp_path, "check").returncode == 0
    write(tmp_path, {"requirements.txt": "lib==1.0\n"})
    assert run_cli(tmp_path, "check", "--diff", "HEAD").returncode == 1
    assert not ask(tmp_path, "check_file", {"file_path": "requirements.txt"})["passed"]
    assert ask(tmp_path, "check_file", {"file_path": "app/a.py"})["passed"]
