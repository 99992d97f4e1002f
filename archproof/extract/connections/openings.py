"""Finds the calls that connect. One rule serves every driver of the tables."""

import re
from collections.abc import Iterator, Mapping, Set
from fnmatch import fnmatchcase
from functools import cache

from archproof.deployment.products import product_named_in
from archproof.extract.connections import declared
from archproof.extract.connections.arguments import (
    Opening,
    arguments_of,
    facts_of,
    made_by_driver,
    options_of,
)
from archproof.extract.connections.names import CHOOSES_DATABASE, OPENER, TAKES_HOST, simplified
from archproof.extract.endpoints.evaluation.alternatives import find
from archproof.extract.endpoints.evaluation.exploration import Exploration
from archproof.extract.endpoints.evaluation.interpreter import Call, Sources
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import Pieces, holes
from archproof.extract.endpoints.evaluation.values import Closure, Module, Owner, Record, Value
from archproof.extract.endpoints.frameworks import basics
from archproof.languages import ir, is_test
from archproof.languages.technologies import DriverTable
from archproof.model.budget import NOWHERE, Site
from archproof.model.facts import Fact
from archproof.model.refs import DatastoreRef

_MAX_NAME = 400
_SEVERAL_PRODUCTS = ("message_queue", "message_bus", "cache")


def connections_in(
    sources: Sources, table: DriverTable, starts: Mapping[str, Set[str]]
) -> list[tuple[str, Fact]]:
    """`starts` has the files to evaluate, each with the technologies that it may connect to."""
    finder = _Finder(sources, table)
    interpreter, budget = finder.interpreter, finder.interpreter.budget
    facts: set[tuple[str, Fact]] = set()
    with budget.in_use():
        interpreter.bounded(NOWHERE, interpreter.explore, list(starts))
        budget.renew()
        for opening in list(declared.openings(interpreter)):
            interpreter.bounded(opening.site, facts.update, finder.facts(opening))
    # A connection that may have been missed must not let an access pass as one to another place.
    cut = set(starts) if NOWHERE in budget.cuts else {site.path for site in budget.cuts}
    for path in cut & starts.keys():
        for technology in filter(None, starts[path]):
            evidence = f"May connect to {technology}: this file could not be evaluated in full"
            facts.add(
                (path, Fact("opens_connection", 1, evidence, "possible", DatastoreRef(technology)))
            )
    kept = (located for located in facts if not is_test(located[0]))
    return sorted(kept, key=lambda located: (located[0], located[1].line, repr(located[1])))


class _Finder:
    def __init__(self, sources: Sources, table: DriverTable) -> None:
        self._table = table
        self._technology = cache(self._technology_of)
        self._source = cache(sources.project.text)
        rules = Rules()
        rules.add(declared.rules)
        rules.add(basics.rules)
        rules.call("*")(self._on_call)
        # C# adds these to the host's builder, of which the type is rarely written.
        self._extensions = {
            module.rpartition(".")[2]: driver.technology
            for module, driver in table.drivers.items()
            if sources.family.name == "csharp" and "*" in driver.clients
        }
        rules.method_name(" ".join(self._extensions))(self._on_extension)
        self.interpreter = Exploration(sources, rules, may_grow=True)

    def facts(self, opening: Opening) -> Iterator[tuple[str, Fact]]:
        options = options_of(opening)
        owners = _parameter_owners(options.addresses)
        # Where the address is a parameter, each caller has given an opening of its own.
        if not owners or not all(owner.is_called for owner in owners):
            yield from ((opening.site.path, fact) for fact in facts_of(opening, options))

    def _on_call(self, call: Call) -> Value | None:
        technology = self._technology(call.frame.module, call.full_name.partition("(")[0])
        if technology is None:
            return None
        name, earlier = simplified(call.name), arguments_of(call.receiver)
        arguments: list[Value] = [*call.arguments, Record(dict(call.keywords))]
        is_method = "(" in call.full_name
        if earlier and technology == "mongodb" and CHOOSES_DATABASE.fullmatch(name):
            if call.arguments and call.arguments[0] != "":  # An empty name keeps the default.
                self._open(call, technology, [earlier, Record({"database": call.arguments[0]})])
        elif self._connects(call):
            if call.language == "csharp" and not is_method and not call.arguments:
                return self._filled_in_later(call, technology)
            if name == "forrootasync":  # NestJS calls this function for the options.
                factories = find(call.option(call.given(0), "useFactory"), Closure)
                arguments = [*map(self.interpreter.run_alone, factories)]
            # With no argument, a driver reads its own variables. Prisma reads its schema.
            is_bare = self.interpreter.family.is_scripted and not (is_method or call.inputs)
            is_sure = technology == "sqlite" or (is_bare and name != "prismaclient")
            self._open(call, technology, arguments, is_sure)
        elif earlier:
            return made_by_driver(call.full_name[-_MAX_NAME:], earlier.values)
        return made_by_driver(call.full_name[-_MAX_NAME:], [*arguments, *filter(None, [earlier])])

    def _on_extension(self, call: Call) -> Value:
        technology = self._specific(self._extensions[call.name], call.name)
        settings = Record()
        call.run(call.given(0), settings)
        self._open(
            call, technology, [*map(declared.named_connection, call.arguments[:1]), settings]
        )
        return call.receiver

    def _filled_in_later(self, call: Call, technology: str) -> Value:
        """C# sets an object's properties after its constructor has run."""
        properties = Record()
        self._open(call, technology, [properties])
        return properties

    def _open(
        self, call: Call, technology: str, arguments: list[Value], is_sure: bool = False
    ) -> None:
        code, callers = call.frame.code, call.frame.callers
        is_wrapper = code and (
            code.needs_callers or (call.frame.of and call.frame.of.needs_callers)
        )
        opening = Opening(
            Site(call.frame.module.path, call.line),
            technology,
            arguments,
            takes_host=bool(TAKES_HOST.search(simplified(call.full_name))),
            is_sure=is_sure,
            caller=callers[0].site.path if callers and is_wrapper else None,
        )
        declared.openings(self.interpreter).append(opening)
        for owner in _parameter_owners(options_of(opening).addresses):
            self.interpreter.request_callers(owner)

    def _connects(self, call: Call) -> bool:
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
                return self._specific(technology, ".".join([start, *rest])) if is_driver else None
        return None

    def _modules_called(self, module: Module, name: str) -> list[str]:
        """The full names that the first part of a library's name may stand for in a file."""
        interpreter = self.interpreter
        if interpreter.language == "go":
            imports = (node for node in ir.walk(*module.tree) if isinstance(node, ir.Import))
            resolve = interpreter.resolver.imported
            return [i.module for i in imports if resolve(module.path, i.module, "") == name]
        if not interpreter.family.is_nominal:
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
        has_global_usings = self.interpreter.language == "csharp"
        return named_here or (with_client if has_global_usings else [])

    @staticmethod
    def _specific(technology: str, name: str) -> str:
        """The tables call every broker a queue. The driver's name says which it is."""
        return (technology in _SEVERAL_PRODUCTS and product_named_in(name)) or technology


def _parameter_owners(addresses: list[Pieces]) -> list[Owner]:
    """The functions and classes whose callers know more of an address."""
    unknowns = (hole for pieces in addresses for hole in holes(pieces) if not hole.env)
    return list(dict.fromkeys(hole.owner for hole in unknowns if hole.owner))
