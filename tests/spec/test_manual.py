import re
from pathlib import Path

from tests.spec.compiling import compiled

MANUAL = Path(__file__).parents[2] / "docs" / "language.md"


def test_the_examples_of_the_manual_form_a_spec_without_warnings():
    examples = re.findall(r"```ag\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    spec = compiled("".join(examples))
    assert spec.rules
    assert spec.warnings == ()
