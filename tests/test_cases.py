import re

import pytest

from tests.case_files import FOLDER, assert_holds, cases_in

ENFORCED = re.compile(r"flow|selector-(role|layer)|reach|via|import|error")
CASES = [
    case
    for path in sorted(FOLDER.glob("*.yml"))
    for case in cases_in(path.name)
    if path.name != "policy.yml" or ENFORCED.match(case["name"])
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case, tmp_path):
    assert_holds(case, tmp_path)
