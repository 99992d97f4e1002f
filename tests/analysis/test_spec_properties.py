"""`diff_spec` and `analyze_spec` on random specs, against trying every small piece of code."""

from itertools import pairwise, permutations, product
from random import Random

import pytest

from archproof.engine.host import Host
from archproof.graph.ownership import Ownership
from archproof.operations.registry import call
from archproof.policy.analysis.automata import Automaton
from archproof.policy.analysis.comparison import compare
from archproof.policy.analysis.review import review
from archproof.spec.compiler import compile_spec
from archproof.spec.globs import matcher
from tests.analysis import worlds
from tests.analysis.worlds import DATABASE, Part, Site

NAMES = ("index.ts", "core.ts", "other.ts")
FILES = [f"{folder}/{name}" for folder in ("a", "b", "c", "a/inner", "loose") for name in NAMES]


def compiled(design):
    return compile_spec("architecture.ag", lambda _: design.text().encode())


def edited(random, design):
    parts, laws = list(design.parts), list(design.laws)
    n, m = random.randrange(len(parts)), random.randrange(len(laws))
    match random.randrange(9):
        case 0:
            del laws[m]
        case 1:
            laws.append(worlds.random_law(random, parts))
        case 2:
            laws[m] = laws[m]._replace(runtime_only=not laws[m].runtime_only)
        case 3 if laws[m].kind in ("flow", "reach", "chain", "via"):
            kinds = ["flow", "reach", *(["chain"] if DATABASE not in laws[m].ends else ())]
            laws[m] = laws[m]._replace(kind=random.choice(kinds), ends=laws[m].ends[:2])
        case 4:
            parts[n] = parts[n]._replace(excluded=(random.choice(NAMES[:2]),))
        case 5:
            parts[n] = parts[n]._replace(public=random.choice([NAMES[:2], NAMES[1:2]]))
        case 6 if all(part.folder != "a/inner" for part in parts):
            parts.append(Part("New", random.choice(["a/inner", "loose"]), parts[0].role))
        case 7:
            parts[n] = parts[n]._replace(role=random.choice(worlds.ROLES))
        case _:
            laws[m] = worlds.random_law(random, parts)
    return design._replace(parts=tuple(parts), laws=tuple(laws))


def is_valid(design):
    return all(design.select(end) for law in design.laws for end in law.ends if " " in end)


def small_code(old, new):
    """Every simple path and cycle of three components, and every chain of up to three imports."""
    kinds = {}
    for file in FILES:
        kinds.setdefault((old.owner(file), new.owner(file)), []).append(file)
    for file, target, type_only in product(FILES, [*FILES, DATABASE], (False, True)):
        if file != target:
            yield [Site(file, target, type_only and target != DATABASE)]
    # In a longer path only the owners matter, and a public file is the safest to import.
    ends = [f for same in kinds.values() for f in same if not f.endswith("other.ts")]
    starts = [same[-1] for same in kinds.values()]
    for type_only in (False, True):

        def sites(pairs, type_only=type_only):
            return [Site(a, b, type_only and b != DATABASE) for a, b in pairs]

        hops = [(a, b) for a in starts for b in [*ends, DATABASE] if a != b]
        hops = [
            (a, b) for a, b in hops if old.owner(a) and old.owner(b) not in (None, old.owner(a))
        ]
        paths = [[hop] for hop in hops]
        for _ in range(2):
            paths = [
                [*path, (a, b)]
                for path, (a, b) in product(paths, hops)
                if old.owner(path[-1][1]) == old.owner(a)
                and all(old.owner(b) != old.owner(each[1]) for each in path)
                and old.owner(a) != old.owner(path[0][0])
            ]
            yield from map(sites, paths)
        for source, target in (law.ends for law in old.laws if law.kind == "chain"):
            firsts = [file for file in starts if old.owner(file) in old.select(source)]
            lasts = [file for file in ends if old.owner(file) in old.select(target)]
            middles = [m for n in (1, 2) for m in permutations({*ends} - {*lasts}, n)]
            yield from (sites(pairwise([a, *m, b])) for a, m, b in product(firsts, middles, lasts))


