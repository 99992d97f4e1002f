import pytest

from archproof.query import limits
from archproof.query.formatting import formatted
from tests.query.asking import RUNAWAYS, failure, value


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
