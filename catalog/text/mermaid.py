"""Writes a Mermaid flowchart in which users' text stays text."""

import re
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

#: Anything else could end a label, or be read as HTML, Markdown, a formula, an icon or a comment.
UNSAFE = re.compile(r"[^\w .,/-]|(?<![^\W_])_|_(?![^\W_])")


class Node(NamedTuple):
    key: Hashable
    #: Each is a line of the label.
    lines: tuple[str, ...]
    #: One of the chart's styles.
    style: str | None = None


class Edge(NamedTuple):
    source: Hashable
    target: Hashable
    label: str | None = None
    is_dotted: bool = False


def _label(lines: Iterable[str]) -> str:
    escaped = (UNSAFE.sub(lambda found: f"#{ord(found[0])};", line) for line in lines)
    return f'"{"<br>".join(escaped) or " "}"'


def flowchart(nodes: Iterable[Node], edges: Iterable[Edge], styles: Mapping[str, str] = {}) -> str:
    """From left to right. `styles` are like `{"broken": "stroke:#c00"}`, and are not users' text.

    An edge with an end that is not among the nodes is left out.
    """
    ids: dict[Hashable, str] = {}
    lines, used = ["flowchart LR"], set()
    for node in nodes:
        ids[node.key] = f"n{len(ids)}"
        used.add(node.style)
        style = f":::{node.style}" if node.style else ""
        lines.append(f"  {ids[node.key]}[{_label(node.lines)}]{style}")
    for edge in dict.fromkeys(edges):
        if edge.source in ids and edge.target in ids:
            arrow = "-.->" if edge.is_dotted else "-->"
            label = f"|{_label([edge.label])}|" if edge.label else ""
            lines.append(f"  {ids[edge.source]} {arrow}{label} {ids[edge.target]}")
    lines += (f"  classDef {name} {style}" for name, style in styles.items() if name in used)
    return "\n".join(lines)
