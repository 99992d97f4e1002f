"""However a handler is written, renaming `total` on the wire is seen."""
# ruff: noqa: E501

import pytest

from tests.links.handlers.edits import changes

GO = """package main
import ("encoding/json"; "net/http"; "{0}")
type Order struct {{ Total int `json:"total"` }}
type Page[T any] struct {{ Items []T `json:"items"` }}
func load() (Order, error) {{ return Order{{}}, nil }}
{1}
"""
DOTNET = """var app = WebApplication.Create();
{0};
public class Order {{ [JsonPropertyName("total")] public int Sum {{ get; set; }} }}
public class Shop : DbContext {{ public DbSet<Order> Orders => Set<Order>(); }}
"""
SPRING = """import org.springframework.web.bind.annotation.*;
@RestController class Api {{ @GetMapping("/a") {0} }}
{1}
"""
LOMBOK = "@Getter @Builder class Order { private int total; }"
EXPRESS = "import express from 'express';\nimport {{ z }} from 'zod';\nconst app = express();\n{0}"
FASTAPI = "from fastapi import *\nfrom fastapi import FastAPI\napp = FastAPI()\n{0}"
MODEL = "from pydantic import BaseModel\nclass Order(BaseModel):\n    total: int\n"
GIN, ECHO = "github.com/gin-gonic/gin", "github.com/labstack/echo/v4"
WRITER = "w http.ResponseWriter, r *http.Request"
STYLES = {
    "echo": ("a.go", GO.format(ECHO, 'func main() { echo.New().GET("/a", func(c echo.Context) error { o, _ := load(); return c.JSON(http.StatusOK, &o) }) }')),
    "fiber": ("a.go", GO.format("github.com/gofiber/fiber/v2", 'func main() { fiber.New().Get("/a", func(c *fiber.Ctx) error { return c.Status(200).JSON(Order{}) }) }')),
    "generic": ("a.go", GO.format(GIN, 'func main() { gin.New().GET("/a", func(c *gin.Context) { c.JSON(200, Page[Order]{}) }) }')),
    "appended": ("a.go", GO.format(GIN, 'func h(c *gin.Context) { all := make([]Order, 0); all = append(all, Order{}); c.IndentedJSON(200, gin.H{"data": all}) }\nfunc main() { gin.New().GET("/a", h) }')),
    "marshalled": ("a.go", GO.format("github.com/gorilla/mux", f'func h({WRITER}) {{ var o Order; b, _ := json.Marshal(o); w.Write(b) }}\nfunc main() {{ mux.NewRouter().HandleFunc("/a", h).Methods("GET") }}')),
    "wrapped": ("a.go", GO.format("github.com/go-chi/chi/v5", f'func h() http.HandlerFunc {{ return func({WRITER}) {{ json.NewEncoder(w).Encode([]Order{{}}) }} }}\nfunc auth(next http.HandlerFunc) http.HandlerFunc {{ return func({WRITER}) {{ next(w, r) }} }}\nfunc main() {{ chi.NewRouter().Get("/a", auth(h())) }}')),
    "unmarshalled": ("a.go", GO.format("io", f'func main() {{ http.HandleFunc("POST /a", func({WRITER}) {{ b, _ := io.ReadAll(r.Body); o := new(Order); json.Unmarshal(b, o) }}) }}')),
    "made": ("a.cs", DOTNET.format('app.MapGet("/a", () => new Order { Sum = 1 })')),
    "queried": ("a.cs", DOTNET.format('app.MapGet("/a", async (Shop db) => await db.Orders.Where(o => true).ToListAsync())')),
    "matched": ("a.cs", DOTNET.format('app.MapGet("/a", () => Find() is Order o ? Results.Ok(o) : Results.NotFound())')),
    "posted": ("a.cs", DOTNET.format('app.MapPost("/a", (Order o, Shop db) => Results.Created("/a"))')),
    "produced": ("a.cs", DOTNET.format('[Route("a")] class AController { [HttpGet, ProducesResponseType(typeof(Order[]), 200)] public IActionResult Get() => Ok(Find()); }')),
    "built": ("A.java", SPRING.format("ResponseEntity<?> a() { return ResponseEntity.ok(Order.builder().build()); }", LOMBOK)),
    "raw": ("A.java", SPRING.format("Reply a() { return Reply.of(new Order()); }", LOMBOK + " record Reply<T>(T data) { static <T> Reply<T> of(T data) {} }")),
    "put": ("A.java", SPRING.format('Map<String, Object> a() { Map<String, Object> m = new HashMap<>(); m.put("total", 1); return m; }', "")),
    "projected": ("A.java", SPRING.format("Optional<Order> a() {}", 'interface Order { @JsonProperty("total") int getSum(); }')),
    "subtype": ("A.java", SPRING.format("Doc a() {}", "@JsonSubTypes({@JsonSubTypes.Type(value = Order.class)}) class Doc {} class Order extends Doc { public int total; }")),
    "unwrapped": ("A.java", SPRING.format("Doc a() {}", LOMBOK + " record Doc(@JsonUnwrapped Order order) {}")),
    "bound": ("A.java", SPRING.format("void a(Order filter) {}", "@Data class Order { private Integer total; }")),
    "typed": ("a.ts", EXPRESS.format("interface Order { total: number }\napp.get('/a', async (req, res) => { const o: Order = await load(); res.json(o) })")),
    "parsed": ("a.ts", EXPRESS.format("const Order = z.object({ total: z.number() })\napp.get('/a', (req, res) => { res.send(Order.parse(load())) })")),
    "safe": ("a.ts", EXPRESS.format("const Order = z.object({ total: z.number() })\napp.post('/a', (req, res) => { const { data } = Order.safeParse(req.body) })")),
    "whole": ("a.ts", EXPRESS.format("const S = z.object({ body: z.object({ total: z.number() }) })\napp.post('/a', validate(S), (req, res) => {})")),
    "mapped": ("a.js", EXPRESS.format("app.get('/a', wrap(async (req, res) => { try { res.json(rows.map((r) => ({ total: r.n }))) } catch (e) { res.json({ e }) } }))")),
    "hono": ("a.ts", "import { Hono } from 'hono'\nnew Hono().get('/a', (c) => c.json({ total: 1 }, 201))"),
    "fastify": ("a.ts", "import Fastify from 'fastify'\nFastify().get('/a', async () => ({ total: 1 }))"),
    "zod class": ("a.ts", "import { Controller } from '@nestjs/common'\nimport { z } from 'zod'\nconst S = z.object({ total: z.number() })\nclass Dto extends createZodDto(S) {}\n@Controller() class A { @Post('a') a(@Body() b: Dto) {} }"),
    "literal": ("a.py", FASTAPI.format('@app.get("/a")\nasync def a() -> dict[str, int]:\n    return {"total": 1}')),
    "instance": ("a.py", FASTAPI.format(MODEL + '@app.get("/a")\ndef a():\n    return [Order(**row) for row in rows()]')),
    "forward": ("a.py", FASTAPI.format('@app.get(\n"/a",\nresponse_model=Optional[List["Order"]])\ndef a(): ...\n' + MODEL)),
    "root": ("a.py", FASTAPI.format(MODEL + 'class All(RootModel[list[Order]]): ...\n@app.get("/a")\ndef a() -> All: ...')),
    "union": ("a.py", FASTAPI.format(MODEL + 'class No(BaseModel):\n    why: str\ntype Either = Order | No\n@app.get("/a")\ndef a() -> Either: ...')),
    "embedded": ("a.py", FASTAPI.format('@app.post("/a")\ndef a(total: int = Body(embed=True)): ...')),
    "form": ("a.py", FASTAPI.format('@app.post("/a")\ndef a(total: Annotated[int, Form()]): ...')),
    "added": ("a.py", FASTAPI.format(MODEL + 'def a(): ...\napp.add_api_route("/a", a, response_model=Order)')),
}  # fmt: skip


@pytest.mark.parametrize("style", STYLES)
def test_a_renamed_key_is_removed(style):
    path, text = STYLES[style]
    assert ".total was removed" in changes({path: text, "go.mod": "module a"}, {"total": "sum"})
