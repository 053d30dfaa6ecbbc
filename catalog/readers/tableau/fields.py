"""The fields that a Tableau data source declares. Files cite them by names that users never see."""

import re
from dataclasses import dataclass

from catalog.readers.bi.model import Name
from catalog.readers.tableau.formulas import ROW_COUNT, parts_of
from catalog.readers.xml_documents import Element

#: Tableau gives these to every data source.
GENERATED = re.compile(
    r":Measure Names|Multiple Values|Measure Values|\w+ \(generated\)|Forecast Indicator"
)
#: A field as a sheet uses it, such as `pcto:sum:Sales:qk:2`.
INSTANCE = re.compile(r"(\w+:.*):[noq]k(?::\d+)?", re.DOTALL)


def name_of(element: Element, attribute: str = "name") -> str:
    return parts_of(element.get(attribute, ""))[-1]


@dataclass(eq=False)
class Declared:
    name: str
    #: As the user sees it, and unique in its data source.
    caption: str
    line: int
    #: Its `column` or `group`.
    element: Element | None = None
    #: The alias of its table, and the column's name there.
    column: tuple[str, ...] | None = None
    type: str | None = None
    is_used: bool = False

    @property
    def calculation(self) -> Element | None:
        return None if self.element is None else self.element.first("calculation")

    @property
    def is_set(self) -> bool:
        return self.element is not None and self.element.tag == "group"

    @property
    def is_selection(self) -> bool:
        """Tableau keeps an action's fields, or marks that were excluded, as a hidden set."""
        return (
            self.is_set and self.element is not None and "user:auto-column" in self.element.attrib
        )

    @property
    def counts_rows(self) -> bool:
        return self.element is not None and ROW_COUNT in self.element.get("name", "")


class Fields:
    def __init__(self, element: Element, name: Name) -> None:
        self.element, self.name = element, name
        self.declared: dict[str, Declared] = {}
        self._instances: dict[str, str] = {}
        self._by_caption: dict[str, Declared] = {}
        for record in element.all("connection/metadata-records/metadata-record[local-name]"):
            if record.get("class") in ("column", "measure"):
                found = self._entry(parts_of(record.findtext("local-name", ""))[-1], record.line)
                table = parts_of(record.findtext("parent-name", ""))[-1]
                found.column = table, record.findtext("remote-name") or found.name
                found.caption = record.findtext("caption") or found.name
                found.type = record.findtext("local-type")
        for pair in element.all("connection/cols/map"):
            found = self._entry(name_of(pair, "key"), pair.line)
            found.column = found.column or parts_of(pair.get("value", ""))
        for column in (*element.all("column"), *element.all("group")):
            self._describe(column)
        self.add_instances(element)
        for found in self.declared.values():
            self._settle_caption(found)

    def _entry(self, name: str, line: int) -> Declared:
        return self.declared.setdefault(name, Declared(name, name, line))

    def _describe(self, column: Element) -> Declared | None:
        if GENERATED.fullmatch(name_of(column)):
            return None
        found = self._entry(name_of(column), column.line)
        found.element, found.line = column, column.line
        found.caption = column.get("caption") or found.caption
        found.caption += " (Count)" * found.counts_rows
        found.type = column.get("datatype") or found.type
        return found

    def _settle_caption(self, found: Declared) -> None:
        """Tableau tells `name` from `Name`, and Headwater does not."""
        stem, number = " ".join(found.caption.splitlines()).strip() or found.name, 1
        found.caption = stem
        while self._by_caption.setdefault(found.caption.lower(), found) is not found:
            number += 1
            found.caption = f"{stem} ({number})"

    def add_instances(self, parent: Element) -> None:
        self._instances |= {name_of(x): name_of(x, "column") for x in parent.all("column-instance")}

    def add_copy(self, column: Element) -> None:
        """A sheet repeats the fields that it needs, and may have one that the source leaves out."""
        if name_of(column) not in self.declared and (found := self._describe(column)):
            self._settle_caption(found)

    def add(self, name: str, line: int) -> Declared:
        found = self._entry(name, line)
        self._settle_caption(found)
        return found

    def is_field(self, name: str) -> bool:
        return name in self.declared or name.lower() in self._by_caption

    def base_name(self, cited: str) -> str:
        """Without how it is aggregated."""
        if cited in self.declared:
            return cited
        if cited in self._instances:
            return self._instances[cited]
        # A filter's members have some signs escaped.
        if (plain := re.sub(r'\\([%#"\\])', r"\1", cited)) != cited:
            return self.base_name(plain)
        if not (instance := INSTANCE.fullmatch(cited)):
            return cited
        # A field's own name may hold colons too.
        pieces = instance[1].split(":")
        endings = [":".join(pieces[start:]) for start in range(1, min(len(pieces), 6))]
        return next((x for x in endings if x in self.declared), endings[-1])

    def find(self, name: str) -> Declared | None:
        return self.declared.get(name) or self._by_caption.get(name.lower())
