"""Flows from a component without code, such as a load balancer, to those that its files name."""

from collections import Counter
from collections.abc import Iterator

from archproof.model.facts import Fact, Gap
from archproof.model.graph import Graph, PlacedFact
from archproof.model.statements import statement
from archproof.policy.inputs import Inputs


def named_by(component: str, graph: Graph, inputs: Inputs) -> Iterator[PlacedFact | Gap]:
    for path in inputs.configuration(component):
        words, numbers = inputs.value_words(path), Counter[str]()
        if words is None:
            message = "Not read: it is not valid YAML, and may name other components"
            yield Gap("syntax_error", path, None, message)
        for word, line in words or ():
            if word != component and word in graph.outline.components:
                numbers[word] += 1
                fact = Fact("flow", line, f"Names '{word}' in its configuration")
                yield statement(graph.repo_id, component, word, path, fact, number=numbers[word])
