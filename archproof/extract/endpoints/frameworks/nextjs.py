"""Next.js, whose routes are files: `app/**/route.ts` and `pages/api/**`."""

import posixpath
import re

from archproof.extract.endpoints.evaluation import modules
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import (
    Closure,
    Record,
    Site,
    find,
    force,
)
from archproof.extract.endpoints.evaluation.world import Module
from archproof.extract.endpoints.findings import VERBS
from archproof.extract.endpoints.findings.routers import declare
from archproof.languages import ir

rules = Rules()

_APP = re.compile(r"(?:src/)?app((?:/.+)?)/route\.[jt]sx?")
_PAGES = re.compile(r"(?:src/)?pages(/api(?:/.*?)??)(?:/index)?\.[jt]sx?")
_BASE_PATH = re.compile(r"""^[^/\n]*\bbasePath:\s*["'`](/[\w/-]*)["'`]""", re.MULTILINE)


@rules.each_file
def _route_file(module: Module) -> None:
    world = module.world
    root = world.settings.project_of(module.path, "package.json", "project.json")
    inside = module.path[len(root) :].lstrip("/")
    match = _APP.fullmatch(inside) or _PAGES.fullmatch(inside)
    if not match:
        return
    names = ("package.json", "next.config.js", "next.config.mjs", "next.config.ts")
    manifest, *configs = (world.project.text(posixpath.join(root, name)) or "" for name in names)
    if '"next"' not in manifest and not any(configs):
        return
    segments = [each for each in match[1].split("/") if not each.startswith(("(", "@"))]
    if match.re is _APP and any(segment.startswith("_") for segment in segments):
        return
    path = re.sub(
        r"\[+(\.\.\.)?([^\]]*)\]+",
        lambda m: "{" + "*" * bool(m[1]) + re.sub(r"\W", "_", m[2]) + "}",
        "/".join(segments),
    )
    base = _BASE_PATH.search("\n".join(configs))
    exports = force(modules.exports_of(module))
    fields = exports.fields if type(exports) is Record else {"default": exports}
    if match.re is _APP:
        served = [(name, value) for name, value in fields.items() if name in VERBS]
    else:
        served = [
            (name, fields["default"]) for name in _tested(module) or ["ANY"] if "default" in fields
        ]
    for method, handler in served:
        own = (closure.code for closure in find(handler, Closure) if closure.code.module is module)
        line = next((code.node.line for code in own), 0) or _line_of_export(module, method)
        declare(world, Site(module.path, line), "nextjs", [method], [base[1] if base else "", path])


def _line_of_export(module: Module, method: str) -> int:
    text = module.world.project.text(module.path) or ""
    match = re.search(rf"\bexport\b[^;=]{{0,1000}}\b({method}|default)\b", text)
    return text.count("\n", 0, match.start() if match else 0) + 1


def _tested(module: Module) -> list[str]:
    """The methods with which the file compares a request's, or that it gives a handler."""
    found = []
    for node in ir.walk(*module.tree):
        if node[0] == "op" and node[1] in ("==", "!="):
            sides = [each for each in node[2:4] if type(each) is not str]
            if any("method" in ir.dotted(side).lower() for side in sides):
                found += [each.upper() for each in node[2:4] if type(each) is str]
        elif node[0] == "map":
            found += [key for key, value in node[1] if key in VERBS]
    return [item for item in dict.fromkeys(found) if item in VERBS]
