"""The map of a system as text for a person."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from archproof.cli.terminal import Line
from archproof.model.text import counted
from archproof.operations.wire.maps import MapEdge, MapLine, MapNode, MapResponse

_NOUNS = {
    "service": "service",
    "datastore": "datastore",
    "broker": "broker",
    "external": "outside host",
    "library": "shared package",
}
_VERBS = {
    "call": "calls",
    "message": "sends to",
    "store": "stores in",
    "broker": "uses",
    "external": "calls out",
    "library": "imports",
    "platform": "platform",
}
_LISTED = 5
_WIDEST_NAME = 44


class MapSummary:
    def __init__(self, answer: MapResponse, platform: bool, verbose: bool) -> None:
        self._answer, self._verbose = answer, verbose
        self._nodes, self._edges = answer.shown(platform)
        self._by_id = {node.id: node for node in answer.nodes}

    def lines(self) -> Iterator[Line]:
        leaving: Mapping[str, list[MapEdge]] = defaultdict(list)
        for edge in sorted(self._edges, key=lambda edge: list(_VERBS).index(edge.kind)):
            leaving[edge.source].append(edge)
        width = max((len(self._target(edge)) for edge in self._edges), default=0)
        for service in sorted(self._nodes, key=lambda node: node.name):
            if service.kind == "service":
                yield [(service.name, "bold"), (f"  {self._home(service)}", "dim")]
                for edge in leaving[service.id]:
                    yield from self._edge_lines(edge, min(width, _WIDEST_NAME))
        yield from self._shared_stores()
        coverage = self._answer.coverage
        yield from self._listed("Not read, so edges may be missing", coverage.gaps)
        yield from self._listed("Calls that lead to no known service", coverage.unresolved_calls)
        yield []
        yield [(self._totals(), "bold")]
        if hidden := len(self._answer.edges) - len(self._edges):
            yield [f"--platform also shows {counted(hidden, 'edge')} of platform wiring."]

    def _home(self, service: MapNode) -> str:
        if service.root is None:
            return " ".join(filter(None, [service.technology, "image"]))
        folder = "" if service.root == "." else f"{service.root}/"
        return self._located(service.repo_id or "", folder).rstrip(":") or "./"

    def _target(self, edge: MapEdge) -> str:
        node = self._by_id[edge.to]
        is_telling = node.kind != "service" and (node.technology or "") not in node.name
        return f"{node.name} ({node.technology})" if is_telling else node.name

    def _edge_lines(self, edge: MapEdge, width: int) -> Iterator[Line]:
        remarks = ["probably"] * (edge.confidence != "definite")
        remarks += [f"only in {', '.join(edge.variants)}"] * bool(edge.variants)
        place = self._place(edge.evidence[0]) if edge.evidence and not self._verbose else ""
        yield [
            f"  {_VERBS[edge.kind]:<10}",
            (f"{self._target(edge):<{width}}", "cyan"),
            (f"  {place}".rstrip(), "dim"),
            (f"  ({'; '.join(remarks)})" if remarks else "", "yellow"),
        ]
        for line in edge.evidence if self._verbose else ():
            yield [(f"      {self._place(line)}: ", "dim"), line.text]

    def _shared_stores(self) -> Iterator[Line]:
        users = defaultdict(list)
        for edge in self._edges:
            if edge.kind == "store":
                users[edge.to].append(self._by_id[edge.source].name)
        if shared := {store: names for store, names in users.items() if len(names) > 1}:
            yield []
            yield [("Datastores that several services use", "bold")]
            for store, names in shared.items():
                yield [f"  {self._by_id[store].name}: {', '.join(sorted(names))}"]

    def _listed(self, heading: str, lines: Sequence[MapLine]) -> Iterator[Line]:
        """Lines that say the same are shown once, so that one cause does not hide the others."""
        alike = defaultdict(list)
        for line in lines:
            alike[line.text].append(line)
        groups = [[line] for line in lines] if self._verbose else [*alike.values()][:_LISTED]
        if lines:
            yield []
            yield [(f"{heading} ({len(lines):,})", "yellow")]
        for first, *others in groups:
            more = f" and {len(others):,} more" if others else ""
            yield [(f"  {self._place(first)}{more}: ", "dim"), first.text]
        if rest := len(lines) - sum(map(len, groups)):
            yield [f"  ... and {rest:,} more; --verbose shows all"]

    def _totals(self) -> str:
        coverage, counts = self._answer.coverage, Counter[str](node.kind for node in self._nodes)
        if not coverage.repositories:
            return "Nothing is indexed. Run this in a repository, or name some folders."
        if not counts:
            files = counted(coverage.files, "code file")
            return f"No service in {files}: nothing here is deployed, serves or calls."
        parts = [counted(counts[kind], noun) for kind, noun in _NOUNS.items() if kind in counts]
        return f"{', '.join(parts)}, and {counted(len(self._edges), 'edge')} between them."

    def _place(self, line: MapLine) -> str:
        return line.place(len(self._answer.coverage.repositories) > 1)

    def _located(self, repo_id: str, path: str) -> str:
        return f"{repo_id}:{path}" if len(self._answer.coverage.repositories) > 1 else path
