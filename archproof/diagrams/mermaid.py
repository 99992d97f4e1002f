"""A diagram as a Mermaid flowchart."""

import re

from archproof.diagrams.values import Diagram, Edge, safe_link, visible

_SHAPES = {"infrastructure": '[("{}")]', "contract": '{{{{"{}"}}}}', "external": '(["{}"])'}
# Mermaid reads Markdown, HTML, icons and formulas even between quotes.
_SYNTAX = re.compile(r"[^\w ,./-]|(?<![^\W_])_|_(?![^\W_])|^-|(?<=\d)\.(?= )")


def to_mermaid(diagram: Diagram) -> str:
    names = {node.id: f"n{index}" for index, node in enumerate(diagram.nodes)}
    lines = [f"accTitle: {_text(diagram.title) or 'Diagram'}"]
    for node in diagram.nodes:
        text = "<br>".join(_text(line) for line in (node.label, node.note) if line) or " "
        lines.append(names[node.id] + _SHAPES.get(node.kind, '["{}"]').format(text))
    for edge in diagram.edges:
        lines.append(f"{names[edge.source]} {_arrow(edge)} {names[edge.target]}")
    if broken := [str(index) for index, edge in enumerate(diagram.edges) if edge.violating]:
        lines.append(f"linkStyle {','.join(broken)} stroke:#d32f2f,stroke-width:2px")
    for node in diagram.nodes:
        if link := safe_link(node.link):
            lines.append(f'click {names[node.id]} href "{link}"')
    return "flowchart TD\n" + "".join(f"  {line}\n" for line in lines)


def _arrow(edge: Edge) -> str:
    if edge.violating:
        return f'-.->|"✗ {edge.weight}"|'
    # Mermaid has only one kind of broken line, so a word tells the two apart.
    arrow = {"solid": "-->", "dashed": "-.->", "dotted": "-.->|probably|"}[edge.stroke]
    return f"{arrow}|{edge.weight}|" if edge.weight else arrow


def _text(text: str) -> str:
    return _SYNTAX.sub(lambda match: f"#{ord(match[0])};", visible(text).strip())
