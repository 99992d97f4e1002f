import pytest

from archproof.query.formatting import formatted
from archproof.query.problems import Problem
from archproof.query.program import checked
from archproof.query.reader import read
from tests.query.asking import failure, value
from tests.support import ask

MY_OR = "(defmacro my-or (() false) ((a &rest more) `(let ((t ,a)) (if t t (my-or ,@more)))))"
COND = """(defmacro cond ((('else e)) e)
                         (((test e) &rest more) `(if ,test ,e (cond ,@more))))"""


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ("(let ((x 2) (y 5)) (+ x y))", "7"),
        ("(let ((y 2) (y 5)) (+ y y))", "10"),
        ("(let ((x 1)) (+ x ((lambda (x) (* x 10)) 3)))", "31"),
        ("(defmacro sq ((e) `((lambda (v) (* v v)) ,e)))\n(let ((v 3)) (sq v))", "9"),
        ("((lambda (if) (+ if 1)) 1)", "2"),
        ("(let ((x 1) (f (lambda () x)) (x 2)) (+ x (f)))", "3"),
        ("(let ((+ *) (quote 3)) (do 'a (+ quote 4)))", "12"),
        (
            "(list (/ 7 2) (/ 6 2) (- 5) (* 1.5 2) (+) (mod 7 4) 1e3 -0.5)",
            "(3.5 3 -5 3 0 3 1000 -0.5)",
        ),
        ("(* 99999999999999999999 10)", "999999999999999999990"),
        ("(catch (/ 1 0) 42)", "42"),
        ("(catch (map (lambda (x) (/ 1 x)) '(1 0)) '())", "()"),
        ("(when false (/ 1 0))", "nil"),
        ("(list (and) (or) (and false (= 1 (/ 1 0))) (or false #t))", "(true false false true)"),
        ('\'(a (1 "b\\n") true)', '(a (1 "b\\n") true)'),
        ("(let ((x 1)) `(a ,x ,@(list 2 3) (,x)))", "(a 1 2 3 (1))"),
        ("`(a `(b ,(c ,(+ 1 2))))", "(a (quasiquote (b (unquote (c 3)))))"),
        (
            "(list (< 1 2 3) (< \"b\" \"a\") (= '(1 a) '(1 a)) (= '(1 a) '(true a)))",
            "(true false true false)",
        ),
        ("(fold + 0 (filter (lambda (n) (= 0 (mod n 2))) (range 0 10)))", "20"),
        ("(sort '(3 1 2))", "(1 2 3)"),
        ("(sort (list `(2 a) `(1 b) `(x 1)))", "((1 b) (2 a) (x 1))"),
        ('(sort-by string-length (split "ccc,a,bb" ","))', '("a" "bb" "ccc")'),
        ("(group-by (lambda (n) (mod n 2)) '(3 2 5 4))", "((3 5) (2 4))"),
        ("(distinct '(b a b c a))", "(b a c)"),
        ("(append (take 1 '(1 2)) (drop 1 '(3 4)) (cons 5 (reverse '(7 6))))", "(1 4 5 6 7)"),
        ("(list (nth '(1 2) 1 0) (nth '(1 2) -1 0))", "(2 0)"),
        ('(concat "a" (show 1) (join \'("x" "y") "-"))', '"a1x-y"'),
        ('(list (matches? "a/[id].ts" "*/[id].?s") (contains? "abc" "x"))', "(true false)"),
        ("(list (any? not '(true)) (all? not '()) (member? 1 '(1)))", "(false true true)"),
        ("(let ((id (lambda (x) x))) (if (id true) (id 1) 2))", "1"),
        (f"{MY_OR} (let ((t true)) (my-or false t))", "true"),
        (f"{MY_OR} (let ((if 1) (let 2)) (my-or false (= if 1)))", "true"),
        (f"{COND} (cond (false 1) ((= 1 1) 2) (else 3))", "2"),
        ("(defmacro with ((n v body) `(let ((,n ,v) (k 1)) (+ k ,body)))) (with k 10 k)", "11"),
        ("(defmacro name ((x) `',x)) (name hello)", "hello"),
        ("(defmacro zero? ((0) true) ((_) false)) (list (zero? 0) (zero? false))", "(true false)"),
        ("; a comment\r\n(+ 1 ; another\r\n 2)", "3"),
        ("+", "#<function>"),
    ],
)
def test_values(program, expected):
    assert value(program) == expected


def test_what_is_printed_is_returned():
    answer = ask(None, "evaluate", {"expression": "(do (print 1) (/ 6 2))"})
    assert (answer["value"], answer["printed"]) == ("3", ["1"])
    answer = ask(None, "evaluate", {"expression": "(let ((n 2))\n  (do (print 'n) (* n n)))"})
    assert (answer["value"], answer["printed"]) == ("4", ["n"])


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ("+", "(Num...) -> Num"),
        ("print", "(a) -> Unit ! Output"),
        ("(lambda (x) (if x 1 2))", "(Bool) -> Num"),
        ("(lambda (f x) (f (f x)))", "((a) -> a, a) -> a"),
        ("(lambda (x) (do (sleep x) (/ 1 x)))", "(Num) -> Num ! Async, DivByZero"),
        ("(lambda (x) (catch (/ 1 x) 0))", "(Num) -> Num"),
        ("(lambda (x) (catch 0 (/ 1 x)))", "(Num) -> Num ! DivByZero"),
        ("(lambda (xs) (map print xs))", "(List[a]) -> List[Unit] ! Output"),
        ("(let ((safe (lambda (f) (catch (f 1) 0)))) (lambda () (safe /)))", "() -> Num"),
        ("(catch (lambda () (/ 1 0)) (lambda () 1))", "() -> Num ! DivByZero"),
        ("(lambda () (do (print 1) (lambda () 1)))", "() -> (() -> Num) ! Output"),
        ("(lambda () (components))", "() -> List[Component] ! Graph"),
        ("'((1) (2))", "List[List[Num]]"),
        ("'(1 a)", "Data"),
    ],
)
def test_types(program, expected):
    assert checked(program).type == expected


