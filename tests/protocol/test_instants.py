"""Expiry times, as people write them."""

import pytest

from archproof.exemptions.instants import format_instant, parse_instant


@pytest.mark.parametrize(
    ("text", "instant"),
    [
        ("2027-06-30", "2027-06-30T23:59:59Z"),
        ("2027/6/30", "2027-06-30T23:59:59Z"),
        ("June 30, 2027", "2027-06-30T23:59:59Z"),
        ("30 Jun 2027", "2027-06-30T23:59:59Z"),
        ("2027-06-30Z", "2027-06-30T23:59:59Z"),
        ("2027-06-30 UTC", "2027-06-30T23:59:59Z"),
        ("2027-06-30+02:00", "2027-06-30T21:59:59Z"),
        ("2027-06-30 +0530", "2027-06-30T18:29:59Z"),
        ("2027-06-30-05:00", "2027-07-01T04:59:59Z"),
        ("2027-06-30 02:00", "2027-06-30T02:00:00Z"),
        ("2027-06-30T12:00:00.5+02:00", "2027-06-30T10:00:00Z"),
    ],
)
def test_forms(text, instant):
    assert format_instant(parse_instant(text)) == instant


@pytest.mark.parametrize("text", ["01/02/2027", "2027-02-30", "2027-06-30+25:00", "9999-12-31-05"])
def test_what_is_no_date(text):
    with pytest.raises(ValueError, match="is not a date"):
        parse_instant(text)
