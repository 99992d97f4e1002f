"""A write is judged by the conditions that must hold at it, in each language."""

import pytest

from tests.policy.judging import codes, marked_lines, offending_lines, query, verdict_of

SPEC = """
enum S { Draft | Paid | Shipped | Cancelled }
data Order { status: S }
component Orders { paths: "src/**" }
machine Life on Order.status { %s }
"""
ALLOWS = """allow transition Draft -> Paid  allow transition Paid -> Shipped
allow transition Draft -> Cancelled  allow transition Paid -> Cancelled"""
MOVES = query(
    {"kind": "assignment", "property": ["status", "Status"], "valueEnum": "S"},
    {
        "kind": "transition",
        "data": "Order",
        "field": "status",
        "from": "$previousMember",
        "to": "$valueMember",
    },
)

SOURCES = {
    "a.ts": """
function early(o) { if (o.status !== S.Draft) return; o.status = S.Paid; }
function thrown(o) { if (!(S.Paid === o?.status)) { throw new Error(); } o!.status = S.Shipped; }
function other(o) { if (o.status === S.Draft) { log(o); } }
function after(o) { o.status = S.Paid; } // BAD
function inElse(o) { if (o.status === S.Draft) { log(); } else { o.status = S.Paid; } } // BAD
function past(o) { if (o.status === S.Draft) { log(); } o.status = S.Paid; } // BAD
function stranger(o, p) { if (p.status === S.Draft) o.status = S.Paid; } // BAD
function either(o) { if (o.status === S.Draft || o.status === S.Paid) o.status = S.Cancelled; }
function wide(o) { if (o.status === S.Draft || o.status === S.Paid) o.status = S.Shipped; } // BAD
function forced(o, force) { if (o.status === S.Draft || force) o.status = S.Paid; } // BAD
function both(o, ok) { if (ok && o.status === S.Draft) o.status = S.Paid; }
function listed(o) { if ([S.Draft, S.Paid].includes(o.status)) o.status = S.Cancelled; }
function twice(o) { if (o.status === S.Draft) { o.status = S.Paid; o.status = S.Shipped; } }
function stale(o) { if (o.status === S.Draft) { o.status = S.Cancelled;
  o.status = S.Paid; } } // BAD
function rebound(o) { if (o.status === S.Draft) { o = next(); o.status = S.Paid; } } // BAD
function later(o) { if (o.status === S.Draft) setTimeout(() => { o.status = S.Paid; }); } // BAD
function looped(o) { if (o.status === S.Draft) while (more()) { o.status = S.Paid; } } // BAD
function each(all) { for (const o of all) { if (o.status !== S.Draft) continue;
  o.status = S.Paid; } }
function indexed(all, i) { if (all[i].status === S.Draft) all[i].status = S.Paid; }
function moved(all, i) { if (all[i].status === S.Draft) { i++; all[i].status = S.Paid; } } // BAD
function aliased(o) { const { status } = o; if (status === S.Draft) o.status = S.Paid; }
function named(o) { const ok = o.status === S.Paid; if (!ok) return; o.status = S.Shipped; }
function constant(o) { const next = S.Shipped; o.status = next; } // BAD
function chosen(o) { o.status = o.status === S.Draft ? S.Paid : o.status; }
function caught(o) { try { if (o.status !== S.Draft) throw 1; } catch {} o.status = S.Paid; } // BAD
function narrowed(o) { if (o.status === S.Shipped || o.status === S.Cancelled) return;
  o.status = S.Cancelled; }
function cases(o) { switch (o.status) {
  case S.Draft: o.status = S.Paid; break;
  case S.Paid: o.status = S.Shipped; break;
  default: o.status = S.Cancelled; // BAD
} }
function falls(o) { switch (o.status) { case S.Draft: log(); case S.Paid:
  o.status = S.Shipped; } } // BAD
function leaves(o) { switch (o.status) { case S.Paid: break; default: return; }
  o.status = S.Shipped; }
function swapped(o) { if (o.status === S.Draft && (o = next())) o.status = S.Paid; } // BAD
function loaded(o) { if ((o = next()) && o.status === S.Draft) o.status = S.Paid; }
function shadowed(o, p) { { const o = p; if (o.status !== S.Draft) return; }
  o.status = S.Paid; } // BAD
function handler(o) { if (o.status === S.Draft) try { run(); } catch (o) {
  o.status = S.Paid; } } // BAD
function defaulted(o, done = () => { o.status = S.Paid; }) {} // BAD
class A { pay() { if (this.status == S.Draft) this.status = S.Paid as S; } }
// o.status = S.Shipped;
const text = "o.status = S.Shipped";
""",
    "a.py": """
def early(o):
    if o.status is not S.DRAFT:
        raise ValueError()
    o.status = S.PAID
def asserted(o):
    assert o.status == S.Paid, "unpaid"
    o.status = S.Shipped
def chain(o):
    if o.status == S.Draft:
        o.status = S.Paid
    elif o.status == S.Paid:
        o.status = S.Shipped
    else:
        o.status = S.Cancelled  # BAD
def listed(self):
    if self.status not in (S.Draft, S.Paid):
        return
    self.status = S.Cancelled
def matched(o):
    match o.status:
        case S.Draft | S.Paid if o.late:
            o.status = S.Cancelled
        case S.Draft:
            o.status = S.Shipped  # BAD
        case _:
            o.status = S.Paid  # BAD
def stored(o):
    if o.status == S.Draft.value:
        o.status = S.Paid.value
def unpacked(o):
    o.status, o.late = S.Paid, False  # BAD
def swapped(o):
    if o.status == S.Draft and (o := o.parent):
        o.status = S.Paid  # BAD
def swapped_early(o):
    if o.status != S.Draft or not (o := load()):
        return
    o.status = S.Paid  # BAD
def swapped_in_alias(o):
    ok = o.status == S.Draft and (o := load())
    if ok:
        o.status = S.Paid  # BAD
def swapped_in_assert(o):
    assert o.status == S.Draft and (o := load())
    o.status = S.Paid  # BAD
def swapped_in_loop(o):
    while o.status == S.Draft and (o := load()):
        o.status = S.Paid  # BAD
def bound_late(o, s):
    if s == S.Draft and (s := o.status):
        o.status = S.Paid  # BAD
def loaded():
    if (o := load()) and o.status == S.Draft:
        o.status = S.Paid
def kept(o):
    if (s := o.status) == S.Draft:
        o.status = S.Paid
def captured(o, event):
    if o.status == S.Draft:
        match event:
            case Moved(order=o):
                o.status = S.Paid  # BAD
def suppressed(o):
    with contextlib.suppress(AssertionError):
        assert o.status == S.Draft
    o.status = S.Paid  # BAD
def locked(o):
    with lock:
        assert o.status == S.Draft
    o.status = S.Paid
def nested(o):
    if o.status == S.Draft:
        def later():
            o.status = S.Paid  # BAD
""",
    "A.cs": """
class A {
  S Status { get; set; } = S.Draft;
  void Early(O o) { if (o.Status != S.Draft) return; o.Status = S.Paid; }
  void Is(O o) { if (o.Status is S.Paid) o.Status = S.Shipped; }
  void Not(O o) { if (o?.Status is not (S.Draft or S.Paid)) throw new X(); o.Status = S.Cancelled; }
  void Shaped(O o) { if (o is { Status: S.Draft }) o.Status = S.Paid; }
  void Own() { if (Status == S.Draft) this.Status = S.Paid; }
  void OwnBare() { Status = S.Shipped; } // BAD
  void Property() { if (Order.Status == S.Draft) Order.Status = S.Paid; }
  void Local() { var Status = S.Draft; Status = S.Shipped; }
  void Found(O o) { if (all.TryGetValue(1, out o) && o.Status == S.Draft) o.Status = S.Paid; }
  void Lost(O o) { if (o.Status == S.Draft && all.TryGetValue(1, out o)) o.Status = S.Paid; } // BAD
  void Later(O o) { if (o.Status == S.Draft) Run(delegate { o.Status = S.Paid; }); } // BAD
  void Jumps(O o) { switch (o.Status) { case S.Shipped: goto case S.Draft; case S.Paid: break;
    case S.Draft: o.Status = S.Paid; break; } } // BAD
  O Made() => new O { Status = S.Draft };
  void Cases(O o) { switch (o.Status) { case S.Draft: case S.Paid: o.Status = S.Cancelled; break;
    default: o.Status = S.Paid; break; } } // BAD
  void Arms(O o) { o.Status = o.Status switch { S.Draft => S.Paid, S.Paid => S.Shipped,
    _ => throw new X() }; }
  void WrongArm(O o) { o.Status = o.Status switch { S.Draft => S.Shipped, _ => o.Status }; } // BAD
}
""",
    "A.java": """
class A {
  private S status = S.Draft;
  void early(O o) { if (o.getStatus() != S.Draft) return; o.setStatus(S.Paid); }
  void equal(O o) { if (S.Paid.equals(o.getStatus())) o.setStatus(S.Shipped); }
  void bare(O o) { o.setStatus(S.Shipped); } // BAD
  void own() { if (status == Draft) this.status = S.Paid; }
  void checked() { Preconditions.checkState(status == S.Paid); status = S.Shipped; }
  void set(O o) { if (EnumSet.of(S.Draft, S.Paid).contains(o.status)) o.status = S.Cancelled; }
  void rules(O o) { switch (o.getStatus()) { case Draft, Paid -> o.setStatus(S.Cancelled);
    default -> o.setStatus(S.Paid); } } // BAD
  void value() { status = switch (status) { case Draft -> S.Paid; case Paid -> { yield S.Shipped; }
    default -> throw new X(); }; }
}
""",
    "A.kt": """
class A(var status: S = S.Draft) {
  fun early(o: O) {
    if (o.status != S.Draft) return
    o.status = S.Paid
  }
  fun required() {
    require(status == S.Paid) { "unpaid" }
    status = S.Shipped
  }
  fun bare(o: O) {
    o.status = S.Shipped // BAD
  }
  fun cases(o: O) {
    when (o.status) {
      S.Draft, S.Paid -> o.status = S.Cancelled
      else -> o.status = S.Paid // BAD
    }
  }
  fun value(o: O) {
    o.status = when {
      o.status == S.Draft -> S.Paid
      o.status in setOf(S.Paid) -> S.Shipped
      else -> error("done")
    }
  }
  fun scoped(o: O?) {
    if (o?.status == S.Draft) o.apply { status = S.Paid }
  }
  fun perhaps(o: O, reason: String?) {
    if (o.status != S.Draft) reason?.let { return }
    o.status = S.Paid // BAD
  }
  fun surely(o: O?) {
    o?.let { if (it.status == S.Draft) it.status = S.Paid }
  }
  fun caught(o: O) {
    runCatching { require(o.status == S.Draft) }
    o.status = S.Paid // BAD
  }
  fun paired(o: O) {
    if (o.status != S.Draft) return
    for ((key, o) in all) {
      if (key) { o.status = S.Paid; return } // BAD
    }
  }
  fun launched(o: O) {
    if (o.status == S.Draft) launch { o.status = S.Paid } // BAD
  }
}
""",
}


