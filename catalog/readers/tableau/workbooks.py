"""The datasets of one Tableau file."""

from collections.abc import Iterable, Iterator, Mapping

from catalog.facts import Gap
from catalog.readers.bi.model import Dashboard, DataSource, Name
from catalog.readers.bi.scripts import distinct_names
from catalog.readers.tableau.calculations import PARAMETERS, Workbook
from catalog.readers.tableau.fields import Fields
from catalog.readers.tableau.published import SORT, Files, Published, is_proxy
from catalog.readers.tableau.relations import Relations
from catalog.readers.tableau.sheets import Sheet, add_dependencies
from catalog.readers.tableau.sources import SourceReader
from catalog.readers.xml_documents import Element

#: A zone of another type is a control, a legend or a picture.
SHEET_ZONES = (None, "visual", "worksheet")


class Document:
    """`folder` is where its relative paths start."""

    def __init__(self, root: Element, file: str, folder: str, name: str, files: Files) -> None:
        self._root, self._file, self._folder = root, file, folder
        self._name, self._files = name, files

    def _readers(self, book: Workbook) -> list[SourceReader]:
        return [
            SourceReader(
                book,
                x,
                Published(x, self._files)
                if is_proxy(x.element)
                else Relations(x.element, self._folder, book.values),
                self._file,
            )
            for x in book.sources.values()
        ]

    def as_data_source(self) -> tuple[Fields, DataSource]:
        root = self._root
        fields = Fields(root, (SORT, self._name))
        book = Workbook(root, {root.get("name") or root.get("formatted-name", ""): fields})
        return fields, self._readers(book)[0].finish()

    def as_workbook(self) -> list[DataSource | Dashboard]:
        root = self._root
        elements = {x.get("name", ""): x for x in root.all("datasources/datasource")}
        elements.pop(PARAMETERS, None)
        names = self._names("Data sources", {k: x.get("caption") or k for k, x in elements.items()})
        book = Workbook(root, {key: Fields(x, names[key]) for key, x in elements.items()})
        add_dependencies(book, root)
        readers = self._readers(book)
        sheets = {x.get("name", ""): Sheet(book, root, x) for x in root.all("worksheets/worksheet")}
        return [*(x.finish() for x in readers), *self._dashboards(sheets)]

    def _names(self, sort: str, wanted: Mapping[str, str]) -> dict[str, Name]:
        numbered = {str(n): x.strip() or "Unnamed" for n, x in enumerate(wanted.values(), 1)}
        found = distinct_names(numbered).values()
        return {key: (self._name, sort, name) for key, name in zip(wanted, found, strict=True)}

    def _dashboards(self, sheets: dict[str, Sheet]) -> Iterator[Dashboard]:
        boards = {x.get("name", ""): x for x in self._root.all("dashboards/dashboard")}
        # A tooltip keeps the name of a sheet that has been deleted.
        holds = {name: [y for y in x.holds if y in sheets] for name, x in sheets.items()}
        holds |= {name: list(_held_by(x)) for name, x in boards.items() if name not in sheets}

        def dashboard(name: Name, first: Iterable[str], line: int) -> Dashboard:
            reached = list(dict.fromkeys(first))
            for key in reached:
                reached += (x for x in holds.get(key, ()) if x not in reached)
            own = [sheets[x] for x in reached if x in sheets]
            placed.update(reached)
            gaps = [gap for x in own for gap in x.gaps]
            for missing in (x for x in reached if x not in holds):
                message = f"{name[-1]} shows the sheet {missing}, which is not in the file."
                gaps.append(Gap("unsupported", message, line))
            charts = tuple(x.chart for x in own)
            return Dashboard(name, self._file, charts, gaps=tuple(gaps), line=line)

        placed: set[str] = set()
        for key, name in self._names("Dashboards", {x: x for x in boards}).items():
            yield dashboard(name, _held_by(boards[key]), boards[key].line)
        lone = [k for k, x in sheets.items() if k not in placed and (x.gaps or _has_data(x))]
        for key, name in self._names("Sheets", {x: x for x in lone}).items():
            yield dashboard(name, [key], sheets[key].chart.line)


def _has_data(sheet: Sheet) -> bool:
    return bool(sheet.chart.fields or sheet.chart.filters or sheet.chart.relations)


def _held_by(dashboard: Element) -> Iterator[str]:
    """A story's points are sheets or dashboards."""
    for zone in dashboard.all(".//zone[@name]"):
        if zone.get("type-v2", zone.get("type")) in SHEET_ZONES:
            yield zone.get("name", "")
    yield from filter(None, (x.get("captured-sheet") for x in dashboard.all(".//story-point")))