def as_sites(steps):
    def name(place):
        return DATABASE if place.kind == "technology" else place.name

    return [Site(step.file.name, name(step.target), step.type_only) for step in steps]


@pytest.mark.parametrize("seed", range(6))
def test_a_change_only_tightens_exactly_if_no_code_is_let_through(seed):
    random, outcomes = Random(seed), set()
    for _ in range(10):
        kinds = [kind for kind in worlds.KINDS if kind != "package"]
        old = worlds.random_design(random, 3, random.randint(1, 4), kinds)
        new = edited(random, old)
        if not is_valid(new) or any(law.kind == "package" for law in new.laws):
            continue
        found = compare(compiled(old), compiled(new), Ownership)
        outcomes.add(found.outcome)
        context = old.text(), new.text(), found
        for each in found.loosenings:
            sites = as_sites(each.steps)
            assert each.rule.block in {block for block, _ in old.offences(sites)}, context
            assert not new.offences(sites) and each.causes, context
        if not found.loosenings:
            let_through = (
                s for s in small_code(old, new) if old.offences(s) and not new.offences(s)
            )
            assert next(let_through, None) is None, context
    assert outcomes == {"loosens", "only_tightens"}


@pytest.mark.parametrize("seed", range(2))
def test_a_real_check_refuses_each_witness_before_and_accepts_it_after(seed, tmp_path):
    random, host, tried = Random(seed), Host.local(tmp_path), 0
    for _ in range(25):
        old = worlds.random_design(random, 5, 6, worlds.KINDS[:-2])
        new = edited(random, edited(random, old))
        if is_valid(new) and all(law.kind != "package" for law in new.laws):
            for each in compare(compiled(old), compiled(new), Ownership).loosenings:
                overlays = (worlds.repository(d, as_sites(each.steps)) for d in (old, new))
                verdicts = [call("check_repo", {"overlay": o}, host)["passed"] for o in overlays]
                assert verdicts == [False, True], (old.text(), new.text(), each)
                tried += 1
    assert tried > 5


@pytest.mark.parametrize("seed", range(2))
def test_a_redundant_rule_follows_from_exactly_the_rules_that_are_named(seed):
    random, redundant = Random(seed), 0
    for _ in range(4):
        design = worlds.random_design(random, 3, 6, worlds.KINDS[:-2])
        found = review(compiled(design), Ownership)
        assert not found.undecided
        code = [{block for block, _ in design.offences(s)} for s in small_code(design, design)]
        reported = {each.rules[0].block for each in found.flaws}
        for flaw in found.flaws:
            if flaw.kind != "contradiction":
                rule, *causes = (each.block for each in flaw.rules)
                assert all(broken.intersection(causes) for broken in code if rule in broken)
                redundant += 1
        dropped = {each.rules[0].block for each in found.flaws if each.kind != "contradiction"}
        for block in {f"R{n}" for n in range(len(design.laws))} - reported:
            assert any(broken - dropped == {block} for broken in code), (design.text(), block)
    assert redundant


@pytest.mark.parametrize(
    "glob",
    [
        *(
            "**/a/**/b",
            "*a*b*",
            "**/*.a.*",
            "**/*a*/**/*",
            "**/.a/**/*",
            "**/a/**/.b",
            "*@(a|ab)*b",
        ),
        *("**", "a/**", "**/b", "a/**/*.b", "*", "a?b", "{a,b/a}/**", "[ab]/*", "[!a]*", "[a-c]"),
        *(
            "!a/**",
            "!(a)/b",
            "a/!(*.b)",
            "@(a|bb)/**",
            "+(a|b.)",
            "*(ab)b",
            "?(a)b",
            ".a/**",
            "./a",
        ),
    ],
)
def test_an_automaton_matches_what_its_glob_does(glob):
    automaton, states = Automaton(glob), {"": 1}
    for length in range(1, 6):
        for path in map("".join, product("ab./x", repeat=length)):
            states[path] = automaton.step(states[path[:-1]], path[-1])
            assert automaton.row(states[path]).accepts == matcher(glob)(path), path
