"""What a link hides is a gap."""

import pytest

from tests.robustness.tiny import IMPORT, tiny
from tests.support import ask, write

ALIASES = '{"compilerOptions": {"paths": {"store": ["./db/rows"]}}}'


@pytest.mark.parametrize(("link", "target"), [("lib-1.2", "../../outside"), ("lib", "../built")])
def test_a_link_to_a_folder_that_is_not_read(tmp_path, link, target):
    write(tmp_path, {"outside/a.py": IMPORT})
    root = tiny(tmp_path / "repo", {".gitignore": "built", "built/a.py": IMPORT})
    (root / "ui" / link).symlink_to(target)
    (gap,) = ask(root, "check_repo")["coverage"]["gaps"]
    assert (gap["kind"], gap["file"]) == ("symlink", f"ui/{link}")


@pytest.mark.parametrize("target", ["../outside.json", "inside.json"])
def test_a_manifest_that_is_a_link(tmp_path, target):
    write(tmp_path, {"outside.json": ALIASES})
    files = {"inside.json": ALIASES, "ui/a.ts": "import 'store'", "db/rows.ts": ""}
    root = tiny(tmp_path / "repo", files)
    (root / "tsconfig.json").symlink_to(target)
    verdict = ask(root, "check_repo")
    gaps = [gap["message"] for gap in verdict["coverage"]["gaps"]]
    wanted = (False, []) if target == "inside.json" else (True, ["tsconfig.json cannot be read"])
    assert (verdict["passed"], gaps) == wanted
