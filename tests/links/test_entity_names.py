"""A folder's name may hold the punctuation that joins a repository to a file or a component."""

import pytest

from tests.links.systems import calling, serving

COMPONENTS = """
component Web { paths: "web/**" }
component Vault { paths: "vault/**" }
"""


@pytest.mark.parametrize("folder", ["beta", "v1:beta", "v1.beta"])
def test_a_path_runs_through_a_member_of_another_repository(system, folder):
    relay = serving("/relay/items") + calling("http://shop/vault/secrets")
    spec = 'component Feature { each: "features/*" }'
    system.add("relay", {"architecture.ag": spec, f"features/{folder}/api.py": relay})
    shop = {
        "architecture.ag": COMPONENTS + "invariant I { deny reach Web -> Vault }",
        "web/page.py": calling("http://relay/relay/items"),
        "vault/api.py": serving("/vault/secrets"),
    }
    system.add("shop", shop)
    (violation,) = system.check("shop")["violations"]
    assert violation["detected"]["path"] == ["Web", f"acme/relay/Feature.{folder}", "Vault"]


@pytest.mark.parametrize("folder", ["beta", "v1:beta"])
def test_a_member_of_this_repository_is_never_taken_for_a_foreign_file(system, folder):
    system.add("other", {"api.py": serving("/other")})
    spec = COMPONENTS + 'component Feature { each: "features/*" }'
    files = {f"features/{folder}/a.py": "import vault.keys", "vault/keys.py": "", "web/a.py": ""}
    system.add("shop", {"architecture.ag": spec, **files})
    filters = {"kind": "flow", "subject": f"Feature.{folder}"}
    flows = system.ask("shop", "list_facts", filters=filters)["facts"]
    assert [flow["target"] for flow in flows] == ["Vault"]
