"""What a Swift file's names mean, and which module it is in."""

import pytest

from tests.extract.named import denied, edges, gaps, targets, technologies

MAIN = "Sources/App/Main.swift"
NEIGHBOURS = {
    "Package.swift": 'let package = Package(name: "P", targets: [.target(name: "App")])\n',
    **{f"Sources/App/{name}.swift": f"struct {name} {{}}\n" for name in "ABC"},
    "Sources/App/Stamp.swift": "func stamp(at: Int = 0) -> Int { at }\n",
    "Sources/App/Limit.swift": "let limit = 1\nprivate struct Secret {}\n",
    "Sources/App/More.swift": "extension A {\n  struct B {}\n  var limit: Int { 2 }\n}\n",
    "Sources/App/Box.swift": "struct Box<C> {}\n",
    "Sources/Kit/Tool.swift": "public struct Tool {}\npublic struct C {}\n",
    "Sources/Kit/Inner.swift": "struct Inner {}\n",
    "Sources/All/Exports.swift": "@_exported import Kit\n",
}


def repository(code):
    return {**NEIGHBOURS, MAIN: f"{code}\n"}


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        ('let s = "\\(limit) A()"', "Limit"),
        ("func f(limit: Int) -> Secret { g(stamp: limit, .stamp) }", ""),
        ("func f(limit x: Int) {\n  let stamp = stamp(at: limit)\n}", "Stamp Limit"),
        ("func f() { stamp(at: 1, 2) }", ""),
        ("func f() {\n  guard let limit = g() else { return }\n  h(limit)\n}", ""),
        ("func f() {\n  if let limit = g() { h(limit) }\n  h([stamp: 1])\n}", "Stamp"),
        ("func f() {\n  for limit in all { h(limit) }\n  all.map { stamp in stamp }\n}", ""),
        (
            "func f() {\n  switch x {\n  case .a(let stamp): h(stamp)\n  case limit: break\n  }\n}",
            "Limit",
        ),
        ("extension A {\n  func f(b: B) -> Int { limit }\n}", "A More"),
        ("extension Box where C: B {\n  func f(c: C) {}\n}", "Box B"),
        ("func f() {\n  switch x {\n  case (limit, .stamp(at: 1)): break\n  }\n}", "Limit"),
        ("let x = A.B()", "A More"),
        ("let x = (\\A.name, [B](), C.self)", "A B C"),
        ("func f<each T>(a: borrowing A) throws(B) -> some C { if x { 1 } else { 2 } }", "A B C"),
        (
            "struct M {\n#if iOS\n  var a: A\n#elseif X\n  var b: B\n#else\n  var c: C\n#endif\n}",
            "A B C",
        ),
        ("#Preview { A() }\nactor M { nonisolated(unsafe) var b: B }", "A B"),
        ("let x: Tool", ""),
        ("import Kit\nlet x: (Tool, Inner)", "Tool"),
        ("@testable import Kit\nlet x: Inner", "Inner"),
        ("import All\nlet x: Tool", "Tool"),
        ("import Kit\nlet x: Kit.C", "Tool"),
        ("#if canImport(Kit)\npublic import Kit\n#endif\nlet x: Tool", "Tool"),
    ],
)
def test_names(code, wanted):
    assert edges(repository(code), MAIN) == set(wanted.split())
    assert gaps(repository(code), MAIN) == []


def test_two_imported_modules_with_one_name_are_both_probable():
    files = repository("import Kit\nimport Two\nlet x: Tool")
    files["Sources/Two/Twin.swift"] = "public struct Tool {}\n"
    assert edges(files, MAIN) == {"Tool?", "Twin?"}


def test_targets_that_share_a_path_are_split_by_sources_and_exclude():
    files = {
        "Package.swift": """let package = Package(name: "P", targets: [
            .target(name: "my-core", path: "Code", exclude: ["Cli"]),
            // .target(name: "Old", path: "Code/Cli"),
            .executableTarget(name: "Cli", path: "Code", sources: ["Cli"]),
        ])\n""",
        "Code/A.swift": "public struct A {}\nstruct B {}\n",
        "Code/B.swift": "struct C {}\n",
        "Code/Cli/main.swift": "import my_core\nlet x: (A, C)\n",
    }
    assert targets(files, "Code/Cli/main.swift") == {"Code/A.swift": "definite"}


def test_the_folders_of_an_xcode_project_see_each_other():
    files = {
        "ios/App.xcodeproj/project.pbxproj": "",
        "ios/App/Main.swift": "let x: (A, B)\n",
        "ios/App/A.swift": "struct A {}\n",
        "ios/Widget/A.swift": "struct A {}\n",
        "ios/Shared/B.swift": "struct B {}\n",
        "mac/B.swift": "struct B {}\n",
    }
    assert set(targets(files, "ios/App/Main.swift")) == {"ios/App/A.swift", "ios/Shared/B.swift"}


@pytest.mark.parametrize(
    ("change", "wanted"),
    [
        ({MAIN: "import struct Kit.Gone\n"}, "unresolved_import"),
        ({MAIN: "struct M {\n  func f( {\n"}, "syntax_error"),
        ({"Package.swift": 'let t = [.target(name: "A", path: "../a")]\n'}, "invalid_manifest"),
    ],
)
def test_gaps(change, wanted):
    assert set(gaps(repository("") | change, MAIN)) == {wanted}


def test_drivers():
    assert technologies(repository("import GRDB"), MAIN) == {"sqlite": "probable"}
    code = "import GRDB\nlet queue = try DatabaseQueue()"
    assert technologies(repository(code), MAIN) == {"sqlite": "definite"}
    assert technologies(repository("let x = Redis.RedisClient()"), MAIN) == {}


@pytest.mark.parametrize(("glob", "wanted"), [("Alamofire", 1), ("*", 1), ("Kit", 0), ("UIKit", 1)])
def test_deny_package(tmp_path, glob, wanted):
    files = repository("import Alamofire\nimport Kit\nimport UIKit")
    assert denied(tmp_path, files, glob) == ({MAIN} if wanted else set())
