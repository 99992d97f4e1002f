"""The dependencies that a file has by way of files in no component, as facts."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from archproof.extract.project import RecordingProject, content_id_of
from archproof.extract.reexports.follower import Follower, Origin
from archproof.languages.analysis import Reader, SourceFile
from archproof.languages.exports import WILDCARD, Name, ReexportAnalyser, Taken
from archproof.model.fact_data import ImportData
from archproof.model.facts import Fact, FileFacts, Gap
from archproof.model.graph import Outline
from archproof.model.refs import FileRef
from archproof.source import Unreadable

_NOTHING = FileFacts()
_NAMES_SHOWN = 3
# Opens files, with what a reader makes of them read in one batch.
Open = Callable[[Reader[Any], list[str]], Sequence[SourceFile]]


class Reexports:
    """Good for as long as its project holds, and the analysers and the outline stay the same.

    The project is its own, so that editing a file whose names it read costs no other facts.
    """

    def __init__(self, project: RecordingProject, outline: Outline) -> None:
        self.project = project
        self.outline = outline
        self._followers: dict[ReexportAnalyser, Follower] = {}
        self._known: dict[str, tuple[str | None, FileFacts]] = {}  # with the content's id

    def of(
        self, analyser: ReexportAnalyser, direct: Mapping[str, FileFacts], open_: Open
    ) -> dict[str, FileFacts]:
        """`direct` holds files of one language, each with the facts that `analyser` gave."""
        known, ids = self._known, {p: content_id_of(self.project.source, p) for p in direct}
        pending = {p: direct[p] for p in sorted(direct) if p not in known or known[p][0] != ids[p]}
        followed = self._followed(analyser, pending, open_) if pending else {}
        known |= {path: (ids[path], followed.get(path, _NOTHING)) for path in pending}
        return {path: known[path][1] for path in direct}

    def _followed(
        self, analyser: ReexportAnalyser, direct: Mapping[str, FileFacts], open_: Open
    ) -> dict[str, FileFacts]:
        if analyser not in self._followers:
            names, aliases = analyser.names(self.project), self.project.source.listing.aliases
            self._followers[analyser] = Follower(names, self.outline, aliases)
        follower = self._followers[analyser]
        imported = {path: self.outline.unowned_among(facts) for path, facts in direct.items()}
        follower.names.prepare([target for targets in imported.values() for target in targets])
        # Most imports take what a file defines itself, and the importer is then not parsed again.
        files = open_(analyser.reader, list(direct))
        doubtful = [file.path for file in files if _may_take(file, imported[file.path], follower)]
        files = open_(follower.names.reader, doubtful)
        return {file.path: _facts(file, direct[file.path], follower) for file in files}


def _may_take(file: SourceFile, imported: Sequence[str], follower: Follower) -> bool:
    try:
        bound = follower.names.at_most(file, imported)
        return bound is None or any(
            trail.origins or trail.problems
            for symbol in bound
            for _, trail in follower.trails(Taken(0, symbol))
        )
    except (Unreadable, RecursionError):
        return True  # `_facts` reports it


def _facts(file: SourceFile, direct: FileFacts, follower: Follower) -> FileFacts:
    origins: dict[tuple[int, str], list[tuple[Name, Origin]]] = defaultdict(list)
    gaps = []
    try:
        for taken in follower.names.taken(file):
            for name, trail in follower.trails(taken):
                for origin in trail.origins:
                    origins[taken.line, origin.symbol.file].append((name, origin))
                for barrel, problem in trail.problems:
                    message = f"Cannot follow {_listed([name])} through {barrel}: {problem}"
                    gaps.append(Gap("unresolved_import", file.path, taken.line, message))
    except (Unreadable, RecursionError) as error:
        cause = error if isinstance(error, Unreadable) else "they lead through too many imports"
        gaps.append(Gap("unreadable", file.path, None, f"Its names were not followed: {cause}"))
    # A line that imports the file itself needs no second fact.
    firm = (f for f in direct.facts if f.confidence == "definite" and not f.type_only)
    plain = {(fact.line, fact.target_file) for fact in firm}
    facts = (
        fact
        for (line, target), ways in sorted(origins.items())
        if target != file.path and (line, target) not in plain
        for fact in _firmest_facts(line, target, ways)
    )
    return FileFacts(tuple(facts), tuple(dict.fromkeys(gaps)))


def _firmest_facts(line: int, target: str, ways: list[tuple[Name, Origin]]) -> Iterator[Fact]:
    """Yields one fact, or two where one way is certain but type-only, and another is neither."""
    by_weakness: dict[tuple[bool, bool], list[tuple[Name, Origin]]] = defaultdict(list)
    for name, origin in ways:
        by_weakness[origin.symbol.type_only, not origin.symbol.certain].append((name, origin))
    barrels = dict.fromkeys(file for _, origin in ways for file in origin.through)
    for (type_only, is_unsure), alike in sorted(by_weakness.items()):
        firmer = {(False, is_unsure), (type_only, False), (False, False)} - {(type_only, is_unsure)}
        if firmer.isdisjoint(by_weakness):
            names, through = _listed(name for name, _ in alike), ", ".join(alike[0][1].through)
            verb = "May take" if is_unsure else "Takes"
            yield Fact(
                "imports",
                line,
                f"{verb} {names} from {target}, through {through}",
                "probable" if is_unsure else "definite",
                target=FileRef(target),
                type_only=type_only,
                data=ImportData(via=tuple(barrels)),
            )


def _listed(names: Iterable[Name]) -> str:
    heads = list(dict.fromkeys(name[0] if name else WILDCARD for name in names))
    if WILDCARD in heads:
        return "any name"
    more = f" and {len(heads) - _NAMES_SHOWN} more" if len(heads) > _NAMES_SHOWN else ""
    return ", ".join(f"'{head}'" for head in heads[:_NAMES_SHOWN]) + more
