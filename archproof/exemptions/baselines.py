"""`.archproof/baseline.json`, and the named baselines beside it."""

import json
from collections.abc import Iterable

from archproof.formats.decoding import decode
from archproof.model.errors import ArchproofError, Span
from archproof.model.exemptions import Covered

FORMAT_VERSION = 1


def parse_baseline(path: str, content: bytes | None) -> list[Covered]:
    if content is None:
        return []
    try:
        document = json.loads(decode(content))
    except json.JSONDecodeError as error:
        span = Span(path, error.pos, error.pos, error.lineno, error.colno)
        message = f"{path}:{error.lineno}:{error.colno}: not valid JSON: {error.msg}"
        raise ArchproofError("invalid_file", message, span) from None
    except (RecursionError, ValueError) as error:
        raise ArchproofError("invalid_file", f"{path}: not valid JSON: {error}") from None
    if not isinstance(document, dict) or not isinstance(document.get("violations"), list):
        raise ArchproofError("invalid_file", f"{path}: expected `version` and a list `violations`")
    if document.get("version") != FORMAT_VERSION:
        message = f"this archproof reads version {FORMAT_VERSION}, not {document.get('version')!r}"
        raise ArchproofError("invalid_file", f"{path}: {message}. Upgrade archproof")
    return [_covered(path, number, entry) for number, entry in enumerate(document["violations"], 1)]


def _covered(path: str, number: int, entry: object) -> Covered:
    def is_edge(edge: object) -> bool:
        return isinstance(edge, list) and len(edge) == 2 and all(isinstance(e, str) for e in edge)

    if isinstance(entry, dict) and isinstance(edges := entry.get("edges"), list):
        texts = {key: entry.get(key, "") for key in Covered._fields if key != "edges"}
        well_typed = all(isinstance(text, str) for text in texts.values())
        if well_typed and texts["violation"] and texts["rule"] and all(map(is_edge, edges)):
            return Covered(edges=tuple((file, target) for file, target in edges), **texts)
    needs = "`violation`, `rule` and `edges`, a list of [file, target] pairs"
    raise ArchproofError("invalid_file", f"{path}: entry {number} of `violations` needs {needs}")


def format_baseline(entries: Iterable[Covered]) -> bytes:
    """Sorted, with one edge on each line, so that a review shows exactly what grew."""

    def text(value: object) -> str:
        return json.dumps(value, ensure_ascii=False)

    def block(entry: Covered) -> str:
        fields = [f'"{k}": {text(v)}' for k, v in entry._asdict().items() if k != "edges"]
        edges = ",".join(f"\n        {text(edge)}" for edge in sorted(entry.edges))
        return "\n    {\n      " + ",\n      ".join(
            [*fields, f'"edges": [{edges}\n      ]\n    }}']
        )

    blocks = ",".join(map(block, sorted(entries)))
    return f'{{\n  "version": {FORMAT_VERSION},\n  "violations": [{blocks}\n  ]\n}}\n'.encode()
