"""A report's pages and visuals, from either of its formats."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from catalog.facts import Gap
from catalog.readers.powerbi.definitions import objects, text
from catalog.readers.repo.documents import listed, mapping, read_document

#: The files of the newer format that bear on lineage, below the report's folder.
PARTS = r"definition/(?:report|reportExtensions|pages/[^/]+/(?:page|visuals/[^/]+/visual))\.json"
Json = dict[str, Any]


class Visual(NamedTuple):
    type: str
    title: str | None
    #: The parts that name what it shows.
    query: object
    #: Titles, colours and the like, which may come from fields too.
    formats: object
    filters: list[Any]


@dataclass
class Page:
    id: str
    name: str
    file: str
    line: int = 1
    filters: list[Any] = field(default_factory=list)
    visuals: list[Visual] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)


@dataclass
class Report:
    pages: list[Page]
    filters: list[Any]
    #: The tables to which it adds measures of its own.
    extensions: list[Json]


def _inner(value: object) -> Any:
    """The older format keeps JSON inside strings."""
    return read_document(value, ".json") if isinstance(value, str) and value.strip() else value


def _title(formats: object) -> str | None:
    for entry in objects(mapping(formats), "title"):
        value: object = entry
        for key in ("properties", "text", "expr", "Literal", "Value"):
            value = mapping(value).get(key)
        if isinstance(value, str) and (title := value[1:-1].replace("''", "'").strip()):
            return title
    return None


def _visual(body: Json, query: object, frame: object, filters: object) -> Visual:
    kind = text(body.get("visualType")) or "visual"
    return Visual(kind, _title(frame), query, [body.get("objects"), frame], listed(filters))


def _older_visual(container: Json) -> Visual:
    body = mapping(mapping(_inner(container.get("config"))).get("singleVisual"))
    query = [body.get("prototypeQuery"), body.get("queryFieldParametersByRole")]
    return _visual(body, query, body.get("vcObjects"), _inner(container.get("filters")) or None)


def older_report(source: str, file: str, *, has_lines: bool = True) -> Report:
    """From `report.json` or `Report/Layout`."""
    layout, pages = mapping(read_document(source, ".json")), []
    for section in objects(layout, "sections"):
        key = text(section.get("name"))
        at = re.search(rf'"name":\s*"{re.escape(key)}"', source) if has_lines else None
        line = source.count("\n", 0, at.start() if at else 0) + 1
        filters = listed(_inner(section.get("filters")) or None)
        visuals = [_older_visual(x) for x in objects(section, "visualContainers")]
        pages.append(
            Page(key, text(section.get("displayName")) or key, file, line, filters, visuals)
        )
    extensions = objects(mapping(_inner(layout.get("config"))), "modelExtensions")
    entities = [x for extension in extensions for x in objects(extension, "entities")]
    return Report(pages, listed(_inner(layout.get("filters")) or None), entities)


def _filters(part: Json) -> list[Any]:
    return listed(mapping(part.get("filterConfig")).get("filters"))


def newer_report(parts: Mapping[str, Json | None], files: Mapping[str, str]) -> Report:
    """Both are by the paths of `PARTS`. A part that cannot be read is None."""
    pages: dict[str, Page] = {}
    for path, part in parts.items():
        if path.lower().endswith("/page.json") and part is not None:
            key = posixpath.dirname(path)
            name = text(part.get("displayName")) or posixpath.basename(key)
            pages[key] = Page(posixpath.basename(key), name, files[path], filters=_filters(part))
    for path, part in parts.items():
        page = pages.get("/".join(path.split("/")[:3]))
        if part is None:
            gap = Gap(
                "missing_file", f"{files[path]} cannot be read, so what it uses is not known."
            )
            for spoiled in pages.values() if path.count("/") == 1 else filter(None, [page]):
                spoiled.gaps.append(gap)
        elif page and path.lower().endswith("/visual.json"):
            body = mapping(part.get("visual"))
            frame = body.get("visualContainerObjects")
            page.visuals.append(_visual(body, body.get("query"), frame, _filters(part)))
    whole = {path.lower(): part or {} for path, part in parts.items()}
    extensions = objects(whole.get("definition/reportextensions.json", {}), "entities")
    return Report(
        list(pages.values()), _filters(whole.get("definition/report.json", {})), extensions
    )
