"""A report's pages as dashboards."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from catalog.facts import FlowType, Gap
from catalog.readers.bi.model import Chart, Dashboard, Field, Influence, Relation, Use
from catalog.readers.powerbi.dax.evaluation import Formula
from catalog.readers.powerbi.dax.syntax import TOKEN, unquoted, without_rows
from catalog.readers.powerbi.dax.values import Reference
from catalog.readers.powerbi.definitions import member_of, objects, text
from catalog.readers.powerbi.model import Member, Model
from catalog.readers.powerbi.partitions import table_of
from catalog.readers.powerbi.reports.citations import Citation, calculations, citations, shown_parts
from catalog.readers.powerbi.reports.joins import Joins
from catalog.readers.powerbi.reports.layout import Page, Report, Visual
from catalog.readers.powerbi.tables import gaps_of
from catalog.readers.powerbi.tokens import tokens_of
from catalog.readers.repo.documents import mapping


class _Page:
    def __init__(self, page: Page, model: Model, own: dict[str, Member], joins: Joins) -> None:
        self._line, self._model, self._own, self._joins = page.line, model, own, joins
        self.gaps = list(page.gaps)
        self._names: set[str] = set()
        #: The tables that measures of the report's own name.
        self._counted: dict[str, None] = {}

    def _gap(self, message: str, kind: str = "unknown_column") -> None:
        self.gaps.append(Gap(kind, message, self._line))

    def _column(self, cited: Citation) -> str | None:
        if cited.hierarchy is None:
            return cited.name
        where = f"the level {cited.name} of the hierarchy {cited.hierarchy} of {cited.table}"
        if self._model.is_outside:
            self._gap(f"A column of that name is taken to be {where}.", "assumption")
            return cited.name
        table = self._model.table(cited.table)
        found = table and table.levels.get((cited.hierarchy.lower(), cited.name.lower()))
        if not found:
            self._gap(f"The page uses {where}, which the model does not have.")
        return found or None

    def _resolved(self, cited: Citation) -> tuple[str, str | None, tuple[Reference, ...]] | None:
        """Its name, its formula if it is the report's own, and what it is in the model."""
        model = self._model
        if dated := model.dated_by(cited.table):
            cited = Citation(*dated)
        if own := self._own.get(cited.name.lower()) if cited.is_measure else None:
            formula = Formula(model, cited.table, own.expression or "", own_measures=self._own)
            self.gaps += gaps_of(formula, own.name, self._line)
            self._counted |= formula.tables
            return own.name, without_rows(own.expression or ""), formula.value.carried
        if (name := self._column(cited)) is None:
            return None
        if place := model.locate(cited.table, name):
            return place[1], None, (Reference(*place),)
        self._gap(f"The page uses {name} of {cited.table}, which is no table of {model.name}.")
        return None

    def _uses(
        self, references: Iterable[Reference], kind: FlowType | None = None
    ) -> tuple[Use, ...]:
        return tuple(Use(x.name, (self._table(x.table),), kind or x.type) for x in references)

    def _table(self, name: str) -> Relation:
        return table_of(self._model, name, self._line)

    def fields(self, part: object) -> dict[Field, tuple[Reference, ...]]:
        found = filter(None, map(self._resolved, dict.fromkeys(citations(part))))
        return {
            Field(name, self._uses(references), formula, line=self._line): references
            for name, formula, references in found
        }

    def filters(self, fields: dict[Field, tuple[Reference, ...]]) -> tuple[Influence, ...]:
        """The values that they keep are not shown."""
        uses = ((x.name, self._uses(own, FlowType.FILTER)) for x, own in fields.items())
        return tuple(Influence(own, name, self._line) for name, own in uses if own)

    def _calculations(self, visual: Visual, fields: Iterable[Field]) -> Iterator[Field]:
        known, made = {x.name.lower(): x for x in fields}, calculations(visual.query)
        for name, part in shown_parts(visual.query).items() if made else ():
            known |= {name.lower(): x for x in self.fields(part)}
        for name, formula in made:
            tokens = (x for x in tokens_of(formula, TOKEN) if x.kind == "column")
            used = [unquoted(x.text).lower() for x in tokens]
            uses = (y for x in used if x in known for y in known[x].uses)
            changed = tuple(replace(x, type=FlowType.TRANSFORMATION) for x in uses)
            known[name.lower()] = Field(name, changed, without_rows(formula), line=self._line)
            yield known[name.lower()]

    def _name(self, visual: Visual, first: Field) -> str:
        stem = name = visual.title or f"{visual.type} of {first.name}"
        number = 1
        while name in self._names:
            number += 1
            name = f"{stem} {number}"
        self._names.add(name)
        return name

    def chart(self, visual: Visual, around: list[Reference]) -> Chart | None:
        """`around` is what filters every visual of the page."""
        self._counted = {}
        shown = self.fields([visual.query, visual.formats])
        # Each field of a visual has a filter card, which filters nothing until it is set.
        cards = self.fields([x for x in visual.filters if not mapping(x).get("filter")])
        filtered = self.fields([x for x in visual.filters if mapping(x).get("filter")])
        filtered |= {field: x for field, x in cards.items() if field not in shown}
        if not shown:
            return None
        used = [x for own in (*shown.values(), *filtered.values()) for x in own]
        joins = tuple(
            Influence(self._uses(keys, FlowType.JOIN), written, self._line)
            for keys, written in self._joins.between(used, around, self._counted)
        )
        return Chart(
            self._name(visual, next(iter(shown))),
            (*shown, *self._calculations(visual, shown)),
            self.filters(filtered) + joins,
            tuple(map(self._table, self._counted)),
            self._line,
        )


def _own_measures(report: Report, model: Model) -> dict[str, Member]:
    measures = [x for entity in report.extensions for x in objects(entity, "measures")]
    own = {x.name.lower(): x for x in map(member_of, measures)}
    # Only their lists of references tell in which table of an outside model a measure is.
    for measure in measures if model.is_outside else ():
        for cited in objects(mapping(measure.get("references")), "measures"):
            if table := model.table(text(cited.get("entity"))):
                table.measures.append(Member(text(cited.get("name"))))
    return own


def dashboards_of(
    name: str, report: Report, model: Model, gaps: Iterable[Gap]
) -> Iterator[Dashboard]:
    """A page that shows no field is left out."""
    own, joins = _own_measures(report, model), Joins(model)
    counts = Counter(x.name.strip().lower() for x in report.pages)
    for page in report.pages:
        made = _Page(page, model, own, joins)
        slicers = [x.query for x in page.visuals if "slicer" in x.type.lower()]
        filters = made.fields([report.filters, page.filters, slicers])
        around = [x for references in filters.values() for x in references]
        charts = tuple(filter(None, (made.chart(x, around) for x in page.visuals)))
        title = page.name if counts[page.name.strip().lower()] == 1 else f"{page.name} ({page.id})"
        if charts or page.gaps or any(any(citations(x.query)) for x in page.visuals):
            yield Dashboard(
                (name, "Pages", title.strip()),
                page.file,
                charts,
                made.filters(filters),
                gaps=tuple(dict.fromkeys((*gaps, *made.gaps))),
                line=page.line,
            )
