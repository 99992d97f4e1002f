"""Edits a provider's code, and says what that does to the shapes of its routes."""

from functools import partial

from archproof.extract.endpoints.analyser import EndpointAnalyser
from archproof.extract.endpoints.handlers.reading import shapes_of
from archproof.extract.project import RecordingProject
from archproof.links.repositories import LinkedRepository
from archproof.links.shapes.handlers import compare, endpoints_of
from archproof.links.values import Site
from archproof.model.graph import PlacedFact
from archproof.source.overlay import Overlay


def state(files):
    """A repository, and its routes."""
    project = RecordingProject(Overlay(None, {p: t.encode() for p, t in files.items()}), None)
    analyser = EndpointAnalyser(project)
    routes = [
        Site("", PlacedFact("", fact.kind, None, None, path, "", False, fact))
        for path in files
        for fact in analyser.facts(path)
        if fact.kind == "serves_route" and fact.endpoint
    ]
    return LinkedRepository("", None, None, read_handlers=partial(shapes_of, project)), routes


def edited(files, edits):
    """`edits` maps each text to what replaces it, in every file."""
    for old, new in edits.items():
        assert any(old in text for text in files.values()), old
        files = {path: text.replace(old, new) for path, text in files.items()}
    return files


def breaks(before, after):
    (old, had), (new, has) = state(before), state(after)
    assert has and {site.address for site in had} == {site.address for site in has}
    changed = [path for path in after if after[path] != before.get(path)]
    return list(compare(old, new, endpoints_of(has, has, had, lambda _: ""), changed))


def changes(files, edits):
    """Each change once, whichever routes have it. A gap shows only where it is."""
    found = (change for _, change in breaks(files, edited(files, edits)))
    return "; ".join(sorted({f"gap at {c.field}" if c.is_gap else str(c) for c in found}))
