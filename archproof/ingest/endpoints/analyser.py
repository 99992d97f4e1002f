"""The endpoint facts of a repository. Each family of languages is evaluated whole, and once."""

from collections import defaultdict
from collections.abc import Mapping
from importlib import import_module

from archproof.ingest.analysis import Project
from archproof.ingest.endpoints.families import FAMILY_BY_SUFFIX, Family
from archproof.ingest.endpoints.survey import SURVEY, Index
from archproof.ingest.languages import suffix_of
from archproof.model.facts import Fact


class EndpointAnalyser:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._found: dict[Family, Mapping[str, tuple[Fact, ...]]] = {}

    def facts(self, path: str) -> tuple[Fact, ...]:
        family = FAMILY_BY_SUFFIX.get(suffix_of(path))
        if family is None:
            return ()
        if family not in self._found:
            self._found[family] = self._analyse(family)
        return self._found[family].get(path, ())

    def _analyse(self, family: Family) -> Mapping[str, tuple[Fact, ...]]:
        project = self._project
        suffixes = [suffix for suffix, each in FAMILY_BY_SUFFIX.items() if each is family]
        paths = [path for suffix in suffixes for path in project.with_suffix(suffix)]
        index = Index(project.summaries(SURVEY, [p for p in paths if not p.endswith(".d.ts")]))
        has_signs = any(survey.frameworks for survey in index.surveys.values())
        if not index.surveys or not (has_signs or project.with_suffix(".proto")):
            return {}
        by_file: dict[str, dict[Fact, Fact]] = defaultdict(dict)
        run = import_module("archproof.ingest.endpoints.running")
        for path, fact in run.evaluate(project, family, index):
            # One line can be reached in several ways. The surest counts.
            key = fact._replace(confidence="definite", details=())
            if key not in by_file[path] or fact.confidence < by_file[path][key].confidence:
                by_file[path][key] = fact
        return {path: tuple(sorted(found.values(), key=_order)) for path, found in by_file.items()}


def _order(fact: Fact) -> tuple[object, ...]:
    return fact.line, fact.kind, fact.endpoint or "", fact.host or ""
