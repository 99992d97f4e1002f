"""Rules on single files: cycles among them, orphans, and imports that lead nowhere."""

from collections.abc import Iterator, Sequence

from archproof.model.facts import Fact
from archproof.model.folders import parent
from archproof.model.graph import FileRecord, PlacedFact
from archproof.model.statements import statement
from archproof.model.text import counted
from archproof.model.violations import Advice
from archproof.policy import solver
from archproof.policy.file_sets import selected_files, selected_in_scope, unmatched_patterns
from archproof.policy.findings import Finding, OffendingPaths, Outcome, hops_along
from archproof.policy.network import NoOtherCycle, path_to
from archproof.policy.reader import View
from archproof.policy.smt import Refutation
from archproof.policy.statements import finding_at
from archproof.policy.terms import text
from archproof.spec.rules import Rule


def judge_cycles(rule: Rule, view: View) -> Outcome:
    """A cycle counts if one of its files is selected, wherever the others lie."""
    yield from unmatched_patterns(rule, view)
    selected, network = selected_files(rule, view), view.file_imports()
    # A cycle through a file in scope lies within that file's reach, so nothing else is read.
    starts = selected.keys() if view.reader.scope is None else view.reader.scope
    reached = frozenset(starts).union(network.explore(starts))
    cycle_groups = network.cycle_groups(reached)
    yield NoOtherCycle(network, reached, cycle_groups)
    for cycle_group in cycle_groups:
        first = next((file for file in cycle_group if file in selected), None)
        if first is None:
            continue
        inside = frozenset(cycle_group)
        outside = frozenset(end for file in inside for end in network.links[file]) - inside
        others = counted(len(inside) - 1, "other file")
        yield Finding(
            rule,
            type="file_cycle_violation",
            name=(rule.kind, first),
            key=(rule.block, rule.kind),
            source=selected[first],
            target=selected[first] or first,
            message=f"'{first}' and {others} import each other in a cycle",
            predicate=network.predicate,
            hops=hops_along(network, path_to(first, network.explore([first], outside), [first])),
            route=OffendingPaths(network, "LeadsTo", inside, inside, outside, is_cycle=True),
        )


def judge_orphans(rule: Rule, view: View) -> Outcome:
    """An import of any confidence shows that a file is in use, so each of them counts here."""
    yield from unmatched_patterns(rule, view)
    reader, outline = view.reader, view.entities.outline
    selected = selected_in_scope(rule, view)
    lone = [record.path for record in reader.read(selected) if _may_be_orphan(record, view)]
    if not lone:
        return
    imported = {
        file
        for record in reader.read(outline.owners)
        for placed in _imports(record)
        if placed.fact.target_file
        for file in outline.files_at(placed.fact.target_file)
    }
    said = Fact("declaration", 1, "Imports nothing, and nothing imports it")
    repo_id = reader.graph.repo_id
    for path in (path for path in lone if path not in imported):
        orphan = statement(repo_id, selected[path], "no other file", path, said)
        fix = f"Delete {path}, or import it. If a tool loads it by name, take it out of the rule."
        advice = removal(selected[path], {path: "is an orphan"}, fix)
        message = f"'{path}' imports nothing, and nothing imports it"
        yield from refuted(rule, "orphan_violation", "orphan", orphan, message, advice)


def judge_unresolved(rule: Rule, view: View) -> Outcome:
    yield from unmatched_patterns(rule, view)
    selected, repo_id = selected_in_scope(rule, view), view.reader.graph.repo_id
    for record in view.reader.read(selected):
        path, component = record.path, selected[record.path]
        gaps = (gap for gap in record.gaps if gap.kind == "unresolved_import")
        for number, gap in enumerate(gaps, 1):
            said = Fact("declaration", gap.line or 1, gap.message)
            placed = statement(repo_id, component, gap.message, path, said, number=number)
            fix = "Correct the import, or commit the file if it is generated."
            advice = removal(component, {path: "holds the import"}, fix)
            violation = "unresolved_import_violation"
            yield from refuted(rule, violation, "unresolved", placed, gap.message, advice)


def _imports(record: FileRecord) -> Sequence[PlacedFact]:
    return [placed for placed in record.facts if placed.kind == "imports"]


def _may_be_orphan(record: FileRecord, view: View) -> bool:
    """A file with a gap may import something, and some files are loaded with no import."""
    path, outline = record.path, view.entities.outline
    style = outline.import_style(path)
    if f"/{path}".endswith(style.loaded_by_name) or view.files.is_build_script(path):
        return False
    if style.imports_folders and len(outline.files_at(parent(path) or ".")) > 1:
        return False  # the files of such a folder use each other with no import
    return record.status == "read" and not record.gaps and not _imports(record)


def removal(component: str | None, files: dict[str, str], fix: str) -> Advice:
    return Advice("remove_dependency", [component] if component else [], files, fix)


def refuted(
    rule: Rule,
    violation: str,
    quality: str,
    placed: PlacedFact,
    message: str,
    advice: Advice,
    subjects: Sequence[str] = (),
) -> Iterator[Finding]:
    """Has the solver confirm that the rule forbids a file with this quality."""
    has_it, declared = f"({quality} {text(placed.file)})", f"(declare-fun {quality} (String) Bool)"
    case = Refutation(rule.id, f"(not {has_it})", [(placed.id, has_it)], declared=[declared])
    if all(solver.contradictory([case])):
        yield finding_at(rule, violation, subjects, placed, message, advice, refutation=case)
