"""Imports and encodings."""

import pytest

from archproof.model.errors import ArchproofError
from archproof.spec.compiler import compile_spec
from tests.spec.compiling import WHOLE_LANGUAGE, compiled, diagnostics, errors


def component(name):
    return f'component {name} {{ paths: "{name}/**" }}\n'


def test_an_absent_spec():
    with pytest.raises(ArchproofError, match=r"no spec at 'specs/main\.ag'") as refusal:
        compile_spec("specs/main.ag", lambda name: None)
    assert refusal.value.code == "spec_not_found"


def test_imports_are_relative_come_first_and_are_read_once():
    files = {
        "specs/main.ag": component("Main") + 'import "./parts/a.ag" // why\n  import "../b.ag"',
        "specs/parts/a.ag": 'import "../shared.ag"\n' + component("A"),
        "b.ag": 'import "specs\\shared.ag"\r\n' + component("B"),
        "specs/shared.ag": component("Shared"),
    }
    asked = []

    def read(name):
        asked.append(name)
        return files[name].encode()

    spec = compile_spec("./specs/main.ag", read)
    assert list(spec.components) == ["Shared", "A", "B", "Main"]
    assert asked == ["specs/main.ag", "specs/parts/a.ag", "specs/shared.ag", "b.ag"]
    assert spec.files == tuple(asked)


def test_an_import_may_stand_inside_a_block():
    spec = compiled('invariant I {\nimport "a.ag"\ndeny cycle }', {"a.ag": component("A")})
    assert list(spec.components) == ["A"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('import "gone.ag"', "cannot import 'gone.ag': there is no such file"),
        ('import "a.txt"', "cannot import 'a.txt': its name must end in '.ag'"),
        ('import "\0.ag"', "cannot import '\\x00.ag': its name holds a control character"),
        ('import "a.ag";', "an 'import' takes a line of its own, without ';'"),
        ('import "b.ag"', "the imports form a cycle: architecture.ag -> b.ag -> architecture.ag"),
    ],
)
def test_a_failed_import_is_the_only_error(line, message):
    others = {"a.ag": component("A"), "b.ag": 'import "architecture.ag"\n' + component("A")}
    assert errors(f"{line}\ninvariant I {{ deny reach A -> A }}", others) == [message]


def test_a_refused_read_is_reported_at_the_import():
    def read(name):
        if name.startswith("../"):
            raise ArchproofError("unreadable_path", "it is outside the repository")
        return b'\nimport "../x.ag"'

    with pytest.raises(ArchproofError) as refusal:
        compile_spec("main.ag", read)
    assert refusal.value.code == "invalid_spec"
    assert (
        refusal.value.message
        == "main.ag:2:8: cannot import '../x.ag': it is outside the repository"
    )


def test_endless_imports_end():
    with pytest.raises(ArchproofError, match="nested more than 100 deep"):
        compile_spec("main.ag", lambda name: b'import "x/main.ag"\nimport "y/main.ag"')


def test_errors_are_ordered_by_file_then_position():
    found = diagnostics(
        'import "a.ag"\ninvariant I { deny flow A -> X }\n?', {"a.ag": "?\n" + component("A")}
    )
    assert [(each.span.file, each.span.line) for each in found] == [
        ("architecture.ag", 2),
        ("architecture.ag", 3),
        ("a.ag", 1),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_endings(encoding, newline):
    def outline(spec):
        return [(rule.id, rule.text, rule.span.line) for rule in spec.rules]

    text = WHOLE_LANGUAGE.replace("  ", "\t").replace("\n", newline)
    assert outline(compiled(text.encode(encoding))) == outline(compiled(WHOLE_LANGUAGE))


def test_the_digest_follows_every_file_but_not_line_endings():
    def digest(imported):
        return compiled('import "a.ag"', {"a.ag": imported}).digest

    assert digest(component("A")) != digest(component("B"))
    assert digest(component("A")) == digest(component("A").replace("\n", "\r\n"))
