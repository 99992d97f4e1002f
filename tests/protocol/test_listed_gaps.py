"""`list_facts` says what it could not read, so that a short list is not taken for a full one."""

import pytest

from tests.support import ask, write

FILES = {
    "architecture.ag": 'component Api { paths: "api/**" }\ncomponent Web { paths: "web/**" }\n',
    "api/app.py": "import os\nimport re\nimport importlib\nimportlib.import_module(os.name)\n",
    "api/server.js": "const app = require('express')();\napp.get('/admin' (a) => { ;",
    "web/page.py": "import os\nimport re\n",
    "web/shop.pl": "use Strict;\n",
}


def gaps(answer):
    return [(warning["file"], warning["code"]) for warning in answer["warnings"]]


@pytest.mark.parametrize(
    ("filters", "is_reported"),
    [
        ({}, True),
        ({"kind": "serves_route"}, True),
        ({"kind": "serves_route", "file": "api/server.js"}, True),
        ({"kind": "serves_route", "subject": "Web"}, False),
        ({"kind": "imports"}, False),
    ],
)
def test_a_failed_evaluation_is_reported_where_it_could_hide_a_fact(tmp_path, filters, is_reported):
    write(tmp_path, FILES)
    answer = ask(tmp_path, "list_facts", {"filters": filters})
    assert (("api/server.js", "unevaluated_code") in gaps(answer)) == is_reported


@pytest.mark.parametrize("filters", [{}, {"kind": "imports"}, {"kind": "flow"}])
def test_each_gap_is_on_one_page(tmp_path, filters):
    write(tmp_path, FILES)
    whole = gaps(ask(tmp_path, "list_facts", {"filters": filters}))
    assert {file for file, _ in whole} >= {"api/app.py", "web/shop.pl"}
    request, paged = {"filters": filters, "limit": 1}, []
    while request.get("cursor", True):
        page = ask(tmp_path, "list_facts", request)
        paged += gaps(page)
        request["cursor"] = page["next_cursor"]
    assert paged == whole


def test_a_long_list_of_gaps_is_cut_and_says_so(tmp_path):
    write(tmp_path, FILES | {f"web/old{number}.pl": "1;\n" for number in range(120)})
    *listed, last = ask(tmp_path, "list_facts", {"filters": {"subject": "Web"}})["warnings"]
    assert (len(listed), last["code"]) == (100, "truncated")
    assert "100 of 121 gaps" in last["message"]
