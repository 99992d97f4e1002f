"""What `deny package` sees beyond import lines, such as a class that a wildcard brings in."""

from collections.abc import Iterator, Sequence

from archproof.formats.globs import literal_prefix
from archproof.model import ids
from archproof.model.fact_data import NamesData
from archproof.model.facts import Fact
from archproof.model.graph import FileRecord, PlacedFact
from archproof.model.import_styles import ImportStyle
from archproof.policy.reader import View


def uses_in(view: View, component: str, globs: Sequence[str]) -> Iterator[PlacedFact]:
    """Yields an import for each outside name in the component that a glob may match."""
    reader, starts = view.reader, [literal_prefix(glob) for glob in globs]
    files = view.entities.outline.files.get(component, ())
    paths = [path for path in files if reader.scope is None or path in reader.scope]
    style_of = view.entities.outline.import_style
    wanted = [r.path for r in reader.read(paths) if _may_use(r, style_of(r.path), starts)]
    if not wanted:
        return
    for path, facts in reader.graph.files.outside_names(wanted).items():
        about = (path, reader.graph.files.extractor(path), reader.graph.files.is_test(path))
        for fact in facts:
            for name, use in _imports(fact, style_of(path).member_separator or ".", globs, starts):
                stem = ids.join("fact", reader.graph.repo_id, component, name, path)
                yield PlacedFact(f"{stem}:1", "imports", component, None, *about, use)


def _may_use(record: FileRecord, style: ImportStyle, starts: Sequence[str]) -> bool:
    """Finding the names takes a whole parse, so the file's imports decide whether it is needed."""
    imports = [placed.fact for placed in record.facts if placed.fact.package]
    if style.always_open:
        opened = [*style.always_open, *(f.module or "" for f in imports if not f.symbols)]
        return any(_overlap(start, namespace) for start in starts for namespace in opened)
    if not (separator := style.member_separator):
        return False
    bound = [f"{fact.module}.{symbol}" for fact in imports for symbol in fact.symbols]
    whole = (fact for fact in imports if not fact.symbols)
    bound += [(fact.package if style.binds_top_package else fact.module) or "" for fact in whole]
    return any(start.startswith(name + separator) for start in starts for name in bound)


def _imports(
    fact: Fact, separator: str, globs: Sequence[str], starts: Sequence[str]
) -> Iterator[tuple[str, Fact]]:
    """Yields an import for each of the fact's names, as if the file had a line for it."""
    if not any(_overlap(start, f"{fact.module}{separator}") for start in starts):
        return
    seen = set()
    for name, line in fact.data_of(NamesData).uses:
        full = f"{fact.module}{separator}{name}"
        if full in seen or not any(_overlap(start, full) for start in starts):
            continue
        seen.add(full)
        # A rule that spells a name out says that this namespace has it.
        is_spelt = any(
            f"{full}{separator}".startswith(f"{glob}{separator}")
            for glob in globs
            if len(glob) > len(fact.module or "")
        )
        confidence = "definite" if is_spelt else fact.confidence
        use = fact._replace(kind="imports", line=line, evidence=f"Names '{full}'", data=None)
        use = use.importing(symbols=[name]) if separator == "." else use.importing(module=full)
        yield full, use._replace(confidence=confidence)


def _overlap(one: str, other: str) -> bool:
    return one.startswith(other) or other.startswith(one)
