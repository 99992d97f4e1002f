"""Seeded damage to the files of the cases, and a reading of all that they could give."""

import re

from archproof.extract.behaviour.files import Files
from archproof.extract.extraction import Extraction, holds_code
from archproof.model.facts import ALL_KINDS
from archproof.source.overlay import Overlay
from tests.case_files import FOLDER, cases_in
from tests.support import as_bytes

CASES = [case for path in sorted(FOLDER.glob("*.yml")) for case in cases_in(path.name)]
_PIECE = re.compile(rb'"[^"\n]*"|\w+|\s+|.', re.DOTALL)
_STRAYS = [
    *(each.encode() for each in "{}()[]<>\"'`;:,.|*-#@$=/\\\0\n\r\t\u00e9\u2028\ufeff"),
    *(b"/*", b"*/", b"//", b'"""', b"${", b"\xff", b"\xed\xa0\x80", b"9" * 5000, b"-1", b"1e999"),
    *(b"null", b"true", b"[]", b"{}", b'""', b"7", b'"../.."', b'"/"', b'"*"', b'"\\ud800"'),
    *(b'"\\u0000"', b'"\\u{110000}"', b'"\\UFFFFFFFF"', b'"\\777"', b'"["', b"&a", b"*a", b"!!x"),
]


def mutated(content, chance):
    pieces = _PIECE.findall(as_bytes(content)) or [b""]
    own = list(pieces)
    for _ in range(chance.choice([1, 1, 2, 4, 12])):
        start = chance.randrange(len(pieces) + 1)
        end = start + chance.choice([0, 1, 1, 1, 2, 8])
        pieces[start:end] = chance.choices(chance.choice([own, _STRAYS]), k=chance.randrange(3))
    if chance.random() < 0.1:
        del pieces[chance.randrange(len(pieces) + 1) :]
    return b"".join(pieces)


def damaged(files, chance):
    return {
        path: mutated(text, chance) if chance.random() < 0.5 else as_bytes(text)
        for path, text in files.items()
    }


def read_everything(files):
    source = Overlay(None, {path: as_bytes(text) for path, text in files.items()})
    code = [path for path in source.listing.ordered if holds_code(source.listing, path)]
    Files(source, None).behaviour(code)
    found = Extraction(None).facts(source, code, ALL_KINDS)
    for each in found.values():  # a store takes only text that can be encoded
        for record in (*each.facts, *each.gaps):
            "".join(field for field in record if isinstance(field, str)).encode()
    return found
