import pytest

from tests.query.asking import SHOP, failure, value
from tests.support import ask, commit, run_cli, write

CROWDED = """\
; Nothing has more than two dependants.
(map (lambda (c) (finding (component-name c) "crowded" (flat-map flow-facts (flows-into c))))
     (filter (lambda (c) (> (length (dependants c)) 2)) (components)))
"""
RULE = ".archproof/rules/crowded.lisp"


@pytest.fixture
def shop(tmp_path):
    commit(tmp_path / "shop", SHOP)
    return tmp_path / "shop"


def custom(verdict, where="violations"):
    return [each for each in verdict[where] if each["type"] == "custom_violation"]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("(map component-name (components))", '("Logic" "Store" "Util" "Web")'),
        ('(dependants (component "Store"))', "(#<Component Logic> #<Component Web>)"),
        ('(map component-name (dependencies (component "Store")))', '("Util")'),
        ('(map flow-to (flows-from (component "Store")))', '("Util" "db")'),
        ('(length (all-dependencies (component "Web")))', "3"),
        ('(component-files (component "Web"))', '("web/page.py")'),
        ("(map component-owner (components))", '("core" "" "core" "storefront")'),
        ('(map fact-line (flat-map flow-facts (flows-into (component "Logic"))))', "(2)"),
        ('(map fact-package (component-facts (component "Util")))', '("re")'),
        ('(member? "accesses_technology" (map fact-kind (facts)))', "true"),
        ("(map violation-file (take 1 (violations)))", '("web/page.py")'),
        ("(map contract-endpoints (contracts))", '(("GET /old") ("GET /orders/{id}"))'),
        ("(map consumers (contracts))", "(() (#<Component Web>))"),
        ("(map repository-id (repositories))", '("shop")'),
    ],
)
def test_questions(shop, expression, expected):
    assert value(expression, shop) == expected


def test_a_misspelt_component_is_an_error(shop):
    error = failure('(dependants (component "Stor"))', shop)
    assert error.message == "unknown component 'Stor'; did you mean 'Store'?"
    assert error.span.start == 12


def test_an_overlay_is_seen_and_gaps_are_reported(shop):
    overlay = {"util/text.py": "import web.page\n__import__(name)\n"}
    request = {"expression": '(dependants (component "Web"))', "overlay": overlay}
    answer = ask(shop, "evaluate", request)
    assert answer["value"] == "(#<Component Util>)"
    assert "util/text.py" in [each["file"] for each in answer["warnings"]]


def test_flows_that_queries_emit_are_seen(shop):
    query = """
        {id: Saves, owner: a, version: 1, confidence: definite,
         match: {kind: call, receiver: vault, callee: save},
         emit: {kind: flow, from: $subject, to: db}}"""
    write(shop, {".aglang/extractors/a.agq.yml": query, "util/text.py": "vault.save(1)"})
    assert value('(map flow-to (flows-from (component "Util")))', shop) == '("db")'
    rule = '(map (lambda (f) (finding "s" "no" (flow-facts f))) (flows-from (component "Util")))'
    write(shop, {RULE: rule})
    assert [v["detected"]["file"] for v in custom(ask(shop, "check_repo"))] == ["util/text.py"]


def test_a_diff_shows_only_new_findings(shop):
    commit(shop, {RULE: CROWDED})
    assert not custom(ask(shop, "check_repo", {"mode": "diff"}))
    write(shop, {"web/new.py": "import util.text\n"})
    assert custom(ask(shop, "check_repo", {"mode": "diff"}))


def test_other_repositories(shop, tmp_path):
    commit(tmp_path / "blog", {"architecture.ag": 'component B { paths: "**" }', "a.py": ""})
    assert run_cli(shop, "index", tmp_path / "blog", "--wait").returncode == 0
    question = "(map (lambda (r) `(,(repository-id r) ,(length (repository-components r))))"
    assert value(f"{question} (repositories))", shop) == '(("blog" 1) ("shop" 4))'


def test_a_finding_is_a_violation(shop):
    write(shop, {RULE: CROWDED})
    [found] = custom(ask(shop, "check_repo"))
    assert found["violation_id"] == "viol:shop:crowded:Custom:Util"
    assert found["because"] == "Nothing has more than two dependants."
    assert len(found["occurrences"]) == 3
    assert custom(ask(shop, "check_file", {"file_path": "web/page.py"}))
    assert not custom(ask(shop, "check_file", {"file_path": "util/text.py"}))


@pytest.mark.parametrize(
    "excuse",
    [
        "baseline",
        "waive viol:shop:crowded:Custom:Util --owner=a --reason=b --expires=2999-01-01",
    ],
)
def test_an_excused_finding_comes_back_when_it_grows(shop, excuse):
    write(shop, {RULE: CROWDED})
    done = run_cli(shop, *excuse.split())
    assert done.returncode == 0, done.stderr
    verdict = ask(shop, "check_repo")
    assert (len(custom(verdict)), len(custom(verdict, "suppressed"))) == (0, 1)
    write(shop, {"web/new.py": "import util.text\n"})
    assert [each["detected"]["file"] for each in custom(ask(shop, "check_repo"))] == ["web/new.py"]


def test_a_finding_without_facts_stands_at_its_subject(shop):
    rule = '(map (lambda (s) (finding s "no" \'())) \'("Store" "util/text.py" "all"))'
    write(shop, {RULE: rule})
    places = [
        (v["detected"]["file"], v["detected"]["line"]) for v in custom(ask(shop, "check_repo"))
    ]
    assert sorted(places) == [(RULE, 1), ("architecture.ag", 6), ("util/text.py", 1)]
    scoped = custom(ask(shop, "check_file", {"file_path": "store/rows.py"}))
    assert sorted(each["violation_id"].rpartition(":")[2] for each in scoped) == ["Store", "all"]


def test_a_rule_sees_the_violations_of_the_spec(shop):
    write(shop, {RULE: '(map (lambda (v) (finding (violation-from v) "again" \'())) (violations))'})
    found = [each["violation_id"] for each in custom(ask(shop, "check_repo"))]
    assert "viol:shop:crowded:Custom:Web" in found


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("", "no expression"),
        ("(components)", "expected List[Finding], found List[Component]"),
        ("(do (sleep 1) '())", "unhandled effect: Async"),
        ("(do (/ 1 0) '())", "division by zero"),
        ("(do (range 0 1e12) '())", "limit exceeded"),
        ('(do (component "Gone") \'())', "unknown component 'Gone'"),
    ],
)
def test_a_broken_rule_is_never_a_pass(shop, rule, cause):
    write(shop, {RULE: rule})
    done = run_cli(shop, "check")
    assert done.returncode == 2
    assert RULE in done.stderr
    assert cause in done.stderr
