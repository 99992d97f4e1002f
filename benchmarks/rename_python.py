"""Renames random Python locals. The compiler judges: the bytecode must be equal but for names."""

import ast
import dis
import re
from collections.abc import Iterator
from itertools import accumulate, groupby
from pathlib import Path
from types import CodeType

from benchmarks.rename_trials import Local, Trial, parser, report, trials

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_BY_NAME = ("MAKE_CELL", "LOAD_CLOSURE")  # the compiler orders these alphabetically


def locals_in(root: Path, file: Path) -> Iterator[Local]:
    """Each function's parameters and assigned names, found without the code under test."""
    text = file.read_bytes().decode()
    lines = re.findall(r"[^\n]*\n?", text)
    starts = [0, *accumulate(map(len, lines))]
    for function in (node for node in ast.walk(ast.parse(text)) if isinstance(node, _FUNCTIONS)):
        nodes = list(_own_nodes(function))
        names = {getattr(n, "id", None) or getattr(n, "arg", None) for n in ast.walk(function)}
        seen = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
        for node in nodes:
            is_assigned = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
            name = node.id if is_assigned else node.arg if isinstance(node, ast.arg) else None
            if name and name not in seen:
                seen.add(name)
                column = len(lines[node.lineno - 1].encode()[: node.col_offset].decode())
                path, at = file.relative_to(root).as_posix(), starts[node.lineno - 1] + column
                yield Local(path, at, name, sorted(names - {name, None}))


def _own_nodes(function: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(function):
        if not isinstance(child, (*_FUNCTIONS, ast.ClassDef)):
            yield child
            yield from _own_nodes(child)


def same_but_for_names(before: CodeType, after: CodeType, old: str, new: str) -> bool:
    was, now = ({*c.co_varnames, *c.co_cellvars, *c.co_freevars} for c in (before, after))
    if len(was) != len(now) or was - now - {old} or before.co_names != after.co_names:
        return False
    back = {new: old} if was != now else {}
    inner = [[c for c in code.co_consts if isinstance(c, CodeType)] for code in (before, after)]
    keys = _annotated(before, old, new)  # for both sides, since `new` may be a constant already
    return (
        _instructions(before, {}, keys) == _instructions(after, back, keys)
        and before.co_exceptiontable == after.co_exceptiontable
        and all(same_but_for_names(*pair, old, new) for pair in zip(*inner, strict=True))
    )


def _annotated(code: CodeType, old: str, new: str) -> dict[str, str]:
    """A parameter's name is also the key of its annotation."""
    makers = (each for each in dis.get_instructions(code) if each.opname == "MAKE_FUNCTION")
    return {new: old} if any((each.arg or 0) & 4 for each in makers) else {}


def _instructions(code: CodeType, variables: dict[str, str], keys: dict[str, str]) -> list[object]:
    found: list[object] = []
    for name, run in groupby(dis.get_instructions(code), lambda each: each.opname):
        values = []
        for each in run:
            value = None if isinstance(each.argval, CodeType) else each.argval
            if each.opcode in dis.haslocal + dis.hasfree:
                value = variables.get(value, value)
            elif name == "LOAD_CONST" and keys:
                value = _with_keys(value, keys)
            elif name in ("KW_NAMES", "EXTENDED_ARG"):
                value = code.co_consts[each.arg] if name == "KW_NAMES" else None
            values.append(value if isinstance(value, frozenset) else repr(value))
        found.append((name, sorted(values) if name in _BY_NAME else values))
    return found


def _with_keys(constant: object, keys: dict[str, str]) -> object:
    """Annotations that are all constants are folded into one tuple, with their keys."""
    if isinstance(constant, tuple):
        return tuple(_with_keys(each, keys) for each in constant)
    return keys.get(constant, constant) if isinstance(constant, str) else constant


def is_right(root: Path, trial: Trial) -> bool:
    before = (root / trial.local.path).read_bytes().decode()
    try:
        codes = [compile(text, "", "exec", dont_inherit=True) for text in (before, trial.source)]
    except SyntaxError:
        return False
    return trial.source != before and same_but_for_names(*codes, trial.local.name, trial.to)


def main() -> int:
    arguments = parser(__doc__).parse_args()
    root = arguments.corpus
    known = [local for file in sorted(root.rglob("*.py")) for local in locals_in(root, file)]
    print(f"{len(known):,} locals")
    done = list(trials(arguments, known))
    return report(done, [t for t in done if t.source is not None and not is_right(root, t)])


if __name__ == "__main__":
    raise SystemExit(main())
