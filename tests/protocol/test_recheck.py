"""What `recheck_scope` must not take for a clean repair."""

from archproof.engine.context import RequestContext
from tests.links.systems import CONSUMER, PROVIDER, USERS, System, codes
from tests.shop import SPEC
from tests.support import ask, write


def test_deleting_the_file_that_served_a_contract(shop):
    write(shop, {"server/users.py": None, "server/other.py": ""})
    answer = ask(shop, "recheck_scope", {"changed_files": ["server/users.py"]})
    assert [each["invariant"] for each in answer["violations"]] == ["UsersApi"]


def test_a_changed_spec_is_beyond_it(shop):
    write(shop, {"architecture.ag": SPEC + "invariant N { deny flow Service -> Data }"})
    assert "not_code" in codes(ask(shop, "recheck_scope", {"changed_files": ["architecture.ag"]}))


def test_a_restored_endpoint_is_resolved(tmp_path):
    system = System(RequestContext.local(tmp_path), tmp_path)
    system.add("users", PROVIDER)
    system.add("web", CONSUMER)
    system.edit("users", {"users/api.py": USERS})
    given = [each["violation_id"] for each in system.check("users")["contract_violations"]]
    system.edit("users", PROVIDER)
    request = {"changed_files": ["users/api.py"], "previous_violation_ids": given}
    assert system.ask("users", "recheck_scope", **request)["resolved_violations"] == given != []
