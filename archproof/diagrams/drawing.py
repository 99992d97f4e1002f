"""Draws a diagram in the format that a request names."""

from typing import Literal

from archproof.diagrams.dot import to_dot
from archproof.diagrams.mermaid import to_mermaid
from archproof.diagrams.svg import to_svg
from archproof.diagrams.values import Diagram


def drawn(diagram: Diagram, form: Literal["mermaid", "dot", "svg"]) -> str:
    if form == "svg":
        return to_svg(diagram)
    return to_dot(diagram) if form == "dot" else to_mermaid(diagram)
