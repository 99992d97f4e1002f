"""DI and permission rules."""

import pytest

from tests.policy.judging import idle, marked_lines, offending_lines, verdict_of

COMPONENTS = 'component Pages { paths: "pages/**" } component Store { paths: "store/**" }\n'


def judged(root, rule, files):
    return verdict_of(root, {"architecture.ag": f"{COMPONENTS}di_policy D {{ {rule} }}", **files})


def wired(*lines):
    return {"Program.cs": "\n".join(f"builder.Services.{line};" for line in lines)}


CAPTIVES = {
    "typeof": {
        "pages/A.cs": "class Cache(IRepo<Order> repo) {} class Repo<T> {}",
        **wired("AddSingleton(typeof(Cache))", "AddScoped(typeof(IRepo<>), typeof(Repo<>))"),
    },
    "factory": {
        "pages/A.cs": "class Cache { public Cache(IEnumerable<Shop.IRepo>? all) {} }",
        **wired("TryAddSingleton<ICache>(sp => new Cache(null))", "AddScoped<IRepo, Outside>()"),
    },
    "context": {
        "pages/A.cs": "class Job { public Job(Db db) {} } class Db {}",
        **wired("AddHostedService<Job>().AddDbContext<Db>(o => o.UseNpgsql(url))"),
    },
    "spring": {
        "pages/A.java": "@Service class Cache { @Autowired private Repo repo; }",
        "store/B.java": '@Component @Scope("request") class Sql implements Repo {}',
    },
    "guice": {
        "pages/A.java": """class Cache { @Inject Cache(Repo repo) {} }
        class M { void configure() { bind(Cache.class).in(Singleton.class);
          bind(Repo.class).to(Sql.class).in(RequestScoped.class); } }""",
    },
    "kotlin": {
        "pages/A.kt": "@Service\nclass Cache(private val repo: Repo)\n",
        "store/B.kt": '@Component\n@Scope("request")\nclass Sql : Repo\n',
    },
    "koin": {
        "pages/A.kt": "class Cache(val repo: Repo)\nval m = module {\n"
        "  single { Cache(get()) }\n  scoped<Repo> { Sql() }\n}\n",
    },
    "nest": {
        "pages/a.ts": """@Injectable() export class Cache { constructor(private repo: Repo) {} }
        @Injectable({ scope: Scope.REQUEST }) export class Repo {}""",
    },
    "inversify": {
        "pages/a.ts": """class Cache { constructor(repo: Repo) {} }
        c.bind(Cache).toSelf().inSingletonScope(); c.bind<Repo>(R).to(Sql).inRequestScope();""",
    },
    "python": {
        "pages/a.py": "class Cache:\n  def __init__(self, repo: 'Repo | None'): ...\n"
        "cache = providers.Singleton(Cache)\nrepo = providers.ContextLocalSingleton(Repo)\n",
    },
}


@pytest.mark.parametrize("container", CAPTIVES)
def test_a_captive_dependency(container, tmp_path):
    rules = "deny lifetime singleton -> scoped  deny lifetime scoped -> singleton"
    (found,) = judged(tmp_path, rules, CAPTIVES[container])["violations"]
    assert found["rule_id"] == "D:DenyLifetime:singleton:scoped"
    assert found["detected"]["file"].startswith("pages/")


@pytest.mark.parametrize(("inner", "is_broken"), [("Middle", True), ("Unrelated", False)])
def test_a_chain_of_lifetimes_follows_connected_services(inner, is_broken, tmp_path):
    bare = "Unrelated" if inner == "Middle" else "Middle"
    files = wired(
        "AddSingleton<Top>()",
        "AddTransient<Middle>()",
        "AddTransient<Unrelated>()",
        "AddScoped<End>()",
    )
    files["pages/A.cs"] = f"class Top(Middle m) {{}} class {inner}(End e) {{}} class {bare} {{}}"
    verdict = judged(tmp_path, "deny lifetime_reach singleton -> scoped", files)
    paths = [each["detected"]["path"] for each in verdict["violations"]]
    assert paths == [["Top (singleton)", "Middle (transient)", "End (scoped)"]] * is_broken


@pytest.mark.parametrize(("implementation", "is_broken"), [("Sql", True), ("Fake", False)])
def test_a_parameter_resolves_to_its_registered_implementation(implementation, is_broken, tmp_path):
    files = {
        "pages/A.cs": "class Page(IRepo repo) {} class Fake : IRepo {} record Row(Sql sql);",
        "store/B.cs": "interface IRepo {} class Sql : IRepo {}",
        "tests/Wiring.cs": "services.AddScoped<IRepo, Sql>();",
        **wired(f"AddScoped<IRepo, {implementation}>()"),
    }
    assert judged(tmp_path, "deny inject Pages -> Store", files)["passed"] != is_broken


@pytest.mark.parametrize(("used", "is_broken"), [("Store", True), ("Other", False)])
def test_namesakes_are_told_apart_by_what_the_file_imports(used, is_broken, tmp_path):
    files = {
        "pages/A.cs": f"using {used};\nnamespace Pages;\nclass Page(Repo repo) {{}}",
        "store/B.cs": "namespace Store;\npublic class Repo {}",
        "other/B.cs": "namespace Other;\npublic class Repo {}",
    }
    assert judged(tmp_path, "deny inject Pages -> Store", files)["passed"] != is_broken


