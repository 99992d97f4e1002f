"""What a verdict read, and what it could not."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import chain

from archproof.model.facts import Gap
from archproof.model.graph import FileRecord
from archproof.model.violations import Coverage, Notice, RuleNote
from archproof.policy.facts import Facts
from archproof.policy.link_gaps import LinkGaps
from archproof.policy.reader import FactReader
from archproof.policy.search import Search
from archproof.policy.sides import Sides
from archproof.spec.declarations import Spec
from archproof.spec.entities import Entities
from archproof.spec.receivers import receivers

_INERT = {
    "service": "a service declaration is not checked",
    "test": "a test block is not run",
    "hidden": "rules that start in repositories hidden from this token were not checked",
}
# What a gap in a rule's own reading makes of a file.
_SPOILS = {"syntax_error": "partly_read", "unsupported_language": "partly_read"}
_SPOILS |= dict.fromkeys(("unreadable", "too_large", "symlink", "submodule"), "skipped")


def coverage_of(
    search: Search,
    link_gaps: LinkGaps,
    *,
    read_all: bool,
    detectable: Set[str],
    unchecked: Sequence[RuleNote],
) -> Coverage:
    """`detectable` holds the technologies that extraction can find."""
    reader = search.reader
    spec, outline = reader.entities.spec, reader.entities.outline
    in_scope = list(outline.owners) if reader.scope is None else sorted(reader.scope)
    needed = dict(sorted(reader.records.items()))
    # A file that no language reads is never just "not needed": reading it takes no time.
    others = [p for p in in_scope if p not in needed and (read_all or p in outline.opaque)]
    unneeded = reader.peek(others)
    records = [record for path in in_scope if (record := needed.get(path) or unneeded.get(path))]
    status_of = dict.fromkeys(reader.searched.intersection(in_scope), "read")
    status_of |= {record.path: record.status for record in records}
    for gap in search.gaps:
        if status_of.get(gap.file) == "read" and gap.kind in _SPOILS:
            status_of[gap.file] = _SPOILS[gap.kind]
    statuses = Counter(status_of.values())

    sides = Sides(reader, _reachable(reader.graph, detectable))
    idle = dict.fromkeys([*filter(None, map(sides.note_on, spec.judged_rules)), *search.idle])
    link_notes = list(link_gaps.notes())
    scripts, harmless_scripts = _unread_scripts(reader)
    gaps = dict.fromkeys([*_gaps_in(needed.values()), *search.gaps, *link_gaps.gaps(), *scripts])
    harmless = [gap for gap in _gaps_in(unneeded.values()) if gap not in gaps]
    facts = [placed for record in records for placed in record.facts]
    on_flows = [rule for rule in search.rules if rule.traits.is_on_flows]
    return Coverage(
        read=statuses["read"],
        partly_read=statuses["partly_read"],
        skipped=statuses["skipped"] + len(scripts) + len(harmless_scripts),
        not_needed=len(in_scope) - len(status_of),
        facts=len(facts),
        gaps=tuple(gaps),
        harmless_gaps=(*harmless, *harmless_scripts),
        unowned_files=tuple(p for p in in_scope if spec.components and not outline.owners[p]),
        empty_components=tuple(outline.empty),
        rules_checked=len(search.rules),
        rules_without_evidence=(*idle, *link_notes),
        unchecked=(*_unchecked(spec), *search.unchecked, *unchecked),
        recovered=tuple(f for f in facts if f.kind != "flow" and f.fact.strategy != "ast"),
        calls_left_out=bool(on_flows) and all(rule.ignore_calls for rule in on_flows),
        unjudged=(
            *sides.unchecked(spec.judged_rules),
            *search.unjudged,
            *(note.reason for note in unchecked),
        ),
    )


def _gaps_in(records: Iterable[FileRecord]) -> Iterator[Gap]:
    return (gap for record in records for gap in record.gaps)


def _reachable(graph: Facts, detectable: Set[str]) -> set[str]:
    """Lists the entities to which a driver, a query or a plugin can give a flow."""
    spec = graph.entities.spec
    return {
        *(name for technology in detectable for name in receivers(spec, technology)),
        *(flow.target or "" for flows in graph.emitted_flows.values() for flow in flows),
        *(query.emit["to"] for query in graph.queries if query.kind == "flow"),
    }


def _unread_scripts(reader: FactReader) -> tuple[list[Gap], list[Gap]]:
    """Returns the gaps of the scripts that could hide a violation, and then those of the rest."""
    files, scope = reader.graph.files, reader.request_scope
    gaps = files.unread_scripts(scope.other_files if scope else None)
    if scope or not gaps:
        return gaps, []
    # If no rule read any file of a component, an unread script in it cannot hide a violation.
    needed, code = {*reader.records, *reader.searched}, reader.entities.outline.files
    idle = {name for name, paths in code.items() if paths and needed.isdisjoint(paths)}
    harmless = [gap for gap in gaps if idle.issuperset(files.owners(gap.file))]
    return [gap for gap in gaps if gap not in harmless], harmless


def ties(entities: Entities, scope: Set[str] | None) -> Iterator[Notice]:
    """Warns of globs that match the same files. Unlike globs that cross, they are likely a slip."""
    outline = entities.outline
    shared: dict[tuple[str, ...], list[str]] = {}
    for path in outline.owners if scope is None else sorted(scope):
        if len(outline.owners[path]) > 1:
            shared.setdefault(outline.owners[path], []).append(path)
    for owners, paths in shared.items():
        from archproof.formats.glob_nesting import lies_inside

        globs = {entities.declaration(name).file_glob for name in owners}
        if all(lies_inside(inner, outer) for inner in globs for outer in globs):
            more = f" and {len(paths) - 1} more" if len(paths) > 1 else ""
            names = " and ".join(owners)
            message = f"The globs of {names} tie on {paths[0]}{more}, so each owns them"
            yield Notice("shared_file", message, paths[0])


def unmatched_ignores(reader: FactReader) -> Iterator[Notice]:
    """Warns of each `ignore import` that matches nothing, since its import could return unseen."""
    if reader.scope is not None:
        return
    rules = [rule for rule in reader.entities.spec.rules if not rule.is_optional]
    components = reader.entities.outline.components
    for line, block in {imported: r.block for r in rules for imported in r.ignored_imports}.items():
        from archproof.formats.path_patterns import match

        paths = [p for p in reader.entities.outline.owners if match(line.source, p) is not None]
        facts = (fact for record in _records(reader, paths) for fact in record.facts)
        references = (f for name in components for f in reader.graph.referenced_flows(name))
        if not any(reader.ignores(line, placed) for placed in chain(facts, references)):
            message = f"'ignore import {line}' ({block}) matches no import; remove it"
            yield Notice("unmatched_ignore", message, line.span.file, line.span.line)


def _records(reader: FactReader, paths: Sequence[str]) -> Iterator[FileRecord]:
    """Yields the files already read first. The others do not count as needed by a rule."""
    yield from (reader.records[path] for path in paths if path in reader.records)
    yield from reader.peek([path for path in paths if path not in reader.records]).values()


def _unchecked(spec: Spec) -> Iterator[RuleNote]:
    named = {
        name
        for component in spec.components.values()
        for name in (*component.implements, *component.consumes)
    }
    for name, contract in spec.contracts.items():
        if name not in named:
            yield RuleNote(name, "no component implements or consumes this contract", False)
        elif any(endpoint.result or endpoint.inputs for endpoint in contract.endpoints):
            yield RuleNote(name, "its endpoints are checked, but not their types", False)
    for node in (*spec.nodes.values(), *spec.resources.values()):
        if keys := [key for key in ("protocol", "connectivity") if getattr(node, key)]:
            yield RuleNote(node.name, f"no rule reads its {' and '.join(keys)}", False)
    for inert in spec.inert:
        if inert.keyword in _INERT:
            yield RuleNote(inert.name, _INERT[inert.keyword])
