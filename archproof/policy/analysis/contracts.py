"""Contracts, compared by their endpoints: renaming, splitting or merging them changes nothing."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from archproof.policy.analysis.results import Loosening
from archproof.policy.analysis.universe import SpecSide, WitnessPlace
from archproof.policy.rules.contracts import described, key_of
from archproof.spec.declarations import Spec

_Endpoints = Mapping[str | None, str]  # each as it is shown, by its key
# What a consumer does with the topic that a contract's implementer publishes or listens to.
_MIRRORED = {"queue_publish": "queue_subscribe", "queue_subscribe": "queue_publish"}


class _Implementer(NamedTuple):
    name: str
    files: frozenset[WitnessPlace]
    must_serve: _Endpoints
    may_serve: _Endpoints


def compare(old: SpecSide, new: SpecSide) -> Iterator[Loosening]:
    """Yields at most one loosening for each declared component."""
    heirs, reported = list(_implementers(new)), set()
    for was in _implementers(old):
        declaration = old.entities.declaration(was.name).name
        loosening = _may_serve_more(was, heirs) or _may_serve_less(was, heirs)
        if loosening and declaration not in reported:
            reported.add(declaration)
            yield loosening


def endpoints_of(spec: Spec, contracts: Sequence[str]) -> _Endpoints:
    endpoints = (endpoint for name in contracts for endpoint in spec.contracts[name].endpoints)
    return {
        key_of(endpoint.kind, endpoint.name): described(endpoint.kind, endpoint.name)
        for endpoint in endpoints
    }


def declared_links(spec: Spec) -> dict[tuple[str, str | None], set[str]]:
    """Maps each consumer and endpoint to the implementers to which a call of it is a flow."""
    implementers: dict[tuple[str, str | None], set[str]] = {}
    components = spec.components.values()
    for consumer, contract in ((c.name, name) for c in components for name in c.consumes):
        serving = {
            component.name
            for component in components
            if contract in component.implements and component.paths
        }
        for key in endpoints_of(spec, [contract]):
            implementers.setdefault((consumer, key), set()).update(serving)
    return implementers


def _implementers(side: SpecSide) -> Iterator[_Implementer]:
    for name in sorted(side.entities.components):
        component = side.entities.declaration(name)
        if component.implements:
            served = endpoints_of(side.spec, component.implements)
            consumed = (e for c in component.consumes for e in side.spec.contracts[c].endpoints)
            topics = [(_MIRRORED[e.kind], e.name) for e in consumed if e.kind in _MIRRORED]
            tolerated = {key_of(*topic): described(*topic) for topic in topics}
            yield _Implementer(name, side.files_of({name}), served, {**served, **tolerated})


def _may_serve_more(was: _Implementer, heirs: Sequence[_Implementer]) -> Loosening | None:
    for file in sorted(was.files, key=lambda place: (len(place.name), place)):
        lists = [heir.may_serve for heir in heirs if file in heir.files]
        if not lists:
            witness = f"{file} serves an endpoint that no contract of {was.name} declares"
            return Loosening(None, witness, ["its component no longer implements a contract"])
        for key, shown in lists[0].items():
            if key not in was.may_serve and all(key in allowed for allowed in lists):
                cause = f"the contracts of {was.name} did not have {shown}"
                return Loosening(None, f"{file} has the endpoint {shown}", [cause])
    return None


def _may_serve_less(was: _Implementer, heirs: Sequence[_Implementer]) -> Loosening | None:
    for key, shown in was.must_serve.items():
        bound = [heir for heir in heirs if key in heir.must_serve]
        if not any(implementer.files <= was.files for implementer in bound):
            cause = "other files may now serve it" if bound else "no component has to serve it"
            return Loosening(None, f"{was.name} does not serve {shown}", [cause])
    return None
