"""What globs match, and which of two lies inside the other."""

import random
import re
from itertools import product
from random import Random

import pytest

from archproof.formats.glob_nesting import is_narrower, lies_inside
from archproof.formats.globs import _plain_regex, matcher, regex
from archproof.graph.ownership import Ownership
from archproof.spec.compiler import compile_spec

SEGMENTS = ["a", "b.py", "*", "**", "**", "*.py", "a*", ".*", ".a", "a*y", "é", "a b", "-", "."]
SEGMENTS += ["{a,b.py}", "{*.py,a/**}", "{,a}", "{a}", "{1..2}", "..", "", "a**", "?", "[a]", "*.*"]
NAMES = ["a", "a", "b.py", ".a", ".py", "a.py", "ay", "é", "a b", "-", "1", "a\n", "\n", ".", ""]


def test_the_short_cut_for_plain_globs_matches_what_the_library_matches():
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


@pytest.mark.parametrize(
    ("glob", "path", "matches"),
    [
        ("web/**", "web/.server/load.ts", True),
        ("web/**/*.ts", "web/app/.server/.db/load.ts", True),
        ("web/+(a|b)/**", "web/a/.server/load.ts", True),
        ("**", "web/.server/load.ts", True),
        ("!tests/**", "web/.server/load.ts", True),
        ("**", ".venv/six.py", False),
        ("**/*.py", ".venv/six.py", False),
        ("*/lib/**", ".venv/lib/six.py", False),
        ("!tests/**", ".venv/six.py", False),
        ("{.github,web}/**", ".github/.hidden/run.py", True),
        ("@(web|.github)/**", ".github/run.py", True),
        ("**/.server/**", ".server/load.ts", True),
    ],
)
def test_wildcards_skip_dots_only_at_the_top(glob, path, matches):
    assert matcher(glob)(path) == matches


@pytest.mark.parametrize(
    ("inner", "outer", "takes"),
    [
        ("src/db/**", "src/**", True),
        ("src/db/**", "src/**/*.ts", True),
        ("src/db/**/*.{ts,json}", "src/**/*.ts", True),
        ("src/**/*.ts", "src/**", True),
        ("src/**/models/**", "src/**", True),
        ("{src/a,src/b}/**", "{src,lib}/**", True),
        ("app/[id]/**", "app/**", True),
        ("src/db/**", "src/!(legacy)/**", True),
        ("src/db/**", "!tests/**", True),
        ("src/db.ts", "src/*.ts", True),
        ("libs/*/ui/**", "libs/cart/**", False),
        ("**/*.test.ts", "web/**", False),
        ("{src/db,lib/db}/**", "src/**", False),
        ("src/**", "src/**/*", False),
    ],
)
def test_the_narrower_glob_takes_the_files(inner, outer, takes):
    assert is_narrower(inner, outer, ".ts") == takes
    assert not is_narrower(outer, inner, ".ts")


def test_a_glob_inside_another_matches_nothing_else():
    chance, nested = random.Random(2), 0
    segments = ["a", "b.py", "*", "**", "**", "*.py", "a*", "{a,b.py}", "?", "[ab]", "!(a)"]
    names = ["a", "b", "b.py", "a.py", "ay"]
    paths = ["/".join(path) for depth in (1, 2, 3, 4) for path in product(names, repeat=depth)]
    for _ in range(1500):
        inner, outer = ("/".join(chance.choices(segments, k=chance.randint(1, 3))) for _ in "ab")
        suffix = chance.choice(["", ".py"])
        if lies_inside(inner, outer, suffix):
            nested += 1
            matched = (path for path in paths if path.endswith(suffix) and matcher(inner)(path))
            assert all(map(matcher(outer), matched)), (inner, outer, suffix)
    assert nested > 200


def test_a_files_owners_do_not_depend_on_which_files_were_asked_about_before():
    chance = Random(3)
    globs = [
        "a/**",
        "a/**/*.py",
        "**/*.ts",
        "a/*",
        "a/{x*,b/**}",
        "**/x.py",
        "a/*.d.ts",
        "**",
        "!a/**",
    ]
    names = ["x.py", "y.py", ".x.py", "x.ts", "y.d.ts", "x", "y", ".py"]
    paths = [folder + name for folder in ("", "a/", "a/b/", ".a/") for name in names]
    excluded = ["z/**", "**/y*"]
    for _ in range(60):
        keys = (f'"{chance.choice(globs)}" exclude: "{chance.choice(excluded)}"' for _ in "AB")
        text = "component A {{ paths: {} }} component B {{ paths: {} }}".format(*keys)
        spec = compile_spec("architecture.ag", {"architecture.ag": text.encode()}.get)
        shared = Ownership(spec, set(), set())
        for path in chance.sample(paths, len(paths)):
            assert shared.owners(path) == Ownership(spec, set(), set()).owners(path), (text, path)
