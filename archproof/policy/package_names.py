"""Refuses a `deny package` rule whose pattern, as the code shows, misses what it means."""

import re
from collections.abc import Iterator, Sequence, Set

from archproof.formats.globs import literal_prefix
from archproof.model.errors import ArchproofError
from archproof.model.graph import PlacedFact
from archproof.policy.reader import FactReader
from archproof.policy.rules.packages import alternatives, is_denied, names_of
from archproof.spec.rules import DenyPackage

_DOTTED = r"[\w.$]*", "a dotted name as code imports it, not a registry's name or a path"
_JVM = (
    r"(?:[^\W\dA-Z][\w$]*\.)*(?:[^\W\dA-Z][\w$]*|(?<=\.)[A-Z][\w$]*)?",
    ("a package, or a top-level class with its package, not an artifact or a member"),
)
# By suffix: how an import's name can start, and that in words.
_SHAPES = {
    **dict.fromkeys(("py", "pyi", "pyw", "cs", "swift"), _DOTTED),
    **dict.fromkeys(("java", "kt", "kts"), _JVM),
    "rs": (r"[\w-]*(?:::\w*)*", "a crate, or a path with '::'"),
    "go": (r"[\w.~+/-]*", "an import path"),
}
# Many of Go's modules end in the name of a standard package, which a rule may well mean.
_GO_STANDARD = re.compile(
    r"(archive|bufio|bytes|cmp|compress|container|context|crypto|database|debug|embed|encoding"
    r"|errors|expvar|flag|fmt|go|hash|html|image|index|io|iter|log|maps|math|mime|net|os|path"
    r"|plugin|reflect|regexp|runtime|slices|sort|strconv|strings|structs|sync|syscall|testing|text"
    r"|time|unicode|unique|unsafe|weak)(/|$)"
)


def require_matchable(reader: FactReader, is_shared: bool) -> None:
    """A spec that `is_shared` by repositories may name packages of the others' languages."""
    entities = reader.entities
    for rule in entities.spec.rules:
        if not isinstance(rule.body, DenyPackage):
            continue
        sources, glob = entities.select(rule.body.source), rule.body.package
        paths = sorted({path for name in sources for path in entities.outline.files.get(name, ())})
        records = (reader.records[path] for path in paths if path in reader.records)
        imports = [fact for record in records for fact in record.facts if fact.fact.package]
        suffixes = set() if is_shared else {path.rpartition(".")[2] for path in paths}
        if why := why_unmatchable(glob, imports, suffixes):
            message = f"{rule.span.file}:{rule.span.line}: {why}"
            raise ArchproofError("invalid_spec", message, rule.span)


def why_unmatchable(glob: str, imports: Sequence[PlacedFact], suffixes: Set[str]) -> str | None:
    """Says why the glob can match nothing, given the files' package imports and suffixes."""
    return next(_misspellings(glob, imports, suffixes), None) or _misfit(glob, suffixes)


def _misspellings(glob: str, imports: Sequence[PlacedFact], suffixes: Set[str]) -> Iterator[str]:
    """A registry's spelling, such as `SQLAlchemy`, matches no import of `sqlalchemy`."""
    written = [
        alternative
        for alternative in alternatives(glob)
        if alternative and literal_prefix(alternative) == alternative
    ]
    distinct = dict.fromkeys(
        (placed.fact.imported, placed.file.rpartition(".")[2]) for placed in imports
    )
    known = {(name, suffix): package for package, suffix in distinct for name in names_of(package)}
    ordered = sorted(known.items(), key=lambda item: item[0])
    for spelling in sorted(set(written) - {name for name, _ in known}):
        for (name, suffix), package in ordered:
            if _means(spelling, name, suffix, suffixes) and not is_denied(glob, package):
                mismatch = f'the code imports "{name}", which "{spelling}" does not match'
                yield f"{mismatch}. Write that name"


def _means(written: str, name: str, suffix: str, suffixes: Set[str]) -> bool:
    if suffixes == {"go"} and not _GO_STANDARD.match(written):
        return f"/{name.lower()}".endswith(f"/{written.lower()}")
    if suffix.startswith("py") and "-" in written and suffixes <= {"py", "pyi", "pyw"}:
        bare = re.sub(r"^python-|-(?:python|py|binary)$", "", written.lower())
        return re.sub(r"[-_.]", "_", name.lower()) == re.sub(r"[-_.]", "_", bare)
    if suffix not in _SHAPES:  # on npm, another spelling in lower case is another package
        return written.lower() == name
    # Below the top, names that differ only in case are common: `celery.task`, `celery.Task`.
    is_class = suffix != "cs" and re.search(r"\.|::", name) is not None
    return not is_class and written.lower().replace("-", "_") == name.lower()


def _misfit(glob: str, suffixes: Set[str]) -> str | None:
    """Says why no language of these files can have such an import."""
    if not suffixes or not suffixes <= _SHAPES.keys():
        return None
    shapes = sorted({_SHAPES[suffix] for suffix in suffixes})
    starts = [literal_prefix(alternative.removesuffix("/**")) for alternative in alternatives(glob)]
    if any(re.fullmatch(shape, start) for shape, _ in shapes for start in starts):
        return None
    needed = "; or ".join(words for _, words in shapes)
    return f'the package "{glob}" can match no import in this code. Write {needed}'
