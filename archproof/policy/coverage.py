"""What a verdict read, and what it could not."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set

from archproof.formats.globs import matcher
from archproof.model.graph import FileRecord
from archproof.model.violations import Coverage, Notice, RuleNote
from archproof.policy.evidence import FactReader
from archproof.policy.search import Search, enforced_rules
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
    found: Search, read_all: bool, detectable: Set[str], unchecked: Sequence[RuleNote]
) -> Coverage:
    """`detectable` holds the technologies that extraction can find."""
    evidence = found.evidence
    entities, outline = evidence.entities, evidence.entities.outline
    in_scope = list(outline.owners) if evidence.scope is None else sorted(evidence.scope)
    needed = dict(sorted(evidence.records.items()))
    # A file that no language reads is never just "not needed": reading it takes no time.
    others = [p for p in in_scope if p not in needed and (read_all or p in outline.opaque)]
    unneeded = evidence.graph.records(others, evidence.kinds) if others else {}
    records = [record for path in in_scope if (record := needed.get(path) or unneeded.get(path))]
    status_of = dict.fromkeys(evidence.searched.intersection(in_scope), "read")
    status_of |= {record.path: record.status for record in records}
    for gap in found.gaps:
        if status_of.get(gap.file) == "read" and gap.kind in _SPOILS:
            status_of[gap.file] = _SPOILS[gap.kind]
    statuses = Counter(status_of.values())
    rules = enforced_rules(entities.spec)
    reachable = {name for each in detectable for name in receivers(entities.spec, each)}
    if evidence.emits:
        reachable.update(f.target or "" for facts in evidence.emitted_flows.values() for f in facts)
        emitting = (query for query in evidence.require_inputs().queries if query.kind == "flow")
        reachable.update(query.emit["to"] for query in emitting)
    gaps = [*(gap for record in needed.values() for gap in record.gaps), *found.gaps]
    sides = Sides(evidence, reachable)
    idle = [note for rule in rules if (note := sides.note_on(rule))]
    return Coverage(
        statuses["read"],
        statuses["partly_read"],
        statuses["skipped"],
        len(in_scope) - len(status_of),
        sum(len(record.facts) for record in records),
        tuple(dict.fromkeys(gaps)),
        tuple(gap for record in unneeded.values() for gap in record.gaps),
        tuple(path for path in in_scope if not outline.owners[path]),
        tuple(outline.empty),
        len(found.rules),
        tuple(dict.fromkeys([*idle, *found.idle])),
        (*_unchecked(entities.spec), *found.unchecked, *unchecked),
        tuple(f for r in records for f in r.facts if f.kind != "flow" and f.fact.strategy != "ast"),
        unjudged=(*sides.unchecked(rules), *(note.reason for note in unchecked)),
    )


def ties(entities: Entities, scope: Set[str] | None) -> Iterator[Notice]:
    """Globs that cross are meant to share files, but two that match the same are likely a slip."""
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


def unmatched_ignores(evidence: FactReader) -> Iterator[Notice]:
    """A line that outlives its import would let that import come back unseen."""
    if evidence.scope is not None:
        return
    rules = evidence.entities.spec.rules
    for line, block in {imported: r.block for r in rules for imported in r.ignored_imports}.items():
        paths = list(filter(matcher(line.source), evidence.entities.outline.owners))
        facts = (fact for record in _records(evidence, paths) for fact in record.facts)
        if not any(evidence.ignores(line, placed) for placed in facts):
            message = f"'ignore import {line}' ({block}) matches no import; remove it"
            yield Notice("unmatched_ignore", message, line.span.file, line.span.line)


def _records(evidence: FactReader, paths: Sequence[str]) -> Iterator[FileRecord]:
    """Those at hand first. The others are not noted as read, since no rule needed them."""
    yield from (evidence.records[path] for path in paths if path in evidence.records)
    if others := [path for path in paths if path not in evidence.records]:
        yield from evidence.graph.records(others, evidence.kinds).values()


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
