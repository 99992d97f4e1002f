"""Next.js, whose routes are files: `app/**/route.ts` and `pages/api/**`."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from archproof.extract.endpoints.evaluation import modules
from archproof.extract.endpoints.evaluation.alternatives import find, force
from archproof.extract.endpoints.evaluation.interpreter import Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    Closure,
    Items,
    Module,
    Record,
    Value,
)
from archproof.extract.endpoints.findings import VERBS, line_in
from archproof.extract.endpoints.findings.paths import NOT_EMPTY, parameter
from archproof.extract.endpoints.findings.routers import DOUBT, declare
from archproof.languages import ir
from archproof.model.budget import Site

rules = Rules()

_APP = re.compile(r"(?:src/)?app((?:/.+)?)/route\.[jt]sx?")
_PAGES = re.compile(r"(?:src/)?pages(/api(?:/.*?)??)(?:/index)?\.[jt]sx?")
_CONFIGS = [f"next.config.{suffix}" for suffix in ("js", "mjs", "cjs", "ts", "mts")]


@rules.each_file
def _route_file(interpreter: Interpreter, module: Module) -> None:
    root = interpreter.settings.project_of(module.path, "package.json", "project.json")
    inside = module.path[len(root) :].lstrip("/")
    match = _APP.fullmatch(inside) or _PAGES.fullmatch(inside)
    if not match:
        return
    manifest = interpreter.project.text(posixpath.join(root, "package.json")) or ""
    files = (posixpath.join(root, name) for name in _CONFIGS)
    config = next((file for file in files if file in interpreter.project.paths), None)
    if '"next"' not in manifest and not config:
        return
    segments = [name for name in match[1].split("/") if not name.startswith(("(", "@"))]
    if match.re is _APP and any(segment.startswith("_") for segment in segments):
        return
    path = re.sub(r"(\[+)(\.\.\.)?([^\]]*)\]+", _parameter, "/".join(segments))
    base = _base_path(interpreter, config) if config else ""
    exports = force(module.exports)
    fields = exports.fields if type(exports) is Record else {"default": exports}
    if match.re is _APP:
        served = [(name, value) for name, value in fields.items() if name in VERBS]
    else:
        methods = _tested(module)
        if not methods or any(map(_answers, _other_branches(module))):
            methods.append("ANY")
        served = [(name, fields["default"]) for name in methods if "default" in fields]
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
            [base, path],
        )


def _parameter(match: re.Match[str]) -> str:
    """`[...name]` needs a segment, and `[[...name]]` does not."""
    constraint = NOT_EMPTY if match[2] and match[1] == "[" else ""
    return parameter(re.sub(r"\W", "_", match[3]), constraint, takes_rest=bool(match[2]))


def _base_path(interpreter: Interpreter, path: str) -> Value:
    """The configuration may be a function's result, and plugins may wrap it."""
    if not interpreter.index.mentions(path, "basePath"):
        return ""
    module = modules.load(interpreter, path)
    exported = modules.module_member(interpreter, module, "default") or NULL
    results = [interpreter.run_alone(function) for function in find(exported, Closure)]
    frame = interpreter.frame_of(module)
    # Where a plugin hides its argument from us, the configuration is still a variable of the file.
    for holders in ([exported, *results], list(module.scope.names.values())):
        for config in find(Items(holders), Record):
            if (base := force(interpreter.member(frame, config, "basePath"))) is not NULL:
                return base
    return DOUBT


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


def _compares_method(node: ir.Expr, operator: str) -> bool:
    tests = (part for part in ir.walk(node) if isinstance(part, ir.Operation))
    return any(
        test.operator == operator
        and "method" in (ir.dotted(test.left) + ir.dotted(test.right)).lower()
        for test in tests
    )


def _other_branches(module: Module) -> Iterator[Sequence[ir.Expr]]:
    """The code that runs for a method which the handler does not test for."""
    for node in ir.walk(*module.tree):
        if isinstance(node, ir.Switch) and "method" in ir.dotted(node.subject).lower():
            yield [case.body for case in node.cases if case.is_default]
        elif isinstance(node, ir.If) and _compares_method(node.test, "!="):
            yield [node.then]
        elif isinstance(node, ir.If) and _compares_method(node.test, "=="):
            if not _compares_method(node.otherwise, "=="):
                yield [node.otherwise]
        elif isinstance(node, ir.Block):
            tests = [
                index
                for index, step in enumerate(node.statements)
                if isinstance(step, ir.If) and _compares_method(step.test, "==")
            ]
            rest = node.statements[tests[-1] + 1 :] if tests else ()
            if not any(_compares_method(step, "!=") for step in rest):
                yield rest


def _answers(branch: Sequence[ir.Expr]) -> bool:
    """Whether it does more than refuse the request. A handler's own logic may also fail."""
    nodes = list(ir.walk(*branch))
    parts = [part for node in nodes for part in ir.parts(node)]
    statuses = {part for part in parts if type(part) is int and 400 <= part < 600}
    throws = any(isinstance(node, ir.Jump) and node.kind == "throw" for node in nodes)
    has_logic = any(isinstance(node, (ir.If, ir.Try)) for node in nodes)
    refuses = 405 in statuses or (bool(statuses or throws) and not has_logic)
    return not refuses and any(isinstance(node, ir.Call) for node in nodes)
