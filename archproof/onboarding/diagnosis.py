"""Why a check says less than it should: unowned files, empty components and idle rules."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from archproof.engine.checking import Check
from archproof.formats.globs import literal
from archproof.graph.mismatches import exclusion, near_miss, why_empty, would_take, written_glob
from archproof.graph.ownership import Ownership, lives_here
from archproof.languages import UNREAD_BY_SUFFIX, suffix_of
from archproof.model.folders import parent, upwards
from archproof.model.text import counted
from archproof.onboarding.drafts import below
from archproof.spec.declarations import Component
from archproof.spec.rules import selectors_of

Topic = Literal["file", "unowned", "component", "rule", "gap", "warning"]

_GAP_FIXES = {
    "unresolved_import": "Correct the import, or commit the file if it is generated.",
    "computed_import": "Import a literal name, or accept that this import is not checked.",
    "syntax_error": "Correct the code. If it is valid, the grammar lags behind the language.",
    "invalid_manifest": "Correct the manifest, which steers how imports resolve.",
    "submodule": "Check that repository by itself.",
    "undeclared_name": "Declare that name in the spec, or correct what emits it.",
    "plugin_refused": "Allow the plugin if you trust this repository, or take it out of the spec.",
    "unevaluated_code": "Correct or simplify the code. docs/frameworks.md lists the bounds.",
    **dict.fromkeys(
        ("unsupported_server", "unsupported_client", "unsupported_broker"),
        "Check its endpoints by other means, or add the file to its component's `exclude`.",
    ),
}
_LEAVE_OUT = "If no rule should cover it, add it to its component's `exclude`."
_OWN_DRIVERS = "If the code uses a driver that archproof lacks, add it to .archproof/drivers.toml."


class Diagnosis(NamedTuple):
    topic: Topic
    subject: str
    cause: str
    fix: str | None = None


class Doctor:
    def __init__(self, check: Check) -> None:
        self._check, self._spec = check, check.spec
        self._listing = check.revision.listing
        self._names = check.revision.repository.names
        self._ownership = Ownership(self._spec, self._names, self._listing.directories)

    def everything(self) -> Iterator[Diagnosis]:
        coverage = self._check.verdict.coverage
        awaited = {n for n in coverage.empty_components if self._spec.components[n].optional}
        empty = {n: self._why_empty(n) for n in coverage.empty_components if n not in awaited}
        yield from self._unowned(coverage.unowned_files)
        yield from (Diagnosis("component", name, *why) for name, why in empty.items())
        bodies = {rule.id: rule.body for rule in self._spec.rules}
        for note in coverage.rules_without_evidence:
            named = selectors_of(bodies[note.rule_id]) if note.rule_id in bodies else []
            if not note.could_hide_violation and any(s.name in awaited for s in named):
                continue
            causes = [
                f" {selector}: {empty[selector.name][0]}"
                for selector in named
                if selector.name in empty
            ]
            fix = _OWN_DRIVERS if "no driver" in note.reason else None
            cause = f"It met no evidence: {note.reason}.{''.join(dict.fromkeys(causes))}"
            yield Diagnosis("rule", note.rule_id, cause, fix)
        for note in coverage.unchecked:
            yield Diagnosis("rule", note.rule_id, f"It is not checked: {note.reason}.")
        for gap in coverage.gaps:
            yield Diagnosis("gap", gap.place, gap.message, _GAP_FIXES.get(gap.kind, _LEAVE_OUT))
        for warning in self._check.verdict.warnings:
            yield Diagnosis("warning", warning.file or warning.code, warning.message)

    def file(self, path: str) -> Diagnosis:
        """Whose one file is, and why."""
        owners = self._ownership.owners(path)
        if not owners:
            return Diagnosis("file", path, *self._why_unowned(path, parent(path)))
        declared = {self._ownership.components[name] for name in owners}
        globs = " and ".join(
            f'"{written_glob(self._spec.components[n])}"' for n in sorted(declared)
        )
        cause = f"It belongs to {' and '.join(owners)}, by {globs}."
        if len(owners) > 1:
            cause += " Neither glob lies inside the other, so each owns it."
        rivals = [c for c in self._local() if c.name not in declared and would_take(c, path)]
        if losers := [c.name for c in rivals if not exclusion(c, path)]:
            is_exclusive = any(self._spec.components[name].exclusive for name in declared)
            winner = "an exclusive component" if is_exclusive else "the narrower glob"
            cause += f" {', '.join(losers)} would match too, but {winner} wins."
        if language := UNREAD_BY_SUFFIX.get(suffix_of(path)):
            cause += f" Its own imports are not read: {language} is not supported."
        elif path not in self._check.graph.outline.owners:
            cause += " It is not code, so it has no imports."
        return Diagnosis("file", path, cause)

    def _local(self) -> list[Component]:
        every = self._spec.components.values()
        return [component for component in every if lives_here(self._spec, component, self._names)]

    def _unowned(self, paths: Sequence[str]) -> Iterator[Diagnosis]:
        """One diagnosis for each cause, in each highest folder with no owned file."""
        owners = self._check.graph.outline.owners
        owned = {folder for path in owners if owners[path] for folder in upwards(parent(path))}
        groups: dict[tuple[str, tuple[str, str]], list[str]] = defaultdict(list)
        for path in paths:
            free = [folder for folder in upwards(parent(path)) if folder and folder not in owned]
            folder = free[-1] if free else parent(path)
            groups[folder, self._why_unowned(path, folder if free else None)].append(path)
        for (_, why), files in groups.items():
            more = f" and {counted(len(files) - 1, 'other file')}" if len(files) > 1 else ""
            yield Diagnosis("unowned", files[0] + more, *why)

    def _why_unowned(self, path: str, folder: str | None) -> tuple[str, str]:
        """`folder` is one that a new component could take whole."""
        for component in self._spec.components.values():
            if not would_take(component, path):
                continue
            if not lives_here(self._spec, component, self._names):
                return self._elsewhere(component)
            if glob := exclusion(component, path):
                cause = f'{component.name} matches, but has exclude: "{glob}".'
                return cause, "If that is meant, nothing is wrong. Else narrow the exclusion."
        for component in self._local():
            if near := near_miss(component, path):
                cause = f'The glob "{written_glob(component)}" of {component.name} {near[0]}.'
                return cause, near[1]
        glob = below(folder) if folder else below(parent(path), f"*{literal(suffix_of(path))}")
        return "No component's glob matches.", f'Add a component with paths: "{glob}".'

    def _why_empty(self, name: str) -> tuple[str, str]:
        component = self._spec.components[name]
        if not lives_here(self._spec, component, self._names):
            return self._elsewhere(component)
        return why_empty(component, self._ownership, self._listing)

    def _elsewhere(self, component: Component) -> tuple[str, str]:
        here = " or ".join(sorted(self._names))
        cause = f"{component.name} lives in the repo {component.repo}, and this one is {here}."
        return cause, "If they are the same, correct the repo's URL or this checkout's origin."