@pytest.mark.parametrize(
    "program",
    [
        "(sleep 10)",
        "(do (print 1) (when false (sleep 10)))",
        "(catch (sleep 10) nil)",
        "(map sleep '(10))",
        "((if true print sleep) 10)",
        "((nth (list print sleep) 1 print) 10)",
        "(let ((call (lambda (f) (f 10))) (again (lambda (f) (call f)))) (again sleep))",
        "(((lambda (f) (lambda () (f 10))) sleep))",
        "((lambda (g) (let ((h (lambda (f) (g (lambda () (f 10)))))) (h sleep))) (lambda (t) (t)))",
        "((lambda (f) (let ((g (lambda () (f 10)))) (g))) sleep)",
        "((fold (lambda (f g) (lambda (x) (do (f x) (g x)))) print (list sleep)) 10)",
        "(defmacro nap (() `(sleep 10))) `(,(nap))",
    ],
)
def test_an_effect_that_the_host_does_not_allow_is_refused(program):
    error = failure(program)
    assert (error.code, error.message) == ("unhandled_effect", "unhandled effect: Async")


def test_a_function_that_is_never_called_has_no_effect():
    assert value("(let ((call (lambda (f) (f 1))) (nap (lambda () (call sleep)))) (call +))") == "1"


def test_a_host_names_its_effects():
    assert checked("(catch (/ 1 0) 2)").run([], None)[0] == 2
    assert checked("(sleep 0)").run(["Async"], None)[0] is None
    with pytest.raises(Problem, match="unhandled effect: Graph"):
        checked("(components)").run(["Output"], None)


@pytest.mark.parametrize(
    ("program", "message", "at"),
    [
        ("(sleep 10)", "unhandled effect: Async", "(sleep 10)"),
        ("(+ 1 (/ 1 0))", "division by zero", "(/ 1 0)"),
        ("(* 3 4", "this ( is never closed", "("),
        ("1)", "this ) closes nothing", ")"),
        ('(print "a)', 'this " is never closed', '"'),
        ("(list ')", "nothing follows this '", "'"),
        ('"\\q"', "unknown escape \\q", "\\q"),
        ("", "the program has no expression", ""),
        ("1 2", "a program is macro definitions, then one expression; join several with do", "2"),
        ('(do "😀" (+ 1 "a"))', "expected Num, found Str", '"a"'),
        ("(if 1 2 3)", "expected Bool, found Num", "1"),
        ("(1 2)", "expected a function, found Num", "1"),
        ("(not)", "expected 1 argument, found 0", "(not)"),
        (
            "((if true + (lambda (a) a)) 1 2)",
            "expected (Num...) -> Num, found (a) -> a",
            "(lambda (a) a)",
        ),
        ("(lenght '())", "unknown name lenght; did you mean 'length'?", "lenght"),
        ("(map if '())", "if is a form, so it must come first in a list", "if"),
        ("(if true 1)", "if is written (if test then else)", "(if true 1)"),
        ("(let (x 1) x)", "a binding is written (name value)", "x"),
        ("(lambda (a a) a)", "there are two parameters named a", "a"),
        (",x", "a comma belongs inside a backquoted form", ",x"),
        ("(= + +)", "functions cannot be compared", "(= + +)"),
        ("(range 0 1.5)", "expected a whole number, found 1.5", "(range 0 1.5)"),
        ("(defmacro m ((a) a)) (m)", "no pattern of m matches this", "(m)"),
        ("(defmacro m ((a) `(,b))) 1", "only a name from the pattern can be unquoted here", "b"),
        ("(defmacro m ((&rest) 1)) 1", "&rest takes one name, at the end of a pattern", "&rest"),
        ("(defmacro m (() `zz)) (let ((zz 1)) (m))", "unknown name zz", "(m)"),
    ],
)
def test_a_problem_has_a_message_and_a_span(program, message, at):
    error = failure(program)
    assert (error.message, program[error.span.start : error.span.end]) == (message, at)


def test_formatting():
    assert formatted("( let ((x   2)\n (y 5))\n (+ x  'y))\n") == "(let ((x 2) (y 5)) (+ x 'y))"
    long = "(let ((alpha (list 100000 200000 300000)) (beta (list 400000 500000 600000 700000))) 1)"
    assert formatted(long).splitlines() == [
        "(let ((alpha (list 100000 200000 300000))",
        "      (beta (list 400000 500000 600000 700000)))",
        "  1)",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "; top\n\n(do 1 ; one\n ; two\n 2 ; last\n) ; after\n; end",
        '(list \' ; between\n a `(, @b ,@c) "x\n;y" ( ; empty\n))',
        f"{MY_OR}\n\n{COND}\n(cond (else 1))",
    ],
)
def test_formatting_keeps_comments_and_meaning_and_is_stable(text):
    def shape(syntax):
        return [shape(each) for each in syntax.items] if hasattr(syntax, "items") else syntax[0]

    def content(source):
        forms, comments = read(source)
        return [shape(each) for each in forms], [source[start:end] for start, end in comments]

    assert content(formatted(text)) == content(text)
    assert formatted(formatted(text)) == formatted(text)