@pytest.mark.parametrize(
    "files",
    [
        {
            "pages/page.ts": "import { Repo } from '../store';\n"
            "@Injectable() export class Page { constructor(private repo: Repo) {} }",
            "pages/repo.ts": "@Injectable() export class Repo {}",
            "store/index.ts": "export * from './repo';",
            "store/repo.ts": "@Injectable() export class Repo {}",
        },
        {
            "pages/Page.java": "package pages; @Service class Page { Page(store.Repo repo) {} }",
            "pages/Repo.java": "package pages; @Service class Repo {}",
            "store/Repo.java": "package store; @Service public class Repo {}",
        },
    ],
    ids=["barrel", "full name"],
)
def test_a_namesake_in_the_same_folder_hides_no_injection(files, tmp_path):
    assert not judged(tmp_path, "deny inject Pages -> Store", files)["passed"]


def test_resolving_a_service(tmp_path):
    source = """class A { void F() {
  sp.GetRequiredService<Shop.IRepo>(); // BAD
  scope?.ServiceProvider.GetService<IRepo>(); // BAD
  sp.GetService(typeof(IRepo)); // BAD
  sp.GetService<IRepository>(); // sp.GetService<IRepo>();
} }"""
    verdict = judged(tmp_path, "deny resolve IRepo from Pages", {"pages/A.cs": source})
    assert offending_lines(verdict) == marked_lines(source)


def test_a_lifetime_rule_without_registrations_says_so(tmp_path):
    verdict = judged(tmp_path, "deny lifetime singleton -> scoped", {"pages/A.cs": "class A {}"})
    assert "registered" in idle(verdict)["D:DenyLifetime:singleton:scoped"]


PERMISSIONS = {
    "allow Role.Admin -> delete": """class C {
  [Authorize(Roles = "Clerk, Admin")] [HttpDelete] public Invoice A() => x;
  [HttpDelete] public Invoice B() => x; // BAD
  [Authorize] public void DeleteAll(Invoice i) {} // BAD
  [Authorize(Roles = "Clerk")] public void DeleteInvoice(int id) {} // BAD
  [Authorize(Roles = nameof(Role.Admin))] [HttpDelete] public Invoice D() => x;
  [Authorize(Roles = "Role__Admin")] [HttpDelete] public Invoice E() => x;
  [HttpDelete] public Invoice F() { if (!User.IsInRole("Admin")) throw x; return y; }
  [HttpDelete] public Invoice G() { /* User.IsInRole("Admin") */ return y; } // BAD
  [HttpGet] public Invoice Read() => x;
  [HttpDelete] public Receipt Other() => x;
}
[Authorize(Roles = "Role.Admin")] class D {
  [HttpDelete] public Invoice A() => x;
  [AllowAnonymous] [HttpDelete] public Invoice B() => x; // BAD
}""",
    "allow Role.Admin -> *": """class C {
  public Invoice GetOne() => x; // BAD
  [HttpPatch] public Invoice B() => x; // BAD
  public Invoice Getaway() => x;
}""",
    "allow * -> read  allow Role.Admin -> write | approve": """class C {
  [HttpGet] public Invoice A() => x;
  [HttpPost] public Invoice B() => x; // BAD
  public Invoice EditIt() => x; // BAD
  public Invoice Approve() => x; // BAD
}""",
    "deny Role.Clerk -> delete": """class C {
  [Authorize(Roles = "Admin,Clerk")] [HttpDelete] public Invoice A() => x; // BAD
  [Authorize(Roles = "Admin")] [HttpDelete] public Invoice B() => x;
  [HttpDelete] public Invoice Open() => x; // BAD
  [HttpDelete] public Invoice D() { if (User.IsInRole("Clerk")) return Forbid(); return x; }
}""",
}
ROLES = "enum Role { Admin | Clerk } data Invoice { owner: UUID }\n" + COMPONENTS


@pytest.mark.parametrize("rules", PERMISSIONS)
def test_each_method_is_judged_by_itself(rules, tmp_path):
    spec = f"{ROLES}permission P on Invoice {{ {rules} }}"
    verdict = verdict_of(tmp_path, {"architecture.ag": spec, "pages/C.cs": PERMISSIONS[rules]})
    assert offending_lines(verdict) == marked_lines(PERMISSIONS[rules])


def test_a_second_block_counts_and_when_is_said_to_be_unchecked(tmp_path):
    spec = ROLES + "permission P on Invoice { allow Role.Admin -> read when owner }"
    spec += "permission Second on Invoice { allow Role.Admin -> delete }"
    source = "class C { [HttpDelete] public Invoice A() => x; }"
    verdict = verdict_of(tmp_path, {"architecture.ag": spec, "pages/C.cs": source})
    assert [each["invariant"] for each in verdict["violations"]] == ["Second"]
    assert "`when owner`" in verdict["coverage"]["unchecked_rules"][0]["reason"]


def test_what_stands_outside_an_if_directive_counts_once(tmp_path):
    spec = ROLES + "permission P on Invoice { allow Role.Admin -> delete }"
    spec += "di_policy W { deny resolve Clock from Pages }"
    source = "class C { [HttpDelete] public Invoice A() => p.GetService<Clock>();\n"
    source += "#if DEBUG\nint a;\n#else\nint b;\n#endif\n}"
    verdict = verdict_of(tmp_path, {"architecture.ag": spec, "pages/C.cs": source})
    assert [len(each["occurrences"]) for each in verdict["violations"]] == [1, 1]


def test_a_controller_s_name_makes_a_method_probably_about_its_data(tmp_path):
    files = {
        "architecture.ag": """
            enum Role { Admin }
            data Invoice { id: Int }
            component Api { paths: "**" }
            permission P on Invoice { allow Role.Admin -> delete }
        """,
        "A.cs": "class InvoicesController { [HttpDelete] public void Drop(int n) { s.Drop(n); } }",
    }
    verdict = verdict_of(tmp_path, files)
    assert verdict["passed"] and verdict["warnings"][0]["code"] == "probable_violation"
    assert verdict_of(tmp_path, request={"options": {"strict": True}})["violations"]
