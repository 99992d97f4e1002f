"""The shapes of Spring's controllers, in Java and Kotlin."""

import pytest

from tests.links.handlers.edits import changes, state

JAVA = {
    "src/main/resources/application.properties": "server.port=80\n",
    "src/main/java/Api.java": """import org.springframework.web.bind.annotation.*;
@RestController
class Api {
  private final Orders orders;
  @GetMapping("/orders")
  ResponseEntity<List<Order>> all(@RequestParam(required = false) String q, Principal user) {}
  @PostMapping("/orders")
  public ResponseEntity<?> add(@Valid @RequestBody Draft draft) {
    if (draft == null) return ResponseEntity.badRequest().body(Map.of("error", "none"));
    return ResponseEntity.status(HttpStatus.CREATED).body(orders.place(draft));
  }
  @GetMapping("/lines") Page<Line> lines() {}
  @GetMapping("/notes") Envelope<Note> notes() {}
}""",
    "src/main/java/Orders.java": "interface Orders { Receipt place(Draft draft); }",
    "src/main/java/Receipt.java": "record Receipt(long number) {}",
    "src/main/java/Note.java": "record Note(String text) {}",
    "src/main/java/Base.java": "class Base<K> { private K id; public K getId() { return id; } }",
    "src/main/java/State.java": 'enum State { OPEN, @JsonProperty("paid") PAID }',
    "src/main/java/Line.java": "@Data class Line { int unitPrice; private boolean isGift; }",
    "src/main/java/Order.java": """public class Order extends Base<Long> {
  private int total;
  private String secret;
  @JsonProperty("remark") private String note;
  public State state;
  public int getTotal() { return total; }
}""",
    "src/main/java/Draft.java": "record Draft(@Size(max = 8) String code, Integer count) {}",
}


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({"getTotal": "getSum"}, "response[].total was removed"),
        ({"private int total": "private int sum", "return total": "return sum"}, ""),
        ({"private int total": "@JsonIgnore private int total"}, "response[].total was removed"),
        ({"public int getTotal": '@JsonProperty("total") public int getSum'}, ""),
        ({"private String secret;": ""}, ""),
        ({"String note": "String comment"}, ""),
        (
            {'("remark")': '(value = "remark", access = Access.WRITE_ONLY)'},
            "response[].remark was removed",
        ),
        (
            {"public class Order": '@JsonIgnoreProperties({"id"}) class Order'},
            "response[].id was removed",
        ),
        ({"Base<Long>": "Base<String>"}, "response[].id changed from integer to string"),
        ({"PAID": "DONE"}, ""),
        ({"OPEN": "NEW"}, "response[].state may now be NEW"),
        ({"isGift": "gift"}, ""),
        (
            {"@Data": "@Data @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)"},
            "response.content[].unitPrice was removed",
        ),
        (
            {"server.port=80": "spring.jackson.property-naming-strategy=SNAKE_CASE"},
            "response.content[].unitPrice was removed",
        ),
        (
            {"public State": "@JsonInclude(Include.NON_NULL) public State"},
            "response[].state may now be missing",
        ),
        ({"ResponseEntity<List<Order>>": "Flux<Order>"}, ""),
        ({"long number": "long code"}, "response.number was removed"),
        ({'"error"': '"message"'}, ""),
        ({"String text": "String body"}, "gap at response"),
        (
            {"Integer count": "@NotNull Integer count"},
            "request.count is newly required",
        ),
        ({"Integer count": "@NotNull Integer count", "@Valid ": ""}, ""),
        ({"Integer count": '@JsonAlias("count") Integer amount, String more'}, ""),
        ({"max = 8": "max = 4"}, "request.code changed its maxLength from 8 to 4"),
        ({"(required = false)": ""}, "query.q is newly required"),
        ({"(required = false) String q": '(name = "q", defaultValue = "") String text'}, ""),
    ],
)
def test_java(edits, expected):
    assert changes(JAVA, edits) == expected


KOTLIN = """import org.springframework.web.bind.annotation.*
enum class State { OPEN, PAID }
data class Order(val total: Int, @JsonProperty("remark") val note: String, val state: State)
data class Draft(val code: String, val count: Int = 1) {
    val size: Int get() = 1
}
class Orders { fun all(): List<Order> = listOf() }
@RestController
class Api(private val orders: Orders) {
    @GetMapping("/orders")
    fun all(@RequestParam q: String?) = orders.all()

    @PostMapping("/orders")
    suspend fun add(@RequestBody draft: Draft) {}
}
"""


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({"val total: Int": "val total: Int?"}, "response[].total may now be null"),
        ({"val total": "private val total"}, "response[].total was removed"),
        ({"val total": '@get:JsonProperty("total") val sum', "val note": "val text"}, ""),
        ({"OPEN,": '@JsonProperty("OPEN") NEW,'}, ""),
        ({"val size": "val length"}, ""),
        ({"Int = 1": "Int"}, "request.count is newly required"),
        ({"Int = 1": "Int = 1, val more: String?"}, ""),
        ({"q: String?": "q: String"}, "query.q is newly required"),
    ],
)
def test_kotlin(edits, expected):
    assert changes({"Api.kt": KOTLIN}, edits) == expected


MEMBERS = """import org.springframework.web.bind.annotation.*;
@RestController class Api { @PostMapping("/a") O echo(@RequestBody O o) {} }
@JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
@JsonIgnoreProperties(value = {"gone", "two_words"})
class O {
  private int hidden; int pkg; public int pubField; public transient int tr;
  public int gone; public int twoWords;
  private int withGetter; public int getWithGetter() {}
  public int getURL() {} public int getXCoord() {}
  public int getMyXMLFile() {} public int getLine2Text() {}
  protected int getProt() {} int getPkgG() {}
  public boolean isOn() {} public String isText() {} public void getVoid() {}
  private String pw;
  @JsonIgnore public String getPw() {} @JsonProperty public void setPw(String p) {}
  @JsonIgnore private int ig; public int getIg() {}
  @JsonProperty("renamedOne") private int r;
  public void setOnlyIn(int a) {}
  @JsonProperty(access = JsonProperty.Access.READ_ONLY) public int ro;
  @JsonProperty(access = JsonProperty.Access.WRITE_ONLY) public int wo;
}"""


def test_the_keys_are_those_that_jackson_writes_and_reads():
    """Jackson 2.22 gave these keys for the same class."""
    repository, routes = state({"Api.java": MEMBERS})
    [shape] = repository.shapes_of(routes).values()
    written, read = (" ".join(sorted(each["O"]["properties"])) for each in shape["$defs"].values())
    assert written == "line2_text my_xmlfile on pub_field renamedOne ro url with_getter xcoord"
    assert read == "only_in pub_field pw renamedOne with_getter wo"
