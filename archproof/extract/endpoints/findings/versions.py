"""Which syntax a router's paths have, where that depends on the version in the manifest."""

import posixpath
import re
from functools import partial

from archproof.extract.endpoints.evaluation.interpreter import Interpreter
from archproof.model.budget import spend_on_text
from archproof.model.folders import parent, upwards

# For each framework: its manifest, where that names the version, and each version's syntax.
_VERSIONS = {
    "express": (
        "package.json",
        r'"express"\s*:\s*"[\^~=v]?(\d+)',
        {"3": "express 4", "4": "express 4", "5": "express 5"},
    ),
    "axum": (
        "Cargo.toml",
        r'(?m)^axum\s*=\s*(?:\{[^}]{0,200}?version\s*=\s*)?"[\^~=]?0\.(\d+)',
        dict.fromkeys("4567", "axum 0.7"),
    ),
}


def syntax_of(interpreter: Interpreter, framework: str, path: str) -> str:
    """A key of the table in `syntaxes.py`. The nearest manifest that names a version counts."""
    if framework not in _VERSIONS:
        return framework
    manifest, pattern, syntaxes = _VERSIONS[framework]
    for file in (posixpath.join(folder, manifest) for folder in upwards(parent(path))):
        if file in interpreter.project.paths:
            search = partial(_version, interpreter, file, pattern)
            if version := interpreter.once((syntax_of, file), search):
                return syntaxes.get(version, framework)
    return framework


def _version(interpreter: Interpreter, file: str, pattern: str) -> str:
    text = interpreter.project.text(file) or ""
    spend_on_text(len(text))
    match = re.search(pattern, text)
    return match[1] if match else ""
