"""`deny package`: imports from outside the repository."""

import re
from collections import defaultdict
from fnmatch import fnmatchcase
from functools import lru_cache, partial

from archproof.formats.globs import MAX_EXPANSIONS, matcher
from archproof.model.fact_data import ImportData
from archproof.model.graph import Edge, Outline, PlacedFact, edge_end
from archproof.model.import_styles import STANDARD_SCHEMES
from archproof.model.refs import PackageRef
from archproof.model.violations import Hop
from archproof.policy.findings import Finding, Outcome, by_file, firmest
from archproof.policy.network import Absence, Network, Successors
from archproof.policy.reader import View
from archproof.policy.rules.package_uses import uses_in
from archproof.spec.rules import DenyPackage, Rule

_SEPARATOR = re.compile(r"/|\.|::")


class _ImportOfPart(PlacedFact):
    """Its edge ends at the part that was denied, so excusing django.db excuses no django.http."""

    __slots__ = ()

    @property
    def edge(self) -> Edge:
        return self.file, edge_end("package", self.fact.data_of(ImportData).name)


def judge(rule: Rule, view: View) -> Outcome:
    assert isinstance(rule.body, DenyPackage)
    glob, network = rule.body.package, _imports_and_uses(view, rule.body.package)
    sources, outline = view.entities.select(rule.body.source), view.entities.outline
    network.load(sources)
    names = {
        name: named_package(outline, facts[0])
        for source in sources
        for name, facts in network.links[source].items()
    }
    denied = frozenset(name for name, imported in names.items() if is_denied(glob, imported))
    for source in sorted(sources):
        links = network.links[source]
        yield Absence(network, frozenset([source]), denied.difference(links))
        by_package: dict[str, list[PlacedFact]] = defaultdict(list)
        for name in sorted(denied.intersection(links)):
            package, matched = names[name].name, _matched(glob, names[name])
            part = max(package, min(matched, key=len), key=len)
            # There, a fact's package is only the top of a namespace, such as "Microsoft".
            if outline.import_style(links[name][0].file).opens_namespaces:
                package = part
            elif part not in alternatives(glob) or part.startswith(STANDARD_SCHEMES):
                part = package
            by_package[package] += (_ending_at(part, placed) for placed in links[name])
        for package, imports in by_package.items():
            imports.sort(key=lambda placed: (placed.file, placed.fact.line))
            for file, facts in by_file(imports).items():
                yield Finding(
                    rule,
                    type="package_violation",
                    name=(rule.kind, source, package, file),
                    key=(rule.block, rule.kind),
                    source=source,
                    target=package,
                    message=f"Component '{source}' must NOT import the package '{package}'",
                    predicate=network.predicate,
                    hops=(Hop(source, package, firmest(facts)),),
                    occurrences=facts,
                )


def _imports_and_uses(view: View, glob: str) -> Network:
    outline = view.entities.outline
    imported_name = view.reader.shared(_imported_name, lambda: partial(_imported_name, outline))
    written = view.scoped_imports(imported_name)

    def links_of(source: str) -> Successors:
        links = {name: list(facts) for name, facts in written.links[source].items()}
        # Where a file's own import is denied, what it brings in adds nothing.
        denied = {
            (fact.file, fact.fact.module)
            for facts in links.values()
            if is_denied(glob, named_package(outline, facts[0]))
            for fact in facts
            if fact.fact.confidence == "definite"
        }
        for use in uses_in(view, source, alternatives(glob)):
            is_new = (use.file, use.fact.module) not in denied
            if is_new and is_denied(glob, use.fact.imported) and view.counts(use):
                links.setdefault(imported_name(use)[0], []).append(use)
        return links

    def load(sources: list[str]) -> dict[str, Successors]:
        written.load(sources)
        return {source: links_of(source) for source in sources}

    return Network(written.predicate, load)


def is_denied(glob: str, package: PackageRef) -> bool:
    """Whether `glob` names the imported module, or a package or module that holds it."""
    return bool(_matched(glob, package))


@lru_cache(maxsize=4096)
def alternatives(glob: str) -> tuple[str, ...]:
    """Returns the glob without its braces: one rule on `{a,b}` means what two rules would."""
    if "{" not in glob or glob.startswith("!"):
        return (glob,)
    from bracex import expand

    return tuple(expand(glob, keep_escapes=True, limit=MAX_EXPANSIONS))


def spares_standard(alternative: str) -> bool:
    """`*` means every third-party package, and `*sql*` none of the standard library either."""
    return alternative.startswith(("*", "?", "!"))


def _matched(glob: str, package: PackageRef) -> list[str]:
    globs = [
        alternative
        for alternative in alternatives(glob)
        if not (package.standard and spares_standard(alternative))
    ]
    # A package's name is no path: `*` may cross the slash of "@scope/name", and `a/**` has `a`.
    globs += [pattern.removesuffix("/**") for pattern in globs if pattern.endswith("/**")]
    names = sorted(names_of(package))
    return [n for n in names if any(matcher(g)(n) or fnmatchcase(n, g) for g in globs if g)]


def names_of(imported: PackageRef) -> set[str]:
    """Returns the imported module, and each package or module that holds it."""
    package = imported.name
    module = imported.module or package
    names = {package, module, *map(module.removeprefix, STANDARD_SCHEMES)}
    names.update(f"{module}.{symbol}" for symbol in imported.symbols)
    for name in list(names):
        # A dot inside a package's own name, as in lodash.merge, starts no module.
        start = len(package) if name.startswith(package) else 0
        cuts = (
            match
            for match in _SEPARATOR.finditer(name)
            if match.start() >= start or match[0] == "/"
        )
        names.update(name[: cut.start()] for cut in cuts)
    return names - {""}


def _ending_at(part: str, placed: PlacedFact) -> PlacedFact:
    fact = placed.fact
    if part == fact.package:
        return placed
    return _ImportOfPart(*placed._replace(fact=fact._replace(data=ImportData(part))))


def named_package(outline: Outline, placed: PlacedFact) -> PackageRef:
    """To Node, `fs` and `node:fs` are one module. To open a namespace is to import `<it>.*`."""
    package, style = placed.fact.imported, outline.import_style(placed.file)
    if style.opens_namespaces:
        return package._replace(symbols=package.symbols or ("*",))
    module = package.module or package.name
    if style.standard_scheme and package.standard and ":" not in module:
        return package._replace(module=style.standard_scheme + module)
    return package


def _imported_name(outline: Outline, placed: PlacedFact) -> list[str]:
    """Returns one name for all the imports that a glob cannot tell apart."""
    if placed.fact.package is None:
        return []
    package = named_package(outline, placed)
    mark = "!" if package.standard else ""
    return [" ".join([package.name, package.module, *package.symbols]) + mark]
