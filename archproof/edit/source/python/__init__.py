"""Python's names."""

import builtins
import keyword
import unicodedata

from archproof.edit.source.names import Naming
from archproof.edit.source.python.outside import use_elsewhere
from archproof.edit.source.python.scopes import SPECIAL, occurrences


def _is_name(text: str) -> bool:
    is_plain = text.isidentifier() and unicodedata.normalize("NFKC", text) == text
    return is_plain and not keyword.iskeyword(text) and not SPECIAL.fullmatch(text)


NAMING = Naming(occurrences, _is_name, lambda name: hasattr(builtins, name), use_elsewhere)
