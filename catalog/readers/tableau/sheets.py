"""A Tableau worksheet as a chart: the fields that it shows, and what it filters by."""

import re
from collections.abc import Iterator

from catalog.facts import FlowType, Gap
from catalog.readers.bi.model import Chart, Field, Influence, Sibling
from catalog.readers.tableau.calculations import Cited, Scope, Workbook, listing
from catalog.readers.tableau.fields import Declared, name_of
from catalog.readers.tableau.formulas import NAME, parts_of
from catalog.readers.xml_documents import Element

MEASURE_NAMES = "[:Measure Names]"
#: These list fields that need not be shown, or that the sheet once had.
NOT_SHOWN = {
    *("datasource-dependencies", "filter", "slices", "style", "dictionary", "tuple"),
    *("join-lod-include-overrides", "join-lod-exclude-overrides"),
}
SHELVES = {"rows", "cols", "encodings", "pages"}
IN_TOOLTIP = re.compile(r'<Sheet name="([^"]*)"')


def add_dependencies(book: Workbook, root: Element) -> None:
    for listed in root.all(".//datasource-dependencies"):
        if source := book.sources.get(listed.get("datasource", "")):
            source.add_instances(listed)
            for column in listed.all("column"):
                if column.first("calculation") is None:
                    source.add_copy(column)


def _names(element: Element, is_on_shelf: bool = False) -> Iterator[tuple[str, int, bool]]:
    is_on_shelf |= element.tag in SHELVES
    for text in (element.text or "", *element.attrib.values()):
        if "].[" in text:
            # In a title or a tooltip, other text may have brackets too.
            for piece in text.split("<[") if element.tag == "run" else [text]:
                whole = f"[{piece}" if element.tag == "run" and piece[:1] != "[" else piece
                yield from ((x, element.line, is_on_shelf) for x in NAME.findall(whole))
    for child in element.all("*"):
        if child.tag not in NOT_SHOWN:
            yield from _names(child, is_on_shelf)


class Sheet:
    def __init__(self, book: Workbook, root: Element, element: Element) -> None:
        self._book, self._root, self._element = book, root, element
        self._scope = Scope(book)
        #: By data source, the names of all the fields that it needs.
        self._needs: dict[str, set[str]] = {}
        for listed in element.all(".//datasource-dependencies"):
            self._add_needs(listed)
        named = (x.get("name", "") for x in element.all("table/view/datasources/datasource"))
        self._sources = [x for x in named if x in book.sources]
        fields = dict.fromkeys(map(self._field, dict.fromkeys(self._shown())))
        self.chart = Chart(
            element.get("name", "").strip(),
            tuple(fields),
            tuple(x for x in (*self._filters(), *self._blends()) if x.uses),
            tuple(Sibling(book.sources[x].name, element.line) for x in self._sources),
            element.line,
        )
        tooltips = ("".join(x.itertext()) for x in element.all(".//customized-tooltip"))
        #: The sheets in its tooltips.
        self.holds = [name for text in tooltips for name in IN_TOOLTIP.findall(text)]

    @property
    def gaps(self) -> list[Gap]:
        return self._scope.gaps

    def _add_needs(self, listed: Element) -> None:
        key, columns = listed.get("datasource", ""), listed.all("column")
        needs = self._needs.setdefault(key, set())
        needs |= {*map(name_of, columns), *(name_of(x, "column") for x in listed.all("*[@column]"))}
        if source := self._book.sources.get(key):
            for column in (x for x in columns if x.first("calculation") is not None):
                if (name := name_of(column)) not in source.declared:
                    caption = " ".join(column.get("caption", name).split())
                    self._scope.ad_hoc[source, name] = Declared(name, caption, column.line, column)

    def _is_needed(self, name: str) -> bool:
        parts = parts_of(name)
        source = self._book.sources.get(parts[0]) if parts[1:] else None
        return bool(source and source.base_name(parts[-1]) in self._needs.get(parts[0], ()))

    def _shown(self) -> Iterator[Cited]:
        names = list(_names(self._element))
        if any(x.endswith((MEASURE_NAMES, "[Multiple Values]")) for x, _, shelf in names if shelf):
            names += self._measures()
        for name, line, is_on_shelf in names:
            # A tooltip or an axis may still name a field that has left the sheet.
            is_shown = (is_on_shelf and parts_of(name)[1:]) or self._is_needed(name)
            if is_shown and (cited := self._scope.cited(parts_of(name), None, line)):
                yield cited

    def _measures(self) -> Iterator[tuple[str, int, bool]]:
        """Those that the filter on Measure Names keeps. With none, they are all that it lists."""
        filters = self._element.all("table/view/filter")
        filters = [x for x in filters if x.get("column", "").endswith(MEASURE_NAMES)]
        rules = [y for x in filters for y in x.all(".//groupfilter")]
        members = {x.get("member", "").strip('"'): x.line for x in rules if x.get("member")}
        if members and not any(x.get("function") == "except" for x in rules):
            yield from ((name, line, True) for name, line in members.items())
            return
        for listed in self._element.all(".//datasource-dependencies"):
            for x in listed.all("column-instance[@type='quantitative']"):
                name = f"[{listed.get('datasource')}].{x.get('name')}"
                if name not in members and x.get("derivation") != "None":
                    yield name, x.line, False

    def _field(self, cited: Cited) -> Field:
        if self._scope.is_ad_hoc(cited) or cited.field.is_selection:
            return self._scope.computed(cited)
        uses = self._scope.uses(cited, FlowType.IDENTITY)
        return Field(cited.field.caption, uses, type=cited.field.type, line=self._element.line)

    def _filters(self) -> Iterator[Influence]:
        own = {x.get("column", ""): x for x in self._element.all("table/view/filter")}
        shared = {x.get("column", ""): x for x in self._root.all("shared-views/shared-view/filter")}
        # A filter that several sheets share is only named among each one's slices.
        slices = {x.text or "": x for x in self._element.all("table/view/slices/column")}
        for column, element in (slices | own).items():
            if parts_of(column)[1:]:
                yield self._scope.filter(column, element, None, (shared | own).get(column))

    def _blends(self) -> Iterator[Influence]:
        """A link between two sources holds if the sheet has its field, or switches it on."""
        table = "table/join-lod-{}-overrides/column"
        on, off = (
            {self._scope.cited(parts_of(x.text or ""), None, x.line) for x in found}
            for found in (self._element.all(table.format(x)) for x in ("include", "exclude"))
        )
        for blend in self._root.all("datasource-relationships/datasource-relationship"):
            if [blend.get("source")] != self._sources[:1] or blend.get(
                "target"
            ) not in self._sources:
                continue
            for pair in blend.all("column-mapping/map"):
                names = pair.get("key", ""), pair.get("value", "")
                ends = [Scope(self._book).cited(parts_of(x), None, pair.line) for x in names]
                is_on = self._is_needed(names[0]) or not on.isdisjoint(ends)
                if is_on and off.isdisjoint(ends):
                    uses = tuple(y for x in ends for y in self._scope.uses(x, FlowType.JOIN))
                    yield Influence(uses, f"Blend on {listing(uses)}", pair.line)
