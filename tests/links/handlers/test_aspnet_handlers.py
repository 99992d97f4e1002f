"""The shapes of ASP.NET's controllers and minimal APIs."""

import pytest

from tests.links.handlers.edits import changes

FILES = {
    "Shop.csproj": "<Project><PropertyGroup><Nullable>enable</Nullable></PropertyGroup></Project>",
    "Models.cs": """public enum State { Open, Paid }
public class Order {
  public int Total { get; set; }
  [JsonPropertyName("remark")] public string Note { get; set; }
  public State State { get; init; }
  public decimal Tax => 1;
  public int Hidden;
}
public record Draft(string Code, [Range(1, 9)] int Count);
public record Receipt(long Number);
public record Line(int UnitPrice);
public record Paging(int Size = 10);
public interface IOrders { Task<Receipt> Place(Draft draft); }
""",
    "Api.cs": """using Microsoft.AspNetCore.Mvc;
[ApiController, Route("orders")]
public class OrdersController(IOrders orders) : ControllerBase {
  [HttpGet] public async Task<ActionResult<IEnumerable<Order>>> All([FromQuery] string? q) {}
  [HttpPost] public async Task<IActionResult> Add(Draft draft, CancellationToken token) {
    if (draft.Count > 5) return BadRequest(new { error = "many" });
    var receipt = await orders.Place(draft);
    return CreatedAtAction("Get", new { id = 1 }, receipt);
  }
}""",
    "Program.cs": """var builder = WebApplication.CreateBuilder(args);
var app = builder.Build();
app.MapGet("/lines", Lines.All);
app.MapGet("/count", (IOrders orders, int? shop) => Results.Ok(new { Open = 1, shop }));
app.MapGet("/other", () => Other()).Produces<Line>();
static class Lines {
  public static Task<Results<Ok<Line[]>, NotFound>> All([AsParameters] Paging paging) {}
}""",
}
OPTIONS = "builder.Services.ConfigureHttpJsonOptions(o => o.SerializerOptions.{});\nvar app"


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({"int Total": "int Sum"}, "response[].total was removed"),
        ({"public int Total": '[JsonPropertyName("total")] public int Sum'}, ""),
        ({"public int Total": "[JsonIgnore] public int Total"}, "response[].total was removed"),
        ({"public int Total": "internal int Total"}, "response[].total was removed"),
        ({"int Total": "int? Total"}, "response[].total may now be null"),
        ({"string Note": "string Text", "public int Hidden;": "", "Paid": "Done"}, ""),
        ({"public decimal Tax => 1;": ""}, "response[].tax was removed"),
        (
            {"var app": OPTIONS.format("Converters.Add(new JsonStringEnumConverter())")},
            "response[].state changed from integer to string",
        ),
        (
            {"var app": OPTIONS.format("PropertyNamingPolicy = JsonNamingPolicy.SnakeCaseLower")},
            "response.unitPrice was removed; response[].unitPrice was removed",
        ),
        ({"long Number": "long Code"}, "response.number was removed"),
        ({"error =": "message ="}, ""),
        ({"Open = 1, ": ""}, "response.open was removed"),
        ({"int Count": "int Count, string Shop"}, "request.shop is newly required"),
        ({"int Count": "int Count, string? Shop, int More"}, ""),
        ({"string Code": "string CODE"}, ""),
        ({"1, 9": "1, 5"}, "request.count changed its maximum from 9 to 5"),
        ({"string? q": "string q"}, "query.q is newly required"),
        ({"[FromQuery] string? q": '[FromQuery(Name = "q")] string? text'}, ""),
        ({"int Size = 10": "int Size"}, "query.size is newly required"),
    ],
)
def test_aspnet(edits, expected):
    assert changes(FILES, edits) == expected


VERSIONS = """var app = WebApplication.Create();
v1.MapGet("/a", Old);
v2.MapGet("/a", New);
static First Old() {}
static Second New(int? page) {}
record First(int Total);
record Second(int Total, int Tax);
"""


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({'"/a", Old': '"/a", _', '"/a", New': '"/a", Old', '"/a", _': '"/a", New'}, ""),
        ({"Old": "Former", "New": "Later"}, ""),
        ({"(int Total)": "(int Sum)"}, "response.total was removed"),
    ],
)
def test_each_version_of_an_endpoint_is_compared_with_itself(edits, expected):
    assert changes({"Program.cs": VERSIONS}, edits) == expected
