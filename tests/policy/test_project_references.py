"""A build's reference from one project to another is a flow before any code uses it."""

import pytest

from tests.policy.judging import verdict_of, violations_in
from tests.support import ask, commit, run_cli, write

COMPONENTS = 'component A { paths: "a/src/**" }\ncomponent B { paths: "b/src/**" }\n'
POM = "<project><groupId>g</groupId><artifactId>{}</artifactId>\n{}</project>"
USES_B = "<dependencies><dependency><groupId>g</groupId>\n<artifactId>b</artifactId>{}"
USES_B += "</dependency></dependencies>"
JAVA = {f"{name}/src/main/java/{name}/X.java": f"package {name}; class X {{}}" for name in "ab"}
GRADLE = JAVA | {"settings.gradle": "include 'a', 'b'", "b/build.gradle": ""}
NPM = {
    "package.json": '{"workspaces": ["*"]}',
    "a/src/index.ts": "export {};",
    "b/src/index.ts": "export {};",
    "b/package.json": '{"name": "b", "main": "src/index.ts"}',
    "a/package.json": '{"name": "a",\n\n"dependencies": {"b": "workspace:*"}}',
}
# The last file of each has the reference, on its third line.
BUILDS = {
    "npm": NPM,
    "maven": JAVA
    | {"b/pom.xml": POM.format("b", ""), "a/pom.xml": POM.format("a", USES_B.format(""))},
    "gradle": GRADLE | {"a/build.gradle": "/* a\n*/ dependencies {\n  api project(':b')\n}"},
    "accessor": GRADLE
    | {"a/build.gradle.kts": "\ndependencies {\n  implementation(projects.b)\n}"},
    "msbuild": {
        "a/src/X.cs": "class X {}",
        "b/src/Y.cs": "class Y {}",
        "b/B.csproj": "<Project />",
        "a/A.csproj": '<Project>\r\n<ItemGroup>\r\n<ProjectReference Include="..\\b\\B.csproj" />'
        "</ItemGroup></Project>",
    },
    "cargo": {
        "a/src/lib.rs": "",
        "b/src/lib.rs": "",
        "b/Cargo.toml": '[package]\nname = "b"',
        "a/Cargo.toml": 'package.name = "a"\n[dependencies]\nb = { path = "../b" }',
    },
    "uv": {
        "a/src/a/__init__.py": "",
        "b/src/b/__init__.py": "",
        "b/pyproject.toml": '[project]\nname = "lib-b"',
        "a/pyproject.toml": '[project]\nname = "a"\ndependencies = ["lib_b"]',
    },
}


def spec(rule="deny flow A -> B", components=COMPONENTS):
    return {"architecture.ag": f"{components}invariant Rule {{ {rule} }}\n"}


def places(verdict):
    return [(each["detected"]["file"], each["detected"]["line"]) for each in violations_in(verdict)]


@pytest.mark.parametrize("build", BUILDS)
def test_a_reference_is_a_flow(build, tmp_path):
    files = BUILDS[build]
    assert places(verdict_of(tmp_path, files | spec())) == [(list(files)[-1], 3)]
    assert verdict_of(tmp_path, spec("deny flow B -> A"))["passed"]


def test_where_code_uses_it_that_line_is_the_flow(tmp_path):
    files = NPM | {"a/src/index.ts": 'import type { T } from "b";'}
    assert places(verdict_of(tmp_path, files | spec())) == [("a/src/index.ts", 1)]
    assert verdict_of(tmp_path, spec("deny flow A -> B ignore type_only"))["passed"]


def test_paths_and_ignored_imports_take_it_too(tmp_path):
    assert not verdict_of(tmp_path, NPM | spec("deny reach A -> B"))["passed"]
    ignoring = 'deny flow A -> B ignore import "a/package.json" -> "b/**"'
    verdict = verdict_of(tmp_path, spec(ignoring))
    assert verdict["passed"] and not verdict["warnings"]


def test_a_reference_for_tests_is_a_flow_of_the_tests(tmp_path):
    files = BUILDS["maven"] | {"a/pom.xml": POM.format("a", USES_B.format("<scope>test</scope>"))}
    assert verdict_of(tmp_path, files | spec())["passed"]
    files = {"a/src/test/java/a/T.java": "package a; class T {}"}
    assert not verdict_of(tmp_path, files)["passed"]
    assert verdict_of(tmp_path, spec(components=COMPONENTS.replace("src", "src/main")))["passed"]


def test_a_project_of_several_components_does_not_show_which_would_use_it(tmp_path):
    components = COMPONENTS + 'component Wiring { paths: "a/src/wiring/**" }\n'
    files = NPM | {"a/src/wiring/main.ts": "export {};"}
    assert verdict_of(tmp_path, files | spec(components=components))["passed"]


def test_a_diff_and_a_check_of_the_manifest_see_a_new_reference(tmp_path):
    commit(tmp_path, NPM | {"a/package.json": '{"name": "a"}'} | spec())
    write(tmp_path, NPM)
    assert run_cli(tmp_path, "check", "--diff", "HEAD").returncode == 1
    assert not ask(tmp_path, "check_file", {"file_path": "a/package.json"})["passed"]
    commit(tmp_path, {})
    assert run_cli(tmp_path, "check", "--diff", "HEAD").returncode == 0
