"""Flows from a component without code, such as a load balancer, to those that its files name."""

from collections import Counter

from archproof.model.facts import Fact, Gap
from archproof.model.graph import BaseGraph, PlacedFact
from archproof.model.sources import SourceFiles
from archproof.model.statements import statement


def flows_named_by(
    component: str, graph: BaseGraph, files: SourceFiles
) -> tuple[list[PlacedFact], list[Gap]]:
    flows: list[PlacedFact] = []
    gaps = []
    for path in files.configuration(component):
        words, numbers = files.value_words(path), Counter[str]()
        if words is None:
            message = "Not read: it is not valid YAML, and may name other components"
            gaps.append(Gap("syntax_error", path, None, message))
        for word, line in words or ():
            if word != component and word in graph.outline.components:
                numbers[word] += 1
                fact = Fact("flow", line, f"Names '{word}' in its configuration")
                flows.append(
                    statement(graph.repo_id, component, word, path, fact, number=numbers[word])
                )
    return flows, gaps
