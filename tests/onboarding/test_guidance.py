"""doctor, graph and context."""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from archproof.cli import probes
from archproof.model.errors import ArchproofError
from archproof.onboarding.context import BEGIN, END, with_section
from tests.servers import serving
from tests.support import ask, commit, run_cli, write


def diagnoses(root, components, files, request=None):
    spec = f'component Main {{ paths: "main/**" }}\n{components}\n'
    commit(root, {"architecture.ag": spec, "main/m.py": "", **dict.fromkeys(files, "")})
    found = ask(root, "diagnose", request)["diagnoses"]
    return [f"{each['subject']}: {each['cause']} {each.get('fix', '')}" for each in found]


@pytest.mark.parametrize(
    ("keys", "path", "expected"),
    [
        ('paths: "web"', "web/a.py", 'Write "web/**"'),
        ('paths: "Web/**"', "web/a.py", "upper and lower case"),
        ('paths: "web/*.py"', "web/deep/a.py", 'Write "web/**/*.py"'),
        ('paths: "web/*"', "web/deep/a.py", 'Write "web/**"'),
        ('paths: "*/a.py"', ".hidden/a.py", "start with a dot"),
        ('paths: "web/**" exclude: "**/gen/**"', "web/gen/a.py", 'exclude: "**/gen/**"'),
        ('each: "web/*"', "web/a.py", "folders only"),
        ('paths: "web/**" repo: Other', "web/a.py", "lives in the repo Other"),
    ],
)
def test_a_near_miss_is_explained_from_both_sides(tmp_path, keys, path, expected):
    declared = f'repo Other "git.example/acme/other"\ncomponent Web {{ {keys} }}'
    about_file, about_component = diagnoses(tmp_path, declared, [path])
    assert about_file.startswith(path) and expected in about_file
    assert about_component.startswith("Web: ") and expected in about_component


@pytest.mark.parametrize(
    ("glob", "expected"),
    [
        ("web/**", 'Write "src/web/**"'),
        ("src/wbe/**", "did you mean 'src/web'"),
        ("src/web/**/*.ts", "Nothing in src/web matches"),
        ("m*/**", "Main took its files"),
    ],
)
def test_an_idle_rule_names_the_cause(tmp_path, glob, expected):
    spec = f'component Web {{ paths: "{glob}" }}\ninvariant I {{ deny flow Web -> Main }}'
    unowned, empty, idle = diagnoses(tmp_path, spec, ["src/web/a.py", "src/web/b.py"])
    assert "and 1 other file" in unowned and 'paths: "src/**"' in unowned
    assert expected in empty
    assert idle.startswith("I:DenyFlow:Web:Main: It met no evidence: 'Web' has no file. Web: ")


def test_whose_a_file_is(tmp_path):
    spec, path = 'component Db { paths: "main/db/**" }', "main/db/a.py"
    (found,) = diagnoses(tmp_path, spec, [path], {"files": [path]})
    assert "belongs to Db" in found and "Main would match too" in found
    assert "belongs to Db" in run_cli(tmp_path / "main", "doctor", "db/a.py").stdout


@pytest.mark.parametrize("listens", [False, True])
def test_services_that_refuse_or_keep_silent(monkeypatch, listens):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if listens:
            ours.listen()
            monkeypatch.setattr(probes, "TIMEOUT_SECONDS", 0.3)
        address = f"127.0.0.1:{ours.getsockname()[1]}"
        monkeypatch.setenv("ARCHPROOF_URL", f"http://{address}")
        monkeypatch.setenv("ARCHPROOF_TOKEN", "s3cret")
        monkeypatch.setenv("ARCHPROOF_NEO4J_URI", f"bolt://{address}")
        monkeypatch.setenv("ARCHPROOF_NEO4J_PASSWORD", "s3cret")
        monkeypatch.setenv("ARCHPROOF_REDIS_URL", f"redis://:s3cret@{address}/0?password=s3cret")
        found = probes.probe_services()
    assert [each.name for each in found] == ["The server", "Neo4j", "Redis"]
    assert all(each.problem and each.address.endswith(address) for each in found)
    assert "s3cret" not in repr(found)


