"""`archproof setup` and `archproof hook`."""

import io
import json
import os
import sys
import tomllib

import pyjson5
import pytest

from archproof.cli.dispatch import main
from tests.edit.editing import snapshot
from tests.support import commit, write

SPEC = """
component Api { paths: "api/**" }
component Data { paths: "data/**" }
invariant Boundary { because "Queries are reviewed" deny flow Api -> Data }
"""
BAD = "import data.store\n"
SERVER = {"command": "archproof", "args": ["mcp"]}
EDITORS = {"type": "stdio", "command": "archproof", "args": ["mcp", "--root", "${workspaceFolder}"]}
THEIRS = {
    "AGENTS.md": "# Notes\r\n\r\nBe kind.\r\n",
    "CLAUDE.md": "\ufeffUse tabs.\n",
    "GEMINI.md": "See @AGENTS.md\n",
    ".mcp.json": '{"mcpServers": {"other": {"command": "é"}}}',
    ".vscode/mcp.json": '\ufeff// Ours\r\n{\r\n\t"servers": {\r\n\t\t"a": {}, // 1\r\n\t},\r\n}',
    ".cursor/mcp.json": '{\n    "mcpServers": {\n        // none yet\n    }\n}\n',
    ".cursor/hooks.json": '{"version":1,"hooks":{"postToolUse":[{"command":"x hook cursor"}]}}',
    ".claude/settings.json": json.dumps(
        {"env": {}, "hooks": {"PostToolUse": [{"matcher": "Edit", "hooks": [{"command": "fmt"}]}]}},
        indent=4,
    ),
    ".gemini/settings.json": '{\n  "theme": "dark" /* always */ // really\n}\n',
    ".codex/config.toml": '# Mine\nmodel = "m"\n\n[mcp_servers.other]\ncommand = "x"\n',
}


@pytest.fixture
def root(tmp_path, monkeypatch):
    root = tmp_path / "repo"
    files = {"architecture.ag": SPEC, "api/a.py": "", "api/old.py": BAD, "data/store.py": ""}
    commit(root, {**files, ".gitignore": "build/\n"})
    monkeypatch.chdir(root)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return root


def settings(root, path):
    text = (root / path).read_text(encoding="utf-8-sig")
    return tomllib.loads(text) if path.endswith(".toml") else pyjson5.decode(text)


def grouped(name, matcher):
    return {"matcher": matcher, "hooks": [{"type": "command", "command": f"archproof hook {name}"}]}


@pytest.mark.parametrize("theirs", [{}, THEIRS])
def test_setup_shows_writes_repeats_and_undoes(root, capsys, theirs):
    write(root, theirs)
    before = snapshot(root), sorted(root.rglob("*"))
    assert main(["setup", "--dry-run"]) == 0
    assert "+++ b/.codex/hooks.json" in capsys.readouterr().out
    assert snapshot(root) == before[0]

    assert main(["setup"]) == 0
    for path, key, entry in [
        (".mcp.json", "mcpServers", SERVER),
        (".codex/config.toml", "mcp_servers", SERVER),
        (".gemini/settings.json", "mcpServers", SERVER),
        (".cursor/mcp.json", "mcpServers", EDITORS),
        (".vscode/mcp.json", "servers", EDITORS),
    ]:
        assert settings(root, path)[key]["archproof"] == entry
    copilot = {"type": "command", "command": "archproof hook copilot"}
    cursor = {"matcher": "Write|Delete", "command": "archproof hook cursor"}
    for path, event, entry in [
        (".claude/settings.json", "PostToolUse", grouped("claude", "Edit|MultiEdit|Write")),
        (".codex/hooks.json", "PostToolUse", grouped("codex", "apply_patch")),
        (".gemini/settings.json", "AfterTool", grouped("gemini", "write_file|replace")),
        (".cursor/hooks.json", "postToolUse", cursor),
        (".github/hooks/archproof.json", "PostToolUse", copilot),
    ]:
        assert settings(root, path)["hooks"][event][-1] == entry
    assert settings(root, ".cursor/hooks.json")["version"] == 1
    json.loads((root / ".claude/settings.json").read_text())  # it stays strict JSON
    assert "Queries are reviewed" in (root / "AGENTS.md").read_text()
    assert [(root / f).read_text().count("AGENTS.md") for f in ("CLAUDE.md", "GEMINI.md")] == [1, 1]

    written, _ = snapshot(root), capsys.readouterr()
    assert main(["setup"]) == 0
    assert snapshot(root) == written and "Nothing to change" in capsys.readouterr().out

    assert main(["setup", "--command", "uv run archproof"]) == 0
    assert settings(root, ".codex/config.toml")["mcp_servers"]["archproof"]["command"] == "uv"
    assert (root / ".claude/settings.json").read_text().count("hook claude") == 1

    assert main(["setup", "--undo"]) == 0
    assert (snapshot(root), sorted(root.rglob("*"))) == before


