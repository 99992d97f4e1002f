"""`require public`: from outside a component, only its public files may be imported."""

from archproof.formats.globs import matcher
from archproof.model.graph import PlacedFact
from archproof.model.violations import Hop
from archproof.policy.findings import Finding, Outcome, by_file, firmest
from archproof.policy.network import Absence
from archproof.policy.reader import UNOWNED, View
from archproof.spec.entities import Entities
from archproof.spec.rules import RequirePublic, Rule


def judge(rule: Rule, view: View) -> Outcome:
    assert isinstance(rule.body, RequirePublic)
    entities = view.entities
    guarded = entities.select(rule.body.target)

    def door(placed: PlacedFact) -> list[str]:
        target, file = placed.target, placed.fact.target_file
        if not target or not file or target in entities.outline.owners[placed.file]:
            return []
        is_open = target not in guarded or is_public(entities, target, file)
        return [target if is_open else _private(target)]

    network = view.scoped_imports(door)
    for target in sorted(guarded):
        private, outsiders = _private(target), (entities.components | {UNOWNED}) - {target}
        network.load(outsiders)
        intruders = sorted(name for name in outsiders if private in network.links[name])
        yield Absence(network, outsiders.difference(intruders), frozenset([private]))
        imports = (fact for name in intruders for fact in network.links[name][private])
        for file, facts in by_file(imports).items():
            shown = firmest(facts)
            yield Finding(
                rule,
                type="public_interface_violation",
                name=(rule.kind, target, file),
                key=(rule.block, rule.kind),
                source=shown.subject,
                target=target,
                message=f"'{file}' imports a file of '{target}' that is not public",
                predicate=network.predicate,
                hops=(Hop(shown.subject or UNOWNED, private, shown),),
                occurrences=facts,
            )


def is_public(entities: Entities, component: str, target_file: str) -> bool:
    files = entities.outline.files_at(target_file)
    globs = entities.declaration(component).public
    return any(matcher(glob)(file) for glob in globs for file in files)


def _private(component: str) -> str:
    return f"{component} (private)"
