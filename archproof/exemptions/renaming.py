"""Carries waivers and baselines through the rename of something that a spec declares."""

import re
from collections.abc import Set
from typing import NamedTuple

from archproof.exemptions.baselines import format_baseline, parse_baseline
from archproof.exemptions.waivers import parse_waivers, with_waivers
from archproof.model import ids
from archproof.model.exemptions import WAIVERS, Covered
from archproof.model.graph import edge_end, split_edge_end


class Renaming(NamedTuple):
    old: str
    new: str
    block_kinds: Set[str] | None = None  # for a block or a contract: the kinds of its rules

    def covered(self, entry: Covered) -> Covered:
        kind = "".join(ids.split(entry.rule)[1:2])
        if self.block_kinds is not None and kind not in self.block_kinds:
            return entry  # a block of another sort that has the same name
        files = {end for edge in entry.edges for end in edge}
        said = r"invariant: " if self.block_kinds is not None else "'"
        return entry._replace(
            violation=self._identifier(entry.violation, kind, files),
            rule=self._identifier(entry.rule, kind, files),
            rule_id=self._identifier(entry.rule_id, kind, files),
            edges=tuple(sorted((file, self._target(target)) for file, target in entry.edges)),
            message=re.sub(rf"(?<={said}){self.old}(?=[')]|\.[^']*')", self.new, entry.message),
        )

    def file(self, path: str, content: bytes) -> bytes:
        """A waiver or baseline file. It is left byte for byte if nothing in it changes."""
        if not path.endswith(WAIVERS):
            entries = parse_baseline(path, content)
            carried = [self.covered(entry) for entry in entries]
            if all(map(_same, entries, carried)):
                return content
            written = format_baseline(carried)
            return written.replace(b"\n", b"\r\n") if b"\r\n" in content else written
        waivers, names = [], {}
        for waiver in parse_waivers(content):
            covers = tuple(map(self.covered, waiver.covers))
            if not all(map(_same, waiver.covers, covers)):
                # Its name is the id of what it covers, or the start of that.
                first = waiver.covers[0]._replace(violation=waiver.name)
                names[waiver.name] = self.covered(first).violation
                waiver = waiver._replace(name=names[waiver.name], covers=covers)
            waivers.append(waiver)
        return with_waivers(content, waivers, names) if names else content

    def _identifier(self, identifier: str, kind: str, files: Set[str]) -> str:
        block, *rest = ids.split(identifier)
        if self.block_kinds is not None:
            # One rule can be about several contracts.
            names = (self.new if name == self.old else name for name in block.split(", "))
            return ids.join(", ".join(names), *rest)
        start = 1 if rest[:1] == [kind] else 0
        # A package rule names its source, then a package, which is no name of the spec.
        end = start + 1 if kind == "DenyPackage" else len(rest)
        rest[start:end] = [s if s in files else self._names(s) for s in rest[start:end]]
        return ids.join(block, *rest)

    def _names(self, segment: str) -> str:
        """Renames `A` in `A`, `A.member`, `resource A` and a tier such as `A,B`."""
        return re.sub(rf"(^|,|^resource ){self.old}(?=$|[,.])", rf"\g<1>{self.new}", segment)

    def _target(self, target: str) -> str:
        kind, name = split_edge_end(target)
        if self.block_kinds is not None or kind != "entity":
            return target
        return edge_end(kind, re.sub(rf"^{self.old}(?=$|[. ])", self.new, name))


def _same(first: Covered, second: Covered) -> bool:
    return first._replace(edges=tuple(sorted(first.edges))) == second._replace(
        edges=tuple(sorted(second.edges))
    )
