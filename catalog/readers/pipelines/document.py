"""YAML or JSON as plain values, with the line of each.

It is built from the parser's events, so no tag makes an object, and an alias costs nothing until
its size has been counted. Plain words are read as YAML 1.2 does: `on` and `no` are text.
"""

import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from catalog.facts import LimitError
from catalog.readers.pipelines.steps import DefinitionError, Fault, Limits

Key = str | int
WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(\.\d{1,15})?")
PLAIN_TAGS = {None, "!", *(f"tag:yaml.org,2002:{x}" for x in ("str", "map", "seq"))}
MERGE = "<<"


@dataclass
class Node:
    value: Any
    line: int
    children: dict[Key, "Node"] = field(default_factory=dict)
    #: With its aliases written out.
    size: int = 1
    depth: int = 0
    #: Where a scalar stands in the text.
    span: tuple[int, int] = (0, 0)
    #: A `|` scalar, whose lines are those of the file.
    is_block: bool = False

    def at(self, *path: Key) -> "Node":
        """The node at this path, or the nearest above it."""
        node = self
        for key in path:
            if key not in node.children:
                break
            node = node.children[key]
        return node


@dataclass
class _Open:
    node: Node
    anchor: str | None
    key: Node | None = None
    merged: list[Node] = field(default_factory=list)


def _refusal(message: str, line: int | None) -> DefinitionError:
    return DefinitionError(Fault(message, None, line))


def load(text: str, limits: Limits) -> Node:
    if len(text.encode(errors="replace")) > limits.bytes:
        raise LimitError("The definition", "MAX_PIPELINE_BYTES", limits.bytes)
    # JSON may be indented with tabs, which YAML forbids.
    source = text.replace("\t", " ") if text.lstrip().startswith("{") else text
    builder = _Builder(limits)
    try:
        for event in yaml.parse(source, yaml.SafeLoader):
            builder.take(event)
    except yaml.MarkedYAMLError as error:
        mark, start = error.problem_mark, error.context_mark
        within = f", {error.context} from line {start.line + 1}" if start else ""
        message = f"This is neither YAML nor JSON: {error.problem}{within}."
        raise _refusal(message, mark.line + 1 if mark else None) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise _refusal(f"The character U+{error.character:04X} is not allowed.", line) from None
    if builder.root is None:
        raise _refusal("The definition is empty. It needs a `name` and `tasks`.", 1)
    return builder.root


class _Builder:
    def __init__(self, limits: Limits) -> None:
        self.root: Node | None = None
        self._limits = limits
        self._open: list[_Open] = []
        self._anchors: dict[str | None, Node] = {}

    def take(self, event: Any) -> None:
        line = event.start_mark.line + 1
        if getattr(event, "tag", None) not in PLAIN_TAGS:
            raise _refusal(f"The YAML tag {event.tag} is not allowed.", line)
        if isinstance(event, yaml.CollectionStartEvent):
            self._check_depth(1)
            empty: object = {} if isinstance(event, yaml.MappingStartEvent) else []
            self._open.append(_Open(Node(empty, line, depth=1), event.anchor))
        elif isinstance(event, yaml.CollectionEndEvent):
            closed = self._open.pop()
            _merge(closed)
            self._add(closed.node, closed.anchor)
        elif isinstance(event, yaml.ScalarEvent):
            self._add(self._scalar(event, line), event.anchor)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise _refusal(f"The alias *{event.anchor} has no finished anchor above it.", line)
            self._check_depth(self._anchors[event.anchor].depth)
            self._add(self._anchors[event.anchor], None)

    def _check_depth(self, more: int) -> None:
        if len(self._open) + more > self._limits.depth:
            raise LimitError("The definition's nesting", "MAX_PIPELINE_DEPTH", self._limits.depth)

    def _scalar(self, event: Any, line: int) -> Node:
        try:
            # JSON writes a rare character as two escapes.
            text = event.value.encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeError:
            raise _refusal("An escape gives half of a character.", line) from None
        if "\0" in text:
            raise _refusal("The character U+0000 is not allowed.", line)
        top = self._open[-1] if self._open else None
        is_key = top is not None and isinstance(top.node.value, dict) and top.key is None
        value = text if is_key or event.style or event.tag else _plain(text)
        span = event.start_mark.index, event.end_mark.index
        return Node(value, line, size=len(text) + 1, span=span, is_block=event.style == "|")

    def _add(self, node: Node, anchor: str | None) -> None:
        if anchor:
            self._anchors[anchor] = node
        if not self._open:
            if self.root is None:
                self.root = node
            elif node.value is not None:
                raise _refusal("A second document begins. A file holds one pipeline.", node.line)
            return
        top = self._open[-1]
        top.node.size += node.size
        top.node.depth = max(top.node.depth, node.depth + 1)
        if top.node.size > (most := self._limits.expanded_bytes):
            what = "The definition, with its aliases written out,"
            raise LimitError(what, "MAX_PIPELINE_EXPANDED_BYTES", most)
        if isinstance(top.node.value, list):
            top.node.children[len(top.node.value)] = node
            top.node.value.append(node.value)
        elif top.key is None:
            if not isinstance(node.value, str):
                raise _refusal("A key must be text.", node.line)
            if node.value in top.node.value:
                raise _refusal(f"The key `{node.value}` is given twice.", node.line)
            top.key = node
        else:
            key, top.key = top.key.value, None
            if key == MERGE:
                top.merged += node.children.values() if isinstance(node.value, list) else [node]
            else:
                top.node.children[key], top.node.value[key] = node, node.value


def _plain(text: str) -> object:
    if text.lower() in WORDS:
        return WORDS[text.lower()]
    if found := NUMBER.fullmatch(text):
        number = float(text) if found[1] else int(text)
        # `1.10` may be a name, and must keep its spelling.
        return number if str(number) == text else text
    return text


def _merge(mapping: _Open) -> None:
    for other in mapping.merged:
        if not isinstance(other.value, dict):
            raise _refusal(f"`{MERGE}` takes a mapping, or a list of them.", other.line)
        for key, child in other.children.items():
            if key not in mapping.node.children:
                mapping.node.children[key], mapping.node.value[key] = child, child.value
