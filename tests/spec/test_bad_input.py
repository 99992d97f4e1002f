"""Whatever the bytes, the outcome is a spec or diagnostics that point into the file."""

import random
import re

import pytest

from archproof.formats.decoding import decode
from archproof.model.errors import ArchproofError
from archproof.operations.wire.rule_arguments import arguments_of
from archproof.spec.problems import MAX_ERRORS
from tests.spec.compiling import WHOLE_LANGUAGE, compiled, errors

PIECES = re.findall(r'"[^"]*"|\w+|\s+|->|.', WHOLE_LANGUAGE)
STRAYS = [*"{}()<>\"';:,.|*-#\\\0\n\ré", "/*", "//", "-1", "9e999", '\nimport "a.ag"\n']


def assert_sound_outcome(content):
    try:
        spec = compiled(content)
    except ArchproofError as error:
        assert error.code == "invalid_spec"
        found = error.diagnostics
        assert found
    else:
        assert len({rule.id for rule in spec.rules}) == len(spec.rules)
        assert all(arguments_of(rule.body) for rule in spec.rules)
        found = spec.warnings
    text = decode(content)
    for each in found:
        assert 0 <= each.span.start <= each.span.end <= len(text)
        assert text.startswith(each.excerpt, each.span.start - each.span.column + 1)
        assert "\n" not in each.summary()


def mutated(chance):
    pieces = list(PIECES)
    for _ in range(chance.choice([1, 1, 2, 5, 30])):
        start = chance.randrange(len(pieces))
        end = start + chance.choice([0, 1, 1, 1, 2, 12])
        pieces[start:end] = chance.choices(chance.choice([PIECES, STRAYS]), k=chance.randrange(3))
    if chance.random() < 0.1:
        del pieces[chance.randrange(len(pieces)) :]
    return "".join(pieces).encode()


@pytest.mark.parametrize("seed", range(4))
def test_mutations(seed):
    chance = random.Random(seed)
    for _ in range(100):
        assert_sound_outcome(mutated(chance))


def test_random_bytes():
    chance = random.Random(0)
    for _ in range(50):
        assert_sound_outcome(chance.randbytes(chance.randrange(2000)))


@pytest.mark.parametrize("piece", ["{", "}", '"', "'", "/* ", "a-", "9", "x\n", "component "])
def test_long_repetitions(piece):
    assert_sound_outcome(piece.encode() * 20_000)


@pytest.mark.parametrize(
    "text", ["data D { f: " + "List<" * 5000 + " }", "test T { assert " + "no(X).to(" * 5000 + " }"]
)
def test_deep_nesting(text):
    (message,) = errors('component A { paths: "a" }' + text)
    assert message.endswith("is nested more than 50 deep")


def test_a_flood_of_errors_is_cut_short():
    found = errors('component A { paths: "a" } invariant I {' + "deny flow A -> X\n" * 1000 + "}")
    assert len(found) == MAX_ERRORS + 1
    assert found[-1] == f"too many errors: only {MAX_ERRORS} are shown"
