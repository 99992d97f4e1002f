"""A declared type's fields, under the names that they have on the wire."""

import pytest

from archproof.extract.endpoints.data_types.declared import data_type
from archproof.extract.endpoints.evaluation import modules
from archproof.extract.endpoints.evaluation.exploration import Exploration
from archproof.extract.endpoints.evaluation.interpreter import Sources
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.scans import ScanIndex
from archproof.extract.project import RecordingProject
from archproof.languages import running_language
from archproof.model.budget import Site
from archproof.source.overlay import Overlay


def resolve(files, text):
    """`text` is written in the first file."""
    path = next(iter(files))
    language = running_language(path)
    project = RecordingProject(Overlay(None, {p: t.encode() for p, t in files.items()}), None)
    index = ScanIndex(project, language)
    sources = Sources(project, language.family, index, index.resolver(project))
    interpreter = Exploration(sources, Rules(), may_grow=False)
    with interpreter.budget.in_use(), interpreter.budget.task(Site(path, 1)):
        return data_type(interpreter.frame_of(modules.load(interpreter, path)), text)


def shown(found, within=()):
    """`!` marks a required field, `?` a nullable one, and `...` an open object."""
    if found in within:
        return found.name
    inner = [shown(part, (*within, found)) for part in found.parts]
    if found.kind != "object":
        return f"{found.kind}<{' '.join(inner)}>" if inner else found.kind
    fields = [
        "/".join([f.name, *f.aliases])
        + "!" * f.is_required
        + "?" * f.is_nullable
        + ("" if f.type.kind == "scalar" else ":" + shown(f.type, (*within, found)))
        for f in found.fields
    ]
    return "{" + " ".join(fields + ["..."] * found.is_open) + "}"


PYTHON = """
from typing import Annotated, Generic, Optional
from pydantic import BaseModel, ConfigDict, Field, model_validator
class Base(BaseModel):
    id: int
class Pet(Base):
    name: str = Field(..., alias="petName")
    age: Optional[int] = None
    kind: Annotated[str, Field(alias="type")] = "cat"
    young: "list[Pet]" = Field(default_factory=list)
    _seen: int = 0
class Page(BaseModel, Generic[T]):
    items: dict[str, T]
class Loose(BaseModel):
    model_config = ConfigDict(extra="allow")
class Checked(Base):
    @model_validator(mode="before")
    def check(cls, raw): ...
"""
TYPESCRIPT = {
    "a.ts": "import type { Pet, Page } from './types'",
    "types/index.ts": "export * from './pet'\nexport type Page<T> = { items: T[], next?: string }",
    "types/pet.ts": """interface Base { id: number }
export interface Pet extends Base {
  // It's {the} name | title.
  'pet-name': string | null
  owner: { name: string; [key: string]: unknown }
  friends?: Array<Pet>
}""",
}
JAVA = {
    "Pet.java": """class Pet extends Base implements Serializable {
  static final String KEY = "pet_name";
  @JsonProperty(KEY) @JsonAlias({"title"}) private String name;
  private Map<String, List<Tag>> tags;
  @JsonProperty("born") public void setBirth(String text) {}
  @JsonDeserialize(using = X.class) Tag main;
}""",
    "Base.java": "class Base { @NotNull Long id; }",
    "Tag.java": 'record Tag(@SerializedName("t") String text) {}',
}
KOTLIN = 'data class Pet<T>(@SerialName("n") val name: String, val toy: T? = null, val k: K)\n'
CSHARP = {
    "A.cs": """public partial class Pet : IEquatable<Pet> {
  [JsonPropertyName("pet_name")] public required string Name { get; set; }
  public Toy[]? Toys { get; init; }
}
public record Toy([property: JsonPropertyName("n")] string Name, int Size);""",
    "B.cs": "public partial class Pet { public int Age { get; set; } }",
}
GO = """package p
type base struct { ID int `json:"id"` }
type Pet struct {
    base
    Name *string `json:"pet_name,omitempty" db:"x"`
    Secret string `json:"-"`
    seen bool
    Toys []struct { Size int }
}
type Pets []Pet
type Own struct { A int }
func (o *Own) UnmarshalJSON(b []byte) error { return nil }
"""


@pytest.mark.parametrize(
    ("files", "text", "expected"),
    [
        ({"a.py": PYTHON}, "Pet | None", "{petName! age? type young:list<Pet> id!}"),
        ({"a.py": PYTHON}, "Page[Base]", "{items!:map<{id!}>}"),
        ({"a.py": PYTHON}, "Loose", "{...}"),
        ({"a.py": PYTHON}, "Checked", "{id! ...}"),
        ({"a.py": PYTHON}, "Stranger", "unknown"),
        (TYPESCRIPT, "Promise<Pet>", "{id! pet-name!? owner!:{name! ...} friends:list<Pet>}"),
        (TYPESCRIPT, "Page<{ a: 1 }>", "{items!:list<{a!}> next}"),
        (TYPESCRIPT, "Partial<Pet>", "unknown"),
        (JAVA, "Mono<Pet>", "{pet_name/title tags:map<list<{t}>> main:unknown born id!}"),
        (JAVA, "ResponseEntity<Void>", "nothing"),
        ({"a.kt": KOTLIN + "enum class K { A }"}, "List<Pet<Int>>", "list<{n! toy? k!}>"),
        (CSHARP, "Task<Pet?>", "{pet_name! Toys?:list<{n Size}> Age}"),
        ({"a.go": GO}, "Pets", "list<{id pet_name? Toys:list<{Size}>}>"),
        ({"a.go": GO}, "map[string]*Own", "map<{A ...}>"),
    ],
)
def test_a_type_has_its_serialised_fields(files, text, expected):
    assert shown(resolve(files, text)) == expected


def test_a_field_has_its_line():
    sites = {field.name: field.site for field in resolve(TYPESCRIPT, "Pet").fields}
    assert sites["id"] == Site("types/pet.ts", 1)
    assert sites["owner"] == Site("types/pet.ts", 5)
