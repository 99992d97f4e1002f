"""A parameter is renamed only where no call can name it."""

import pytest

from archproof.model.errors import ArchproofError
from tests.support import ask, commit

FUNCTION = "def send(subject, body=None):\n    return subject, body\n\n"
LOG = "def log(text, subject=None): ...\n"


@pytest.mark.parametrize(
    ("rest", "is_accepted"),
    [
        ("send('hi', **options)", True),
        ("send(**options)", False),
        ("send(*first, **options)", False),
        ("partial(send, **options)", False),
        (LOG + "handlers = [send]\nlog('x', subject=1)", True),
        (LOG + "for log in [send]:\n    log(subject=1)", False),
        (LOG + "log = send\nlog(subject=1)", False),
        ("def run(**given): handlers[0](**given)\nhandlers = [send]\nrun(subject=1)", False),
    ],
)
def test_calls(tmp_path, rest, is_accepted):
    commit(tmp_path, {"mail.py": f"{FUNCTION}{rest}\n"})
    request = {"file_path": "mail.py", "at": FUNCTION.index("subject"), "to": "title"}
    if is_accepted:
        assert "def send(title," in ask(tmp_path, "rename", request)["source"]
    else:
        with pytest.raises(ArchproofError, match="passed by keyword"):
            ask(tmp_path, "rename", request)
