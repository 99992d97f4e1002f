"""The generated page of languages, and the descriptions behind it."""

import subprocess
import sys

from archproof.languages import LANGUAGES
from archproof.languages.support import supported
from tests.support import PROJECT
from tools.generate_languages import PAGE, pages


def test_the_committed_page_is_current():
    for path, text in pages().items():
        assert path.read_text("utf-8") == text, "run `python -m tools.generate_languages`"


def test_every_language_has_a_description_a_driver_table_and_a_page():
    assert [each.name for each in supported()] == [language.name for language in LANGUAGES]
    for each in supported():
        assert each.technologies and each.blind_spots
        assert (PAGE.parent / each.page).is_file()


def test_descriptions_load_no_grammar():
    script = (
        "import sys; from archproof.languages.support import supported\n"
        "assert supported() and not [name for name in sys.modules if 'tree_sitter' in name]"
    )
    subprocess.run([sys.executable, "-c", script], cwd=PROJECT, check=True)
