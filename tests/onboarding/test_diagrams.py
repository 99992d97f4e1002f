import random
from itertools import combinations
from xml.etree import ElementTree

import pytest

from archproof.diagrams.dot import to_dot
from archproof.diagrams.layout import arrange
from archproof.diagrams.mermaid import to_mermaid
from archproof.diagrams.ordering import top_down
from archproof.diagrams.svg import to_svg
from archproof.diagrams.values import Diagram, Edge, Node, safe_link

SVG = "{http://www.w3.org/2000/svg}"
ODD = 'a"]-->x\n<script>&amp;\\N`$$\x1b'


def pair(label="Web", link=None):
    nodes = [Node("a", label, link=link), Node("b", "db", "infrastructure")]
    return Diagram(label, nodes, [Edge("a", "b", 12), Edge("b", "a", 1, True, link, label)])


@pytest.mark.parametrize("seed", range(25))
def test_boxes_never_overlap_and_edges_join_their_ends(seed):
    chance = random.Random(seed)
    widths = {f"n{i}": chance.uniform(84, 220) for i in range(chance.choice([1, 3, 12, 60]))}
    names = list(widths)
    edges = [
        Edge(
            chance.choice(names), chance.choice(names), chance.randint(1, 9), chance.random() < 0.1
        )
        for _ in range(chance.randint(0, 3 * len(names)))
    ]
    layout = arrange(widths, 40, edges)
    for a, b in combinations(layout.boxes.values(), 2):
        assert abs(a.x - b.x) > (a.width + b.width) / 2 or abs(a.y - b.y) > 40
    for box in layout.boxes.values():
        assert box.width / 2 < box.x < layout.width - box.width / 2
        assert 20 < box.y < layout.height - 20
    for edge, route in zip(edges, layout.routes, strict=True):
        assert bool(route) == (edge.source != edge.target)
        for name, (x, y) in zip(edge[:2], route[:1] + route[-1:], strict=False):
            box = layout.boxes[name]
            assert abs(x - box.x) < box.width / 2 and abs(y - box.y) == pytest.approx(20)
        for x, y in route[1:-1]:
            boxes = layout.boxes.values()
            assert not any(abs(x - b.x) < b.width / 2 and abs(y - b.y) < 21 for b in boxes)


def test_the_lightest_edge_of_a_cycle_points_backwards():
    weights = {("c", "b"): 9, ("b", "a"): 7, ("a", "c"): 1, ("z", "a"): 1, ("c", "d"): 1}
    assert top_down("abcdz", weights) == ["z", "c", "b", "a", "d"]


def test_a_violating_edge_points_up_however_heavy():
    boxes = arrange({"a": 90, "b": 90}, 40, [Edge("a", "b", 500, True), Edge("b", "a")]).boxes
    assert boxes["b"].y < boxes["a"].y


def test_violations_are_marked_by_more_than_colour():
    root = ElementTree.fromstring(to_svg(pair()))
    edge = root.find(f"{SVG}g[@class='edge violating']")
    assert edge.find(f"{SVG}path[@class='line']").get("stroke-dasharray")
    assert edge.find(f"{SVG}text").text == "! 1"
    assert 'n1 -.->|"✗ 1"| n0' in to_mermaid(pair())
    assert 'n1 -> n0 [label="! 1", tooltip="Web", style=dashed' in to_dot(pair())


def test_names_stay_text():
    root = ElementTree.fromstring(to_svg(pair(ODD, '/x"><b>')))
    tags = {each.tag.removeprefix(SVG) for each in root.iter()}
    assert tags == {"svg", "style", "rect", "g", "a", "title", "path", "text"}
    node = root.find(f"{SVG}a[@class='node component']")
    assert node.find(f"{SVG}title").text == 'a"]-->x\\n<script>&amp;\\N`$$\\x1b'
    assert node.get("href") == "/x%22%3E%3Cb%3E"
    assert 'n0["a#34;#93;--#62;x#92;n#60;script#62;#38;amp#59;#92;N#96;#36;' in to_mermaid(
        pair(ODD)
    )
    assert 'n0["#95;#95;init#95;#95; a_b"]' in to_mermaid(pair("__init__ a_b"))
    assert r'n0 [label="a\"]-->x\\n<script>&amp;amp;\\N`$$\\x1b"]' in to_dot(pair(ODD))


@pytest.mark.parametrize("link", ["javascript:x", " JavaScript:x", "java\nscript:x", "data:,x"])
def test_a_link_that_runs_code_is_dropped(link):
    assert safe_link(link) is None
    assert "href" not in to_svg(pair(link=link)) + to_mermaid(pair(link=link))


def test_a_page_can_bring_its_own_styles():
    assert "style" not in to_svg(pair(), styled=False)
    assert "prefers-color-scheme: dark" in to_svg(pair())


def test_a_long_name_keeps_both_ends():
    root = ElementTree.fromstring(to_svg(pair("start." + "middle" * 40 + ".end")))
    first, second = (
        e.text for e in root.find(f"{SVG}g[@class='node component']").iter(f"{SVG}text")
    )
    assert first.startswith("start.") and second.startswith("…") and second.endswith(".end")


def test_an_empty_diagram_is_valid():
    assert ElementTree.fromstring(to_svg(Diagram("Nothing", [], []))).get("aria-label") == "Nothing"
