"""A parent agent and four workers take one checkout from red to green, through MCP alone."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from tests.servers import mcp_on_stdio
from tests.support import commit, write

AREAS = ("orders", "users", "stock", "billing")
SPEC = """
component Api { paths: "api/**" }
component Service { paths: "service/**" }
component Data { paths: "data/**" }
invariant Boundary { deny flow Api -> Data }
"""


def answer(client, operation, **request):
    result = client.call(operation, request)
    assert not result.is_error, result.content
    return result.structured_content


def repair(root, violation_id, start):
    with mcp_on_stdio(root) as client:
        start.wait(120)
        trace = answer(client, "trace_violation", violation_id=violation_id)["trace"]
        related = answer(client, "find_related_files", violation_id=violation_id)["ranked_files"]
        advice = answer(client, "suggest_fix_targets", violation_id=violation_id)
        file, boundary = advice["suggested_files"][:2]
        assert file == trace["files"][0] == related[0]["file"]
        assert advice["safe_fix_class"] == "introduce_boundary_service"
        assert not answer(client, "check_file", file_path=file)["passed"]
        text = f"from {boundary.removesuffix('.py').replace('/', '.')} import load\n"
        assert answer(client, "check_file", file_path=file, overlay={file: text})["passed"]
        write(root, {file: text})
        request = {"changed_files": [file], "previous_violation_ids": [violation_id]}
        return answer(client, "recheck_scope", **request)


def test_four_workers_from_red_to_green(tmp_path):
    files = {"architecture.ag": SPEC}
    for area in AREAS:
        files[f"data/{area}.py"] = "def load(): ...\n"
        files[f"service/{area}.py"] = files[f"api/{area}.py"] = f"from data.{area} import load\n"
    commit(tmp_path, files)
    with mcp_on_stdio(tmp_path) as parent:
        red = [each["violation_id"] for each in answer(parent, "check_repo")["violations"]]
        assert len(red) == 4
        start = Barrier(4)
        with ThreadPoolExecutor(4) as pool:
            reports = list(pool.map(lambda each: repair(tmp_path, each, start), red))
        assert [each["resolved_violations"] for each in reports] == [[each] for each in red]
        assert all(each["passed"] for each in reports)
        assert answer(parent, "check_repo")["passed"]
    for area in AREAS:
        assert (tmp_path / f"api/{area}.py").read_text() == f"from service.{area} import load\n"
