"""What a workbook's calculations, sets and filters use, in any of its data sources."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from catalog.facts import FlowType, Gap
from catalog.readers.bi.model import Field, Influence, Sibling, Use
from catalog.readers.tableau.fields import GENERATED, Declared, Fields, name_of
from catalog.readers.tableau.formulas import (
    ROW_COUNT,
    bracketed,
    has_raw_columns,
    mentions_in,
    parts_of,
)
from catalog.readers.xml_documents import Element

PARAMETERS = "Parameters"


class Cited(NamedTuple):
    source: Fields
    field: Declared


class Workbook:
    def __init__(self, root: Element, sources: dict[str, Fields]) -> None:
        self.sources = sources
        #: A data source's own file has them only as its dependencies.
        columns = root.all(f".//datasource-dependencies[@datasource='{PARAMETERS}']/column")
        columns += root.all(f"datasources/datasource[@name='{PARAMETERS}']/column")
        self.parameters = {name_of(x): x.get("caption") or name_of(x) for x in columns}
        self.values = {
            name: x.get("value", "1")
            for x in columns
            for name in (x.get("caption", ""), name_of(x))
        }


class Scope:
    """Resolves names for one data source or, with no `own`, for a sheet."""

    def __init__(self, book: Workbook, own: Fields | None = None) -> None:
        self._book, self._own = book, own
        self.gaps: list[Gap] = []
        #: The calculations that were typed on a sheet's shelves.
        self.ad_hoc: dict[tuple[Fields, str], Declared] = {}
        self._opened: set[Declared] = set()

    def cited(self, parts: tuple[str, ...], home: Fields | None, line: int) -> Cited | None:
        """None for a parameter, or a field that Tableau generates."""
        *before, last = (x for x in parts if x != ROW_COUNT or len(parts) == 1)
        if before[:1] == [PARAMETERS]:
            return None
        source = self._book.sources.get(before[0]) if before else home
        if source is None:
            message = f"{bracketed(*parts)} is of a data source that is not in the file."
            self.gaps.append(Gap("unknown_column", message, line))
            return None
        name = source.base_name(last)
        found = self.ad_hoc.get((source, name)) or source.find(name)
        if found is None:
            is_parameter = name in self._book.parameters or name in self._book.parameters.values()
            if is_parameter or ROW_COUNT in parts or GENERATED.fullmatch(name):
                return None
            found = source.add(name, line)
        found.is_used = True
        return Cited(source, found)

    def is_ad_hoc(self, cited: Cited) -> bool:
        return (cited.source, cited.field.name) in self.ad_hoc

    def uses(self, cited: Cited | None, kind: FlowType) -> tuple[Use, ...]:
        """What is no field of its data source stands for the fields that it is made of."""
        if cited is None or cited.field in self._opened:
            return ()
        source, found = cited
        if found.is_selection or self.is_ad_hoc(cited):
            self._opened.add(found)
            inner = self.computed(cited).uses
            self._opened.remove(found)
            return tuple(dict.fromkeys(replace(x, type=kind) for x in inner))
        relations = () if source is self._own else (Sibling(source.name, found.line),)
        return (Use(found.caption, relations, kind),)

    def formula(self, text: str, home: Fields, line: int) -> tuple[tuple[Use, ...], str]:
        """Its uses, and its text with the names that the user sees."""
        uses, pieces, end = list[Use](), list[str](), 0
        for mention in mentions_in(text, home.is_field):
            cited = self.cited(mention.parts, home, line)
            uses += self.uses(cited, mention.type)
            last = mention.parts[-1]
            shown = [cited.field.caption if cited else self._book.parameters.get(last, last)]
            if cited and cited.source is not home:
                shown.insert(0, cited.source.name[-1])
            pieces += text[end : mention.start], bracketed(*shown)
            end = mention.end
        return tuple(dict.fromkeys(uses)), "".join([*pieces, text[end:]]).replace("\r\n", "\n")

    def _named(
        self, names: Iterable[str], home: Fields, kind: FlowType, line: int
    ) -> Iterator[Use]:
        for name in filter(None, names):
            yield from self.uses(self.cited(parts_of(name), home, line), kind)

    def _in_members(self, element: Element, home: Fields, kind: FlowType) -> Iterator[Use]:
        """What a set or a filter picks its members by. The members themselves are data."""
        for rule in element.all(".//groupfilter"):
            yield from self._named(
                [rule.get("level", ""), rule.get("field", "")], home, kind, rule.line
            )
            uses = self.formula(rule.get("expression", ""), home, rule.line)[0]
            yield from (replace(x, type=kind) for x in uses)

    def computed(self, cited: Cited) -> Field:
        """Of a calculation, a group, bins or a set."""
        home, found = cited
        calculation, line = found.calculation, found.line
        if calculation is None:
            assert found.element is not None
            rule = found.element.first("groupfilter")
            is_combined = rule is not None and rule.get("function") == "crossjoin"
            kind = FlowType.TRANSFORMATION if is_combined else FlowType.CONDITIONAL
            uses = tuple(dict.fromkeys(self._in_members(found.element, home, kind)))
            text = f"{'Combination' if is_combined else 'Set'} of {listing(uses) or 'members'}"
            return Field(found.caption, uses, text, line=line)
        sort = calculation.get("class")
        uses, text = self.formula(
            calculation.get("formula") or calculation.get("column", ""), home, line
        )
        if sort in ("bin", "categorical-bin"):
            uses = tuple(replace(x, type=FlowType.TRANSFORMATION) for x in uses)
            text = f"{'Bins' if sort == 'bin' else 'Groups'} of {text}"
        elif sort == "passthrough" or has_raw_columns(text):
            message = f"{found.caption} passes SQL to the database, whose columns are not followed."
            self.gaps.append(Gap("unsupported", message, line))
        elif not text and sort != "tableau":
            message = f"{found.caption} is a calculation of the class `{sort}`, which is not read."
            self.gaps.append(Gap("unsupported", message, line))
        addressing = calculation.all("table-calc") + calculation.all("table-calc/order")
        along = (x.get("ordering-field") or x.get("field", "") for x in addressing)
        uses += tuple(self._named(along, home, FlowType.WINDOW, line))
        return Field(found.caption, uses, text or None, line=line)

    def filter(
        self, column: str, element: Element, home: Fields | None, rules: Element | None
    ) -> Influence:
        cited = self.cited(parts_of(column), home, element.line)
        uses = self.uses(cited, FlowType.FILTER)
        if cited and rules is not None:
            uses += tuple(self._in_members(rules, cited.source, FlowType.FILTER))
        uses = tuple(dict.fromkeys(uses))
        return Influence(uses, f"Filter on {listing(uses)}", element.line)


def listing(uses: Iterable[Use]) -> str:
    return ", ".join(dict.fromkeys(bracketed(x.column) for x in uses))
