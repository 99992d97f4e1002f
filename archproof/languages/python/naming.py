"""Which Python names can be renamed. Other code may import one, or pass it as a keyword."""

import builtins
import keyword
import re
import unicodedata

from archproof.languages.editing import Parsed
from archproof.languages.python.frameworks import use_by_framework
from archproof.languages.python.keywords import SUFFIXES, keyword_use
from archproof.languages.python.scopes import SPECIAL, occurrences
from archproof.languages.scopes import Binding, Naming, OtherFiles
from archproof.languages.syntax import text_of

_SETTINGS = (".toml", ".cfg", ".ini", ".yml", ".yaml")  # where entry points are named
_STAR_IMPORT = re.compile(r"\bimport\s*\*")


def _use_elsewhere(binding: Binding, parsed: Parsed, other_files: OtherFiles) -> str | None:
    if how := use_by_framework(binding, parsed.path):
        return how
    if binding.scope.kind == "module":
        return _import_of(binding.name, parsed, other_files)
    function = binding.declared.function
    return function and keyword_use(text_of(binding.node), function, parsed, other_files)


def _import_of(name: str, parsed: Parsed, other_files: OtherFiles) -> str | None:
    quoted = rf"""["']{name}["']"""
    if "__all__" in parsed.text and re.search(quoted, parsed.text):
        return "__all__ may list it"
    if re.search(r"\bmodules\[\s*__name__\s*]|^def __(getattr|dir)__\b", parsed.text, re.MULTILINE):
        return "the module looks up its own names"
    module = re.sub(r"(/__init__)?\.\w+$", "", parsed.path).rpartition("/")[2]
    qualified = re.compile(rf"\b{re.escape(module)}[.:]{name}\b")
    # Such as uvicorn.run("main:app") in main.py.
    if re.search(rf"""["'](\w+\.)*{qualified.pattern}""", parsed.text):
        return f"a string in this file refers to {module}.{name}"
    taken = re.compile(
        rf"\.\s*{name}\b|{quoted}|\bimport\b(?:\s*\([^)]*?|(?:.|\\\r?\n)*?)\b{name}\b"
    )
    for other in other_files.mentioning([name, "import"], SUFFIXES + _SETTINGS):
        is_here = other.path == parsed.path
        if name in other.text and qualified.search(other.text) and not is_here:
            return f"{other.path} refers to {module}.{name}"
        is_twin = other.path.removesuffix("i") == parsed.path.removesuffix("i") and not is_here
        if is_twin and re.search(rf"\b{name}\b", other.text):
            return f"{other.path} declares it too"
        may_take = name in other.text and taken.search(other.text)
        may_take = may_take or (name[0] != "_" and _STAR_IMPORT.search(other.text))
        if may_take and other.path.endswith(SUFFIXES) and not is_here:
            for fact in other_files.imports_of(other.path):
                # One that resolves to nothing here may still find the file through `sys.path`.
                is_namesake = not fact.standard and (fact.module or "").split(".")[-1] == module
                if fact.target_file == parsed.path or is_namesake:
                    return f"it is imported by {other.path}:{fact.line}"
    return None


def _is_name(text: str) -> bool:
    is_plain = text.isidentifier() and unicodedata.normalize("NFKC", text) == text
    return is_plain and not keyword.iskeyword(text) and not SPECIAL.fullmatch(text)


NAMING = Naming(occurrences, _is_name, lambda name: hasattr(builtins, name), _use_elsewhere)
