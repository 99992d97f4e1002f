"""The table of a model, by the rules of its ORM. There is one module for each ecosystem."""

from archproof.extract.orm.tables.naming.base import Naming
from archproof.extract.orm.tables.naming.dotnet import DotnetNaming
from archproof.extract.orm.tables.naming.go import GoNaming
from archproof.extract.orm.tables.naming.jvm import JvmNaming
from archproof.extract.orm.tables.naming.node import NodeNaming
from archproof.extract.orm.tables.naming.python import PythonNaming

BY_ECOSYSTEM: dict[str, type[Naming]] = {
    "pypi": PythonNaming,
    "npm": NodeNaming,
    "maven": JvmNaming,
    "nuget": DotnetNaming,
    "go": GoNaming,
}
