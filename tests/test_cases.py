import pytest

from tests.case_files import FOLDER, assert_holds, cases_in

CASES = [case for path in sorted(FOLDER.glob("*.yml")) for case in cases_in(path.name)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case, tmp_path):
    assert_holds(case, tmp_path)
