"""Next.js, whose routes are files: `app/**/route.ts` and `pages/api/**`."""

import posixpath
import re

from archproof.extract.endpoints.evaluation.alternatives import find, force
from archproof.extract.endpoints.evaluation.interpreter import Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import Closure, Module, Record
from archproof.extract.endpoints.findings import VERBS, line_in
from archproof.extract.endpoints.findings.routers import declare
from archproof.languages import ir
from archproof.model.budget import Site

rules = Rules()

_APP = re.compile(r"(?:src/)?app((?:/.+)?)/route\.[jt]sx?")
_PAGES = re.compile(r"(?:src/)?pages(/api(?:/.*?)??)(?:/index)?\.[jt]sx?")
_BASE_PATH = re.compile(r"""^[^/\n]*\bbasePath:\s*["'`](/[\w/-]*)["'`]""", re.MULTILINE)


@rules.each_file
def _route_file(interpreter: Interpreter, module: Module) -> None:
    root = interpreter.settings.project_of(module.path, "package.json", "project.json")
    inside = module.path[len(root) :].lstrip("/")
    match = _APP.fullmatch(inside) or _PAGES.fullmatch(inside)
    if not match:
        return
    names = ("package.json", "next.config.js", "next.config.mjs", "next.config.ts")
    manifest, *configs = (
        interpreter.project.text(posixpath.join(root, name)) or "" for name in names
    )
    if '"next"' not in manifest and not any(configs):
        return
    segments = [name for name in match[1].split("/") if not name.startswith(("(", "@"))]
    if match.re is _APP and any(segment.startswith("_") for segment in segments):
        return
    path = re.sub(
        r"\[+(\.\.\.)?([^\]]*)\]+",
        lambda name: ("{*" if name[1] else "{") + re.sub(r"\W", "_", name[2]) + "}",
        "/".join(segments),
    )
    base = _BASE_PATH.search("\n".join(configs))
    exports = force(module.exports)
    fields = exports.fields if type(exports) is Record else {"default": exports}
    if match.re is _APP:
        served = [(name, value) for name, value in fields.items() if name in VERBS]
    else:
        served = [
            (name, fields["default"]) for name in _tested(module) or ["ANY"] if "default" in fields
        ]
    for method, handler in served:
        own = (closure.code for closure in find(handler, Closure) if closure.module is module)
        line = next((code.node.line for code in own), 0) or _line_of_export(
            interpreter, module, method
        )
        declare(
            interpreter,
            Site(module.path, line),
            "nextjs",
            [method],
            [base[1] if base else "", path],
        )


def _line_of_export(interpreter: Interpreter, module: Module, method: str) -> int:
    text = interpreter.project.text(module.path) or ""
    match = re.search(rf"\bexport\b[^;=]{{0,1000}}\b({method}|default)\b", text)
    return line_in(text, match.start()) if match else 1


def _tested(module: Module) -> list[str]:
    """The methods with which the file compares a request's, or that it gives a handler."""
    words: list[ir.Expr] = []
    for node in ir.walk(*module.tree):
        if isinstance(node, ir.Operation) and node.operator in ("==", "!="):
            sides = (node.left, node.right)
            if any("method" in ir.dotted(side).lower() for side in sides):
                words += [side.upper() for side in sides if type(side) is str]
        elif isinstance(node, ir.Switch) and "method" in ir.dotted(node.subject).lower():
            labels = (label for case in node.cases for label in case.labels)
            words += [label.upper() for label in labels if type(label) is str]
        elif isinstance(node, ir.Map):
            words += [key for key, _ in node.entries]
    return list(dict.fromkeys(str(word) for word in words if word in VERBS))
