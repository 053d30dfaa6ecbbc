"""The shape of the code behind a column or an edge."""

from typing import Literal, TypedDict

from catalog.graph.shapes import Completeness, Flow, ProcessSummary
from catalog.summary.shapes import Excerpt

#: `written` is a file or a query as its author wrote it, and `compiled` what a template gave.
#: `formulas` lists the queries, steps and fields of a BI dataset.
CodeForm = Literal["written", "compiled", "formulas"]


class LitFlow(TypedDict):
    """The lines of a flow's expression. They are null if its place in this text is not known."""

    flow: Flow
    first_line: int | None
    last_line: int | None


class Listing(TypedDict):
    """One file or query. `excerpts` are all of it, unless it is long or partly withheld."""

    process: ProcessSummary | None
    file: str | None
    form: CodeForm
    excerpts: list[Excerpt]
    flows: list[LitFlow]


class Code(Completeness):
    listings: list[Listing]
