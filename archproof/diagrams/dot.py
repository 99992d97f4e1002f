"""A diagram in Graphviz's DOT."""

from archproof.diagrams.values import Diagram, safe_link, tooltip, visible

_SHAPES = {
    "infrastructure": ", shape=cylinder",
    "contract": ", shape=hexagon",
    "external": ', style="rounded,dashed"',
}
_VIOLATING = ', style=dashed, penwidth=2, color="#c62828", fontcolor="#c62828"'


def to_dot(diagram: Diagram) -> str:
    names = {node.id: f"n{index}" for index, node in enumerate(diagram.nodes)}
    labels = {node.id: node.label for node in diagram.nodes}
    lines = [
        'node [shape=box, style=rounded, fontname="Helvetica"]',
        'edge [fontname="Helvetica", fontsize=10]',
    ]
    for node in diagram.nodes:
        label = "\\n".join(_text(line) for line in (node.label, node.note) if line)
        lines.append(
            f'{names[node.id]} [label="{label}"{_SHAPES.get(node.kind, "")}{_url(node.link)}]'
        )
    for edge in diagram.edges:
        text = f'label="{"! " * edge.violating}{edge.weight or ""}"'
        text += f', tooltip="{_text(tooltip(edge, labels))}"'
        text += f", style={edge.stroke}" * (edge.stroke != "solid")
        text += _VIOLATING * edge.violating + _url(edge.link)
        lines.append(f"{names[edge.source]} -> {names[edge.target]} [{text}]")
    body = "".join(f"  {line};\n" for line in lines)
    return f'digraph "{_text(diagram.title)}" {{\n{body}}}\n'


def _text(text: str) -> str:
    """Graphviz reads backslash escapes and HTML entities between quotes."""
    return visible(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")


def _url(link: str | None) -> str:
    url = safe_link(link)
    return f', URL="{url}"' if url else ""