def judged(root, name, source, transitions=ALLOWS):
    return verdict_of(root, {"architecture.ag": SPEC % transitions, f"src/{name}": source, **MOVES})


@pytest.mark.parametrize("name", SOURCES)
def test_exactly_the_marked_writes_are_illegal(name, tmp_path):
    verdict = judged(tmp_path, name, SOURCES[name])
    assert offending_lines(verdict) == marked_lines(SOURCES[name])
    assert len(verdict["violations"]) == 1
    assert verdict["coverage"]["gaps"] == []


@pytest.mark.parametrize(
    ("transitions", "guard", "outcome"),
    [
        ("deny transition Draft -> Shipped", "true", "warning"),
        ("deny transition Draft -> Shipped", "o.status !== S.Paid", "warning"),
        ("deny transition Draft -> Shipped", "o.status !== S.Draft", "pass"),
        ("deny transition * -> *", "true", "violation"),
        ("allow transition * -> *", "true", "pass"),
        (
            "allow transition * -> Shipped deny transition Draft -> *",
            "o.status == S.Draft",
            "violation",
        ),
        ("allow transition Paid -> Shipped", "o.status === S.Shipped", "violation"),
        ("allow transition Paid -> *", "o.status === S.Paid", "pass"),
        ("allow transition Paid -> Shipped", "o.status === Other.Thing", "violation"),
    ],
)
def test_wildcards_and_unknown_sources(transitions, guard, outcome, tmp_path):
    source = f"function f(o) {{ if ({guard}) o.status = S.Shipped; }}"
    verdict = judged(tmp_path, "a.ts", source, transitions)
    assert verdict["passed"] == (outcome != "violation")
    assert codes(verdict) == ["unknown_source_state"] * (outcome == "warning")


