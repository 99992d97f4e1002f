"""The behaviour of a source's files, with a gap for each that could not be read."""

from collections.abc import Iterator, Mapping, Sequence

from archproof.extract.behaviour.dialects import DIALECTS
from archproof.extract.behaviour.reading import BEHAVIOUR, METHODS, Damage
from archproof.extract.summaries import summarise
from archproof.formats.decoding import decode
from archproof.languages import BY_SUFFIX, UNREAD_BY_SUFFIX, suffix_of
from archproof.model.behaviour import Act, Behaviour, CodePosition, InjectableClass, Method
from archproof.model.facts import Gap
from archproof.source import Source, TooLarge, Unreadable
from archproof.source.cache import SummaryCache
from archproof.source.parallel import Progress

Words = Sequence[Sequence[str]]


class Files:
    def __init__(
        self, source: Source, cache: SummaryCache | None, progress: Progress | None = None
    ) -> None:
        self._source, self._cache, self._progress = source, cache, progress
        self._known: dict[str, tuple[Behaviour, Sequence[Damage]]] = {}

    def behaviour(self, paths: Sequence[str], words: Words = ()) -> dict[str, Behaviour]:
        """Only a file with one word of each group is parsed: searching text is far cheaper."""
        words = [[word.lower() for word in group] for group in words]
        wanted = [path for path in paths if self._may_have(path, words)]
        readable = [path for path in wanted if self._unsupported(path) is None]
        missing = [path for path in readable if path not in self._known]
        summaries = summarise(BEHAVIOUR, self._source, missing, self._cache, self._progress)
        for path, summary in summaries.items():
            if isinstance(summary, Unreadable):
                self._known[path] = Behaviour(gaps=[_unread(path, summary)]), ()
                continue
            acts, classes, locators, damage = summary.value
            acts = [Act(*act)._replace(place=CodePosition(*act[4])) for act in acts]
            self._known[path] = (
                Behaviour(acts, [InjectableClass(*row) for row in classes], locators),
                damage,
            )
        behaviours = {}
        for path in wanted:
            known, damage = self._known.get(path) or (Behaviour(), ())
            gaps = [
                *known.gaps,
                *_damaged(path, damage, words),
                *filter(None, [self._unsupported(path)]),
            ]
            behaviours[path] = known._replace(gaps=gaps)
        return behaviours

    def methods(self, paths: Sequence[str]) -> tuple[Mapping[str, Sequence[Method]], list[Gap]]:
        by_file, gaps = {}, []
        paths = [path for path in paths if path in self._source.listing.files]
        summaries = summarise(METHODS, self._source, paths, self._cache, self._progress)
        for path in paths:
            if isinstance(summary := summaries[path], Unreadable):
                gaps.append(_unread(path, summary))
            else:
                methods, damage, unseen = summary.value
                by_file[path] = [Method(*method) for method in methods]
                gaps += _damaged(path, damage, ())
                why = "This endpoint's handler is not in this file, so its roles are not checked"
                gaps += [Gap("unsupported_language", path, line, why) for line in unseen]
        return by_file, gaps

    def _may_have(self, path: str, words: Words) -> bool:
        if path in self._source.listing.aliases:
            return False  # the file that it leads to is read under its own name
        if not words or path not in self._source.listing.files:
            return True
        try:
            text = decode(self._source.read(path).content).lower()
        except Unreadable:
            return True
        return all(any(word in text for word in group) for group in words)

    def _unsupported(self, path: str) -> Gap | None:
        if path not in self._source.listing.files:
            kind = "submodule" if path in self._source.listing.submodules else "symlink"
            message = f"Not read: what is behind this {kind} could break a rule"
            return Gap("submodule" if kind == "submodule" else "symlink", path, None, message)
        suffix = suffix_of(path)
        name = BY_SUFFIX[suffix].name if suffix in BY_SUFFIX else UNREAD_BY_SUFFIX.get(suffix)
        if name in DIALECTS:
            return None
        message = (
            f"Its writes, calls and injections are not read: {name} is not supported for these"
        )
        return Gap("unsupported_language", path, None, message)


def _unread(path: str, error: Unreadable) -> Gap:
    return Gap(
        "too_large" if isinstance(error, TooLarge) else "unreadable",
        path,
        None,
        f"Not read: {error}",
    )


def _damaged(path: str, damage: Sequence[Damage], words: Words) -> Iterator[Gap]:
    """Reports the first syntax error that is near a word that matters."""
    for line, text in damage:
        if not words or any(word in text for group in words for word in group):
            message = "A syntax error here could hide a write, a call or an injection"
            yield Gap("syntax_error", path, line, message)
            return
