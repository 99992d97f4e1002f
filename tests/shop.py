"""A small system that breaks its rules in several ways, for tests of the protocol."""

from tests.support import commit, git

REPO_ID = "acme/shop"
SPEC = """\
node backend : server { trust: trusted }
node orders_db : postgres { trust: trusted }

component Ui { runs_on: backend paths: "src/ui/**" }
component Api { runs_on: backend paths: "src/api/**" owner: "web" }
component Service { runs_on: backend paths: "src/service/**" }
component Data { runs_on: backend paths: "src/data/**" }
component Controllers { runs_on: backend paths: "app/controllers/**" }
component Repositories { runs_on: backend paths: "app/repositories/**" }
component Backend { runs_on: backend paths: "server/**" implements: UsersApi }

contract UsersApi { GET "/users/{id}" }

invariant DataBoundary { because "Queries are reviewed in one place" deny flow Api -> Data }
invariant Layered { deny reach Ui -> Data }
invariant ThinControllers { deny flow Controllers -> orders_db }
"""
USES_DATA = "import { rows } from '../data/store';\nexport const list = () => rows;\n"
USES_SERVICE = "import { list as all } from '../service/orders';\nexport const list = all;\n"
CONNECTS = "import psycopg2\n\n\ndef orders():\n    return psycopg2.connect('dbname=shop')\n"
FILES = {
    "architecture.ag": SPEC,
    "src/ui/orders.ts": USES_SERVICE,
    "src/api/orders.ts": USES_DATA,
    "src/service/orders.ts": USES_DATA,
    "src/data/store.ts": "export const rows = [];\n",
    "app/controllers/orders.py": CONNECTS,
    "app/repositories/orders.py": CONNECTS,
    "app/repositories/users.py": "USERS = []\n",
    "server/users.py": (
        "from fastapi import FastAPI\n\napp = FastAPI()\n\n\n"
        "@app.get('/users/{id}')\ndef user(id):\n    return id\n"
    ),
}
FLOW = f"viol:{REPO_ID}:DataBoundary:Api:Data:src/api/orders.ts:1"
REACH = f"viol:{REPO_ID}:Layered:Ui:Data"
DATABASE = f"viol:{REPO_ID}:ThinControllers:Controllers:orders_db:app/controllers/orders.py:1"
WAIVER = {"owner": "web", "reason": "being split", "expires_at": "2999-01-01T00:00:00Z"}


def make_shop(root, files=None):
    commit(root, {**FILES, **(files or {})})
    git(root, "remote", "add", "origin", f"https://git.example/{REPO_ID}.git")
    return root


def ids_in(verdict, key="violations"):
    return [each["violation_id"] for each in verdict[key]]
