"""The smallest repository that can break a rule."""

from tests.support import write

SPEC = """\
component Ui { paths: "ui/**" }
component Db { paths: "db/**" }
invariant Apart { deny flow Ui -> Db }
"""
IMPORT = "from db import store\n"


def tiny(root, files=None):
    write(root, {"architecture.ag": SPEC, "db/store.py": "", "ui/page.py": "", **(files or {})})
    return root
