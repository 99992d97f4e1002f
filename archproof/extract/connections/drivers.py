"""Which driver of the tables a call belongs to, and whether that call connects."""

import re
from fnmatch import fnmatchcase
from functools import cache

from archproof.deployment.products import product_named_in
from archproof.extract.connections.names import OPENER, simplified
from archproof.extract.endpoints.evaluation.interpreter import Call, Sources
from archproof.extract.endpoints.evaluation.values import Module
from archproof.languages import ir
from archproof.languages.technologies import DriverTable

_SEVERAL_PRODUCTS = ("message_queue", "message_bus", "cache")


def product_of_driver(technology: str, name: str) -> str:
    """The tables call every broker a queue. The driver's name says which it is."""
    return (technology in _SEVERAL_PRODUCTS and product_named_in(name)) or technology


class DriverNames:
    def __init__(self, sources: Sources, table: DriverTable) -> None:
        self._family, self._resolver, self._table = sources.family, sources.resolver, table
        self._source = cache(sources.project.text)
        self.technology = cache(self._technology_of)

    def connects(self, call: Call) -> bool:
        """Where a name such as `create` says little, the name before it decides."""
        made = re.search(r"(\w+?)s?\.create$", call.full_name)
        if call.name == "New" or OPENER.fullmatch(simplified(made[1] if made else call.name)):
            return True
        driver = self._table.drivers.get(call.full_name.removesuffix(".default"))
        return driver is not None and "" in driver.clients

    def _technology_of(self, module: Module, name: str) -> str | None:
        """The technology of the driver that has this name, or None if no driver has."""
        first, *rest = name.split(".")
        for start in self._modules_called(module, first):
            if (technology := self._table.technology_of(start, rest)) is not None:
                is_driver = technology or self._table.opens_any_dialect(start)
                return (
                    product_of_driver(technology, ".".join([start, *rest])) if is_driver else None
                )
        return None

    def _modules_called(self, module: Module, name: str) -> list[str]:
        """The full names that the first part of a library's name may stand for in a file."""
        if self._family.name == "go":
            imports = (node for node in ir.walk(*module.tree) if isinstance(node, ir.Import))
            resolve = self._resolver.imported
            return [i.module for i in imports if resolve(module.path, i.module, "") == name]
        if not self._family.is_nominal:
            return [name]
        # Here a name is written without its package, so the file's imports say whose it may be.
        return [name, *(f"{package}.{name}" for package in self._packages_with(module, name))]

    def _packages_with(self, module: Module, name: str) -> list[str]:
        source = self._source(module.path) or ""
        with_client, named_here = [], []
        for package, driver in self._table.drivers.items():
            words = package.split(".")
            is_client = any(c != "*" and fnmatchcase(name, c) for c in driver.clients)
            is_class = name.removesuffix("Builder") == words[-1]
            is_config = name.endswith("Config") and "Kafka" in words
            with_client += [package] if is_client else []
            if (is_client or is_class or is_config) and package in source:
                named_here.append(package)
        has_global_usings = self._family.name == "csharp"
        return named_here or (with_client if has_global_usings else [])
