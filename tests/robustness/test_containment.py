"""No path that a repository writes leads a read out of it."""

import subprocess
import sys

from tests.robustness.samples import OPENAPI
from tests.robustness.tiny import SPEC, tiny
from tests.support import JOBS_IN_THIS_PROCESS, PROJECT, commit, write

WATCHED = f"""
import sys
sys.path.insert(0, sys.argv[1])
from archproof.cli.dispatch import main
{JOBS_IN_THIS_PROCESS}
def watch(event, given):
    if event in ("open", "os.scandir", "os.listdir") and "hidden" in str(given[0]):
        print("TOUCHED", given[0])

sys.addaudithook(watch)
print("STATUSES", main(["index", "."]), main(["check"]), main(["check", "--spec", "imports.ag"]))
"""


def test_manifests_links_and_imports(tmp_path):
    out = tmp_path / "hidden"
    names = ("tsconfig.json", "package.json", "go.mod", "Cargo.toml", "pom.xml", "a.props", "a.ag")
    write(out, dict.fromkeys([*names, "a.yml", "a.rs", "a.py", "a.ts", "a.proto", "a.csproj"], ""))
    files = {
        "architecture.ag": SPEC.replace("ui/**", "**"),
        "imports.ag": f'import "../hidden/a.ag"\nimport "{out}/a.ag"\nimport "link/a.ag"\n{SPEC}',
        "tsconfig.json": f'{{"extends": ["../hidden/tsconfig.json", "{out}", "./link/tsconfig"]}}',
        "package.json": '{"workspaces": ["../hidden"], "dependencies": {"a": "file:../hidden"}}',
        "a.ts": "import 'a'; import '../hidden/a'; import './link/a'; import 'express'",
        "pyproject.toml": '[tool.pyright]\nextraPaths = ["../hidden", "link"]',
        "main.py": "import a, connexion\nconnexion.App('a').add_api('../hidden/a.yml')",
        "go.mod": "module m\nrequire x.io/a v1.0.0\nreplace x.io/a => ../hidden",
        "go.work": "use ../hidden\nuse .",
        "a.go": 'package m\nimport "x.io/a"',
        "Cargo.toml": '[package]\nname = "m"\n[dependencies]\na = {path = "../hidden"}',
        "src/lib.rs": '#[path = "../../hidden/a.rs"] mod b; use a::x; use b::y;',
        "pom.xml": f'<!DOCTYPE p [<!ENTITY e SYSTEM "file://{out}/pom.xml">]><p>&e;</p>',
        "settings.gradle": "include 'a'\nproject(':a').projectDir = file('../hidden')",
        "A.java": "import a.B; class A {}",
        "m.csproj": '<Project><Import Project="../hidden/a.props"/><ItemGroup>'
        '<ProjectReference Include="../hidden/a.csproj"/></ItemGroup></Project>',
        "A.cs": "using B; class A {}",
        "Package.swift": 'let p = Package(targets: [.target(name: "A", path: "../hidden")])',
        "a.swift": "import A",
        "openapi.yml": OPENAPI.replace("../outside.yml", "../hidden/a.yml"),
        "a.proto": 'import "../hidden/a.proto"; service A {}',
    }
    root = tiny(tmp_path / "repo", files)
    (root / "link").symlink_to(out)
    commit(root)
    command = [sys.executable, "-Pc", WATCHED, PROJECT]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert "STATUSES 0 0 2" in done.stdout, done.stderr
    assert "TOUCHED" not in done.stdout
    assert done.stderr.count("outside the repository") == 3
