"""Reading an excerpt gives what reading the whole file gives."""

import sysconfig
from pathlib import Path

import pytest

from archproof.languages.python.excerpts import excerpt_of
from archproof.languages.python.statements import FileImports

HEAD = "import os\nfrom typing import TYPE_CHECKING\n\ndef f():\n"


def read(content, only_imports):
    found = FileImports(content, only_imports)
    return found.imports, found.computed, found.doubts


@pytest.mark.parametrize(
    "body",
    [
        "    from a import (b,  # it's (odd)\n        c as d)\n    import e.f as g, h  # more\n",
        '    """\n    import text\n    """\n    import code\n',
        '    x = """\nimport text #"""; import code\n',
        "    x = 'import text'  # import text\n    reimport = 1\n",
        "    x = f'{y['k']}'\n    import code\n",
        "    try: import a\n    except ImportError: pass\n",
        "    import a; import b\n",
        "    from a \\\n    import b\n",
        "    raise E() \\\n    from error\n",
        "    from .import a\n    import été\n",
        "    if TYPE_CHECKING:\n        import a\n    else:\n        import b\n"
        "def g():\n    import c\n",
        '    if TYPE_CHECKING:\n        """\ndef g():\n"""\n        import a\n',
        '    """never closed\n    import a\n',
        "    from a imprt b\n",
        '    import a\n    """never closed\n',
        "    return __import__('a')\n",
        "    il.import_module('a')\ndef g():\n    import importlib as il\n",
        "    from importlib import (import_module  # it\n as load)\ndef g():\n    load('a')\n",
        "    import importlib\n    importlib.import_module(\n'a',\n@x)\ndef g():\n    import b\n",
    ],
)
def test_awkward_bodies(body):
    content = (HEAD + body).encode()
    assert read(content, only_imports=True) == read(content, only_imports=False)


def test_bodies_are_left_out_and_lines_kept():
    source = b"import a\ndef f():\n    x = 1\n    import b\n    return x\n"
    assert excerpt_of(source) == b"import a\n\n\nimport b\n"


def test_the_standard_library():
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    assert len(files) > 100
    for content in map(Path.read_bytes, files):
        assert read(content, only_imports=True) == read(content, only_imports=False)
