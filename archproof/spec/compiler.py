"""`.ag` files to a `Spec`, or to one error that lists everything wrong with them."""

import hashlib
import posixpath
from collections.abc import Callable, Iterable

from archproof.model.errors import ArchproofError
from archproof.spec import syntax
from archproof.spec.checks.contradictions import warn_of_contradictions
from archproof.spec.checks.fields import FieldCheck
from archproof.spec.checks.names import NameCheck
from archproof.spec.checks.rule_sense import check_rule, is_idle, with_level
from archproof.spec.checks.scope import Declarations
from archproof.spec.declarations import Spec
from archproof.spec.loader import Loader
from archproof.spec.problems import Problems
from archproof.spec.rules import Rule
from archproof.spec.tokens import Source, Token, quoted


def compile_spec(path: str, read: Callable[[str], bytes | None]) -> Spec:
    """`read` gives the content of a normalised, `/`-separated name, or None if it is absent."""
    root = posixpath.normpath(path)
    content = read(root)
    if content is None:
        raise ArchproofError("spec_not_found", f"there is no spec at '{path}'")
    problems = Problems()
    loader = Loader(read, problems)
    loader.load(root, content)
    files = tuple(loader.sources)

    scope = Declarations(loader.files, problems)
    stated = [with_level(written, scope) for written in scope.rules if not is_idle(written, scope)]
    if not problems.full:  # else parsing stopped early, and declarations are missing
        _check_uses(loader, scope, problems)
        for written in stated:
            check_rule(written, scope, problems)
        if scope.symbols:
            from archproof.spec.checks.symbol_sets import check_symbol_sets

            check_symbol_sets(scope, problems)
        warn_of_contradictions(scope.rules, scope, problems)
        needs_none = bool(stated) and all(rule.needs_no_component for rule, *_ in stated)
        if not (scope.components or needs_none or scope.lost_names) and loader.complete:
            _report_no_component(loader.sources[root], scope, problems)
    if errors := problems.errors(files):
        raise ArchproofError.of_diagnostics("invalid_spec", errors)

    rules = _distinct_rules(stated, problems)
    return Spec(
        digest=_digest(loader.sources.values()),
        files=files,
        nodes=scope.nodes,
        resources=scope.resources,
        components=scope.components,
        repos={name: repo for name, repo in scope.repos.items() if not repo.is_pattern},
        contracts=scope.contracts,
        rules=rules,
        inert=scope.inert,
        warnings=problems.warnings(files),
        enums=scope.enums,
        data_types=scope.data_types,
        repo_patterns=tuple(repo for repo in scope.repos.values() if repo.is_pattern),
        symbols=scope.symbols,
    )


def _check_uses(loader: Loader, scope: Declarations, problems: Problems) -> None:
    names = NameCheck(scope, problems, all_files_read=loader.complete)
    fields = FieldCheck(scope, problems)
    for use in (use for file in loader.files for use in file.uses):
        match use:
            case syntax.NameUse():
                names.name(use)
            case syntax.SelectorUse():
                names.selector(use)
            case syntax.EnumValueUse():
                fields.enum_value(use)
            case syntax.FieldUse():
                fields.field(use)
            case syntax.StatesUse():
                fields.states(use)
            case syntax.ComparisonUse():
                fields.comparison(use)


def _report_no_component(root: Source, scope: Declarations, problems: Problems) -> None:
    # A file of shared nodes or types claims nothing, and aglc accepts it on its own. An empty
    # spec, or one with rules, would pass every repository without having read a file.
    is_fragment = bool(scope.declarations) and not scope.rules
    report = problems.warning if is_fragment else problems.error
    report(
        Token("end", "", 0, root),
        "the spec declares no component, so there is nothing to check",
        'add one, such as: component App { paths: "src/**" }, or state rules on services',
    )


def _distinct_rules(written: Iterable[syntax.WrittenRule], problems: Problems) -> tuple[Rule, ...]:
    """A rule that a block states twice counts once, since an id names one rule."""
    by_id: dict[str, Rule] = {}
    for rule, whole, *_ in written:
        first = by_id.setdefault(rule.id, rule)
        if first is not rule:
            problems.warning(
                whole, f"{quoted(rule.text)} repeats the rule on line {first.span.line}"
            )
    return tuple(by_id.values())


def _digest(sources: Iterable[Source]) -> str:
    digest = hashlib.sha256()
    for source in sources:
        # One commit has one digest, whichever line endings its checkout has.
        text = source.text.replace("\r\n", "\n").encode()
        digest.update(b"%d:%b" % (len(text), text))
    return digest.hexdigest()
