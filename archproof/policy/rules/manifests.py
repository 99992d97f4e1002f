"""Rules on what manifests declare: undeclared and development-only packages, and versions."""

from collections import Counter
from collections.abc import Iterator

from archproof.model.facts import Fact, Gap
from archproof.model.folders import parent
from archproof.model.graph import PlacedFact
from archproof.model.requirements import AllowedVersions, Declaration
from archproof.model.statements import statement
from archproof.model.violations import Advice, RuleNote
from archproof.policy.findings import Finding, Outcome, Unjudged
from archproof.policy.reader import View
from archproof.policy.rules.files import refuted, selected_files, selected_in_scope
from archproof.spec.rules import DenyDevPackage, RequireVersion, Rule

_VIOLATION = "manifest_violation"


def judge_imports(rule: Rule, view: View) -> Outcome:
    manifests, is_about_dev = view.files.manifests(), isinstance(rule.body, DenyDevPackage)
    selected = selected_in_scope(rule, view)
    yield from _unmatched(rule, view, selected)
    paths = [path for path in selected if not manifests.why_imports_are_unmatched(path)]
    if is_about_dev:  # development packages are for these
        paths = [p for p in paths if not (view.files.is_test(p) or view.files.is_build_script(p))]
    for record in view.reader.read(paths):
        component, numbers = selected[record.path], Counter[str]()
        for placed in record.facts:
            if placed.kind != "imports" or placed.subject != component or placed.fact.via:
                continue
            answer = manifests.declaration(record.path, placed.fact)
            if isinstance(answer, Gap):
                yield answer
            elif answer and (weighed := _offence(placed, answer, is_about_dev)):
                numbers[answer.package] += 1
                if view.counts(weighed):
                    yield from _import_finding(rule, view, weighed, answer, numbers[answer.package])


def _unmatched(rule: Rule, view: View, selected: dict[str, str]) -> Outcome:
    why_not = view.files.manifests().why_imports_are_unmatched
    reasons = {reason: path for path in reversed(selected) if (reason := why_not(path))}
    for reason, path in reasons.items():
        message = f"'{rule.text}' ({rule.block}) cannot be checked for such files: {reason}"
        yield Gap("unsupported_language", path, None, message)
    if reasons and all(map(why_not, selected_files(rule, view))):
        place = f"{rule.span.file}:{rule.span.line}"
        yield Unjudged(f"{place}: '{rule.text}' cannot be checked: {next(iter(reasons))}")


def _offence(placed: PlacedFact, answer: Declaration, is_about_dev: bool) -> PlacedFact | None:
    """An entry whose name only resembles the import leaves both rules in doubt."""
    if is_about_dev and answer.status != "development":
        return None
    if not is_about_dev and answer.status != "undeclared" and answer.is_certain:
        return None
    doubted = placed._replace(fact=placed.fact._replace(confidence="probable"))
    return placed if answer.is_certain else doubted


def _import_finding(
    rule: Rule, view: View, placed: PlacedFact, answer: Declaration, number: int
) -> Iterator[Finding]:
    package, manifest = answer.package, answer.manifest or "a manifest"
    if isinstance(rule.body, DenyDevPackage):
        quality, lack = "for_development", f"{manifest} declares for development only"
        fix = f"Make '{package}' an ordinary dependency in {manifest}, or remove the import."
    else:
        quality, lack = "undeclared", f"{answer.manifest or 'no manifest'} "
        lack += "does not declare" if answer.manifest else "declares"
        fix = f"Declare the package that provides '{package}' in {manifest}, or remove the import."
    repo_id, component = view.reader.graph.repo_id, placed.subject or ""
    said = statement(repo_id, component, package, placed.file, placed.fact, number=number)
    advice = Advice("remove_dependency", [component], {placed.file: "holds the import"}, fix)
    message = f"'{placed.file}' imports '{package}', which {lack}"
    yield from refuted(rule, _VIOLATION, quality, said, message, advice, [package])


def judge_versions(rule: Rule, view: View) -> Outcome:
    body, manifests, scope = rule.body, view.files.manifests(), view.reader.request_scope
    assert isinstance(body, RequireVersion)
    selected = selected_files(rule, view)
    # The files of one folder and one language share their manifests.
    samples = {(parent(p), p.rpartition(".")[2]): p for p in reversed(selected)}.values()
    answers: dict[object, tuple[AllowedVersions | Gap, str]] = {}
    for path in sorted(samples):
        for answer in manifests.versions(path, body.package):
            key = answer if isinstance(answer, Gap) else (answer.entry, answer.is_certain)
            answers.setdefault(key, (answer, selected[path]))
    if not answers and scope is None:
        reason = f'no manifest or lock file of {body.source} names "{body.package}"'
        yield RuleNote(rule.id, reason, not view.entities.shares_spec)
    for number, (answer, component) in enumerate(answers.values(), 1):
        # Any manifest can change which entry decides, and only code files can change none.
        if scope and not scope.other_files and component not in scope.components:
            continue
        if isinstance(answer, Gap):
            yield answer
        elif not answer.lies_within(body.range):
            yield from _version_finding(rule, view, answer, component, number)


def _version_finding(
    rule: Rule, view: View, allowed: AllowedVersions, component: str, number: int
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
        advice = Advice("remove_dependency", [component], {entry.file: "names the version"}, fix)
        message = f"'{entry.file}' {says[0].lower()}{says[1:]}, but \"{required}\" is required"
        for finding in refuted(rule, _VIOLATION, "outside", said, message, advice, [entry.name]):
            yield finding._replace(concerns=frozenset([entry.file]))
