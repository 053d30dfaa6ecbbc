"""The Mermaid writer."""

import random
import re

from catalog.text.mermaid import Edge, Node, flowchart


def test_a_chart():
    nodes = [Node(1, ("dw.order_lines", "tax"), "broken"), Node("b", ("end",))]
    edges = [Edge(1, "b"), Edge(1, "b"), Edge("b", 1, "a|b", is_dotted=True), Edge(1, "absent")]
    assert flowchart(nodes, edges, {"broken": "stroke:#c00", "idle": "x"}).splitlines() == [
        "flowchart LR",
        '  n0["dw.order_lines<br>tax"]:::broken',
        '  n1["end"]',
        "  n0 --> n1",
        '  n1 -.->|"a#124;b"| n0',
        "  classDef broken stroke:#c00",
    ]


def test_any_text_stays_inside_its_label_and_reads_back():
    chance = random.Random(1)
    for _ in range(500):
        text = "".join(chance.choices("ab_é\"'`<>&#;%$*[]{}|\\:@\n\r ", k=chance.randint(1, 12)))
        _, line = flowchart([Node(0, (text,))], []).splitlines()
        label = re.fullmatch(r'  n0\["((?:[\w ]|#\d+;)+)"\]', line)[1]
        assert re.sub(r"#(\d+);", lambda x: chr(int(x[1])), label) == text
