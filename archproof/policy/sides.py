"""Whether each side of a rule stands for anything. A rule with nothing to check is no pass."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cache
from typing import NamedTuple

from archproof.model.violations import RuleNote
from archproof.policy.reader import FactReader
from archproof.policy.rules.paths import path_ban
from archproof.spec import rules
from archproof.spec.declarations import Component
from archproof.spec.rules import Rule, Selector

_NOTES_AND_SETTINGS = re.compile(r"\.(md|rst|txt|lock|toml)$|(^|/)(\.[^/]*|[A-Z]+|Dockerfile)$")


class _Side(NamedTuple):
    label: str
    names: frozenset[str]  # the entities that it stands for
    declared: Sequence[Component]  # the components among them, and families without a member
    is_source: bool


class _Lack(NamedTuple):
    reason: str
    could_hide_violation: bool = True
    empty: Sequence[Component] = ()  # those that should have files
    unread: Sequence[str] = ()  # a source's code, if none of it can be read


class Sides:
    def __init__(self, reader: FactReader, reachable: Set[str]) -> None:
        """`reachable` holds the entities to which a driver, a query or a plugin can give a flow."""
        self._reader, self._entities, self._reachable = reader, reader.entities, reachable
        self._graph = reader.graph
        # Each rule is asked about twice, and a side without code costs a pass over all files.
        self._lacks = cache(lambda rule: list(self._find_lacks(rule)))

    def note_on(self, rule: Rule) -> RuleNote | None:
        """Says why nothing in this repository could have broken the rule, or a part of it."""
        lacks = self._lacks(rule)
        reasons = "; ".join(dict.fromkeys(lack.reason for lack in lacks))
        could_hide = any(lack.could_hide_violation for lack in lacks)
        return RuleNote(rule.id, reasons, could_hide) if lacks else None

    def unchecked(self, stated: Sequence[Rule]) -> tuple[str, ...]:
        """Returns one message for each empty or unread side, with the first rule that has it."""
        messages: dict[str, str] = {}
        for rule in stated:
            for lack in self._lacks(rule):
                if (lack.empty or lack.unread) and lack.reason not in messages:
                    start = f"{rule.citation}, {lack.reason}."
                    messages[lack.reason] = f"{start} {self._cause(lack)}".rstrip()
        return tuple(messages.values())

    def _cause(self, lack: _Lack) -> str:
        if lack.unread:
            (record,) = self._reader.peek(lack.unread[:1]).values()
            cause = "".join(f"{gap.file}: {gap.message}. " for gap in record.gaps[:1])
            return f"{cause}Take it out of the rule, or add a plugin that reads it"
        name = lack.empty[0].name
        is_empty = name in self._entities.outline.empty
        cause = f"{self._graph.files.why_empty(name)} " if is_empty else ""
        return f"{cause}If {name} may be empty, give it 'optional: true'"

    def _find_lacks(self, rule: Rule) -> Iterator[_Lack]:
        for side in self._sides(rule):
            if side.names - self._entities.components:
                is_found = not side.is_source and not self._reachable.isdisjoint(side.names)
                # Other rules name nodes too, but no flow has to lead to those.
                if not is_found and rule.traits.is_on_dependencies:
                    yield _Lack(f"no driver that archproof knows gives a flow to {side.label}")
            elif lack := self._lack_of_code(rule, side) or self._lack_of_files(side):
                yield lack
            else:
                yield from self._empty_members(side.declared)
        if isinstance(rule.body, rules.DenyCycle) and not rule.body.among:
            yield from self._empty_members(self._entities.spec.components.values())

    def _empty_members(self, declared: Iterable[Component]) -> Iterator[_Lack]:
        """The rule was checked, but a slip in one glob may have left a part of it out."""
        for component in declared:
            is_empty = component.name in self._entities.outline.empty
            if is_empty and not component.optional and not component.repo:
                yield _Lack(f"'{component.name}' has no file")

    def _lack_of_code(self, rule: Rule, side: _Side) -> _Lack | None:
        """Code that moves away often leaves a README or a manifest behind."""
        outline, files = self._entities.outline, self._graph.files
        if (
            not rule.traits.needs_code
            or isinstance(rule.body, rules.DenyCycle)
            or self._entities.spec.has_plugins
        ):
            return None
        if any(outline.files.get(name) or outline.is_foreign(name) for name in side.names):
            return None
        if all(component.name in outline.empty for component in side.declared):
            return None
        paths = [path for name in sorted(side.names) for path in files.matching(name)]
        if not paths or not self._reachable.isdisjoint(side.names):
            return None
        if side.is_source and any(map(self._graph.is_configured, side.names)):
            return None
        left_over = (_NOTES_AND_SETTINGS.search(p) or files.is_project_file(p) for p in paths)
        if not side.is_source and not all(left_over):
            return None  # code can import data, styles and pictures
        required = [component for component in side.declared if not component.optional]
        return _Lack(
            f"{side.label} has no code, only files such as {paths[0]}", bool(required), required
        )

    def _lack_of_files(self, side: _Side) -> _Lack | None:
        outline = self._entities.outline
        if any(outline.is_foreign(name) for name in side.names):
            return None  # link_gaps.py says whether its repository is indexed
        if all(component.name in outline.empty for component in side.declared):
            if not side.is_source and not self._reachable.isdisjoint(side.names):
                return None
            required = [component for component in side.declared if not component.optional]
            own = [c for c in required if self._graph.files.lives_here(c.name)]
            empty = own if own == required else ()
            return _Lack(f"{side.label} has no file", bool(required), empty)
        if not side.is_source or any(map(self._graph.is_configured, side.names)):
            return None
        code = [path for name in sorted(side.names) for path in outline.files[name]]
        code = [path for path in code if not self._graph.files.is_build_script(path)] or code
        if not all(map(self._is_unread, code)):
            return None
        # A plugin may read what archproof cannot.
        is_covered = self._entities.spec.has_plugins and not self._graph.plugin_gaps
        reason = f"{side.label} has no file that archproof can read"
        return _Lack(reason, unread=() if is_covered else code)

    def _is_unread(self, path: str) -> bool:
        record = self._reader.records.get(path)
        is_skipped = record is not None and record.status == "skipped"
        return is_skipped or path in self._entities.outline.opaque

    def _sides(self, rule: Rule) -> Iterator[_Side]:
        body, entities = rule.body, self._entities
        sources = rule.sources
        for selector in rule.required_selectors:
            is_set = selector.by == "name" and selector.name in entities.spec.symbols
            if is_set or selector.by in rules.PATTERN_KINDS:
                continue  # its judge says whether it is empty
            if rule.is_optional and any(part.by in rules.LABEL_KINDS for part in selector.parts):
                continue
            names, declared = entities.select(selector), entities.declared_by(selector)
            if declared or rule.level != "both":  # else it may stand for services
                yield _Side(f"'{selector}'", names, declared, selector in sources)
        ban = path_ban(rule, entities)
        if ban and not sources and (names := ban.sources & entities.components):
            yield self._side_of(names, is_source=True)  # chosen by their data or their trust
        if ban and not hasattr(body, "target") and entities.components >= ban.targets > set():
            yield self._side_of(ban.targets, is_source=False)
        if isinstance(body, rules.DenyCycle) and not body.among:
            declared = list(entities.spec.components.values())
            present = [c for c in declared if c.name not in entities.outline.empty]
            if len(present) < 2 and not any(component.each for component in present):
                for component in declared:
                    names = entities.select(Selector(component.name))
                    yield _Side(f"'{component.name}'", names, [component], is_source=True)

    def _side_of(self, names: frozenset[str], is_source: bool) -> _Side:
        ordered = sorted(names)
        declared = [self._entities.declaration(name) for name in ordered]
        return _Side(", ".join(f"'{name}'" for name in ordered), names, declared, is_source)