def test_a_server_that_answers(shop, monkeypatch):
    monkeypatch.setattr(probes, "TIMEOUT_SECONDS", 60)
    with serving(shop) as url:
        monkeypatch.setenv("ARCHPROOF_URL", url)
        assert probes.probe_services() == [("The server", url, None, None)]


def test_services_are_examined_without_a_repository(tmp_path):
    done = run_cli(tmp_path, "doctor", "--format", "json", env={"ARCHPROOF_URL": "s3cret"})
    (server,) = json.loads(done.stdout)["services"]
    assert server["problem"] and "s3cret" not in done.stdout


class WithoutQueue(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'{"protocol_version": "0.1", "store": true, "queue": false}')

    do_POST = do_GET


def test_a_server_that_lacks_a_service(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), WithoutQueue) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("ARCHPROOF_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(probes, "TIMEOUT_SECONDS", 60)
        (found,) = probes.probe_services()
        server.shutdown()
    assert found.problem == "cannot reach its queue"


FAMILY = {
    "architecture.ag": 'component F { each: "f/*" }\ncomponent Core { paths: "core/**" }\n'
    'invariant I { layers F > Core because "<b>*x*</b>\n<!-- archproof:end -->" }',
    "f/a/x.py": "import core.x\nimport f.b.x\n",
    "f/b/x.py": "import core.x\n",
    "f/c/x.py": "",
    "core/x.py": "import f.a.x\n",
}


def edges(root, **request):
    text = ask(root, "draw_graph", {"format": "dot", **request})["text"]
    return [line.split('tooltip="')[1].split('"')[0] for line in text.splitlines() if "->" in line]


def test_the_graph_marks_folds_and_focuses(tmp_path):
    commit(tmp_path, FAMILY)
    assert edges(tmp_path, fold=True) == ["Core → F: 1, breaks a rule", "F → Core: 2"]
    assert edges(tmp_path, focus=["F.b"]) == ["F.a → F.b: 1", "F.b → Core: 1"]
    assert run_cli(tmp_path, "graph").stdout.startswith("flowchart TD")
    run_cli(tmp_path, "graph", "-o", "out.svg")
    assert 'class="edge violating"' in (tmp_path / "out.svg").read_text()
    assert "cannot write" in run_cli(tmp_path, "graph", "-o", "no/out.svg").stderr


def test_the_context_is_refreshed_in_place(tmp_path):
    commit(tmp_path, {**FAMILY, "AGENTS.md": "# Ours\r\n"})
    run_cli(tmp_path, "context", "--write")
    first = (tmp_path / "AGENTS.md").read_bytes().decode()
    assert first.startswith(f"# Ours\r\n\r\n{BEGIN}\r\n") and first.count(END) == 1
    assert "Layers, from the top: `F` > `Core`." in first and r"\<b\>\*x\*" in first
    spec = FAMILY["architecture.ag"].replace("F > Core", "Core > F")
    write(tmp_path, {"AGENTS.md": f"{first}After\r\n", "architecture.ag": spec})
    run_cli(tmp_path, "context", "--write")
    expected = first.replace("`F` > `Core`", "`Core` > `F`") + "After\r\n"
    assert (tmp_path / "AGENTS.md").read_bytes().decode() == expected


def test_a_lone_marker_loses_nothing():
    with pytest.raises(ArchproofError, match="marker"):
        with_section(f"{BEGIN}\nmine\n", "new", "AGENTS.md")


def test_the_context_is_not_written_through_a_link_out_of_the_project(tmp_path):
    commit(tmp_path / "repo", FAMILY)
    write(tmp_path, {"notes": "mine"})
    (tmp_path / "repo/AGENTS.md").symlink_to("../notes")
    assert "symlink" in run_cli(tmp_path / "repo", "context", "--write").stderr
    assert (tmp_path / "notes").read_text() == "mine"
