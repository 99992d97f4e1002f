import pytest

from tests.case_files import FOLDER, assert_holds, cases_in, details_of, pinned_details

CASES = [case for path in sorted(FOLDER.glob("*.yml")) for case in cases_in(path.name)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case, tmp_path):
    root = tmp_path / "shop"
    assert_holds(case, root)
    assert details_of(case, root) == pinned_details().get(case["name"], [])
