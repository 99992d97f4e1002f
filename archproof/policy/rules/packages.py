"""`deny package`: imports from outside the repository."""

import re
from collections import defaultdict
from fnmatch import fnmatchcase

from archproof.model.facts import Fact
from archproof.model.graph import PlacedFact
from archproof.model.violations import Hop
from archproof.policy.evidence import View
from archproof.policy.findings import Finding, Outcome, by_file, firmest
from archproof.policy.network import Absence
from archproof.spec.globs import literal_prefix, matcher
from archproof.spec.rules import DenyPackage, Rule

_SEPARATOR = re.compile(r"/|\.|::")
# Here a fact's package is only the top of a namespace, such as "Microsoft".
_BY_NAMESPACE = (".cs", ".java", ".kt", ".kts")


def judge(rule: Rule, view: View) -> Outcome:
    assert isinstance(rule.body, DenyPackage)
    network = view.scoped_imports(_imported_name)
    sources = view.entities.select(rule.body.source)
    network.load(sources)
    names = {name: facts[0].fact for s in sources for name, facts in network.links[s].items()}
    denied = frozenset(name for name, fact in names.items() if is_denied(rule.body.package, fact))
    for source in sorted(sources):
        links = network.links[source]
        yield Absence(network, frozenset([source]), denied.difference(links))
        by_package: dict[str, list[PlacedFact]] = defaultdict(list)
        for name in sorted(denied.intersection(links)):
            package = names[name].package or ""
            if links[name][0].file.endswith(_BY_NAMESPACE):
                package = max(
                    package, min(_matched(rule.body.package, names[name]), key=len), key=len
                )
            by_package[package] += links[name]
        for package, imports in by_package.items():
            imports.sort(key=lambda each: (each.file, each.fact.line))
            for file, facts in by_file(imports).items():
                yield Finding(
                    rule,
                    "package_violation",
                    (rule.kind, source, package, file),
                    (rule.block, rule.kind),
                    source,
                    package,
                    f"Component '{source}' must NOT import the package '{package}'",
                    network.predicate,
                    (Hop(source, package, firmest(facts)),),
                    facts,
                )


def is_denied(glob: str, fact: Fact) -> bool:
    """Whether `glob` names the imported module, or a package or module that holds it."""
    return bool(_matched(glob, fact))


def _matched(glob: str, fact: Fact) -> list[str]:
    if fact.standard and not literal_prefix(glob):
        return []  # "*" means every third-party package
    module = fact.module or fact.package or ""
    names = {fact.package or "", module, module.removeprefix("node:")}
    names.update(f"{module}.{symbol}" for symbol in fact.symbols)
    for name in list(names):
        # A dot inside a package's own name, as in lodash.merge, starts no module.
        start = len(fact.package or "") if name.startswith(fact.package or "") else 0
        cuts = (
            each for each in _SEPARATOR.finditer(name) if each.start() >= start or each[0] == "/"
        )
        names.update(name[: each.start()] for each in cuts)
    # A package's name is no path, so `*` may cross the slash of "@scope/name".
    return sorted(n for n in names if n and (matcher(glob)(n) or fnmatchcase(n, glob)))


def _imported_name(placed: PlacedFact) -> list[str]:
    """One node for all the imports that a glob cannot tell apart."""
    fact = placed.fact
    if fact.package is None:
        return []
    return [" ".join([fact.package, fact.module or "", *fact.symbols]) + "!" * fact.standard]
