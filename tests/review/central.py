"""Three repositories under one central spec, and a caller who may see only `acme/web`."""

from datetime import timedelta

from archproof.operations.registry import call
from tests.support import commit

SPEC = """\
repo Web "https://git.example/acme/web.git"
repo Charges "https://git.example/acme/payroll-billing.git"
repo Payroll "https://git.example/acme/payroll.git"

contract WebApi { GET "/pages" GET "/pages/{id}" }
contract BillingApi { POST "/charges" }
contract PayrollContract { GET "/payroll" }
data Salary { amount: Int }

component Ui { repo: Web paths: "ui/**" layer: presentation consumes: BillingApi }
component Api { repo: Web paths: "api/**" implements: WebApi }
component Data { repo: Web paths: "data/**" }
component Billing { repo: Charges paths: "payroll/**" owner: "payroll" implements: BillingApi }
component PayrollApi {
  repo: Payroll paths: "payroll/*.py" owner: "payroll-team" handles: Salary
  implements: PayrollContract consumes: WebApi
}
component PayrollStore { repo: Payroll paths: "payroll/store/**" layer: infrastructure }
component PayrollJob { repo: Payroll each: "payroll/jobs/*" }

invariant Apart { deny flow Ui -> Data }
invariant NoCharges { deny flow Ui -> Billing }
invariant Tiers { deny flow layer presentation -> layer infrastructure }
invariant PayrollReach { because "payroll stays out" deny reach PayrollApi -> Data }
invariant PayrollData { deny dataflow Salary -> PayrollJob }
invariant PayrollLayers { layers PayrollApi > PayrollStore }
invariant PayrollRepeat { deny flow PayrollApi -> PayrollJob deny flow PayrollApi -> PayrollJob }
"""
USES_DATA = "import data.rows\n"
OWN = "viol:acme/web:Apart:Ui:Data:ui/page.py:1"
HIDDEN_WAIVER = "waiver:acme/web:PayrollReach"


def server(*routes):
    handlers = (f'@app.{method}("{path}")\ndef handle(): ...\n' for method, path in routes)
    return "from fastapi import FastAPI\napp = FastAPI()\n" + "".join(handlers)


def client(method, url):
    return f'import requests\nrequests.{method}("{url}")\n'


class Organisation:
    def __init__(self, context, folder):
        self.context, self.folder = context, folder
        self.limited = context.with_caller(repo_ids={"acme/web"})
        self.add("rules", {"architecture.ag": SPEC})
        self.add("payroll-billing", {"payroll/charges.py": server(("post", "/charges"))})
        payroll = server(("get", "/payroll")) + client("get", "http://web/pages")
        others = {"payroll/store/rows.py": "", "payroll/jobs/monthly/run.py": ""}
        self.add("payroll", {"payroll/api.py": payroll, **others})
        api = USES_DATA + server(("get", "/pages"), ("get", "/pages/{id}"))
        self.add("web", {"api/routes.py": api, "data/rows.py": "", "ui/page.py": ""})

    def with_history(self):
        """Adds violations, and the records that a caller who sees everything leaves of them."""
        self.add("web", {"ui/page.py": USES_DATA + client("post", "http://billing/charges")})
        soon = (self.context.services.now() + timedelta(days=2)).date().isoformat()
        waiver = {"violation_id": "viol:acme/web:PayrollReach", "owner": "a", "reason": "payroll"}
        for operation, request in (
            ("manage_baseline", {"name": "all"}),
            ("manage_waiver", {**waiver, "expires_at": soon}),
            ("scan_repo", {}),
        ):
            call(operation, {"repo_id": "acme/web", **request}, self.context)
        return self

    def add(self, name, files):
        commit(self.folder / name, files)
        request = {"url": (self.folder / name).as_uri(), "repo_id": f"acme/{name}"}
        call("index_repo", {**request, "spec_repo": "acme/rules"}, self.context)

    def ask(self, operation, **request):
        return call(operation, {"repo_id": "acme/web", **request}, self.limited)

    def status(self, context, repo_id="acme/web"):
        return call("org_review", {"repo_ids": [repo_id]}, context)["repositories"][0]["status"]
