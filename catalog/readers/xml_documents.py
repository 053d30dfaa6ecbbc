"""Reads XML with the line of each element. No entity is expanded, and nothing is fetched."""

from collections.abc import Callable
from xml.etree import ElementTree
from xml.parsers import expat

from catalog.facts import BadInputError


class XmlError(BadInputError):
    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


class Element(ElementTree.Element):
    line = 1
    last_line = 1

    def all(self, path: str) -> list["Element"]:
        return [x for x in self.iterfind(path) if isinstance(x, Element)]

    def first(self, path: str) -> "Element | None":
        found = self.find(path)
        return found if isinstance(found, Element) else None


def read_xml(text: str, rename: Callable[[str], str] = str) -> Element:
    """`rename` is given the name of each tag and attribute, with its prefix as it is written."""
    body = text.lstrip()
    before = text.count("\n", 0, len(text) - len(body))
    parser, builder = expat.ParserCreate(), ElementTree.TreeBuilder(element_factory=Element)

    def start(tag: str, attributes: dict[str, str]) -> None:
        element = builder.start(rename(tag), {rename(key): x for key, x in attributes.items()})
        assert isinstance(element, Element)
        element.line = before + parser.CurrentLineNumber

    def end(tag: str) -> None:
        element = builder.end(rename(tag))
        assert isinstance(element, Element)
        element.last_line = before + parser.CurrentLineNumber

    def refuse(*_: object) -> None:
        # Only a DOCTYPE can declare entities, which could expand without bound or name a URL.
        raise XmlError("It has a DOCTYPE.", before + parser.CurrentLineNumber)

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = builder.data, refuse
    parser.buffer_text = True
    try:
        parser.Parse(body, True)
    except expat.ExpatError as error:
        line, cause = before + error.lineno, expat.ErrorString(error.code)
        raise XmlError(f"It is not valid XML: {cause}, on line {line}.", line) from None
    root = builder.close()
    assert isinstance(root, Element)
    return root
