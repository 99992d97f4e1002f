"""Finds the ways in which a change excuses itself, each of which a person has to approve.

Every diff comes here, so nothing is parsed or imported until a config file has changed.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime

from archproof.engine.config_files import differs, earlier_spec, spec_files
from archproof.engine.exemptions import renames_up_to
from archproof.engine.extra_rules import CUSTOM_RULES, CUSTOM_SUFFIXES, own_files_in
from archproof.engine.revisions import Revision
from archproof.languages.driver_tables import OWN_TABLE
from archproof.model.errors import ArchproofError
from archproof.model.exemptions import BASELINE, WAIVERS, Covered
from archproof.model.graph import Edge
from archproof.model.text import counted
from archproof.model.violations import Notice
from archproof.policy.covers import Key, cover_in, paths_in, renamed
from archproof.spec.declarations import Spec
from archproof.spec.queries import QUERY_FOLDER, QUERY_SUFFIXES
from archproof.spec.rules import Rule

APPROVAL_CODES = (
    "loosened_spec",
    "uncompared_change",
    "new_waiver",
    "extended_waiver",
    "grown_baseline",
)


def approvals_needed(base: Revision, revision: Revision, spec: Spec, now: datetime) -> list[Notice]:
    """Returns warnings, each with one of `APPROVAL_CODES`."""
    warnings: list[Notice] = []
    excuses = (  # generators, which do nothing unless they are read
        (spec_files(revision, spec), _spec(base, spec)),
        ([WAIVERS], _waivers(base, revision, now)),
        ([BASELINE], _baseline(base, revision)),
    )
    # A central spec ignores all of these files.
    for paths, notices in () if revision.repository.spec_repo else excuses:
        if any(differs(base, revision, path) for path in paths):
            try:
                warnings += notices
            except ArchproofError as error:
                cause = error.message.partition("\n")[0]
                message = f"{paths[0]} cannot be compared with the base's: {cause}"
                warnings.append(Notice("uncompared_change", message, paths[0]))
    for path in _config_changes(base, revision):
        message = f"{path} steers the check, and is not as in the base"
        warnings.append(Notice("uncompared_change", message, path))
    return [n._replace(message=f"{n.message}. This needs architecture approval") for n in warnings]


def _config_changes(base: Revision, revision: Revision) -> Iterator[str]:
    """A new rule or query only adds, unless it emits the event that a rule requires first."""
    rules = own_files_in(base, CUSTOM_RULES, CUSTOM_SUFFIXES)
    old, new = (own_files_in(side, QUERY_FOLDER, QUERY_SUFFIXES) for side in (base, revision))
    yield from (path for path in (*old, *rules, OWN_TABLE) if differs(base, revision, path))
    if added := {path: content for path, content in new.items() if path not in old}:
        from archproof.spec.query_files import parse_queries

        yield from (query.file for query in parse_queries(added) if query.kind == "event")


def _spec(base: Revision, spec: Spec) -> Iterator[Notice]:
    from archproof.engine.spec_changes import difference

    if (old := earlier_spec(base, spec)) is None or old.digest == spec.digest:
        return
    changes = difference(base, old, spec)
    spans = {rule.id: rule.span for rule in spec.rules}

    def notice(code: str, rule: Rule | None, text: str) -> Notice:
        about = f"'{rule.text}' ({rule.block})" if rule else "The spec"
        span = spans.get(rule.id) if rule else None
        file, line = (span.file, span.line) if span else (spec.files[0], None)
        return Notice(code, f"{about} {text}", file, line)

    for rule, witness, causes, _ in changes.loosenings:
        text = f"was loosened: {'; '.join(causes)}. The check now passes if {witness}"
        yield notice("loosened_spec", rule, text)
    for rule, reason in changes.uncompared:
        yield notice("uncompared_change", rule, f"may have been loosened: {reason}")


def _waivers(base: Revision, revision: Revision, now: datetime) -> Iterator[Notice]:
    from archproof.exemptions.waivers import parse_waivers

    old, new = (parse_waivers(t) if (t := side.read(WAIVERS)) else [] for side in (base, revision))
    granted = [(waiver.expires_at, _edges(waiver.covers, revision)) for waiver in old]
    for waiver in new:
        if waiver in old or waiver.expires_at <= now:
            continue
        edges = _edges(waiver.covers, revision)
        if not edges.difference(*(covered for end, covered in granted if end >= waiver.expires_at)):
            continue
        about = f"The waiver {waiver.name} (owner: {waiver.owner})"
        until = f"until {waiver.expires_at:%Y-%m-%d}"
        if all(earlier.name != waiver.name for earlier in old):
            yield Notice("new_waiver", f"{about} is new, and lasts {until}", WAIVERS)
        elif more := edges.difference(*(covered for _, covered in granted)):
            message = f"{about} now covers {counted(len(more), 'more edge')}, {until}"
            yield Notice("extended_waiver", message, WAIVERS)
        else:
            yield Notice("extended_waiver", f"{about} now lasts {until}", WAIVERS)


def _baseline(base: Revision, revision: Revision) -> Iterator[Notice]:
    from archproof.exemptions.baselines import parse_baseline

    old, new = (
        _edges(parse_baseline(BASELINE, side.read(BASELINE)), revision) for side in (base, revision)
    )
    if more := {edge for _, edge in new - old}:
        example = " -> ".join(min(more))
        message = f"The baseline grew by {counted(len(more), 'edge')}, such as {example}"
        yield Notice("grown_baseline", message, BASELINE)


def _edges(entries: Iterable[Covered], revision: Revision) -> set[tuple[Key, Edge]]:
    """Uses the files' present names, so that following a rename does not count as growth."""
    cover = cover_in(entries)
    cover = renamed(cover, renames_up_to(revision, paths_in(cover)))
    return {(key, edge) for key, edges in cover.items() for edge in edges}
