"""Edits of a component that loosen a rule although the rule and its files stay as they were."""

from collections.abc import Iterable, Iterator, Set
from pathlib import PurePosixPath
from typing import NamedTuple

from archproof.formats.globs import alternatives, is_negated
from archproof.model.sources import CONFIGURATION_SUFFIXES
from archproof.policy.analysis.bans import Bans
from archproof.policy.analysis.results import Loosening, Open
from archproof.policy.analysis.universe import SpecSide, WitnessPlace
from archproof.policy.rules.paths import path_ban
from archproof.spec import rules
from archproof.spec.declarations import Component
from archproof.spec.entities import is_router
from archproof.spec.rules import Rule

_SILENCED = "and then its configuration gives no flows"


class CodeSummary(NamedTuple):
    """What a spec alone does not say."""

    suffixes: tuple[str, ...]  # of the files that are code
    absent_from: Set[str] = frozenset()  # the old components that have only configuration today


def made_optional(old: SpecSide, new: SpecSide) -> Iterator[Loosening]:
    """A check cannot pass while a side of a rule has no file, unless all of it is optional."""
    if not any(component.optional for component in new.spec.components.values()):
        return
    heirs = {name: _heirs(name, old, new) for name in old.spec.components}
    optional = {
        n: [heir.name for heir in components if heir.optional] for n, components in heirs.items()
    }
    reported: set[frozenset[str]] = set()
    for rule in filter(old.entities.are_subject_to, old.spec.rules):
        for names in _sides_of(rule, old):
            required = sorted(name for name in names if not old.spec.components[name].optional)
            if required and names not in reported and all(optional[name] for name in required):
                reported.add(names)
                witness = ", and ".join(f"{name} has no file" for name in sorted(names))
                causes = [f"{min(optional[name])} is now optional" for name in required]
                yield Loosening(rule, witness, causes)


def _heirs(name: str, old: SpecSide, new: SpecSide) -> list[Component]:
    """Returns the component in the new spec, or those that have its files if it was renamed."""
    if name in new.spec.components:
        return [new.spec.components[name]]
    files = old.files_of(old.entities.select(rules.Selector(name)))
    return [new.entities.declaration(owner) for file in files for owner in new.owners(file)]


def _sides_of(rule: Rule, side: SpecSide) -> Iterator[frozenset[str]]:
    """Yields each side of the rule as the names of its declared components."""
    entities, body = side.entities, rule.body
    for selector in rule.required_selectors:
        yield frozenset(component.name for component in entities.declared_by(selector))
    if ban := path_ban(rule, entities):
        for names in (ban.sources, ban.targets):
            yield frozenset(entities.declaration(n).name for n in names & entities.components)
    elif isinstance(body, rules.DenyCycle) and not body.among:
        yield from (frozenset([name]) for name in side.spec.components)


def lost_configuration(bans: Bans, new: SpecSide, code: CodeSummary) -> Iterator[Loosening | Open]:
    """The YAML and .conf files of a component give flows only for as long as it has no code."""
    old, codeless = bans.side, code.absent_from
    for name in sorted(old.entities.components):
        component = old.entities.declaration(name)
        if component.name not in codeless and _may_hold(component, code):
            continue
        leading = (
            ban
            for of_rule in bans.of.values()
            for ban in of_rule
            if "access" in ban.kinds and (name in ban.sources or name in ban.through)
        )
        ban, files = next(leading, None), old.files_of({name})
        if ban is None or (component.name not in codeless and not _has_configuration(files)):
            continue
        for heir in sorted({owner for file in files for owner in new.owners(file)}):
            declaration = new.entities.declaration(heir)
            gained = new.files_of({heir}) - files
            if not gained or is_router(new.spec, declaration) or not _may_hold(declaration, code):
                continue
            if files_with_code := [file for file in gained if file.name.endswith(code.suffixes)]:
                file = min(files_with_code, key=lambda place: (len(place.name), place))
                witness = f"{name}'s configuration names what it must not, and {file} exists"
                cause = f"{heir} now takes in code such as {file}, {_SILENCED}"
                yield Loosening(ban.rule, witness, [cause])
            else:
                yield Open(ban.rule, f"{heir} may now take in code, {_SILENCED}")


def _may_hold(component: Component, code: CodeSummary) -> bool:
    if component.paths is None:
        return True
    globs = [glob for glob in alternatives(component.paths) if not is_negated(glob)]
    suffixes = [PurePosixPath(glob).suffix for glob in globs or ["**"]]
    return any(suffix in code.suffixes or not suffix[1:].isalnum() for suffix in suffixes)


def _has_configuration(files: Iterable[WitnessPlace]) -> bool:
    return any(file.name.endswith(CONFIGURATION_SUFFIXES) for file in files)
