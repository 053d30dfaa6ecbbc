"""The files and queries behind some links, with the lines of each flow."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from catalog.facts import Origin
from catalog.graph import columns, gaps, summaries, visible_text
from catalog.graph.column_walk import ColumnWalk, find_column
from catalog.graph.lineage import Lineage, Link
from catalog.graph.shapes import Direction, Flow, Gap
from catalog.models import Dataset, Statement, bulk
from catalog.questions.code.shapes import Code, Listing, LitFlow
from catalog.questions.code.texts import Text, texts_of
from catalog.questions.edges import sql_behind
from catalog.readers.extents import Extents, words_of
from catalog.summary.excerpts import excerpts_of
from catalog.summary.shapes import Excerpt

#: Of a longer text, only the lines around the flows are given.
MAX_WHOLE_LINES = 3000
NOT_SQL = re.compile(r"\.(?:py|ipynb|ya?ml|json|js)$", re.IGNORECASE)
#: In a template: a macro or a variable, which may give any expression.
TAG = re.compile(r"[{@$]")
WITHHELD = gaps.gap("hidden", "Some of the code names what you may not see, and is not shown.")
NO_CODE = gaps.gap("no_code", "Some of this lineage was reported without its code.")


class StatementCode(NamedTuple):
    listings: list[Listing]
    #: Why it has none.
    gaps: list[Gap]


class _Placer:
    """Gives flows their lines in one text."""

    def __init__(self, text: Text) -> None:
        self._text = text
        self._is_sql = not (text.is_template and NOT_SQL.search(text.file or ""))
        self._extents = [
            (range(first, first + part.count("\n") + 1), Extents(part, first))
            for first, part in text.parts
        ]
        self._tagged = {
            number
            for first, part in (text.parts if text.is_template else ())
            for number, line in enumerate(part.split("\n"), first)
            if TAG.search(line)
        }
        self._rendered: dict[int, list[int]] = defaultdict(list)
        for number, origin in enumerate(text.origins, 1):
            self._rendered[origin].append(number)

    def lines_of(self, flow: Flow) -> tuple[int, int] | None:
        text, line = self._text, flow["line"]
        if text.form == "formulas":
            return _lines_of_field(text.parts[0][1], flow["target"]["column"])
        if not (line and text.has_lines):
            return None
        words = words_of(f"{flow['expression'] or ''} {flow['source']['column']}")
        wanted = words | words_of(flow["target"]["column"] or "")
        found = [
            extents.around(number, wanted)
            for number in (self._rendered[line] if text.origins else [line])
            for lines, extents in self._extents
            if number in lines
        ]
        if not self._is_sql:
            return (line, line) if found else None
        # The line may be a hook's, or only the statement's first if the parser kept no place.
        signs = {*(wanted if text.is_template else words), "*"} - {"as"}
        fitting = [x for x in found if x and (x.words & signs or self._has_tag(x.first, x.last))]
        if best := max(fitting, key=lambda x: len(x.words & wanted), default=None):
            return best.first, best.last
        return (line, line) if self._has_tag(line, line) else None

    def _has_tag(self, first: int, last: int) -> bool:
        return not self._tagged.isdisjoint(range(first, last + 1))


def _lines_of_field(listing: str, name: str | None) -> tuple[int, int] | None:
    pattern = rf"^{re.escape(name or '')} = .*(?:\n    .*)*"
    found = list(re.finditer(pattern, listing, re.MULTILINE)) if name else []
    if not found:
        return None
    first = listing.count("\n", 0, found[-1].start()) + 1
    return first, first + found[-1][0].count("\n")


def _excerpts(text: Text, flows: Collection[LitFlow]) -> Iterator[Excerpt]:
    lit = {n for x in flows for n in range(x["first_line"] or 1, (x["last_line"] or 1) + 1)}
    for first, part in text.parts:
        count = part.count("\n") + 1
        own = {n - first + 1 for n in lit if first <= n < first + count} or {1}
        for x in excerpts_of("", part, range(1, count + 1) if count <= MAX_WHOLE_LINES else own):
            yield Excerpt(x.first_line + first - 1, x.lines)


def of_statement(lineage: Lineage, statement: Statement, flows: Sequence[Flow]) -> StatementCode:
    if statement.origin == Origin.MANUAL:
        return StatementCode([], [NO_CODE])
    process = summaries.processes(lineage, [statement.process_id]).get(statement.process_id)
    stored = sql_behind(lineage, statement, lineage.moment)
    sql = visible_text.shown(lineage.access, stored) if process else None
    if not sql:
        is_withheld = stored or not process or not gaps.sees_sources(lineage, statement.claim)
        return StatementCode([], [WITHHELD if is_withheld else NO_CODE])
    texts = texts_of(lineage, statement, sql)
    placers = list(map(_Placer, texts))
    lit: list[list[LitFlow]] = [[] for _ in texts]
    for flow in flows:
        places = ((at, found) for at, x in enumerate(placers) if (found := x.lines_of(flow)))
        at, (first, last) = next(places, (0, (None, None)))
        lit[at].append({"flow": flow, "first_line": first, "last_line": last})
    listings: list[Listing] = [
        {
            "process": process,
            "file": text.file,
            "form": text.form,
            "excerpts": list(_excerpts(text, own)),
            "flows": own,
        }
        for text, own in zip(texts, lit, strict=True)
        if own or (text is texts[0] and not flows)
    ]
    return StatementCode(listings, [])


def _code(lineage: Lineage, flows: dict[int, list[columns.LinkedFlow]], lacking: list[Gap]) -> Code:
    """`flows` are by statement."""
    statements = Statement.objects.filter(pk__in=bulk.among(flows)).order_by("pk")
    found = [
        of_statement(lineage, x, columns.present_flows(lineage, flows[x.pk])) for x in statements
    ]
    return {
        "listings": [x for one in found for x in one.listings],
        **gaps.completeness(gaps.capped([*(x for one in found for x in one.gaps), *lacking])),
    }


def of_edge(lineage: Lineage, link: Link) -> Code:
    if link.target and not lineage.access.sees_all([link.target]):
        return {"listings": [], **gaps.completeness([WITHHELD])}
    return _code(lineage, {link.statement: list(columns.flows_on(lineage, [link]))}, [])


def of_column(lineage: Lineage, dataset: Dataset, column: str) -> Code:
    """If no flow leads to it, as none does to a constant, it is all the code of its dataset."""
    column = find_column(lineage, dataset, column)
    walk = ColumnWalk(lineage, dataset.pk, column, Direction.UPSTREAM, depth=1)
    flows: dict[int, list[columns.LinkedFlow]] = defaultdict(list)
    for linked in walk.flows:
        flows[linked.link.statement].append(linked)
    lacking = [*gaps.of_omissions(walk.omissions), *walk.gaps()]
    return _code(lineage, flows or {link.statement: [] for link in walk.links}, lacking)
