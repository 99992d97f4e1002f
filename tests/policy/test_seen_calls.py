"""A query sees a call wherever it stands. A lowering that dropped one would give a wrong pass."""

import re

import pytest

from archproof.extract.behaviour.reading import BEHAVIOUR
from archproof.model.behaviour import Act

# Each `seen` stands in a place of its own.
SOURCES = {
    ".py": """
@seen()
class A(seen()):
    x: T = seen()
    def f(self, a=seen()):
        f"{seen()}"
        seen(), seen()
        o.a, b = seen()
        o.n += seen()
        assert 0 < seen() <= 1.5, seen()
        try: raise seen()
        except seen() as e: seen()
        else: seen()
        finally: seen()
        match seen():
            case 1 if seen(): seen()
        with suppress(seen()): yield -seen()
        return [seen() for a in seen() if seen()]
""",
    ".ts": """
class A extends seen() { @seen() [seen()] = seen(); static { seen() } set s(v) { seen() } }
function f({a = seen()}, [b = seen()]) {
  ({a: seen().b} = seen());
  out: for (let i = seen(); i < seen(); i++, seen()) do { seen() } while (seen());
  switch (seen()) { case seen(): seen(); default: throw seen() }
  try { seen() } catch ({e}) { seen() } finally { seen() }
  o.a ??= seen(); delete seen().a; void seen(); new (seen())(seen());
}
""",
    ".java": """
class A {
  int[] a = new int[seen()];
  record R(int a) { R { seen(); } }
  enum E { X(seen()) { void g() { seen(); } } }
  void f() {
    assert seen() : seen();
    switch (seen()) { case B b when seen() -> seen(); default -> throw seen(); }
    try (var r = seen()) { seen(); } catch (E e) { seen(); } finally { seen(); }
    new T(seen()) { void g() { seen(); } };
  }
}
""",
    ".kt": """
class A(val a: S = seen()) : B(seen()), I by seen() {
  var p: S = seen()
    get() = seen()
    set(v) { seen() }
  init { seen() }
  constructor(z: Z) : this(seen()) { seen() }
  fun f() {
    loop@ while (!seen()) { seen() }
    when (seen(1)) { seen() -> seen(); in seen() -> seen(); else -> throw seen() }
    for ((k, v) in seen()) o?.let { seen() }
  }
}
""",
    ".cs": """
record R(int a) : B(seen());
class A {
  S P { get { return seen(); } set { seen(); } } = seen();
  S this[int i] { get => seen(); }
  ~A() { seen(); }
  void F() {
    var l = new List<X>(seen()) { seen() };
    var o = new O { A = { B = seen() } };
    seen()?[seen()].Go(); o.M[seen(), seen()] = new int[seen()];
    try { seen(); } catch (E e) when (seen()) { seen(); }
    o.S = seen() switch { 1 when seen() => seen(), _ => throw seen() };
  }
}
""",
}


def acts_in(suffix, source):
    acts, _, _, damage = BEHAVIOUR.read(suffix, source.encode())
    assert damage == []
    return [Act(*act) for act in acts]


@pytest.mark.parametrize("suffix", SOURCES)
def test_each_call_is_recorded_once(suffix):
    source = SOURCES[suffix]
    written = [source.count("\n", 0, call.start()) + 1 for call in re.finditer("seen", source)]
    calls = [act for act in acts_in(suffix, source) if act.properties.get("callee") == "seen"]
    assert sorted(call.line for call in calls) == written


def test_a_chain_of_conditions_may_be_longer_than_the_stack_is_deep():
    arms = "".join(f"if (o.s === {n}) o.t = {n}; else\n" for n in range(1100))
    acts = acts_in(".ts", f"function f(o) {{ {arms} o.t = -1 }}")
    assert [act.properties["value"] for act in acts] == [*map(str, range(1100)), "-1"]
    assert ("is", ("o", "s"), "==", "1099") in acts[-2].guard