@pytest.mark.parametrize(
    ("prose", "toml", "settings_"),
    [
        ("No line end", 'a = "b"', "{}"),
        ("", "", ""),
        (
            "Gaps\r\n\r\n\r\n",
            "[mcp_servers]\r\n\r\n",
            '{\r\n  "mcpServers": { },\r\n"servers": {}}',
        ),
        ("\ufeff", "# x", '{"key": "s3cret", "hooks": {"PostToolUse": [], "AfterTool": [\n]}}\n'),
        ("Old\rMac\r", "\n", '{"version": 1}'),
        ("\n", "a = 1 \n ", "// Nothing yet"),
    ],
)
def test_undo_gives_back_the_same_bytes(root, prose, toml, settings_):
    by_suffix = {".md": prose, ".toml": toml, ".json": settings_}
    write(root, {path: by_suffix[os.path.splitext(path)[1]] for path in THEIRS})
    before, record = snapshot(root), root / ".archproof/setup-undo.json"
    for words in (["cursor"], [], ["--command", "uv run archproof"], ["--undo", "claude"]):
        assert main(["setup", *words]) == 0
        assert "s3cret" not in record.read_text()
    assert main(["setup", "--undo"]) == 0
    assert snapshot(root) == before and not record.parent.exists()


def test_undo_keeps_what_was_added_since(root, capsys):
    main(["setup", "claude", "codex", "gemini"])
    hooks, gemini = (settings(root, f".{name}/settings.json") for name in ("claude", "gemini"))
    hooks["hooks"]["PostToolUse"][0]["hooks"].append({"command": "fmt"})
    gemini["mcpServers"]["archproof"]["env"] = {"A": "1"}
    files = {".claude/settings.json": hooks, ".gemini/settings.json": gemini}
    write(root, {path: json.dumps(value) for path, value in files.items()})
    for path, more in (("AGENTS.md", "\nMore.\n"), (".codex/config.toml", "\n[tui]\nx = 1\n")):
        write(root, {path: (root / path).read_text() + more})
    main(["setup", "--undo", "codex"])
    assert "Queries" in (root / "AGENTS.md").read_text()
    assert settings(root, ".codex/config.toml") == {"tui": {"x": 1}}
    main(["setup", "--undo"])
    assert (root / "AGENTS.md").read_text().strip() == "More."
    [group] = settings(root, ".claude/settings.json")["hooks"]["PostToolUse"]
    assert group["hooks"] == [{"command": "fmt"}]
    assert settings(root, ".gemini/settings.json") == {"mcpServers": gemini["mcpServers"]}
    assert ".gemini/settings.json has its own server" in capsys.readouterr().out


def test_one_file_under_two_names_gets_the_rules_once(root):
    write(root, {"CLAUDE.md": "Hello.\n"})
    (root / "AGENTS.md").symlink_to("CLAUDE.md")
    main(["setup", "claude"])
    text = (root / "CLAUDE.md").read_text()
    assert "Queries" in text and "@" not in text and (root / "AGENTS.md").is_symlink()