def test_the_advice_names_the_lawful_sources(tmp_path):
    (found,) = judged(tmp_path, "a.ts", "const f = o => { o.status = S.Cancelled }")["violations"]
    assert found["violation_id"].endswith(":Life:StateMachine:Order:status:src/a.ts")
    assert found["fix_hints"]["explanation"].endswith("Order.status is Draft or Paid.")
    assert found["detected"]["query"]["id"] == "Q"


@pytest.mark.parametrize(
    ("name", "source", "kind"),
    [
        ("a.go", "package a\nfunc f() { o.status = S.Paid }", "unsupported_language"),
        ("a.ts", "function f(o) { o.status = = S.Paid ) }", "syntax_error"),
        ("a.kt", "import a.B\nit's broken\nfun f(o: O) { o.status = S.Paid }\n", "syntax_error"),
    ],
)
def test_a_file_that_could_hide_a_write_is_a_gap(name, source, kind, tmp_path):
    coverage = judged(tmp_path, name, source)["coverage"]
    assert [(gap["kind"], gap["could_hide_violation"]) for gap in coverage["gaps"]] == [
        (kind, True)
    ]
    assert coverage["files_partly_read"] == 1


def test_a_vue_script_keeps_its_lines(tmp_path):
    source = "<template><p/></template>\n<script>\no.status = S.Paid\n</script>\n"
    assert offending_lines(judged(tmp_path, "a.vue", source)) == [3]
