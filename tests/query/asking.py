"""What the tests of the query language share."""

import pytest

from archproof.model.errors import ArchproofError
from tests.support import ask

SHOP = {
    "architecture.ag": """\
node db : postgres { trust: trusted }
contract Orders { GET "/orders/{id}" }
contract Legacy { GET "/old" }
component Web { paths: "web/**" owner: "storefront" consumes: Orders }
component Logic { paths: "logic/**" owner: "core" implements: Orders, Legacy }
component Store { paths: "store/**" role: data_access }
component Util { paths: "util/**" owner: "core" }
invariant Layers { deny flow Web -> Store }
""",
    "web/page.py": "import requests\nimport logic.orders\nimport store.rows\nimport util.text\n",
    "logic/orders.py": "import os\nimport requests\nimport store.rows\nimport util.text\n",
    "store/rows.py": "import psycopg2\nimport util.text\npsycopg2.connect()\n",
    "util/text.py": "import re\n",
}


def value(expression, root=None, **request):
    return ask(root, "evaluate", {"expression": expression, **request})["value"]


def failure(expression, root=None):
    with pytest.raises(ArchproofError) as raised:
        value(expression, root)
    return raised.value
