"""Reads the file that declares a custom model: a package of classes and associations."""

from typing import Any
from xml.etree import ElementTree

import msgspec
from msgspec import Struct

from catalog.facts import BadInputError
from catalog.readers.xml_documents import read_xml
from catalog.text.encoding import decode_text

MODEL_SUFFIXES = (".xml", ".json")
MAX_MODEL_BYTES = 5 * 1024 * 1024
LISTS = {"classes", "superClasses", "associations", "associationKinds"}


class DeclaredClass(Struct, rename="camel"):
    name: str
    super_classes: list[str] | None = None


class DeclaredAssociation(Struct, rename="camel"):
    name: str
    from_class: str
    to_class: str
    association_kinds: list[str] | None = None


class Package(Struct, rename="camel"):
    package_name: str
    classes: list[DeclaredClass] | None = None
    associations: list[DeclaredAssociation] | None = None


def is_model(data: bytes) -> bool:
    """Whether it is meant as one. Other files, such as a `pom.xml`, may lie beside a bundle."""
    plain = data.replace(b"\0", b"")
    has_package = b"<packageName>" in plain or b'"packageName"' in plain
    return has_package and (b"classes" in plain or b"associations" in plain)


def read_package(filename: str, data: bytes) -> Package:
    """From XML or JSON, which have the same fields."""
    try:
        text = decode_text(data, None)[0].strip()
        if text.startswith("<"):
            return msgspec.convert(_value(read_xml(text)), Package)
        return msgspec.json.decode(text, type=Package)
    except (BadInputError, msgspec.DecodeError, RecursionError) as error:
        raise BadInputError(f"{filename} is not a sound model: {error}") from None


def _tag(element: ElementTree.Element) -> str:
    return element.tag.rpartition(":")[2]


def _value(element: ElementTree.Element) -> Any:
    if _tag(element) in LISTS:
        return list(map(_value, element))
    if len(element):
        return {_tag(child): _value(child) for child in element}
    return (element.text or "").strip()
