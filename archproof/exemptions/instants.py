"""Expiry times, as people write them."""

import re
from datetime import UTC, date, datetime

_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)(.*)")
_ZONE = re.compile(r"(Z|[+-]\d\d(:?\d\d)?)?")
_SPELT_OUT = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")


def parse_instant(text: str, default_time: str = "23:59:59") -> datetime:
    """Reads a time, in UTC unless it has a zone. A date alone means the `default_time` on it."""
    text = " ".join(text.split())
    try:
        if match := _YEAR_FIRST.fullmatch(text):
            day = date.fromisoformat(f"{match[1]}-{match[2]:0>2}-{match[3]:0>2}")
            rest = re.sub(r"\s*(UTC|GMT|z)$", "Z", match[4])
        else:
            day, rest = _spelt_out(text.replace(",", "")).date(), ""
        # Python takes any character after a date for the "T", so +02:00 would be two o'clock.
        if _ZONE.fullmatch(rest.strip()):
            rest = f"T{default_time}{rest.strip()}"
        instant = datetime.fromisoformat(f"{day}{rest}")
        return instant.replace(tzinfo=instant.tzinfo or UTC, microsecond=0).astimezone(UTC)
    except (ValueError, OverflowError):
        # 01/02/2027 is refused on purpose: it is January in one country and February in another.
        message = f"'{text}' is not a date such as 2027-06-30 or 2027-06-30T12:00:00Z"
        raise ValueError(message) from None


def _spelt_out(text: str) -> datetime:
    for layout in _SPELT_OUT[:-1]:
        try:
            return datetime.strptime(text, layout)
        except ValueError:
            continue
    return datetime.strptime(text, _SPELT_OUT[-1])


def format_instant(instant: datetime) -> str:
    return instant.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
