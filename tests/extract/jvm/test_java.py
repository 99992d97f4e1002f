"""What a Java file's names mean."""

import pytest

from tests.extract.named import denied, edges, gaps, technologies
from tests.support import analyse

NEIGHBOURS = {f"p/{name}.java": f"package p; public class {name} {{}}" for name in "ABCD"}


def repository(code, **others):
    files = {f"{path.replace('_', '/')}.java": text for path, text in others.items()}
    return {**NEIGHBOURS, **files, "p/Main.java": f"package p;\n{code}\n"}


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        (
            "class M { int f(Object o) { return switch (o) { case A a when B.ok(a) -> 1; }; } }",
            "A B",
        ),
        ("class M { boolean f(Object o) { return o instanceof A(B b, C(var c)); } }", "A B C"),
        ("import module java.base;\nvoid main() { new A(); }", "A"),
        ("class M { Object f() { return A[]::new; } Object g = B.class; C[][] h; }", "A B C"),
        ("class M { <A> A f(A a) { return a; } B g() { class C {} return new C(); } }", "B"),
        ("class M { void f(Object A) { A.toString(); } void g() { B.run(); } int C; C c; }", "B C"),
        ("class M { void f() { { int A; } A.run(); for (var B : list) B.run(); } }", "A"),
        ("class M { Object f(M m) { return m.new A(); } class Inner { D d; } }", "D"),
        ("enum M { A, B; Object f() { return A.name() + C.x; } }", "C"),
        ("record M(A a) { M { B.check(a); } record A() {} }", "B"),
        ("class M extends A { class A {} }", "A"),
        ("class M { String s = " + '"a" + ' * 5000 + "A.x; }", "A"),
    ],
    ids=lambda value: value[:60],
)
def test_names(code, wanted):
    assert edges(repository(code), "p/Main.java") == set(wanted.split())
    assert gaps(repository(code), "p/Main.java") == []


@pytest.mark.parametrize(
    ("base", "code", "wanted"),
    [
        ("public static class A {}", "class M { Object o = new q.Base() { A a; }; }", "Base"),
        ("private static class A {}", "class M extends q.Base { A a; }", "Base A"),
        ("protected Object A;", "class M extends q.Base { int i = A.hashCode(); }", "Base"),
        ("public static class E {}", "import static q.Base.*; class M { E e; }", "Base"),
        ("public static int A;", "import static q.Base.A; class M { A a; }", "Base A"),
    ],
)
def test_members_of_other_types(base, code, wanted):
    files = repository(code, q_Base=f"package q; public class Base {{ {base} }}")
    assert edges(files, "p/Main.java") == set(wanted.split())


def test_a_wildcard_skips_what_its_package_keeps_to_itself():
    files = repository(
        "import q.*; import java.util.*; class M { List l; }", q_List="package q; class List {}"
    )
    assert edges(files, "p/Main.java") == set()


def test_two_wildcards_with_one_name_are_both_probable():
    files = repository(
        "import q.*; import r.*; class M { E e; }",
        q_One="package q; public class E {}",
        r_Two="package r; public class E {}",
    )
    assert edges(files, "p/Main.java") == {"One?", "Two?"}


def test_a_cycle_of_bases_ends():
    files = repository("class M extends E { A a; }", p_E="package p; class E extends M {}")
    assert edges(files, "p/Main.java") == {"E", "A"}


def test_a_module_declaration_names_its_services():
    files = {**NEIGHBOURS, "module-info.java": "module m { exports p; provides p.A with p.B; }"}
    assert edges(files, "module-info.java") == {"A", "B"}


def test_a_missing_type_of_our_own_package_is_a_gap():
    assert gaps(repository("import p.gen.Stub; import p.R;"), "p/Main.java") == [
        "unresolved_import"
    ]


def test_a_syntax_error_keeps_the_names_and_is_a_gap():
    found = analyse(repository("class M { A a; void f( { B.run(; "))["p/Main.java"]
    assert {fact.target_file for fact in found.facts} == {"p/A.java", "p/B.java"}
    assert found.status == "partly_read"


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        ("import redis.clients.jedis.Jedis; class M {}", {"redis": "probable"}),
        ("class M { Object o = new redis.clients.jedis.Jedis(); }", {"redis": "definite"}),
        ("import java.sql.*; class M { Timestamp t; }", {}),
        ("import java.sql.*; class M { Connection c; }", {"relational_db": "definite"}),
        (
            'import java.sql.*; class M { static final String U = "jdbc:postgresql://h/d";'
            " Connection c = DriverManager.getConnection(U); }",
            {"postgres": "definite"},
        ),
        ("import jakarta.persistence.*; @Entity class M { @Id long id; }", {}),
        ("import org.springframework.data.mongodb.core.mapping.Document; @Document class M {}", {}),
        (
            "import org.springframework.data.jpa.repository.JpaRepository;"
            " interface M extends JpaRepository<A, Long> {}",
            {"relational_db": "definite"},
        ),
    ],
)
def test_technologies(code, wanted):
    assert technologies(repository(code), "p/Main.java") == wanted


def test_a_repository_adds_its_own_driver():
    row = 'ecosystem = "maven"\nmodules = ["com.acme.kv"]\ntechnology = "redis"\nclients = ["Kv"]'
    files = repository("import com.acme.kv.*; class M { Kv kv; }")
    files[".archproof/drivers.toml"] = f"[[driver]]\n{row}\n"
    assert technologies(files, "p/Main.java") == {"redis": "definite"}


@pytest.mark.parametrize(
    ("glob", "wanted"),
    [
        ("org.springframework", {"A.java", "B.kt"}),
        ("org.springframework.web.*", {"A.java"}),
        ("org.spring", set()),
        ("java.sql", {"C.java"}),
        ("*", {"A.java", "B.kt"}),
    ],
)
def test_deny_package(tmp_path, glob, wanted):
    files = {
        "A.java": "import org.springframework.web.client.RestTemplate; class A {}",
        "B.kt": "val b = org.springframework.util.StopWatch()\n",
        "C.java": "class C { java.sql.Date d; int n = config.limits.MAX; }",
    }
    assert denied(tmp_path, files, glob) == wanted
