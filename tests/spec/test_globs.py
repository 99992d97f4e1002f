"""The short cut for plain globs matches what the library matches."""

import random
import re

from archproof.spec.globs import _plain_regex, matcher, regex

SEGMENTS = ["a", "b.py", "*", "**", "**", "*.py", "a*", ".*", ".a", "a*y", "é", "a b", "-", "."]
SEGMENTS += ["{a,b.py}", "{*.py,a/**}", "{,a}", "{a}", "{1..2}", "..", "", "a**", "?", "[a]", "*.*"]
NAMES = ["a", "a", "b.py", ".a", ".py", "a.py", "ay", "é", "a b", "-", "1", "a\n", "\n", ".", ""]


def test_random_globs():
    chance, plain, hits = random.Random(1), 0, 0
    for _ in range(1500):
        glob = "/".join(chance.choices(SEGMENTS, k=chance.randint(1, 3)))
        plain += _plain_regex(glob) is not None
        for _ in range(60):
            path = "/".join(chance.choices(NAMES, k=chance.randint(1, 4)))
            expected = re.match(regex(glob), path) is not None
            assert matcher(glob)(path) == expected, (glob, path)
            hits += expected
    assert plain > 400 and hits > 1000
