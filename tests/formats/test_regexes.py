"""A search for markers finds the same with either engine."""

import re

import pytest

from archproof.extract.endpoints import frameworks, unread
from archproof.formats import regexes
from archproof.languages import LANGUAGES
from tests.support import PROJECT

SAMPLES = ("unread_samples.yml", "examples.yml")


@pytest.mark.parametrize("family", sorted({language.family.name for language in LANGUAGES}))
def test_re2_finds_the_markers_that_python_finds(family, monkeypatch):
    monkeypatch.setattr(regexes, "_BYTES_WORTH_RE2", 0)
    folder = PROJECT / "tests/extract/endpoints"
    source = b"".join((folder / name).read_bytes() for name in SAMPLES)
    patterns = [pattern for marker in frameworks._markers(family) for pattern in marker.patterns]
    patterns += (f"(?m){p}" for library in unread._libraries(family) for p in library.patterns)
    found = {p: list(regexes.matches_in(source, p)) for p in patterns if p and regexes.compiled(p)}
    assert any(found.values())
    for pattern, starts in found.items():
        assert starts == [match.start() for match in re.finditer(pattern.encode(), source)], pattern
