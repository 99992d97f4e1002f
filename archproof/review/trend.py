"""The organisation's violations over time, from the history of scans."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from archproof.store.records import Scan


class Day(NamedTuple):
    date: str
    violations: int  # those that fail a check, by each repository's last scan up to this day
    new: int
    resolved: int


def by_day(scans: Iterable[Scan]) -> list[Day]:
    failing: dict[str, int] = {}
    days = []
    good = sorted((scan for scan in scans if scan.has_verdict), key=lambda scan: scan.scanned_at)
    for date, group in groupby(good, lambda scan: scan.scanned_at[:10]):
        new = resolved = 0
        for scan in group:
            failing[scan.repo_id] = len(scan.new) + len(scan.existing) - scan.suppressed
            new, resolved = new + len(scan.new), resolved + len(scan.resolved)
        days.append(Day(date, sum(failing.values()), new, resolved))
    return days
