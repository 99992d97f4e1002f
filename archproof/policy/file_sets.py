"""Which files and packages the ends of a rule on single files stand for."""

from collections.abc import Iterable, Iterator

from archproof.formats.path_patterns import Groups, groups_used, is_regex, match
from archproof.model.graph import PlacedFact
from archproof.model.violations import RuleNote
from archproof.policy.findings import Unjudged
from archproof.policy.reader import View
from archproof.policy.rules.packages import is_denied, named_package
from archproof.spec.rules import Rule, Selector

Selected = dict[str, str | None]  # code files, each with the component that answers for it


def selected_files(rule: Rule, view: View) -> Selected:
    """Returns the code files of the rule's sources."""
    outline, select = view.entities.outline, view.entities.select
    selected: Selected = {}
    for selector in rule.sources:
        if selector.by == "files":
            own: Selected = {p: next(iter(names), None) for p, names in outline.owners.items()}
        else:
            names = sorted(select(selector), reverse=True)
            own = {path: name for name in names for path in outline.files[name]}
        if selector.has_patterns:
            own = {p: name for p, name in own.items() if has_file(selector, p, view) is not None}
        selected = own | selected
    return dict(sorted(selected.items()))


def selected_in_scope(rule: Rule, view: View) -> Selected:
    selected, scope = selected_files(rule, view), view.reader.scope
    return {path: name for path, name in selected.items() if scope is None or path in scope}


def has_file(selector: Selector, path: str, view: View, groups: Groups = ()) -> Groups | None:
    """Returns None if it lacks the file, and otherwise what its expression matched."""
    spared = (part.name for part in selector.exceptions if part.by == "files")
    if selector.by == "files":
        return match(selector.name, path, groups, spared)
    is_owned = not view.entities.select(selector).isdisjoint(view.files.owners(path))
    return () if is_owned and all(match(p, path, groups) is None for p in spared) else None


def has_package(parts: Iterable[Selector], placed: PlacedFact, view: View, groups: Groups) -> bool:
    """Whether one of the `package` selectors among `parts` names what is imported."""
    if placed.fact.package is None:
        return False
    package = named_package(view.entities.outline, placed)
    module = package.module or package.name
    # With a slash behind the name, one expression can take a package and all of its modules.
    return any(
        any(match(part.name, name, groups) is not None for name in (module, f"{module}/"))
        if is_regex(part.name)
        else is_denied(part.name, package)
        for part in parts
        if part.by == "package"
    )


def unmatched_patterns(rule: Rule, view: View) -> Iterator[Unjudged | RuleNote]:
    """A misspelt pattern must not read as one that no code breaks."""
    outline = view.entities.outline
    for selector in rule.required_selectors:
        is_foreign = any(map(outline.is_foreign, view.entities.select(selector)))
        if is_foreign and selector not in rule.sources and selector.by == "name":
            yield Unjudged(
                f"{rule.citation}, {selector} lies in another repository. Write 'deny flow'"
            )
        if not selector.has_patterns or selector.by == "package" or groups_used(selector.name):
            continue
        is_source = selector in rule.sources
        paths = (p for p in outline.owners if p not in outline.opaque)
        whole = selector if is_source else selector.parts[0]
        if all(
            has_file(whole, p, view) is None for p in (paths if is_source else view.files.paths)
        ):
            reason = (
                f"{selector} matches no {'code that archproof can read' if is_source else 'file'}"
            )
            if rule.is_optional or view.reader.graph.links.has_central_spec:
                yield RuleNote(rule.id, reason, could_hide_violation=False)
            else:
                yield Unjudged(
                    f"{rule.citation}, {reason}. If it may, give the block 'optional: true'"
                )
