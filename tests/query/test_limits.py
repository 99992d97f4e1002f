import pytest

from archproof.query import limits
from archproof.query.formatting import formatted
from tests.query.asking import failure, value

TWICE = "(twice (lambda (f) (lambda (x) (f (f x)))))"
DOUBLING_TYPES = " ".join(f"(f{n + 1} (lambda (x) (f{n} (f{n} x))))" for n in range(30))
SHARED = "(fold (lambda (d _) `(,d ,d)) '(a 1) (range 0 60))"
WRAPPED = "(fold (lambda (f _) (lambda (x) {})) (lambda (x) x) (range 0 5000))"

RUNAWAYS = {
    "calls": (f"(let ({TWICE}) ((((((twice twice) twice) twice) twice) abs) 1))", "limit"),
    "loops": (
        "(let ((n (range 0 9999))) (all? (lambda (a) (all? (lambda (b) true) n)) n))",
        "steps",
    ),
    "deep calls": (f"({WRAPPED.format('(f x)')} 1)", "calls are nested"),
    "deep builtins": (f"({WRAPPED.format('(nth (sort-by f (list x)) 0 0)')} 1)", "calls are"),
    "deep forms": (f"({WRAPPED.format('`(,`(,(f x)))')} '(a 1))", "calls are nested"),
    "range": ("(range 0 1e15)", "memory"),
    "lists": ("(fold (lambda (l _) (append l l)) '(1) (range 0 99))", "memory"),
    "strings": ('(fold (lambda (s _) (concat s s)) "ab" (range 0 99))', "memory"),
    "join": ("(join (map show (range 0 9999)) (show (range 0 9999)))", "memory"),
    "integers": ("(fold (lambda (n _) (* n n)) 3 (range 0 99))", "a number has more"),
    "floats": ("(* 1.5e300 1.5e300)", "a number has more"),
    "literal": ("9" * 9000, "a number has more"),
    "printing": ("(let ((n (range 0 9999))) (map (lambda (_) (print n)) n))", "output"),
    "shared result": (SHARED, "output"),
    "shared text": (f"(show {SHARED})", "memory"),
    "shared comparison": (f"(= {SHARED} {SHARED})", "steps"),
    "deep value": ("(fold (lambda (d _) `(,d)) '(a 1) (range 0 99999))", "a value is nested"),
    "endless macro": ("(defmacro m (() `(m))) (m)", "macro expansion"),
    "deep macro": ("(defmacro m ((x) `(+ 1 (m ,x)))) (m 1)", "nested"),
    "wide macro": ("(defmacro m ((&rest x) `(m ,@x ,@x))) (m 1)", "macro expansion"),
    "doubling macro": ("(defmacro d ((x) `(+ ,x ,x))) " + "(d " * 40 + "1" + ")" * 40, "macro"),
    "types": (f"(let ((f0 (lambda (x) (lambda (k) (k x x)))) {DOUBLING_TYPES}) 1)", "type"),
    "brackets": ("(" * 50_000, "nested"),
    "quotes": ("'" * 50_000 + "a", "nested"),
    "length": ("1" + " " * limits.SOURCE, "characters"),
}


@pytest.mark.parametrize("name", RUNAWAYS)
def test_a_runaway_program_is_stopped(name):
    program, limit = RUNAWAYS[name]
    error = failure(program)
    assert error.code == "limit_exceeded"
    assert limit in error.message


def test_an_endless_expression_has_no_type():
    assert "infinite type" in failure("((lambda (x) (x x)) (lambda (x) (x x)))").message


def test_catch_does_not_catch_a_limit():
    assert failure("(catch (range 0 1e15) '())").code == "limit_exceeded"


@pytest.mark.parametrize(
    ("opener", "closer"),
    [("(+ 1 ", ")"), ("(let () ", ")"), ("(do ", ")"), ("(catch ", " 0)"), ("(if true ", " 0)")],
)
def test_the_deepest_program_fits_the_stack(opener, closer):
    depth = limits.DEPTH - 2
    program = f"{opener * depth}1{closer * depth}"
    assert int(value(program)) >= 1
    assert formatted(program).count("(") == program.count("(")


def test_long_ordinary_programs_are_within_the_limits():
    chain = " ".join(f"(f{n + 1} (lambda (g) (if true (f{n} g) (f{n} g))))" for n in range(60))
    assert value(f"(let ((f0 (lambda (g) (g 1))) {chain}) (f60 +))") == "1"
    assert value("(fold + 0 (sort (map (lambda (n) (- n)) (range 0 100000))))") == "-4999950000"
