"""Regular expressions over paths, as components.

The files are divided into cells that no expression tells apart. Asking the expressions about
made-up names shows where a whole folder, or all its files of one ending, can be one glob.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from re import Pattern
from typing import NamedTuple

from archproof.formats.glob_nesting import lies_inside
from archproof.formats.globs import literal
from archproof.model.folders import parent, upwards
from archproof.onboarding.drafts import Part, any_of, below, distinct_names

ANY_NAME = "\u0298"  # a letter that no expression mentions


class Cell(NamedTuple):
    part: Part
    files: list[str]  # the expressions say the same of each


def cells_of(files: Sequence[str], patterns: Sequence[Pattern[str]]) -> list[Cell]:
    @cache
    def answers(path: str) -> tuple[object, ...]:
        return tuple(pattern.search(path) is not None for pattern in patterns)

    def typical(folder: str, ending: str = "") -> tuple[object, ...]:
        return answers(f"{folder}/{ANY_NAME}/{ANY_NAME}{ending}".lstrip("/"))

    def ending_of(path: str) -> str:
        """The shortest dotted ending that explains the answers, or else the whole path."""
        name = path.rpartition("/")[2]
        endings = ["", *(name[at:] for at in reversed(range(len(name))) if name[at] == ".")]
        return next((e for e in endings if typical(parent(path), e) == answers(path)), path)

    ending = {path: ending_of(path) for path in files}
    endings = sorted({suffix for path, suffix in ending.items() if suffix != path} | {""})

    @cache
    def stands_out(folder: str) -> bool:
        return not folder or any(typical(folder, e) != typical(parent(folder), e) for e in endings)

    groups: dict[tuple[str, tuple[object, ...] | None], list[str]] = defaultdict(list)
    for path in files:
        top = next(filter(stands_out, upwards(parent(path))))
        groups[(path, None) if ending[path] == path else (top, answers(path))].append(path)
    own = {key: sorted({ending[path] for path in paths}) for key, paths in groups.items()}
    globs = {
        (place, key): below(place, "**" if "" in mine else f"**/*{any_of(map(literal, mine))}")
        for (place, key), mine in own.items()
        if key is not None
    }
    drafts: list[tuple[list[str], str, list[str], list[str]]] = []
    for (place, key), paths in groups.items():
        words, mine = place.split("/"), own[place, key]
        if key is None:
            words[-1] = words[-1].rpartition(".")[0]
            drafts.append((words, literal(place), [], paths))
            continue
        others = {
            e
            for (p, k), other_endings in own.items()
            if p == place and k != key
            for e in other_endings
        }
        longer = sorted(e for e in others if any(e != m and e.endswith(m) for m in mine))
        glob, exclude = globs[place, key], [f"**/*{literal(e)}" for e in longer]
        # A file belongs to the cell of the nearest folder, but globs that cross would share it.
        inner = (g for (p, _), g in globs.items() if p != place and place in upwards(p))
        exclude += [inner_glob for inner_glob in inner if not lies_inside(inner_glob, glob)]
        words[-1] = (words[-1] or "other") + ("" if "" in mine else f" {mine[0].split('.')[1]}")
        drafts.append((words, glob, exclude, paths))
    names = distinct_names([words for words, *_ in drafts], "Files")
    cells = [
        Cell(Part(name, glob, exclude), paths)
        for name, (_, glob, exclude, paths) in zip(names, drafts, strict=True)
    ]
    return sorted(cells, key=lambda cell: cell.part.glob)
