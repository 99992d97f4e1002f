"""Rules on what manifests declare: undeclared and development-only packages, and versions."""

from collections import Counter
from collections.abc import Iterator

from archproof.model.facts import Fact, Gap
from archproof.model.folders import parent
from archproof.model.graph import PlacedFact
from archproof.model.requirements import AllowedVersions, Declaration
from archproof.model.statements import statement
from archproof.model.violations import RuleNote
from archproof.policy.file_sets import (
    Selected,
    has_package,
    selected_files,
    selected_in_scope,
    unmatched_patterns,
)
from archproof.policy.findings import Finding, Outcome, Unjudged
from archproof.policy.reader import View
from archproof.policy.rules.files import refuted, removal
from archproof.spec.rules import DenyPackageEntry, PackageEntry, RequireVersion, Rule

_VIOLATION = "manifest_violation"
# For each kind of entry: what is said of the manifest, and what to do.
_WORDING: dict[PackageEntry, tuple[str, str]] = {
    "undeclared": ("does not declare", "Declare the package that provides it"),
    "dev": ("declares for development only", "Make it an ordinary dependency"),
    "optional": ("declares as optional", "Make it an ordinary dependency"),
    "peer": ("declares as a peer", "Make it an ordinary dependency"),
    "duplicate": ("declares in more than one way", "Keep one of its entries"),
}


def judge_imports(rule: Rule, view: View) -> Outcome:
    assert isinstance(rule.body, DenyPackageEntry)
    manifests, entry = view.files.manifests(), rule.body.entry
    selected = selected_in_scope(rule, view)
    yield from unmatched_patterns(rule, view)
    yield from _unmatched(rule, view, selected)
    paths = [path for path in selected if not manifests.why_imports_are_unmatched(path)]
    if entry == "dev":  # development packages are for these
        paths = [p for p in paths if not (view.files.is_test(p) or view.files.is_build_script(p))]
    spared = [part for selector in rule.sources for part in selector.exceptions]
    for record in view.reader.read(paths):
        component, numbers = selected[record.path], Counter[str]()
        for placed in record.facts:
            if placed.kind != "imports" or placed.subject != component or placed.fact.via:
                continue
            is_spared = has_package(spared, placed, view, ())
            answer = None if is_spared else manifests.declaration(record.path, placed.fact)
            if isinstance(answer, Gap):
                yield answer
            elif answer and _offends(answer, entry):
                numbers[answer.package] += 1
                doubted = placed._replace(fact=placed.fact._replace(confidence="probable"))
                if view.counts(weighed := placed if answer.is_certain else doubted):
                    yield from _import_finding(rule, view, weighed, answer, numbers[answer.package])


def _unmatched(rule: Rule, view: View, selected: Selected) -> Outcome:
    why_not = view.files.manifests().why_imports_are_unmatched
    reasons = {reason: path for path in reversed(selected) if (reason := why_not(path))}
    for reason, path in reasons.items():
        message = f"'{rule.text}' ({rule.block}) cannot be checked for such files: {reason}"
        yield Gap("unsupported_language", path, None, message)
    if reasons and all(map(why_not, selected_files(rule, view))):
        place = f"{rule.span.file}:{rule.span.line}"
        yield Unjudged(f"{place}: '{rule.text}' cannot be checked: {next(iter(reasons))}")


def _offends(answer: Declaration, entry: PackageEntry) -> bool:
    if entry == "undeclared":
        return not (answer.scopes and answer.is_certain)
    if entry == "duplicate":
        return len(answer.scopes) > 1
    return answer.scopes == {"dev"} if entry == "dev" else entry in answer.scopes


def _import_finding(
    rule: Rule, view: View, placed: PlacedFact, answer: Declaration, number: int
) -> Iterator[Finding]:
    assert isinstance(rule.body, DenyPackageEntry)
    package, (says, remedy) = answer.package, _WORDING[rule.body.entry]
    which = f"{answer.manifest} {says}" if answer.manifest else "no manifest declares"
    fix = f"{remedy} in {answer.manifest or 'a manifest'}, or remove the import of '{package}'."
    repo_id = view.reader.graph.repo_id
    said = statement(repo_id, placed.subject, package, placed.file, placed.fact, number=number)
    advice = removal(placed.subject, {placed.file: "holds the import"}, fix)
    message = f"'{placed.file}' imports '{package}', which {which}"
    subjects = [rule.body.entry, package]
    yield from refuted(rule, _VIOLATION, "imports_such_a_package", said, message, advice, subjects)


def judge_versions(rule: Rule, view: View) -> Outcome:
    body, manifests, scope = rule.body, view.files.manifests(), view.reader.request_scope
    assert isinstance(body, RequireVersion)
    yield from unmatched_patterns(rule, view)
    selected = selected_files(rule, view)
    # The files of one folder and one language share their manifests.
    samples = {(parent(p), p.rpartition(".")[2]): p for p in reversed(selected)}.values()
    answers: dict[object, tuple[AllowedVersions | Gap, str | None]] = {}
    for path in sorted(samples):
        for answer in manifests.versions(path, body.package):
            key = answer if isinstance(answer, Gap) else (answer.entry, answer.is_certain)
            answers.setdefault(key, (answer, selected[path]))
    if not answers and scope is None:
        is_shared = view.entities.shares_spec or view.reader.graph.links.has_central_spec
        reason = f'no manifest or lock file of {body.source} names "{body.package}"'
        yield RuleNote(rule.id, reason, not (rule.is_optional or is_shared))
    for number, (answer, component) in enumerate(answers.values(), 1):
        # Any manifest can change which entry decides, and only code files can change none.
        if scope and not scope.other_files and component not in scope.components:
            continue
        if isinstance(answer, Gap):
            yield answer
        elif not answer.lies_within(body.range):
            yield from _version_finding(rule, view, answer, component, number)


def _version_finding(
    rule: Rule, view: View, allowed: AllowedVersions, component: str | None, number: int
) -> Iterator[Finding]:
    assert isinstance(rule.body, RequireVersion)
    entry, required = allowed.entry, rule.body.range
    version = f"{entry.name} {entry.version}" if entry.version else f"any version of {entry.name}"
    says = f"{'Locks' if entry.is_locked else 'Allows'} {version}"
    fact = Fact("declaration", entry.line, says, "definite" if allowed.is_certain else "probable")
    # The version is a part of the edge, so a waiver of one version excuses no other.
    said = statement(view.reader.graph.repo_id, component, version, entry.file, fact, number=number)
    if view.counts(said):
        action = "Update the lock file to a version" if entry.is_locked else "Allow only versions"
        fix = f"{action} of {entry.name} within {required}."
        advice = removal(component, {entry.file: "names the version"}, fix)
        message = f"'{entry.file}' {says[0].lower()}{says[1:]}, but \"{required}\" is required"
        for finding in refuted(rule, _VIOLATION, "outside", said, message, advice, [entry.name]):
            yield finding._replace(concerns=frozenset([entry.file]))