@pytest.mark.parametrize(
    ("files", "words", "message"),
    [
        ({".mcp.json": '{\n"a": 1\n"b": 2}'}, [], ".mcp.json: it is not valid JSON near line 3"),
        ({".mcp.json": "[]"}, [], "does not hold a JSON object"),
        ({".mcp.json": "{}".encode("utf-16")}, [], "it is not UTF-8"),
        (
            {".gemini/settings.json": '{"hooks": {"AfterTool": {}}}'},
            [],
            "'AfterTool' is not a list",
        ),
        ({".codex/config.toml": "mcp_servers = { a = {} }"}, [], "an inline table"),
        ({".codex/config.toml": "a = "}, [], "cannot change .codex/config.toml"),
        ({"architecture.ag": None}, [], "there is no architecture.ag"),
        ({}, ["cursr"], "did you mean 'cursor'"),
        ({}, ["--command", "'archproof"], "no closing quotation"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(root, capsys, files, words, message):
    write(root, files)
    before = snapshot(root)
    assert main(["setup", *words]) == 2
    assert message in capsys.readouterr().err and snapshot(root) == before


def test_setup_writes_nothing_outside_a_project(root, tmp_path, monkeypatch, capsys):
    (tmp_path / "shared").mkdir()
    (root / ".claude").symlink_to(tmp_path / "shared")
    assert main(["setup"]) == 2
    assert "leads out of the project" in capsys.readouterr().err
    monkeypatch.setenv("HOME", str(root))
    assert main(["setup", "cursor"]) == 2
    assert not os.listdir(tmp_path / "shared") and not (root / "AGENTS.md").exists()


@pytest.fixture
def hook(root, monkeypatch, capsys):
    def run(agent, tool, tool_input):
        event = {"cwd": str(root), "tool_name": tool, "tool_input": tool_input}
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(event).encode())))
        assert main(["hook", agent]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def told(hook, path):
    reply = hook("claude", "Edit", {"file_path": str(path)})
    return reply and reply["hookSpecificOutput"]["additionalContext"]


PATCH = "*** Begin Patch\n*** Update File: api/a.py\n@@\n+import data.store\n*** End Patch"


@pytest.mark.parametrize(
    ("agent", "tool", "tool_input", "event"),
    [
        ("claude", "Write", {"file_path": "api/a.py", "content": BAD}, "PostToolUse"),
        ("codex", "apply_patch", {"command": PATCH}, "PostToolUse"),
        ("copilot", "apply_patch", {"input": PATCH}, "PostToolUse"),
        ("copilot", "editFiles", {"files": ["api/a.py"]}, "PostToolUse"),
        (
            "copilot",
            "multi_replace_string_in_file",
            {"replacements": [{"filePath": "api/a.py"}]},
            "PostToolUse",
        ),
        ("gemini", "replace", {"file_path": "api/a.py"}, "AfterTool"),
        ("cursor", "Write", {"file_path": "api/a.py"}, None),
    ],
)
def test_each_agent_is_told_of_its_violation(root, hook, agent, tool, tool_input, event):
    write(root, {"api/a.py": BAD, "api/others.py": BAD})
    reply = hook(agent, tool, tool_input)
    text = (
        reply["hookSpecificOutput"]["additionalContext"] if event else reply["additional_context"]
    )
    assert not event or reply["hookSpecificOutput"]["hookEventName"] == event
    assert "api/a.py:1" in text and "because Queries are reviewed" in text
    assert "others.py" not in text and "old.py" not in text


def test_the_hook_is_silent_unless_the_edit_did_something(root, hook, tmp_path):
    write(root, {"api/old.py": BAD + "x = 1\n", "api/a.py": BAD, "build/b.py": BAD, "NOTES.md": ""})
    write(tmp_path, {"elsewhere/a.py": BAD})
    for path in ("api/old.py", "build/b.py", "NOTES.md", tmp_path / "elsewhere/a.py"):
        assert told(hook, path) == {}
    assert hook("copilot", "read_file", {"filePath": "api/a.py"}) == {}
    assert "api/a.py:1" in str(hook("cursor", "Write", {"unknown": "shape"}))


def test_the_hook_tells_what_a_deletion_broke(root, hook):
    write(root, {"data/store.py": None, "data/other.py": ""})
    assert "api/old.py:1" in told(hook, "data/store.py")


def test_the_hook_tells_what_an_edit_did_to_other_files(root, hook):
    aliases = '{"compilerOptions": {"paths": {"@v": ["./api/v.ts"]}}}'
    files = {"api/m.ts": 'import "@v"', "api/v.ts": "", "data/v.ts": "", "tsconfig.json": aliases}
    commit(root, {**files, "api/a.py": "x = 1", "api/b.py": "from api.a import x"})
    write(root, {"api/a.py": "y = 1", "tsconfig.json": aliases.replace("api", "data")})
    assert "api/b.py:1: api/a.py has no 'x'" in told(hook, "api/a.py")
    assert "api/m.ts:1" in told(hook, "tsconfig.json")


def test_the_hook_never_passes_what_it_could_not_check(root, hook):
    write(root, {"api/a.py": "import data.gone\n"})
    assert "could hide a violation" in told(hook, "api/a.py")
    write(root, {"architecture.ag": SPEC.replace("Api -> Data", "Data -> Api")})
    assert "Needs architecture approval" in told(hook, "architecture.ag")
    write(root, {"architecture.ag": "component {"})
    assert "could not check this edit" in told(hook, "api/a.py")
    assert "could not check this edit" in told(hook, "api/\0.py")
    write(root, {"architecture.ag": None})
    assert "deleted architecture.ag" in told(hook, "architecture.ag")
