"""The waivers and the baseline of a check, and warnings about those that excuse nothing."""

from collections.abc import Iterator, Mapping, Sequence, Set
from datetime import datetime
from typing import NamedTuple

from archproof.model import ids
from archproof.model.exemptions import BASELINE, WAIVERS, Waiver
from archproof.model.text import counted
from archproof.model.violations import Notice
from archproof.policy.covers import Cover, overlaps
from archproof.spec.rules import Rule


class Exemptions(NamedTuple):
    waivers: Mapping[str, Waiver]  # by id, the expired ones too
    covers: Mapping[str, Cover]  # by waiver id
    baseline: Sequence[Cover]  # one for each entry
    stored: Set[str] = frozenset()  # the ids of the waivers that the store holds
    caveats: tuple[Notice, ...] = ()  # about what the verdict could not, or would not, use

    def in_force(self, now: datetime) -> dict[str, Cover]:
        return {key: self.covers[key] for key, w in self.waivers.items() if now < w.expires_at}

    def stale_waivers(self, broken: Cover, unchecked: Sequence[Rule]) -> set[str]:
        """Lists the waivers that match no violation. Without a diff, a change rule cannot tell."""
        changes = {tuple(ids.split(r.id)) for r in unchecked if r.traits.reads == "changes"}
        return {
            identifier
            for identifier, cover in self.covers.items()
            if changes.isdisjoint(cover) and not overlaps(cover, broken)
        }

    def waiver_warnings(
        self, now: datetime, broken: Cover, stale: Set[str], is_whole: bool
    ) -> Iterator[Notice]:
        """Only a check of the whole repository can tell that a waiver matches nothing."""
        for identifier, waiver in self.waivers.items():
            file = None if identifier in self.stored else WAIVERS
            about = f"The waiver {identifier} (owner: {waiver.owner})"
            if now >= waiver.expires_at and (is_whole or overlaps(self.covers[identifier], broken)):
                message = f"{about} expired on {waiver.expires_at:%Y-%m-%d} and suppresses nothing"
                yield Notice("expired_waiver", message, file)
            if is_whole and identifier in stale:
                yield Notice("stale_waiver", f"{about} matches no violation; revoke it", file)

    def baseline_warnings(self, broken: Cover) -> list[Notice]:
        fixed = sum(not overlaps(entry, broken) for entry in self.baseline)
        message = f"Fixed since the baseline: {counted(fixed, 'violation')}"
        advice = "Run `archproof baseline --prune`, so that a relapse fails the check"
        return [Notice("stale_baseline", f"{message}. {advice}", BASELINE)] if fixed else []


NO_EXEMPTIONS = Exemptions({}, {}, ())
