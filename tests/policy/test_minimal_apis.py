"""A `permission` judges minimal APIs as it does a controller's actions."""

from tests.policy.judging import marked_lines, offending_lines, verdict_of

SPEC = """
enum Role { Admin | Clerk }
data Invoice { id: Int }
component Web { paths: "src/**" }
permission Access on Invoice { allow Role.Admin -> delete }
"""
PROGRAM = """
var app = builder.Build();
app.MapDelete("/invoices/{id}", (int id) => Drop(id)); // BAD
app.MapDelete("/a/{id}", (Store<Invoice> store) => store.Drop()).RequireAuthorization(); // BAD
app.MapDelete("/notes/{id}", (int id) => Drop(id));
app.MapGet("/invoices", () => All());
app.MapDelete("/b/invoices", [Authorize(Roles = "Admin")] () => Drop());
app.MapDelete("/c/invoices", () => Drop()).WithTags("x")
   .RequireAuthorization(policy => policy.RequireRole("Admin"));
app.MapDelete("/d/invoices", () => Drop()).RequireAuthorization(p => p.RequireRole("Clerk")); // BAD
app.MapMethods("/e/invoices", new[] { "DELETE" }, () => Drop()); // BAD
app.MapPost("/f", () => Drop()).WithName("DeleteInvoice"); // BAD
app.MapDelete("/g", Forget); // BAD
var admin = app.MapGroup("/admin").RequireAuthorization(new AuthorizeAttribute { Roles = "Admin" });
var inner = admin.MapGroup("/invoices");
inner.MapDelete("/{id}", (int id) => Drop(id));
inner.MapDelete("/{id}/{force}", (int id) => Drop(id)).AllowAnonymous(); // BAD
var later = app.MapGroup("/h/invoices");
later.MapDelete("/", () => Drop());
later.RequireAuthorization(p => p.RequireRole(Roles.Admin));
var sometimes = app.MapGroup("/i/invoices");
if (secure) sometimes.RequireAuthorization(p => p.RequireRole("Admin"));
sometimes.MapGet("/", () => All()).RequireAuthorization(p => p.RequireRole("Admin"));
sometimes.MapDelete("/", () => Drop()); // BAD
static void Forget(Invoice invoice) { }

[Authorize(Roles = "Admin")]
static class Api {
  public static void Map(IEndpointRouteBuilder routes) {
    routes.MapDelete("/j", Remove); // BAD
    routes.MapDelete("/k", Api.DeleteInvoice).RequireAuthorization(p => p.RequireRole("Admin"));
    routes.MapDelete(Purge, "/l");
  }
  private static void Remove(Invoice invoice) { }
  public static void DeleteInvoice(int id) { }
  [Authorize(Roles = "Admin")] static void Purge(Invoice invoice) { }
}
"""


def test_exactly_the_marked_endpoints_lack_the_role(tmp_path):
    verdict = verdict_of(tmp_path, {"architecture.ag": SPEC, "src/Program.cs": PROGRAM})
    assert offending_lines(verdict) == marked_lines(PROGRAM)
    assert verdict["coverage"]["gaps"] == []


def test_a_handler_in_another_file_is_a_gap(tmp_path):
    files = {
        "architecture.ag": SPEC,
        "src/Program.cs": 'app.MapDelete("/a/{id}", Handlers.Remove);',
        "src/Handlers.cs": "static class Handlers { public static void Remove(Invoice i) { } }",
    }
    gaps = verdict_of(tmp_path, files)["coverage"]["gaps"]
    assert [(gap["file"], gap["line"]) for gap in gaps] == [("src/Program.cs", 1)]
